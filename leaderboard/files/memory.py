"""Keeping in a process's memory what is slow to load or work out, within so many bytes."""

import gc
import sys
from collections.abc import Callable, Hashable
from threading import Condition
from types import FunctionType, ModuleType
from typing import Any, TypeVar

from cachetools import RRCache, cached

F = TypeVar("F", bound=Callable[..., Any])

_SAMPLE = 24
_KEY_BYTES = 2048


class Memory:
    """A cache that drops values at random when it is full. A value that is larger than the limit is kept alone.

    If it dropped the oldest, going round slightly more values than fit would miss every time.
    """

    def __init__(self, limit: int) -> None:
        self.values: RRCache[Hashable, Any] = RRCache(limit, getsizeof=lambda v: min(bytes_of(v) + _KEY_BYTES, limit))
        self._guard = Condition()

    def keeps(self, work: F, key: Callable[[Any], Hashable] = lambda argument: argument) -> F:
        """A decorator that caches by the arguments. Threads that want the same value wait for the first."""
        keep: Any = cached(self.values, lambda *arguments: (work, *map(key, arguments)), condition=self._guard)
        return keep(work)

    def get(self, key: Hashable) -> Any:
        with self._guard:
            return self.values.get(key)

    def put(self, key: Hashable, value: object) -> None:
        with self._guard:
            self.values[key] = value


def bytes_of(value: Any, seen: set[int] | None = None) -> int:
    """An estimate. Of a long collection only a sample is weighed, and a value may give its own, as `nbytes`."""
    seen = set() if seen is None else seen
    if id(value) in seen or isinstance(value, type | ModuleType | FunctionType):
        return 0
    seen.add(id(value))
    if type(value) in (str, int, float):
        return sys.getsizeof(value)
    if hasattr(type(value), "nbytes"):
        return int(value.nbytes)
    parts: Any = value if isinstance(value, list | tuple) else gc.get_referents(value)
    # An odd step, since a dictionary's parts are keys and values by turns.
    step = len(parts) // _SAMPLE | 1 if len(parts) > 2 * _SAMPLE else 1
    return sys.getsizeof(value) + step * sum(bytes_of(part, seen) for part in parts[::step])
