"""Finding exact copies of a hidden test set's files in a file that a benchmark is about to host."""

from collections.abc import Collection, Mapping
from pathlib import Path

from grading.reading.report import examples
from leaderboard.benchmarks.models import Benchmark
from leaderboard.revising.sources import checksums_in, sources_of

Hidden = Mapping[str, Collection[str]]
"""The name of each track or phase that hides its labels, to the checksums of its test files."""


def hidden_in(benchmark: Benchmark) -> Hidden:
    """Earlier versions count too, since most of their labels are usually still in use."""
    return {
        track.full_title: {checksum for source in sources_of(track) for checksum in source.checksums}
        for track in benchmark.tracks.select_related("edition__version")
        if track.edition and not track.edition.version.labels_public and not track.edition.disclosure.released
    }


def copies_in(path: Path, name: str, hidden: Hidden) -> dict[str, str]:
    """A warning under the key by which to confirm it, or nothing."""
    offered = checksums_in(path, name) if hidden else {}
    if not (tracks := [track for track, checksums in hidden.items() if offered.keys() & checksums]):
        return {}
    copies = (owner for checksum, owner in offered.items() if any(checksum in hidden[track] for track in tracks))
    return {"labels": f"It gives out {examples(copies)}, from the hidden test set of {', '.join(tracks)}."}
