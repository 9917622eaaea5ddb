"""A benchmark's announcements."""

from datetime import datetime
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from ninja import Field, Router, Schema, Status

from leaderboard.accounts.requests import SignedInRequest
from leaderboard.announcements import posting
from leaderboard.announcements.deliveries import Progress, progress_of
from leaderboard.announcements.models import Announcement
from leaderboard.api.auth import SIGNED_IN
from leaderboard.api.schemas import refusals
from leaderboard.benchmarks.access import find_readable, organises
from leaderboard.benchmarks.models import Benchmark

router = Router(tags=["Announcements"])
_ALL = "/benchmarks/{benchmark}/announcements"
_ONE = _ALL + "/{int:announcement}"
_REFUSALS = refusals(401, 403, 404, 422)


class AnnouncementIn(Schema):
    model_config = {"extra": "forbid"}

    title: str
    text: str = Field("", description="Markdown.")
    mail: bool | None = Field(None, description="Left out, it is mailed if the site and the benchmark allow it.")


class AnnouncementChange(Schema):
    """What is left out stays as it is."""

    model_config = {"extra": "forbid"}

    title: str | None = None
    text: str | None = None
    mail: bool = Field(False, description="Mails it, unless it has been mailed.")


class MailOut(Schema):
    sent: int
    waiting: int
    delayed: int = Field(description="Those of the waiting that the mail server has not taken when asked.")
    refused: int
    uncertain: int = Field(description="The site or the mail server stopped in the middle of these.")


class AnnouncementOut(Schema):
    id: int
    title: str
    text: str = Field(description="Markdown.")
    created_at: datetime
    edited_at: datetime | None
    mail: MailOut | None = Field(description="Counts of messages. Only for organisers, and only if it was mailed.")

    @staticmethod
    def resolve_mail(announcement: Announcement, context: dict[str, Any]) -> Progress | None:
        return progress_of(announcement) if organises(context["request"].user, announcement.benchmark) else None


def _own(request: SignedInRequest, slug: str) -> Benchmark:
    if not organises(request.user, found := find_readable(request.user, slug)):
        raise PermissionDenied("Only the benchmark's organisers write its announcements.")
    return found


def _numbered(benchmark: Benchmark, number: int) -> Announcement:
    if (found := benchmark.announcements.filter(pk=number).first()) is None:
        raise Http404(f"{benchmark.slug} has no announcement {number}.")
    return found


@router.get(_ALL, response={200: list[AnnouncementOut], **refusals(404)})
def list_announcements(request: HttpRequest, benchmark: str) -> QuerySet[Announcement]:
    """The newest first."""
    return find_readable(request.user, benchmark).announcements.all()


@router.post(_ALL, auth=SIGNED_IN, response={201: AnnouncementOut, **_REFUSALS})
def announce(request: SignedInRequest, benchmark: str, asked: AnnouncementIn) -> Status[Announcement]:
    """For organisers. The same title and text again within an hour are posted and mailed only once."""
    found = _own(request, benchmark)
    mail = not posting.why_no_mail(found) if asked.mail is None else asked.mail
    site = request.build_absolute_uri("/") if mail else ""
    return Status(201, posting.post(request.user, found, asked.title, asked.text, site))


@router.get(_ONE, response={200: AnnouncementOut, **refusals(404)})
def read_announcement(request: HttpRequest, benchmark: str, announcement: int) -> Announcement:
    return _numbered(find_readable(request.user, benchmark), announcement)


@router.patch(_ONE, auth=SIGNED_IN, response={200: AnnouncementOut, **_REFUSALS})
def change_announcement(
    request: SignedInRequest, benchmark: str, announcement: int, asked: AnnouncementChange
) -> Announcement:
    """For organisers. Nobody is mailed twice."""
    found, site = _numbered(_own(request, benchmark), announcement), request.build_absolute_uri("/")
    words = asked.model_dump(exclude={"mail"}, exclude_none=True)
    return posting.change(request.user, found, words, site if asked.mail else "")


@router.delete(_ONE, auth=SIGNED_IN, response={204: None, **_REFUSALS})
def remove_announcement(request: SignedInRequest, benchmark: str, announcement: int) -> Status[None]:
    """For organisers. Messages that have yet to go are dropped."""
    posting.remove(request.user, _numbered(_own(request, benchmark), announcement))
    return Status(204, None)
