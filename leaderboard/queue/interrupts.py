"""Ending a job that does not end by itself. A worker process performs its jobs in its main thread."""

import faulthandler
import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

EXIT_AFTER_SECONDS = 10
_SIGNAL = signal.SIGVTALRM
_TICK_SECONDS = 0.05


class Interrupted(BaseException):
    """Not an `Exception`, so that no scorer takes it for an error of its own."""


class Interrupter:
    """For one job. It does nothing unless `enabled`, which is only for a process that is a worker and nothing else."""

    enabled = False

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._armed = self._wanted = self._raised = False

    @contextmanager
    def armed(self, seconds: float) -> Iterator[None]:
        """If the block outlasts `seconds` and cannot be interrupted, the process logs its stack and exits."""
        if not self.enabled:
            yield
            return
        signal.signal(_SIGNAL, self._on_signal)
        # A slow regular expression holds the GIL except while a signal is handled. The ticks let the lease be renewed.
        signal.setitimer(signal.ITIMER_VIRTUAL, _TICK_SECONDS, _TICK_SECONDS)
        _exit_after(seconds + EXIT_AFTER_SECONDS)
        self._armed = True
        try:
            yield
        finally:
            self._raised = True
            with self._guard:
                self._armed = False
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
                faulthandler.cancel_dump_traceback_later()

    def interrupt(self) -> None:
        """From another thread. Call it again until the block has ended: `Interrupted` is raised at most once."""
        with self._guard:
            if not self._armed:
                return
            if not self._wanted:
                _exit_after(EXIT_AFTER_SECONDS)
            self._wanted = True
            signal.pthread_kill(threading.main_thread().ident or 0, _SIGNAL)

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        if self._wanted and not self._raised and _may_interrupt(frame):
            self._raised = True
            raise Interrupted


def _may_interrupt(frame: FrameType | None) -> bool:
    """Not in an import: a package that is left half imported, such as torch, would fail every later job."""
    sources = [each.f_code.co_filename for each, _ in traceback.walk_stack(frame)]
    return __file__ not in sources and not any(source.startswith("<frozen importlib") for source in sources)


def _exit_after(seconds: float) -> None:
    # Its timer is a thread in C, which runs even when nothing in Python can.
    faulthandler.dump_traceback_later(seconds, file=2, exit=True)
