"""The `--judge` of the commands that store a judge's name for workers to load."""

import os
from typing import Annotated

import typer

from grading.endpoints.models import find_model, is_remote
from grading.judge.bem.checkpoints import from_anywhere
from grading.problems import warning
from grading.terminal import show_problems


def _for_workers(typed: str | None) -> str | None:
    if not typed or not typed.strip():
        return None
    if is_remote(typed.strip()):
        name = find_model(typed.strip()).name
        show_problems([warning("Nothing is sent to this judge until an organiser allows it, in the track's console.")])
        return name
    name = from_anywhere(typed.strip())
    if name.startswith("/") and not os.path.isdir(name):  # noqa: PTH112 (Path.is_dir may raise)
        show_problems([warning(f"There is no folder {name}. Until a judge is there, the board ranks by exact match.")])
    return name


JudgeOption = Annotated[
    str | None,
    typer.Option(callback=_for_workers, help="The judge: a hub name, a folder, endpoint:NAME/MODEL, or none."),
]
