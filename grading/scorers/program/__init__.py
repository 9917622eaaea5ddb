"""Any task, scored by the organiser's own program. `protocol` runs it, and `grades` reads what it wrote."""

import json
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from statistics import fmean
from typing import IO, Any, Literal

from grading.datasets import Dataset, Item
from grading.limits import DEFAULT_LIMITS, Limits
from grading.problems import BadInput, Problem, Unavailable, warning
from grading.reading.report import examples
from grading.scorers import base
from grading.scorers.program.files import Files, digest_of, read_files, read_submission, unwrapped, zip_files

REFERENCE, PUBLIC = "ref/", "public/"
DEFAULT_MINUTES = 10
COMPUTATIONS: dict[str, Callable[[list[float]], float]] = {"avg": fmean, "sum": sum, "min": min, "max": max}
_NAMES_SHOWN = 20


def declared(
    key: str, label: str = "", lower_is_better: bool = False, digits: int = 3, percent: bool = False
) -> dict[str, Any]:
    """One of the setting "metrics". With `percent`, it is a share that is written from 0 to 1."""
    return {"key": key, "label": label or key, "lower_is_better": lower_is_better, "digits": digits, "percent": percent}


def metric_of(each: Mapping[str, Any]) -> base.Metric:
    kind: Literal["graded", "number"] = "graded" if each["percent"] else "number"
    return base.Metric(each["key"], each["label"], kind, False, each["lower_is_better"], each["digits"])


def set_of(files: Files) -> Dataset:
    """All are reference files, unless they lie in ref/ and public/, as `write_dataset` lays them out."""
    if {"".join(name.partition("/")[:2]) for name in unwrapped(files)} != {REFERENCE, PUBLIC}:
        return Dataset((), reference_files=files)
    public, reference = (
        {name.removeprefix(folder): data for name, data in unwrapped(files).items() if name.startswith(folder)}
        for folder in (PUBLIC, REFERENCE)
    )
    return Dataset((), {}, public, reference)


class ProgramScorer(base.Scorer):
    """It has no options. Its settings are learnt by running the program on the organisers' example.

    `program` is a digest, `packages` are NAME==VERSION, `metrics` are each `declared`, `minutes` is the time limit,
    `expected` has the paths in the example submission, and `public_files` says whether participants get any.

    The rest may be absent. `ingestion` has that program's `digest` and `packages`, the paths in the example's `code`,
    and whether participants have all its input (`input_public`). `computed` gives a metric as one of `COMPUTATIONS`
    of other scores, such as {"mean": {"avg": ["a", "b"]}}. `hidden_scores` are keys that only organisers see.
    `codabench` makes it behave as that site does: folders stay as they are given, an example may fail, and an entry
    may lack any metric but the one that ranks.
    """

    name = "program"
    title = "The organisers' scoring program"
    suffix = ".zip"
    dataset_help = "Reference files of any kind: one file, or an archive."
    command = "grading.scorers.program.command:app"
    publishes_digits = True
    settings: dict[str, Any]

    @property
    def itemised(self) -> list[str]:
        """The keys of the metrics that have a value for each item."""
        return [each["key"] for each in self.settings.get("metrics", ()) if each.get("itemised")]

    @property
    def expected(self) -> list[str]:
        return list(self.settings.get("expected", ()))

    @property
    def ingestion(self) -> dict[str, Any]:
        return dict(self.settings.get("ingestion", {}))

    def signature(self) -> str:
        packages = ",".join(self.settings.get("packages", ())) or "none"
        shares = ",".join(each["key"] for each in self.settings.get("metrics", ()) if each["percent"])
        percent = f"|percent:{shares}" if shares else ""
        parts = [f"{self.name}:1|sha256:{self.settings.get('program', '')[:16]}{percent}|packages:{packages}"]
        if computed := self.settings.get("computed"):
            parts.append(f"computed:{digest_of({'': json.dumps(computed, sort_keys=True).encode()})[:8]}")
        if self.ingestion:
            parts.append(f"ingestion:{self.ingestion['digest'][:16]}")
        return "|".join(parts)

    def metrics(self, dataset: Dataset) -> tuple[base.Metric, ...]:
        return tuple(map(metric_of, self.settings.get("metrics", ())))

    def read_dataset(self, path: Path, limits: Limits = DEFAULT_LIMITS) -> base.DatasetReading:
        return base.DatasetReading(set_of(read_files(path, limits=limits)))

    def write_dataset(self, dataset: Dataset, out: IO[bytes]) -> None:
        if not dataset.reference_files:
            return zip_files(dataset.public_files, out)
        parts = {REFERENCE: dataset.reference_files, PUBLIC: dataset.public_files}
        return zip_files({folder + name: data for folder, files in parts.items() for name, data in files.items()}, out)

    def read_predictions(
        self,
        path: Path,
        questions: Dataset,
        *,
        cohort: str = "",
        others: Mapping[str, Collection[str]] | None = None,
        limits: Limits = DEFAULT_LIMITS,
    ) -> base.Predictions:
        """Only the program knows what the files mean, so this looks at their names."""
        return base.Predictions({}, self.lacking(read_submission(path, "", self.expected, limits, content=False)))

    def lacking(self, sent: Files) -> tuple[Problem, ...]:
        if not (names := [name for name in self.expected if name not in sent]):
            return ()
        return (warning(f"The organisers' example has {examples(names)}, and this does not. It has {examples(sent)}."),)

    def predictions_help(self, questions: Dataset) -> str:
        told = "The organisers' own program scores this track, so their description gives the format."
        if not self.expected:
            return f"{told} Send a zip or tar with the files at its top, or one file under the name that they give."
        names = self.expected[:_NAMES_SHOWN] + ["…"] * (len(self.expected) > _NAMES_SHOWN)
        form = "one file, zipped or not" if len(names) == 1 else "a zip or tar"
        listing = "".join(f"    {name}\n" for name in names)
        return f"{told} Send {form}. Their example holds:\n\n{listing}"

    def example_predictions(self, questions: Dataset) -> tuple[str, bytes]:
        raise BadInput("This track has no example to download. The organisers' description gives the format.")

    def score(self, dataset: Dataset, answers: base.Answers) -> base.ItemScores:
        raise Unavailable("Only its scoring program gives these scores. Have the entry re-run in the console.")

    def owed(self, dataset: Dataset, cohort: str) -> list[str]:
        return []

    def explain(self, item: Item, answer: Any) -> base.Explanation:
        return base.Explanation(item.id, ())
