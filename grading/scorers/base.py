"""What a scorer declares. It scores items one by one, and leaves all averaging to `grading.statistics`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from grading.datasets import Dataset, Item
from grading.judge.cases import Case
from grading.limits import DEFAULT_LIMITS, Limits
from grading.problems import BadInput, Finding, Problem
from grading.reading.fields import Reading
from grading.statistics import Metric as Metric

if TYPE_CHECKING:
    from grading.bundles.questions import Runner

Answers = Mapping[str, Any]
"""Item id to its answer, as plain JSON values in the scorer's one normal form. Unanswered items are absent."""

ItemScores = dict[str, NDArray[np.float64]]
"""Metric key to one value for each item, in the dataset's order."""


@dataclass(frozen=True)
class Dimension:
    """A way to slice the items: `key` is a key of `Item.slices`."""

    key: str
    label: str


@dataclass(frozen=True)
class Cohort:
    """Entries that can be compared with each other. People may type its key, its label or an alias, in any case."""

    key: str
    label: str
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Option:
    """A setting that an organiser chooses. Its type is that of its default."""

    key: str
    label: str
    default: str | bool
    help: str = ""
    earlier: str | bool | None = None
    """For an option added later: the value that scores as editions stored without it were scored."""


@dataclass(frozen=True)
class DatasetReading:
    dataset: Dataset
    warnings: tuple[Problem, ...] = ()
    reading: Reading = field(default_factory=Reading, compare=False)


@dataclass(frozen=True)
class Predictions:
    answers: Answers
    warnings: tuple[Problem, ...] = ()
    reading: Reading = field(default_factory=Reading, compare=False)


@dataclass(frozen=True)
class Explanation:
    """An item beside its answer, as text for people. `evidence` is what the answer cites from `passage`."""

    question: str
    expected: tuple[str, ...]
    given: str = ""
    choices: tuple[str, ...] = ()
    passage: str = ""
    evidence: str = ""
    expected_evidence: tuple[str, ...] = ()


