"""The files that a track offers. The test set's labels are among them only once they are released."""

from io import BytesIO
from typing import IO, Literal

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.utils.cache import get_conditional_response, patch_cache_control

from leaderboard import files
from leaderboard.accounts.requests import Viewer
from leaderboard.benchmarks.access import may_download_questions, organises
from leaderboard.benchmarks.datasets import load_items, open_set
from leaderboard.benchmarks.models import Edition

Kind = Literal["questions", "dev", "example", "labels"]
_NOT_RELEASED = "This track's labels are not released, or only to teams that may submit to it."
_LABELS_ELSEWHERE = "This site does not hand out this track's labels. They are public: see the benchmark's description."


def offer(request: HttpRequest, edition: Edition, what: Kind) -> HttpResponseBase:
    """The download's response. Its ETag is not the set's digest, which would confirm guesses at the labels."""
    content, name = open_download(request.user, edition, what)
    tag = f'W/"{edition.created_at.timestamp()}-{edition.disclosure.questions_hidden:d}"'
    if (response := get_conditional_response(request, tag)) is not None:
        content.close()
    answer = response or files.attachment(content, name)
    answer["ETag"] = tag
    patch_cache_control(answer, private=True, no_cache=True)
    return answer


def open_download(viewer: Viewer, edition: Edition, what: Kind) -> tuple[IO[bytes], str]:
    """A file's content, and the name to save it under."""
    version, scorer = edition.version, edition.scorer
    stem = "-".join(edition.track.address).replace("@", "-")
    if edition.is_reported:
        raise Http404("This board has only reported scores, and no files.")
    if not (edition.disclosure.dev or organises(viewer, edition.track.benchmark)):
        raise PermissionDenied("This phase's files are offered once it opens.")
    if what == "labels":
        if not (edition.disclosure.released and may_download_questions(viewer, edition)):
            raise PermissionDenied(_LABELS_ELSEWHERE if version.labels_public else _NOT_RELEASED)
        return open_set(version.scorer_name, version.test_digest, labelled=True), f"{stem}-labels{scorer.suffix}"
    if what == "dev":
        return open_set(version.scorer_name, _dev_digest(edition), labelled=True), f"{stem}-dev{scorer.suffix}"
    if edition.program_file and (what == "example" or not edition.settings["public_files"]):
        raise Http404("This track has no such file. The organisers' description says what to send.")
    if what == "example" and edition.disclosure.questions_hidden:
        digest = _dev_digest(edition)
    elif may_download_questions(viewer, edition):
        digest = version.test_digest
    else:
        raise PermissionDenied("This track's questions are only for teams that may submit prediction files to it.")
    if what == "questions":
        return open_set(version.scorer_name, digest, labelled=False), f"{stem}-questions{scorer.suffix}"
    name, content = scorer.example_predictions(load_items(digest).questions)
    return BytesIO(content), f"{stem}-{name}"


def format_help(viewer: Viewer, edition: Edition) -> str:
    """Blank before a phase opens, since it may name ids and classes."""
    if not (edition.disclosure.dev or organises(viewer, edition.track.benchmark)):
        return ""
    return edition.scorer.predictions_help(load_items(edition.version.test_digest).questions)


def _dev_digest(edition: Edition) -> str:
    if not edition.version.dev_digest:
        raise Http404("This track has no dev set.")
    return edition.version.dev_digest
