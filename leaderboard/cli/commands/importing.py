"""`proctor import`."""

import shutil
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from grading.problems import BadInput
from grading.terminal import progress_bar, show_problems, tell
from leaderboard.cli.client.showing import plain
from leaderboard.cli.commands.applying import apply_here
from leaderboard.cli.judge_option import JudgeOption
from leaderboard.cli.site import open_site

app = typer.Typer()


class Official(StrEnum):
    EXAMS = "exams"
    EXPMRC = "expmrc"
    NQ_OPEN = "nq-open"
    SQUAD = "squad-2.0"
    XQUAD = "xquad"


CODABENCH = "codabench"
_PANEL = "With codabench"
_Source = StrEnum("_Source", [*Official, CODABENCH])  # type: ignore[misc]


@app.command("import", rich_help_panel="Run a site")
def import_benchmark(
    name: _Source,
    source: Annotated[
        Path | None,
        typer.Option(
            "--from",
            help="A folder with the official files, to save downloading them. Or the bundle.",
        ),
    ] = None,
    judge: JudgeOption = None,
    with_paragraphs: Annotated[
        bool, typer.Option("--with-paragraphs", help="EXAMS with its retrieved paragraphs.")
    ] = False,
    slug: Annotated[str, typer.Option(help="The benchmark's address.", rich_help_panel=_PANEL)] = "",
    package: Annotated[
        list[str] | None, typer.Option(help="One that its programs need. May be repeated.", rich_help_panel=_PANEL)
    ] = None,
    keep: Annotated[
        Path | None, typer.Option(help="A new folder, for its benchmark.toml.", rich_help_panel=_PANEL)
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only report.", rich_help_panel=_PANEL)] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Replace one that exists.", rich_help_panel=_PANEL)] = False,
) -> None:
    """Create or update an open, public benchmark from its official files, or from a Codabench bundle."""
    if name == CODABENCH:
        if not (source and slug) or judge or with_paragraphs:
            raise BadInput("Give --from BUNDLE and --slug NAME, and neither --judge nor --with-paragraphs.")
        import_codabench(source, slug, package or (), keep, dry_run=dry_run, yes=yes)
        return
    if slug or package or keep or dry_run or yes:
        raise BadInput("--slug, --package, --keep, --dry-run and --yes are only for `proctor import codabench`.")
    open_site()
    from django.conf import settings

    from leaderboard.catalogue.importing import install
    from leaderboard.catalogue.official import official_benchmark

    spec = official_benchmark(
        name.value,
        source=source,
        downloads=settings.DOWNLOADS_DIR,
        judge=judge,
        with_paragraphs=with_paragraphs,
        progress=progress_bar,
    )
    show_problems(dict.fromkeys(warning for track in spec.tracks for warning in track.warnings))
    tell(f"Storing {spec.title}")
    print(*install(spec), sep="\n")


def import_codabench(
    source: Path, slug: str, packages: Sequence[str], keep: Path | None, *, dry_run: bool, yes: bool
) -> None:
    open_site()
    from leaderboard import files
    from leaderboard.benchmarks.models import Benchmark
    from leaderboard.catalogue.applying import apply_folder
    from leaderboard.catalogue.codabench import convert

    with files.scratch_folder() as folder:
        try:
            if keep and keep.exists() and any(keep.iterdir()):
                raise BadInput(f"{keep} is not empty. Give --keep a new folder.")
            report = convert(source, slug, folder, packages)
            if keep:
                shutil.copytree(folder, keep, dirs_exist_ok=True)
        except OSError as fault:
            raise BadInput(f"{fault.filename or source} cannot be used: {fault.strerror}.") from None
        for heading, lines in (("Not carried over:", report.left_out), ("Worth knowing:", report.notes)):
            if lines:
                print(heading, *(f"  {plain(line)}" for line in lines), sep="\n")
        if keep:
            print(f"The converted folder is {keep}. It holds the hidden labels, so keep it private.")
        exists = Benchmark.objects.filter(slug=slug).exists()
        if exists and not (yes or dry_run) and apply_folder(folder, dry_run=True).changes:
            raise BadInput(
                f"The site has a benchmark {slug}, which differs from this bundle. Choose another --slug. Or see with "
                "--dry-run what would change, and replace it with --yes."
            )
        apply_here(folder, dry_run, yes)
    print(*report.advice, sep="\n")
