"""A part of an answer, as a task describes it to the reader."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from grading.datasets import Item
from grading.reading.records import Record
from grading.reading.signs import Given, could_be_text, plain_texts


@dataclass(frozen=True)
class Role:
    """A part of an answer, such as the answer itself or its evidence."""

    name: str
    sure: Sequence[str]
    """Field names that can only mean the system's output, such as "prediction"."""
    unsure: Sequence[str] = ()
    """Field names that may hold the reference instead, such as "answer"."""
    could_be: Callable[[Given, Given], bool] = could_be_text
    """Whether a field's values could be this part. The second argument has those of the field that would be read."""
    meanings: Callable[[Given], list[Any]] = plain_texts
    """The values in a normal form, to tell whether two fields agree."""
    columns: Callable[[Sequence[tuple[Item, Record]]], Sequence[str]] = lambda entries: ()
    """The fields that hold the part together, if some do, such as a score for each choice."""
    takes: Callable[[Item, Any], bool] = lambda item, value: not is_nested(value)
    """Whether a value has a shape that the task reads for this question."""
    is_reference: Callable[[Any], bool] = lambda value: False
    """Whether a value under the role's own name can only be the reference."""
    scores: Sequence[str] = ()
    """The `sure` names for scores. Those may be of tokens and not of choices, so a reply beside them is a rival."""
    classes: Sequence[str] = ()
    """The task's classes, by which columns such as prob_neg and prob_pos are found."""
    is_picked: bool = False
    """Whether the answer is one of a list, and not free text."""

    @property
    def names(self) -> tuple[str, ...]:
        return *self.sure, *self.unsure


def is_single(item: Item, value: Any) -> bool:
    return not isinstance(value, list | dict)


def is_nested(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(each, dict) for each in value[:1]))
