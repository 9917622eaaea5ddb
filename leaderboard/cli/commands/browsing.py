"""`proctor tracks`, `download` and `board`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from grading.limits import describe_size
from leaderboard.cli.client import showing

app = typer.Typer()
PANEL = "Take part"
SITE_HELP = "The site is named by PROCTOR_URL. PROCTOR_TOKEN is needed only for what is not public."

Track = Annotated[str, typer.Argument(metavar="BENCHMARK/TRACK")]
Phase = Annotated[str, typer.Option(help="On a track that has phases.", show_default="the current one")]
Json = Annotated[bool, typer.Option("--json", help="Print the API's answer.")]


@app.command(rich_help_panel=PANEL, epilog=SITE_HELP)
def tracks(
    track: Annotated[str, typer.Argument(metavar="[BENCHMARK/TRACK]")] = "", as_json: Json = False, phase: Phase = ""
) -> None:
    """List a site's tracks, or show one's format, rules and quota."""
    from leaderboard.cli.client.connection import Connection, track_route

    answer = Connection(needs_token=False).get(track_route(track, phase) if track else "/benchmarks")
    if as_json:
        showing.print_json(answer)
    elif track:
        _print_track(answer)
    else:
        rows = (
            [f"{benchmark['slug']}/{each['slug']}", _state(each), f"{benchmark['title']}: {each['title']}"]
            for benchmark in answer
            for each in benchmark["tracks"]
        )
        showing.print_table([["Track", "State", "Title"], *rows])


@app.command(rich_help_panel=PANEL, epilog=SITE_HELP)
def download(
    track: Track,
    what: Annotated[Literal["questions", "dev", "example", "labels"], typer.Argument()] = "questions",
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A file, which is replaced.")] = None,
    phase: Phase = "",
) -> None:
    """Save a track's questions, dev set, example predictions or released labels, and print the file's name."""
    from leaderboard.cli.client.connection import Connection, track_route
    from leaderboard.cli.client.saving import save

    print(save(Connection(needs_token=False), f"{track_route(track, phase)}/files/{what}", output))


@app.command(rich_help_panel=PANEL, epilog=SITE_HELP)
def board(
    track: Track,
    source_language: Annotated[str, typer.Option(help="The cohort, on a track that has several.")] = "",
    limit: Annotated[int, typer.Option(min=1)] = 20,
    offset: Annotated[int, typer.Option(min=0)] = 0,
    as_json: Json = False,
    sub_track: Annotated[str, typer.Option(help="The board of one sub-track, such as a language.")] = "",
    phase: Phase = "",
) -> None:
    """Show a track's board."""
    from leaderboard.cli.client.connection import Connection, track_route

    query: dict[str, Any] = {"limit": limit, "offset": offset, "source_language": showing.plain(source_language)}
    query |= {"sub_track": showing.plain(sub_track)} if sub_track else {}
    answer = Connection(needs_token=False).get(f"{track_route(track, phase)}/board", **query)
    if as_json:
        showing.print_json(answer)
        return
    entries = answer["entries"]
    keys = list(dict.fromkeys([answer["ranked_by"], *(key for entry in entries for key in entry["scores"])]))
    rows = (
        [
            entry["rank"],
            entry["name"],
            entry["team"],
            *("not entered" if entry.get("entered_only") else showing.figure(entry["scores"].get(key)) for key in keys),
        ]
        for entry in entries
    )
    showing.print_table([["Rank", "System", "Team", *keys], *rows], right=[0, *range(3, 3 + len(keys))])
    print(f"{len(entries):,} of {answer['count']:,} entries, ranked by {answer['ranked_by']}")
    if shown := showing.plain(answer.get("phase", "")):
        notes = {"Its ranking is frozen.": answer["frozen"], "Its entries are late.": any(e["late"] for e in entries)}
        print(f"This is the phase {shown}.", *(note for note, holds in notes.items() if holds))
    if cohort := showing.plain(answer["source_language"]):
        print(f"This is the ranking for --source-language {cohort}. Each has its own.")
    if names := answer.get("sub_tracks"):
        print(showing.plain(f"Each --sub-track has a board: {', '.join(names)}"))


def _describe_field(field: dict[str, Any]) -> str:
    takes = "|".join(field["choices"]) or {"boolean": "yes|no"}.get(field["type"], field["type"].upper())
    return f"{field['key']}={takes}" + (" (required)" if field["required"] else "")


def _state(track: dict[str, Any]) -> str:
    return f"{track['phase']}: {track['status']}" if track.get("phase") else track["status"]


def _print_track(track: dict[str, Any]) -> None:
    limits, quota = track["limits"], track["quota"] or {}
    takes = {"predictions": track["accepts_files"] and limits["predictions_bytes"], "bundles": limits["bundle_bytes"]}
    dev_set = f", and a dev set of {track['dev_size']:,}" if track["dev_size"] else ""

    def periods(day: int | None, ever: int | None) -> str:
        counts = {"in 24 hours": day, "in all": ever}
        return ", ".join(f"{count} {period}" for period, count in counts.items() if count is not None) or "no limit"

    facts = {
        "Track": f"{track['title']}, {_state(track)}",
        "--phase": ", ".join(f"{each['slug']} ({each['status']})" for each in track.get("phases", ())),
        "Board": track["url"],
        "Questions": track["test_size"] and f"{track['test_size']:,}{dev_set}",
        "Takes": ", ".join(f"{kind} up to {describe_size(size)}" for kind, size in takes.items() if size),
        "Ranked by": track["ranked_by"],
        "--source-language": " ".join(cohort["key"] for cohort in track["cohorts"]),
        "--declare": "; ".join(map(_describe_field, track.get("entry_fields", ()))),
        "Quota": periods(limits["daily_quota"], limits["total_quota"]),
        "You have left": quota and f"{periods(quota['left_today'], quota['left_in_all'])}, as {track['team']}",
        "You cannot submit": track["refusal"],
    }
    showing.print_table([name, fact] for name, fact in facts.items() if fact)
    for title, text in (("The predictions file", track["format"]), ("Rules", track["rules"])):
        if text:
            print(f"\n{title}\n{'-' * len(title)}", *map(showing.plain, text.strip().splitlines()), sep="\n")
