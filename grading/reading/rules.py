"""Which rules a file is read by: today's, or those of release 0.1, for an entry that it accepted."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Not a parameter, since it must reach the helpers that a plug-in calls, such as `as_number`.
_current = ContextVar("current_rules", default=True)
current_rules = _current.get
"""False only inside `first_rules`. Check it before any rule that refuses, or reads otherwise, a file that 0.1 took."""


@contextmanager
def first_rules() -> Iterator[None]:
    token = _current.set(False)
    try:
        yield
    finally:
        _current.reset(token)
