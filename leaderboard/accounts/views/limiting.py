"""Rate limits on pages that take a form."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from grading.problems import Unavailable
from leaderboard.accounts import rates
from leaderboard.web.origins import View


def limited(action: str) -> Callable[[View], View]:
    """Count each POST: against the user, or against the address of someone who is not logged in."""

    def decorate(view: View) -> View:
        @wraps(view)
        def counted(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            try:
                if request.method not in ("GET", "HEAD"):
                    rates.spend(action, request.user.pk or rates.address_of(request))
                return view(request, *args, **kwargs)
            except rates.RateLimited as refusal:
                response = render(request, "account/later.html", {"reason": refusal}, status=429)
                response["Retry-After"] = refusal.seconds
                return response
            except Unavailable as reason:
                return render(request, "account/later.html", {"reason": reason}, status=503)

        return counted

    return decorate
