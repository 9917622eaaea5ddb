"""What participants download, and the audits of a track's judge."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks import contacts, downloads
from leaderboard.benchmarks.access import find_edition
from leaderboard.benchmarks.models import Edition


@require_safe
def download(request: HttpRequest, benchmark: str, track: str, what: downloads.Kind) -> HttpResponseBase:
    edition = find_edition(request.user, benchmark, track)
    try:
        return downloads.offer(request, edition, what)
    except PermissionDenied:
        if request.user.is_authenticated:
            raise
        return redirect_to_login(request.get_full_path())


@require_safe
def judge_audit(request: HttpRequest, benchmark: str, track: str, audit: int) -> HttpResponse:
    """Public once its judge has scored a published edition, so that old boards keep their link."""
    edition = find_edition(request.user, benchmark, track)
    published = edition.track.editions.filter(state=Edition.State.PUBLISHED)
    shown = edition.track.judge_audits.filter(signature__in=published.values("judge_signature"))
    attached = get_object_or_404(shown, pk=audit)
    context = {"track": edition.track, "edition": edition, "attached": attached, "audit": attached.findings}
    return render(request, "benchmarks/judge_audit.html", context)


@require_POST
@login_required
def withdraw_contact(request: SignedInRequest, benchmark: str) -> HttpResponse:
    contacts.withdraw(request.user, benchmark)
    messages.success(request, "Your address is no longer in that benchmark's list. Earlier downloads still have it.")
    return redirect("account")
