"""Marks as files: a spreadsheet to fill in and send back, the log, and labels to train a judge on."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from django.conf import settings
from django.db import transaction

from grading.judge.audit.labels import VERDICTS
from grading.limits import MIB
from grading.problems import BadInput
from grading.reading import Fault, Record, Report, quote, read_table
from grading.reading.records import as_number
from grading.reading.report import counted
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.models import Track
from leaderboard.marking.marks import Hand, record
from leaderboard.marking.models import Answer, Mark
from leaderboard.marking.papers import plain, present_questions

Rows = Iterator[Iterable[object]]

MOST_BYTES = 32 * MIB
_LONGEST_CELL = 32_000
"""Excel holds 32,767 characters, and spills the rest over the rows below."""
_COLUMNS = {"id": ("answer id",), "correct": ("mark", "verdict", "label", "is correct")}


def blank_sheet(answers: Iterable[Answer]) -> Rows:
    yield ["id", "question", "references", "answer", "correct"]
    for each in answers:
        cut = " [cut: mark this one on the site]" if len(each.text) > _LONGEST_CELL else ""
        yield [each.pk, each.question, " | ".join(each.references), each.text[:_LONGEST_CELL] + cut, None]


def read_sheet(path: Path, questions: Mapping[str, str] | None = None) -> tuple[dict[str, bool], int]:
    """The verdicts by id, and how many rows were left blank. Raises `BadInput` with every problem found.

    `questions` has the question of each id.
    """
    report, verdicts, blank = Report(), dict[str, bool](), 0
    asked = {key: plain(text) for key, text in (questions or {}).items()}
    texts = set(asked.values())
    for row in read_table(path, _COLUMNS, limits=replace(settings.LIMITS, predictions_bytes=MOST_BYTES)):
        try:
            if (correct := _verdict(row)) is None:
                # The rows over which Excel spilt a long answer have no id, and are not counted.
                blank += row.key("id").isalnum()
            elif verdicts.setdefault(key := row.required("id").strip().lower(), correct) != correct:
                raise Fault("twice", f"The answer {quote(key)} is here twice, marked both right and wrong.")
            elif (beside := plain(row.text("question"))) in texts and asked.get(key, beside) != beside:
                advice = "A column may have been sorted by itself. Nothing was recorded."
                raise Fault("moved", f"The id {quote(key)} belongs to another question than its row's. {advice}")
        except Fault as fault:
            report.fault(fault, row.where)
    report.finish()
    if not verdicts:
        raise BadInput('No row is marked. Write yes or no in the column "correct".')
    return verdicts, blank


def take_sheet(hand: Hand, track: Track, path: Path) -> str:
    """Records the marks, and returns a summary for the sender."""
    answers = Answer.objects.filter(track=track)
    verdicts, blank = read_sheet(path, dict(answers.values_list("pk", "question")))
    earlier = dict(hand.marks(track).values_list("answer", "correct"))
    with transaction.atomic():
        if count := record(hand, track, verdicts):
            whose = f" by {hand.on_behalf_of}" if hand.on_behalf_of else ""
            audit.record(hand.user, track.benchmark, f"Sent in {counted(count, 'mark')}{whose} for {track.full_title}.")
    present = present_questions(track)
    stale = sum(key in verdicts and asked not in present for key, asked in answers.values_list("pk", "question_key"))
    remarks = {
        "Changed from an earlier mark: {:,}.": sum(earlier.get(key, new) != new for key, new in verdicts.items()),
        "Already there: {:,}.": len(verdicts) - count,
        "Left blank: {:,}.": blank,
        "Not used, since the question or its references have changed: {:,}. Download the answers again.": stale,
    }
    return " ".join([f"Recorded {counted(count, 'mark')}.", *(text.format(n) for text, n in remarks.items() if n)])


def log_rows(track: Track) -> Rows:
    yield ["when", "who", "for", "what", "stands", "id", "question", "references", "answer"]
    for mark in Mark.objects.filter(answer__track=track).select_related("answer").iterator(500):
        verdict = {True: "right", False: "wrong", None: "taken back"}[mark.correct]
        what = f"settled: {verdict}" if mark.settles else verdict
        shown = mark.answer.question, " | ".join(mark.answer.references), mark.answer.text
        yield [mark.created_at, mark.user_name, mark.on_behalf_of, what, mark.stands, mark.answer_id, *shown]


def labels(track: Track) -> Iterator[str]:
    """JSON Lines, as `proctor judge train` and `audit` read them.

    An answer is left out if markers differ on it, or if its question or references have since changed.
    """
    present = present_questions(track)
    for each in Answer.objects.filter(track=track, verdict__in=[0, 1]).order_by("question_key", "pk").iterator(500):
        if each.question_key in present:
            row = {"question": each.question, "references": each.references, "candidate": each.text}
            yield json.dumps(row | {"label": bool(each.verdict)}, ensure_ascii=False) + "\n"


def _verdict(row: Record) -> bool | None:
    if not (text := row.text("correct").strip().casefold()):
        return None
    if (number := as_number(text)) in (0, 1):
        return bool(number)
    if text not in VERDICTS:
        raise Fault(
            "verdict", f"{quote(row.get('correct'))} is not a mark. Write yes or no, 1 or 0, or leave it blank."
        )
    return VERDICTS[text]
