"""`proctor check`, `submit`, `status` and `cancel`."""

import uuid
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from grading.problems import BadInput, Unavailable
from grading.terminal import show_problems, tell
from leaderboard.cli.client import showing
from leaderboard.cli.commands.browsing import Phase

app = typer.Typer()
PANEL = "Take part"
SITE_HELP = "The site is named by PROCTOR_URL, and you by PROCTOR_TOKEN."

File = Annotated[Path, typer.Argument(help="Predictions, or a model bundle.", readable=False)]
To = Annotated[list[str], typer.Option("--to", metavar="BENCHMARK/TRACK", help="May be given several times.")]
Source = Annotated[str, typer.Option(help="The cohort, on a track that has several.")]
Field = Annotated[
    list[str] | None,
    typer.Option("--field", metavar="ROLE=PATH", help="Where the file keeps id, answer or evidence."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the API's answer, one line for each track.")]
Wait = Annotated[bool, typer.Option("--wait", help="Follow it to its scores and rank.")]
Timeout = Annotated[float | None, typer.Option(min=0, metavar="SECONDS", help="Stop waiting then, and exit 1.")]
Id = Annotated[uuid.UUID, typer.Argument(metavar="ID")]


@app.command(rich_help_panel=PANEL, epilog=SITE_HELP)
def check(
    file: File,
    to: To,
    source_language: Source = "",
    dev: Annotated[bool, typer.Option("--dev", help="The file answers the public dev set: score it.")] = False,
    as_json: Json = False,
    field: Field = None,
    phase: Phase = "",
) -> None:
    """Have the site read a file, for free. Exits 2 if it would be refused."""
    from leaderboard.cli.client import connection, sending

    sending.require_file(file)
    site, codes = connection.Connection(), [0]
    for address, route in {address: connection.track_route(address, phase) for address in to}.items():
        fields = {"source_language": showing.plain(source_language), "field": list(map(showing.plain, field or ()))}
        try:
            sent = sending.send(site, f"{route}/{'dev-score' if dev else 'check'}", site.get(route), file, fields)
        except BadInput as refusal:
            codes.append(_refused(address, refusal, as_json))
            continue
        answer = sending.follow_check(site, sent)
        if "ok" not in answer:
            raise Unavailable("The site's workers lack something that this check needs. Try again later.")
        show_problems(showing.problems_in(answer))
        if as_json:
            showing.print_json(answer | {"track": address})
        else:
            print(showing.plain(f"{address}: {answer['summary']}"))
            showing.print_reading(answer.get("reading", {}))
            showing.print_scores(answer.get("scores", {}))
        codes.append(0 if answer["ok"] else 2)
    raise typer.Exit(max(codes))


@app.command(rich_help_panel=PANEL, epilog=SITE_HELP)
def submit(
    file: File,
    to: To,
    name: Annotated[str, typer.Option(help="The system's name on the board.", show_default="the file's")] = "",
    source_language: Source = "",
    trained_on_dev: Annotated[bool, typer.Option("--trained-on-dev", help="The board marks this.")] = False,
    publish: Annotated[bool, typer.Option("--publish/--private", help="Whether it goes on the board.")] = True,
    anonymous: Annotated[bool, typer.Option("--anonymous", help="Publish it without names.")] = False,
    ensemble: Annotated[bool | None, typer.Option("--ensemble/--single-model")] = None,
    organisation: str = "",
    paper_url: str = "",
    code_url: str = "",
    training_data: str = "",
    key: Annotated[str, typer.Option(help="Run again with the same key, and get the same submission.")] = "",
    wait: Wait = False,
    timeout: Timeout = None,
    as_json: Json = False,
    field: Field = None,
    declare: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="One of the track's entry fields: parameters=7B.")
    ] = None,
    phase: Phase = "",
    share_contact: Annotated[
        bool, typer.Option("--share-contact", help="The benchmark's organisers may have your e-mail address.")
    ] = False,
) -> None:
    """Submit a file. This accepts the benchmark's rules, which `proctor tracks BENCHMARK/TRACK` shows."""
    from leaderboard.cli.client import connection, sending

    sending.require_file(file)
    if not (key.isascii() and key.isprintable()):
        raise BadInput("A key has only printable ASCII characters.")
    texts = {
        "name": name or sending.default_name(file),
        "source_language": source_language,
        "organisation": organisation,
        "paper_url": paper_url,
        "code_url": code_url,
        "training_data": training_data,
    }
    flags = {"trained_on_dev": trained_on_dev, "publish": publish, "anonymous": anonymous, "ensemble": ensemble}
    fields: dict[str, object] = {part: showing.plain(text) for part, text in texts.items()}
    fields |= {part: flag for part, flag in flags.items() if flag is not None}
    fields |= {"accept_rules": True, "share_contact": share_contact, "field": list(map(showing.plain, field or ()))}

    site, made, codes = connection.Connection(), [], [0]
    # All are looked up first, so that a slip in the last address spends nothing on the others.
    routes = [connection.track_route(address, phase) for address in to]
    tracks = {connection.route_of(track): track for track in map(site.get, routes)}
    for track in tracks.values():
        if track["cohorts"] and not source_language.strip():
            keys = ", ".join(cohort["key"] for cohort in track["cohorts"])
            raise BadInput(showing.plain(f"{track['benchmark']}/{track['slug']} needs --source-language: {keys}."))
    answers = sending.answers_for(tracks, declare or ())
    for rules in dict.fromkeys(track["rules_url"] for track in tracks.values()):
        tell(showing.plain(f"By submitting, you accept the rules at {rules}"))
    request_key = key.strip() or uuid.uuid4().hex
    for route, track in tracks.items():
        try:
            # With a key of the caller's, this may be the very upload that used the last slot.
            if track["refusal"] and not key:
                raise BadInput(showing.plain(track["refusal"]))
            made.append(sending.send(site, f"{route}/submissions", track, file, fields | answers[route], request_key))
            tell(f"Submitted as {made[-1]['id']}")
        except BadInput as refusal:
            codes.append(_refused(f"{track['benchmark']}/{track['slug']}", refusal, as_json))
        except Unavailable as reason:
            again = f"The upload may have arrived. To try again without a second entry, add --key {request_key}"
            raise Unavailable(f"{reason}\n{again}") from None
    for submission in made:
        latest = sending.follow_submission(site, submission, timeout) if wait else submission
        codes.append(_report(latest, wait, as_json))
    raise typer.Exit(max(codes))


