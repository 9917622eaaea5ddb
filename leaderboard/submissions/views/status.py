"""A team's submissions, and how each is doing."""

from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from leaderboard import files
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.accounts.teams import team_of
from leaderboard.benchmarks.access import organises
from leaderboard.benchmarks.models import Track
from leaderboard.submissions.choosing import last_choice, menus
from leaderboard.submissions.outcomes import outcome_of, with_evaluations
from leaderboard.submissions.runs import runner_facts, shown_runs
from leaderboard.submissions.visibility import managed_submissions, may_download_file, own_submissions


@require_safe
@login_required
def mine(request: SignedInRequest) -> HttpResponse:
    own = own_submissions(request.user)
    entered = Track.objects.filter(pk__in=own.values("track")).exclude(phase="").order_by("position", "pk")
    phases = {each.phase: each.phase_name for each in entered}
    phase = request.GET.get("phase", "") if request.GET.get("phase") in phases else ""
    shown = own.filter(track__phase=phase) if phase else own
    page = Paginator(with_evaluations(shown), 50).get_page(request.GET.get("page"))
    context = {"page": page, "outcomes": [outcome_of(each) for each in page], "phases": phases, "phase": phase}
    return render(request, "submissions/mine.html", context)


@require_safe
@login_required
def detail(request: SignedInRequest, submission: UUID) -> HttpResponse:
    found = get_object_or_404(with_evaluations(managed_submissions(request.user)), pk=submission)
    organiser = organises(request.user, found.track.benchmark)
    outcome = outcome_of(found, organiser=organiser)
    context = {"submission": found, "track": found.track, "outcome": outcome, "organiser": organiser}
    context |= {"runs": shown_runs(found, organiser=organiser), "runner_facts": runner_facts(found)}
    if "candidates" in outcome.reading and found.team == team_of(request.user) and not found.on_behalf:
        context["menus"] = menus(outcome.reading, found.chosen_fields, last_choice(found.team, found.track))
    return render(request, "submissions/detail.html", context)


@require_safe
@login_required
def uploaded_file(request: SignedInRequest, submission: UUID) -> HttpResponseBase:
    found = get_object_or_404(managed_submissions(request.user).exclude(file=""), pk=submission)
    if not may_download_file(request.user, found):
        raise PermissionDenied("An organiser made this file from the hidden questions, so only organisers may read it.")
    return files.attachment(files.reading(found.file, found.sha256), found.filename)
