"""The feed, and choosing whether to be mailed."""

from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from leaderboard.accounts.requests import SignedInRequest
from leaderboard.announcements import audience
from leaderboard.announcements.feeds import atom
from leaderboard.announcements.models import Subscription
from leaderboard.benchmarks.access import visible_benchmarks
from leaderboard.web.origins import for_any_origin


@for_any_origin
@require_safe
def feed(request: HttpRequest, benchmark: str) -> HttpResponse:
    found = get_object_or_404(visible_benchmarks(request.user), slug=benchmark)
    site = settings.SITE_URL or request.build_absolute_uri("/").rstrip("/")
    return HttpResponse(atom(found, site), content_type="application/atom+xml; charset=utf-8")


@require_POST
@login_required
def follow(request: SignedInRequest, benchmark: str) -> HttpResponse:
    found = get_object_or_404(visible_benchmarks(request.user), slug=benchmark)
    wanted = request.POST.get("wanted") == "yes"
    audience.choose(request.user, found, wanted)
    if wanted and not audience.recipients(found).contains(request.user):
        messages.warning(request, f"The announcements of {found} will be mailed once you have a verified address.")
        return redirect("account")
    messages.success(request, f"The announcements of {found} will {'' if wanted else 'not '}be mailed to you.")
    return redirect("account" if "from_account" in request.POST else found)


# A mail provider posts here for its user, with no cookie. The key in the address is the proof.
@csrf_exempt
def unsubscribe(request: HttpRequest, subscription: UUID) -> HttpResponse:
    """Scanners open every link in a message, so only a POST changes anything."""
    rows = Subscription.objects.filter(key=subscription)
    if request.method == "POST":
        rows.exclude(wanted=False).update(wanted=False)
    found = rows.first()
    return render(request, "announcements/unsubscribe.html", {"subscription": found}, status=200 if found else 404)
