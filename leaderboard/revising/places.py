"""Saying which of an organiser's files or tracks a problem is in."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from grading.problems import BadInput, Problem


def placed(where: str, problems: Iterable[Problem]) -> tuple[Problem, ...]:
    """`where` goes before each one's own place: "test set, line 3"."""
    return tuple(replace(each, where=", ".join(filter(None, (where, each.where)))) for each in problems)


@contextmanager
def about(where: str) -> Iterator[None]:
    try:
        yield
    except BadInput as bad:
        raise BadInput(placed(where, bad.problems)) from None
