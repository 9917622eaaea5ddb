"""The standard errors of the differences among a board's leading entries. Workers store them, and pages read them."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grading.statistics.pairs import paired_error
from leaderboard.boards import cache
from leaderboard.boards.models import PairedTests
from leaderboard.boards.ranking.board import Board
from leaderboard.boards.ranking.entries import BoardEntry
from leaderboard.boards.ranking.item_scores import on_share, readable_scores, share_of

_STORED = np.dtype([("rival", "<i8"), ("error", "<f4")])


class Result(NamedTuple):
    evaluation_id: int
    items_file: str


def leading(board: Board, count: int) -> dict[int, BoardEntry]:
    """The first `count` ranked entries that have item scores, by their positions on the board."""
    ranked = islice(enumerate(board.ranking.listed), board.ranking.ranked_count)
    return dict(islice(((place, entry) for place, entry in ranked if entry.items_file), count))


def paired_errors(board: Board, results: Sequence[BoardEntry | Result], *, store: bool = False) -> NDArray[np.float32]:
    """A square table, with NaN on the diagonal for a result whose items are lost.

    A pair that no worker has tested yet is tested here, so that a range never depends on how busy the workers are.
    """
    scope = f"{board.final} {board.ranked_by.key}" + (board.sub_track and f" {board.sub_track}")
    keys = np.array([_key(each.evaluation_id, each.items_file, scope) for each in results], np.int64)
    errors = np.full((len(keys), len(keys)), np.nan, np.float32)
    np.fill_diagonal(errors, 0)
    slot, new = (paired_errors, board.stamp.setting, store), np.ones(len(keys), np.bool_)
    if held := cache.mirrors.get(slot):
        here, there = _shared(keys, held[0])
        errors[np.ix_(here, here)], new[here] = held[1][np.ix_(there, there)], False
        np.fill_diagonal(errors, 0)
    # The new results' stored tests usually fill every gap, so the others' are read only if some remain.
    for wanted in (new, ~new):
        if wanted.any() and np.isnan(errors).any():
            _read(keys, wanted, errors)
    tested = _test(board, results, errors)
    if store:
        PairedTests.objects.bulk_create(
            PairedTests(edition=board.edition, result=keys[row], errors=_packed(keys[rivals], errors[row, rivals]))
            for row, rivals in tested.items()
        )
    cache.mirrors.put(slot, (keys, errors))
    return errors


@lru_cache(4096)
def _key(evaluation_id: int, items_file: str, scope: str) -> int:
    """A result file is named by the lease that wrote it, so what is stored under its name stays true."""
    text = f"{evaluation_id} {items_file} {scope}"
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def _shared(ours: NDArray[np.int64], theirs: NDArray[np.int64]) -> tuple[Any, Any]:
    return np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)[1:]


def _packed(rivals: NDArray[np.int64], errors: NDArray[np.float32]) -> bytes:
    return np.rec.fromarrays([rivals, errors], _STORED).tobytes()


def _read(keys: NDArray[np.int64], wanted: NDArray[np.bool_], errors: NDArray[np.float32]) -> None:
    rows = {key: row for row, key in enumerate(keys.tolist())}
    for key, packed in PairedTests.objects.filter(result__in=keys[wanted].tolist()).values_list("result", "errors"):
        stored = np.frombuffer(packed, _STORED)
        here, there = _shared(keys, stored["rival"])
        errors[rows[key], here] = errors[here, rows[key]] = stored["error"][there]


def _test(board: Board, results: Sequence[BoardEntry | Result], errors: NDArray[np.float32]) -> dict[int, list[int]]:
    """Fills the table's gaps. Says which rivals each row was tested against."""
    gaps = np.isnan(errors).sum(axis=1)
    residuals = {row: _residuals(board, results[row].items_file) for row in np.flatnonzero(gaps).tolist()}
    tested = {}
    for row in sorted(residuals, key=lambda row: -gaps[row]):
        if (own := residuals[row]) is None:
            errors[row, row] = np.nan
            continue
        found = {
            rival: paired_error(own, other)
            for rival in np.flatnonzero(np.isnan(errors[row])).tolist()
            if (other := residuals[rival]) is not None
        }
        if rivals := list(found):
            errors[row, rivals] = errors[rivals, row] = list(found.values())
            tested[row] = rivals
    return tested


def _residuals(board: Board, name: str) -> NDArray[np.float32] | None:
    key = name, board.stamp.setting
    if (found := cache.item_arrays.get(key)) is None:
        if (values := readable_scores(name).get(board.ranked_by.key)) is None:
            return None
        share, metric = share_of(board), on_share(board, board.ranked_by)
        found = metric.residuals(values[share.mask], share.clusters[share.mask]).astype(np.float32)
        cache.item_arrays.put(key, found)
    return found
