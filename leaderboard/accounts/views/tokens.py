"""Making and revoking API tokens."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from leaderboard.accounts.forms import TokenForm
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.accounts.tokens import create_named_once
from leaderboard.web.refusals import in_form


@never_cache
@login_required
def tokens(request: SignedInRequest) -> HttpResponse:
    """A new token is in this one response only. A redirect would have to keep it in the session."""
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        with in_form(form):
            secret, form = create_named_once(request.user, form.cleaned_data["name"]), TokenForm()
    context = {"form": form, "secret": secret, "site_url": request.build_absolute_uri("/").rstrip("/")}
    return render(request, "account/tokens.html", context)


@require_POST
@login_required
def revoke(request: SignedInRequest, token: int) -> HttpResponse:
    if request.user.tokens.filter(pk=token).delete()[0]:
        messages.success(request, "The token is revoked.")
    return redirect("tokens")
