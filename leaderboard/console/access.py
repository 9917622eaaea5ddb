"""An organiser reaches only their own benchmarks. To anyone else, the others do not exist."""

from django.http import Http404
from django.shortcuts import get_object_or_404

from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks import phases
from leaderboard.benchmarks.access import organised_by
from leaderboard.benchmarks.models import Benchmark, Edition, Track


def own_benchmark(request: SignedInRequest, benchmark: str) -> Benchmark:
    return get_object_or_404(organised_by(request.user), slug=benchmark)


def own_track(request: SignedInRequest, benchmark: str, track: str) -> Track:
    tracks = Track.objects.select_related("benchmark", "edition__version")
    if (found := phases.find(tracks.filter(benchmark=own_benchmark(request, benchmark)), benchmark, track)) is None:
        raise Http404(f"There is no track {benchmark}/{track}.")
    return found


def own_edition(request: SignedInRequest, benchmark: str, track: str) -> Edition:
    """The current one, with its `track` loaded."""
    found = own_track(request, benchmark, track)
    if found.edition is None:
        raise Http404("This track has no test set yet.")
    found.edition.track = found
    return found.edition
