"""A process's copy of a board follows plain UPDATEs, of which nobody tells it."""

import pytest
from django.core.management import call_command
from django.db import connection, transaction

from leaderboard.accounts.models import Team
from leaderboard.benchmarks.models import Track
from leaderboard.boards import changes, triggers
from leaderboard.boards.ranking.board import board_of
from leaderboard.submissions.models import Evaluation, Submission, System
from tests.leaderboard import making
from tests.leaderboard.boards.reading import page, reported, shown

OTHER = {"accuracy": {"value": 10, "low": None, "high": None}}
BEFORE = [("first", "Elsewhere"), ("second", "Elsewhere")]


def listed(track):
    return [(row.name, row.entry.team) for row in board_of(track.edition).rows]


@pytest.fixture
def first(track):
    made = reported(track, "first", 90)
    reported(track, "second", 50)
    assert listed(track) == BEFORE
    return made


@pytest.mark.parametrize(
    ("model", "path", "change", "after"),
    [
        (Submission, "pk", {"withdrawn": True}, BEFORE[1:]),
        (Submission, "pk", {"standing": "hidden"}, BEFORE[1:]),
        (Submission, "pk", {"visibility": "anonymous"}, [("Anonymous", ""), BEFORE[1]]),
        (System, "submissions", {"name": "renamed"}, [("renamed", "Elsewhere"), BEFORE[1]]),
        (Team, "submissions", {"name": "Renamed"}, [("first", "Renamed"), BEFORE[1]]),
        (Evaluation, "submission", {"state": "queued"}, BEFORE[1:]),
        (Evaluation, "submission", {"scores": OTHER}, BEFORE[::-1]),
    ],
)
def test_a_change_shows_at_once(track, first, client, model, path, change, after):
    before = page(client, track)
    model.objects.filter(**{path: first.pk}).update(**change)
    assert listed(track) == after
    assert page(client, track) != before


def test_the_tabs_follow_the_benchmarks_other_tracks(track, client):
    page(client, track)
    sister = making.track("quiz/sister")
    assert shown(client, track).all("nav.tabs a") == ["Main", "Sister"]
    Track.objects.filter(pk=sister.pk).update(state="draft")
    assert shown(making.browser_of("organiser"), track).all("nav.tabs a") == ["Main", "Sister"]
    assert shown(client, track).all("nav.tabs a") == ["Main"]


def test_a_deleted_entry_goes(track, first):
    first.delete()
    assert listed(track) == BEFORE[1:]


def test_a_change_that_was_seen_and_rolled_back_is_forgotten(track, first):
    with transaction.atomic():
        Submission.objects.filter(pk=first.pk).update(withdrawn=True)
        assert listed(track) == BEFORE[1:]
        transaction.set_rollback(True)
    System.objects.filter(name="second").update(name="renamed")
    assert listed(track) == [BEFORE[0], ("renamed", "Elsewhere")]


def test_a_change_that_is_committed_after_a_later_one_is_not_missed(track, first):
    Submission.objects.filter(pk=first.pk).update(withdrawn=True)
    with connection.cursor() as cursor:
        cursor.execute(f"UPDATE {triggers.LOG} SET id = 0 WHERE id = %s", [changes.mark_of(track.pk).last])
    assert listed(track) == BEFORE[1:]


def test_more_changes_than_are_read_one_by_one_rebuild_the_board(track, first, monkeypatch):
    monkeypatch.setattr(changes, "_MOST_CHANGES", 1)
    Submission.objects.update(withdrawn=True)
    assert listed(track) == []


def test_a_job_that_keeps_waiting_for_its_judge_does_not_fill_the_log(track, first):
    Evaluation.objects.update(stage="judge", state="queued")
    mark = changes.mark_of(track.pk)
    for state in ("running", "waiting"):
        Evaluation.objects.update(state=state, progress=0.5)
    assert changes.mark_of(track.pk) == mark


@pytest.mark.django_db(transaction=True)
def test_migrating_puts_the_triggers_back(track, first):
    triggers.before_migrating("default", plan=["a migration"])
    mark = changes.mark_of(track.pk)
    Submission.objects.update(picked=True)
    assert changes.mark_of(track.pk) == mark
    call_command("migrate", verbosity=0)
    Submission.objects.update(withdrawn=True)
    assert listed(track) == []
