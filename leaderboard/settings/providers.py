"""Logging in with GitHub, ORCID or an OpenID Connect provider."""

from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from grading.problems import lacks_extra
from leaderboard.settings.environment import env


def _given(*names: str) -> list[str]:
    """All of a provider's variables, or none."""
    values = {name: env.str(name, "").strip() for name in names}
    missing = [name for name, value in values.items() if not value]
    if missing and any(values.values()):
        raise ImproperlyConfigured(f"Set {' and '.join(missing)} too, or none of {', '.join(names)}.")
    return [] if missing else list(values.values())


LOG_IN_PROVIDERS: dict[str, str] = {}
"""Each that is set up, to its name on pages."""
SOCIALACCOUNT_PROVIDERS: dict[str, dict[str, Any]] = {}
OIDC_URL = ""

for _name, _keys in {
    "GitHub": _given("PROCTOR_GITHUB_CLIENT_ID", "PROCTOR_GITHUB_SECRET"),
    "ORCID": _given("PROCTOR_ORCID_CLIENT_ID", "PROCTOR_ORCID_SECRET"),
}.items():
    if _keys:
        LOG_IN_PROVIDERS[_name.lower()] = _name
        SOCIALACCOUNT_PROVIDERS[_name.lower()] = {"APP": {"client_id": _keys[0], "secret": _keys[1]}}

if _keys := _given("PROCTOR_OIDC_CLIENT_ID", "PROCTOR_OIDC_SECRET", "PROCTOR_OIDC_URL"):
    OIDC_URL = _keys[2].removesuffix("/.well-known/openid-configuration").rstrip("/")
    # Without TLS, anyone on the way could forge what the provider says of a person.
    if not OIDC_URL.startswith("https://") and urlsplit(OIDC_URL).hostname not in ("localhost", "127.0.0.1", "::1"):
        raise ImproperlyConfigured("PROCTOR_OIDC_URL must start with https://.")
    LOG_IN_PROVIDERS["oidc"] = env.str("PROCTOR_OIDC_NAME", "") or "OpenID Connect"
    _app = {"provider_id": "oidc", "name": LOG_IN_PROVIDERS["oidc"], "client_id": _keys[0], "secret": _keys[1]}
    SOCIALACCOUNT_PROVIDERS["openid_connect"] = {
        "APP": _app | {"settings": {"server_url": OIDC_URL, "oauth_pkce_enabled": True}}
    }

if LOG_IN_PROVIDERS and not all(map(find_spec, ("requests", "jwt", "cryptography"))):
    raise ImproperlyConfigured(f"Log-in providers need more packages. {lacks_extra('server')}")

SOCIALACCOUNT_ADAPTER = "leaderboard.accounts.providers.ProviderAdapter"
SOCIALACCOUNT_FORMS = {"signup": "leaderboard.accounts.forms.ProviderSignupForm"}
# A username appears on boards, so a new user chooses it on a form, under the usual rules.
SOCIALACCOUNT_AUTO_SIGNUP = False
SOCIALACCOUNT_QUERY_EMAIL = True
SOCIALACCOUNT_EMAIL_AUTHENTICATION = False
SOCIALACCOUNT_STORE_TOKENS = False
