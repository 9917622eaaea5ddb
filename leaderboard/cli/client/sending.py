"""Sending a file to a track, and following what becomes of it."""

import stat
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from time import monotonic, sleep
from typing import Any

from rich.console import Console
from rich.markup import escape
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from grading.limits import describe_size
from grading.problems import BadInput, error
from grading.terminal import progress_bar, tell
from leaderboard.cli.client.connection import Connection
from leaderboard.cli.client.showing import Answer, describe_status, plain

_ENDINGS = {".gz", ".bz2", ".xz", ".tgz", ".zip", ".tar", ".json", ".jsonl", ".csv", ".tsv", ".txt", ".toml"}


def require_file(file: Path) -> None:
    try:
        if file.is_dir():
            raise BadInput(f"{file} is a folder. Send a file; `proctor bundle pack` makes one of a model's folder.")
        if not stat.S_ISREG(file.stat().st_mode):
            raise BadInput(f"{file} is a pipe or a device, which a retry could not read again. Save it as a file.")
        file.open("rb").close()
    except OSError as error:
        raise BadInput(f"{file} cannot be read: {error.strerror}.") from None


def default_name(file: Path) -> str:
    """The file's name without its endings, or its folder's where the file is a bare bundle.toml."""
    named = file.resolve().parent if file.name == "bundle.toml" else file
    while named.suffix.lower() in _ENDINGS:
        named = named.with_suffix("")
    return plain(named.name).strip()[:100] or "Unnamed system"


def answers_for(tracks: Mapping[str, Answer], declared: Sequence[str]) -> dict[str, dict[str, str]]:
    """Each track's share of the KEY=VALUE pairs, as fields of its form. They are checked before any upload."""
    from leaderboard.benchmarks.entry_fields import definitions, read_values

    if bare := [each for each in declared if "=" not in each]:
        raise BadInput(f'--declare takes KEY=VALUE, such as parameters=7B, and not "{plain(bare[0])}".')
    typed = {key.strip(): value for key, _, value in (plain(each).partition("=") for each in declared)}
    asked = {route: definitions(track.get("entry_fields", [])) for route, track in tracks.items()}
    elsewhere = {field.key for fields in asked.values() for field in fields}
    for fields in asked.values():
        others = elsewhere - {field.key for field in fields}
        try:
            read_values(fields, {key: value for key, value in typed.items() if key not in others})
        except BadInput as refusal:
            said = [each.message for each in refusal.problems]
            if how := " ".join(f"--declare {field.key}=…" for field in fields):
                said.append(f"Nothing was sent. It takes: {how}")
            raise BadInput(error(plain(line)) for line in said) from None
    return {route: {f.name: typed[f.key] for f in fields if f.key in typed} for route, fields in asked.items()}


def send(site: Connection, route: str, track: Answer, file: Path, fields: Mapping[str, Any], key: str = "") -> Answer:
    size, limit = file.stat().st_size, track["limits"]["upload_bytes"]
    if size > limit:
        raise BadInput(f"The file is too large: it has {describe_size(size)}, and the limit is {describe_size(limit)}.")
    with progress_bar(f"Uploading {plain(file.name)} ({describe_size(size)})") as progress:
        return site.upload(route, file, fields, progress, key)


def follow_submission(site: Connection, submission: Answer, timeout: float | None) -> Answer:
    """Until it ends, or waits for something that the site lacks, which may take days."""
    route = f"/submissions/{submission['id']}"
    return _follow(site, route, submission, describe_status, timeout)


def follow_check(site: Connection, check: Answer) -> Answer:
    if "ok" in check:
        return check
    return _follow(site, f"/checks/{check['id']}", check, lambda answer: answer["status"], None)


def is_under_way(answer: Answer) -> bool:
    return answer.get("status") in ("queued", "running")


def _follow(
    site: Connection, route: str, answer: Answer, describe: Callable[[Answer], str], timeout: float | None
) -> Answer:
    console, started, said = Console(stderr=True), monotonic(), ""
    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=None)
        while is_under_way(answer):
            waited, state = monotonic() - started, describe(answer).capitalize()
            if timeout is not None and waited >= timeout:
                break
            if state != said and not console.is_terminal:
                tell(said := state)
            done = answer["progress"]
            bar.update(task, description=escape(state), total=None if done is None else 1, completed=done or 0)
            sleep(min(0.2 + waited / 10, 5))
            answer = site.get(route)
    return answer
