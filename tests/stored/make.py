"""Keep a site made by this version: `python -m tests.stored.make VERSION`. It needs the sandbox."""

import gzip
import json
import re
import shutil
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from tests import inside, programs
from tests.leaderboard.operations import example_site
from tests.needs import ROOT
from tests.sites import new_site, until

HERE = Path(__file__).parent
TRACK = "sample-exams/multilingual"
PROGRAM_TRACK = "reviews/letters"
# What the demo and the example shared task lack.
MORE_TRACKS = """
[[tracks]]
slug = "languages"
title = "Languages"
task = "multiple-choice"
test = "choices.csv"
fields = { answer = "gold" }
sub_tracks = "language"
macro_average = "language"
private_percent = 50
phases = []

[[tracks]]
slug = "letters"
title = "Letters"
task = "program"
program = "program.zip"
test = "truth.txt"
example = "answers.txt"
phases = []
"""


def add_shared_task(site):
    """Returns a file to upload for each of its tracks."""
    folder = shutil.copytree(ROOT / "examples/shared-task", site.folder / "task")
    with (folder / "benchmark.toml").open("a") as file:
        file.write(MORE_TRACKS)
    rows = (f"q{n},Which is {n}?,{n},not {n},A,{('en', 'it')[n % 2]}\n" for n in range(40))
    (folder / "choices.csv").write_text("id,question,A,B,gold,language\n" + "".join(rows))
    (folder / "program.zip").write_bytes(programs.zipped(programs.program(programs.ITEMS)))
    (folder / "truth.txt").write_text("aaaa")
    (folder / "answers.txt").write_text("abab")
    site.run("apply", folder)
    return {
        "reviews/languages": json.dumps({f"q{n}": "AAB"[n % 3] for n in range(40)}),
        PROGRAM_TRACK: "aaab",
    }


def boards(site):
    """Each phase is named, since the current one changes with the date."""
    tracks = [
        f"{each['slug']}/{track['slug']}{phase}"
        for each in site.http.get("/api/v1/benchmarks").json()
        for track in each["tracks"]
        for phase in [f"@{phase['slug']}" for phase in track["phases"]] or [""]
    ]
    return {track: site.board(track) for track in tracks}


def main(version):
    kept = HERE / version
    kept.mkdir()
    # With neither a judge nor Punkt, so that any machine can grade for it.
    with tempfile.TemporaryDirectory() as folder, new_site(folder, env={"NLTK_DATA": folder}) as site:
        data = Path(site.env["PROCTOR_DATA_DIR"])
        site.start("demo")
        to_try = dict(re.findall(r"^  (sample\S+) +(/.+)", site.log.read_text(), re.MULTILINE))
        file = Path(to_try[TRACK])
        uploads = add_shared_task(site) | {"sample-expmrc/span": Path(to_try["sample-expmrc/span"]).read_text()}
        token = site.add_user("participant")
        site.grade(token, TRACK, file, name="Модель 模型", organisation="مختبر", paper_url="https://example.org/paper")
        site.grade(token, TRACK, file, name="Anonymous one", anonymous="true")
        private = site.grade(token, TRACK, file, name="Private one", publish="false")
        site.grade(
            token, "reviews/en", site.folder / "task/predictions/en-practice.csv", **{"declared.parameters": "7B"}
        )
        graded = {track: (text, site.grade(token, track, text.encode())["scores"]) for track, text in uploads.items()}
        site.http.post(
            "/api/v1/benchmarks/reviews/announcements",
            json={"title": "Welcome", "text": "See [how to submit](submitting.md)."},
            headers={"Authorization": f"Bearer {site.add_user('operator', '--operator')}"},
        ).raise_for_status()
        until(
            lambda: {each["state"] for each in site.call(inside.evaluations)} == {"scored"}, "the samples to be graded"
        )
        shown = boards(site)
        site.server.terminate()
        site.server.wait()
        queued = site.start_gunicorn().submit(token, TRACK, file, name="Queued one", publish="false").json()["id"]
        site.stop()

        expected = {
            "token": token,
            "private": private,
            "queued": queued,
            "graded": graded,
            "boards": shown,
            "contents": site.call(example_site.contents),
        }
        (kept / "expected.json.gz").write_bytes(gzip.compress(json.dumps(expected).encode(), mtime=0))
        site.run("backup", kept.resolve() / "backup.zip")
        with closing(sqlite3.connect(data / "site.sqlite3")) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with tarfile.open(kept / "data.tar.gz", "w:gz") as archive:
            for name in ("site.sqlite3", "files"):
                archive.add(data / name, name)


if __name__ == "__main__":
    main(sys.argv[1])
