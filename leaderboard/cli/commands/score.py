"""`proctor score`: a predictions file against a labelled dataset, with no site."""

import pkgutil
from collections import UserDict
from functools import cached_property
from typing import Any

import typer
from typer.core import TyperGroup

from grading.problems import Unavailable


class _Commands(UserDict[str, Any]):
    """A command for each installed task. Finding them imports NumPy, which other commands should not wait for."""

    def __init__(self) -> None:
        """`UserDict` would set `data`."""

    @cached_property
    def data(self) -> dict[str, Any]:  # type: ignore[override]
        from grading.scorers import scorer_classes

        return {name: _command_of(task) for name, task in scorer_classes().items()}

    def get(self, key: str, default: Any = None) -> Any:
        """Loads no task but the one asked for."""
        from grading.scorers import broken_scorers, scorer_class

        if task := scorer_class(key):
            return _command_of(task)
        if reason := broken_scorers().get(key):
            raise Unavailable(f'The task "{key}" does not load. {reason}')
        return default


def _command_of(task: Any) -> Any:
    from grading.scorers.command import generic_command

    command = typer.main.get_command(pkgutil.resolve_name(task.command) if task.command else generic_command(task))
    command.name = task.name
    return command


class _Tasks(TyperGroup):
    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.commands = _Commands()


app = typer.Typer()
score = typer.Typer(cls=_Tasks, help="Score a predictions file on this machine, with no site.", no_args_is_help=True)
app.add_typer(score, name="score")
