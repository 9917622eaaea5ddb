import json
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from grading.problems import BadInput
from leaderboard.operations.backups import rows
from leaderboard.operations.backups.manifest import verified
from leaderboard.operations.backups.restoring import restore
from tests.leaderboard import making
from tests.leaderboard.operations import example_site
from tests.needs import proctor
from tests.sites import Site, new_site


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    """A site on SQLite, backed up while another process holds its write lock."""
    with new_site(tmp_path_factory.mktemp("original")) as site:
        site.call(example_site.fill, True)
        with closing(sqlite3.connect(site.folder / "data/site.sqlite3")) as writer:
            writer.execute("UPDATE accounts_user SET username = 'uncommitted' WHERE username = 'ada'")
            site.backup = site.folder / site.run("backup", site.folder).strip()
        yield site


def altered(backup, path, change):
    """A copy that is a sound zip file, with `change` applied to its members and to its manifest."""
    with zipfile.ZipFile(backup) as source:
        members = {name: source.read(name) for name in source.namelist()}
    manifest = json.loads(members.pop("manifest.json"))
    change(members, manifest)
    with zipfile.ZipFile(path, "w") as copy:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            copy.writestr(name, content)
    return path


def an_upload(members):
    return next(name for name in members if name.endswith("/upload"))


def test_a_table_of_several_pages_is_dumped_whole_and_once(db):
    keys = [f"key{number:04}" for number in range(1100)]
    Session.objects.bulk_create(Session(session_key=key, expire_date=timezone.now()) for key in reversed(keys))
    assert [json.loads(line)[0] for line in rows.dump(Session)] == keys


def test_a_backup_is_private_and_has_only_what_was_committed(original):
    assert original.backup.stat().st_mode & 0o077 == 0
    with verified(original.backup) as (archive, _):
        users = archive.read("tables/accounts.user.jsonl")
    assert b'"ada"' in users and b"uncommitted" not in users


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda members, _: members.update({an_upload(members): b"{}"}), "upload does not match its checksum"),
        (lambda members, _: members.pop(an_upload(members)), "upload is missing"),
        (lambda members, _: members.update({"tables/accounts.user.jsonl": b""}), "does not match its checksum"),
        (lambda _, manifest: manifest["checksums"].pop("tables/accounts.user.jsonl"), "does not match its checksum"),
        (lambda _, manifest: manifest["checksums"].update({"files/../key": ""}), "no stored file can be called"),
        (lambda _, manifest: manifest.update(format=99, tables=None), "needs a later version"),
        (lambda _, manifest: manifest["migrations"].append(["accounts", "9999_later"]), "accounts.9999_later"),
        (lambda _, manifest: manifest["tables"]["accounts.user"]["columns"].pop(), "columns of accounts.user"),
        (lambda _, manifest: manifest.clear(), "is not a backup"),
    ],
)
def test_a_bad_backup_is_refused_before_the_database_is_touched(original, tmp_path, change, message):
    # This test has no access to a database, so touching one would fail it.
    with pytest.raises(BadInput, match=message):
        restore(altered(original.backup, tmp_path / "bad.zip", change))


def test_a_backup_that_was_cut_short_or_had_a_byte_changed_is_refused(original, tmp_path):
    whole = original.backup.read_bytes()
    with zipfile.ZipFile(original.backup) as archive:
        first = archive.infolist()[0]
    inside = 50 + len(first.filename) + first.compress_size // 2
    for content in (b"", whole[: len(whole) // 2], whole[:inside] + bytes([whole[inside] ^ 1]) + whole[inside + 1 :]):
        (tmp_path / "bad.zip").write_bytes(content)
        with pytest.raises(BadInput):
            restore(tmp_path / "bad.zip")


def test_a_site_with_a_user_is_not_overwritten(original, db):
    making.user("someone")
    with pytest.raises(BadInput, match="not empty"):
        restore(original.backup)


@pytest.mark.slow
def test_a_site_moves_to_postgresql_with_every_value_and_keeps_working(original, tmp_path):
    with new_site(tmp_path, "servers") as site:
        # As when the containers were started once before the restore.
        site.run("migrate")
        site.run("restore", original.backup)
        assert site.call(example_site.contents) == original.call(example_site.contents)
        assert site.call(example_site.enter_another) == [90, 70]


@pytest.mark.slow
def test_a_backup_from_before_some_migrations_is_restored_and_upgraded(original, tmp_path):
    older = Site(tmp_path / "older")
    shutil.copytree(original.folder / "data", older.folder / "data")
    older.call(example_site.go_back)
    lost = next((older.folder / "data/files/submissions").glob("*/upload"))
    lost.unlink()
    made = proctor("backup", tmp_path / "old.zip", env=older.env)
    assert f"{lost.parent.name}/upload is missing" in made.stderr
    with verified(tmp_path / "old.zip") as (_, old), verified(original.backup) as (_, present):
        assert set(old.migrations) < set(present.migrations)
    with new_site(tmp_path / "newer") as newer:
        restored = proctor("restore", tmp_path / "old.zip", env=newer.env)
        assert (restored.returncode, "was damaged when the backup was made" in restored.stderr) == (1, True)
        assert "is up to date" in newer.run("doctor", "database")
        assert newer.call(example_site.enter_another) == [90, 70]
