"""Accounts at GitHub, ORCID and the like. Of each, the site keeps an identifier and a name to show its owner."""

import hashlib
import logging
from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from grading.problems import BadInput
from grading.reading import as_text
from leaderboard.accounts.models import User

log = logging.getLogger(__name__)


def connections(user: User) -> QuerySet[SocialAccount]:
    """The user's accounts at the providers that the site still offers."""
    return SocialAccount.objects.filter(user=user, provider__in=list(settings.LOG_IN_PROVIDERS))


@transaction.atomic
def disconnect(user: User, provider: str) -> None:
    # Locked, or two providers could each be given up for the other.
    user = User.objects.select_for_update(no_key=True).get(pk=user.pk)
    if not (user.has_usable_password() or connections(user).exclude(provider=provider).exists()):
        raise BadInput("That is your only way to log in. Choose a password first.")
    connections(user).filter(provider=provider).delete()


def turned_back(request: HttpRequest, provider: str, reason: object) -> HttpResponse:
    """For a log-in that the provider did not complete. The reason is the operator's to read."""
    name = settings.LOG_IN_PROVIDERS[provider]
    log.warning("A log-in with %s was not completed: %r", name, reason)
    messages.error(request, f"Logging in with {name} was not completed. Try again, or tell the site's operator.")
    return redirect("account" if request.user.is_authenticated else "account_login")


class ProviderAdapter(DefaultSocialAccountAdapter):
    error_messages = DefaultSocialAccountAdapter.error_messages | {
        "email_taken": "Another account has this address. If it is yours, log in to it and connect %s on its page."
    }

    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]) -> User:
        """allauth calls this before it looks the account up."""
        account = sociallogin.account
        account.extra_data = {"name": as_text(str(data.get("username") or data.get("email") or account.uid))}
        if account.provider == "oidc":
            # An id is unique only at its provider. If the operator changes provider, ids must not match by chance.
            account.uid = hashlib.sha256(ascii((settings.OIDC_URL, account.uid)).encode()).hexdigest()
        return super().populate_user(request, sociallogin, {name: data.get(name) for name in ("username", "email")})

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """The tokens would otherwise wait in the session while a newcomer chooses a name."""
        sociallogin.token = None
        sociallogin.state.pop("id_token", None)

    @transaction.atomic
    def save_user(self, request: HttpRequest, sociallogin: SocialLogin, form: Any = None) -> User:
        """The account gets the one address that was typed. It is verified if the provider vouches for it."""
        typed = form.cleaned_data["email"].lower()
        sociallogin.email_addresses = [each for each in sociallogin.email_addresses if each.email.lower() == typed]
        return super().save_user(request, sociallogin, form)

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: SocialAccount) -> str:
        return reverse("account")

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, exception: Any = None, extra_context: Any = None
    ) -> None:
        reason = exception or request.GET.get("error", "this browser did not begin it, or did so long ago")
        raise ImmediateHttpResponse(turned_back(request, provider.sub_id, reason))
