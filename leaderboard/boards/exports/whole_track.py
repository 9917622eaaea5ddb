"""All that a track holds, for its organisers. It is written as it is sent, so no size fills the memory."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import IO

from zipstream import ZIP_DEFLATED, ZipStream

from grading.limits import MIB
from grading.scorers import REPORTED, get_scorer
from leaderboard import files
from leaderboard.benchmarks.datasets import load_items, open_set
from leaderboard.benchmarks.entry_fields import PREFIX
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.benchmarks.shares import private_items
from leaderboard.boards.exports.spreadsheets import csv_lines
from leaderboard.files.packed import load_arrays
from leaderboard.marking.sheets import log_rows
from leaderboard.submissions.models import UNGRADED, Evaluation, Run, SubTrackTotal
from leaderboard.submissions.moderating import with_copies

Rows = Iterator[Iterable[object]]

_ANSWERS = "system__field_values"
_COLUMNS = {
    "submission": "submission_id",
    "date": "submission__created_at",
    "name": "submission__system__name",
    "team": "submission__team__name",
    "submitted_by": "submission__submitted_by__username",
    **{
        name: f"submission__system__{name}"
        for name in ("organisation", "ensemble", "paper_url", "code_url", "training_data")
    },
    **{
        name: f"submission__{name}"
        for name in (
            *("trained_on_dev", "cohort", "kind", "on_behalf", "visibility", "withdrawn", "picked"),
            *("standing", "standing_reason", "filename", "sha256"),
        )
    },
    "edition": "edition__number",
    "status": "state",
    **{name: name for name in ("fault", "answered", "total", "answers_digest")},
}


def entry_rows(track: Track) -> Rows:
    """A header, then a row for each entry in each edition that it was graded in."""
    editions = _editions(track)
    keys = dict.fromkeys(metric.key for edition in reversed(editions) for metric in edition.shown_scores)
    shares = ["", "private_"] if any(edition.private_percent for edition in editions) else [""]
    figures = [(share, key, part) for share in shares for key in keys for part in ("value", "low", "high")]
    headings = (f"{share}{key}_{part}".removesuffix("_value") for share, key, part in figures)
    # With the answers to fields that the track has since dropped.
    given = {key for each in track.submissions.values_list(_ANSWERS, flat=True).iterator(500) for key in each}
    asked = dict.fromkeys([*(each.key for each in track.asked_fields), *sorted(given)])
    yield [*_COLUMNS, "identical", "current", *headings, *(PREFIX + key for key in asked)]

    graded = Evaluation.objects.filter(edition__in=editions).order_by("-edition__number", "submission__created_at")
    copied = set(with_copies(track).values_list("answers_digest", flat=True))
    rows = graded.values(*_COLUMNS.values(), "edition_id", "scores", "private_scores", f"submission__{_ANSWERS}")
    for row in rows.iterator(500):
        scores = (row[f"{share}scores"].get(key, {}).get(part) for share, key, part in figures)
        current = row["edition_id"] == track.edition_id
        identical, answers = current and row["answers_digest"] in copied, row[f"submission__{_ANSWERS}"]
        yield [*map(row.get, _COLUMNS.values()), identical, current, *scores, *map(answers.get, asked)]


def whole_export(track: Track) -> Iterator[bytes]:
    """A zip file, piece by piece."""
    archive = ZipStream(compress_type=ZIP_DEFLATED, compress_level=1)
    for name, pieces in _members(track):
        archive.add(iter(pieces), name)
        yield from archive.all_files()
    yield from archive.footer()


def _members(track: Track) -> Iterator[tuple[str, Iterable[bytes]]]:
    yield "entries.csv", _table(entry_rows(track))
    if track.editions.exclude(sub_tracks="").exists():
        yield "sub-tracks.csv", _table(_sub_track_rows(track))
    yield "references.csv", _table(_reference_rows(track))
    yield "log.csv", _table(_log_rows(track))
    if track.editions.filter(sample_size__gt=0).exists():
        yield "marks.csv", _table(log_rows(track))
    missing = []
    for edition in _editions(track):
        yield f"editions/{edition.number}/signature.txt", [f"{edition.signature}\n{edition.version}\n".encode()]
        try:
            load_items(edition.version.test_digest)
        except files.Damaged:
            missing.append(f"editions/{edition.number}/items.csv\n".encode())
        else:
            yield f"editions/{edition.number}/items.csv", _table(_item_rows(edition))
    logged = Run.objects.filter(submission__track=track).exclude(log="").select_related("edition")
    for run in logged.defer("log").iterator(20):
        yield f"{_run_folder(run)}/log.txt", [run.log.encode()]
    for name, opened in _stored_files(track):
        try:
            source, place = opened(), name
        except files.Damaged as damage:
            missing.append(f"{name}\n".encode())
            if isinstance(damage, FileNotFoundError):
                continue
            # What is left of it may still be of use, under a name that nobody mistakes.
            source, place = files.unchecked(damage.name), f"damaged/{name}"
        with source:
            yield place, iter(partial(source.read, MIB), b"")
    if missing:
        yield "missing-from-storage.txt", missing


def _stored_files(track: Track) -> Iterator[tuple[str, Callable[[], IO[bytes]]]]:
    for version in track.versions.exclude(scorer_name=REPORTED):
        suffix = get_scorer(version.scorer_name).suffix
        for part, digest in (("test", version.test_digest), ("dev", version.dev_digest)):
            if digest:
                opened = partial(open_set, version.scorer_name, digest, labelled=True)
                yield f"datasets/{version.number}/{part}{suffix}", opened
    uploads = track.submissions.exclude(file="").values_list("pk", "file", "filename", "sha256")
    for pk, file, filename, sha256 in uploads.iterator(500):
        # The sender chose the name, and it must not steer where the file is unpacked.
        safe = re.sub(r"[^A-Za-z0-9_.-]", "_", filename[-100:])
        yield f"entries/{pk}/upload-{safe}", partial(files.reading, file, sha256)
    graded = Evaluation.objects.filter(edition__in=_editions(track)).exclude(items_file="")
    for pk, number, file in graded.values_list("submission", "edition__number", "items_file").iterator(500):
        yield f"entries/{pk}/edition-{number}/item-scores.npz", partial(_checked_arrays, file)
    runs = Run.objects.filter(submission__track=track).exclude(output_file="").select_related("edition").defer("log")
    for run in runs.iterator(500):
        yield f"{_run_folder(run)}/predictions", partial(files.reading, run.output_file)


def _checked_arrays(name: str) -> IO[bytes]:
    load_arrays(name)
    return files.reading(name)


def _run_folder(run: Run) -> str:
    return f"entries/{run.submission_id}/edition-{run.edition.number}/{run.part}-run"


def _editions(track: Track) -> list[Edition]:
    return list(track.editions.filter(state=Edition.State.PUBLISHED).select_related("version"))


def _table(rows: Rows) -> Iterator[bytes]:
    return map(str.encode, csv_lines(rows))


def _item_rows(edition: Edition) -> Rows:
    yield ["id", "share"]
    for item, private in zip(load_items(edition.version.test_digest).items, private_items(edition), strict=True):
        yield [item.id, "private" if private else "public"]


def _sub_track_rows(track: Track) -> Rows:
    yield ["submission", "edition", "sub_track", "share", "metric", "value", "low", "high"]
    graded = Evaluation.objects.filter(edition__in=_editions(track)).exclude(UNGRADED)
    totals = SubTrackTotal.objects.filter(evaluation__in=graded).order_by("evaluation", "pk")
    which = ("evaluation__submission", "evaluation__edition__number", "name")
    for *named, public, private in totals.values_list(*which, "scores", "private_scores").iterator(500):
        for share, scores in (("public", public), ("private", private)):
            yield from ([*named, share, key, each["value"], each["low"], each["high"]] for key, each in scores.items())


def _reference_rows(track: Track) -> Rows:
    yield ["system", "source", "url", "other_test_set", "human", "scores", "slices"]
    for row in track.references.all():
        yield [row.system, row.source, row.url, row.split, row.human, json.dumps(row.scores), json.dumps(row.slices)]


def _log_rows(track: Track) -> Rows:
    yield ["when", "who", "what", "changes"]
    for event in track.benchmark.events.order_by("pk").iterator(500):
        yield [event.created_at, event.actor_name, event.action, json.dumps(event.changes, ensure_ascii=False)]
