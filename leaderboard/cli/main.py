"""The entry point: gathers the commands, and turns what people can mend into a message and an exit code."""

import atexit
import gc
import importlib
import pkgutil
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from grading.collector import collect_seldom, collector_paused
from grading.problems import BadInput, BrokenScorer, Unavailable
from leaderboard.cli import commands

if TYPE_CHECKING:
    import typer


def build_app(modules: Sequence[str] = ()) -> "typer.Typer":
    """With the commands of these modules of `commands`, or else of all."""
    import typer

    app = typer.Typer(
        name="proctor",
        help="Leaderboards for question answering: score files, run a site, or submit to one.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )

    @app.callback()
    def options(
        version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
    ) -> None:
        pass

    for name in modules or [module.name for module in pkgutil.iter_modules(commands.__path__)]:
        app.add_typer(importlib.import_module(f"{commands.__name__}.{name}").app)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("proctor-leaderboard"))
        sys.exit()


def main() -> None:
    collect_seldom()
    # Python would otherwise search all that was imported for cycles as it exits.
    atexit.register(gc.freeze)
    try:
        if sys.argv[1:2] == ["score"]:
            _score()
        else:
            build_app()(prog_name="proctor")
    except (BadInput, BrokenScorer, Unavailable) as problem:
        print(problem, file=sys.stderr)
        sys.exit(2)


@collector_paused()
def _score() -> None:
    """Scripts run this many times over, so it starts without importing the other commands."""
    build_app(["score"])(prog_name="proctor")
