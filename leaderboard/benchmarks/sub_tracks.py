"""The slices of an edition that have boards of their own, or that its scores are averaged over."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import compress, product

import numpy as np
from numpy.typing import NDArray

from grading.problems import BadInput
from grading.reading.owing import Rule
from grading.reading.report import counted, quote
from grading.statistics import Metric
from grading.statistics.macro import MacroAverage
from leaderboard.benchmarks.datasets import clusters_of, load_items, set_facts
from leaderboard.benchmarks.models import Edition
from leaderboard.benchmarks.shares import Shares, shares_of

Mask = NDArray[np.bool_]
MOST_SLICES = 250
MARKS_CANNOT_RANK = "People mark a sample, which is too small to slice. So marks rank no sub-track or macro average."
_NEED = "Sub-tracks and a macro average need"


@dataclass(frozen=True, eq=False)
class Division:
    """A set's items by one dimension. `codes` has each item's place in `names`, which are sorted."""

    names: list[str]
    codes: NDArray[np.intp]

    def of(self, names: Collection[str]) -> Mask:
        return np.array([name in names for name in self.names])[self.codes]

    def among(self, items: Mask) -> list[str]:
        """The slices that hold any of these items."""
        return [self.names[code] for code in np.unique(self.codes[items]).tolist()]


def division_of(edition: Edition, digest: str = "") -> Division:
    """The edition's division of its test set, or of the set that `digest` names."""
    return _division(digest or edition.version.test_digest, edition.divided_by)


@set_facts.keeps
def _division(digest: str, dimension: str) -> Division:
    given = [item.slices.get(dimension, "") for item in load_items(digest).items]
    places = {name: place for place, name in enumerate(sorted(set(given)))}
    return Division(list(places), np.array([places[name] for name in given], np.intp))


def shares_in(edition: Edition, cohort: str, sub_track: str) -> Shares:
    """The public and private items of a sub-track, or of the whole track if `sub_track` is blank."""
    shares = shares_of(edition, cohort)
    if not sub_track:
        return shares
    within = division_of(edition).of([sub_track])
    return Shares(shares.public & within, shares.private & within)


def averaged(edition: Edition, metric: Metric, items: Mask, digest: str = "") -> Metric:
    """The metric to total these items with: wrapped in a macro average, if the edition has one."""
    return MacroAverage.of(metric, division_of(edition, digest).codes[items]) if edition.macro_average else metric


def entered_by(edition: Edition, cohort: str, answered: Collection[str], digest: str = "") -> list[str]:
    """The sub-tracks in which any question that counts has an answer. Labels and shares play no part."""
    if not edition.sub_tracks:
        return []
    questions = load_items(digest or edition.version.test_digest).questions
    given = np.fromiter((key in answered for key in questions.by_id), np.bool_, len(questions))
    return division_of(edition, digest).among(given & edition.scorer.counted(questions, cohort))


def ids_in(edition: Edition, names: Collection[str], digest: str = "") -> set[str]:
    ids = load_items(digest or edition.version.test_digest).by_id
    return set(compress(ids, division_of(edition, digest).of(names).tolist()))


def rule_of(edition: Edition, cohort: str, digest: str = "") -> Rule | None:
    """Which ids a file should answer, given those that it does: all of each sub-track that it enters."""
    if not edition.sub_tracks:
        return None
    return lambda answered: ids_in(edition, entered_by(edition, cohort, answered, digest), digest)


def find_sub_track(edition: Edition, cohort: str, typed: str, *, organiser: bool = False) -> str:
    """The name that a person means, in any case. Blank stays blank."""
    if not typed:
        return ""
    if typed in (names := edition.sub_tracks_of(cohort) if organiser else edition.shown_sub_tracks(cohort)):
        return typed
    if found := next((name for name in names if name.casefold() == typed.strip().casefold()), ""):
        return found
    choice = f"Choose one of: {', '.join(names)}." if names else "It shows none."
    raise BadInput(f"This board has no sub-track {quote(typed)}. {choice}")


def declared_sub_tracks(edition: Edition) -> dict[str, list[str]]:
    """Each cohort's sub-tracks."""
    shares = {cohort: shares_of(edition, cohort) for cohort in edition.cohort_keys if edition.sub_tracks}
    return {cohort: division_of(edition).among(each.public) for cohort, each in shares.items()}


def check_division(edition: Edition) -> None:
    """Raises `BadInput` unless the edition's test set can be divided as it asks."""
    if not (key := edition.divided_by):
        return
    if edition.macro_average not in ("", key):
        raise BadInput("The sub-tracks and the macro average must be of the same slices.")
    if (current := edition.track.edition) and current.ranks_by_marks and edition.can_be_marked:
        raise BadInput(f"{MARKS_CANNOT_RANK} Stop ranking by them under Marking first.")
    if bare := [each.label for each in edition.score_metrics if not edition.scored_by_item(each)]:
        raise BadInput(f"{_NEED} per-item scores for every metric, and the program writes none for {bare[0]}.")
    if key not in (known := [each.key for each in edition.dimensions]):
        raise BadInput(
            f"{_NEED} slices, and this test set has none by {quote(key)}. It has: {', '.join(known) or '–'}."
        )
    if key in load_items(edition.version.test_digest).about.get("hidden_slices", ()):
        raise BadInput(f"{_NEED} slices that teams can know, and those of {quote(key)} follow from the labels.")
    division = division_of(edition)
    if lacking := int(division.of([""]).sum()):
        raise BadInput(f"{_NEED} every question to be in a slice. {quote(key)} is blank for {lacking:,} of them.")
    if not 2 <= (count := len(division.names)) <= MOST_SLICES:
        raise BadInput(f"{_NEED} 2 to {MOST_SLICES} slices, and {quote(key)} has {counted(count, 'slice')}.")
    for cohort in edition.cohort_keys:
        _check_sizes(edition, cohort)


def _check_sizes(edition: Edition, cohort: str) -> None:
    division, shares = division_of(edition), shares_of(edition, cohort)
    clusters = clusters_of(edition.version.test_digest)
    parts = {" in the public share": shares.public, " in the private share": shares.private}
    for name, (where, share) in product(
        division.among(shares.public | shares.private),
        (parts if edition.private_percent else {"": shares.public}).items(),
    ):
        if (count := len(np.unique(clusters[share & division.of([name])]))) < 2:
            raise BadInput(
                f"{_NEED} two independent questions or more in each slice, and {quote(name)} has {count}{where}. "
                "Questions on one passage count as one."
            )
