"""A track's editions: the re-grading in progress, its preview, and switching, discarding or rolling back."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks.differences import describe_changes
from leaderboard.benchmarks.giveaways import given_away
from leaderboard.benchmarks.models import Edition
from leaderboard.console.access import own_track
from leaderboard.revising import previews, regrading
from leaderboard.revising.setting_changes import compare_settings
from leaderboard.web import refusals
from leaderboard.web.confirming import confirmation


@require_safe
def editions(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    found = own_track(request, benchmark, track)
    listed = list(found.editions.select_related("version").reverse())
    context: dict[str, Any] = {"track": found, "editions": listed}
    preparing = next((each for each in listed if each.state == Edition.State.PREPARING), None)
    if preparing and found.edition:
        progress = previews.progress_of(preparing)
        context |= {
            "preparing": preparing,
            "progress": progress,
            "settings": [each for each in compare_settings(found.edition, preparing) if each.earlier],
            "given_away": given_away(preparing).values(),
        }
        if preparing.version != found.edition.version:
            revision = previews.revision_of(found.edition, preparing)
            # A program's files are too large to compare for a page.
            changes = preparing.version.changes if preparing.program_file else revision.changes
            context |= {"report": revision, "changes": describe_changes(changes)}
        if not progress.holding:
            losses = previews.losses(preparing)
            context |= {
                "movements": previews.movements(found.edition, preparing),
                "losses": losses,
                "may_retry": any(loss.may_retry for loss in losses),
            }
    return render(request, "console/editions.html", context)


def _own_edition(request: SignedInRequest, benchmark: str, track: str, number: int) -> Edition:
    return get_object_or_404(own_track(request, benchmark, track).editions, number=number)


@require_POST
def switch(request: SignedInRequest, benchmark: str, track: str, number: int) -> HttpResponse:
    edition, seen = _own_edition(request, benchmark, track, number), request.POST.get("leaving", "")
    with refusals.as_message(request, f"The board now shows {edition}."):
        regrading.switch(request.user, edition, leaving=int(seen) if seen.isdecimal() and len(seen) < 10 else 0)
    return redirect("console:editions", benchmark, track)


@require_POST
def discard(request: SignedInRequest, benchmark: str, track: str, number: int) -> HttpResponse:
    edition = _own_edition(request, benchmark, track, number)
    with refusals.as_message(request, f"Discarded {edition}. The board is as it was."):
        regrading.discard(request.user, edition)
    return redirect("console:editions", benchmark, track)


@require_POST
def retry(request: SignedInRequest, benchmark: str, track: str, number: int) -> HttpResponse:
    with refusals.as_message(request, "Those entries are in the queue again."):
        regrading.retry_failed(request.user, _own_edition(request, benchmark, track, number))
    return redirect("console:editions", benchmark, track)


@require_POST
def roll_back(request: SignedInRequest, benchmark: str, track: str, number: int) -> HttpResponse:
    edition = _own_edition(request, benchmark, track, number)
    back = reverse("console:editions", args=[benchmark, track])
    if page := confirmation(request, f"Roll back to {edition}?", given_away(edition), "Roll back", back):
        return page
    with refusals.as_message(request, f"Began a new edition, which scores as {edition} did."):
        regrading.roll_back(request.user, edition)
    return redirect("console:editions", benchmark, track)
