"""Works out which phase a request means, and rewrites the view's `track` argument from `main` to `main@phase`."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.urls.converters import SlugConverter
from django.utils.deprecation import MiddlewareMixin

from leaderboard.benchmarks import phases
from leaderboard.benchmarks.access import organised_by
from leaderboard.benchmarks.models import Track

Address = dict[str, Any]


class TrackConverter(SlugConverter):
    regex = f"{SlugConverter.regex}(?:@{SlugConverter.regex})?"


class PhaseMiddleware(MiddlewareMixin):
    """It must come before anything that reads the request's body."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], args: Any, address: Address
    ) -> HttpResponse | None:
        if not {"benchmark", "track"} <= address.keys() or "\0" in address["benchmark"] + address["track"]:
            return None
        named, asked = address["track"].partition("@")[2], request.GET.get("phase", "")
        if (phase := asked or named or _implied(request, address)) != named:
            address["track"] += f"@{phase}"
        return None if phase else _to_current_phase(request, address)

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, phases.UnknownPhase):
            return render(request, "404.html", {"reason": exception}, status=404)
        return None


def _phases_at(address: Address) -> QuerySet[Track]:
    return Track.objects.filter(benchmark__slug=address["benchmark"], slug=address["track"]).exclude(phase="")


def _implied(request: HttpRequest, address: Address) -> str:
    """The phase that a request implies without naming it. Blank leaves it to mean the current phase."""
    if entry := address.get("submission") or _compared(request):
        found = _phases_at(address).filter(submissions=entry)
    elif request.method not in ("GET", "HEAD"):
        # An upload that takes until after the close must be refused there, and not go to the next phase.
        found = phases.current_first(_phases_at(address))
    elif not _in_console(request) and ("number" in address or request.GET.get("edition")):
        # Such a link was made, and perhaps cited, before the track had phases.
        found = _phases_at(address).order_by("pk")
    else:
        return ""
    return found.filter(phases.PUBLIC).values_list("phase", flat=True).first() or ""


def _in_console(request: HttpRequest) -> bool:
    return request.resolver_match is not None and request.resolver_match.namespace == "console"


def _compared(request: HttpRequest) -> UUID | None:
    try:
        return UUID(request.GET.get("entry", "")) if request.path.endswith("/compare/") else None
    except ValueError:
        return None


def _to_current_phase(request: HttpRequest, address: Address) -> HttpResponse | None:
    """Redirects a console page to an address with its phase, since another may be current when its form is sent."""
    match = request.resolver_match
    if not (match and _in_console(request) and request.method == "GET" and request.path.endswith("/")):
        return None
    own = _phases_at(address).filter(benchmark__in=organised_by(request.user))
    if (current := phases.current_first(own).first()) is None:
        return None
    page = reverse(match.view_name, kwargs=address | {"track": current.segment})
    return redirect(f"{page}?{request.GET.urlencode()}" if request.GET else page)
