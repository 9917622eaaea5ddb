"""Version 1 of competition.yaml, which is CodaLab's, in the shape of version 2. Unknown keys stay where they are."""

from typing import Any

from leaderboard.catalogue.codabench.keys import Keys

_OF_TASK = ("scoring_program", "reference_data", "ingestion_program", "input_data", "ingestion_only_during_scoring")
_RENAMED = {
    "competition_docker_image": "docker_image",
    "label": "name",
    "start_date": "start",
    "auto_migration": "auto_migrate_to_this_phase",
    "is_scoring_only": "accepts_only_result_submissions",
    "ingestion_program_only_during_scoring": "ingestion_only_during_scoring",
    "sort": "sorting",
    "numeric_format": "precision",
}


def as_version_2(top: Keys) -> dict[str, Any]:
    pages = _rest(top.part("html"))
    found = {"terms": pages.pop("terms", None), "registration_auto_approve": not top.flag("has_registration", True)}
    found["pages"] = [{"title": title.replace("_", " ").capitalize(), "file": file} for title, file in pages.items()]
    given = top.part("phases")
    phases = [given.part(key) for key in given]
    # A parallel parent only groups other phases, and has no task of its own.
    phases = [each for each in phases if not each.flag("is_parallel_parent")]
    found |= _phases_and_tasks(sorted(phases, key=lambda each: each.number("phasenumber", 0)), top.take("end_date", ""))
    best = [each.pop("force_best_submission_to_leaderboard", False) for each in found["phases"]]
    rule = "Force_Best" if any(best) else "Force_Last" if top.flag("force_submission_to_leaderboard") else "Add"
    found["leaderboards"] = [_board(top.part("leaderboard")) | {"submission_rule": rule}]
    return _renamed(_rest(top)) | found


def _phases_and_tasks(given: list[Keys], end: Any) -> dict[str, Any]:
    """CodaLab has no tasks, so organisers gave each one a phase, all with one start."""
    phases: dict[Any, dict[str, Any]] = {}
    tasks = []
    for index, keys in enumerate(given):
        start, rest = keys.moment("start_date"), _renamed(_rest(keys))
        if rest.get("leaderboard_management_mode") in ("default", "hide_results"):
            rest["hide_output"] = rest.pop("leaderboard_management_mode") == "hide_results"
        task = {"index": index, "name": rest.get("name")} | {key: rest.pop(key) for key in _OF_TASK if key in rest}
        phase = phases.setdefault(start, rest | {"start": start, "tasks": []})
        phase["tasks"].append(index)
        # What differs from the first of them is left on the task, where it is reported.
        tasks.append({key: value for key, value in rest.items() if phase.get(key) != value} | task)
    ordered = list(phases.values())
    if ordered:
        ordered[-1]["end"] = end
    return {"phases": ordered, "tasks": tasks}


def _board(board: Keys) -> dict[str, Any]:
    """CodaLab's several leaderboards become one."""
    given = board.part("columns")
    ranked = sorted(((key, given.part(key)) for key in given), key=lambda each: each[1].number("rank", 1))
    columns, computed = [], [key for key, column in ranked if "computed" in column]
    for key, column in (each for each in ranked if each[0] not in computed):
        column.take("leaderboard", "")
        group = column.part("column_group").text("label", "")
        title = ": ".join(filter(None, [group, column.text("label", key)]))
        columns.append({"key": key, "title": title} | _renamed(_rest(column)))
    names = list(board.part("leaderboards"))
    board.take("column_groups", "")
    lost = {"separate_boards": names if names[1:] else [], "computed_columns": computed}
    return lost | _rest(board) | {"columns": columns}


def _rest(keys: Keys) -> dict[str, Any]:
    return dict(keys.unread)


def _renamed(given: dict[str, Any]) -> dict[str, Any]:
    return {_RENAMED.get(key, key): value for key, value in given.items()}
