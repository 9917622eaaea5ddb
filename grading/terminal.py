"""Progress and warnings, on standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from grading.problems import BadInput, Problem, error


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def show_problems(problems: Iterable[Problem]) -> None:
    for problem in problems:
        tell(f"{problem.severity}: {problem}")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """For a command that reads several files, so that each problem says which one it is in."""
    try:
        yield
    except BadInput as refusal:
        raise BadInput(error(f"{problem.severity}: {path}: {problem}") for problem in refusal.problems) from None


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with the work done and the work in all."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), redirect_stdout=False) as progress:
        task = progress.add_task(escape(description), total=None)
        yield lambda done, total: progress.update(task, completed=done, total=total or None)
