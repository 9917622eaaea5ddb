"""A track's questions as runners see them, and what a task's runner provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from grading.bundles.manifest import MANIFEST
from grading.datasets import Dataset, Item
from grading.problems import BadInput
from grading.scorers import get_scorer, scorer_classes

if TYPE_CHECKING:
    from grading.bundles.runners.models import Model

NO_RUNNER = f"No built-in runner answers this track's questions. Give a command in {MANIFEST}."
CHOOSERS = ("multiple_choice", "causal")


@dataclass(frozen=True)
class Task:
    """`heads` are the kinds of checkpoint that can answer. A scorer with no runner has none, and takes code."""

    scorer: str
    heads: tuple[str, ...] = ()
    has_paragraphs: bool = False

    @property
    def runner(self) -> "Runner":
        return runner_of(self.scorer)


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    choices: tuple[str, ...] = ()
    passage: str = ""
    paragraphs: tuple[str, ...] = ()

    def contexts(self, paragraph_mode: str | None) -> tuple[str, ...]:
        """What the model reads before each choice."""
        if paragraph_mode == "per_choice" and self.paragraphs:
            return self.paragraphs
        return (" ".join(self.choices) if paragraph_mode == "concat_choices" else self.passage,) * len(self.choices)


class Runner(ABC):
    """A task's way of asking a checkpoint. Only `predict` runs in the sandbox, and only it may import torch."""

    manifest = ""
    """Its settings, as comments for a new bundle.toml."""

    @abstractmethod
    def heads(self, dataset: Dataset) -> tuple[str, ...]:
        """Any of "multiple_choice", "span", "causal" and "seq2seq"."""

    @abstractmethod
    def defaults(self, head: str, given: Mapping[str, Any], length: int) -> dict[str, Any]:
        """The settings that it takes besides `max_length`, which is `length`, and `batch_size`."""

    @abstractmethod
    def predict(self, model: "Model", questions: Sequence[Question], settings: Mapping[str, Any]) -> str:
        """The content of a predictions file."""

    def output(self, questions: Sequence[Any], answers: Sequence[Any]) -> str:
        """The same, for a model at an endpoint. An answer is a text, or a probability for each choice, or []."""
        raise NotImplementedError

    def advice(self, dataset: Dataset) -> str:
        """What such a model must be told, besides the form of an answer."""
        return ""

    def refusal(self, given: Mapping[str, Any], task: Task) -> str:
        """Why these settings cannot work with any checkpoint, or blank."""
        return ""

    def questions(self, dataset: Dataset) -> list[Question]:
        return questions_of(dataset)


def runner_of(scorer: str) -> Runner:
    if (runner := get_scorer(scorer).runner) is None:
        raise BadInput(NO_RUNNER)
    return runner


def prompting(*, with_context: bool) -> dict[str, Any]:
    """The defaults of a language model."""
    return {
        "prompt": ("{context}\n" if with_context else "") + "Question: {question}\nAnswer:",
        "chat_template": False,
        "shots": [],
    }


def choosing(head: str, *, with_context: bool) -> dict[str, Any]:
    return prompting(with_context=with_context) | {"likelihood": "per_character"} if head == "causal" else {}


def thinking(defaults: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """A causal model's defaults, with its budget for thought. With one, it is asked to state its answer, or choice."""
    if not given.get("thinking_tokens"):
        could_think = given.get("chat_template") or "thinking_tokens" in given
        return {**defaults, "thinking_tokens": 0} if could_think else {**defaults}
    choices, what = ("{choices}\n", "the letter of your choice") if "likelihood" in defaults else ("", "a short answer")
    prompt = defaults["prompt"].removesuffix("Answer:") + f'{choices}End your reply with "Answer:" and {what}.'
    own = {"prompt": prompt, "chat_template": True, "thinking_tokens": 0, "max_answer_tokens": 512}
    return {key: value for key, value in defaults.items() if key != "likelihood"} | own


def task_of(scorer: str, dataset: Dataset) -> Task:
    runner = getattr(scorer_classes().get(scorer), "runner", None)
    paragraphs = any("paragraphs" in item.context for item in dataset.items)
    return Task(scorer, runner.heads(dataset) if runner else (), paragraphs)


def questions_of(dataset: Dataset) -> list[Question]:
    return list(map(_question, dataset.items))


def _question(item: Item) -> Question:
    asked = item.question
    return Question(
        item.id,
        asked["stem"] if "stem" in asked else asked["question"],
        tuple(asked.get("choices", asked.get("options", ()))),
        item.context.get("passage", ""),
        tuple(item.context.get("paragraphs", ())),
    )
