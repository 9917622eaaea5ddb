"""A submitter's own errors, item by item. Only where the labels are public."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from grading.problems import BadInput
from grading.scorers.base import Answers, Explanation, ItemScores, Metric
from leaderboard.benchmarks.datasets import load_items, load_whole, loaded_sets
from leaderboard.benchmarks.disclosure import still_hiding
from leaderboard.benchmarks.models import Edition
from leaderboard.benchmarks.shares import shares_of
from leaderboard.benchmarks.sub_tracks import division_of
from leaderboard.boards.ranking.board import has_final_ranking
from leaderboard.queue.models import State
from leaderboard.submissions.models import Evaluation
from leaderboard.submissions.predictions import is_ordinary, predictions_file, predictions_of
from leaderboard.submissions.results import load_item_scores, slice_rows

_with_passages = loaded_sets.keeps(load_whole)


@dataclass(frozen=True)
class Stretch:
    """A piece of a passage, which the answer's evidence may cover, and the reference's too."""

    text: str
    given: bool
    expected: bool


@dataclass(frozen=True)
class Mistake:
    id: str
    slices: tuple[str, ...]
    scores: dict[Metric, float]
    explanation: Explanation
    passage: list[Stretch]


def why_not_browsable(evaluation: Evaluation) -> str:
    """Blank if its errors may be shown."""
    edition = evaluation.edition
    if not edition.disclosure.labels:
        return "This track's labels are hidden, so nothing is shown of single items."
    if still_hiding(edition.track, edition.version):
        return "An open track of this benchmark hides the same labels, so nothing is shown of single items yet."
    if not edition.disclosure.scores:
        return f"Scores are shown {edition.disclosure.scores_when}."
    if evaluation.state in (State.FAILED, State.CANCELLED) or not evaluation.items_file:
        return "This submission has no scores for single items."
    if not _itemised(edition):
        return "This track's scores are of all the questions together, and not of single ones."
    scores = evaluation.scores or evaluation.sub_tracks.values_list("scores", flat=True).first() or {}
    return "" if edition.automatic_metric.key in scores else "This submission is still to be judged."


def _itemised(edition: Edition) -> list[Metric]:
    """The scores that single items have, the ranking one first. Marks are left out: they would show the sample."""
    metrics = dict.fromkeys((edition.automatic_metric, *edition.score_metrics))
    return [metric for metric in metrics if not metric.formula and edition.scored_by_item(metric)]


class Mistakes:
    """The items that did not get full marks on the ranking metric, worst first. The private share stays out."""

    def __init__(self, evaluation: Evaluation) -> None:
        if reason := why_not_browsable(evaluation):
            raise BadInput(reason)
        self.evaluation, self.edition = evaluation, evaluation.edition
        self.scores: ItemScores = load_item_scores(evaluation.items_file)
        shares = shares_of(self.edition, evaluation.submission.cohort)
        counted = shares.public | shares.private if has_final_ranking(self.edition) else shares.public
        if evaluation.not_entered:
            counted = counted & division_of(self.edition).of(evaluation.entered)
        self.total = int(counted.sum())
        self.metric = _itemised(self.edition)[0]
        self.shortfall = self.metric.shortfall(self.scores[self.metric.key])
        self.wrong = counted & (self.shortfall > 0)
        self.answers = _read_answers(evaluation)

    def by_slice(self, dimension: str, wanted: Mapping[str, str] | None = None) -> dict[str, int]:
        """How many rows each of its slices would leave, with what is `wanted` of the other dimensions."""
        wanted = wanted or {}
        others = {key: name for key, name in wanted.items() if key != dimension}
        slices = slice_rows(self.edition.version.test_digest, dimension, self._within(others))
        chosen = {wanted[dimension]: 0} if dimension in wanted else {}
        return dict(sorted((chosen | {name: len(rows) for name, rows in slices.items()}).items()))

    def rows(self, wanted: dict[str, str]) -> list[int]:
        """`wanted` names a slice for any of the dimensions."""
        rows = np.flatnonzero(self._within(wanted))
        return rows[np.argsort(-self.shortfall[rows], kind="stable")].tolist()

    def _within(self, wanted: Mapping[str, str]) -> NDArray[np.bool_]:
        mask = self.wrong
        for dimension, name in wanted.items():
            rows = slice_rows(self.edition.version.test_digest, dimension, mask).get(name, slice(0))
            mask = np.zeros_like(mask)
            mask[rows] = True
        return mask

    def explain(self, row: int) -> Mistake:
        scorer, digest = self.edition.scorer, self.edition.version.test_digest
        dataset = _with_passages(digest) if scorer.explains_context else load_items(digest)
        item = dataset.items[row]
        told = scorer.explain(item, (self.answers or {}).get(item.id))
        return Mistake(
            id=item.id,
            slices=tuple(item.slices[key] for key in scorer.grid or () if key in item.slices),
            scores={m: m.value(self.scores[m.key][[row]]) for m in _itemised(self.edition) if m.key in self.scores},
            explanation=told,
            passage=marked(told.passage, told.evidence, told.expected_evidence),
        )


@partial(loaded_sets.keeps, key=attrgetter("items_file"))
def _read_answers(evaluation: Evaluation) -> Answers | None:
    """None for a file that is too large to read during a request. Its stored answers may be as large."""
    with predictions_file(evaluation) as path:
        return predictions_of(evaluation).answers if is_ordinary(path) else None


def marked(passage: str, given: str, expected: Sequence[str]) -> list[Stretch]:
    """Each line of evidence is marked where it first occurs word for word."""

    def spans(*quotes: str) -> list[range]:
        lines = filter(None, map(str.strip, "\n".join(quotes).splitlines()))
        found = ((passage.find(line), len(line)) for line in lines)
        return [range(start, start + length) for start, length in found if start >= 0]

    ours, theirs = spans(given), spans(*expected)
    cuts = sorted({0, len(passage), *(end for span in ours + theirs for end in (span.start, span.stop))})
    return [
        Stretch(passage[start:stop], any(start in span for span in ours), any(start in span for span in theirs))
        for start, stop in pairwise(cuts)
    ]
