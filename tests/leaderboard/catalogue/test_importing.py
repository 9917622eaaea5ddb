from dataclasses import replace

import pytest
from django.urls import reverse

from grading.datasets import Dataset
from grading.scorers.exams import ExamsScorer
from leaderboard.benchmarks.editions import draft_edition
from leaderboard.benchmarks.models import Track
from leaderboard.catalogue.importing import install
from leaderboard.catalogue.official.exams import TEST_SIZES
from leaderboard.catalogue.specs import BenchmarkSpec, TrackSpec
from leaderboard.operations import doctor
from leaderboard.revising.regrading import prepare
from tests.leaderboard import making
from tests.leaderboard.console.forms import read


def exams_spec(folder):
    (path := folder / "test.jsonl").write_bytes(making.json_lines(making.exam_rows()))
    track = TrackSpec("multilingual", "Multilingual", "", "exams", {}, ExamsScorer().read_dataset(path).dataset)
    return BenchmarkSpec("exams", "EXAMS", "", "", "", "", links=(), is_sample=False, tracks=(track,))


@pytest.fixture
def spec(db, tmp_path):
    return exams_spec(tmp_path)


def shorter(spec):
    test = spec.tracks[0].test
    return replace(spec, tracks=(replace(spec.tracks[0], test=Dataset(test.items[1:], test.about)),))


def test_a_site_that_imported_the_wrong_exams_test_set_is_warned_until_it_imports_the_right_one(spec, monkeypatch):
    def warned():
        pages = [reverse("console:benchmark", args=["exams"]), reverse("console:datasets", args=track.address)]
        texts = ["".join(read(page).all(".banner.warning")) for page in pages]
        return ["wrong test set" in text for text in (*texts, doctor.examine("imports")[0].message)]

    monkeypatch.setitem(TEST_SIZES, "multilingual", len(spec.tracks[0].test))
    install(shorter(spec))
    track = Track.objects.get()
    track.benchmark.organisers.add(making.user("organiser"))
    assert warned() == [True] * 3
    install(spec)
    assert warned() == [False] * 3
    making.new_edition(Track.objects.get(), making.json_lines(making.exam_rows(3)))
    assert warned() == [False] * 3


def test_an_import_makes_an_open_track_for_files_and_bundles(spec):
    install(spec)
    fields = ("state", "accepts_files", "accepts_bundles", "daily_quota", "listing")
    assert Track.objects.values_list(*fields).get() == ("open", True, True, 5, "all")
    assert "up to date" in install(spec)[0]
    assert Track.objects.get().editions.count() == 1


def test_changed_files_switch_the_board_once_its_entries_are_graded_again(spec):
    install(spec)
    submission = making.graded("a", Track.objects.get(), making.exam_answers(5))
    install(shorter(spec))
    assert Track.objects.get().edition.number == 1
    making.work()
    assert Track.objects.get().edition.evaluations.get(state="scored").submission == submission
    assert Track.objects.get().edition.number == 2


def test_importing_again_never_replaces_what_an_organiser_uploaded(spec):
    install(spec)
    uploaded = making.new_edition(Track.objects.get(), making.json_lines(making.exam_rows()))
    assert "left as it is" in install(shorter(spec))[0]
    assert Track.objects.get().edition == uploaded


def test_importing_again_keeps_the_scorers_settings_and_the_cited_rows_that_an_organiser_chose(spec):
    install(spec)
    track = Track.objects.get()
    track.references.create(system="Added by an organiser", scores={})
    install(shorter(spec))
    assert track.references.filter(imported=False).count() == 1
    assert track.versions.last().changes["removed"] == 1

    chosen = prepare(None, draft_edition(track.versions.last(), {"cross_lingual": True}))
    assert "left as it is" in install(shorter(spec))[0]
    assert Track.objects.get().edition == chosen