class Scorer(ABC):
    """All that Proctor knows of one kind of task. `RowScorer` supplies most of it.

    A package adds one by naming its class in the `proctor.scorers` entry point group.
    """

    name: ClassVar[str]
    title: ClassVar[str] = "A task with no title"
    suffix: ClassVar[str]
    """The ending of the files that `write_dataset` makes, such as ".jsonl"."""
    dataset_help: ClassVar[str]
    """Markdown that tells an organiser which files `read_dataset` takes."""
    options: ClassVar[tuple[Option, ...]] = ()
    dimensions: ClassVar[tuple[Dimension, ...]] = ()
    cohort_label: ClassVar[str] = "Cohort"
    grid: ClassVar[tuple[str, str] | None] = None
    """The keys of two dimensions that an entry's page crosses, as rows and columns."""
    publishes_digits: ClassVar[bool] = False
    """Whether boards show all of a score's digits, because the benchmark's official board does."""
    contrasts: ClassVar[tuple[tuple[str, str], ...]] = ()
    """Pairs of metric keys that a board plots against each other, as (x, y)."""
    versions_label: ClassVar[str] = ""
    """If a cluster's items are versions of one question, what they are called. Entries then show their agreement."""
    explains_context: ClassVar[bool] = False
    """Whether `explain` needs an item's `context`, which is otherwise not loaded."""
    runner: ClassVar["Runner | None"] = None
    """How a checkpoint answers its questions. With none, it takes only bundles with code of their own."""
    starter: ClassVar[Path | None] = None
    """The script that `proctor bundle new` hands out."""
    command: ClassVar[str] = ""
    """Its own form of `proctor score`, where an official script has flags to keep: a Typer app, as "module:name"."""
    checks: ClassVar[Mapping[str, Callable[[Sequence[Mapping[str, Any]]], Finding]]] = {}
    """What `proctor doctor` tries, by name. Each is given the settings of this task's tracks."""

    def __init__(self, settings: Mapping[str, Any] | None = None) -> None:
        self.settings: dict[str, Any] = {option.key: option.default for option in self.options} | dict(settings or {})

    def settings_for(self, dataset: Dataset) -> dict[str, Any]:
        """The settings, plus whatever the dataset decides that the signature must name."""
        return dict(self.settings)

    def cautions(self, dataset: Dataset) -> tuple[Problem, ...]:
        """Warnings for an organiser, where the settings do not suit the dataset."""
        return ()

    def pinned_settings(self) -> dict[str, Any]:
        """The settings, plus whatever this machine decides that can change a score. An edition stores these."""
        return dict(self.settings)

    @abstractmethod
    def signature(self) -> str:
        """Names all that can change a number, the judge aside. Raises `Unavailable` if the settings cannot be met."""

    @abstractmethod
    def metrics(self, dataset: Dataset) -> tuple[Metric, ...]:
        """The ranking metric comes first. If it is judged, the second ranks until the judge has loaded."""

    @abstractmethod
    def read_dataset(self, path: Path, limits: Limits = DEFAULT_LIMITS) -> DatasetReading:
        """Raises `BadInput` with every problem found."""

    def read_questions(self, path: Path, limits: Limits = DEFAULT_LIMITS) -> Dataset:
        """Read the file that participants get, which has no labels. Only `proctor bundle run` and runners need this."""
        raise BadInput(f'The scorer "{self.name}" reads only files with labels. Give it the dev set.')

    @abstractmethod
    def write_dataset(self, dataset: Dataset, out: IO[bytes]) -> None:
        """Write the benchmark's own format. Given `dataset.questions`, this is the file that participants get."""

    @abstractmethod
    def read_predictions(
        self,
        path: Path,
        questions: Dataset,
        *,
        cohort: str = "",
        others: Mapping[str, Collection[str]] | None = None,
        limits: Limits = DEFAULT_LIMITS,
    ) -> Predictions:
        """Read answers to `questions`, which has no labels. Raises `BadInput` with every problem found.

        `others` maps the names of related sets ("the dev set", "CMRC 2018") to their ids, so that a file for one of
        those is called by its name. Only the items that count for `cohort` are missed when they have no answer.
        """

    @abstractmethod
    def predictions_help(self, questions: Dataset) -> str:
        """Markdown that tells a participant how to write a predictions file. It quotes no question."""

    @abstractmethod
    def example_predictions(self, questions: Dataset) -> tuple[str, bytes]:
        """The name and content of a valid file that answers every question in some trivial way."""

    @abstractmethod
    def score(self, dataset: Dataset, answers: Answers) -> ItemScores:
        """Every metric that is not judged. An unanswered item gets the worst score, and NaN in a note."""

    def explain(self, item: Item, answer: Any) -> Explanation:
        """`answer` is None if the item was not answered."""
        parts = (each if isinstance(each, list) else [each] for each in item.label.values())
        return Explanation(
            question=" ".join(map(str, item.question.values())),
            expected=tuple(str(each) for part in parts for each in part),
            given="" if answer is None else str(answer),
        )

    def dimensions_with(self, columns: Sequence[str]) -> tuple[Dimension, ...]:
        """The task's own, and the columns that an organiser chose to slice by: a dataset's `about["slices"]`."""
        chosen = (name for name in columns if name not in {each.key for each in self.dimensions})
        return *self.dimensions, *(Dimension(name, name.replace("_", " ").capitalize()) for name in chosen)

    def relabelled(self, item: Item, label: Mapping[str, Any]) -> Item:
        """The item with these fields of its label replaced, and whatever follows from them."""
        return replace(item, label={**item.label, **label})

    def cohorts(self, dataset: Dataset) -> tuple[Cohort, ...]:
        """Empty where all entries are comparable; their cohort is then ""."""
        return ()

    def counted(self, dataset: Dataset, cohort: str) -> NDArray[np.bool_]:
        """Which items count for the entries of a cohort."""
        return np.ones(len(dataset), dtype=np.bool_)

    def owed(self, dataset: Dataset, cohort: str) -> list[str]:
        """The ids of those items."""
        return list(compress(dataset.by_id, self.counted(dataset, cohort).tolist()))

    @property
    def judge(self) -> str | None:
        """The name or folder of the model that gives the judged metric, if there is one."""
        return None

    def judge_cases(self, dataset: Dataset, answers: Answers) -> list[Case]:
        """What to ask the judge: one case for each item, in the dataset's order."""
        return []

    def warm_up(self) -> None:  # noqa: B027
        """Load what the first `score` would otherwise wait for."""


def find_cohort(cohorts: Collection[Cohort], typed: str, what: str) -> Cohort:
    """The cohort that a person means by `typed`. `what` is the scorer's `cohort_label`."""
    wanted = typed.strip().casefold()
    for cohort in cohorts:
        if wanted in (name.casefold() for name in (cohort.key, cohort.label, *cohort.aliases)):
            return cohort
    said = f'"{typed}" is not a {what.lower()} here' if wanted else f"The {what.lower()} is missing"
    raise BadInput(f"{said}. Choose one of: {', '.join(cohort.key for cohort in cohorts)}.")
