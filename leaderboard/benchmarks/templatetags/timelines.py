"""A track's phases in a row, each a link to the same page in that phase."""

from typing import Any

from django import template
from django.urls import reverse

from leaderboard.benchmarks.access import phases_across, visible_phases
from leaderboard.benchmarks.models import Benchmark, Track

register = template.Library()
_timeline = register.inclusion_tag("benchmarks/timeline.html", takes_context=True)


@_timeline
def timeline(context: template.Context, track: Track, page: str) -> dict[str, Any]:
    phases = visible_phases(context["request"].user, track)
    return {"steps": [(each, reverse(page, args=each.address), each == track) for each in phases]}


@_timeline
def benchmark_timeline(context: template.Context, benchmark: Any) -> dict[str, Any]:
    """`benchmark` has its `visible_tracks`, whose phases are the ones marked."""
    shown = {each.phase for each in benchmark.visible_tracks} - {""}
    phases = phases_across(context["request"].user, benchmark) if shown else []
    return {"steps": [(each, _in_phase(benchmark, each), each.phase in shown) for each in phases]}


@_timeline
def console_timeline(context: template.Context, track: Track) -> dict[str, Any]:
    """Links to the same tab in each phase, unless the page is of one entry or draft, or needs a missing test set."""
    match = context["request"].resolver_match
    tab = match.view_name if len(match.kwargs) == 2 and match.route.endswith("/") else "console:track"
    steps = []
    for each in track.phases if track.phase else ():
        page = tab if each.edition_id or tab in ("console:track", "console:phases") else "console:datasets"
        steps.append((each, reverse(page, args=each.address), each == track))
    return {"steps": steps}


def _in_phase(benchmark: Benchmark, phase: Track) -> str:
    return f"{benchmark.get_absolute_url()}?phase={phase.phase}"
