"""The menus from which a sender picks a file's fields, and what a team picked before."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from grading.problems import BadInput
from grading.reading.fields import UNNAMED, Undecided
from grading.reading.records import as_text
from leaderboard.accounts.models import Team
from leaderboard.benchmarks.models import Track


@dataclass(frozen=True)
class Menu:
    """Each option is ROLE=PATH, its label, and whether it is selected. With `is_asked`, the file needs a choice."""

    role: str
    options: list[tuple[str, str, bool]]
    is_asked: bool


def chosen_fields(sent: Iterable[str]) -> list[str]:
    """Without blanks, and cut to a safe size, since choices are stored before a worker validates them."""
    return [as_text(each.strip())[:300] for each in sent if each.strip()][:10]


def asked_by(refusal: BadInput) -> dict[str, Any]:
    """What a job or a check keeps as its `reading` when the file was refused."""
    return {"candidates": list(map(asdict, refusal.candidates))} if isinstance(refusal, Undecided) else {}


def last_choice(team: Team, track: Track) -> list[str]:
    """The fields that the team last chose for this task in this benchmark."""
    recent = team.submissions.filter(track__benchmark=track.benchmark_id, version__scorer_name=_task(track))
    return next(filter(None, recent.values_list("chosen_fields", flat=True)[:20]), [])


def _task(track: Track) -> str:
    return track.edition.version.scorer_name if track.edition else ""


def _label(role: str, path: str, sample: str) -> str:
    return f"{'The unnamed column' if path == UNNAMED else path}: {sample}"


def menus(reading: Mapping[str, Any], chosen: Iterable[str], earlier: Sequence[str]) -> list[Menu]:
    """An earlier choice is preselected if this file has that field. Never "answer", which may hold the labels."""
    chosen = [each for each in chosen if "=" in each]
    offered = {f"{each['role']}={each['path']}": each for each in reading.get("candidates", ())}
    found = []
    for role in sorted({each.partition("=")[0] for each in (*offered, *chosen, *earlier)}):
        asked = {key: _label(**each) for key, each in offered.items() if each["role"] == role}
        others = {key: key.partition("=")[2] for key in (*chosen, *earlier) if key.startswith(f"{role}=")}
        safe = [key for key in earlier if asked and key.casefold() != f"{role}={role}"]
        selected = next((key for key in (*chosen, *safe) if key in (asked or others)), "")
        options = [
            (key, label + " (chosen last time)" * (key in earlier), key == selected)
            for key, label in (asked or others).items()
        ]
        found.append(Menu(role, options, bool(asked)))
    return found
