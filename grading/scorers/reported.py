"""A board of scores that were measured elsewhere. It has no items and scores nothing, so it is not among the tasks."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any, NoReturn

from grading.datasets import Dataset
from grading.problems import BadInput, error
from grading.reading.report import either, quote
from grading.scorers import REPORTED, base, scorer_classes
from grading.scorers.program import ProgramScorer, declared, metric_of

NO_UPLOADS = "This board has only scores that its organisers reported. It has no test set here, and takes no uploads."
MOST_METRICS = 30
LONGEST_NAME = 100
_KEY = re.compile(r"\w[\w.@+-]*")


class ReportedScorer(base.Scorer):
    """`test_set` names what the scores were measured on. `metrics` are each `declared`, and the first one ranks.

    In their place, `metrics_of` may name a task.
    """

    name = REPORTED
    title = "Reported scores, with no dataset"
    suffix = ".txt"
    dataset_help = ""
    publishes_digits = True

    def pinned_settings(self) -> dict[str, Any]:
        """With every default filled in. Raises `BadInput`."""
        if unknown := sorted(self.settings.keys() - {"test_set", "metrics", "metrics_of"}):
            raise BadInput(f'{quote(unknown[0])} is no setting. There are "test_set", "metrics" and "metrics_of".')
        test_set, listed, task = map(self.settings.get, ("test_set", "metrics", "metrics_of"))
        if not _is_name(test_set):
            message = f"Name the test set that the scores are from, in at most {LONGEST_NAME} characters."
            raise BadInput(error(message, "test_set"))
        if bool(listed) == bool(task):
            raise BadInput("Either name the board's metrics, or take those of a task.")
        if listed and not (isinstance(listed, list) and len(listed) <= MOST_METRICS):
            raise BadInput(f"The metrics must be a list of at most {MOST_METRICS}.")
        metrics = [_checked(each) for each in listed or metrics_of_task(str(task))]
        for part in ("key", "label"):
            names = [each[part].casefold() for each in metrics]
            if twice := next((name for name in names if names.count(name) > 1), None):
                raise BadInput(f"Two metrics have the {part} {quote(twice)}.")
        return {"test_set": test_set, "metrics": metrics}

    def signature(self) -> str:
        return f"{self.name}:1"

    def metrics(self, dataset: Dataset) -> tuple[base.Metric, ...]:
        return tuple(map(metric_of, self.settings.get("metrics", ())))

    def write_dataset(self, dataset: Dataset, out: IO[bytes]) -> None:
        out.write(f"{NO_UPLOADS}\n".encode())

    def predictions_help(self, questions: Dataset) -> str:
        return NO_UPLOADS

    def read_dataset(self, path: Path, *args: Any, **kwargs: Any) -> NoReturn:
        raise BadInput(NO_UPLOADS)

    def read_predictions(self, path: Path, *args: Any, **kwargs: Any) -> NoReturn:
        raise BadInput(NO_UPLOADS)

    def example_predictions(self, questions: Dataset) -> NoReturn:
        raise BadInput(NO_UPLOADS)

    def score(self, dataset: Dataset, answers: base.Answers) -> NoReturn:
        raise BadInput(NO_UPLOADS)


def tasks_with_metrics() -> dict[str, type[base.Scorer]]:
    return {name: task for name, task in scorer_classes().items() if not issubclass(task, ProgramScorer)}


def metrics_of_task(name: str) -> list[dict[str, Any]]:
    """The task's scores, except a judged one, which means nothing without its judge."""
    tasks = tasks_with_metrics()
    if name not in tasks:
        raise BadInput(error(f"{quote(name)} is not a task here. Choose {either(list(tasks))}.", "metrics_of"))
    try:
        metrics = tasks[name]().metrics(Dataset(()))
    except (LookupError, ValueError):
        raise BadInput(error("That task's metrics depend on its dataset, so name them.", "metrics_of")) from None
    scores = (each for each in metrics if each.kind != "note" and not each.judged)
    return [declared(each.key, each.label, each.lower_is_better, each.digits, each.in_percent) for each in scores]


def _is_name(text: object) -> bool:
    return isinstance(text, str) and bool(text.strip()) and len(text) <= LONGEST_NAME and text.isprintable()


def _checked(given: object) -> dict[str, Any]:
    usual = declared("")
    if not isinstance(given, Mapping) or any(type(value) is not type(usual.get(key)) for key, value in given.items()):
        raise BadInput(
            'A metric has a "key" and perhaps a "label", which are text, a number of "digits", and "percent" and '
            f'"lower_is_better", which are true or false. Found {quote(given)}.'
        )
    metric = declared(**{"key": "", **given})
    if not (_is_name(metric["key"]) and _KEY.fullmatch(metric["key"])):
        raise BadInput(f"{quote(metric['key'])} cannot be a metric's key. Use letters, digits and underscores.")
    if not _is_name(metric["label"]):
        raise BadInput(f"The label of {quote(metric['key'])} must be one line of at most {LONGEST_NAME} characters.")
    if metric["digits"] not in range(10):
        raise BadInput(f"{quote(metric['key'])} must have from 0 to 9 digits.")
    return metric
