"""What a field's name and values suggest that it holds. No label is ever looked at."""

import operator
import re
from collections import Counter
from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any

from grading.datasets import Item
from grading.reading.records import as_number, field_name, first_in

Given = Sequence[tuple[Item, Any]]
"""Questions, each with the value that one field has for it."""
# Names for the question and its references. Such a field is not a system's answer.
ASKED = re.compile(r"(question|query|.*prompt|input|instruction|context|passage|article|title)s?(text)?")
RIGHT = re.compile(
    r"(gold|golden|reference|target|true|groundtruth|gt|correct|expected)(answer|label|output|evidence|text)?s?"
)
CHOICES = re.compile(r"(choices|options)(text)?")
ANSWERS = re.compile(r"answers(text)?")
# Names for a system's output.
OWN_ANSWER = re.compile(
    r".*(response|output|generation|completion|reply|guess|pred|prediction|answer)s?(text)?"
    r"|predicted.*|pred(?!ic).*|generated(label|class|choice|option|text)?s?"
)
# Names for notes on a run or a set, and for measurements.
ABOUT = re.compile(
    r".*(model|system|team|run|method|split|set|task|source|subject|category|lang|language|type|status|note|comment"
    r"|reason|error|level)s?(name|id)?"
)
MEASURE = re.compile(r"(num|latency|time).*|.*(token|time|second|attempt|count|length)s?")
SCORE = re.compile(r"p|.*(score|prob|proba|probability|conf|confidence|certainty)")
FAILURE = re.compile(
    r"n/?a|none|null|nan|error|failed|invalid|unknown|timeout|.*\s.*|sorry\W*|", re.IGNORECASE | re.DOTALL
)
"""What a system that fails may give each time: a phrase, a word for nothing, or a blank."""
VERSIONED = re.compile(r"(?=.*\d)\S+|\d.*")
"""A model's name or a date, such as "gpt-4o" or "2024 May"."""
IDENTIFIER = re.compile(r"(?=.*\d)[\w./:+-]{8,}|https?://\S+", re.ASCII)


def could_be_text(given: Given, beside: Given) -> bool:
    """Whether a field of unknown name varies as answers do. `beside` is the field that would be read, if any."""
    texts = {str(value) for _, value in given}
    if not beside:
        return any(isinstance(value, str | list) or as_number(value) is not None for _, value in given)
    if len(texts) < 2 or 10 * len(texts) < len({str(value) for _, value in beside}):
        return False
    return _share_of_words(given) > 0 or (_share_of_words(beside) < 0.5 and _share_of_numbers(given) > 0.5)


def _share_of_words(given: Given) -> float:
    firsts = (first_in(value) for _, value in given)
    texts = (each for each in firsts if isinstance(each, str) and not IDENTIFIER.fullmatch(each))
    return sum(bool(re.search(r"[^\W\d_]{2}", each)) for each in texts) / len(given)


def _share_of_numbers(given: Given) -> float:
    return sum(as_number(value) is not None for _, value in given) / len(given)


def plain_texts(given: Given) -> list[Any]:
    firsts = (first_in(value) for _, value in given)
    return ["" if value is None else str(value).strip() for value in firsts]


def outer_and_inner(path: str) -> tuple[str, str]:
    """A path's first and last names: "meta" and "answer" for "meta.run[0].answer"."""
    last = "reply" if path.endswith("].message.content") else re.sub(r"\[\d+\]$", "", path).rpartition(".")[2]
    return field_name(re.split(r"[.\[]", path)[0]), field_name(last)


def is_named_for(role: str, path: str) -> bool:
    name = outer_and_inner(path)[1]
    return bool(OWN_ANSWER.fullmatch(name)) if role == "answer" else name.endswith(role)


def are_flags(given: Given) -> bool:
    """Whether all are booleans or fractions, as under "has_answer", or under a "generation" that holds its seconds."""
    kinds = (str(value).lower() in ("true", "false") or (as_number(value) or 0) % 1 != 0 for _, value in given)
    return bool(given) and all(kinds)


def is_measure(path: str, given: Given) -> bool:
    return any(map(MEASURE.fullmatch, outer_and_inner(path))) and bool(given) and _share_of_numbers(given) == 1


def is_score(path: str, given: Given) -> bool:
    return bool(SCORE.fullmatch(outer_and_inner(path)[1])) and _share_of_numbers(given) == 1


def is_confidence(given: Given, classes: int) -> bool:
    """Whether these could be the winning class's probability or percentage, which is never below 1 / `classes`."""
    numbers = [as_number(value, small=True) or 0 for _, value in given]
    return any(whole / classes <= min(numbers) and max(numbers) <= whole for whole in (1, 100))


def are_codes(given: Given) -> bool:
    """Whether most values are one text with one character that varies, as "LABEL_2" and "Option 2" are."""
    texts = Counter(value.strip() for _, value in given if isinstance(value, str) and as_number(value) is None)
    usual = max(texts, key=texts.__getitem__, default="")
    alike = [text for text in texts if len(text) == len(usual) and sum(map(operator.ne, text, usual)) <= 1]
    return 1 < len(alike) <= len(given) / 3 and 4 * sum(map(texts.__getitem__, alike)) >= 3 * len(given)


def copies_one_choice(path: str, given: Given) -> bool:
    """A column such as "B" or "option_2" that has that choice's text throughout."""
    mark = outer_and_inner(path)[1][-1:]
    places = [int(mark), int(mark) - 1] if mark.isdecimal() else [ascii_lowercase.find(mark)]

    def has(item: Item, value: Any, place: int) -> bool:
        lists = (each for each in item.question.values() if isinstance(each, list) and 0 <= place < len(each))
        return any(str(each[place]).strip() == str(value).strip() for each in lists)

    return any(4 * sum(has(*each, place) for each in given) >= 3 * len(given) for place in places)


def repeats_question(item: Item, value: Any) -> bool:
    text = value.strip() if isinstance(value, str) else value
    return text == item.id or text in item.question.values() or text in item.slices.values()


def is_texts(value: Any) -> bool:
    """Whether it is a list of several texts, such as samples or a ranking."""
    first = value[0] if isinstance(value, list) and len(value) > 1 else None
    return isinstance(first, str) and as_number(first, small=True) is None


def are_fixed_options(given: Given) -> bool:
    """Whether every record has the same list, such as the classes that a zero-shot model was offered."""
    first = given[0][1] if given[1:] else None
    return isinstance(first, list) and len(set(map(str, first))) > 1 and all(value == first for _, value in given)


def lists_choices(item: Item, value: Any) -> bool:
    """Whether a field named "choices" is the question's. Model servers put their replies under that name."""
    if not (isinstance(value, list) and value and all(isinstance(each, dict) for each in value)):
        return not (isinstance(value, list) and len(value) == 1)
    own = (each for each in item.question.values() if isinstance(each, list) and len(each) == len(value))
    return any(all(text in entry.values() for text, entry in zip(texts, value, strict=True)) for texts in own)


def is_recoding(meanings: Sequence[Any], given: Given) -> bool:
    """Whether the values are these answers in another code, one to one, as class numbers are for class names."""

    def code(value: Any) -> str:
        scores = [as_number(each, small=True) or 0 for each in value] if isinstance(value, list) else []
        number = as_number(value, small=True) or 0
        return str(scores.index(max(scores)) if any(scores) else number > 0.5 if number % 1 else value)

    codes = [code(value) for _, value in given]
    return 1 < len(set(meanings)) == len(set(codes)) == len(set(zip(meanings, codes, strict=True))) <= len(codes) / 2
