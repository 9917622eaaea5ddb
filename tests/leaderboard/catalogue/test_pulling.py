from dataclasses import replace

import pytest
from django.utils.encoding import force_bytes

from grading.problems import BadInput
from grading.scorers.program.files import write_files
from leaderboard.benchmarks.models import Benchmark, Track
from leaderboard.benchmarks.shares import private_items
from leaderboard.catalogue.applying import apply_folder
from leaderboard.catalogue.file import keys
from leaderboard.catalogue.file.unpacking import write_folder
from leaderboard.catalogue.file.writing import zipped
from leaderboard.catalogue.importing import install
from leaderboard.catalogue.samples import sample_benchmarks
from leaderboard.revising.following import scoring_of
from tests import programs
from tests.bundles import need_sandbox
from tests.leaderboard import making
from tests.leaderboard.catalogue.folders import PHASES, QUIZ, everything, questions, write

pytestmark = pytest.mark.django_db

RICH = """
slug = "rich"
title = "Rich"
description = "Two\\nlines, with {track} and ![a plot](en/plot.gif)"
links = [{ label = "Paper", url = "https://example.org/paper" }]
images = ["en/plot.gif"]
logo = "en/plot.gif"
pages = [{ slug = "data", title = "Data", text = "One\\r\\ntwo" }, { slug = "about", title = "About" }]
files = [{ path = "test.jsonl", name = "kit.jsonl", admitted_only = true, opens_with = "en@final" }]

[[tracks]]
slug = "en"
title = "English"
task = "open-qa"
settings = { judge = "none" }
needs_approval = true
time_zone = "Europe/Rome"
entry_fields = [{ key = "shots", label = "Shots", type = "number" }]

[[tracks.phases]]
slug = "first"
title = "Round one"
test = "test.jsonl"
fields = { slice = "topic" }
sub_tracks = "topic"
rank_by = "f1"
private_percent = 50
closes = 2127-01-01T23:59:30-12:00
references = [{ system = "Old", source = "A paper", scores = { f1 = 12.5 }, test_digest = "earlier" }]

[[tracks.phases]]
slug = "final"
private_percent = 0
daily_quota = "none"
total_quota = 2
opens = 2127-02-01T00:00:00Z
closes = 2127-03-01T00:00:00Z

[[tracks.phases]]
slug = "later"
test = ""

[[tracks]]
slug = "old"
title = "Old board"
task = "reported"
settings = { test_set = "Unreleased", metrics = [{ key = "f1", percent = true }] }

[[tracks]]
slug = "empty"
title = "No data yet"
"""
PROGRAM = """
slug = "scored"
title = "Scored"

[[tracks]]
slug = "main"
title = "Main"
task = "program"
program = "program"
test = "truth.txt"
dev = "dev"
public = "input"
ingestion = "ingestion"
input = "input"
example = "code"
metrics = [{ key = "right", percent = true }, { key = "wrong", lower_is_better = true, digits = 0 }]
rank_by = "wrong"
minutes = 3
"""


def facts():
    """All that makes the site's one benchmark what it is."""
    benchmark = Benchmark.objects.get()

    def of_track(row):
        rules = [getattr(row, each.name) for each in (keys.TRACK | keys.PHASE | keys.RULES).values()]
        if (edition := row.edition) is None:
            return rules
        version = edition.version
        sets = version.test_digest, version.dev_digest, version.labels_public, version.questions_public
        scoring = scoring_of(edition) | {"program_file": "", "example_file": ""}
        cited = list(row.references.values_list("system", "scores", "slices", "source", "split", "test_digest"))
        return rules, row.keeps_test_set, sets, scoring, private_items(edition).tolist(), cited

    return (
        [getattr(benchmark, name) for name in keys.BENCHMARK],
        list(benchmark.pages.values_list("slug", "title", "text")),
        list(benchmark.images.values_list("name", "sha256")),
        list(benchmark.hosted_files.values_list("name", "sha256", "admitted_only", "opens_with__phase")),
        list(map(of_track, benchmark.tracks.all())),
    )


def check_round_trip(folder):
    wanted, before = facts(), everything()
    written = write_folder(zipped(Benchmark.objects.get()), folder)
    assert apply_folder(folder).changes == []
    assert everything() == before
    Benchmark.objects.all().delete()
    assert apply_folder(folder).applied
    assert facts() == wanted
    return {str(each) for each in written}


@pytest.mark.parametrize("number", range(3))
def test_an_import_is_the_same_on_another_site_and_its_sets_are_in_their_own_format(number, tmp_path):
    spec = sample_benchmarks("none")[number]
    install(replace(spec, tracks=spec.tracks[-1:]))
    assert not [name for name in check_round_trip(tmp_path) if ".proctor." in name]


def test_phases_pages_files_and_the_private_share_are_the_same_on_another_site(tmp_path):
    rows = ({"id": f"q{n}", "question": f"{n}?", "answer": ["yes"], "topic": "ab"[n % 2]} for n in range(60))
    (write(tmp_path / "given", RICH, test=making.json_lines(rows)) / "en").mkdir()
    (tmp_path / "given/en/plot.gif").write_bytes(b"GIF89a")
    apply_folder(tmp_path / "given")
    assert [row.status for row in Track.objects.all()] == ["open", "upcoming", "upcoming", "open", "draft"]
    assert "secret.txt" in check_round_trip(tmp_path / "pulled")

    (tmp_path / "pulled/secret.txt").write_text("x" * 64)
    with pytest.raises(BadInput, match="another secret"):
        apply_folder(tmp_path / "pulled")


def test_a_scoring_program_is_the_same_on_another_site_and_a_broken_one_leaves_nothing(tmp_path):
    need_sandbox()
    (write(given := tmp_path / "given", PROGRAM) / "truth.txt").write_text("aaaa")
    folders = {"program": programs.program(programs.ITEMS), "ingestion": programs.INGESTION, "code": programs.model()}
    for name, held in (folders | {"input": {"questions.txt": "aaab"}, "dev": {"truth.txt": "bbbb"}}).items():
        write_files({inner: force_bytes(text) for inner, text in held.items()}, given / name)
    [report] = apply_folder(given).reports
    assert [each["text"] for each in report["report"]["trial"]["scores"]] == ["75.000%", "1"]
    check_round_trip(tmp_path / "pulled")

    before = everything()
    (given / "program/score.py").write_text("raise SystemExit('no such column')")
    with pytest.raises(BadInput, match="no such column"):
        apply_folder(given)
    assert everything() == before


def test_a_pull_replaces_no_file_unless_it_is_told_to(tmp_path):
    apply_folder(write(tmp_path, QUIZ + PHASES))
    with pytest.raises(BadInput, match="--overwrite"):
        write_folder(zipped(Benchmark.objects.get()), tmp_path)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["benchmark.toml", "test.jsonl"]
    write_folder(zipped(Benchmark.objects.get()), tmp_path, overwrite=True)
    assert (tmp_path / "main/evaluation/test.jsonl").read_bytes() == questions()


@pytest.mark.parametrize("line", [b'["q", {}, {}, "q", {}, {}]', b'["q", 1]', b"\xff", b""])
def test_a_set_in_proctors_own_form_is_checked_like_any_other(tmp_path, line):
    write(tmp_path, QUIZ.replace("test.", "test.proctor."), **{"test.proctor": b'{"about":{},"format":1}\n' + line})
    with pytest.raises(BadInput, match=r"In test\.proctor\.jsonl"):
        apply_folder(tmp_path)
