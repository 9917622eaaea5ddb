"""A benchmark as a folder: applying one, and downloading one."""

from typing import Any

from django.http import StreamingHttpResponse
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile

from leaderboard.accounts.requests import SignedInRequest
from leaderboard.api.auth import SIGNED_IN
from leaderboard.api.schemas import JobStatus, Parameters, Problem, refusals
from leaderboard.benchmarks.access import organised_benchmark
from leaderboard.catalogue import applications
from leaderboard.catalogue.models import Application
from leaderboard.catalogue.readiness import readiness_of
from leaderboard.submissions.uploads import received

router = Router(tags=["Organising"], auth=SIGNED_IN)


class ApplyIn(Parameters):
    dry_run: bool = Field(False, description="Only make the plan.")
    yes: bool = Field(False, description="Apply it even if the plan has `risks`.")


class Change(Schema):
    where: str = Field(description="A track or phase, or blank for the benchmark.")
    action: str
    details: list[str]


class PlanOut(Schema):
    benchmark: str
    changes: list[Change]
    reports: list[dict[str, Any]] = Field(description="For each new edition: `where`, `problems`, and its `report`.")
    warnings: list[str]
    risks: dict[str, str] = Field(description="What would be lost or given away.")
    applied: bool


class ApplicationOut(Schema):
    id: int
    status: JobStatus
    problems: list[Problem]
    plan: PlanOut | None
    waiting: list[str] = Field(description="Ask again until this is empty.")
    stuck: list[str] = Field(description="Boards that have not switched, and why.")


@router.post("/benchmarks/{slug:benchmark}/apply", response={202: ApplicationOut, **refusals(400, 401, 403, 422)})
def apply_folder(
    request: SignedInRequest, benchmark: str, file: File[UploadedFile], fields: Form[ApplyIn]
) -> Status[Any]:
    """Send a zip of a folder with a benchmark.toml. Whoever creates a benchmark becomes its organiser."""
    applications.check_may_send(request.user, benchmark)
    return Status(202, _shown(applications.begin(request.user, received(file), slug=benchmark, **fields.dict())))


@router.get("/applications/{int:id}", response={200: ApplicationOut, **refusals(401, 404)})
def read_application(request: SignedInRequest, id: int) -> dict[str, Any]:
    """What became of a folder that you sent."""
    return _shown(applications.find(request.user, id))


@router.get("/benchmarks/{benchmark}/folder", response={200: None, **refusals(401, 404)})
def download_folder(request: SignedInRequest, benchmark: str) -> StreamingHttpResponse:
    """The benchmark as a zip that can be applied, with its hidden labels."""
    return applications.download(request.user, organised_benchmark(request.user, benchmark))


def _shown(job: Application) -> dict[str, Any]:
    facts = {"id": job.pk, "status": job.status, "problems": job.problem_list}
    return facts | {"plan": job.finished_plan, **vars(readiness_of(job))}
