"""A run's whole log, and what it wrote."""

import io
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from leaderboard import files
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks.access import organises
from leaderboard.submissions.models import Run
from leaderboard.submissions.runs import is_open_to_team
from leaderboard.submissions.visibility import managed_submissions


@require_safe
@login_required
def log(request: SignedInRequest, submission: UUID, run: int) -> HttpResponseBase:
    found = _readable_run(request, submission, run)
    return files.attachment(io.BytesIO(found.log.encode()), f"{found.part}-log.txt")


@require_safe
@login_required
def output(request: SignedInRequest, submission: UUID, run: int) -> HttpResponseBase:
    found = _readable_run(request, submission, run)
    if not found.output_file:
        raise Http404("This run left no output.")
    ending = "zip" if found.kind == "ingested" else "txt"
    return files.attachment(files.reading(found.output_file), f"{found.part}-predictions.{ending}")


def _readable_run(request: SignedInRequest, submission: UUID, run: int) -> Run:
    owner = get_object_or_404(managed_submissions(request.user), pk=submission)
    found = get_object_or_404(owner.runs, pk=run)
    if not (is_open_to_team(found) or organises(request.user, owner.track.benchmark)):
        raise PermissionDenied("This run saw the hidden questions, so only organisers may read what it wrote.")
    return found
