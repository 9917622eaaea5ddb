"""Telling a failure of the site's storage from a fault in somebody's file."""

import errno
import logging
from collections.abc import Iterator
from contextlib import contextmanager

from grading.problems import Unavailable, is_disk_failure

log = logging.getLogger(__name__)

_FULL = {errno.ENOSPC, errno.EDQUOT}


class StorageUnavailable(Unavailable):
    """The message is for submitters, and names no path. The cause is for the log."""

    def __init__(self, cause: BaseException) -> None:
        log.warning("Storage failed: %s", cause)
        state = "is full" if getattr(cause, "errno", None) in _FULL else "is not working"
        super().__init__(f"The site's storage {state} just now. The fault is the site's, and it uses no quota.")


class Damaged(Exception):
    """A stored file is not what was stored. The message is for anyone, and `particulars` for the operator."""

    fault = "is damaged"

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name

    def __str__(self) -> str:
        return (
            f"A file that this needs {self.fault} in the site's storage. The fault is the site's, and it uses no "
            "quota. Tell the organisers, so that the site's operator can restore it."
        )

    @property
    def particulars(self) -> str:
        return f"The stored file {self.name} {self.fault}."


class Missing(Damaged, FileNotFoundError):
    fault = "is missing"


@contextmanager
def disk_failures() -> Iterator[None]:
    """Only a full or broken disk becomes `StorageUnavailable`. For blocks that may raise other `OSError`s."""
    try:
        yield
    except OSError as error:
        if is_disk_failure(error):
            raise StorageUnavailable(error) from error
        raise


@contextmanager
def any_failure() -> Iterator[None]:
    """Every `OSError` becomes `StorageUnavailable`. For blocks that touch nothing but storage."""
    try:
        yield
    except OSError as error:
        raise StorageUnavailable(error) from error
