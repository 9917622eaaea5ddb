"""`proctor score TASK`, and the parts from which a task makes a form of its own."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import numpy as np
import typer

from grading.collector import collector_paused
from grading.datasets import Dataset
from grading.judge.cases import SEND_HELP
from grading.problems import BadInput, BrokenScorer, warning
from grading.reading.fields import Fields
from grading.scorers.base import Answers, ItemScores, Scorer, find_cohort
from grading.scorers.contract import checked_scores, declared_metrics
from grading.scorers.copies import COPIED, equals_references
from grading.scorers.files import dataset_in, predictions_in
from grading.statistics import rows_by_name
from grading.terminal import naming, progress_bar, show_problems, tell

DATASET_HELP = "The labelled dataset, packed or not, or hf://datasets/OWNER/NAME."
PREDICTIONS_HELP = "The predictions: JSON, JSON Lines, CSV, TSV, Parquet or xlsx, packed or not."
DatasetFile = Annotated[Path, typer.Argument(metavar="DATASET", help=DATASET_HELP)]
PredictionsFile = Annotated[Path, typer.Argument(metavar="PREDICTIONS", help=PREDICTIONS_HELP)]
Settings = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="One of the task's settings.")]
FIELD_HELP = "Where the predictions keep id, answer or evidence: a column's name, or a JMESPath expression."
DATASET_FIELD_HELP = "The same for the dataset: id, question, context, choices, answer, cluster or slice."
Field = Annotated[list[str] | None, typer.Option("--field", metavar="ROLE=PATH", help=FIELD_HELP)]
DatasetField = Annotated[
    list[str] | None, typer.Option("--dataset-field", metavar="ROLE=PATH", help=DATASET_FIELD_HELP)
]

SendReferences = Annotated[bool, typer.Option("--send-references", help=SEND_HELP)]


def generic_command(task: type[Scorer]) -> typer.Typer:
    app = typer.Typer(add_completion=False)

    @app.command(help=f"{task.title}. Prints each metric as JSON.")
    def score(
        dataset_file: DatasetFile,
        prediction_file: PredictionsFile,
        settings: Settings = None,
        cohort: Annotated[str, typer.Option(help="Whose questions count, where that differs.")] = "",
        field: Field = None,
        dataset_field: DatasetField = None,
        slices: Annotated[bool, typer.Option("--slices", help="Print each slice's figures too.")] = False,
        send_references: SendReferences = False,
    ) -> None:
        scorer = configured(task, settings)
        dataset, cohort, answers = read_files(scorer, dataset_file, prediction_file, cohort, field, dataset_field)
        metrics, counted = declared_metrics(scorer, dataset), scorer.counted(dataset, cohort)
        scores, signature = scores_of(scorer, dataset, answers), scorer.signature()
        for metric in (each for each in metrics if each.judged):
            scores[metric.key], signature = judged(scorer, dataset, answers, send_references)

        def totals_of(rows: Any) -> dict[str, Any]:
            values = {metric.key: metric.value(scores[metric.key][rows]) for metric in metrics}
            return {key: None if math.isnan(value) else value for key, value in values.items()}

        totals = totals_of(counted)
        owed = scorer.owed(dataset, cohort)
        facts = {"answered": len(answers.keys() & owed), "total": len(owed), "signature": signature}
        if slices:
            facts["slices"] = {
                key: {name: totals_of(rows) | {"total": len(rows)} for name, rows in found.items() if name}
                for key, found in _slices(scorer, dataset, counted).items()
            }
        if totals.keys() & facts.keys():
            raise BrokenScorer(scorer.name, f"this command needs the keys {', '.join(facts)} for itself.")
        print(json.dumps(totals | facts))

    return app


def _slices(scorer: Scorer, dataset: Dataset, counted: Any) -> dict[str, Any]:
    """For each dimension, the rows of each slice. Rows that do not count are under ""."""
    keys = (each.key for each in scorer.dimensions_with(dataset.about.get("slices", ())))
    pairs = list(zip(dataset.items, counted, strict=True))
    return {key: rows_by_name([item.slices.get(key, "") if counts else "" for item, counts in pairs]) for key in keys}


def configured(task: type[Scorer], typed: list[str] | None, **settings: Any) -> Scorer:
    """`typed` are the values of --set, which override `settings`."""
    defaults = {option.key: option.default for option in task.options}
    for key, equals, value in (each.partition("=") for each in typed or ()):
        if not equals or key not in defaults:
            raise BadInput(
                f'--set takes KEY=VALUE, and not "{key}". The settings are: {", ".join(defaults) or "none"}.'
            )
        if isinstance(defaults[key], bool) and value.lower() not in ("true", "false"):
            raise BadInput(f'{key} is true or false, and not "{value}".')
        settings[key] = value.lower() == "true" if isinstance(defaults[key], bool) else value
    return task(settings)


@collector_paused()
def read_files(
    scorer: Scorer,
    dataset_file: Path,
    prediction_file: Path,
    cohort: str = "",
    fields: Fields | None = None,
    dataset_fields: Fields | None = None,
) -> tuple[Dataset, str, Answers]:
    """The dataset, the key of the cohort that was typed, and the answers. Warnings are printed."""
    with naming(dataset_file), _local(dataset_file) as path:
        reading = dataset_in(scorer, path, dataset_fields or ())
    show_problems(warning(f"{dataset_file}: {problem}") for problem in reading.warnings)
    scorer.settings = scorer.settings_for(reading.dataset)
    show_problems(warning(f"{dataset_file}: {problem}") for problem in scorer.cautions(reading.dataset))
    if left_out := reading.reading.left_out:
        tell(f"note: {dataset_file}: These fields are left out: {', '.join(left_out)}.")
    cohorts = scorer.cohorts(reading.dataset)
    cohort = find_cohort(cohorts, cohort, scorer.cohort_label).key if cohorts else ""
    with naming(prediction_file):
        predictions = predictions_in(scorer, prediction_file, reading.dataset.questions, fields or (), cohort=cohort)
    show_problems(warning(f"{prediction_file}: {problem}") for problem in predictions.warnings)
    return reading.dataset, cohort, predictions.answers


def judged(scorer: Scorer, dataset: Dataset, answers: Answers, send_references: bool = False) -> tuple[Any, str]:
    """The judged metric's value for each item, and the signature of the scorer with its judge."""
    from grading.judge.loading import load_judge

    judge = load_judge(scorer.judge or "", send_references=send_references)
    with progress_bar("Judging") as progress:
        verdicts = judge.verdicts(scorer.judge_cases(dataset, answers), progress=progress)
    return np.array(verdicts, dtype=np.float64), f"{scorer.signature()}|{judge.signature}"


def scores_of(scorer: Scorer, dataset: Dataset, answers: Answers) -> ItemScores:
    scores = checked_scores(scorer, dataset, answers)
    if equals_references(scorer, dataset, answers, scores):
        show_problems([COPIED])
    return scores


@contextmanager
def _local(dataset: Path) -> Iterator[Path]:
    if dataset.parts[:1] != ("hf:",):
        yield dataset
        return
    from grading.hub_datasets import fetch_dataset

    with TemporaryDirectory() as folder:
        tell(f"note: The dataset is {fetch_dataset(dataset.as_posix(), Path(folder, 'set'))}")
        yield Path(folder, "set")
