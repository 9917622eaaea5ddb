"""Which of a dataset's fields its reader asked for, at any depth, so that the others can be listed as left out."""

from dataclasses import dataclass, field
from typing import Any

from grading.reading.records import Record, field_name

MOST_NAMES = 300


@dataclass(slots=True)
class Usage:
    """The fields at one level of the records. `names` maps each field's plain name to its spelling."""

    names: dict[str, str] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)
    inner: dict[str, "Usage"] = field(default_factory=dict)

    def note(self, record: Record) -> None:
        if not record.fields.keys() <= self.names.keys() and len(self.names) < MOST_NAMES:
            self.names |= {field_name(name): name for name in record.spelt()}

    def left_out(self) -> list[str]:
        return [spelt for name, spelt in self.names.items() if name not in self.used] + self.left_out_inside()

    def left_out_inside(self) -> list[str]:
        # An object of which nothing was asked for by name was taken whole, as choices keyed by their letters are.
        parts = ((self.names.get(name, name), usage) for name, usage in self.inner.items() if usage.used)
        return [f"{name}.{path}" for name, usage in parts for path in usage.left_out()]


@dataclass(slots=True)
class Watched(Record):
    """A record that notes which of its fields are asked for. A `child` is taken to lie in the `last` such field."""

    usage: Usage = field(default_factory=Usage)
    last: str = ""

    def get(self, *names: str) -> Any:
        for name in map(field_name, names):
            if name in self.fields:
                self.last = name
                self.usage.used.add(name)
                break
        return Record.get(self, *names)

    def child(self, value: Any, what: str) -> Record:
        child = Record.child(self, value, what)
        usage = self.usage.inner.get(self.last) or self.usage.inner.setdefault(self.last, Usage())
        usage.note(child)
        return Watched(child.fields, child.place, False, child.source, usage=usage)
