"""A competition's phases, as tracks. Where a phase has several tasks, each is a track's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from math import ceil
from pathlib import PurePosixPath
from typing import Any

from grading.problems import BadInput
from grading.reading.report import quote
from leaderboard.catalogue.codabench.bundle import Bundle, Tree
from leaderboard.catalogue.codabench.columns import entry_fields_of, listing_of, metrics_of
from leaderboard.catalogue.codabench.keys import Keys
from leaderboard.catalogue.codabench.tasks import MOST_TASKS, Tasks
from leaderboard.web.formatting import in_utc
from leaderboard.web.html_pages import as_markdown

MOST_PHASES = 30
STAND_IN_QUOTA = 100
_LONGEST_SCORING = 120
_WEEK = 7 * 24 * 60
_NEVER = 2200
_KITS = {"starting_kit": "Starting kit", "public_data": "Public data"}


@dataclass(frozen=True)
class _Phase:
    """`rules` are keys of benchmark.toml, and `kits` all that participants can download by now."""

    keys: Keys
    tasks: list[int]
    rules: dict[str, Any]
    kits: list[Tree]


def tracks_of(bundle: Bundle, top: Keys, packages: Sequence[str]) -> dict[str, Any]:
    """The keys `defaults`, `tracks` and `files` of benchmark.toml."""
    tasks, board = Tasks(bundle, top, packages), top.parts("leaderboards", 50, required=True)[0]
    # These only name the board inside Codabench. Taking them keeps them out of the report.
    board.take("key", "")
    board.take("index", 0)
    approval = not top.flag("registration_auto_approve")
    defaults = {"task": "program", "codabench": True, "needs_approval": approval} | listing_of(bundle, board)
    defaults |= {"scores_at_close": board.flag("hidden")} | metrics_of(bundle, board)
    defaults |= {"entry_fields": fields} if (fields := entry_fields_of(bundle, top.part("fact_sheet"))) else {}
    given = sorted(top.parts("phases", MOST_PHASES, required=True), key=lambda each: each.number("index", 0))
    phases, kits, hosted = [], list[Tree](), dict[str, dict[str, Any]]()
    for keys, dates in zip(given, _dates(given), strict=True):
        indexes = list(dict.fromkeys(keys.numbers("tasks")))
        if odd := set(indexes) - tasks.by_index.keys():
            raise keys.fault("tasks", f"No task has the index {min(odd)}.")
        rules = _names(bundle, keys) | dates | _rules(bundle, keys)
        kits = [*_host(bundle, keys, rules, hosted), *kits]
        phases.append(_Phase(keys, indexes, rules, kits))
    if sum(len(each.tasks) for each in phases) > MOST_TASKS:
        raise top.fault("phases", f"Together they have more than {MOST_TASKS} tasks, which is the limit.")
    tracks = list(_tracks(bundle, tasks, phases, board))
    for file in hosted.values():
        file |= {"opens_with": f"{tracks[0]['slug']}@{file['opens_with']}", "admitted_only": approval}
    return {"files": list(hosted.values()), "defaults": defaults, "tracks": tracks}


def _names(bundle: Bundle, phase: Keys) -> dict[str, Any]:
    title = phase.line("name", 100)
    return {"slug": bundle.slug("phase", title.lower().removesuffix(" phase")), "title": title}


def _dates(phases: list[Keys]) -> Iterator[dict[str, datetime]]:
    starts = [each.moment("start") for each in phases]
    for phase, opens, following in zip(phases, starts, [*starts[1:], None], strict=True):
        closes = phase.moment("end") or following
        if opens and closes and closes <= opens:
            raise phase.fault("end", f"The phase must end after it starts, at {in_utc(opens)}.")
        if phase is not phases[-1] and (not closes or (following and following < closes)):
            raise phase.fault("end", "The phase must end before the next one starts.")
        # Organisers write a year such as 9999 for a phase that never ends.
        dates = {"opens": opens, "closes": closes if closes and closes.year < _NEVER else None}
        yield {key: value for key, value in dates.items() if value}


def _rules(bundle: Bundle, phase: Keys) -> dict[str, Any]:
    daily, total = phase.number("max_submissions_per_day", 5), phase.number("max_submissions", 100)
    if not (daily or total):
        daily = STAND_IN_QUOTA
        bundle.notes.append(f"{phase.place} has no quota, and hidden labels need one: it is {daily} a day.")
    if (seconds := phase.number("execution_time_limit", 600) or 600) % 60:
        bundle.notes.append(f"The time limit of {seconds:,} seconds is rounded up to whole minutes.")
    if (minutes := ceil(seconds / 60)) > _LONGEST_SCORING:
        bundle.notes.append(f"A scoring program has at most {_LONGEST_SCORING} minutes, and code at most a week.")
    rules = {"daily_quota": daily or "none", "total_quota": total or "none", "run_minutes": min(minutes, _WEEK)}
    if phase.flag("hide_output"):
        bundle.notes.append(f"{phase.place} hides its output, so its scores are shown only at its close.")
        rules["scores_at_close"] = True
    # A scoring program's output is always hidden here, so this key is only read to keep it out of the report.
    phase.flag("hide_score_output")
    return rules


def _host(bundle: Bundle, phase: Keys, rules: dict[str, Any], hosted: dict[str, dict[str, Any]]) -> Iterator[Tree]:
    """Adds the phase's downloads to `hosted`, and gives what they hold. Each opens with the first phase that has it."""
    for key, what in _KITS.items():
        if not (name := bundle.optional(phase, key)) or name in hosted:
            continue
        packed = bundle.file(name)
        try:
            yield (tree := bundle.tree(name))
        except BadInput as bad:
            if not packed:
                raise
            bundle.notes.append(f"{quote(name)} is offered as it is, unread. {bad.problems[0].message}")
        ending = "".join(PurePosixPath(name).suffixes[-2:])[-12:] if packed else ".zip"
        target = "files/" + bundle.slug("file", f"{rules['slug'][:25]} {what}") + ending
        path = bundle.write(target, packed) if packed else bundle.write_zip(target, tree)
        hosted[name] = {"path": path, "description": f"{what} of {rules['title']}", "opens_with": rules["slug"]}


