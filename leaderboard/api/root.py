"""The API's routes, and its one form of refusal: a list of problems."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import cached_property
from math import ceil
from typing import Any

from django.core.exceptions import BadRequest, PermissionDenied, SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError
from django.utils import timezone
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.openapi.schema import OpenAPISchema

from grading.problems import BadInput, Problem, Unavailable, error
from leaderboard.accounts.rates import RateLimited
from leaderboard.api import announcements, applying, boards, catalogue, checks, hosted, marking, organising, submissions
from leaderboard.api.auth import ANYONE
from leaderboard.submissions.choosing import asked_by
from leaderboard.submissions.quotas import QuotaSpent
from leaderboard.submissions.rules import NotAccepted

DESCRIPTION = """Check a file, submit it, and read its scores and the board.

Make a token under [Account, API tokens](/accounts/tokens/), and send it as `Authorization: Bearer <token>`.
Scores that are shares are in percent. Every refusal is JSON, with a list of `problems`.
"""


class _API(NinjaAPI):
    def get_openapi_schema(self, *args: Any, **kwargs: Any) -> OpenAPISchema:
        """Anyone may ask for it, and it is slow to build."""
        return self._schema

    @cached_property
    def _schema(self) -> OpenAPISchema:
        """Adds what holds for every route. django-ninja cannot say that a token is optional."""
        schema = super().get_openapi_schema()
        refusal = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
        for operation in (each for methods in schema["paths"].values() for each in methods.values()):
            responses = operation["responses"]
            if 401 not in responses:
                operation["security"] = [{}, *operation["security"]]
            responses[401] = {"description": "The token is wrong, or missing where one is needed", "content": refusal}
            responses[503] = {"description": "The site lacks something just now. Try again", "content": refusal}
        return schema

    def get_openapi_operation_id(self, operation: Any) -> str:
        return str(operation.view_func.__name__)


# Swagger UI would otherwise fetch a badge from its makers' validator.
docs = Swagger({"validatorUrl": None, "defaultModelsExpandDepth": 0})
api = _API(title="Proctor API", version="1", description=DESCRIPTION, urls_namespace="api", auth=ANYONE, docs=docs)
for module in (catalogue, hosted, checks, submissions, boards, announcements, marking, organising, applying):
    api.add_router("", module.router)


def refuse(request: HttpRequest, status: int, problems: Iterable[Problem], **more: Any) -> HttpResponse:
    return api.create_response(request, {"problems": list(map(asdict, problems)), **more}, status=status)


@api.exception_handler(BadInput)
def _bad_input(request: HttpRequest, refusal: BadInput) -> HttpResponse:
    return refuse(request, 403 if isinstance(refusal, NotAccepted) else 422, refusal.problems, **asked_by(refusal))


@api.exception_handler(QuotaSpent)
def _quota_spent(request: HttpRequest, refusal: QuotaSpent) -> HttpResponse:
    response = refuse(request, 429, refusal.problems)
    if refusal.next_slot:
        response["Retry-After"] = ceil((refusal.next_slot - timezone.now()).total_seconds())
    return response


@api.exception_handler(RateLimited)
def _rate_limited(request: HttpRequest, refusal: RateLimited) -> HttpResponse:
    response = refuse(request, 429, refusal.problems)
    response["Retry-After"] = refusal.seconds
    return response


def _unreadable(request: HttpRequest, reason: Any) -> HttpResponse:
    return refuse(request, 400, [error(f"The request cannot be read. {reason}")])


for kind in (MultiPartParserError, SuspiciousOperation, BadRequest):
    api.add_exception_handler(kind, _unreadable)


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, invalid: ValidationError) -> HttpResponse:
    def problem(kind: str, message: str, name: str) -> Problem:
        missing = f'The request has no "{name}".' + " Send it as a file of multipart/form-data." * (name == "file")
        return error(missing if kind == "missing" else message, where=name)

    return refuse(request, 422, (problem(each["type"], each["msg"], str(each["loc"][-1])) for each in invalid.errors))


@api.exception_handler(AuthenticationError)
def _unknown_caller(request: HttpRequest, _: AuthenticationError) -> HttpResponse:
    response = refuse(request, 401, [error('Send a valid API token, as "Authorization: Bearer <token>".')])
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(HttpError)
def _http_error(request: HttpRequest, refusal: HttpError) -> HttpResponse:
    return refuse(request, refusal.status_code, [error(str(refusal))])


@api.exception_handler(PermissionDenied)
def _denied(request: HttpRequest, reason: PermissionDenied) -> HttpResponse:
    return refuse(request, 403, [error(str(reason))])


@api.exception_handler(Http404)
def _not_found(request: HttpRequest, reason: Http404) -> HttpResponse:
    return refuse(request, 404, [error(str(reason))])


@api.exception_handler(Unavailable)
def _unavailable(request: HttpRequest, reason: Unavailable) -> HttpResponse:
    return refuse(request, 503, [error(str(reason))])
