"""An organiser reaches only their own benchmarks. To anyone else, the others do not exist."""

from django.http import Http404

from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks.access import organised_benchmark, organised_track
from leaderboard.benchmarks.models import Benchmark, Edition, Track


def own_benchmark(request: SignedInRequest, benchmark: str) -> Benchmark:
    return organised_benchmark(request.user, benchmark)


def own_track(request: SignedInRequest, benchmark: str, track: str) -> Track:
    return organised_track(request.user, benchmark, track)


def own_edition(request: SignedInRequest, benchmark: str, track: str) -> Edition:
    """The current one, with its `track` loaded."""
    found = own_track(request, benchmark, track)
    if found.edition is None:
        raise Http404("This track has no test set yet.")
    found.edition.track = found
    return found.edition
