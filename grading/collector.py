"""Keeps Python's cycle collector out of bulk parsing."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom() -> None:
    """By default the collector runs every 700 new objects, which slows importing and parsing and frees little."""
    gc.set_threshold(50_000)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Parsed records hold no cycles, so collecting while a file is parsed only doubles the time.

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
