"""Submitting, and following a submission."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.http import Http404, HttpRequest
from django.urls import reverse
from ninja import Field, File, Form, Header, Query, Router, Schema, Status, UploadedFile
from pydantic.json_schema import SkipJsonSchema

from grading.problems import BadInput
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.api.auth import ANYONE, SIGNED_IN
from leaderboard.api.schemas import FIELD, TRACK, JobStatus, Parameters, Problem, Reading, Score, refusals
from leaderboard.benchmarks.access import find_edition, organises, visible_tracks
from leaderboard.benchmarks.entry_fields import PREFIX, Value, read_values
from leaderboard.boards.ranking.board import board_of, rank_of
from leaderboard.submissions import managing
from leaderboard.submissions.forms import SubmissionForm, form_problems
from leaderboard.submissions.intake import submit
from leaderboard.submissions.models import Submission
from leaderboard.submissions.outcomes import current_evaluation, outcome_of, with_evaluations
from leaderboard.submissions.runs import ShownRun, runner_facts, shown_runs
from leaderboard.submissions.uploads import received
from leaderboard.submissions.visibility import managed_submissions, own_submissions

router = Router(tags=["Submissions"], auth=SIGNED_IN)

_UNKNOWN = "There is no such submission, or it is not yours to see."


class SubmissionIn(Parameters):
    name: str = Field(description="The system's name.")
    accept_rules: bool
    source_language: str = Field("", description="The cohort, on a track that has several.")
    trained_on_dev: bool = False
    publish: bool = True
    anonymous: bool = False
    share_contact: bool = Field(False, description="The benchmark's organisers may have your e-mail address.")
    organisation: str = ""
    # A form cannot send null, so the schema must not offer it.
    ensemble: bool | SkipJsonSchema[None] = Field(None, description="Left out, it is a single model.")
    paper_url: str = ""
    code_url: str = ""
    training_data: str = ""
    field: list[str] = Field([], description=FIELD)


class RetryIn(Schema):
    key: str = Field("", alias="Idempotency-Key", description="With one, a retried upload is the same submission.")


class RunOut(Schema):
    title: str
    running: bool
    device: str = Field(description="What it ran on. Blank if that is not known.")
    withheld: bool = Field(description="It met hidden questions, so the fields below are empty.")
    seconds: float | None
    dev_scores: dict[str, float]
    problems: list[Problem]
    log_tail: str

    @staticmethod
    def resolve_dev_scores(run: ShownRun) -> dict[str, float]:
        return dict(run.dev_scores)


class SubTrackOut(Schema):
    scores: dict[str, Score]
    private_scores: dict[str, Score]
    rank: int | None


class SubmissionOut(Schema):
    """The fields that have defaults are only filled in for the submission's team and the organisers."""

    id: UUID
    name: str
    team: str
    track: str = Field(description="As benchmark/track.")
    phase: str = Field(description="Blank where the track has no phases.")
    late: bool = Field(description="It came after an earlier phase had closed on the same test set.")
    url: str = Field(description="Its page.")
    created_at: datetime
    status: JobStatus
    scores: dict[str, Score]
    ranked_by: str
    rank: int | None = Field(description="Null unless it is ranked on the track's board.")
    signature: str
    problems: list[Problem]
    declared: dict[str, Value] = Field({}, description="Its answers to the track's entry fields, by key.")
    private_scores: dict[str, Score] = Field({}, description="On the private share, once that is revealed.")
    carried: bool = Field(False, description="The site brought this bundle from the phase before.")
    scores_withheld: bool = Field(False, description="The track shows scores when it closes.")
    entered: list[str] = Field([], description="Its sub-tracks, once it is graded.")
    not_entered: list[str] = Field([], description="If there are any, it has no overall scores or rank.")
    sub_tracks: dict[str, SubTrackOut] = {}
    stage: Literal["run", "score", "judge"] | None = None
    fault: Literal["", "submitter", "site"] = ""
    answered: int | None = None
    total: int | None = None
    progress: float | None = Field(None, description="Of the present stage, from 0 to 1.")
    place: int | None = Field(None, description="In the queue, while it is queued.")
    reading: Reading = Reading(fields={}, first=[], candidates=[])
    runs: list[RunOut] = Field([], description="Of a bundle.")
    runner: dict[str, str] = Field({}, description="How a bundle, or a baseline at an endpoint, was run.")


class ListQuery(Parameters):
    limit: int = Field(50, ge=0, le=200)
    offset: int = Field(0, ge=0, le=10**9)


class ListOut(Schema):
    count: int
    submissions: list[SubmissionOut]