@app.command(rich_help_panel=PANEL, epilog=SITE_HELP)
def status(
    id: Annotated[uuid.UUID | None, typer.Argument(metavar="[ID]")] = None,
    wait: Wait = False,
    timeout: Timeout = None,
    limit: Annotated[int, typer.Option(min=1, max=200, help="How many to list.")] = 20,
    as_json: Json = False,
) -> None:
    """Show a submission, or list your latest."""
    from leaderboard.cli.client import connection, sending

    if wait and not id:
        raise BadInput("Give the id of the submission to wait for. `proctor status` lists yours.")
    site = connection.Connection(needs_token=not id)
    if id:
        found = site.get(f"/submissions/{id}")
        raise typer.Exit(_report(sending.follow_submission(site, found, timeout) if wait else found, wait, as_json))
    listed = site.get("/submissions", limit=limit)
    if as_json:
        showing.print_json(listed)
    elif not listed["count"]:
        tell("You have no submissions yet.")
    else:
        rows = (
            [
                *(each["id"], showing.where(each), each["name"], each["status"]),
                showing.figure(each["scores"].get(each["ranked_by"])),
                each["rank"],
            ]
            for each in listed["submissions"]
        )
        showing.print_table([["Id", "Track", "System", "Status", "Score", "Rank"], *rows], right=[4, 5])


@app.command(rich_help_panel=PANEL, epilog=SITE_HELP)
def cancel(id: Id, as_json: Json = False) -> None:
    """Stop a submission that has not ended."""
    from leaderboard.cli.client.connection import Connection

    _report(Connection().post(f"/submissions/{id}/cancel"), False, as_json)


def _report(submission: showing.Answer, waited: bool, as_json: bool) -> int:
    """Print it, and give the exit code."""
    from leaderboard.cli.client import sending

    show_problems(showing.problems_in(submission))
    (showing.print_json if as_json else showing.print_submission)(submission)
    if sending.is_under_way(submission) or submission["status"] == "waiting":
        tell(f"Follow it with: proctor status {submission['id']} --wait")
    if not waited or submission["status"] in ("scored", "waiting"):
        return 0
    return 2 if submission["fault"] == "submitter" else 1


def _refused(address: str, refusal: BadInput, as_json: bool) -> int:
    tell(f"{address} refused it, and no quota was used.")
    show_problems(refusal.problems)
    if as_json:
        showing.print_json({"track": address, "ok": False, "problems": [asdict(each) for each in refusal.problems]})
    return 2
