"""A test set as every scorer holds it, and the one form in which it is stored."""

import base64
import gzip
import hashlib
import json
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import IO, Any

from grading.limits import MIB

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Item:
    """One question. Every mapping holds plain JSON values.

    A scorer fills `question` and `context` from a list of allowed fields: they are all that a participant may see.
    `context` is for bulky text that reading and scoring an answer do not need, such as a passage.
    """

    id: str
    question: Mapping[str, Any]
    label: Mapping[str, Any]
    cluster: str
    slices: Mapping[str, str] = field(default_factory=dict)
    context: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Dataset:
    """Items in the order of their file. `about` holds public facts about the whole set, such as ExpMRC's `version`.

    A set that a program scores is made of files, by their paths. `reference_files` are as hidden as labels.
    `ingestion_files` are a program that runs participants' code on `input_files`. Neither is ever handed out.
    """

    items: tuple[Item, ...]
    about: Mapping[str, Any] = field(default_factory=dict)
    public_files: Mapping[str, bytes] = field(default_factory=dict)
    reference_files: Mapping[str, bytes] = field(default_factory=dict)
    ingestion_files: Mapping[str, bytes] = field(default_factory=dict)
    input_files: Mapping[str, bytes] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.items)

    def __bool__(self) -> bool:
        return bool(self.items or self.reference_files)

    @cached_property
    def by_id(self) -> Mapping[str, Item]:
        return {item.id: item for item in self.items}

    @cached_property
    def questions(self) -> "Dataset":
        """The same set with no labels, so that what is made from it cannot depend on them.

        It also lacks the slices that `about["hidden_slices"]` names, which say something of the labels.
        """
        hidden = self.about.get("hidden_slices")

        def shown(slices: Mapping[str, str]) -> Mapping[str, str]:
            return {key: name for key, name in slices.items() if key not in hidden} if hidden else slices

        items = (
            Item(each.id, each.question, {}, each.cluster, shown(each.slices), each.context) for each in self.items
        )
        return replace(self, items=tuple(items), reference_files={})

    def labels(self, name: str) -> list[Any]:
        """One field of every item's label. It is cached, since a worker grades many entries on one set."""
        if name not in self._labels:
            self._labels[name] = [item.label[name] for item in self.items]
        return self._labels[name]

    @cached_property
    def _labels(self) -> dict[str, list[Any]]:
        return {}

    def without_context(self) -> "Dataset":
        items = (Item(item.id, item.question, item.label, item.cluster, item.slices) for item in self.items)
        return Dataset(tuple(items), self.about)

    def digest(self) -> str:
        """The content's address: equal for equal content, whatever file it was read from."""
        digest = hashlib.sha256()
        for line in _lines(self):
            digest.update(line)
        return digest.hexdigest()


def dump_dataset(dataset: Dataset, out: IO[bytes]) -> None:
    with gzip.GzipFile(filename="", fileobj=out, mode="wb", compresslevel=3, mtime=0) as packed:
        packed.writelines(_lines(dataset))


def load_dataset(source: IO[bytes]) -> Dataset:
    with gzip.GzipFile(fileobj=source, mode="rb") as packed:
        header = json.loads(packed.readline())
        if header["format"] != FORMAT:
            raise ValueError(f"This dataset was stored in format {header['format']}, by a newer Proctor.")
        files = ({name: base64.b64decode(text) for name, text in each.items()} for each in header.get("files", ()))
        return Dataset(tuple(_items_in(packed)), header["about"], *files)


def _items_in(packed: gzip.GzipFile) -> Iterator[Item]:
    """To save memory, lines are parsed in batches, which share their fields' names, and equal slices are one object.

    Ids are interned, as those of stored answers are, so that looking one up compares no text.
    """
    seen: dict[tuple[tuple[str, str], ...], Mapping[str, str]] = {}
    while lines := packed.readlines(MIB):
        for key, question, label, cluster, slices, context in json.loads(b"[%b]" % b",".join(lines)):
            yield Item(
                sys.intern(key), question, label, cluster, seen.setdefault(tuple(slices.items()), slices), context
            )


def _lines(dataset: Dataset) -> Iterator[bytes]:
    encode = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False).encode
    header = {"format": FORMAT, "about": dataset.about}
    # Empty groups of files are not written, so that a set without them keeps the digest that it always had.
    ingested = (dataset.ingestion_files, dataset.input_files) if dataset.ingestion_files else ()
    if any(files := (dataset.public_files, dataset.reference_files, *ingested)):
        header["files"] = [{name: base64.b64encode(data).decode() for name, data in each.items()} for each in files]
    yield f"{encode(header)}\n".encode()
    for item in dataset.items:
        yield f"{encode([item.id, item.question, item.label, item.cluster, item.slices, item.context])}\n".encode()
