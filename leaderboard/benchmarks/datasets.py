"""Datasets in storage, addressed by their content."""

import gzip
import hashlib
import logging
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from typing import IO

import numpy as np
from django.utils.text import slugify
from numpy.typing import NDArray

from grading.datasets import Dataset, dump_dataset, load_dataset
from grading.limits import MIB
from grading.scorers import get_scorer, scorer_classes
from grading.scorers.base import Scorer
from grading.statistics import codes
from leaderboard import files
from leaderboard.benchmarks.fingerprints import Fingerprints, hashes, take_fingerprints
from leaderboard.files.memory import Memory
from leaderboard.files.packed import load_arrays, unpacking

log = logging.getLogger(__name__)

_FORMS = ("whole", "items", "fingerprints")
_HASH = ".hash"
"""The ending of the file that holds a download's SHA-256."""
# Writing a download again takes the memory of a whole set.
_rebuilding = threading.Lock()
loaded_sets = Memory(512 * MIB)
set_facts = Memory(32 * MIB)
"""A cache for small things that are worked out from a set."""


@dataclass(frozen=True)
class StoredSet:
    digest: str
    size: int
    questions_digest: str


def store_set(scorer: Scorer, dataset: Dataset) -> StoredSet:
    """Keep a set in every form that is needed later, so that no request has to load a large one."""
    digest = dataset.digest()
    _store(digest, "whole", dataset)
    _store(digest, "items", dataset.without_context())
    for labelled in (False, True):
        _store_download(scorer, digest, dataset, labelled)
    _store_fingerprints(scorer, digest, dataset)
    return StoredSet(digest, len(dataset), dataset.questions.digest())


def is_stored(digest: str) -> bool:
    return all(files.exists(_name(digest, form)) for form in _FORMS)


def delete_set(digest: str) -> None:
    """Only for a set that no version names."""
    names = [_name(digest, form) for form in _FORMS]
    for scorer in ("", *scorer_classes()):
        downloads = [questions_file(digest, scorer), labelled_file(digest, scorer)]
        names += [_own_fingerprints(digest, scorer), *downloads, *(each + _HASH for each in downloads)]
    for name in names:
        files.delete(name)


def questions_file(digest: str, scorer_name: str = "") -> str:
    """The stored name of the set in a scorer's own format, without labels. Release 0.1 kept one for all scorers."""
    return _name(digest, f"questions-{slugify(scorer_name)}" if scorer_name else "questions")


def whole_file(digest: str) -> str:
    """The stored name of the set as `dump_dataset` wrote it. Raises `Damaged`."""
    check_whole(digest)
    return _name(digest, "whole")


def labelled_file(digest: str, scorer_name: str = "") -> str:
    return _name(digest, f"labelled-{slugify(scorer_name)}" if scorer_name else "labelled")


def open_set(scorer_name: str, digest: str, *, labelled: bool) -> IO[bytes]:
    """The set in a scorer's own format. A file that is missing or damaged is written again."""
    name = (labelled_file if labelled else questions_file)(digest, scorer_name)
    with suppress(files.Damaged):
        return _open_download(name)
    with _rebuilding:
        with suppress(files.Damaged):
            return _open_download(name)
        _store_download(get_scorer(scorer_name), digest, load_whole(digest), labelled)
    return _open_download(name)


def mend_set(scorer_name: str, digest: str) -> list[files.Damaged]:
    """Check every form, store the set again if any is damaged, and say which were. Raises `Damaged` if it is lost."""
    downloads = [each(digest, scorer_name) for each in (questions_file, labelled_file)]
    checks: list[Callable[[], object]] = [
        lambda: check_whole(digest),
        lambda: _hash_inside(_name(digest, "items")),
        lambda: (fingerprints_of(digest), fingerprints_of(digest, scorer_name)),
        # A download with no hash has not been asked for since release 0.1 stored the set.
        *(partial(_check_download, name) for name in downloads if files.exists(name + _HASH)),
    ]
    found = []
    for check in checks:
        try:
            check()
        except files.Damaged as damage:
            found.append(damage)
    if found:
        store_set(get_scorer(scorer_name), load_whole(digest))
    for labelled in (False, True):
        open_set(scorer_name, digest, labelled=labelled).close()
    return found


