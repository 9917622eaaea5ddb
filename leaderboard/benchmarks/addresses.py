"""The phase that a request means is written into its address here, so that views need only pass that on."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest
from django.urls.converters import SlugConverter
from django.utils.deprecation import MiddlewareMixin

from leaderboard.benchmarks import phases
from leaderboard.benchmarks.models import Track


class TrackConverter(SlugConverter):
    regex = f"{SlugConverter.regex}(?:@{SlugConverter.regex})?"


class PhaseMiddleware(MiddlewareMixin):
    """It must come before anything that reads the request's body."""

    def process_view(self, request: HttpRequest, view: Callable[..., Any], args: Any, address: dict[str, Any]) -> None:
        if "track" not in address or "benchmark" not in address:
            return
        phase = request.GET.get("phase", "") or _implied(request, address)
        if phase and address["track"].partition("@")[2] != phase:
            address["track"] += f"@{phase}"


def _implied(request: HttpRequest, address: dict[str, Any]) -> str:
    if "@" in address["track"] or "\0" in address["benchmark"] + address["track"] or request.method in ("GET", "HEAD"):
        return ""
    # An upload that takes until after the close must be refused there, and not go to the next phase.
    named = Track.objects.filter(phases.PUBLIC, benchmark__slug=address["benchmark"], slug=address["track"])
    return phases.current_first(named).values_list("phase", flat=True).first() or ""
