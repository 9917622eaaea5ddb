"""A benchmark's folder: its paths, which never leave it, and its form as one archive. Nothing here needs a site."""

import re
import shutil
import tomllib
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from grading.archives import is_litter
from grading.bundles.archives import archive_format, open_members
from grading.limits import MIB, Limits, describe_size
from grading.problems import BadInput, error
from grading.reading.report import quote
from leaderboard.catalogue.file.tables import NAME, Table, tracks_in

PROGRAM_ONLY = ("program", "example", "public", "ingestion", "input")
PARTS = ("test", "dev", *PROGRAM_ONLY)
"""A track's keys that name a file or a folder."""
LONGEST_TEXT = 4 * MIB
_DEEPEST = 16
_PROSE = ("description", "rules", "text")
_TABLES = ("settings", "fields", "computed")


class Folder:
    def __init__(self, root: Path) -> None:
        if root.name == NAME and root.is_file():
            root = root.parent
        if not (root / NAME).is_file():
            raise BadInput(f"There is no {NAME} in {root}. Name the folder that has one.")
        self.root = root.resolve()

    @cached_property
    def top(self) -> Table:
        try:
            values = tomllib.loads(self._text(Table({}), "name", NAME))
        except (ValueError, RecursionError) as fault:
            raise BadInput(error(f"This is not valid TOML: {fault}.", f"in {NAME}")) from None
        _check_plain(values)
        return Table(values)

    def path(self, table: Table, key: str, name: str | None = None, *, or_folder: bool = False) -> Path:
        """What `key` names, or `name`, which was found under it."""
        name = table.take(key, str) if name is None else name
        try:
            found = self.root / name
            if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts or not self._holds(found):
                raise table.refusal(key, f"{quote(name)} leads out of the folder. Put it inside.")
            if not (found.is_file() or (or_folder and found.is_dir() and found != self.root)):
                raise table.refusal(key, f"The folder has no file {quote(name)}.")
            for inner in files_in(found):
                if not (self._holds(inner) and inner.is_file()):
                    message = f"{quote(str(inner.relative_to(self.root)))} is a link, and not to a file in the folder."
                    raise table.refusal(key, message)
                inner.open("rb").close()
        except (OSError, RuntimeError) as fault:
            raise table.refusal(key, f"{quote(name)} cannot be read: {getattr(fault, 'strerror', fault)}.") from None
        return found

    def named(self, name: str) -> Path:
        return self.path(Table({}), "path", name)

    def text(self, table: Table, key: str) -> str:
        """Given in its place, or as { file = "…" }."""
        if isinstance(table.values.get(key), dict):
            return self._text(table, key, table.table(key).allow(["file"]).take("file", str))
        if re.fullmatch(r"[\w/-]{1,100}\.(md|txt|html)", text := table.take(key, str)) and key in _PROSE:
            raise table.refusal(key, f'This would be the whole text. To read a file, write {{ file = "{text}" }}.')
        return text

    def named_files(self) -> set[Path]:
        top, tracks = self.top, tracks_in(self.top)
        rows = [*tracks, *(phase for track in tracks for phase in track.tables("phases", "phase"))]
        named = [self.path(row, key, or_folder=True) for row in rows for key in PARTS if row.values.get(key)]
        tables = (row.values.get("past_entries") for row in rows)
        named += [self.named(name) for name in tables if name and isinstance(name, str)]
        named += [self.path(each, "path") for each in top.tables("files", "file")]
        named += [self.path(top, "images", name) for name in top.take("images", list[str], [])]
        for table in (top, *top.tables("pages", "page"), *rows):
            texts = (key for key, value in table.values.items() if isinstance(value, dict) and key not in _TABLES)
            named += [self.path(table.table(key), "file") for key in texts if "file" in table.table(key)]
        return {self.root / NAME, *(file for path in named for file in files_in(path))}

    def pack(self, archive: Path) -> None:
        """Only what benchmark.toml names, so that nothing else in a repository is sent."""
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as packed:
            for file in sorted(self.named_files()):
                packed.write(file, file.relative_to(self.root))

    def _holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.root)

    def _text(self, table: Table, key: str, name: str) -> str:
        if (path := self.path(table, key, name)).stat().st_size > LONGEST_TEXT:
            raise BadInput(f"{name} is larger than {describe_size(LONGEST_TEXT)}, which is the limit for a text.")
        try:
            text = path.read_text("utf-8-sig")
        except UnicodeError:
            text = "\0"
        if "\0" in text:
            raise BadInput(f"{name} is not text in UTF-8. Save it as that.")
        return text


def files_in(path: Path) -> Iterator[Path]:
    """The file itself, or a folder's files. A link to a folder counts as a file, so that it can be refused."""
    for each in path.rglob("*") if path.is_dir() else [path]:
        if (each.is_symlink() or not each.is_dir()) and not is_litter(PurePosixPath(each.relative_to(path))):
            yield each


def unpack(archive: Path, into: Path, limits: Limits) -> Path:
    """Returns the folder that holds it all: `into`, or the one that was zipped."""
    if not archive_format(archive):
        raise BadInput(f"Send the folder that has {NAME} as a zip or tar archive. This is neither.")
    with open_members(archive, replace(limits, bundle_bytes=limits.folder_bytes)) as members:
        for member in members:
            (into / member.path).parent.mkdir(parents=True, exist_ok=True)
            with member.open() as source, (into / member.path).open("wb") as out:
                shutil.copyfileobj(source, out)
    while len(inside := list(into.iterdir())) == 1 and inside[0].is_dir():
        into = inside[0]
    return into


def _check_plain(value: Any, depth: int = 0) -> None:
    """Refuse null characters, which PostgreSQL cannot store, and nesting deep enough to exhaust the stack."""
    if depth > _DEEPEST:
        raise BadInput(error("Its tables are nested too deeply.", f"in {NAME}"))
    if isinstance(value, str) and "\0" in value:
        raise BadInput(error(f"{quote(value)} holds a null character, so it is not text.", f"in {NAME}"))
    for each in [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else ():
        _check_plain(each, depth + 1)
