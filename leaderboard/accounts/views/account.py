"""An account's address, password and deletion."""

from allauth.account import views as allauth
from allauth.account.models import EmailConfirmationHMAC
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from grading.problems import BadInput, Unavailable
from leaderboard.accounts import rates
from leaderboard.accounts.addresses import is_verified, send_verification
from leaderboard.accounts.deletion import delete_account, organised_alone
from leaderboard.accounts.forms import MailForm, PasswordForm
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.accounts.views.limiting import limited


@login_required
@limited("account changes")
def account(request: SignedInRequest) -> HttpResponse:
    user = request.user
    form = MailForm(user, request.POST or None, initial={"email": user.email, "wants_mail": user.wants_mail})
    if form.is_valid():
        form.save()
        messages.success(request, "Saved.")
        if "email" in form.changed_data and settings.ACCOUNT_EMAIL_VERIFICATION != "none":
            send_verification(request, user)
        return redirect("account")
    context = {"form": form, "sends_mail": settings.SENDS_MAIL, "minutes": round(settings.LONG_JOB_SECONDS / 60)}
    return render(request, "account/account.html", context | {"verified": is_verified(user)})


@require_POST
@login_required
@limited("account changes")
def send_link(request: SignedInRequest) -> HttpResponse:
    if settings.SENDS_MAIL:
        send_verification(request, request.user)
    return redirect("account")


def verify(request: HttpRequest, key: str) -> HttpResponse:
    """A second press of the button finds the link used, and is told so."""
    if request.method == "POST" and not EmailConfirmationHMAC.from_key(key):
        return redirect(request.path)
    return allauth.confirm_email(request, key=key)


@login_required
@limited("account changes")
def delete(request: SignedInRequest) -> HttpResponse:
    form = PasswordForm(request.user, request.POST or None)
    if form.is_valid():
        try:
            delete_account(request.user)
        except BadInput as refusal:
            messages.error(request, str(refusal))
        else:
            logout(request)
            messages.success(request, "Your account is deleted.")
            return redirect("home")
    return render(request, "account/delete.html", {"form": form, "organised_alone": organised_alone(request.user)})


@limited("password resets")
def reset_password(request: HttpRequest) -> HttpResponse:
    if not settings.SENDS_MAIL:
        return render(request, "account/password_reset_by_operator.html")
    if email := request.POST.get("email", "").strip().lower():
        rates.spend("messages to this address", email)
    try:
        return allauth.password_reset(request)
    except Unavailable:
        rates.refund("messages to this address", email)
        raise
