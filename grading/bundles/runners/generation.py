"""Answers in a language model's own words."""

from collections.abc import Mapping, Sequence
from typing import Any

from grading.bundles.questions import Question
from grading.bundles.runners.decoding import continuations
from grading.bundles.runners.models import Model
from grading.bundles.runners.prompts import fill
from grading.bundles.runners.thinking import ready_prompts, without_thought
from grading.scorers.free_text import statements


def generate_answers(model: Model, questions: Sequence[Question], settings: Mapping[str, Any]) -> list[str]:
    """An answer is the first line that the model writes: a plain language model goes on to invent more questions.

    A model that has thought tends to explain itself, so its answer is the last one that it states.
    """
    texts = replies(model, [fill(settings["prompt"], each.text, each.passage) for each in questions], settings)
    answers = map(_stated_answer, texts) if settings.get("thinking_tokens") else texts
    return [answer.partition("\n")[0].strip() for answer in answers]


def replies(model: Model, asked: Sequence[str], settings: Mapping[str, Any]) -> list[str]:
    """All that the model writes for each, but its thought."""
    most, tokenizer = settings["max_answer_tokens"], model.tokenizer
    # A causal model's answer shares its length with the prompt.
    room = settings["max_length"] - most if settings["head"] == "causal" else settings["max_length"]
    prompts = ready_prompts(model, asked, settings, room)

    def text_of(tokens: list[int]) -> str:
        whole = tokenizer.decode(tokens)
        if settings["chat_template"] and (answer := without_thought(whole)) != whole:
            tokens = tokenizer(answer, add_special_tokens=False)["input_ids"]
        return tokenizer.decode(tokens, skip_special_tokens=True).strip()

    return list(map(text_of, continuations(model, prompts, settings, most)))


def _stated_answer(text: str) -> str:
    plain, stated = statements(text)
    return next(filter(None, (each.strip() for each in stated)), plain).removesuffix(".")
