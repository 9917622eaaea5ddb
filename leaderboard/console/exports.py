"""Downloading a track's entries, all that it holds, or a benchmark's contacts."""

from django.http import StreamingHttpResponse
from django.views.decorators.http import require_safe

from leaderboard.accounts.requests import SignedInRequest
from leaderboard.boards.exports import for_organisers
from leaderboard.console.access import own_benchmark, own_track


@require_safe
def entries(request: SignedInRequest, benchmark: str, track: str) -> StreamingHttpResponse:
    return for_organisers.entries_file(own_track(request, benchmark, track))


@require_safe
def everything(request: SignedInRequest, benchmark: str, track: str) -> StreamingHttpResponse:
    return for_organisers.whole_file(request.user, own_track(request, benchmark, track))


@require_safe
def contacts(request: SignedInRequest, benchmark: str) -> StreamingHttpResponse:
    return for_organisers.contacts_file(request.user, own_benchmark(request, benchmark))
