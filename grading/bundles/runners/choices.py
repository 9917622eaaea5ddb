"""Multiple choice: a probability for each choice, from a multiple-choice head or from a language model."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch

from grading.bundles.questions import Question
from grading.bundles.runners.generation import replies
from grading.bundles.runners.likelihoods import Ended, log_likelihoods
from grading.bundles.runners.models import Model, batches
from grading.bundles.runners.prompts import fill
from grading.bundles.runners.thinking import ready_prompts
from grading.scorers.choices import stated_probabilities


def choice_probabilities(model: Model, questions: Sequence[Question], settings: Mapping[str, Any]) -> list[list[float]]:
    """Each choice is scored by itself, so questions with three, four and five choices share batches.

    A model that thinks states its choice, which then has all the probability. If it states none, the list is empty.
    """
    if settings.get("thinking_tokens"):
        return _as_stated(model, questions, settings)
    cases = [
        (question, context, choice)
        for question in questions
        for context, choice in zip(question.contexts(settings.get("paragraphs")), question.choices, strict=True)
    ]
    scores = (_by_likelihood if settings["head"] == "causal" else _by_head)(model, cases, settings)
    return [part.softmax(0).tolist() for part in scores.split([len(question.choices) for question in questions])]


def _as_stated(model: Model, questions: Sequence[Question], settings: Mapping[str, Any]) -> list[list[float]]:
    def asked(question: Question) -> str:
        context = "\n".join(dict.fromkeys(question.contexts(settings.get("paragraphs"))))
        return fill(settings["prompt"], question.text, context, question.choices)

    texts = replies(model, list(map(asked, questions)), settings)
    return [stated_probabilities(text, question.choices) for question, text in zip(questions, texts, strict=True)]


def _by_head(model: Model, cases: list[tuple[Question, str, str]], settings: Mapping[str, Any]) -> Any:
    encoded = model.tokenizer(
        [context for _, context, _ in cases],
        [f"{question.text} {choice}" for question, _, choice in cases],
        truncation="longest_first",
        max_length=settings["max_length"],
    )
    rows = model.inputs(encoded)
    scores = torch.zeros(len(rows), dtype=torch.float64)
    for batch in batches([len(row["input_ids"]) for row in rows], settings["batch_size"]):
        inputs = {name: tensor.unsqueeze(1) for name, tensor in model.pad([rows[at] for at in batch]).items()}
        scores[batch] = model.network(**inputs).logits[:, 0].cpu().double()
    return scores


def _by_likelihood(model: Model, cases: list[tuple[Question, str, str]], settings: Mapping[str, Any]) -> Any:
    longest = settings["max_length"]
    space = "" if settings["chat_template"] else " "
    asked = [fill(settings["prompt"], question.text, context, question.choices) for question, context, _ in cases]
    distinct = list(dict.fromkeys(asked))
    prompts = dict(zip(distinct, ready_prompts(model, distinct, settings, longest), strict=True))
    rows = {}
    for at, (_, _, choice) in enumerate(cases):
        ending = model.tokenizer(space + choice, add_special_tokens=False)["input_ids"][: longest // 2]
        tokens = tuple((prompts[asked[at]] + ending)[-longest:])
        if (count := min(len(ending), len(tokens) - 1)) > 0 and choice.strip():
            rows[at] = Ended(tokens, count)
    # An empty choice has no tokens to be unlikely, and would otherwise always win.
    scores = torch.full((len(cases),), -1e9, dtype=torch.float64)
    for at, total in zip(rows, log_likelihoods(model, list(rows.values()), settings["batch_size"]), strict=True):
        scores[at] = total / len(cases[at][2]) if settings["likelihood"] == "per_character" else total
    return scores
