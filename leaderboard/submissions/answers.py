"""An entry's answers as they were read. They are stored, so that grading it again parses nothing."""

import gzip
import hashlib
import json
import sys
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

from grading.problems import Problem
from grading.reading.fields import Reading
from grading.scorers.base import Predictions
from leaderboard import files
from leaderboard.benchmarks.datasets import set_facts
from leaderboard.benchmarks.models import Edition
from leaderboard.benchmarks.shares import Owed
from leaderboard.files.packed import unpacking
from leaderboard.submissions.models import Submission

_GZIP = 16 + zlib.MAX_WBITS


@dataclass(frozen=True)
class _Stored(Predictions):
    tallies: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    """Results of `tally`, by `Owed.digest`, which a corrected label does not change."""


def tally(predictions: Predictions, owed: Owed) -> dict[str, Any]:
    """An evaluation's `answered`, `total` and `answers_digest`."""
    if isinstance(predictions, _Stored) and owed.digest in predictions.tallies:
        return predictions.tallies[owed.digest]
    answers = list(map(predictions.answers.get, owed.ids))
    digest = hashlib.sha256(json.dumps(answers, sort_keys=True).encode()).hexdigest()
    return {"answered": len(answers) - answers.count(None), "total": len(answers), "answers_digest": digest}


def answers_name(submission: Submission, edition: Edition, source: str) -> str:
    """`source` is the stored file that was read. Under another signature the same file may give other answers."""
    # The sub-tracks decide which answers are missed, and so a file's warnings, and whether it can be scored at all.
    apart = edition.sub_tracks and f" {edition.sub_tracks} {edition.version.questions_digest}"
    key = hashlib.sha256(f"{source} {edition.scorer_signature}{apart}".encode()).hexdigest()[:32]
    return f"submissions/{submission.pk}/answers-{key}"


def store_answers(name: str, predictions: Predictions, owed: Owed) -> None:
    """Writes two gzip streams. The second has the ids, which most entries share, so a worker parses them once."""
    ids = sorted(predictions.answers)
    rest = [
        [predictions.answers[key] for key in ids],
        list(map(asdict, predictions.warnings)),
        asdict(predictions.reading),
        {owed.digest: tally(predictions, owed)},
    ]
    with files.writing(name) as out:
        out.writelines(gzip.compress(json.dumps(part).encode(), compresslevel=1, mtime=0) for part in (rest, ids))


def stored_answers(name: str) -> Predictions | None:
    """None if the file is missing or damaged. The caller then reads the upload again."""
    with suppress(files.Damaged), unpacking(name) as source:
        first = zlib.decompressobj(wbits=_GZIP)
        values, warnings, reading, tallies = json.loads(first.decompress(source.read()))
        answers = dict(zip(_ids_in(first.unused_data), values, strict=True))
        return _Stored(answers, tuple(Problem(**each) for each in warnings), Reading(**reading), tallies=tallies)
    return None


@partial(set_facts.keeps, key=lambda packed: hashlib.sha256(packed).digest())
def _ids_in(packed: bytes) -> list[str]:
    return list(map(sys.intern, json.loads(gzip.decompress(packed))))
