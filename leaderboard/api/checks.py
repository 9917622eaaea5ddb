"""The free check, and scoring on the dev set."""

from typing import Literal

from django.http import Http404
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile

from leaderboard.accounts.requests import SignedInRequest
from leaderboard.api.auth import SIGNED_IN
from leaderboard.api.schemas import FIELD, TRACK, JobStatus, Problem, Reading, Score, refusals
from leaderboard.benchmarks.access import find_edition
from leaderboard.submissions.checks import await_check, check_file
from leaderboard.submissions.models import Check

router = Router(tags=["Checks"], auth=SIGNED_IN)


class CheckIn(Schema):
    source_language: str = Field("", description="With one, that language's questions are not missed.")
    field: list[str] = Field([], description=FIELD)


class CheckOut(Schema):
    ok: bool
    answered: int
    total: int
    entered: list[str] = Field(
        description="The sub-tracks that it has answers in. `total` counts only their questions."
    )
    problems: list[Problem] = Field(alias="problem_list")
    against: Literal["test", "dev"] = Field(description="The set whose questions the file was matched to.")
    is_bundle: bool = Field(description="If so, it was only looked into, and `answered` and `total` are 0.")
    summary: str
    reading: Reading

    @staticmethod
    def resolve_answered(check: Check) -> int:
        return check.answered or 0


class DevScoreOut(CheckOut):
    scores: dict[str, Score]
    signature: str = Field(alias="edition.signature")

    @staticmethod
    def resolve_scores(check: Check) -> dict[str, object]:
        return {each.key: check.scores[each.key] for each in check.edition.score_metrics if each.key in check.scores}


class PendingOut(Schema):
    """A worker has not finished yet. Ask `/checks/{id}` until it answers 200."""

    id: int
    status: JobStatus
    progress: float | None


REFUSALS = refusals(400, 401, 403, 404, 422, 429)


@router.post(f"{TRACK}/check", response={200: CheckOut, 202: PendingOut, **REFUSALS})
def check(
    request: SignedInRequest, benchmark: str, track: str, file: File[UploadedFile], fields: Form[CheckIn]
) -> Status[Check]:
    """Read a file as a submission would be read. There is no score, and no quota is used."""
    edition = find_edition(request.user, benchmark, track)
    return _answer(
        await_check(check_file(request.user, edition, file, cohort=fields.source_language, fields=fields.field))
    )


@router.post(f"{TRACK}/dev-score", response={200: DevScoreOut, 202: PendingOut, **REFUSALS})
def score_on_dev_set(
    request: SignedInRequest, benchmark: str, track: str, file: File[UploadedFile], fields: Form[CheckIn]
) -> Status[Check]:
    """Score answers to the public dev set. No quota is used, and nothing goes on the board."""
    edition = find_edition(request.user, benchmark, track)
    return _answer(
        await_check(
            check_file(request.user, edition, file, cohort=fields.source_language, score=True, fields=fields.field)
        )
    )


@router.get("/checks/{int:id}", response={200: DevScoreOut, 202: PendingOut, **refusals(401, 404)})
def read_check(request: SignedInRequest, id: int) -> Status[Check]:
    """One that was answered with 202. `scores` is empty unless it was scored on the dev set."""
    if (found := request.user.checks.filter(pk=id).first()) is None:
        raise Http404("You have no such check. They are kept for a day.")
    return _answer(found)


def _answer(check: Check) -> Status[Check]:
    return Status(202 if check.is_pending else 200, check)
