"""Who may download a benchmark's hosted files: those who have accepted its rules as they are now worded."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import FileResponse, Http404
from django.utils.cache import patch_cache_control

from grading.limits import MIB
from grading.problems import BadInput
from grading.reading import quote
from leaderboard import files
from leaderboard.accounts.models import User
from leaderboard.accounts.requests import Viewer
from leaderboard.benchmarks.access import is_admitted, organises, visible_tracks
from leaderboard.benchmarks.models import Benchmark, HostedFile
from leaderboard.web.formatting import in_utc


class NotYetAccepted(PermissionDenied):
    """The user could download the file after accepting the rules."""


@dataclass(frozen=True)
class Offer:
    """A file as one viewer sees it. `refusal` is what accepting the rules would not lift."""

    hosted: HostedFile
    refusal: str = ""
    opens_at: datetime | None = None

    @property
    def sha256(self) -> str:
        """Blank until it opens, since guesses at a test file could be checked against it."""
        return "" if self.opens_at else self.hosted.sha256


def digest_of(benchmark: Benchmark) -> str:
    """Spaces and line breaks are no change of wording."""
    return hashlib.sha256(" ".join(benchmark.rules.split()).encode()).hexdigest()


def must_accept(viewer: Viewer, benchmark: Benchmark) -> bool:
    if not benchmark.rules.strip() or organises(viewer, benchmark):
        return False
    accepted = benchmark.acceptances.filter(digest=digest_of(benchmark))
    return not (isinstance(viewer, User) and accepted.filter(user=viewer).exists())


def accept(user: User, benchmark: Benchmark, digest: str) -> None:
    """`digest` is that of the rules that were shown to them."""
    if digest != digest_of(benchmark):
        raise BadInput("The rules have changed since you read them. Read them again.")
    benchmark.acceptances.get_or_create(user=user, digest=digest)


def offers_to(viewer: Viewer, benchmark: Benchmark) -> list[Offer]:
    """The files of a draft are not even listed."""
    hosted = benchmark.hosted_files.select_related("opens_with")
    if organises(viewer, benchmark):
        return list(map(Offer, hosted))
    shown = hosted.filter(Q(opens_with=None) | Q(opens_with__in=visible_tracks(viewer)))
    return [_offer(viewer, each) for each in shown]


def download(user: User, benchmark: Benchmark, name: str) -> FileResponse:
    """Raises `Http404`, `PermissionDenied` or `NotYetAccepted`."""
    if (offer := next((each for each in offers_to(user, benchmark) if each.hosted.name == name), None)) is None:
        raise Http404(f"{benchmark.slug} has no file {quote(name)}.")
    if offer.refusal:
        raise PermissionDenied(offer.refusal)
    if must_accept(user, benchmark):
        raise NotYetAccepted("Accept the benchmark's rules, as they are now worded, to download its files.")
    # Hashing gigabytes first would hold up every download. Whoever takes it has the checksum.
    response = files.attachment(files.streamed(offer.hosted.file), name)
    response.block_size, response["Content-Length"] = MIB, offer.hosted.size
    patch_cache_control(response, private=True, no_store=True)
    return response


def _offer(viewer: Viewer, hosted: HostedFile) -> Offer:
    if (phase := hosted.opens_with) and phase.opens_at and phase.is_upcoming:
        return Offer(hosted, f"This file is offered from {in_utc(phase.opens_at)}.", phase.opens_at)
    if hosted.admitted_only and not (isinstance(viewer, User) and _is_admitted(viewer, hosted)):
        return Offer(hosted, "This file is only for teams that the organisers have admitted.")
    return Offer(hosted)


def _is_admitted(user: User, hosted: HostedFile) -> bool:
    """To the file's own track if that needs approval, or else to any that does. False if none does."""
    guarded = hosted.benchmark.tracks.filter(needs_approval=True)
    own = guarded.filter(pk=hosted.opens_with_id) if hosted.opens_with_id else ()
    return any(is_admitted(user, track) for track in own or guarded)
