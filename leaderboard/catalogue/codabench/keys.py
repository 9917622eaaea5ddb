"""competition.yaml, read so that the keys that nothing asked for are known at the end."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

import yaml
from dateutil import parser

from grading.limits import describe_size
from grading.problems import BadInput, error
from grading.reading.report import UNPRINTABLE, quote

NAME = "competition.yaml"
LARGEST = 256 * 1024
_MOST_VALUES, _MOST_CHARACTERS = 50_000, 8 * LARGEST
_NOTHING: tuple[Any, ...] = (None, "", [], {})


class Keys:
    """One mapping of the file. Reading a key counts as carrying it over."""

    def __init__(self, given: Any, place: str = "") -> None:
        self.place = place
        if not isinstance(given, dict):
            raise self.fault("", "It must be a mapping of keys to values.")
        self._given = {str(key): value for key, value in given.items() if value not in _NOTHING}
        self.unread = dict(self._given)
        self._parts: list[Keys] = []

    def __contains__(self, key: str) -> bool:
        return key in self._given

    def __iter__(self) -> Iterator[str]:
        return iter(self._given)

    def where(self, key: str) -> str:
        return ".".join(filter(None, (self.place, key if key.isidentifier() or not key else quote(key))))

    def fault(self, key: str, message: str) -> BadInput:
        return BadInput(error(message, ", ".join(filter(None, (f"in {NAME}", self.where(key))))))

    def take(self, key: str, default: Any = None) -> Any:
        """With no default, the key is required."""
        if default is None and key not in self:
            raise self.fault(key, "It is missing.")
        self.unread.pop(key, None)
        return self._given.get(key, default)

    def text(self, key: str, default: str | None = None) -> str:
        if isinstance(value := self.take(key, default), dict | list | set | bytes):
            raise self.fault(key, "It must be text.")
        return str(value).replace("\0", "").encode(errors="replace").decode().strip()

    def line(self, key: str, longest: int, default: str | None = None) -> str:
        text = " ".join(UNPRINTABLE.sub(" ", self.text(key, default)).split())
        return text if len(text) <= longest else f"{text[: longest - 1]}…"

    def number(self, key: str, default: int | None = None) -> int:
        return self._whole(key, self.take(key, default))

    def numbers(self, key: str) -> list[int]:
        value = self.take(key)
        return [self._whole(key, each) for each in (value if isinstance(value, list) else str(value).split(","))]

    def _whole(self, key: str, value: Any) -> int:
        if not ((text := str(value).strip().removesuffix(".0")).isdecimal() and len(text) < 10):
            raise self.fault(key, f"{quote(text)} must be a whole number from 0 to 999,999,999.")
        return int(text)

    def flag(self, key: str, default: bool = False) -> bool:
        if (text := self.text(key, str(default)).lower()) not in ("true", "false", "1", "0"):
            raise self.fault(key, f"{quote(text)} must be true or false.")
        return text in ("true", "1")

    def moment(self, key: str) -> datetime | None:
        """As on Codabench, the month comes before the day, a bare day means its start, and the zone is UTC."""
        if (text := self.text(key, "")).lower() in ("", "null", "none"):
            return None
        try:
            # The parser fills in a missing year, month or day. If two different defaults agree, none was missing.
            first, second = (parser.parse(text, default=each) for each in (datetime(2001, 1, 1), datetime(2002, 2, 2)))
            if first == second:
                return first.astimezone(UTC) if first.tzinfo else first.replace(tzinfo=UTC)
        except (ValueError, ArithmeticError):
            pass
        raise self.fault(key, f"{quote(text)} is not a date. Write it as 2027-02-01 12:00:00.")

    def part(self, key: str) -> "Keys":
        self._parts.append(found := Keys(self.take(key, {}), self.where(key)))
        return found

    def parts(self, key: str, most: int, *, required: bool = False) -> list["Keys"]:
        given = self.take(key, None if required else [])
        if not isinstance(given, list) or len(given) > most:
            raise self.fault(key, f"It must be a list of at most {most}.")
        self._parts += (found := [Keys(each, f"{self.where(key)}[{at}]") for at, each in enumerate(given)])
        return found

    def left_over(self) -> Iterator[tuple[str, str, str]]:
        """Each key that was not read, here or below, with its place and its value as text."""
        for key, value in self.unread.items():
            yield key, self.where(key), str(value)
        for part in self._parts:
            yield from part.left_over()


def by_index(parts: list[Keys], *, required: bool = True) -> Mapping[int, Keys]:
    """In the order of their `index`."""
    found: dict[int, Keys] = {}
    for at, part in enumerate(parts):
        if found.setdefault(index := part.number("index", None if required else at), part) is not part:
            raise part.fault("index", f"{found[index].place} has the index {index} too.")
    return dict(sorted(found.items()))


def load(content: bytes) -> Any:
    try:
        if len(content) > LARGEST:
            raise ValueError(f"it is larger than {describe_size(LARGEST)}")
        if root := yaml.compose(content, yaml.SafeLoader):
            _check_size(root)
        return yaml.safe_load(content)
    # PyYAML lets the last two out for a value that does not fit its tag.
    except (yaml.YAMLError, ValueError, RecursionError, LookupError, AttributeError) as problem:
        raise BadInput(error(f"It cannot be read: {' '.join(str(problem).split())[:300]}", f"in {NAME}")) from None


def _check_size(root: yaml.Node) -> None:
    """A few lines of aliases can stand for billions of values, or hold themselves."""
    waiting, values, characters = [root], 1, 0
    while waiting:
        if isinstance(node := waiting.pop(), yaml.ScalarNode):
            characters += len(node.value)
        else:
            waiting += (
                [each for pair in node.value for each in pair] if isinstance(node, yaml.MappingNode) else node.value
            )
            values += len(node.value)
        if values > _MOST_VALUES or characters > _MOST_CHARACTERS:
            raise ValueError("with its aliases written out, it is too large")
