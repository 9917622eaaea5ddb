"""The scorers, found by name."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from grading.problems import Unavailable
from grading.scorers.base import Scorer

REPORTED = "reported"
"""In the place of a task's name, for a board of scores that were measured elsewhere."""


@cache
def scorer_classes() -> Mapping[str, type[Scorer]]:
    """Proctor's own scorers, and those of every installed package. One that does not load is left out."""
    return {scorer.name: scorer for scorer in sorted(_loaded(_entries()), key=lambda scorer: scorer.name)}


def scorer_class(name: str) -> type[Scorer] | None:
    """Imports only that scorer, if its entry point has its name."""
    found = _loaded(entry for entry in _entries() if entry.name == name)
    return next((scorer for scorer in found if scorer.name == name), None) or scorer_classes().get(name)


def broken_scorers() -> dict[str, str]:
    """The name of each entry point that does not load, with the reason."""
    tried = {entry.name: _load(entry) for entry in _entries()}
    return {name: f"{type(each).__name__}: {each}" for name, each in tried.items() if isinstance(each, Exception)}


def _entries() -> Iterable[EntryPoint]:
    return entry_points(group="proctor.scorers")


def _loaded(entries: Iterable[EntryPoint]) -> Iterator[type[Scorer]]:
    return (each for each in map(_load, entries) if not isinstance(each, Exception))


def _load(entry: EntryPoint) -> type[Scorer] | Exception:
    try:
        scorer = entry.load()
    except Exception as error:  # A plug-in's module may raise anything, and must not take the other tasks down.
        return error
    if isinstance(scorer, type) and issubclass(scorer, Scorer) and hasattr(scorer, "name"):
        return scorer
    return TypeError(f"{entry.value} is not a Scorer with a name")


def get_scorer(name: str, settings: Mapping[str, Any] | None = None) -> Scorer:
    if name == REPORTED:
        from grading.scorers.reported import ReportedScorer

        return ReportedScorer(settings)
    classes = scorer_classes()
    if name not in classes:
        if name in broken_scorers():
            raise Unavailable(f'The scorer "{name}" does not load here. `proctor doctor tasks` says why.')
        raise Unavailable(f'The scorer "{name}" is not installed here. Install the package that provides it.')
    return classes[name](settings)


def stored_scorer(name: str, settings: Mapping[str, Any]) -> Scorer:
    """The scorer of a stored edition, whose settings may be older than some of its options."""
    options = get_scorer(name, settings).options
    return get_scorer(name, {each.key: each.earlier for each in options if each.earlier is not None} | dict(settings))
