"""Going to a log-in provider, and coming back."""

from allauth.account.utils import get_next_redirect_url
from allauth.socialaccount import views as allauth
from allauth.socialaccount.adapter import get_adapter
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.module_loading import import_string
from django.views.decorators.http import require_POST

from leaderboard.accounts import providers
from leaderboard.accounts.forms import PasswordForm
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.accounts.views.limiting import limited
from leaderboard.web import refusals

# What allauth lets through from a provider that is down, or that answers with something else than it should.
_FAULTS = (OSError, ValueError, KeyError)


class _Signup(allauth.SignupView):
    def get_authenticated_redirect_url(self) -> str:
        return reverse("home")


signup = limited("sign-ups")(_Signup.as_view())


@require_POST
@limited("log-ins")
def log_in(request: HttpRequest) -> HttpResponse:
    return _leave_for(request, _offered(request.POST.get("provider")), "login")


@login_required
@limited("account changes")
def connect(request: SignedInRequest) -> HttpResponse:
    provider = _offered(request.GET.get("provider"))
    form = PasswordForm(request.user, request.POST or None)
    if form.is_valid():
        return _leave_for(request, provider, "connect")
    return render(request, "socialaccount/connect.html", {"form": form, "name": settings.LOG_IN_PROVIDERS[provider]})


@require_POST
@login_required
def disconnect(request: SignedInRequest) -> HttpResponse:
    provider = _offered(request.POST.get("provider"))
    with refusals.as_message(request, f"{settings.LOG_IN_PROVIDERS[provider]} is disconnected."):
        providers.disconnect(request.user, provider)
    return redirect("account")


def come_back(request: HttpRequest, provider_id: str) -> HttpResponse:
    """A provider's views are imported late, since only a site that has one installs what they need."""
    try:
        if _offered(provider_id) == "oidc":
            return import_string("allauth.socialaccount.providers.openid_connect.views.callback")(request, provider_id)
        return import_string(f"allauth.socialaccount.providers.{provider_id}.views.oauth2_callback")(request)
    except _FAULTS as fault:
        return providers.turned_back(request, provider_id, fault)


def _offered(provider: str | None) -> str:
    if provider is None or provider not in settings.LOG_IN_PROVIDERS:
        raise Http404("This site has no such way to log in.")
    return provider


def _leave_for(request: HttpRequest, provider: str, process: str) -> HttpResponse:
    """By a page of its own: the content security policy lets no form's redirect lead off the site."""
    try:
        away = get_adapter().get_provider(request, provider).redirect(request, process, get_next_redirect_url(request))
    except _FAULTS as fault:
        return providers.turned_back(request, provider, fault)
    context = {"address": away.url, "name": settings.LOG_IN_PROVIDERS[provider]}
    return render(request, "socialaccount/leaving.html", context)
