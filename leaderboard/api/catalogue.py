"""What the site hosts, and the files that each track offers."""

from datetime import datetime
from typing import Any, Literal

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.utils import timezone
from ninja import Field, Router, Schema

from grading.scorers.reported import NO_UPLOADS
from leaderboard.accounts.models import User
from leaderboard.accounts.teams import team_of
from leaderboard.api.schemas import A_FILE, TRACK, refusals
from leaderboard.benchmarks import downloads
from leaderboard.benchmarks.access import find_edition, organises, visible_benchmarks, visible_phases
from leaderboard.benchmarks.entry_fields import EntryField
from leaderboard.benchmarks.models import Benchmark, Track
from leaderboard.submissions.quotas import QuotaSpent, quota_of
from leaderboard.submissions.rules import NotAccepted, check_open

router = Router(tags=["Catalogue"])

_NO_UPLOADS = {"accepts_files": False, "accepts_bundles": False, "quota": None, "refusal": NO_UPLOADS}


class PhaseOut(Schema):
    slug: str = Field(alias="phase")
    title: str = Field(alias="phase_name")
    description: str = Field(alias="phase_description", description="Markdown.")
    status: Literal["draft", "upcoming", "open", "closed"]
    opens_at: datetime | None
    closes_at: datetime | None


class TrackOut(Schema):
    """In its current phase."""

    slug: str
    title: str
    phase: str = Field(description="Blank where the track has no phases.")
    phases: list[PhaseOut]
    status: Literal["draft", "upcoming", "open", "closed"]
    ranked_by: str = Field(alias="edition.ranked_by.key")
    signature: str = Field(alias="edition.signature")

    @staticmethod
    def resolve_phases(track: Track, context: dict[str, Any]) -> list[Track]:
        return visible_phases(context["request"].user, track)


class BenchmarkOut(Schema):
    slug: str
    title: str
    summary: str
    is_sample: bool
    tracks: list[TrackOut] = Field(alias="visible_tracks")


class Labelled(Schema):
    key: str
    label: str


class LimitsOut(Schema):
    predictions_bytes: int = Field(description="Unpacked.")
    bundle_bytes: int | None = Field(description="Unpacked. Null where the track takes no bundles.")
    upload_bytes: int
    daily_quota: int | None
    total_quota: int | None


class QuotaOut(Schema):
    """Null stands for no limit."""

    left_today: int | None = None
    left_in_all: int | None = None
    next_slot: datetime | None = None


class TrackDetailOut(Schema):
    benchmark: str
    slug: str
    title: str
    phase: str = Field(description="The one that this describes. Blank where the track has no phases.")
    phases: list[PhaseOut]
    url: str
    status: Literal["draft", "upcoming", "open", "closed"]
    opens_at: datetime | None
    closes_at: datetime | None
    rules: str = Field(description="Markdown. A submission accepts these.")
    rules_url: str
    format: str = Field(description="How to write a predictions file, in Markdown.")
    accepts_files: bool
    accepts_bundles: bool
    test_size: int = Field(description="0 where a scoring program scores no single items.")
    dev_size: int = Field(description="0 where there is no dev set, or a scoring program scores it.")
    metrics: list[Labelled]
    ranked_by: str
    signature: str
    cohorts: list[Labelled] = Field(description="The values of `source_language`. Empty where none is needed.")
    entry_fields: list[EntryField] = Field(description="What a submission declares, each as `declared.KEY`.")
    sub_tracks: list[str] = Field(description="A file enters those that it has answers in.")
    limits: LimitsOut
    team: str | None = Field(None, description="Whom the caller submits for. Null without a token.")
    quota: QuotaOut | None = Field(None, description="What that team has left.")
    refusal: str | None = Field(None, description="Why the caller cannot submit now, whatever the file.")


@router.get("/benchmarks", response=list[BenchmarkOut])
def list_benchmarks(request: HttpRequest) -> QuerySet[Benchmark]:
    return visible_benchmarks(request.user)


@router.get(TRACK, response={200: TrackDetailOut, **refusals(404)})
def read_track(request: HttpRequest, benchmark: str, track: str) -> dict[str, Any]:
    """Its format, rules and limits. With a token, also the quota that is left."""
    edition = find_edition(request.user, benchmark, track)
    found, version = edition.track, edition.version
    copied = ("slug", "title", "phase", "status", "opens_at", "closes_at", "accepts_files", "accepts_bundles")
    return {
        **{name: getattr(found, name) for name in copied},
        **(_standing(request.user, found) if isinstance(request.user, User) else {}),
        **(_NO_UPLOADS if edition.is_reported else {}),
        "benchmark": benchmark,
        "phases": visible_phases(request.user, found),
        "url": request.build_absolute_uri(found.get_absolute_url()),
        "rules": found.benchmark.rules,
        "rules_url": request.build_absolute_uri(found.benchmark.get_absolute_url()),
        "format": downloads.format_help(request.user, edition),
        "test_size": version.test_size,
        "dev_size": version.dev_size,
        "metrics": list(edition.shown_scores),
        "ranked_by": edition.ranked_by.key,
        "signature": edition.signature,
        "cohorts": list(edition.cohorts),
        "entry_fields": found.asked_fields,
        "sub_tracks": edition.shown_sub_tracks(),
        "limits": {
            "predictions_bytes": settings.LIMITS.predictions_bytes,
            "bundle_bytes": found.bundle_limit if found.accepts_bundles else None,
            "upload_bytes": found.upload_limit,
            "daily_quota": found.daily_quota,
            "total_quota": found.total_quota,
        },
    }


@router.get(f"{TRACK}/files/{{what}}", response=refusals(403, 404, 422), openapi_extra={"responses": {200: A_FILE}})
def download_file(request: HttpRequest, benchmark: str, track: str, what: downloads.Kind) -> HttpResponseBase:
    """The test questions without labels, the dev set with them, or a valid example of a predictions file."""
    return downloads.offer(request, find_edition(request.user, benchmark, track), what)


def _standing(user: User, track: Track) -> dict[str, Any]:
    team = team_of(user)
    if organises(user, track.benchmark):
        return {"team": team.name, "quota": {}}
    quota = quota_of(team, track)
    refusal = str(QuotaSpent(track, quota)) if quota.is_spent else None
    try:
        check_open(track, user, timezone.now())
    except NotAccepted as closed:
        refusal = str(closed)
    return {"team": team.name, "quota": quota, "refusal": refusal}
