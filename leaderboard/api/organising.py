"""What a benchmark's organisers script: entries, teams, the reveal and exports. To anyone else, none of it exists."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import Http404, StreamingHttpResponse
from ninja import Field, Query, Router, Schema
from pydantic import ConfigDict, StringConstraints

from grading.problems import BadInput, error
from grading.reading import quote
from grading.reading.report import either
from leaderboard.accounts.models import Team
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.accounts.teams import members
from leaderboard.api.auth import SIGNED_IN
from leaderboard.api.schemas import A_FILE, BENCHMARK, TRACK, JobStatus, Parameters, Problem, Score, refusals
from leaderboard.benchmarks import admissions
from leaderboard.benchmarks.access import organised_benchmark, organised_track
from leaderboard.benchmarks.entry_fields import Value
from leaderboard.benchmarks.models import Admission, Benchmark, Track
from leaderboard.boards.exports import for_organisers
from leaderboard.submissions import picks
from leaderboard.submissions.batches import MOST_ENTRIES, Action, Batch, as_seen, moderate_many
from leaderboard.submissions.declarations import declared_by
from leaderboard.submissions.finding import FILTERS, find_entries, flagged
from leaderboard.submissions.models import Submission
from leaderboard.submissions.outcomes import outcome_of, with_evaluations

router = Router(tags=["Organising"], auth=SIGNED_IN)


_REFUSALS = refusals(400, 401, 404, 422)
_DOWNLOAD: dict[str, Any] = {"response": refusals(401, 404), "openapi_extra": {"responses": {200: A_FILE}}}

Text = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$", max_length=2000)]
Id = Annotated[int, Field(ge=1, le=2**62)]


class Paging(Parameters):
    limit: int = Field(100, ge=0, le=MOST_ENTRIES)
    offset: int = Field(0, ge=0, le=10**9)

    def of(self, rows: QuerySet[Any]) -> list[Any]:
        return list(rows[self.offset : self.offset + self.limit])


class EntryQuery(Paging):
    show: str = Field("", description=f"One of: {', '.join(filter(None, FILTERS))}.")
    q: Text = Field("", description="Part of the name of a system, team or organisation.")
    team: Id | None = Field(None, description="A `team_id`.")


class ManagedEntry(Schema):
    id: UUID
    seen: str = Field(description="Send it back to accept the entry as it is listed here.")
    track: str
    phase: str
    name: str
    team: str
    team_id: int
    submitted_by: str | None
    organisation: str
    ensemble: bool
    paper_url: str
    code_url: str
    training_data: str
    declared: dict[str, Value] = Field(description="Its answers to the track's entry fields.")
    trained_on_dev: bool
    cohort: str
    kind: str
    created_at: datetime
    visibility: Submission.Visibility
    standing: Submission.Standing
    standing_reason: str
    withdrawn: bool
    picked: bool
    identical: bool = Field(description="Another team sent the same predictions.")
    status: JobStatus
    edition: int = Field(description="The one that its scores are from.")
    scores: dict[str, Score] = Field(description="On the public share, which is usually every item.")
    private_scores: dict[str, Score]
    problems: list[Problem]


class ManagedEntries(Schema):
    count: int
    entries: list[ManagedEntry]


class Chosen(Schema):
    """Other fields are ignored, so an entry can be sent back just as it was listed."""

    id: UUID
    seen: Text = ""


class ModerationIn(Schema):
    action: Action
    reason: Text = Field("", description="Needed to hide or disqualify. The teams read it.")
    entries: list[Chosen] = Field(max_length=MOST_ENTRIES)


class OneModerationIn(Schema):
    action: Action
    reason: Text = ""
    seen: Text = ""


class SkippedOut(Schema):
    id: UUID
    reason: str


class BatchOut(Schema):
    done: list[UUID]
    skipped: list[SkippedOut]


class AdmissionQuery(Paging):
    state: Admission.State | None = None


class AdmissionOut(Schema):
    team_id: int
    team: str = Field(alias="team.name")
    members: list[str]
    track: str | None = Field(description="Null for the whole benchmark.")
    state: Admission.State
    message: str
    created_at: datetime

    @staticmethod
    def resolve_members(admission: Admission) -> list[str]:
        return list(members(admission.team).order_by("username").values_list("username", flat=True))

    @staticmethod
    def resolve_track(admission: Admission) -> str | None:
        return admission.track.slug if admission.track else None


class AdmissionsOut(Schema):
    count: int
    admissions: list[AdmissionOut]


class AnswerIn(Schema):
    # A "track" that was passed over would admit the teams to every track.
    model_config = ConfigDict(extra="forbid")

    state: Literal["approved", "declined"]
    teams: list[Id] = Field([], max_length=MOST_ENTRIES, description="Each a `team_id` of a request or an entry.")
    usernames: list[Text] = Field([], max_length=MOST_ENTRIES, description="Each stands for that person's team.")


class RevealOut(Schema):
    revealed_at: datetime | None
    obstacles: list[str] = Field(description="Why it cannot be revealed now.")


@router.get(f"{BENCHMARK}/entries", response={200: ManagedEntries, **_REFUSALS})
def list_all_entries(request: SignedInRequest, benchmark: str, query: Query[EntryQuery]) -> dict[str, Any]:
    """Of every track and phase, newest first, whether or not the board shows them."""
    return _entries(organised_benchmark(request.user, benchmark).tracks.all(), query)


@router.get(f"{TRACK}/entries", response={200: ManagedEntries, **_REFUSALS})
def list_entries(request: SignedInRequest, benchmark: str, track: str, query: Query[EntryQuery]) -> dict[str, Any]:
    return _entries([organised_track(request.user, benchmark, track)], query)


@router.post(f"{BENCHMARK}/entries", response={200: BatchOut, **_REFUSALS})
def moderate_entries(request: SignedInRequest, benchmark: str, asked: ModerationIn) -> Batch:
    """Each entry is done or skipped by itself."""
    entries = {each.id: each.seen for each in asked.entries}
    found = organised_benchmark(request.user, benchmark)
    return moderate_many(request.user, found, asked.action, entries, asked.reason)


@router.post(f"{BENCHMARK}/entries/{{uuid:id}}", response={200: BatchOut, **_REFUSALS})
def moderate_entry(request: SignedInRequest, benchmark: str, id: UUID, asked: OneModerationIn) -> Batch:
    """For one entry. Where a request for many would skip it, this answers 422."""
    found = organised_benchmark(request.user, benchmark)
    if not Submission.objects.filter(track__benchmark=found, pk=id).exists():
        raise Http404("This benchmark has no such entry.")
    batch = moderate_many(request.user, found, asked.action, {id: asked.seen}, asked.reason)
    if batch.skipped:
        raise BadInput(batch.skipped[0].reason)
    return batch


@router.get(f"{BENCHMARK}/admissions", response={200: AdmissionsOut, **_REFUSALS})
def list_all_admissions(request: SignedInRequest, benchmark: str, query: Query[AdmissionQuery]) -> dict[str, Any]:
    """Requests and answers, the unanswered first."""
    return _admissions(admissions.admissions_in(organised_benchmark(request.user, benchmark)), query)


@router.get(f"{TRACK}/admissions", response={200: AdmissionsOut, **_REFUSALS})
def list_admissions(request: SignedInRequest, benchmark: str, track: str, query: Query[AdmissionQuery]) -> Any:
    """Those for this track, and those for the whole benchmark."""
    found = organised_track(request.user, benchmark, track)
    return _admissions(admissions.admissions_in(found.benchmark, found), query)


@router.post(f"{BENCHMARK}/admissions", response={200: AdmissionsOut, **_REFUSALS})
def answer_for_all(request: SignedInRequest, benchmark: str, asked: AnswerIn) -> dict[str, Any]:
    """For every track, those added later too. The answer lists any refusal in one track that still stands."""
    return _answer(request, organised_benchmark(request.user, benchmark), None, asked)


@router.post(f"{TRACK}/admissions", response={200: AdmissionsOut, **_REFUSALS})
def answer_for_track(request: SignedInRequest, benchmark: str, track: str, asked: AnswerIn) -> dict[str, Any]:
    """For all of this track's phases. It goes before an answer for the whole benchmark."""
    found = organised_track(request.user, benchmark, track)
    return _answer(request, found.benchmark, found, asked)


