import re
import smtplib
from unittest.mock import patch

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from leaderboard.accounts import membership
from leaderboard.accounts.addresses import is_verified
from leaderboard.accounts.deletion import delete_account
from leaderboard.accounts.teams import team_of
from leaderboard.announcements.approvals import send_due_approvals
from leaderboard.announcements.deliveries import send_due_announcements
from leaderboard.announcements.models import Announcement, Delivery
from leaderboard.benchmarks import admissions
from leaderboard.benchmarks.models import Benchmark, Track
from leaderboard.benchmarks.pages import put_page
from leaderboard.operations.doctor import examine
from tests.leaderboard import making
from tests.leaderboard.accounts.test_logging_in import sign_up
from tests.leaderboard.announcements.steps import CONSOLE, announce, entrants, progress, verified_user
from tests.mail import mail_server
from tests.sites import free_port


@pytest.fixture
def inbox(settings, monkeypatch, tmp_path):
    with mail_server(settings, monkeypatch, tmp_path) as found:
        yield found


def addresses(*names):
    return [f"{name}@example.org" for name in names]


def later():
    Delivery.objects.update(due_at=timezone.now())
    return send_due_announcements()


def follow(name, wanted="yes"):
    return making.browser_of(name).post("/accounts/follow/quiz/", {"wanted": wanted})


def test_teams_that_entered_or_were_admitted_and_verified_followers_get_one_message_each(track, inbox):
    users = {name: making.user(name, email=f"{name}@example.org") for name in ("ada", "bo", "cy", "di", "ed", "fay")}
    membership.found_team(users["ada"], "Owls")
    users["bo"].joined_team = team_of(making.user("ada"))
    users["bo"].save()
    entrants(track, "ada", "ada", "gone", "leaver")
    entrants(making.track("other/main"), "elsewhere")
    track.admissions.create(team=team_of(users["cy"]), state="approved")
    track.benchmark.admissions.create(team=team_of(users["di"]), state="approved")
    track.admissions.create(team=team_of(users["ed"]), state="asked")
    verified_user("gus")
    assert [follow(name).url for name in ("fay", "gus")] == ["/accounts/", "/benchmarks/quiz/"]

    announce(), announce()
    assert (inbox.messages, progress()) == ([], {"waiting": 7})
    follow("leaver", "no")
    delete_account(making.user("gone"))
    assert (send_due_announcements(), later(), progress()) == (5, 0, {"sent": 5})
    assert inbox.readers == addresses("ada", "bo", "cy", "di", "gus")
    assert [raw.count(b"@example.org") for raw in inbox.raw] == [1] * 5


def test_the_link_in_a_message_opts_out_of_one_benchmark_by_post_alone(track, inbox):
    entrants(track, "ada")
    entrants(other := making.track("other/main"), "ada")
    announce("First"), send_due_announcements()
    [message] = inbox.messages
    link = re.search(rb"List-Unsubscribe:\s+<(http://testserver/\S+)>", inbox.raw[0])[1].decode()
    assert (message["List-Unsubscribe-Post"], link in message.get_content()) == ("List-Unsubscribe=One-Click", True)

    provider = Client(enforce_csrf_checks=True)
    assert provider.get(link).context["subscription"].wanted is None
    assert provider.post(link, {"List-Unsubscribe": "One-Click"}).status_code == 200
    announce("Second")
    followed = making.browser_of("ada").get("/accounts/").context["followed"]
    assert (progress(), dict(followed)) == ({}, {track.benchmark: False, other.benchmark: True})
    follow("ada"), announce("Third"), send_due_announcements()
    assert [each["Subject"] for each in inbox.messages] == ["[Proctor] Quiz: First", "[Proctor] Quiz: Third"]
    delete_account(making.user("ada"))
    assert provider.post(link).status_code == 404


@pytest.mark.parametrize("title", ["Нови въпроси " * 14 + "<b>&", "=?utf-8?q?a=0D=0ABcc:_x@example.org?= " * 3 + "."])
def test_titles_stay_text_in_a_messages_headers(track, inbox, title):
    entrants(track, "ada")
    Benchmark.objects.update(title="Quiz\r\nBcc: x@example.org")
    announce(title, "<b>R&D</b>\n.\nend"), send_due_announcements()
    [message] = inbox.messages
    assert (message["Subject"].strip(), message["Bcc"]) == (f"[Proctor] Quiz Bcc: x@example.org: {title}", None)
    assert (message.get_content_type(), "<b>R&D</b>\r\n.\r\nend" in message.get_content()) == ("text/plain", True)


def test_each_message_gives_the_whole_address_of_a_linked_page_which_is_looked_up_once(track, inbox):
    entrants(track, "ada", "bo")
    put_page(None, track.benchmark, "data", {"title": "Data", "text": "New."})
    announce("News", "See [the data](data.md).")
    with CaptureQueriesContext(connection) as queries:
        send_due_announcements()
    link = "data.md: http://testserver/benchmarks/quiz/pages/data.html"
    assert [link in each.get_content() for each in inbox.messages] == [True, True]
    assert sum("benchmarks_page" in each["sql"] for each in queries) == 1


