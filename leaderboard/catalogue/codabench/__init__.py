"""A Codabench competition's bundle, converted to a folder with a benchmark.toml. Nothing in it is run here."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tomlkit
from django.conf import settings
from django.utils import timezone

from grading.bundles.requirements import read_requirements
from grading.problems import BadInput
from grading.reading.report import quote
from leaderboard import files
from leaderboard.catalogue.codabench.bundle import Bundle
from leaderboard.catalogue.codabench.codalab import as_version_2
from leaderboard.catalogue.codabench.keys import LARGEST, NAME, Keys, load
from leaderboard.catalogue.codabench.phases import tracks_of
from leaderboard.catalogue.codabench.texts import texts_of
from leaderboard.web.formatting import in_utc

_NO_DETAILS = "No page that a program writes is shown."
_REASONS = {
    "docker_image": (
        "No Docker image can be used. Programs run on this site's Python, with NumPy and SciPy, and with scikit-learn, "
        "pandas, matplotlib, Pillow, numba and psutil if they import them. Give other packages with --package, or in "
        "the console's form."
    ),
    "queue": "Everything runs on this site's workers.",
    "enable_detailed_results": _NO_DETAILS,
    "show_detailed_results_in_submission_panel": _NO_DETAILS,
    "show_detailed_results_in_leaderboard": _NO_DETAILS,
    "forum_enabled": "There is no forum. Organisers can make announcements.",
    "make_programs_available": "To share the programs, add them to the benchmark's files.",
    "input_data": "Only an ingestion program reads it, and this task runs none. It takes results, and no code.",
    "computed_columns": "CodaLab's average of ranks is not computed.",
    "auto_run_submissions": "Every entry is graded at once.",
}
# Proctor has none of these, so a bundle that switches one off loses nothing.
_OFF_HERE = ("is_public", "enable_detailed_results", "forum_enabled", "make_programs_available")


@dataclass(frozen=True)
class Report:
    """`notes` are on what was carried over with a difference, and `advice` says how to try it."""

    left_out: list[str]
    notes: list[str]
    advice: list[str]


def convert(source: Path, slug: str, target: Path, packages: Sequence[str] = ()) -> Report:
    """`source` is a folder or an archive, and `target` an empty folder. Raises `BadInput`."""
    packages = checked_packages(packages)
    if not re.fullmatch(r"[\w-]{1,50}", slug, re.ASCII):
        raise BadInput(f"{quote(slug)} is not a slug, which has at most 50 letters, digits, hyphens and underscores.")
    with files.scratch_folder() as scratch:
        bundle = Bundle(source, target, scratch, settings.LIMITS)
        top = _competition(bundle)
        table: dict[str, Any] = {"slug": slug} | texts_of(bundle, top) | tracks_of(bundle, top, packages)
    bundle.write("benchmark.toml", tomlkit.dumps(table))
    keys = [
        f"{where} ({quote(value)}). {_REASONS.get(key, '')}".strip()
        for key, where, value in top.left_over()
        if not (key in _OFF_HERE and value == "False")
    ]
    keys += [] if "docker_image" in top else [f"Codabench's default image. {_REASONS['docker_image']}"]
    unused = [f"Files that were not used: {', '.join(names)}."] if (names := list(bundle.unused())) else []
    left_out = list(dict.fromkeys([*keys, *bundle.left_out, *unused]))
    return Report(left_out, list(dict.fromkeys(bundle.notes)), list(_advice(slug, table["tracks"][0])))


def checked_packages(lines: Sequence[str]) -> list[str]:
    try:
        return list(read_requirements("\n".join(lines).encode(errors="replace")))
    except BadInput as bad:
        raise BadInput(replace(each, where="packages") for each in bad.problems) from None


def _competition(bundle: Bundle) -> Keys:
    path = bundle.file(NAME)
    assert path
    with path.open("rb") as content:
        top = Keys(load(content.read(LARGEST + 1)))
    if (version := top.text("version", "2" if "tasks" in top else "1")) in ("1", "1.5"):
        bundle.notes.append("This is a CodaLab bundle, of version 1. The report names its keys as version 2 does.")
        return Keys(as_version_2(top))
    if version not in ("2", "2.0"):
        raise top.fault("version", f"{quote(version)} is not 1 or 2.")
    return top


def _advice(slug: str, track: dict[str, Any]) -> Iterator[str]:
    now, phases = timezone.now(), track["phases"]
    running = (each for each in phases if each.get("opens", now) <= now and not each.get("closes", now) < now)
    if not (phase := next(running, None)):
        coming = [each["opens"] for each in phases if each.get("opens", now) > now]
        when = f"The next opens at {in_utc(coming[0])}" if coming else "All its dates have passed"
        yield f"No phase is open to participants now. {when}. Change the dates under Phases in the console."
    yield (
        "Organisers are bound by neither dates nor quotas. To try a sample submission, use the Submit page of its "
        f"phase, or: proctor submit FILE --to {slug}/{track['slug']} --phase {(phase or phases[0])['slug']} --wait"
    )
