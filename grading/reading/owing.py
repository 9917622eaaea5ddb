"""Which questions a file must answer, where an entry may leave whole slices out."""

from collections.abc import Callable, Collection, Container, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Rule = Callable[[Collection[str]], Container[str]]
"""From the ids that a file answers, to all those that it should then answer."""

# Not a parameter, since it must pass through a plug-in's own `read_predictions`.
_rule: ContextVar[Rule | None] = ContextVar("rule", default=None)


@contextmanager
def owing(rule: Rule | None) -> Iterator[None]:
    token = _rule.set(rule)
    try:
        yield
    finally:
        _rule.reset(token)


def still_owed(ids: Collection[str], answered: Collection[str]) -> Collection[str]:
    """Those of the `ids` that a file with these answers should answer. Outside `owing`, all of them."""
    if (rule := _rule.get()) is None:
        return ids
    owed = rule(answered)
    return [key for key in ids if key in owed]
