"""The doctor's check of the log-in providers. It cannot try a client's secret, since that takes a person's log-in."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from allauth.socialaccount.adapter import get_adapter
from django.conf import settings
from django.urls import reverse

from grading.problems import Finding

_ENDPOINTS = ("issuer", "authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")


def check_providers() -> Iterator[Finding]:
    if not settings.LOG_IN_PROVIDERS:
        yield Finding("ok", "People log in with passwords. No provider is set up.")
    for key, name in settings.LOG_IN_PROVIDERS.items():
        back = settings.SITE_URL + reverse("openid_connect_callback" if key == "oidc" else f"{key}_callback")
        if key == "oidc" and (fault := _fault_of_oidc()):
            remedy = "Set PROCTOR_OIDC_URL to the provider's issuer. For a private CA, set REQUESTS_CA_BUNDLE."
            yield Finding("failed", f"{name} cannot be used: {fault}", remedy)
        else:
            found = "answers" if key == "oidc" else "is set up, and was not called"
            yield Finding("ok", f"{name} {found}. Its redirect address must be {back}")


def _fault_of_oidc() -> str:
    address = f"{settings.OIDC_URL}/.well-known/openid-configuration"
    try:
        # As a log-in asks, with the same certificates and proxy.
        with get_adapter().get_requests_session() as session:
            response = session.get(address)
        response.raise_for_status()
    except OSError as error:
        return str(error)
    try:
        endpoints = {name: urlsplit(response.json()[name]) for name in _ENDPOINTS}
    except (ValueError, KeyError, TypeError, AttributeError):
        return f"{address} is not JSON with {', '.join(_ENDPOINTS)}."
    if address.startswith("https:") and (plain := [name for name, url in endpoints.items() if url.scheme != "https"]):
        return f"its {plain[0]} does not start with https://."
    return ""
