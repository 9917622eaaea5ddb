"""Which of an archive's files holds the answers to this track, and which other set a stray file is for."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from grading.datasets import Dataset
from grading.problems import BadInput, Problem, warning
from grading.reading.fields import Undecided
from grading.reading.report import Report, Unrelated, counted, examples, quote
from grading.reading.sources import Attempt, nothing_usable, several_candidates

STRAY_SHARE = 0.01
SAMPLED_IDS = 100
Related = Mapping[str, Collection[str]]
"""The ids of other sets, by their names."""


@dataclass(frozen=True)
class FileAnswers:
    """`matched` are the questions that the file has a record for, even a faulty one. `unknown` are its other ids."""

    answers: dict[str, Any]
    matched: set[str]
    unknown: dict[str, None]
    report: Report
    fields: Mapping[str, str]

    @property
    def has_strays(self) -> bool:
        return len(self.unknown) > STRAY_SHARE * len(self.matched)


def choose_file(
    made: list[Attempt[FileAnswers]], questions: Dataset, related: Related
) -> tuple[FileAnswers, list[Problem]]:
    read = [each.result for each in made if each.result]
    matching = [each for each in read if each.matched]
    if not matching or any(isinstance(each.refusal, Undecided) and each.refusal.contested for each in made):
        raise nothing_usable([_refused(each, questions, related) for each in made])
    # A copy of the questions has the right ids and no answers.
    matching = [each for each in matching if each.answers] or matching
    ours = [each for each in matching if not _is_for_another_set(each, matching, related)] or matching
    if len(ours) > 1:
        raise several_candidates([each.report.member for each in ours])
    chosen = ours[0]
    broken = [each.name for each in made if each.refusal and not isinstance(each.refusal, Unrelated)]
    passed_over = [each.report.member for each in matching if each is not chosen] + broken
    note = f"The answers were read from {quote(chosen.report.member)}, and not from {examples(passed_over)}."
    return chosen, [warning(note)] if passed_over else []


def _is_for_another_set(reading: FileAnswers, rivals: list[FileAnswers], related: Related) -> bool:
    """Sets may share some ids, as EXAMS's two test sets do. A file for the other set is known by its unknown ids."""
    if not reading.has_strays:
        return False
    stray = next(iter(reading.unknown))
    if any(stray in ids and {*reading.matched, *reading.unknown}.issubset(ids) for ids in related.values()):
        return True
    return any(not rival.has_strays and len(rival.matched) >= len(reading.matched) for rival in rivals)


def _refused(made: Attempt[FileAnswers], questions: Dataset, related: Related) -> Attempt[FileAnswers]:
    if not made.result:
        return made
    unknown, report = made.result.unknown, made.result.report
    origin = origin_of(unknown, related) or f" The ids here look like {quote(questions.items[0].id)}."
    message = f"No id in the file matches a question here. It has {counted(len(unknown), 'id')}: {examples(unknown)}."
    report.error("no match", f"{message}{origin} Check that it is for this track.")
    return Attempt(made.name, refusal=BadInput(report.problems()))


def origin_of(unknown: Collection[str], related: Related) -> str:
    """A sentence that names the set which these ids come from, if most come from one."""
    # A set may answer `in` without being loaded, so a sample finds the likeliest, and only that is read whole.
    sample = list(unknown)[:: len(unknown) // SAMPLED_IDS + 1]
    hits = {name: sum(key in ids for key in sample) for name, ids in related.items()}
    name = max(hits, key=hits.__getitem__, default="")
    shared = len(set(unknown).intersection(related[name])) if name and hits[name] else 0
    if not shared or shared * 2 < len(unknown):
        return ""
    return f" {'These' if shared == len(unknown) else 'Most of these'} are the ids of {name}."
