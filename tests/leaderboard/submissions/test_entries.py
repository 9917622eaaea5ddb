"""An entry's declarations are its own, and its pages say where it stands."""

import pytest
from django.urls import reverse

from grading.problems import BadInput
from leaderboard.accounts import membership
from leaderboard.accounts.deletion import delete_account
from leaderboard.accounts.teams import team_of
from leaderboard.submissions import intake, managing, reported
from leaderboard.submissions.declarations import declared_by
from leaderboard.submissions.models import Evaluation, Submission
from leaderboard.submissions.moderating import set_standing
from leaderboard.submissions.outcomes import outcome_of
from leaderboard.submissions.quotas import QuotaSpent, quota_of
from leaderboard.web.formatting import in_utc
from tests.leaderboard import making
from tests.leaderboard.boards import reading
from tests.leaderboard.console.forms import press, read
from tests.leaderboard.making import browser_of, enter, exam_answers, graded, user
from tests.leaderboard.open_forms import OpenForm
from tests.pages import Page

pytestmark = pytest.mark.django_db


def test_an_upload_inherits_nothing_unless_its_form_was_filled_in_from_an_earlier_one(track):
    earlier = graded("a", track, exam_answers(5), "Reader", visibility="private", system={"ensemble": True})
    assert not graded("a", track, exam_answers(6), "Reader").system.ensemble
    like = enter("a", track, exam_answers(6), "Other", visibility="private", system={"organisation": "A lab"})
    path = f"{track.get_absolute_url()}submit/"
    assert OpenForm("a", path, "name").page.all(f'a[href$="?like={like.pk}"]')
    form = OpenForm("a", f"{path}?like={like.pk}", "name")
    assert [form.fields[name] for name in ("name", "organisation", "visibility")] == [["Other"], ["A lab"], ["private"]]
    assert OpenForm("b", f"{path}?like={like.pk}", "name").fields["name"] == [""]
    assert declared_by(Submission.objects.get(pk=earlier.pk).system)["ensemble"]


def test_a_named_entry_stays_when_its_teams_anonymous_one_beats_it(client):
    track = making.track(rules={"listing": "best"})
    for right, visibility in [(3, "named"), (5, "named"), (7, "anonymous"), (9, "anonymous")]:
        graded("a", track, exam_answers(right), f"Got {right}", visibility=visibility)
    assert reading.ranking(client, track) == [(1, "Anonymous"), (2, "Got 5")]


def test_the_overview_joins_a_systems_entries_whatever_else_they_declare(client):
    for slug in ("one", "two"):
        graded("a", making.track(f"quiz/{slug}"), exam_answers(5), "Reader", system={"training_data": slug})
    assert [row.entries[0].name for row in client.get("/benchmarks/quiz/").context["overview"].rows] == ["Reader"]


@pytest.mark.parametrize("has_entries", [False, True])
def test_leaving_the_team_while_an_upload_is_read_submits_nothing(track, monkeypatch, has_entries):
    membership.found_team(user("a"), "Owls")
    if has_entries:
        enter("a", track, exam_answers(1))
    monkeypatch.setattr(intake, "_check_file", lambda *_: membership.leave(user("a")) or ())
    with pytest.raises(BadInput, match="team changed during your upload"):
        enter("a", track, exam_answers(5))
    assert Submission.objects.count() == has_entries


def test_the_last_member_to_leave_still_manages_the_entries_until_the_account_goes(track, client):
    membership.found_team(user("a"), "Owls")
    first, _ = (graded("a", track, exam_answers(5), name) for name in ("One", "Two"))
    membership.leave(user("a"))
    assert "is withdrawn" in press("a", f"/submissions/{first.pk}/withdraw/").statuses[0]
    assert reading.ranking(client, track) == [(1, "Two")]
    delete_account(user("a"))
    assert reading.ranking(client, track) == [(1, "Anonymous")]


def test_withdrawing_ends_the_grading_and_gives_an_unused_slot_back(track):
    entry = enter("a", track, exam_answers(5))
    managing.withdraw(user("a"), entry)
    making.work()
    assert (outcome_of(entry).status, quota_of(entry.team, track).left_today) == ("cancelled", track.daily_quota)


@pytest.mark.parametrize(
    ("entry", "job", "shown"),
    [
        ({}, {}, "On the board, with its name"),
        ({"withdrawn": True}, {}, "Not on the board: it is withdrawn"),
        ({"standing": "disqualified"}, {}, "Not on the board: it is disqualified"),
        ({}, {"state": "failed"}, "Not on the board: it failed"),
        ({"standing": "in_review"}, {"state": "queued"}, "Not until it is reviewed and it is graded"),
        ({"standing": "in_review", "visibility": "private"}, {}, "Private to the team"),
    ],
)
def test_an_entrys_page_says_whether_it_is_on_the_board(track, entry, job, shown):
    path = graded("a", track, exam_answers(5)).get_absolute_url()
    Submission.objects.update(**entry)
    Evaluation.objects.update(**job)
    assert read(path, "a").facts()["Shown"] == shown


def test_a_poll_redraws_the_buttons_only_when_the_grading_has_ended(track):
    path = enter("a", track, exam_answers(5)).get_absolute_url()
    for redrawn in (False, True):
        polled = Page(browser_of("a").get(path, headers={"HX-Request": "true"}))
        assert bool(polled.all("#manage[hx-swap-oob]")) == redrawn
        making.work()


def test_my_submissions_has_ranks_and_source_languages():
    track = making.track(settings={"cross_lingual": True})
    for who, right in [("a", 4), ("b", 9)]:
        graded(who, track, exam_answers(right), cohort="bg")
    [(_, _, rank, status, where, _)] = read(reverse("my-submissions"), "a").rows()
    assert (rank, status) == ("2", "scored") and where.endswith("Source language: Bulgarian")


def test_the_page_and_the_refusal_give_one_time_for_the_next_slot():
    track = making.track(rules={"daily_quota": 1})
    graded("a", track, exam_answers(5))
    with pytest.raises(QuotaSpent) as refusal:
        enter("a", track, exam_answers(5))
    when = in_utc(quota_of(team_of(user("a")), track).next_minute)
    assert when in str(refusal.value)
    assert when in read(f"{track.get_absolute_url()}submit/", "a").all("main time")


def test_scores_come_in_the_order_of_the_metrics_whatever_the_database_keeps():
    rows = [{"id": "q", "question": "Why?", "answer": ["So"]}]
    track = making.track(test=making.json_lines(rows), scorer="open-qa", settings={"judge": "none"})
    entry = graded("a", track, b'{"q": "So"}')
    keys = [metric.key for metric in track.edition.score_metrics]
    scores = entry.evaluations.get().scores
    entry.evaluations.update(scores={key: scores[key] for key in reversed(keys)})
    assert len(keys) > 1
    assert list(outcome_of(entry).scores) == keys


def test_a_cited_edition_says_that_entries_have_left_it(track, client):
    entries = [graded(who, track, exam_answers(5)) for who in "ab"]
    assert reading.shown(client, track, "editions/1/").all(".banner") == []
    set_standing(user("organiser"), entries[0], "hidden", reason="Copied")
    managing.withdraw(user("a"), entries[0])
    assert "after it appeared once" in reading.shown(client, track, "editions/1/").one(".banner")
    managing.change_entry(user("b"), entries[1], visibility="private")
    reported.remove(user("organiser"), reading.reported(track, "Old", 50.0))
    assert "after it appeared 3 times" in reading.shown(client, track, "editions/1/").one(".banner")
    assert reading.shown(client, track).all(".banner") == []
