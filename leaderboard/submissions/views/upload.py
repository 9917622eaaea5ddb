"""The upload form."""

import uuid
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from grading.problems import BadInput, Problem
from grading.scorers.reported import NO_UPLOADS
from leaderboard.accounts.models import Team
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.accounts.teams import team_of
from leaderboard.benchmarks.access import find_edition, may_download_questions, organises
from leaderboard.benchmarks.downloads import format_help
from leaderboard.benchmarks.models import Track
from leaderboard.submissions.bundles import conditions_of, why_no_bundles
from leaderboard.submissions.choosing import asked_by, chosen_fields, last_choice, menus
from leaderboard.submissions.declarations import declared_by
from leaderboard.submissions.forms import SubmissionForm
from leaderboard.submissions.intake import submit, submit_again
from leaderboard.submissions.models import Submission
from leaderboard.submissions.quotas import quota_of
from leaderboard.submissions.rules import NotAccepted, check_open
from leaderboard.submissions.visibility import own_submissions
from leaderboard.web import refusals

EARLIER_OFFERED = 5


def _latest_entries(team: Team) -> list[Submission]:
    """One for each of the names that the team used last."""
    latest: dict[str, Submission] = {}
    for each in team.submissions.select_related("system")[:100]:
        latest.setdefault(each.system.name, each)
    return list(latest.values())[:EARLIER_OFFERED]


def _declared(entry: Submission) -> dict[str, Any]:
    return declared_by(entry.system) | {"visibility": entry.visibility, "trained_on_dev": entry.trained_on_dev}


def _check_same_phase(request: SignedInRequest, track: Track) -> None:
    """The page's address may name no phase, and mean another by the time that the form is sent."""
    if request.POST.get("opened_for", str(track.pk)) != str(track.pk):
        raise BadInput(
            "The phase in which you opened this page has closed, so nothing was submitted. "
            f"To enter {track.phase_name} instead, open the page again."
        )


def _check_same_team(request: SignedInRequest, team: Team) -> None:
    if request.POST.get("opened_by", str(team.pk)) != str(team.pk):
        raise BadInput(
            f"Your team has changed since you opened this page, so nothing was submitted. To submit for {team}, "
            "send the form again."
        )


@login_required
def upload(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    edition = find_edition(request.user, benchmark, track)
    if edition.is_reported:
        raise Http404(NO_UPLOADS)
    problems: tuple[Problem, ...] = ()
    asked: dict[str, Any] = {}
    team = team_of(request.user)
    earlier = _latest_entries(team)
    if request.method == "POST":
        form = SubmissionForm(edition, request.POST, request.FILES, user=request.user)
        if form.is_valid():
            try:
                _check_same_phase(request, edition.track)
                _check_same_team(request, team)
                with form.upload() as sent:
                    return redirect(submit(request.user, edition, sent, form.entry()))
            except BadInput as refusal:
                problems, asked = refusal.problems, asked_by(refusal)
    else:
        like = next((_declared(each) for each in earlier if str(each.pk) == request.GET.get("like")), {})
        form = SubmissionForm(edition, user=request.user, initial={**like, "request_key": uuid.uuid4().hex})

    refused, quota = None, None
    if not organises(request.user, edition.track.benchmark):
        quota = quota_of(team, edition.track)
        try:
            check_open(edition.track, request.user, timezone.now())
        except NotAccepted as refusal:
            refused = str(refusal)
    context = {
        "opened_for": request.POST.get("opened_for", edition.track.pk),
        "edition": edition,
        "track": edition.track,
        "form": form,
        "problems": problems,
        "menus": menus(asked, request.POST.getlist("field"), last_choice(team, edition.track)),
        "team": team,
        "earlier": earlier,
        "quota": quota,
        "refused": refused,
        "may_download": may_download_questions(request.user, edition),
        "format_help": format_help(request.user, edition),
        "run_limits": conditions_of(edition.track).limits,
        "no_bundles": why_no_bundles(edition.track),
        "fetches_packages": settings.PACKAGES,
        "predictions_limit": settings.LIMITS.predictions_bytes,
    }
    return render(request, "submissions/upload.html", context, status=422 if form.is_bound else 200)


@require_POST
@login_required
def choose_fields(request: SignedInRequest, submission: uuid.UUID) -> HttpResponse:
    """For a large file, which a worker found to have two meanings."""
    found = get_object_or_404(own_submissions(request.user).filter(on_behalf=False).exclude(file=""), pk=submission)
    edition = find_edition(request.user, *found.track.address)
    with refusals.as_message(request, "The file is submitted again, with your choice."):
        found = submit_again(request.user, edition, found, chosen_fields(request.POST.getlist("field")))
    return redirect(found)
