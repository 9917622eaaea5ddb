"""What a scoring program wrote: its totals, its scores for single items, and its message."""

import json
import math
import re
import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from grading.datasets import Item
from grading.limits import Limits
from grading.problems import BadInput, error
from grading.reading import Fault, Record, read_table
from grading.reading.report import examples, quote
from grading.sandbox.jobs import Failure, Outcome
from grading.sandbox.logs import Decoder
from grading.scorers.base import ItemScores, Metric
from grading.scorers.program import COMPUTATIONS
from grading.scorers.program.protocol import ITEM_SCORES, MESSAGE, SCORES, Output, read_yaml

LONGEST_MESSAGE = 1000
_SLICE = re.compile(r"\s*slice[-_ ]+(.+?)\s*", re.IGNORECASE)
_ENDINGS = {
    Failure.TIME: "ran out of time",
    Failure.MEMORY: "ran out of memory",
    Failure.CRASH: "stopped with an error",
    Failure.BAD_OUTPUT: "wrote too much",
}


class Unscored(Exception):
    """`reason` holds nothing that the program wrote. `particulars` may quote it, and so may give a label away."""

    def __init__(self, what: str, particulars: str = "", program: str = "scoring") -> None:
        self.reason, self.particulars = f"The {program} program {what}.", particulars
        super().__init__(f"{self.reason} {particulars}".strip())


@dataclass(frozen=True)
class Itemised:
    """The items in the order in which they were written, and their values for the metrics that have any."""

    items: tuple[Item, ...]
    scores: ItemScores


def message_in(output: Output) -> str:
    text = Decoder().decode(output.files.get(MESSAGE, b"")[: 4 * LONGEST_MESSAGE])
    return " ".join(text.lstrip("\ufeff").split())[:LONGEST_MESSAGE]


def check_ended_well(outcome: Outcome, program: str = "scoring") -> None:
    """Raises `Unscored`."""
    if failure := outcome.failure:
        lacking = re.findall(r"ModuleNotFoundError: No module named '(\w+)", outcome.log)
        advice = f" It imports {lacking[-1][:50]}: name that package in its requirements.txt." if lacking else ""
        raise Unscored(_ENDINGS[failure], outcome.detail + advice, program)


def totals_in(output: Output, keys: Sequence[str] = (), settings: Mapping[str, Any] | None = None) -> dict[str, float]:
    """The totals with these keys, or with none given, all that are numbers. Raises `Unscored`."""
    check_ended_well(output.outcome)
    written = {key: _number(value) for key, value in _written(output).items()}
    for key, formula in in_order((settings or {}).get("computed", {})):
        [(name, keys_used)] = formula.items()
        parts = [written.get(each, math.nan) for each in keys_used]
        # The mean of only those that were written would reward leaving out the hard ones.
        written[key] = COMPUTATIONS[name](parts) if all(map(math.isfinite, parts)) else math.nan
    keys = keys or [key for key, value in written.items() if math.isfinite(value)]
    if not keys:
        raise Unscored("wrote no score that is a number")
    for key in keys:
        if key not in written:
            raise Unscored(f"gave no {quote(key)}", f"It wrote {examples(list(written)) or 'nothing'}.")
        if not math.isfinite(written[key]):
            raise Unscored(f"gave a {quote(key)} that is not a finite number")
    return {key: written[key] for key in keys}


