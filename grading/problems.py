"""What can go wrong, in words for the person who can mend it."""

import errno
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Problem:
    """What is wrong and what to do (`message`), and the place in the file (`where`, such as "line 212")."""

    severity: Literal["error", "warning"]
    message: str
    where: str = ""

    def __str__(self) -> str:
        return f"{self.where[0].upper()}{self.where[1:]}: {self.message}" if self.where else self.message


def error(message: str, where: str = "") -> Problem:
    return Problem("error", message, where)


def warning(message: str, where: str = "") -> Problem:
    return Problem("warning", message, where)


class BadInput(Exception):
    """The input cannot be used, and whoever sent it can mend it. Warnings may come along with the errors."""

    def __init__(self, problems: str | Problem | Iterable[Problem]) -> None:
        if isinstance(problems, str):
            problems = error(problems)
        self.problems = (problems,) if isinstance(problems, Problem) else tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class Unavailable(Exception):
    """This machine lacks something (a judge, a package, a sandbox). The message says what, and how to provide it."""


def lacks_extra(extra: str) -> str:
    """Participants may read this too, so it states a fact and gives no order."""
    return f'Proctor was installed here without its "{extra}" extra (pip install ".[{extra}]").'


class BrokenScorer(Exception):
    """A scorer broke its contract, and only its author can mend that. `particulars` may reveal a label."""

    def __init__(self, scorer: str, fault: str, particulars: str = "") -> None:
        self.summary = f'The scorer "{scorer}" has a fault that its author must mend: {fault}'
        super().__init__(f"{self.summary} {particulars}".strip())


@dataclass(frozen=True)
class Finding:
    """The result of one of `proctor doctor`'s checks. It has `failed` only if the site needs the part that is amiss."""

    status: Literal["ok", "warning", "failed"]
    message: str
    remedy: str = ""


def is_disk_failure(error: BaseException) -> bool:
    """Whether a disk is full or broken, for which no file is to blame."""
    failures = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EROFS, errno.ESTALE, errno.ENOTCONN)
    return isinstance(error, OSError) and error.errno in failures
