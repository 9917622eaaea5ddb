"""Keeps Python's cycle collector out of bulk parsing."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom() -> None:
    """Modules and parsed records are no garbage, yet by default each few thousand set off a walk of the heap."""
    gc.set_threshold(50_000)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Parsed records hold no cycles, yet each few thousand set off a walk over the whole heap, doubling the time.

    This changes the whole process, so it is for a command or a worker, and never for a request.
    Only the thread that found the collector on turns it off and on again, so it is never left off.
    """
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
