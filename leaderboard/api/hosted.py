"""The files that a benchmark hosts behind its rules."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from ninja import Field, Router, Schema

from leaderboard.accounts.requests import SignedInRequest
from leaderboard.api.auth import SIGNED_IN
from leaderboard.api.schemas import A_FILE, BENCHMARK, refusals
from leaderboard.benchmarks import terms
from leaderboard.benchmarks.access import find_readable

router = Router(tags=["Catalogue"])


class HostedOut(Schema):
    name: str = Field(alias="hosted.name")
    description: str = Field(alias="hosted.description")
    size: int = Field(alias="hosted.size")
    sha256: str = Field(description="Blank until it opens.")
    opens_at: datetime | None = Field(description="Null once it has.")
    refusal: str = Field(description="Why the caller cannot have it, even after accepting the rules.")


class FilesOut(Schema):
    rules: str = Field(description="Markdown.")
    rules_digest: str = Field(description="What to send in order to accept these very rules.")
    must_accept: bool
    files: list[HostedOut]


@router.get(f"{BENCHMARK}/files", response={200: FilesOut, **refusals(404)})
def list_hosted_files(request: HttpRequest, benchmark: str) -> dict[str, Any]:
    """Training files, starter kits and the like, with the rules that they are behind."""
    found = find_readable(request.user, benchmark)
    return {
        "rules": found.rules,
        "rules_digest": terms.digest_of(found),
        "must_accept": terms.must_accept(request.user, found),
        "files": terms.offers_to(request.user, found),
    }


@router.post(f"{BENCHMARK}/accept-rules", response={200: FilesOut, **refusals(401, 404, 422)}, auth=SIGNED_IN)
def accept_rules(request: SignedInRequest, benchmark: str, digest: str) -> dict[str, Any]:
    """The organisers see who accepted them, and when. Once the rules change, they must be accepted again."""
    terms.accept(request.user, find_readable(request.user, benchmark), digest)
    return list_hosted_files(request, benchmark)


@router.get(
    f"{BENCHMARK}/files/{{name}}",
    response=refusals(401, 403, 404),
    auth=SIGNED_IN,
    openapi_extra={"responses": {200: A_FILE}},
)
def download_hosted_file(request: SignedInRequest, benchmark: str, name: str) -> HttpResponseBase:
    return terms.download(request.user, find_readable(request.user, benchmark), name)
