import re
import socket
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from leaderboard.accounts import membership, rates
from leaderboard.accounts.models import Tally, Token, User
from tests.leaderboard.making import browser_of, user
from tests.pages import Page

pytestmark = pytest.mark.django_db
PASSWORD = "a long test password"


def sign_up(name, email="", client=None, **extra):
    fields = {"username": name, "email": email, "password1": PASSWORD, "password2": PASSWORD}
    return (client or Client()).post("/accounts/signup/", fields, **extra)


def log_in(name, password=PASSWORD, **extra):
    return Client().post("/accounts/login/", {"login": name, "password": password}, **extra)


def ask_for_reset(email):
    return Client().post("/accounts/password/reset/", {"email": email})


@pytest.fixture
def limit(settings):
    def set_limit(action, count):
        settings.RATE_LIMITS = settings.RATE_LIMITS | {action: count}

    return set_limit


def test_without_a_mail_server_sign_up_works_and_the_operator_resets_passwords(client, mailoutbox):
    assert sign_up("ada", "ada@example.org").status_code == 302
    assert log_in("ada").status_code == log_in("Ada@example.org").status_code == 302
    for response in (client.get("/accounts/password/reset/"), ask_for_reset("ada@example.org")):
        assert Page(response).one("main code") == "proctor user reset-password NAME"
    assert mailoutbox == []


def test_a_user_cannot_pass_for_a_team_or_another_user():
    membership.found_team(user("ada"), "The Owls")
    for name in ("the_owls", "ADA", "аda"):
        assert "already a user or team" in Page(sign_up(name)).alerts[0]
    assert User.objects.count() == 1


def test_a_reset_link_sets_the_password_once(settings, client, mailoutbox):
    settings.SENDS_MAIL = True
    sign_up("ada", "ada@example.org")
    assert ask_for_reset("nobody@example.org").url == ask_for_reset("ada@example.org").url
    [mail] = mailoutbox
    link = re.search(r"http://\S+", mail.body)[0]
    client.post(client.get(link).url, {"password1": "quite another one", "password2": "quite another one"})
    assert (log_in("ada").status_code, log_in("ada", "quite another one").status_code) == (200, 302)
    assert "has been used" in Page(Client().get(link, follow=True)).one(".banner.error")


def test_a_reset_ends_the_pause_on_logging_in_and_speaks_of_tokens(settings, client, mailoutbox, limit):
    settings.SENDS_MAIL = True
    limit("wrong passwords", 1)
    sign_up("ada", "ada@example.org")
    assert [log_in("ada", "a guess").status_code for _ in range(2)] == [200, 429]
    ask_for_reset("ada@example.org")
    form = client.get(re.search(r"http://\S+", mailoutbox[0].body)[0]).url
    done = client.post(form, dict.fromkeys(["password1", "password2"], "quite another one"), follow=True)
    assert Page(done).links()["revoke them"] == "/accounts/tokens/"
    assert log_in("ada", "quite another one").status_code == 302


def test_a_former_address_gets_no_reset_link(settings, client, mailoutbox):
    settings.SENDS_MAIL = True
    sign_up("ada", "old@example.org", client)
    guessed = client.post("/accounts/", {"email": "x@example.org", "password": "guess"})
    assert Page(guessed).alerts == ["That is not your password."]
    client.post("/accounts/", {"email": "new@example.org", "password": PASSWORD})
    ask_for_reset("old@example.org"), ask_for_reset("new@example.org")
    assert [mail.to for mail in mailoutbox] == [["new@example.org"]]


def test_a_mail_server_that_is_down_is_named_as_the_cause_and_uses_up_no_limit(settings, limit):
    limit("messages to this address", 1)
    sign_up("ada", "ada@example.org")
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        settings.SENDS_MAIL, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = unanswered.getsockname()
        _, response = (ask_for_reset("ada@example.org") for _ in range(2))
    assert "could not send e-mail" in Page(response, 503).alerts[0]