def _tracks(bundle: Bundle, tasks: Tasks, phases: list[_Phase], board: Keys) -> Iterator[dict[str, Any]]:
    if (count := max(len(each.tasks) for each in phases)) > 1:
        bundle.notes.append(
            f"A phase has {count} tasks, so there are {count} tracks: the first has each phase's first task, and so "
            "on. Each is entered and ranked by itself, with its own quota."
        )
    for place in range(count):
        own = [(each, each.tasks[place]) for each in phases if place < len(each.tasks)]
        task = tasks.by_index[own[0][1]]
        title = task.line("name", 200, f"Task {place + 1}") if count > 1 else board.line("title", 200, "Results")
        tables, before = [], dict[str, Any]()
        for phase, index in own:
            data = _data(tasks, phase, index)
            # A phase that names no data follows the one before it, through later corrections too.
            tables.append(_table(bundle, tasks.by_index[index], phase, data, before) | (data if data != before else {}))
            before = data
        yield {"slug": bundle.slug("track", title) if count > 1 else "main", "title": title, "phases": tables}


def _data(tasks: Tasks, phase: _Phase, index: int) -> dict[str, Any]:
    # Both are read, so that neither is reported as left out.
    hidden = phase.keys.flag("hide_output") | phase.keys.flag("hide_prediction_output")
    takes_code = not phase.keys.flag("accepts_only_result_submissions")
    return tasks.data_of(index, phase.kits, takes_code=takes_code, shows_runs=not hidden)


def _table(bundle: Bundle, task: Keys, phase: _Phase, data: dict[str, Any], before: dict[str, Any]) -> dict[str, Any]:
    own, about = phase.keys.text("description", ""), task.text("description", "")
    of_task = ": ".join(filter(None, [task.line("name", 200, ""), about if about != own else ""]))
    table = phase.rules | {"description": as_markdown(f"{own}\n\n{of_task}".strip())}
    table |= {"accepts_bundles": "ingestion" in data}
    if phase.keys.flag("auto_migrate_to_this_phase") and before:
        table |= {"carries_bundles": "ingestion" in data}
        where = phase.keys.where("auto_migrate_to_this_phase")
        bundle.left_out.append(f"{where}, for result files. Only code is carried into the next phase.")
    return table | {"minutes": min(phase.rules["run_minutes"], _LONGEST_SCORING)}
