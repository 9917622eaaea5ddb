"""`proctor files`."""

import re
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from grading.limits import describe_size
from grading.problems import BadInput
from grading.terminal import tell
from leaderboard.cli.client import showing
from leaderboard.cli.commands.browsing import PANEL, SITE_HELP, Json

app = typer.Typer()


@app.command(rich_help_panel=PANEL, epilog=SITE_HELP)
def files(
    benchmark: str,
    name: Annotated[str, typer.Argument(metavar="[NAME]")] = "",
    accept_rules: Annotated[bool, typer.Option("--accept-rules", help="The organisers see that you did.")] = False,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A file, which is replaced.")] = None,
    as_json: Json = False,
) -> None:
    """List a benchmark's training files and starter kits, or save one, checked against its checksum."""
    from leaderboard.cli.client.connection import Connection
    from leaderboard.cli.client.saving import save

    if not (slug := re.fullmatch(r"([\w-]+)(/[\w@-]*)?", benchmark.strip(), re.ASCII)):
        raise BadInput(f'"{benchmark}" is not a benchmark. Write it like expmrc; `proctor tracks` lists them.')
    site, route = Connection(needs_token=bool(name) or accept_rules), f"/benchmarks/{slug[1]}"
    answer = site.get(f"{route}/files")
    offered = {each["name"]: each for each in answer["files"]}
    if name and name not in offered:
        raise BadInput(showing.plain(f'{slug[1]} has no file "{name}". It has: {", ".join(offered) or "none"}.'))
    if name and offered[name]["refusal"]:
        raise BadInput(showing.plain(offered[name]["refusal"]))
    if answer["must_accept"] and (name or accept_rules):
        tell("\n".join(map(showing.plain, answer["rules"].strip().splitlines())) + "\n")
        if not accept_rules:
            raise BadInput("These are the benchmark's rules. To accept them and download, add: --accept-rules")
        answer = site.post(f"{route}/accept-rules?digest={quote(answer['rules_digest'])}")
        tell("You have accepted these rules.")
    if name:
        print(save(site, f"{route}/files/{quote(name)}", output, offered[name]["sha256"]))
    elif as_json:
        showing.print_json(answer)
    elif offered:
        rows = (
            [each["name"], describe_size(each["size"]), each["sha256"], each["refusal"] or each["description"]]
            for each in offered.values()
        )
        showing.print_table([["File", "Size", "SHA-256", "About"], *rows], right=[1])
    else:
        tell(f"{slug[1]} hosts no files.")