@router.get(f"{TRACK}/reveal", response={200: RevealOut, **_REFUSALS})
def read_reveal(request: SignedInRequest, benchmark: str, track: str) -> dict[str, Any]:
    found = organised_track(request.user, benchmark, track)
    return {"revealed_at": found.revealed_at, "obstacles": picks.obstacles_to_reveal(found)}


@router.post(f"{TRACK}/reveal", response={200: RevealOut, **_REFUSALS})
def reveal(request: SignedInRequest, benchmark: str, track: str) -> dict[str, Any]:
    """Show the final ranking, on the private share. That cannot be undone."""
    found = organised_track(request.user, benchmark, track)
    picks.reveal(request.user, found)
    found.refresh_from_db()
    return {"revealed_at": found.revealed_at, "obstacles": []}


@router.get(f"{TRACK}/entries.csv", **_DOWNLOAD)
def export_entries(request: SignedInRequest, benchmark: str, track: str) -> StreamingHttpResponse:
    """A row for each entry and edition."""
    return for_organisers.entries_file(organised_track(request.user, benchmark, track))


@router.get(f"{TRACK}/everything.zip", **_DOWNLOAD)
def export_everything(request: SignedInRequest, benchmark: str, track: str) -> StreamingHttpResponse:
    """With the hidden labels and every uploaded file. This is logged."""
    return for_organisers.whole_file(request.user, organised_track(request.user, benchmark, track))


