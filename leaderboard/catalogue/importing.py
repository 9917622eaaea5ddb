"""Putting a catalogue's benchmark on the site, or bringing it up to date."""

from dataclasses import replace

from grading.scorers import get_scorer
from leaderboard.benchmarks.editions import live_editions
from leaderboard.benchmarks.models import Benchmark, DatasetVersion, Edition, Track
from leaderboard.catalogue.applying import apply
from leaderboard.catalogue.specs import BenchmarkSpec, TrackSpec
from leaderboard.revising.regrading import switch_those_ready

_CHOSEN = ("private_percent", "chosen_metric", "sub_tracks", "macro_average")


def install(spec: BenchmarkSpec) -> list[str]:
    """Says what became of each track. Whatever organisers have changed or uploaded since stays as it is."""
    before = {track.slug: _live(spec, track) for track in spec.tracks}
    left = {track.slug: reason for track in spec.tracks if (reason := _why_left(track, before[track.slug]))}
    tracks = tuple(_as_imported(track, before[track.slug]) for track in spec.tracks if track.slug not in left)
    apply(replace(spec, tracks=tracks, imported=True))
    switch_those_ready()
    lines = [
        f"{spec.slug}/{track.slug}: {left.get(track.slug) or _outcome(before[track.slug], _live(spec, track)[-1])}"
        for track in spec.tracks
    ]
    if not Benchmark.objects.get(slug=spec.slug).organisers.exists():
        lines.append(f"It has no organiser yet. To let someone manage it: proctor appoint NAME {spec.slug}")
    return lines


def _live(spec: BenchmarkSpec, track: TrackSpec) -> list[Edition]:
    """Of its first phase, if an organiser has given it phases."""
    row = Track.objects.filter(benchmark__slug=spec.slug, slug=track.slug).order_by("position").first()
    return live_editions(row) if row else []


def _why_left(spec: TrackSpec, live: list[Edition]) -> str:
    if any(edition.version.origin == DatasetVersion.Origin.UPLOAD for edition in live):
        return "left as it is, since an organiser uploaded its dataset."
    # An edition that an import began, and no organiser or folder has touched.
    if not live or (live[-1].switch_when_ready and live[-1].may_leave is None):
        return ""
    scorer = get_scorer(spec.scorer, spec.settings)
    if live[-1].scorer.settings != scorer.pinned_settings() | _earlier_options(spec, live):
        return "left as it is, since an organiser chose its scorer's settings."
    return ""


def _earlier_options(spec: TrackSpec, live: list[Edition]) -> dict[str, object]:
    """The earlier values of options that are newer than the edition, so that an import re-grades nothing for them."""
    options = get_scorer(spec.scorer).options
    return {each.key: each.earlier for each in options if live and each.key not in live[-1].settings}


def _as_imported(spec: TrackSpec, live: list[Edition]) -> TrackSpec:
    return replace(
        spec,
        phase=live[-1].track.phase if live else "",
        settings={**spec.settings, **_earlier_options(spec, live)},
        rules={"accepts_bundles": True},
        scoring={"questions_public": True} | {name: getattr(live[-1], name) for name in _CHOSEN if live},
    )


def _outcome(before: list[Edition], edition: Edition) -> str:
    if before and edition == before[-1]:
        return "up to date."
    size = f"{edition.version.test_size:,} questions"
    if edition.state == Edition.State.PUBLISHED:
        return f"{size}, as {edition}."
    return f"{size}. The board switches to {edition} when a worker has graded its entries again."
