"""`proctor apply` and `proctor pull`."""

import re
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from grading.problems import BadInput
from grading.terminal import progress_bar, tell
from leaderboard.cli.client.plans import conclude, show_plan
from leaderboard.cli.client.showing import Answer, plain, problems_in
from leaderboard.cli.site import needing_database, open_site

app = typer.Typer()
PANEL = "Organise"
Remote = Annotated[
    bool, typer.Option("--remote", help="On the site at PROCTOR_URL, with an organiser's PROCTOR_TOKEN.")
]
_PAUSE_SECONDS = 0.5


@app.command(rich_help_panel=PANEL)
def apply(
    folder: Annotated[Path, typer.Argument(help="It has a benchmark.toml.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")] = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Even if entries are dropped, or something hidden is shown.")
    ] = False,
    remote: Remote = False,
) -> None:
    """Make the site match a benchmark's folder, and wait until its tracks are ready."""
    (_apply_there if remote else apply_here)(folder, dry_run, yes)


@app.command(rich_help_panel=PANEL)
def pull(
    benchmark: str,
    folder: Path,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the folder's files of the same names.")
    ] = False,
    remote: Remote = False,
) -> None:
    """Write a benchmark as a folder that `proctor apply` takes. It holds the hidden labels."""
    from leaderboard.catalogue.file.unpacking import write_folder
    from leaderboard.cli.client.connection import Connection

    try:
        if remote:
            with Connection().download(f"{_route(benchmark)}/folder") as (_, pieces):
                written = write_folder(pieces, folder, overwrite=overwrite)
        else:
            written = write_folder(_zipped_here(benchmark), folder, overwrite=overwrite)
    except OSError as fault:
        raise BadInput(f"{fault.filename or folder} cannot be written: {fault.strerror}.") from None
    print(f"Wrote {folder / 'benchmark.toml'} and what it names: {len(written):,} in all.")
    tell("The folder holds the test sets with their labels, and any private share's secret. Keep it private.")


def apply_here(folder: Path, dry_run: bool = False, yes: bool = False) -> None:
    open_site()
    from leaderboard.benchmarks.models import Benchmark
    from leaderboard.catalogue.applying import apply_folder
    from leaderboard.catalogue.readiness import readiness, stand_in

    def look() -> Answer:
        while stand_in(plan.benchmark):
            say(readiness(plan.benchmark).waiting)
        return asdict(readiness(plan.benchmark))

    with needing_database():
        plan, say = apply_folder(folder, dry_run=dry_run, yes=yes), _Sayer()
        show_plan(asdict(plan))
        if plan.applied:
            _wait(look, say)
        conclude(asdict(plan), dry_run)
        if plan.applied and plan.changes and Benchmark.objects.filter(slug=plan.benchmark, organisers=None).exists():
            print(f"It has no organiser yet. To let someone manage it: proctor appoint NAME {plan.benchmark}")


def _apply_there(path: Path, dry_run: bool, yes: bool) -> None:
    from leaderboard.catalogue.file.folders import Folder
    from leaderboard.cli.client.connection import Connection

    folder, site, say = Folder(path), Connection(), _Sayer()
    route = f"{_route(folder.top.take('slug', str))}/apply"
    with tempfile.TemporaryDirectory() as scratch:
        folder.pack(archive := Path(scratch, "folder.zip"))
        with progress_bar("Sending") as progress:
            answer = site.upload(route, archive, {"dry_run": dry_run, "yes": yes}, progress)
    route = f"/applications/{answer['id']}"
    while answer["plan"] is None and answer["status"] not in ("failed", "cancelled"):
        say(answer["waiting"])
        time.sleep(_PAUSE_SECONDS)
        answer = site.get(route)
    if answer["plan"] is None:
        raise BadInput(problems_in(answer))
    show_plan(answer["plan"])
    if answer["plan"]["applied"]:
        _wait(lambda: site.get(route), say)
    conclude(answer["plan"], dry_run)


class _Sayer:
    """Prints each thing that is waited for once, however its count of submissions changes."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def __call__(self, lines: Iterable[str]) -> None:
        for line in lines:
            if (kind := re.sub(r"[\d,]+ submissions?", "", line)) not in self._said:
                self._said.add(kind)
                tell(plain(line))


def _wait(look: Callable[[], Answer], say: _Sayer) -> None:
    while (state := look())["waiting"]:
        say(state["waiting"])
        time.sleep(_PAUSE_SECONDS)
    if state["stuck"]:
        raise BadInput(
            "\n".join(["The rest is applied, but not every board has switched.", *map(plain, state["stuck"])])
        )


def _zipped_here(slug: str) -> Iterable[bytes]:
    open_site()
    from leaderboard.benchmarks.models import Benchmark
    from leaderboard.catalogue.file.writing import zipped

    if (found := Benchmark.objects.filter(slug=slug).first()) is None:
        known = ", ".join(Benchmark.objects.values_list("slug", flat=True)) or "none"
        raise BadInput(f'There is no benchmark "{slug}". This site has: {known}.')
    return zipped(found, for_operator=True)


def _route(slug: str) -> str:
    if not re.fullmatch(r"[\w-]{1,50}", slug, re.ASCII):
        raise BadInput(f'"{plain(slug)}" is not a slug, which has at most 50 letters, digits, hyphens and underscores.')
    return f"/benchmarks/{slug}"