@router.get(f"{BENCHMARK}/contacts.csv", **_DOWNLOAD)
def export_contacts(request: SignedInRequest, benchmark: str) -> StreamingHttpResponse:
    """The e-mail addresses of those who agreed to give them. This is logged."""
    return for_organisers.contacts_file(request.user, organised_benchmark(request.user, benchmark))


def _entries(tracks: Iterable[Track], query: EntryQuery) -> dict[str, Any]:
    if query.show not in FILTERS:
        raise BadInput(error(f"{quote(query.show)} is no filter. Try {either(list(FILTERS)[1:])}.", "show"))
    found = find_entries(tracks, query.show, query.q).filter(Q(team=query.team) if query.team else Q())
    page = query.of(with_evaluations(found).select_related("submitted_by"))
    copied = flagged(page, "copies")
    return {"count": found.count(), "entries": [_entry(each) | {"identical": each.pk in copied} for each in page]}


def _entry(submission: Submission) -> dict[str, Any]:
    outcome = outcome_of(submission, organiser=True)
    return {
        **vars(submission),
        **vars(outcome),
        **declared_by(submission.system),
        "seen": as_seen(submission),
        "track": submission.track.slug,
        "phase": submission.track.phase,
        "team": submission.team.name,
        "submitted_by": submission.submitted_by and submission.submitted_by.username,
        "declared": submission.system.field_values,
        "edition": outcome.edition.number,
    }


def _admissions(rows: QuerySet[Admission], query: AdmissionQuery) -> dict[str, Any]:
    found = rows.filter(state=query.state) if query.state else rows
    return {"count": found.count(), "admissions": query.of(found)}


@transaction.atomic
def _answer(request: SignedInRequest, benchmark: Benchmark, track: Track | None, asked: AnswerIn) -> dict[str, Any]:
    """All of the teams, or none."""
    # Only teams that have come here go by number, or counting upwards would list every team of the site.
    entered = Submission.objects.filter(track__benchmark=benchmark).values("team")
    here = Q(pk__in=entered) | Q(pk__in=admissions.admissions_in(benchmark).values("team"))
    teams = Team.objects.filter(here).in_bulk(asked.teams)
    if unknown := [key for key in asked.teams if key not in teams]:
        raise BadInput(error(f"Team {unknown[0]} has neither asked nor entered here. Give a username.", "teams"))
    teams |= {team.pk: team for team in map(admissions.team_of_member, asked.usernames)}
    if not asked.model_fields_set & {"teams", "usernames"}:
        raise BadInput('List the teams under "teams" or "usernames".')
    for key in sorted(teams):
        admissions.answer(request.user, benchmark, teams[key], asked.state, track)
    rows = list(admissions.admissions_in(benchmark, track).filter(team__in=teams))
    return {"count": len(rows), "admissions": rows}
