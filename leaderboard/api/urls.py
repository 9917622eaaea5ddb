"""The API's addresses. What matches no route or method is refused in JSON, like everything else."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path, re_path, reverse
from django.views.decorators.csrf import csrf_exempt

from grading.problems import error
from leaderboard.api import applying, organising
from leaderboard.api.root import api, refuse
from leaderboard.web.origins import for_any_origin

_ORGANISERS = {
    each.view_func.__name__
    for module in (applying, organising)
    for at in module.router.path_operations.values()
    for each in at.operations
}


@csrf_exempt
def _no_route(request: HttpRequest) -> HttpResponse:
    hint = "Routes have no slash at the end. " if request.path.endswith("/") else ""
    return refuse(request, 404, [error(f"There is no such route. {hint}See {reverse('api:openapi-view')}.")])


def _refusing_in_json(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @csrf_exempt
    @wraps(view)
    def answer(request: HttpRequest, **address: Any) -> HttpResponse:
        response = view(request, **address)
        if response.status_code != 405:
            return response
        refusal = refuse(request, 405, [error(f"This route takes {response['Allow']}, not {request.method}.")])
        refusal["Allow"] = response["Allow"]
        return refusal

    return answer


def _served(route: URLPattern) -> Callable[..., HttpResponse]:
    """No page on another site has any business with an organiser's routes."""
    view = _refusing_in_json(route.callback)
    return view if route.name in _ORGANISERS else for_any_origin(view)


_routes, _app, _namespace = api.urls
_v1 = [URLPattern(route.pattern, _served(route), name=route.name) for route in _routes if isinstance(route, URLPattern)]

# django-ninja's own view for the root would answer with a page.
urlpatterns = [path("v1/", _no_route), path("v1/", (_v1, _app, _namespace)), re_path("", _no_route)]
