import shutil
import sqlite3
from contextlib import closing
from importlib.metadata import version

import pytest

from tests.needs import proctor
from tests.sites import new_site


@pytest.mark.parametrize(
    ("url", "message"), [("", "file is not a database"), ("postgress://user:hunter2@127.0.0.1/x", "must look like")]
)
def test_a_damaged_database_or_a_mistyped_address_gets_a_message(tmp_path, url, message):
    (tmp_path / "site.sqlite3").write_text("Not a database, though it is long enough to have the header of one.")
    done = proctor("migrate", env={"PROCTOR_DATA_DIR": str(tmp_path), "DATABASE_URL": url})
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr and "hunter2" not in done.stderr


def test_a_command_leaves_all_that_it_wrote_in_the_databases_own_file(tmp_path):
    with new_site(tmp_path) as site:
        site.add_user("ada")
    with closing(sqlite3.connect(shutil.copy(tmp_path / "data/site.sqlite3", tmp_path / "copy"))) as copy:
        assert copy.execute("SELECT username FROM accounts_user").fetchall() == [("ada",)]


def test_the_command_prints_its_version():
    done = proctor("--version")
    assert (done.returncode, done.stdout) == (0, f"{version('proctor-leaderboard')}\n")
