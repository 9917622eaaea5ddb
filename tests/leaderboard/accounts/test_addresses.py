import re
import socket
from datetime import timedelta

import pytest
from django.contrib.messages import get_messages
from django.test import Client
from django.utils import timezone

from grading.problems import BadInput
from leaderboard.accounts.addresses import is_verified
from leaderboard.accounts.models import Tally, User
from leaderboard.benchmarks.organising import change_track
from tests.leaderboard import making
from tests.leaderboard.accounts.test_logging_in import PASSWORD, ask_for_reset, sign_up
from tests.leaderboard.console.forms import set_rules

pytestmark = pytest.mark.django_db


@pytest.fixture
def outbox(settings, mailoutbox):
    settings.SENDS_MAIL, settings.ACCOUNT_EMAIL_VERIFICATION = True, "optional"
    return mailoutbox


def link_in(mail):
    return re.search(r"http://\S+", mail.body)[0]


def verified(name):
    return is_verified(User.objects.get(username=name))


def said(response):
    return [(each.level_tag, each.message) for each in get_messages(response.wsgi_request)]


def test_the_link_from_signing_up_verifies_the_address_only_by_its_button(outbox, client):
    sign_up("ada", "Ada@example.org", client)
    sign_up("bo")
    [mail] = outbox
    assert (mail.to, Client().get(link_in(mail)).status_code, verified("ada")) == (["ada@example.org"], 200, False)
    assert [client.post(link_in(mail), follow=True).status_code for _ in range(2)] == [200, 200]
    assert (verified("ada"), client.get("/accounts/").context["verified"]) == (True, True)
    client.post("/accounts/verify/")
    assert len(outbox) == 1


def test_a_new_address_is_verified_anew_and_the_old_ones_link_is_dead(outbox, client):
    sign_up("ada", "first@example.org", client)
    client.post(link_in(outbox[0]))
    for email in ("second@example.org", "third@example.org"):
        client.post("/accounts/", {"email": email, "password": PASSWORD})
    assert [mail.to[0] for mail in outbox[1:]] == ["second@example.org", "third@example.org"]
    client.post(link_in(outbox[1]))
    assert (verified("ada"), User.objects.get().email) == (False, "third@example.org")
    client.post(link_in(outbox[2]))
    assert verified("ada")


def test_a_dead_mail_server_stops_no_sign_up(outbox, settings):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = unanswered.getsockname()
        response = sign_up("ada", "ada@example.org")
    [(level, text)] = said(response)
    assert (response.wsgi_request.user.username, level) == ("ada", "warning")
    assert "could not send e-mail" in text


def test_a_strangers_inbox_gets_few_messages_a_day_however_they_are_asked_for(outbox, settings, client):
    settings.RATE_LIMITS = settings.RATE_LIMITS | {"messages to this unverified address": 2}
    sign_up("ada", "stranger@example.org", client)
    for number in range(3):
        refused = client.post("/accounts/verify/")
        sign_up(f"user{number}", f"stranger+{number}@example.org")
        ask_for_reset("stranger@example.org")
    assert len(outbox) == 6
    assert said(refused)[-1][1].endswith("Try again in 24 hours.")
    Tally.objects.update(ends_at=timezone.now() - timedelta(seconds=1))
    client.post("/accounts/verify/")
    assert len(outbox) == 7


def test_a_track_that_requires_a_verified_address_takes_no_entry_or_request_without(outbox, track):
    assert set_rules(track, needs_verified_email=True, needs_approval=True) == {}
    # An account from before addresses were verified.
    making.user("ada", email="Ada@example.org")
    browser, api = making.browser_of("ada"), making.api_of("ada")
    ask, page = (f"{track.get_absolute_url()}{each}/" for each in ("ask", "submit"))

    def send():
        return making.post_file(api, making.api_path(track, "submissions"), making.exam_answers(5))

    refused = send()
    assert (refused.status_code, "verified e-mail address" in refused.json()["problems"][0]["message"]) == (403, True)
    assert "Account page" in making.post_file(browser, page, making.exam_answers(5)).context["refused"]
    browser.post(ask, {"message": "Hello"})
    assert not (track.admissions.exists() or track.submissions.exists())

    browser.post("/accounts/verify/")
    browser.post(link_in(outbox[0]))
    browser.post(ask, {"message": "Hello"})
    assert track.admissions.update(state="approved") == 1
    assert send().status_code == 202


def test_a_site_without_mail_cannot_require_it(track):
    with pytest.raises(BadInput, match="sends no e-mail"):
        change_track(making.user("organiser"), track, {"needs_verified_email": True})
