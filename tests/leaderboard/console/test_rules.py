from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from leaderboard.benchmarks.models import Track
from leaderboard.submissions import intake
from leaderboard.submissions.rules import NotAccepted
from tests.leaderboard import making
from tests.leaderboard.console.forms import console_path, press, read, set_rules
from tests.leaderboard.making import browser_of, enter, exam_answers

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("zone", "typed", "meant"),
    [
        ("UTC", "2131-03-01T23:59", datetime(2131, 3, 1, 23, 59, tzinfo=UTC)),
        ("Etc/GMT+12", "2131-03-01T23:59", datetime(2131, 3, 2, 11, 59, tzinfo=UTC)),
        ("Europe/Sofia", "2131-07-01T12:00", datetime(2131, 7, 1, 9, tzinfo=UTC)),
    ],
)
def test_a_time_is_read_and_shown_again_in_the_zone_that_was_chosen(track, zone, typed, meant):
    assert set_rules(track, time_zone=zone, closes_at=typed) == {}
    assert track.closes_at == meant
    assert read(console_path("track", track)).root.select_one("#id_closes_at")["value"] == typed


IMPOSSIBLE_RULES = [
    ({"time_zone": "Europe/Sofia", "closes_at": "2031-03-30T03:30"}, "closes_at", "may not exist"),
    ({"time_zone": "../etc"}, "time_zone", "valid choice"),
    ({"closes_at": "0001-01-01T00:00"}, "closes_at", "slip"),
    ({"opens_at": "2131-01-02T00:00", "closes_at": "2131-01-01T00:00"}, "closes_at", "after it opens"),
    ({"daily_quota": ""}, "daily_quota", "needs a quota"),
    ({"bundle_mib": 10**6}, "bundle_mib", "at most 32,768 MiB"),
    ({"run_minutes": 0}, "run_minutes", "greater than"),
]


def test_a_rule_that_cannot_hold_is_refused_beside_its_field(track):
    for changes, field, words in IMPOSSIBLE_RULES:
        assert words in set_rules(track, title="Changed", **changes)[field][0]
    assert track.title == "Main"


def test_public_labels_need_no_quota_and_hidden_ones_either_kind(track):
    assert set_rules(making.track("quiz/public", labels_public=True), daily_quota="") == {}
    assert set_rules(track, daily_quota="", total_quota=20) == {}


def test_a_track_cannot_open_without_a_test_set(track):
    empty = track.benchmark.tracks.create(slug="empty", title="Empty")
    assert "until it has a test set" in set_rules(empty, state="open")["state"][0]


@pytest.mark.parametrize(
    ("rules", "changes", "disclosure"),
    [
        ({}, {"show_slices": True}, "slices"),
        ({"accepts_files": False}, {"accepts_files": True}, "questions"),
        ({"needs_approval": True}, {"needs_approval": False}, "approval"),
        ({"scores_at_close": True}, {"scores_at_close": False}, "scores"),
        ({"scores_at_close": True}, {"state": "closed"}, "scores"),
        ({"state": "closed"}, {"state": "open"}, "reopening"),
        ({"state": "closed"}, {"state": "draft"}, "reopening"),
        ({"closes_at": datetime(2020, 1, 1, tzinfo=UTC)}, {"closes_at": None}, "reopening"),
    ],
)
def test_a_change_that_gives_something_away_is_saved_only_once_confirmed(track, rules, changes, disclosure):
    enter("a", track, exam_answers(1))
    Track.objects.update(**rules)
    assert list(set_rules(track, **changes)) == [disclosure]
    assert list(set_rules(track, confirmed="something else", **changes)) == [disclosure]
    assert {name: getattr(track, name) for name in changes} != changes
    assert set_rules(track, confirmed=disclosure, **changes) == {}
    assert {name: getattr(track, name) for name in changes} == changes


def test_closing_warns_of_a_sister_track_that_is_open_on_the_same_labels(track):
    making.track("quiz/sister")
    enter("a", track, exam_answers(1))
    assert "Sister" in set_rules(track, state="closed")["sisters"]


def test_the_log_has_what_changed_and_nothing_for_a_save_without_changes(track):
    Track.objects.update(description="One\nTwo")
    set_rules(track, daily_quota=2, description="One\r\nTwo")
    set_rules(track)
    [event] = track.benchmark.events.filter(action__startswith="Changed")
    assert (event.actor_name, event.changes) == ("organiser", {"daily_quota": ["5", "2"]})


def test_an_upload_is_judged_by_when_it_arrived_and_not_by_when_it_was_checked(track, monkeypatch):
    check = intake.read_predictions

    def check_until_after_the_close(*arguments):
        Track.objects.update(closes_at=timezone.now())
        return check(*arguments)

    monkeypatch.setattr(intake, "read_predictions", check_until_after_the_close)
    assert making.graded("a", track, exam_answers(1)).evaluations.get().state == "scored"
    with pytest.raises(NotAccepted, match="closed at"):
        enter("a", track, exam_answers(1))


def test_nothing_is_taken_or_handed_out_before_the_opening():
    track = making.track(rules={"opens_at": timezone.now() + timedelta(hours=1)})
    with pytest.raises(NotAccepted, match="opens at"):
        enter("a", track, exam_answers(1))
    assert browser_of("a").get("/benchmarks/quiz/main/questions").status_code == 403


def test_a_team_asks_for_approval_and_submits_only_while_it_has_it():
    track = making.track(rules={"needs_approval": True})
    assert "Ask for approval" in read("/benchmarks/quiz/main/submit/", "a").buttons
    assert "Ask for approval" not in press("a", "/benchmarks/quiz/main/ask/", message="<b>Hello</b>").buttons
    [(*_, message, _, state, _)] = read(console_path("teams", track)).rows()
    assert (message, state) == ("<b>Hello</b>", "asked")
    request = track.admissions.get().pk
    assert browser_of("a").post(console_path("approve-team", track, request)).status_code == 404
    with pytest.raises(NotAccepted):
        enter("a", track, exam_answers(1))

    press("organiser", console_path("approve-team", track, request))
    enter("a", track, exam_answers(1))
    press("organiser", console_path("decline-team", track, request))
    press("a", "/benchmarks/quiz/main/ask/")
    assert track.admissions.get().state == "declined"
    with pytest.raises(NotAccepted):
        enter("a", track, exam_answers(1))
