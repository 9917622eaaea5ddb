"""A chat model's thought before its answer: none by default, or up to a budget of tokens."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from grading.bundles.runners.decoding import continuations
from grading.bundles.runners.models import Model
from grading.bundles.runners.prompts import prompt_tokens

_PROBE, _PROBE_TOKENS = "How many prime numbers lie between 100 and 150?", 8


@dataclass(frozen=True)
class Marks:
    opening: str
    closing: str


MARKS = (
    Marks("<think>\n", "\n</think>\n\n"),
    Marks("<thought>\n", "\n</thought>\n\n"),
    Marks("[THINK]", "[/THINK]"),
    Marks("<|channel>thought\n", "<channel|>"),
    Marks("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
)


def ready_prompts(model: Model, asked: Sequence[str], settings: Mapping[str, Any], room: int) -> list[list[int]]:
    """The tokens after which each answer starts: the prompt, and any thought. Only the last `room` are kept."""
    tokenizer, budget = model.tokenizer, settings.get("thinking_tokens", 0)
    chats = settings["chat_template"] and settings["head"] == "causal"
    marks, opening = _marks(model, settings) if chats else (None, "")
    if not (marks and budget):
        empty_thought = opening + marks.closing if marks else ""
        return [prompt_tokens(tokenizer, settings, each, empty_thought)[-room:] for each in asked]
    prompts = [prompt_tokens(tokenizer, settings, each, opening)[budget - room :] for each in asked]
    end = marks.closing.strip()
    written = continuations(model, prompts, settings, budget, until=end)
    thoughts = [tokenizer.decode(tokens).partition(end) for tokens in written]
    print(f"{sum(bool(ended) for _, ended, _ in thoughts):,} of {len(asked):,} thoughts ended within thinking_tokens.")
    closed = tokenizer([thought.rstrip() + marks.closing for thought, _, _ in thoughts], add_special_tokens=False)
    return [(prompt + thought)[-room:] for prompt, thought in zip(prompts, closed["input_ids"], strict=True)]


def without_thought(text: str) -> str:
    """For a model that thinks again after its thought was closed. `text` has its special tokens."""
    for marks in MARKS:
        text = text.rpartition(marks.closing.strip())[2].partition(marks.opening.strip())[0]
    return text


def _marks(model: Model, settings: Mapping[str, Any]) -> tuple[Marks | None, str]:
    """The marks that this model puts around a thought, or None; and the opening to add, if the template has none.

    Some templates have no switch, and some models open a thought by themselves, so the model is tried on one question.
    """
    tokenizer = model.tokenizer
    probe = prompt_tokens(tokenizer, settings, _PROBE)[_PROBE_TOKENS - settings["max_length"] :]
    prompt = tokenizer.decode(probe).rstrip()
    if found := next((marks for marks in MARKS if prompt.endswith(marks.opening.strip())), None):
        return found, ""
    start = tokenizer.decode(continuations(model, [probe], settings, _PROBE_TOKENS)[0]).lstrip()
    found = next((marks for marks in MARKS if start.startswith(marks.opening.strip())), None)
    if not found and settings.get("thinking_tokens"):
        found = next((marks for marks in MARKS if marks.closing.strip() in tokenizer.get_added_vocab()), MARKS[0])
    return found, found.opening if found else ""
