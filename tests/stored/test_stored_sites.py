import gzip
import json
import shutil

import pytest

from tests.leaderboard.operations import example_site
from tests.needs import proctor
from tests.sites import new_site
from tests.stored.make import HERE, PROGRAM_TRACK

RELEASES = sorted(path.parent.name for path in HERE.glob("*/expected.json.gz"))
# Django makes these anew from the models, and a backup leaves out what only a running site needs.
NOT_THE_USERS = {"contenttypes.contenttype", "auth.permission", "submissions.sandboxreport"}


def unpack(release, site):
    shutil.unpack_archive(HERE / release / "data.tar.gz", site.env["PROCTOR_DATA_DIR"])
    site.run("migrate")


def restore(release, site):
    site.run("restore", HERE / release / "backup.zip")


def lost(then, now, place=""):
    """The places of all that `then` held and `now` does not. A later release may add to an object."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [each for key in then for each in lost(then[key], now.get(key, "absent"), f"{place}/{key}")]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [
            each for index, pair in enumerate(zip(then, now, strict=True)) for each in lost(*pair, f"{place}/{index}")
        ]
    return [] if now == (pytest.approx(then) if isinstance(then, float) else then) else [place]


def test_every_release_is_kept():
    assert {"0.1.0", "0.2.0"} <= set(RELEASES)


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize(
    ("opening", "stack"),
    [(unpack, "embedded"), pytest.param(restore, "servers", marks=pytest.mark.slow)],
)
def test_a_released_site_opens_whole_and_goes_on_grading(tmp_path, release, opening, stack):
    expected = json.loads(gzip.decompress((HERE / release / "expected.json.gz").read_bytes()))
    token, private = expected["token"], expected["private"]
    with new_site(tmp_path, stack, empty=True) as site:
        opening(release, site)
        stored = {name: rows for name, rows in expected["contents"].items() if name not in NOT_THE_USERS}
        assert lost(stored, site.call(example_site.contents)) == []

        site.start()
        assert site.wait_for(token, expected["queued"])["scores"] == private["scores"]
        assert site.submission(token, private["id"])["scores"] == private["scores"]
        for track, board in expected["boards"].items():
            entries = [
                {key: each[key] for key in ("rank", "submission", "name", "team", "scores")}
                for each in board["entries"]
            ]
            assert lost(entries, site.board(track)["entries"]) == []
            assert site.http.get(f"/benchmarks/{track}/").status_code == 200
        for track, (text, scores) in expected.get("graded", {}).items():
            # The quick tests must pass where there is no sandbox.
            if stack == "servers" or track != PROGRAM_TRACK:
                assert lost(scores, site.grade(token, track, text.encode())["scores"]) == []


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_backup_is_checked_without_a_site(tmp_path, release):
    done = proctor("restore", "--check", HERE / release / "backup.zip", cwd=tmp_path)
    assert (done.returncode, "is whole" in done.stdout, list(tmp_path.iterdir())) == (0, True, [])
