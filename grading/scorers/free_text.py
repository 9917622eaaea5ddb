"""The choice that a language model's text states. A change here changes scores, and needs a new signature."""

import re
import unicodedata
from collections.abc import Sequence

THINKING = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
# The lookahead only saves time, by passing over plain text at once.
MARKS = re.compile(r"(?=[\\*`${}_])(?:\\(?:boxed|text|textbf|mathrm|mathbf)\b|\\[()\[\]]|[*`${}]|(?<!\w)_+|_+(?!\w))")
BOXED = re.compile(r"\\boxed\s*\{")
STATED = re.compile(r"\banswer(?:\s+is\b[\s:]*+|\s*+[:：]\s*+)(?:(?:option|choice)\s++)?", re.IGNORECASE)
LABEL = re.compile(r"([(\[])?\s?(\w+)(\s?[)\]]|[.:](?!\w))?")
JOINED = re.compile(r"\s*(?:,\s*)?(?:or\b|and\b|[,/&])\s*(?:(?:option|choice)\s+)?", re.IGNORECASE)
LOOKED_AT = 1000


def statements(text: str) -> tuple[str, list[str]]:
    """The text without its thinking and markup, and what follows each "answer is" on its line, the last first."""
    plain = MARKS.sub("", BOXED.sub(" answer: ", _without_thinking(text))).strip()
    ends = [stated.end() for stated in STATED.finditer(plain)][-20:]
    return plain, [plain[end : end + LOOKED_AT].partition("\n")[0] for end in reversed(ends)]


def _without_thinking(text: str) -> str:
    return THINKING.sub("", text) if "think>" in text else text


def stated_choice(text: str, labels: Sequence[str], choices: Sequence[str]) -> str | None:
    """The label of a text that is only a choice, by its label or its text, or else of its last stated answer."""
    plain, stated = statements(text)
    if label := _by_text(_without_thinking(text), labels, choices) or _bare(plain, labels, choices):
        return label
    for rest in stated:
        label, after = _leading(rest, labels, choices)
        if label:
            return None if _second_follows(label, after, labels, choices) else label
        if label := _by_text(rest, labels, choices):
            return label
    return None


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip().removesuffix(".").casefold())


def _same(one: str, other: str) -> bool:
    return _folded(one) == _folded(other)


def _by_text(text: str, labels: Sequence[str], choices: Sequence[str]) -> str | None:
    pairs = [(label, choice) for label, choice in zip(labels, choices, strict=False) if choice.strip()]
    found = [label for label, choice in pairs if choice.strip() == text.strip()]
    folded = _folded(text)
    found = found or [label for label, choice in pairs if _folded(choice) == folded]
    return found[0] if len(found) == 1 and text.strip() not in labels else None


def _leading(text: str, labels: Sequence[str], choices: Sequence[str]) -> tuple[str | None, str]:
    """The label that the text starts with, and what follows it."""
    match = LABEL.match(text)
    label = match and next((each for each in labels if each.casefold() == match[2].casefold()), None)
    if not match or not label:
        return None, text
    rest = text[match.end() :]
    marked = match[3] or not rest.strip(" .,;!")
    # "a plum", "A plum" and "I think" start with words, and "2 metres" or "2.5" with a number.
    is_word = (
        match[2] != label
        or not label.isalpha()
        or (label in "AI" and re.match(r"(?: (?!or |and |because )|')\w", rest))
    )
    own_text = len(choices) == len(labels) and _same(rest.lstrip(" -–"), choices[labels.index(label)])
    return (label, rest) if marked or own_text or not is_word else (None, text)


def _bare(text: str, labels: Sequence[str], choices: Sequence[str]) -> str | None:
    """The label of a text that is nothing but a label, a choice's text, or both."""
    label, rest = _leading(text, labels, choices)
    if label and rest.strip(" ."):
        own_text = len(choices) == len(labels) and _same(
            rest.lstrip(" .:-–"), MARKS.sub("", choices[labels.index(label)])
        )
        return label if own_text else None
    return label or _by_text(text, labels, choices)


def _second_follows(label: str, rest: str, labels: Sequence[str], choices: Sequence[str]) -> bool:
    """Whether another label is joined to this one, as in "A or B"."""
    own = choices[labels.index(label)].strip() if len(choices) == len(labels) else ""
    rest = rest.lstrip().removeprefix(own)
    joined = JOINED.match(rest)
    return joined is not None and _leading(rest[joined.end() :], labels, choices)[0] not in (None, label)