def test_an_approved_teams_members_are_told_once_when_the_track_is_public_and_the_server_answers(inbox, settings, db):
    track, organiser = making.track(rules={"needs_approval": True, "state": "draft"}), making.user("organiser")
    owls = membership.found_team(making.user("ada", email="ada@example.org"), "Owls")
    making.user("bo", email="bo@example.org", joined_team=owls), making.user("no address", joined_team=owls)
    reconsidered = team_of(making.user("cy", email="cy@example.org"))
    for team, state in [(owls, "approved"), (reconsidered, "approved"), (reconsidered, "declined")]:
        admissions.answer(organiser, track.benchmark, team, state, track)
    assert send_due_approvals() == 0

    Track.objects.update(state="open")
    port, settings.EMAIL_PORT = settings.EMAIL_PORT, free_port()
    assert send_due_approvals() == 0
    settings.EMAIL_PORT = port
    assert send_due_approvals() == 2
    admissions.answer(organiser, track.benchmark, owls, "approved", track)
    assert (send_due_approvals(), inbox.readers) == (0, addresses("ada", "bo"))

    admissions.answer(organiser, track.benchmark, reconsidered, "approved")
    send_due_approvals()
    subjects = [each["Subject"] for each in inbox.messages[1:]]
    assert subjects == ["[Proctor] Owls may enter Quiz: Main", "[Proctor] cy may enter Quiz"]


def test_messages_wait_for_a_dead_server_and_then_have_the_present_words(track, inbox, settings):
    entrants(track, "ada", "bo")
    announce("Removed"), announce("Typo")
    port, settings.EMAIL_PORT = settings.EMAIL_PORT, free_port()
    assert (send_due_announcements(), progress()) == (0, {"waiting": 2, "delayed": 2})
    settings.EMAIL_PORT = port
    kept, removed = Announcement.objects.all()
    organiser = making.browser_of("organiser")
    organiser.post(f"{CONSOLE}{removed.pk}/remove/", {"confirmed": "removal"})
    organiser.post(f"{CONSOLE}{kept.pk}/", {"title": "Mended", "mail": "on"})
    assert (send_due_announcements(), later(), progress()) == (0, 2, {"sent": 2})
    assert {each["Subject"] for each in inbox.messages} == {"[Proctor] Quiz: Mended"}


def test_only_what_surely_did_not_go_is_tried_again_unasked(track, inbox):
    entrants(track, *(names := ["busy", "cut", "fine", "mute", "unknown"]))
    inbox.troubles = {
        ("RCPT", "busy@example.org"): "451 Later",
        ("RCPT", "cut@example.org"): None,
        ("DATA", "mute@example.org"): None,
        ("RCPT", "unknown@example.org"): "550 No such user",
    }
    announce()
    for _ in range(4):
        later()
    assert inbox.readers == addresses(*names[:4])
    assert progress() == {"sent": 3, "refused": 1, "uncertain": 1}
    organiser = making.browser_of("organiser")
    assert "@example.org" not in organiser.get(CONSOLE).text
    organiser.post(f"{CONSOLE}{Announcement.objects.get().pk}/mail-again/")
    assert (send_due_announcements(), progress()) == (2, {"sent": 5})
    assert len({each["Message-ID"] for each in inbox.messages}) == 5


def test_a_process_that_dies_after_handing_a_message_over_does_not_send_it_twice(track, inbox):
    entrants(track, "ada", "bo")
    announce()
    send = smtplib.SMTP.sendmail

    def send_and_die(*arguments):
        send(*arguments)
        raise SystemExit

    with patch.object(smtplib.SMTP, "sendmail", send_and_die), pytest.raises(SystemExit):
        send_due_announcements()
    assert (later(), inbox.readers, progress()) == (1, addresses("ada", "bo"), {"sent": 1, "uncertain": 1})


@pytest.mark.parametrize("scheme", ["smtp+tls", "smtp+ssl"])
def test_mail_goes_over_tls_with_a_password(track, settings, monkeypatch, tmp_path, client, scheme):
    with mail_server(settings, monkeypatch, tmp_path, scheme) as inbox:
        assert [each.status for each in examine("mail")] == ["ok"]
        sign_up("ada", "ada@example.org", client)
        client.post(re.search(r"http://\S+", inbox.messages[0].get_content())[0])
        follow("ada"), announce(), send_due_announcements()
    assert is_verified(making.user("ada"))
    assert (inbox.readers, inbox.protected) == (addresses("ada", "ada"), [True, True])


@pytest.mark.parametrize("scheme", ["smtp+tls", "smtp+ssl"])
@pytest.mark.parametrize("fault", [{"trusted": False}, {"named": "mail.example.org"}])
def test_a_server_with_a_wrong_certificate_is_sent_nothing(track, settings, monkeypatch, tmp_path, scheme, fault):
    entrants(track, "ada")
    with mail_server(settings, monkeypatch, tmp_path, scheme, **fault) as inbox:
        announce(), send_due_announcements()
        [finding] = examine("mail")
    assert (inbox.messages, progress()) == ([], {"waiting": 1, "delayed": 1})
    assert (finding.status, "CERTIFICATE_VERIFY_FAILED" in finding.message) == ("failed", True)