def test_wrong_passwords_stop_one_address_but_not_the_owner_elsewhere(limit):
    limit("wrong passwords", 2)
    sign_up("ada", "ada@example.org")
    assert [log_in("ada").status_code for _ in range(3)] == [302] * 3
    assert [log_in(name, "guess").status_code for name in ("ada", "ada@example.org", "ADA")] == [200, 200, 429]
    refused = log_in("ada")
    assert (refused.status_code, 0 < int(refused["Retry-After"]) <= 600) == (429, True)
    assert log_in("ada", REMOTE_ADDR="192.0.2.7").status_code == 302

    Tally.objects.update(ends_at=timezone.now())
    assert log_in("ada").status_code == 302


def test_guesses_from_many_addresses_are_limited_too(limit):
    limit("wrong passwords for this account", 2)
    assert [log_in("ada", "guess", REMOTE_ADDR=f"192.0.2.{n}").status_code for n in range(3)] == [200, 200, 429]


@pytest.mark.parametrize(
    ("proxies", "forwarded", "second"),
    [
        (0, ["192.0.2.1", "192.0.2.2"], 429),
        (1, ["192.0.2.1", "192.0.2.2"], 302),
        (1, ["192.0.2.1, 192.0.2.9", "192.0.2.2, 192.0.2.9"], 429),
        (1, ["2001:db8::1", "2001:db8::2"], 429),
    ],
)
def test_sign_ups_are_counted_by_the_address_that_our_own_proxy_saw(settings, limit, proxies, forwarded, second):
    limit("sign-ups", 1)
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = proxies
    statuses = [sign_up(f"user{n}", HTTP_X_FORWARDED_FOR=each).status_code for n, each in enumerate(forwarded)]
    assert statuses == [302, second]


def test_only_tallies_that_have_ended_are_deleted():
    rates.spend("checks", 1)
    Tally.objects.update(ends_at=timezone.now() - timedelta(hours=1))
    rates.spend("checks", 2)
    assert (rates.delete_old_tallies(), Tally.objects.count()) == (1, 1)


def test_a_token_is_shown_once_kept_hashed_and_revoked_only_by_its_owner():
    browser = browser_of("ada")
    made = browser.post("/accounts/tokens/", {"name": "laptop"})
    secret = Page(made).one("#token")
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert "no-store" in made["Cache-Control"]
    assert secret not in browser.get("/accounts/tokens/").text + str(Token.objects.values().get())

    revoke = f"/accounts/tokens/{Token.objects.get().pk}/revoke/"
    browser_of("bo").post(revoke)
    assert script.get("/api/v1/submissions").status_code == 200
    assert Token.objects.get().used_on is not None
    browser.post(revoke)
    assert script.get("/api/v1/submissions").status_code == 401


@pytest.mark.parametrize("field", ["login", "username", "email", "name"])
@pytest.mark.parametrize("text", ["a\0b", "x" * 5000, ""])
def test_odd_text_in_any_form_is_no_server_error(settings, field, text):
    settings.SENDS_MAIL = True
    fields = {field: text, "password": PASSWORD, "password1": PASSWORD, "password2": PASSWORD}
    for page in ("login/", "signup/", "password/reset/"):
        assert Client().post(f"/accounts/{page}", fields).status_code == 200
    browser = browser_of("ada")
    membership.found_team(user("ada"), "Owls")
    for page in ("", "tokens/", "team/invite/", "team/found/"):
        assert browser.post(f"/accounts/{page}", fields).status_code in (200, 302)


def test_every_link_to_sign_up_leads_back_to_the_page_that_asked_for_a_log_in(client):
    asked = Page(client.get("/submissions/", follow=True))
    assert asked.links("header")["Sign up"] == asked.links()["Sign up"] == "/accounts/signup/?next=%2Fsubmissions%2F"