def check_whole(digest: str) -> None:
    """Raises `Damaged` unless the whole set, from which every other form is made, still hashes to `digest`."""
    if _hash_inside(name := _name(digest, "whole")) != digest:
        raise files.Damaged(name)


@loaded_sets.keeps
def load_items(digest: str) -> Dataset:
    """The set without its contexts: enough to read and score answers."""
    try:
        dataset = _load(digest, "items")
    except files.Damaged:
        dataset = _items_again(digest)
    # Built now, so that the cache counts their size with the set's.
    _ = dataset.by_id, dataset.questions.by_id
    return dataset


def load_whole(digest: str) -> Dataset:
    try:
        check_whole(digest)
        return _load(digest, "whole")
    except files.Damaged as damage:
        # A set that has no contexts is all there in its other form.
        with suppress(files.Damaged):
            if (dataset := _load(digest, "items")).digest() == digest:
                log.warning("%s It is written again.", damage.particulars)
                _store(digest, "whole", dataset)
                return dataset
        raise


def fingerprints_of(digest: str, scorer_name: str = "") -> Fingerprints:
    """Scorers may word a set's items differently. With no `scorer_name`, these are by the first that stored it."""
    own = _own_fingerprints(digest, scorer_name)
    return Fingerprints(**load_arrays(own if scorer_name and files.exists(own) else _name(digest, "fingerprints")))


@set_facts.keeps
def clusters_of(digest: str) -> NDArray[np.intp]:
    return codes([item.cluster for item in load_items(digest).items])


@dataclass(frozen=True)
class StoredIds(Collection[str]):
    """A set's ids. Asking whether it has one does not load the set."""

    digest: str

    def __contains__(self, key: object) -> bool:
        return bool((_id_hashes(self.digest) == hashes([[str(key)]])).any())

    def __iter__(self) -> Iterator[str]:
        return iter(load_items(self.digest).by_id)

    def __len__(self) -> int:
        return len(_id_hashes(self.digest))


@set_facts.keeps
def _id_hashes(digest: str) -> NDArray[np.uint64]:
    return fingerprints_of(digest).ids


def _store(digest: str, form: str, dataset: Dataset) -> None:
    with files.writing(_name(digest, form)) as out:
        dump_dataset(dataset, out)


def _load(digest: str, form: str) -> Dataset:
    with unpacking(_name(digest, form)) as source:
        return load_dataset(source)


def _items_again(digest: str) -> Dataset:
    dataset = load_whole(digest).without_context()
    log.warning("The stored file %s is damaged or missing. It is written again.", _name(digest, "items"))
    _store(digest, "items", dataset)
    return dataset


def _hash_inside(name: str) -> str:
    with unpacking(name) as source, gzip.GzipFile(fileobj=source, mode="rb") as content:
        if not content.peek(1):
            raise files.Damaged(name)
        return hashlib.file_digest(content, "sha256").hexdigest()


def _store_fingerprints(scorer: Scorer, digest: str, dataset: Dataset) -> None:
    taken, name = vars(take_fingerprints(scorer, dataset)), _name(digest, "fingerprints")
    with suppress(files.Damaged):
        first = load_arrays(name)
        if not all(np.array_equal(values, first.get(key, ())) for key, values in taken.items()):
            name = _own_fingerprints(digest, scorer.name)
    with files.writing(name) as out:
        np.savez(out, allow_pickle=False, **taken)


def _own_fingerprints(digest: str, scorer_name: str) -> str:
    return _name(digest, f"fingerprints-{slugify(scorer_name)}")


def _store_download(scorer: Scorer, digest: str, dataset: Dataset, labelled: bool) -> None:
    name = (labelled_file if labelled else questions_file)(digest, scorer.name)
    with files.writing(name) as out:
        scorer.write_dataset(dataset if labelled else dataset.questions, out)
        sha256 = files.hash_of(out)
    files.save(name + _HASH, BytesIO(sha256.encode()))


def _check_download(name: str) -> None:
    _open_download(name).close()


def _open_download(name: str) -> IO[bytes]:
    with files.reading(name + _HASH) as stored:
        return files.reading(name, stored.read().decode(errors="replace") or "empty")


def _name(digest: str, form: str) -> str:
    return f"datasets/{digest}/{form}"
