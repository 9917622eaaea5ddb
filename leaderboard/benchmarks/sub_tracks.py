"""The slices of an edition that have boards of their own, or that its scores are averaged over."""

from typing import TYPE_CHECKING

from grading.problems import BadInput
from grading.reading.report import counted, quote
from leaderboard.benchmarks.datasets import load_items

if TYPE_CHECKING:
    from leaderboard.benchmarks.models import Edition

MOST_SLICES = 250


def check_division(edition: "Edition") -> None:
    """Raises `BadInput` unless the edition's test set can be divided as it asks."""
    if not (key := edition.divided_by):
        return
    if edition.macro_average not in ("", key):
        raise BadInput("The sub-tracks and the macro average must be of the same slices.")
    needs = "Sub-tracks and a macro average need"
    if bare := [each.label for each in edition.score_metrics if not edition.scored_by_item(each)]:
        raise BadInput(f"{needs} per-item scores for every metric, and the program writes none for {bare[0]}.")
    dataset = load_items(edition.version.test_digest)
    if key not in (known := [each.key for each in edition.dimensions]):
        raise BadInput(f"This test set is not sliced by {quote(key)}. It has: {', '.join(known) or 'no slices'}.")
    if key in dataset.about.get("hidden_slices", ()):
        raise BadInput(f"{needs} slices that teams can know, and those of {quote(key)} follow from the labels.")
    names = [item.slices.get(key, "") for item in dataset.items]
    if lacking := names.count(""):
        raise BadInput(f"{needs} every question to be in a slice. {quote(key)} is blank for {lacking:,} of them.")
    if not 2 <= len(set(names)) <= MOST_SLICES:
        raise BadInput(f"{needs} 2 to {MOST_SLICES} slices, and {quote(key)} has {counted(len(set(names)), 'slice')}.")
