"""The API's answers as text. Names come from other people, so nothing in them may steer the terminal."""

import json
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich.cells import cell_len

from grading.problems import Problem
from grading.terminal import tell

Answer = dict[str, Any]

_BIDI_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def plain(text: str) -> str:
    def steers(letter: str) -> bool:
        return unicodedata.category(letter) in ("Cc", "Cs") or unicodedata.bidirectional(letter) in _BIDI_CONTROLS

    return "".join(" " if steers(letter) else letter for letter in text)


def problems_in(answer: Answer) -> list[Problem]:
    return [Problem(each["severity"], plain(each["message"]), plain(each["where"])) for each in answer["problems"]]


def print_json(answer: object) -> None:
    print(json.dumps(answer), flush=True)


def print_table(rows: Iterable[Sequence[object]], *, right: Iterable[int] = (), indent: str = "") -> None:
    """`right` has the columns of numbers. No cell is cut or wrapped, so that ids can be copied."""
    cells = [[plain("–" if cell is None else str(cell)) for cell in row] for row in rows]
    widths, numbers = [max(map(cell_len, column)) for column in zip(*cells, strict=True)], set(right)
    for row in cells:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        padded = (gap + row[at] if at in numbers else row[at] + gap for at, gap in enumerate(gaps))
        print((indent + "  ".join(padded)).rstrip(), flush=True)


def figure(score: Mapping[str, Any] | None) -> str | None:
    return f"{score['value']:.3f}" if score else None


def print_scores(scores: Mapping[str, Mapping[str, Any]]) -> None:
    def interval(score: Mapping[str, Any]) -> str:
        return "" if score["low"] is None else f"(95% interval {score['low']:.3f} to {score['high']:.3f})"

    print_table(([key, figure(score), interval(score)] for key, score in scores.items()), right=[1], indent="  ")


def print_reading(reading: Mapping[str, Any]) -> None:
    """On standard error, since scripts read the rest."""
    if fields := reading.get("fields"):
        tell(plain(f"  Read from {', '.join(f'{path} ({role})' for role, path in fields.items())}"))
    if first := reading.get("first"):
        tell(plain(f"  First answers: {' | '.join(f'{key}: {answer}' for key, answer in first)}"))


def where(submission: Mapping[str, Any]) -> str:
    track = "@".join(filter(None, [submission["track"], submission.get("phase")]))
    return f"{track} (late)" if submission.get("late") else track


def print_submission(submission: Mapping[str, Any]) -> None:
    print(plain(f"{submission['name']} in {where(submission)}: {describe_status(submission)}"))
    print_reading(submission.get("reading", {}))
    print_scores(submission["scores"])
    if submission["private_scores"]:
        print("  On the private share:")
        print_scores(submission["private_scores"])
    for name, each in submission.get("sub_tracks", {}).items():
        print(plain(f"  In {name}" + (f", rank {each['rank']}:" if each["rank"] else ":")))
        print_scores(each["scores"])
    if left_out := submission.get("not_entered"):
        print(plain(f"  Not entered: {', '.join(left_out)}. So it has no overall score or rank."))
    if submission["scores_withheld"]:
        print("  Scores are held back until the close.")
    for run in submission["runs"]:
        if run["dev_scores"]:
            scores = ", ".join(f"{label} {value:.3f}" for label, value in run["dev_scores"].items())
            print(plain(f"  {run['title']}: {scores}"))
        if run["log_tail"] and submission["status"] == "failed":
            print(plain(f"  {run['title']}, its log ends:"))
            print(*(f"    {plain(line)}" for line in run["log_tail"].splitlines()), sep="\n")
    if submission["rank"]:
        print(plain(f"  Rank {submission['rank']}, by {submission['ranked_by']}"))
    elif submission["status"] == "scored" and submission["scores"]:
        print("  It has no rank. It may be private, in review, behind your team's best, or sent after the close.")
    print(f"  {plain(submission['url'])}", flush=True)


def describe_status(submission: Mapping[str, Any]) -> str:
    match submission["status"]:
        case "queued" if submission["place"]:
            return f"queued, number {submission['place']:,}"
        case "running":
            return {"run": "running the model", "judge": "with the judge"}.get(submission["stage"], "being scored")
        case "waiting":
            return "waiting for something that the site lacks. It will go on by itself"
        case "failed":
            return f"failed, by {'the site' if submission['fault'] == 'site' else 'the submission'}'s fault"
        case status:
            return str(status)
