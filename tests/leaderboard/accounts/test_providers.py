from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from allauth.socialaccount.models import SocialAccount, SocialToken
from allauth.socialaccount.providers import registry
from django.contrib.auth import get_user
from django.contrib.sessions.models import Session
from django.core.exceptions import ImproperlyConfigured
from django.test import Client
from django.utils.module_loading import import_string

from leaderboard.accounts.addresses import is_verified
from leaderboard.accounts.models import User
from leaderboard.operations.doctor import examine
from tests import openid
from tests.environment import configure
from tests.leaderboard.accounts.test_addresses import said
from tests.leaderboard.accounts.test_logging_in import PASSWORD, sign_up
from tests.pages import Page
from tests.sites import free_port

pytestmark = pytest.mark.django_db
BACK, SIGN_UP = "http://testserver/accounts/oidc/login/callback/", "/accounts/provider/signup/"


@pytest.fixture
def set_up(settings, monkeypatch):
    def as_operator(**environment):
        configure(settings, monkeypatch, "providers", **environment)
        # At start-up, allauth does this for the apps that the settings name.
        for name in settings.SOCIALACCOUNT_PROVIDERS:
            [provider] = import_string(f"allauth.socialaccount.providers.{name}.provider.provider_classes")
            monkeypatch.setitem(registry.provider_map, name, provider)

    return as_operator


@pytest.fixture(scope="module")
def issuer(tmp_path_factory):
    with openid.openid_provider(tmp_path_factory.mktemp("provider"), BACK) as address:
        yield address


@pytest.fixture
def campus(set_up, issuer):
    set_up(OIDC_URL=issuer, OIDC_CLIENT_ID=openid.CLIENT, OIDC_SECRET=openid.SECRET, OIDC_NAME="Campus")


def way_back(leaving, name):
    """Logs in at the provider as a browser would, and gives the address that it sends the browser back to."""
    with httpx.Client(trust_env=False, timeout=60) as browser:
        form = browser.get(leaving.context["address"], follow_redirects=True)
        typed = {"username": name, "password": openid.PASSWORD, "csrfmiddlewaretoken": browser.cookies["provider-csrf"]}
        return browser.send(browser.post(form.url, data=typed).next_request).headers["Location"]


def begin(client, provider="oidc", **more):
    return client.post("/accounts/provider/login/", {"provider": provider} | more)


def log_in(client, name, **more):
    return client.get(way_back(begin(client, **more), name))


def connect(client, name):
    return client.get(way_back(client.post("/accounts/provider/connect/?provider=oidc", {"password": PASSWORD}), name))


def disconnect(client):
    client.post("/accounts/provider/disconnect/", {"provider": "oidc"})


def test_nothing_is_offered_until_the_operator_sets_it_up(client):
    assert "/accounts/provider/" not in client.get("/accounts/login/").text
    assert (begin(client).status_code, client.get(BACK).status_code) == (404, 404)


def test_github_and_orcid_are_reached_by_a_page_that_the_content_security_policy_allows(set_up, client):
    set_up(GITHUB_CLIENT_ID="one", GITHUB_SECRET="hush", ORCID_CLIENT_ID="two", ORCID_SECRET="hush")
    for page in ("login", "signup"):
        offered = Page(client.get(f"/accounts/{page}/")).root.select("[name=provider]")
        assert [each["value"] for each in offered] == ["github", "orcid"]
    for provider, host, name in [("github", "github.com", "one"), ("orcid", "orcid.org", "two")]:
        leaving = begin(client, provider)
        away = urlsplit(leaving.context["address"])
        asked = parse_qs(away.query)
        assert (leaving.status_code, "form-action 'self'" in leaving["Content-Security-Policy"]) == (200, True)
        assert (away.hostname, asked["client_id"], "hush" in leaving.text) == (host, [name], False)
        declined = client.get(asked["redirect_uri"][0], {"state": asked["state"][0], "error": "access_denied"})
        assert (declined.url, said(declined)[-1][0]) == ("/accounts/login/", "error")


@pytest.mark.parametrize(
    ("environment", "named"),
    [
        ({"GITHUB_CLIENT_ID": "one"}, "PROCTOR_GITHUB_SECRET"),
        ({"OIDC_CLIENT_ID": "a", "OIDC_SECRET": "b", "OIDC_URL": "http://id.example.org"}, "https://"),
    ],
)
def test_a_setup_that_cannot_work_is_refused_at_the_start(set_up, environment, named):
    with pytest.raises(ImproperlyConfigured, match=named):
        set_up(**environment)


