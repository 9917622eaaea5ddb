"""The team page, and its buttons."""

from collections.abc import Callable

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from grading.reading import as_text
from leaderboard.accounts import membership
from leaderboard.accounts.models import User
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.accounts.teams import members
from leaderboard.web.refusals import as_message


@require_safe
@login_required
def team(request: SignedInRequest) -> HttpResponse:
    joined = request.user.joined_team
    context = {
        "team": joined,
        "members": members(joined).order_by("username") if joined else (),
        "is_captain": joined and joined.captain_id == request.user.pk,
        "invitations": request.user.invitations.select_related("team__captain"),
        "longest_name": membership.LONGEST_NAME,
    }
    return render(request, "account/team.html", context)


@require_POST
@login_required
def by_name(request: SignedInRequest, change: Callable[..., object], done: str) -> HttpResponse:
    """A change that takes the name of a team or a user."""
    with as_message(request, done):
        change(request.user, request.POST.get("name", ""))
    return redirect("team")


@login_required
def remove(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        return by_name(request, membership.remove, "Removed.")
    member = User.objects.filter(joined_team__captain=request.user, username=as_text(request.GET.get("name"))).first()
    return render(request, "account/remove_member.html", {"member": member}) if member else redirect("team")


@require_POST
@login_required
def answer(request: SignedInRequest, team: int, change: Callable[..., object], done: str) -> HttpResponse:
    with as_message(request, done):
        change(request.user, team)
    return redirect("team")


@require_POST
@login_required
def leave(request: SignedInRequest) -> HttpResponse:
    membership.leave(request.user)
    messages.success(request, "You left the team, and now submit on your own.")
    return redirect("team")