def in_order(formulas: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """The setting "computed", each after those that it uses. Raises `BadInput`."""
    uses = {key: chain(*formula.values()) for key, formula in formulas.items()}
    try:
        return [(key, formulas[key]) for key in TopologicalSorter(uses).static_order() if key in formulas]
    except CycleError as cycle:
        raise BadInput(error(f"{quote(cycle.args[1][0])} is computed from itself.", "computed")) from None


def scaled_totals(
    output: Output, metrics: Sequence[Metric], settings: Mapping[str, Any] | None = None
) -> dict[str, float]:
    """The totals as the board shows them, with shares in percent. The first metric ranks. Raises `Unscored`."""
    if settings and settings.get("codabench"):
        given = totals_in(output, (), settings)
        metrics = [metrics[0], *(each for each in metrics[1:] if each.key in given)]
    totals = totals_in(output, [each.key for each in metrics], settings)
    for metric in metrics:
        if not metric.allows(metric.scale * (total := totals[metric.key])):
            raise Unscored(f"gave a {quote(metric.key)} that is not a share from 0 to 1", f"It is {total:g}.")
    return {each.key: each.scale * totals[each.key] for each in metrics}


def items_in(output: Output, keys: Collection[str], limits: Limits) -> Itemised:
    """Raises `Unscored`."""
    if not (name := next((each for each in ITEM_SCORES if each in output.files), "")):
        return Itemised((), {})
    try:
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(output.files[name])
            return _itemised(read_table(Path(file.name), {"id": ()}, limits=limits), keys)
    except BadInput as bad:
        raise Unscored("wrote per-item scores that cannot be used", f"{name}: {bad.problems[0]}") from None


def disagreement(metrics: Sequence[Metric], totals: Mapping[str, float], scores: ItemScores) -> str:
    """Why a total is not the mean of its items, to the digits shown, or blank. Only a mean can get an interval."""
    for metric in (each for each in metrics if each.key in scores):
        if not metric.allows(metric.scale * scores[metric.key]).all():
            return f"{quote(metric.key)} is a share, so each of its items must be from 0 to 1."
        total, mean = totals[metric.key] / metric.scale, metric.value(scores[metric.key]) / metric.scale
        # Programs often round a share to four places.
        digits = min(metric.digits + 2, 4) if metric.in_percent else metric.digits
        if not math.isclose(total, mean, rel_tol=1e-6, abs_tol=0.501 * 10**-digits):
            return (
                f"{quote(metric.key)} is {total:g}, but the mean of its items is {mean:g}. Write both on one scale, "
                "unrounded. A total that is no mean, such as macro-F1, must have no per-item column."
            )
    return ""


def _written(output: Output) -> Mapping[str, Any]:
    if not (name := next((each for each in SCORES if each in output.files), "")):
        raise Unscored("wrote no scores", "It must write scores.json or scores.txt in /app/output.")
    content = output.files[name]
    try:
        # CodaLab took "key:0.5" too, which in YAML is one word.
        spaced = re.sub(rb"(?m)^([^:\"'{\r\n]+):(?=[-+.\w])", rb"\1: ", content)
        found = json.loads(content) if name.endswith(".json") else read_yaml(spaced, "")
    except (BadInput, ValueError, RecursionError) as problem:
        raise Unscored("wrote scores that cannot be read", f"{name}: {problem}") from None
    if not isinstance(found, dict):
        form = '{"accuracy": 0.9}' if name.endswith(".json") else "accuracy: 0.9"
        raise Unscored("wrote scores that cannot be read", f"{name} must give each metric by its key: {form}")
    return found


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _itemised(records: list[Record], keys: Collection[str]) -> Itemised:
    first = records[0]
    values: dict[str, list[float]] = {key: [] for key in keys if first.has(key)}
    if not values:
        raise BadInput(f"It has a column for none of the metrics: {examples(list(keys))}.")
    slices = {found[1]: name for name in first.spelt() if (found := _SLICE.fullmatch(name))}
    items: dict[str, Item] = {}
    for record in records:
        try:
            if not (key := record.key("id")) or key in items:
                raise Fault("id", f"The id {quote(key)} is blank, or comes twice.")
            groups = {dimension: record.key(name) for dimension, name in slices.items()}
            items[key] = Item(key, {}, {}, record.key("cluster") or key, groups)
            for metric, column in values.items():
                given = record.get(metric)
                column.append(
                    _number({"true": 1, "false": 0}.get(given.lower(), given) if type(given) is str else given)
                )
                if not math.isfinite(column[-1]):
                    raise Fault("number", f"{quote(metric)} must be a finite number, and is {quote(given)}.")
        except Fault as fault:
            raise BadInput(error(str(fault), record.where)) from None
    return Itemised(tuple(items.values()), {key: np.array(column) for key, column in values.items()})
