"""A model at an endpoint as an entrant: a task's questions as prompts, and its replies as a predictions file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from grading.bundles.questions import Question, Runner, prompting
from grading.bundles.runners.prompts import fill
from grading.datasets import Dataset
from grading.endpoints.client import Reply
from grading.endpoints.models import RemoteModel, digest
from grading.endpoints.transcripts import Prompt
from grading.problems import BadInput, error
from grading.scorers.base import Scorer
from grading.scorers.choices import stated_probabilities
from grading.scorers.free_text import THINKING

TRIAL = [{"role": "user", "content": "What is the capital of France? Reply in one word."}]


@dataclass(frozen=True)
class Baseline:
    """`model` is endpoint:NAME/MODEL, and `prompt` a template as a bundle's is."""

    model: str
    prompt: str

    def check(self, scorer: Scorer, dataset: Dataset) -> None:
        """Raises `BadInput` if the model would not be shown all that a question needs."""
        needed = ["{question}", *["{choices}"] * _has_choices(scorer, dataset)]
        needed += ["{context}"] * ("span" in runner_for(scorer).heads(dataset))
        if missing := [each for each in needed if each not in self.prompt]:
            raise BadInput(error(f"On this track, the prompt needs {' and '.join(missing)}.", "prompt"))

    def prompts(self, model: RemoteModel, questions: Sequence[Question], scope: str) -> list[Prompt]:
        signature = f"{model.name}|{model.settings}"
        texts = [(each, fill(self.prompt, each.text, each.passage, each.choices)) for each in questions]
        return [
            Prompt(
                digest(signature, scope, text),
                [{"role": "user", "content": text}],
                {"signature": signature, "question": question.text},
            )
            for question, text in texts
        ]


def runner_for(scorer: Scorer) -> Runner:
    if scorer.runner is None or type(scorer.runner).output is Runner.output:
        raise BadInput("This track's task has no way to put its questions to a language model at an endpoint.")
    return scorer.runner


def _has_choices(scorer: Scorer, dataset: Dataset) -> bool:
    return "multiple_choice" in runner_for(scorer).heads(dataset)


def usual_prompt(scorer: Scorer, dataset: Dataset) -> str:
    """A bundle's, after an instruction: a chat model does not keep to the form of an answer by itself."""
    runner, asked = runner_for(scorer), str(prompting(with_context=True)["prompt"])
    if _has_choices(scorer, dataset):
        wanted, asked = "the letter of the right choice", asked.replace("{question}", "{question}\n{choices}")
    else:
        wanted = "the answer, in a few words" + " from the text" * ("span" in runner.heads(dataset))
    return f"Reply with only {wanted}. {runner.advice(dataset)}".strip() + f"\n{asked}"


def vetted(reply: Reply) -> Reply:
    """A reply that reached the limit of tokens is an answer, as a bundle's is, unless all of it is thinking."""
    if reply.problem and not reply.cut_short:
        return reply
    return replace(reply, problem="" if _said(reply.text) else reply.problem or "the reply is only thinking")


def predictions_from(runner: Runner, questions: Sequence[Question], replies: Sequence[str]) -> tuple[str, int]:
    """The content of a predictions file, and how many of the replies held no answer."""
    answers = list(map(_answer, questions, replies))
    if not any(answers):
        raise BadInput("None of the model's replies held an answer. Try another prompt.")
    # A blank text is left out, since SQuAD 2.0 would take it for "unanswerable".
    given = [(question, answer) for question, answer in zip(questions, answers, strict=True) if answer != ""]
    return runner.output(*zip(*given, strict=True)), sum(not answer for answer in answers)


def _said(reply: str) -> str:
    return THINKING.sub("", reply).strip().removeprefix("Answer:").strip()


def _answer(question: Question, reply: str) -> Any:
    return stated_probabilities(reply, question.choices) if question.choices else _said(reply)
