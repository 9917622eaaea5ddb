"""The files that only organisers download, as the console and the API both send them."""

from collections.abc import Iterator

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit, contacts
from leaderboard.benchmarks.models import Benchmark, Track
from leaderboard.boards.exports.spreadsheets import csv_lines
from leaderboard.boards.exports.whole_track import entry_rows, whole_export

CSV = "text/csv; charset=utf-8"


def download(pieces: Iterator[str] | Iterator[bytes], content_type: str, filename: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, filename), "Cache-Control": "no-store"}
    return StreamingHttpResponse(pieces, content_type=content_type, headers=headers)


def entries_file(track: Track) -> StreamingHttpResponse:
    return download(csv_lines(entry_rows(track)), CSV, f"{'-'.join(track.address)}-entries.csv")


def whole_file(actor: User, track: Track) -> StreamingHttpResponse:
    audit.record(actor, track.benchmark, f"Exported all of {track.full_title}, with its labels.")
    return download(whole_export(track), "application/zip", f"{'-'.join(track.address)}.zip")


def contacts_file(actor: User, benchmark: Benchmark) -> StreamingHttpResponse:
    return download(csv_lines(contacts.export(actor, benchmark)), CSV, f"{benchmark.slug}-contacts.csv")