def test_a_provider_that_is_down_is_named_to_the_visitor_and_by_the_doctor(set_up, client):
    set_up(OIDC_URL=f"http://127.0.0.1:{free_port()}", OIDC_CLIENT_ID="a", OIDC_SECRET="b", OIDC_NAME="Campus")
    for response in (begin(client), client.get(BACK)):
        assert (response.url, "Campus" in said(response)[-1][1]) == ("/accounts/login/", True)
    assert [each.status for each in examine("log-in")] == ["failed"]


@pytest.mark.slow
class TestWithARealProvider:
    pytestmark = pytest.mark.usefixtures("campus")

    def test_a_newcomer_chooses_a_name_under_the_sites_rules_and_no_token_is_kept(self, client):
        assert log_in(client, "ada", next="/submissions/").url == SIGN_UP
        pending = Session.objects.get().get_decoded()["socialaccount_sociallogin"]
        assert ("token" in pending, "id_token" in pending["state"]) == (False, False)
        suggested = client.get(SIGN_UP).context["form"].initial
        assert (suggested["username"], suggested["email"]) == ("ada", "ada@example.org")
        assert list(client.post(SIGN_UP, suggested | {"username": "Anonymous"}).context["form"].errors) == ["username"]
        assert [client.post(SIGN_UP, suggested).status_code for _ in range(2)] == [302, 302]

        again = Client()
        assert log_in(again, "ada", next="/submissions/").url == "/submissions/"
        assert (get_user(again).username, is_verified(get_user(again))) == ("ada", True)
        assert (SocialAccount.objects.get().extra_data, SocialToken.objects.count()) == ({"name": "ada"}, 0)
        assert not any("eyJ" in str(each.get_decoded()) for each in Session.objects.all())

        disconnect(again)
        assert SocialAccount.objects.exists()
        again.post("/accounts/delete/", {"csrfmiddlewaretoken": ""})
        assert not (User.objects.exists() or SocialAccount.objects.exists())

    @pytest.mark.parametrize(("name", "typed"), [("bo", "bo@example.org"), ("ada", "other@example.org"), ("ada", "")])
    def test_an_address_that_the_provider_does_not_vouch_for_is_not_verified(self, client, name, typed):
        log_in(client, name)
        client.post(SIGN_UP, {"username": name, "email": typed})
        assert (get_user(client).email, is_verified(get_user(client))) == (typed, False)

    def test_a_matching_address_opens_no_account_until_its_owner_connects_it(self, client):
        owner, other = Client(), Client()
        sign_up("lovelace", "ada@example.org", owner), sign_up("other", client=other)
        assert log_in(client, "ada").url == SIGN_UP
        refused = client.post(SIGN_UP, {"username": "ada", "email": "ada@example.org"})
        assert (list(refused.context["form"].errors), get_user(client).is_anonymous) == (["email"], True)

        assert owner.post("/accounts/provider/connect/?provider=oidc", {"password": "a guess"}).context["form"].errors
        assert (connect(owner, "ada").url, said(connect(other, "ada"))[-1][0]) == ("/accounts/", "error")
        log_in(client, "ada")
        assert get_user(client).username == "lovelace"

        User.objects.filter(username="lovelace").update(is_active=False)
        assert log_in(Client(), "ada").url == "/accounts/inactive/"
        User.objects.update(is_active=True)
        disconnect(owner)
        assert log_in(Client(), "ada").url == SIGN_UP

    def test_a_log_in_ends_only_in_the_browser_that_began_it_with_the_right_secret_and_issuer(self, set_up, issuer):
        assert [(each.status, each.message.endswith("/oidc/login/callback/")) for each in examine("log-in")] == [
            ("ok", True)
        ]
        sign_up("ada", client=(owner := Client()))
        connect(owner, "ada")
        assert Client().get(way_back(begin(Client()), "ada")).url == "/accounts/login/"
        assert log_in(Client(), "ada", next="https://elsewhere.example/").url == "/"
        # The same server under another address stands for another provider whose people have the same numbers.
        set_up(OIDC_URL=issuer.replace("/o", "/./o"))
        assert log_in(Client(), "ada").url == SIGN_UP
        set_up(OIDC_SECRET="wrong")
        assert log_in(Client(), "ada").url == "/accounts/login/"
