"""What the demo's tour promises. Setting it up takes seconds, so one test goes through all that follows from it."""

from datetime import timedelta
from itertools import groupby

import pytest
from django.utils import timezone

from leaderboard.benchmarks.models import Track
from leaderboard.catalogue import demo
from leaderboard.marking.models import Mark
from leaderboard.submissions.models import Submission
from tests.leaderboard import making
from tests.pages import Page

pytestmark = pytest.mark.django_db


def read(track, rest="board", **query):
    return making.Client().get(making.api_path(track, rest), query).json()


def check_the_race(track):
    entries = read(track)["entries"]
    assert [each["rank_range"] for each in entries[:3]] == [[1, 3]] * 3
    by_date = sorted(entries, key=lambda each: each["date"])
    leaders = [min(by_date[: n + 1], key=lambda each: each["rank"])["organisation"] for n in range(len(by_date))]
    assert [team[-1] for team, _ in groupby(leaders)][1:] == list("XYXYZXY")
    first, *_, last = track.submissions.order_by("created_at").values_list("created_at", flat=True)
    assert track.opens_at < first < last - timedelta(weeks=5)

    compared = read(track, "board/compare", first=entries[0]["submission"], second=entries[1]["submission"])
    languages = compared["slices"]["language"]
    assert languages["Arabic"]["low"] > 0 > languages["German"]["high"]
    assert max(languages["Arabic"]["p"], languages["German"]["p"]) < 0.05 < compared["metrics"]["accuracy"]["p"]


def check_the_marks(track):
    entries = read(track)["entries"]
    marked = [each["scores"]["marked"]["value"] for each in entries]
    assert marked == pytest.approx([90, 75, 60, 40, 0, 0], abs=12)
    assert max(entries, key=lambda each: each["scores"]["exact_match"]["value"])["rank"] == 3
    page = Page(making.Client().get(track.get_absolute_url()))
    assert page.all(".banner") == []
    assert "Simulated marks" in page.links("thead")
    assert set(Mark.objects.values_list("user_name", flat=True)) == {"simulated-marker"}
    for rest in ("board.md", "board.tex", "embed/", "compare/", f"entries/{entries[0]['submission']}/"):
        shown = making.Client().get(track.get_absolute_url() + rest)
        assert shown.status_code == 200 and "people" not in shown.text.lower()


def test_the_tour_is_true_and_a_start_next_year_changes_only_the_judge(settings, tmp_path, monkeypatch):
    settings.DATA_DIR = tmp_path
    # The starter bundle needs a sandbox, and is run by the tests of a whole site.
    monkeypatch.setattr(demo, "_starter_bundle", lambda folder: None)
    made = demo.set_up_demo(None)
    making.work()
    practice, evaluation, marked = (
        Track.objects.get(**each) for each in ({"phase": "practice"}, {"phase": "evaluation"}, {"slug": "test"})
    )
    check_the_race(evaluation)
    check_the_marks(marked)
    assert (practice.status, len(read(practice)["entries"])) == ("closed", 3)

    entered, next_year = list(Submission.objects.values("pk", "created_at")), timezone.now() + timedelta(365)
    monkeypatch.setattr(timezone, "now", lambda: next_year)
    again = demo.set_up_demo("a/judge")
    assert list(Submission.objects.values("pk", "created_at")) == entered
    assert again.tour == made.tour and again.passwords != made.passwords
    assert [each.settings["judge"] for each in marked.editions.order_by("number")] == ["none", "a/judge"]
    evaluation.refresh_from_db()
    making.graded("visitor", evaluation, again.files_to_try["sample-exams/multilingual"].read_bytes(), "Mine")
    assert read(evaluation)["entries"][0]["name"] == "Mine"
