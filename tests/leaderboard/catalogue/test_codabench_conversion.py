"""From a Codabench bundle to a benchmark's folder."""

import tomllib
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from grading.problems import BadInput
from leaderboard.catalogue.codabench import convert
from tests.codabench import as_folder, bundle
from tests.programs import program, zipped


@pytest.fixture
def converted(tmp_path):
    def run(files, packages=()):
        (target := tmp_path / "out").mkdir()
        source = as_folder(files, tmp_path / "in") if isinstance(files, dict) else files
        report = convert(source, "letters", target, packages)
        return tomllib.loads((target / "benchmark.toml").read_text()), report

    return run


def test_a_zipped_bundle_keeps_its_rules_and_all_else_is_reported(converted, tmp_path):
    (packed := tmp_path / "sent").write_bytes(zipped({f"wrap/{name}": each for name, each in bundle().items()}))
    top, report = converted(packed, ["Lib-A >= 2"])
    practice, final = top["tracks"][0]["phases"]
    assert (practice["opens"], practice["closes"], final["opens"]) == (
        datetime(2020, 1, 2, tzinfo=UTC),
        datetime(2099, 1, 1, 12, 30, tzinfo=UTC),
        datetime(2099, 1, 1, 22, tzinfo=UTC),
    )
    rules = ("slug", "daily_quota", "total_quota", "run_minutes", "scores_at_close", "carries_bundles", "public")
    assert list(map(practice.get, rules)) == ["practice", 5, 100, 10, None, None, practice["input"]]
    assert list(map(final.get, rules)) == ["final", "none", 2, 2, True, True, None]
    assert [list(each.values()) for each in top["defaults"]["metrics"]] == [
        ["right", "Share right", False, 4],
        ["both", "Both", True, 2],
        ["never", "Never written", False, 2],
    ]
    assert (top["defaults"]["listing"], top["defaults"]["entry_fields"][0]["choices"]) == ("last", ["S", "L"])
    assert top["images"] == ["images/logo.png", "images/pages/plot.png"]
    assert (tmp_path / "out/pages/how-it-works.md").read_text() == "# How\n\n![Plot](<plot.png>)\n"
    assert (tmp_path / "out" / final["ingestion"] / "requirements.txt").read_text() == "lib-a>=2\n"
    named = ["docker_image", "mystery", "phases[0].colour", "elements: script", "auto_migrate", '"notes/"']
    assert all(name in line for name, line in zip(named, report.left_out, strict=True))


def test_each_of_a_phases_tasks_is_a_track_and_past_dates_are_told(converted):
    edits = ("tasks: [0],", "tasks: [0, 1],"), ("2099", "2021"), ("tasks: [1]", "tasks: [0]\n    end: 2022-01-01")
    top, report = converted(bundle(*edits, ("hide_output: true", "")))
    assert [(track["slug"], [each.get("test") for each in track["phases"]]) for track in top["tracks"]] == [
        ("open", ["data/dev", None]),
        ("blind", ["data/final"]),
    ]
    assert "All its dates have passed" in report.advice[0]


def test_a_codalab_bundles_phases_with_one_start_are_tracks(converted):
    text = """
title: Old
has_registration: true
html: {overview: pages/how.html, terms: terms.md}
phases:
  1: {phasenumber: 1, label: A, start_date: 2020-01-01, scoring_program: score.zip, reference_data: dev.zip}
  2: {phasenumber: 2, label: B, start_date: 2020-01-01, scoring_program: score.zip, reference_data: final, color: red}
leaderboard:
  columns:
    wrong: {label: Wrong, rank: 2, sort: asc}
    right: {label: Right, rank: 1, numeric_format: 4}
    mean: {label: Rank, rank: 0, computed: {operation: Avg}}
"""
    top, report = converted(bundle(files={"competition.yaml": text}))
    assert [(each["slug"], each["phases"][0]["test"]) for each in top["tracks"]] == [
        ("a", "data/dev"),
        ("b", "data/final"),
    ]
    assert (top["defaults"]["rank_by"], top["defaults"]["needs_approval"]) == ("right", True)
    assert [name for name in ("tasks[1].color", "computed_columns") if name not in " ".join(report.left_out)] == []


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [], a: *a{n}, b: *a{n}}}\n" for n in range(40))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mystery: 7", BOMB, "too large"),
        ("mystery: 7", "loop: &loop [*loop]", "too large"),
        ("mystery: 7", "run: !!python/object/apply:os.getcwd []", "cannot be read"),
        ("mystery: 7", "#" * 300_000, "larger than 256 KiB"),
        ("version: 2", "version: 3", "not 1 or 2"),
        ("terms.md", "../secret", "leads out of the bundle"),
        ("reference_data: final", "reference_data: /etc", "leads out of the bundle"),
        ("reference_data: final", "reference_data: gone", 'has no "gone"'),
        ("name: Blind", "ingestion_only_during_scoring: true", "can read the labels"),
        ("name: Blind", "key: 0b1c", "stored on Codabench"),
        ("1-2-2020", "March", "not a date"),
        ("2099-01-02T", "2098-01-02T", "before the next one starts"),
        ("tasks: [1]", "tasks: [4]", "No task has the index 4"),
        ("indexes: [0, 1]", "indexes: [2]", "computed from itself"),
        ("max_submissions: 2", "max_submissions: many", "whole number"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_competition_file_is_refused_by_its_cause(converted, old, new, message):
    with pytest.raises(BadInput, match=message):
        converted(bundle((old, new)))


@pytest.mark.parametrize("link", ["final/more.txt", "pages/plot.png", "input/folder"])
def test_a_link_out_of_the_bundle_is_refused(converted, tmp_path, link):
    folder, outside = as_folder(bundle(), tmp_path / "in"), as_folder({"secret": "s"}, tmp_path / "outside")
    (folder / link).unlink(missing_ok=True)
    (folder / link).symlink_to(outside if "folder" in link else outside / "secret")
    with pytest.raises(BadInput, match="link out of the bundle"):
        converted(folder)


@pytest.mark.parametrize(
    ("inner", "message"), [({"../up.py": ""}, "leads out of the archive"), ({"big": "0" * 60_000}, "unpacks to more")]
)
def test_an_archive_in_the_bundle_is_held_to_the_same_limits(converted, settings, inner, message):
    settings.LIMITS = replace(settings.LIMITS, dataset_bytes=50_000)
    with pytest.raises(BadInput, match=message):
        converted(bundle(files={"score.zip": zipped(program() | inner)}))
