"""Asking before a button does what cannot be undone."""

from collections.abc import Iterable, Mapping

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def confirmation(
    request: HttpRequest, question: str, warnings: Mapping[str, str], button: str, back: str, resent: Iterable[str] = ()
) -> HttpResponse | None:
    """The page that asks for confirmation, or None if the request already confirms every warning by its key."""
    if not warnings.keys() - request.POST.getlist("confirmed"):
        return None
    context = {"question": question, "warnings": warnings, "button": button, "back": back}
    context["resent"] = {name: request.POST.get(name, "") for name in resent}
    return render(request, "confirm.html", context)
