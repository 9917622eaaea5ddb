"""Backing a site up while it runs."""

import hashlib
import os
import posixpath
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.utils import timezone

from grading.limits import MIB
from grading.problems import BadInput, Unavailable
from leaderboard import files
from leaderboard.files import PROBE_FILE
from leaderboard.files.fields import stored_columns
from leaderboard.operations.backups import rows
from leaderboard.operations.backups.manifest import FILES, FORMAT, MANIFEST, Manifest, Table, table_member
from leaderboard.operations.damage import damage_among

# A copy of a session would log its reader in, and a worker's row would describe a process that is gone.
LEFT_OUT = {"sessions.session", "workflows.worker"}
_TRIES = 3


@dataclass(frozen=True)
class Backup:
    """`lost` are files that rows name, and that the site itself does not have."""

    manifest: Manifest
    lost: list[str]


def back_up(path: Path) -> Backup:
    """The file appears only when it is whole, and only its owner can read it: it holds hidden labels."""
    if path.exists():
        raise BadInput(f"{path} already exists. Give the backup another name.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
            draft = Path(folder, "backup")
            draft.touch(0o600)
            with zipfile.ZipFile(draft, "w") as archive:
                backup = _write(archive, Path(folder))
            with draft.open("rb") as written:
                os.fsync(written.fileno())
            draft.rename(path)
    except OSError as error:
        raise Unavailable(f"{path} cannot be written: {error.strerror}.") from None
    return backup


def _write(archive: zipfile.ZipFile, folder: Path) -> Backup:
    """A file is stored before its row commits, and never changes, so copying files after reading rows misses none.

    Most are copied before that too, to shorten the time in which a row can be read and its file then deleted. If that
    happens, the rows are read again.
    """
    checksums: dict[str, str] = {}
    _add_new_files(archive, checksums)
    for _ in range(_TRIES):
        manifest, named = _dump_tables(folder)
        _add_new_files(archive, checksums)
        copied = {*checksums, *map(posixpath.dirname, checksums)}
        if not (lost := sorted(name for name in named if FILES + name not in copied)):
            break
    for label in manifest.tables:
        with (folder / label).open("rb") as lines:
            checksums[table_member(label)] = _add(archive, table_member(label), lines)
    manifest.checksums = checksums
    manifest.damaged = [
        damage.particulars
        for damage in damage_among(named)
        # The site may have deleted a file, with its row, since both were copied.
        if not (isinstance(damage, FileNotFoundError) and FILES + damage.name in checksums)
    ]
    _add(archive, MANIFEST, [manifest.model_dump_json(indent=1).encode()])
    return Backup(manifest, lost)


def _dump_tables(folder: Path) -> tuple[Manifest, set[str]]:
    """All tables as of one moment, and the stored files that they name."""
    tables, named = {}, set()
    with _snapshot():
        made_at, migrations = timezone.now(), _applied_migrations()
        for label, model in rows.models_after(migrations).items():
            if label not in LEFT_OUT:
                with (folder / label).open("wb") as out:
                    count = sum(1 for line in rows.dump(model) if out.write(line))
                tables[label] = Table(columns=list(rows.fields_of(model)), rows=count)
                named |= _named_files(model)
    made_by = version("proctor-leaderboard")
    manifest = Manifest(
        format=FORMAT, version=made_by, made_at=made_at, migrations=migrations, tables=tables, checksums={}
    )
    return manifest, named


def _applied_migrations() -> list[tuple[str, str]]:
    loader = MigrationLoader(connection)
    applied = {key for key in loader.applied_migrations if key[0] in loader.migrated_apps}
    if not applied:
        raise BadInput("There is no site here to back up. Check PROCTOR_DATA_DIR and DATABASE_URL.")
    squashed = {key for migration in loader.replacements.values() for key in migration.replaces}
    if later := sorted(applied - set(loader.disk_migrations) - squashed):
        raise BadInput(f"The database has the migration {'.'.join(later[0])}. Use the version that applied it.")
    return sorted(applied & set(loader.graph.nodes))


@contextmanager
def _snapshot() -> Iterator[None]:
    """Not `atomic`, which on SQLite would take the write lock and stop the site."""
    begin = "BEGIN DEFERRED" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    with connection.cursor() as cursor:
        cursor.execute(begin)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _named_files(model: type[Model]) -> set[str]:
    """`model` may be older than the code, since a site is backed up before it is migrated."""
    columns = [
        each for each in stored_columns() if each.model._meta.label == model._meta.label and not each.may_be_gone
    ]
    return {name for each in columns if each.name in rows.fields_of(model) for name in each.names(model)}


def _add_new_files(archive: zipfile.ZipFile, checksums: dict[str, str]) -> None:
    for file in files.listing():
        member = FILES + file.name
        if member not in checksums and file.name != PROBE_FILE and not file.name.endswith(".part"):
            with suppress(FileNotFoundError), files.unchecked(file.name) as content:
                # Large files are model weights, which take long to compress and shrink little.
                chunks = iter(partial(content.read, MIB), b"")
                checksums[member] = _add(archive, member, chunks, compress=file.size < 256 * MIB)


def _add(archive: zipfile.ZipFile, member: str, chunks: Iterable[bytes], *, compress: bool = True) -> str:
    entry = zipfile.ZipInfo(member, timezone.now().timetuple()[:6])
    entry.compress_type = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    digest = hashlib.sha256()
    with archive.open(entry, "w", force_zip64=True) as out:
        for chunk in chunks:
            digest.update(chunk)
            out.write(chunk)
    return digest.hexdigest()
