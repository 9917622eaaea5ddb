"""The scorers, found by name."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from grading.problems import Unavailable
from grading.scorers.base import Scorer

REPORTED = "reported"
"""In the place of a task's name, for a board of scores that were measured elsewhere."""


@cache
def scorer_classes() -> Mapping[str, type[Scorer]]:
    """Proctor's own scorers, and those of every installed package."""
    found = (entry.load() for entry in entry_points(group="proctor.scorers"))
    return {scorer.name: scorer for scorer in sorted(found, key=lambda scorer: scorer.name)}


def scorer_class(name: str) -> type[Scorer] | None:
    """Imports only that scorer, if its entry point has its name."""
    found = (entry.load() for entry in entry_points(group="proctor.scorers", name=name))
    return next((scorer for scorer in found if scorer.name == name), None) or scorer_classes().get(name)


def get_scorer(name: str, settings: Mapping[str, Any] | None = None) -> Scorer:
    if name == REPORTED:
        from grading.scorers.reported import ReportedScorer

        return ReportedScorer(settings)
    classes = scorer_classes()
    if name not in classes:
        raise Unavailable(f'The scorer "{name}" is not installed here. Install the package that provides it.')
    return classes[name](settings)


def stored_scorer(name: str, settings: Mapping[str, Any]) -> Scorer:
    """The scorer of a stored edition, whose settings may be older than some of its options."""
    options = get_scorer(name, settings).options
    return get_scorer(name, {each.key: each.earlier for each in options if each.earlier is not None} | dict(settings))
