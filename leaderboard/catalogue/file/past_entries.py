"""The entries of a board of reported scores, as a table in a benchmark's folder."""

from datetime import date
from typing import Any, Literal

from leaderboard.benchmarks.models import Edition
from leaderboard.catalogue.file.folders import Folder
from leaderboard.catalogue.file.tables import Table
from leaderboard.catalogue.past_boards import Choices, is_past
from leaderboard.catalogue.past_columns import read_past_table, score_role
from leaderboard.catalogue.specs import PastSpec
from leaderboard.revising.places import about
from leaderboard.submissions.visibility import published

KEY = "past_entries"
_CHOICES: dict[str, Any] = {
    "order": Literal["day", "month"],
    "columns": dict[str, str],
    "undated": date,
    "board": str,
    "twins": bool,
}


def past_entries_in(track: Table, folder: Folder) -> PastSpec | None:
    """Named by a path, or by a table with "file" and the choices that the console's preview offers."""
    if not (given := track.values.get(KEY)):
        return None
    table = track.table(KEY) if isinstance(given, dict) else Table({"file": given}, f"{track.where}, {KEY}")
    path = folder.path(table.allow(["file", *_CHOICES]), "file")
    choices = Choices(**{key: table.take(key, kind) for key, kind in _CHOICES.items() if key in table})
    if choices.undated and not is_past(choices.undated):
        raise table.refusal("undated", "Give a day between 1990 and today.")
    name = str(path.relative_to(folder.root))
    with about(f"in {name}"):
        return PastSpec(name, read_past_table(path), choices)


def rows_of(edition: Edition) -> list[dict[str, Any]]:
    """Its published entries, under headings and in forms that are read back as they are."""
    listed = edition.evaluations.filter(published("submission__")).order_by("submission")
    rows = []
    for evaluation in listed.select_related("submission__system", "submission__team"):
        entry, system, scores = evaluation.submission, evaluation.submission.system, evaluation.scores
        row = {"date": entry.created_at.date().isoformat(), "name": system.name, "team": entry.team.name}
        row |= {"organisation": system.organisation, "paper": system.paper_url, "code": system.code_url}
        flags = {"ensemble": system.ensemble, "trained on dev": entry.trained_on_dev, "human": False}
        answers = {each.name: system.field_values.get(each.key) for each in edition.track.asked_fields}
        figures = {
            score_role(each): f"{scores[each.key]['value']}{'%' * each.in_percent}"
            for each in edition.score_metrics
            if each.key in scores
        }
        rows.append({**row, **figures, **flags, "training data": system.training_data, **answers})
    return sorted(rows, key=lambda row: (row["date"], row["name"], row["team"]))
