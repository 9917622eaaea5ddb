"""Finds the question that an answer is for."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cached_property

from grading.datasets import Dataset, Item
from grading.reading.records import Record
from grading.reading.report import Fault, quote
from grading.reading.rules import current_rules

ID_NAMES = ("id", "question_id", "qid", "query_id", "example_id", "item_id", "uid")
TEXT_NAMES = ("question", "stem")
INVISIBLE = re.compile(r"[\s\u00ad\u200b-\u200f\u2060\ufeff]+")
WHOLE_NUMBER = re.compile(r"0*(\d+?)(?:[.,]0+)?")
THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]000")
STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
LONGEST_NUMBER = 40
NOT_BY_POSITION = "Answers are not taken by position: give each with its question's id."


def loose(key: str) -> str:
    """A key without what editors and spreadsheets change: spacing, case, Unicode form, a number's spare zeros."""
    if not key.isascii():
        key = unicodedata.normalize("NFKC", key).translate(STRAIGHT_QUOTES)
    key = INVISIBLE.sub("", key).casefold()
    number = len(key) <= LONGEST_NUMBER and WHOLE_NUMBER.fullmatch(key)
    return number[1] if number and not (THOUSANDS.fullmatch(key) and current_rules()) else key


def _loose_question(text: str) -> str:
    return loose(text).rstrip("?؟")


class _Index:
    """Finds items by an exact key, or failing that by its loose form."""

    def __init__(self, pairs: Iterable[tuple[str, Item]], loosened: Callable[[str], str] = loose) -> None:
        self.loosened = loosened
        self.exact: dict[str, list[Item]] = {}
        for key, item in pairs:
            self.exact.setdefault(key, []).append(item)

    @cached_property
    def loosely(self) -> dict[str, list[Item]]:
        found: dict[str, list[Item]] = {}
        for key, items in self.exact.items():
            found.setdefault(self.loosened(key), []).extend(items)
        return found

    def find(self, key: str) -> list[Item]:
        return (self.exact.get(key) or self.loosely.get(self.loosened(key), [])) if key else []


class Finder:
    """A question's text may be given as its id. With a `text_field`, a record may have it under that name instead."""

    def __init__(self, questions: Dataset, text_field: str = "") -> None:
        self.questions = questions
        self.text_field = text_field

    @cached_property
    def _ids(self) -> _Index:
        return _Index(self.questions.by_id.items())

    @cached_property
    def _texts(self) -> _Index:
        names = [self.text_field] if self.text_field else TEXT_NAMES
        texts = ((item.question.get(name), item) for item in self.questions.items for name in names)
        return _Index((text.strip(), item) for text, item in texts if isinstance(text, str))

    @cached_property
    def _unmarked_texts(self) -> _Index:
        return _Index(((text, item) for text, items in self._texts.exact.items() for item in items), _loose_question)

    def _by_text(self, text: str) -> list[Item]:
        if not self.text_field and not (current_rules() and (" " in text or not text.isascii())):
            return []
        return self._texts.find(text) or (self._unmarked_texts.find(text) if current_rules() else [])

    def knows(self, key: str) -> bool:
        return key in self.questions.by_id or bool(self.named(key))

    def named(self, key: str) -> list[Item]:
        return self._ids.find(key) or self._by_text(key)

    def find(self, record: Record) -> Item | str:
        """The item, or else the key that matches none."""
        key = record.fields.get("id")
        if not self.text_field and type(key) is str and (item := self.questions.by_id.get(key)):
            return item
        key = record.key(*ID_NAMES)
        text = record.text(self.text_field).strip() if self.text_field else ""
        if not key and not text:
            raise Fault(
                "no id", f'The record has no "id"{" and no question" if self.text_field else ""}. {NOT_BY_POSITION}'
            )
        by_id, by_text = self._ids.find(key), self._by_text(text)
        if len(by_id) == 1 and by_text and by_id[0] not in by_text:
            raise Fault("two keys", f"The id {quote(key)} belongs to another question than {quote(text)}. Give one.")
        found = by_id or by_text or self._by_text(key)
        if len(found) > 1:
            raise Fault("ambiguous key", f"{quote(text or key)} fits {len(found)} questions. Give the exact id.")
        return found[0] if found else text or key
