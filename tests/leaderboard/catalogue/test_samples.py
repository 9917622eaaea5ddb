from collections import Counter
from dataclasses import replace

import pytest

from grading.scorers.exams import ExamsScorer
from grading.scorers.expmrc import ExpMRCScorer
from grading.scorers.open_qa import OpenQAScorer
from grading.statistics import codes, estimate
from leaderboard.benchmarks.disclosure import SMALLEST_SLICE
from leaderboard.catalogue.samples import sample_benchmarks

SCORERS = {scorer.name: scorer for scorer in (ExamsScorer, ExpMRCScorer, OpenQAScorer)}
BENCHMARKS = sample_benchmarks("none")
TRACKS = {track.segment: track for benchmark in BENCHMARKS for track in benchmark.tracks}


def graded(track, entry, folder):
    """The ranking score of a file that the scorer takes whole and without complaint."""
    scorer, path = SCORERS[track.scorer](track.settings), folder / entry.filename
    assert entry.cohort in ([cohort.key for cohort in scorer.cohorts(track.test)] or [""])
    path.write_bytes(entry.content)
    predictions = scorer.read_predictions(path, track.test.questions, cohort=entry.cohort)
    assert not predictions.warnings
    counted = scorer.counted(track.test, entry.cohort)
    scores = scorer.score(track.test, predictions.answers)[scorer.metrics(track.test)[0].key]
    clusters = codes([item.cluster for item in track.test.items])
    return estimate(scores[counted], clusters[counted], binary=False).value


def test_there_is_a_sample_of_each_kind_and_each_says_what_it_is():
    assert {benchmark.slug: [track.segment for track in benchmark.tracks] for benchmark in BENCHMARKS} == {
        "sample-exams": ["multilingual@practice", "multilingual@evaluation", "cross-lingual"],
        "sample-expmrc": ["span", "choice"],
        "sample-open-qa": ["test"],
    }
    assert all(benchmark.is_sample and "language model" in benchmark.description for benchmark in BENCHMARKS)
    assert [slug for slug, track in TRACKS.items() if track.labels_public] == ["multilingual@practice", "span"]


def test_the_samples_are_the_same_every_time():
    """But for the dates of the phases, which are in `rules`."""
    again = [replace(track, rules={}) for benchmark in sample_benchmarks("none") for track in benchmark.tracks]
    assert again == [replace(track, rules={}) for track in TRACKS.values()]


@pytest.mark.parametrize(("judge", "chosen"), [(None, OpenQAScorer().judge), ("a/b", "a/b")])
def test_the_open_ended_sample_takes_the_judge_given(judge, chosen):
    assert sample_benchmarks(judge)[-1].tracks[0].settings["judge"] == chosen


@pytest.mark.parametrize("slug", [slug for slug, track in TRACKS.items() if track.file_to_try])
def test_entries_spread_out_and_the_file_to_try_does_well_but_not_perfectly(slug, tmp_path):
    track = TRACKS[slug]
    scores = {entry.name: graded(track, entry, tmp_path) for entry in track.entries}
    assert 4 <= len(scores) == len(track.entries)
    assert max(scores.values()) - min(scores.values()) > 30
    assert 70 < graded(track, track.file_to_try, tmp_path) < 100
    assert not track.dev or not track.dev.by_id.keys() & track.test.by_id.keys()


def test_exam_translations_are_clustered_and_each_language_and_subject_is_large_enough_to_show():
    items = TRACKS["multilingual@evaluation"].test.items
    languages = Counter(item.slices["language"] for item in items)
    assert set(languages) == {"Arabic", "Bulgarian", "German", "Italian"}
    subjects = Counter(item.slices["subject"] for item in items)
    assert min(*languages.values(), *subjects.values()) >= SMALLEST_SLICE
    assert set(Counter(item.cluster for item in items).values()) == {4}
    assert len({(item.cluster, str(item.label)) for item in items}) == len(items) / 4


@pytest.mark.parametrize("slug", ["span", "choice"])
def test_the_reading_samples_have_several_passages(slug):
    items = TRACKS[slug].test.items
    assert (len(items), len({item.cluster for item in items})) == (24, 6)
