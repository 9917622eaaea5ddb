import gc
import json
import threading
import tracemalloc

import numpy as np
import pytest
from django.db import connection

from grading.limits import MIB
from grading.problems import BadInput
from leaderboard.benchmarks import datasets
from leaderboard.boards import cache, changes
from leaderboard.boards.ranking.board import board_of
from leaderboard.files.memory import Memory, bytes_of
from leaderboard.submissions.models import Submission
from tests.leaderboard import making
from tests.pages import Page


def counting(memory):
    made = []
    return memory.keeps(lambda number: made.append(number) or np.zeros(MIB // 100, np.uint8)), made


def test_a_round_that_is_a_little_too_long_still_finds_most_of_its_values():
    memory = Memory(MIB)
    work, made = counting(memory)
    for number in list(range(90)) * 20:
        work(number)
    assert 90 < len(made) < 90 * 20 / 3
    assert sum(value.nbytes for value in memory.values.values()) <= MIB


def test_a_value_past_the_limit_is_kept_alone():
    work, made = counting(Memory(1000))
    for number in (1, 1, 2, 2, 1):
        work(number)
    assert made == [1, 2, 1]


def test_threads_that_want_one_value_share_its_making():
    started, made = threading.Barrier(4), []
    work = Memory(MIB).keeps(lambda: made.append(threading.Event().wait(0.05)))
    threads = [threading.Thread(target=lambda: (started.wait(), work())) for _ in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert len(made) == 1


def test_a_sets_weight_is_near_what_it_takes(db):
    digest = making.stored("exams", making.json_lines(making.exam_rows(3000))).digest
    gc.collect()
    tracemalloc.start()
    weight = bytes_of(datasets.load_items(digest))
    held = tracemalloc.get_traced_memory()[0]
    # Loading may also grow the interpreter's own tables, so only what is given back counts.
    datasets.loaded_sets.values.clear()
    gc.collect()
    taken = held - tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert 0.7 < weight / taken < 2


def test_a_file_for_a_sister_track_is_named_by_loading_only_that_one(db, monkeypatch):
    tracks = [making.track(f"quiz/t{n}", making.json_lines(making.exam_rows(prefix=f"{n}-"))) for n in range(14)]
    datasets.loaded_sets.values.clear()
    loads, load = [], datasets.load_dataset
    monkeypatch.setattr(datasets, "load_dataset", lambda source: loads.append(1) or load(source))
    making.enter("a", tracks[0], json.dumps({"0-0": "A", "stray": "A"}).encode())
    assert len(loads) == 1
    with pytest.raises(BadInput, match="These are the ids of T9"):
        making.enter("a", tracks[0], making.exam_answers(5, prefix="9-"))
    assert len(loads) == 2


def test_the_home_page_does_not_need_the_boards_in_memory(track, client):
    making.graded("a", track, making.exam_answers(7), "Leader")
    client.get("/")
    cache.mirrors.values.clear()
    assert "Leader" in Page(client.get("/")).links()
    assert not cache.mirrors.values


def test_a_pruned_log_is_short_and_loses_no_change(track, monkeypatch):
    monkeypatch.setattr(changes, "_MOST_CHANGES", 3)
    gone, stays = (making.graded(who, track, making.exam_answers(7), who) for who in "ab")
    assert len(board_of(track.edition).rows) == 2
    Submission.objects.filter(pk=gone.pk).update(withdrawn=True)
    Submission.objects.filter(pk=stays.pk).update(picked=True)
    assert changes.prune_log() >= 1
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT COUNT(*) FROM {changes.LOG} WHERE track_id = %s", [track.pk])
        assert cursor.fetchone() == (1,)
    assert [row.name for row in board_of(track.edition).rows] == ["b"]