@router.post(f"{TRACK}/submissions", response={202: SubmissionOut, **refusals(400, 401, 403, 404, 422, 429)})
def create_submission(
    request: SignedInRequest,
    benchmark: str,
    track: str,
    file: File[UploadedFile],
    declared: Form[SubmissionIn],
    retry: Header[RetryIn],
) -> Status[dict[str, Any]]:
    """Upload predictions or a bundle. A file that is refused uses no quota.

    Send each of the track's `entry_fields` as `declared.KEY`, such as `declared.parameters=7B`.
    """
    edition = find_edition(request.user, benchmark, track)
    answers = {name: request.POST[name] for name in request.POST if name.startswith(PREFIX)}
    read_values(edition.track.asked_fields, {name.removeprefix(PREFIX): str(each) for name, each in answers.items()})
    shown = Submission.Visibility.ANONYMOUS if declared.anonymous else Submission.Visibility.NAMED
    data = declared.model_dump(exclude_none=True) | {
        **answers,
        "cohort": declared.source_language,
        "visibility": shown if declared.publish else Submission.Visibility.PRIVATE,
        "request_key": retry.key,
    }
    form = SubmissionForm(edition, data, request.FILES)
    if not form.is_valid():
        raise BadInput(form_problems(form))
    return Status(202, read_submission(request, submit(request.user, edition, received(file), form.entry()).pk))


@router.get("/submissions", response={200: ListOut, **refusals(401, 422)})
def list_submissions(request: SignedInRequest, query: Query[ListQuery]) -> dict[str, Any]:
    """Your own and your team's, newest first."""
    own = with_evaluations(own_submissions(request.user)).select_related("track__edition__version")
    page = own[query.offset : query.offset + query.limit]
    return {"count": own.count(), "submissions": [_in_full(request, each) for each in page]}


@router.get("/submissions/{uuid:id}", response={200: SubmissionOut, **refusals(404)}, auth=ANYONE)
def read_submission(request: HttpRequest, id: UUID) -> dict[str, Any]:
    """Anyone may read what the board shows of a published entry. The rest is for its team and the organisers."""
    if managed := with_evaluations(managed_submissions(request.user)).filter(pk=id).first():
        return _in_full(request, managed)
    visible = with_evaluations(Submission.objects.filter(track__in=visible_tracks(request.user)))
    if (found := visible.filter(pk=id).first()) and (public := _in_public(request, found)):
        return public
    raise Http404(_UNKNOWN)


@router.post("/submissions/{uuid:id}/cancel", response={200: SubmissionOut, **refusals(401, 404, 422)})
def cancel_submission(request: SignedInRequest, id: UUID) -> dict[str, Any]:
    """Stop one that has not ended. Its slot of the quota comes back, unless it has already met the test set."""
    if (found := managed_submissions(request.user).filter(pk=id).first()) is None:
        raise Http404(_UNKNOWN)
    managing.cancel(request.user, found)
    return read_submission(request, id)


def _in_full(request: HttpRequest, submission: Submission) -> dict[str, Any]:
    organiser = organises(request.user, submission.track.benchmark)
    outcome = outcome_of(submission, organiser=organiser)
    return {
        **vars(outcome),
        **_identity(submission),
        "carried": submission.carried,
        "name": submission.system.name,
        "team": submission.team.name,
        "declared": submission.system.field_values,
        "url": request.build_absolute_uri(submission.get_absolute_url()),
        "signature": outcome.edition.signature,
        "ranked_by": outcome.edition.ranked_by.key,
        "rank": rank_of(submission) if outcome.scores else None,
        "sub_tracks": {each.name: vars(each) | {"rank": rank_of(submission, each.name)} for each in outcome.sub_tracks},
        "runs": shown_runs(submission, organiser=organiser) if submission.is_model else [],
        "runner": dict(runner_facts(submission)) if submission.is_model else {},
    }


def _in_public(request: HttpRequest, submission: Submission) -> dict[str, Any] | None:
    """Made from the board's own row, so that it tells no more than the board does."""
    evaluation = current_evaluation(submission)
    edition = evaluation.edition
    if edition.state != edition.State.PUBLISHED:
        return None
    board = board_of(edition, submission.cohort, public=True)
    if (row := board.row_of(submission.pk)) is None:
        return None
    page = reverse("entry", args=[*submission.track.address, submission.pk])
    return {
        **_identity(submission),
        "name": row.name,
        "team": row.entry.team,
        "url": request.build_absolute_uri(page + ("" if board.is_current else f"?edition={edition.number}")),
        "status": evaluation.status,
        "scores": row.scores,
        "rank": rank_of(submission),
        "signature": edition.signature,
        "ranked_by": edition.ranked_by.key,
        "problems": [],
        "entered": evaluation.entered,
        "not_entered": evaluation.not_entered,
    }


def _identity(submission: Submission) -> dict[str, Any]:
    track = submission.track
    where = {"track": f"{track.benchmark.slug}/{track.slug}", "phase": track.phase, "late": submission.is_late}
    return {"id": submission.pk, **where, "created_at": submission.created_at}
