import csv

import pytest
from django.urls import reverse

from leaderboard.accounts.deletion import delete_account
from leaderboard.accounts.models import Team
from leaderboard.accounts.teams import team_of
from leaderboard.benchmarks import admissions
from leaderboard.benchmarks.access import is_admitted
from leaderboard.benchmarks.models import Admission, Contact
from tests.leaderboard import making
from tests.leaderboard.console.forms import console_path, read
from tests.leaderboard.console.test_batches import boxes, send
from tests.leaderboard.making import browser_of, exam_answers, user

pytestmark = pytest.mark.django_db

TEAMS = "/console/teams/quiz/"


def guarded(slug):
    return making.track(f"quiz/{slug}", rules={"needs_approval": True})


@pytest.fixture
def tracks(db):
    return [guarded("one"), guarded("two")]


def ask(who, track, **data):
    browser_of(who).post(reverse("ask-to-enter", args=track.address), data)


def admitted(who, tracks):
    return [is_admitted(user(who), each) for each in tracks]


def test_a_team_asks_once_and_is_admitted_to_later_tracks_too_but_for_one_that_declines_it(tracks):
    assert read(reverse("submit", args=tracks[0].address), "a").all("[name=whole][checked]")
    ask("a", tracks[0], whole="on")
    ask("a", tracks[1])
    [request] = boxes(TEAMS)
    assert admitted("a", tracks) == [False, False]
    send(console_path("teams", tracks[1]), ticked=request, state="declined", scope="two")
    assert send(TEAMS, approved=request) == [("warning", "a stays declined in Two."), ("success", "Approved: 1.")]
    assert admitted("a", [*tracks, guarded("three")]) == [True, False, True]
    assert admitted("b", tracks) == [False, False]


def test_declining_for_the_whole_benchmark_ends_approvals_in_single_tracks_until_one_is_given_again(tracks):
    send(console_path("teams", tracks[0]), username=user("a").username, state="approved", scope="one")
    assert admitted("a", tracks) == [True, False]
    send(TEAMS, ticked=boxes(TEAMS), state="declined", scope="*")
    ask("a", tracks[1])
    assert admitted("a", tracks) == [False, False]
    assert list(Admission.objects.values_list("track", "state")) == [(None, "declined")]
    send(TEAMS, ticked=boxes(TEAMS), state="approved", scope="two")
    assert admitted("a", tracks) == [False, True]


def test_requests_of_several_tracks_are_answered_at_once_but_none_that_was_answered_meanwhile(tracks):
    for who, track in zip("abc", [*tracks, tracks[0]], strict=True):
        ask(who, track)
    ticked = boxes(TEAMS)
    admissions.decide(user("organiser"), Admission.objects.get(team__name="c"), "declined")
    assert send(TEAMS, ticked=ticked, state="approved") == [
        ("success", "Approved: 2."),
        ("warning", "Skipped c. The request was declined after you opened the page."),
    ]
    ask("d", tracks[0])
    assert send(TEAMS, ticked=boxes(TEAMS), state="approved")[1][1].startswith("Skipped c. To lift a refusal")
    assert [admitted(who, tracks) for who in "abc"] == [[True, False], [False, True], [False, False]]


def contacts():
    text = browser_of("organiser").get(f"{TEAMS}contacts.csv").getvalue().decode("utf-8-sig")
    return [(row["team"], row["email"], row["tracks_entered"]) for row in csv.DictReader(text.splitlines())]


def test_only_those_who_agreed_themselves_are_exported_until_they_take_it_back(track):
    team, page = Team.objects.create(name="=HYPERLINK(1)"), reverse("submit", args=track.address)
    for who in "abc":
        user(who, email=f"{who}@example.org", joined_team=team)
    assert read(page, "a").all("[name=share_contact]:not([checked])")
    making.post_file(browser_of("a"), page, exam_answers(1), share_contact="true")
    making.post_file(making.api_of("b"), making.api_path(track, "submissions"), exam_answers(2))
    making.post_file(browser_of("a"), page, exam_answers(3))
    assert track.submissions.count() == 3
    assert contacts() == [("'=HYPERLINK(1)", "a@example.org", "main")]
    assert track.benchmark.events.first().action == "Exported 1 contact."
    assert not read(page, "a").all("[name=share_contact]")

    withdraw = reverse("withdraw-contact", args=["quiz"])
    assert read(reverse("account"), "a").all(f'form[action="{withdraw}"]')
    browser_of("c").post(withdraw)
    assert len(contacts()) == 1
    browser_of("a").post(withdraw)
    assert contacts() == []


def test_a_request_can_carry_the_agreement_and_both_go_with_the_account(tracks):
    team_of(user("a", email="a@example.org"))
    ask("a", tracks[0], whole="on", share_contact="true")
    assert contacts() == [("a", "a@example.org", "")]
    delete_account(user("a"))
    assert not Contact.objects.exists() and not Admission.objects.exists()
