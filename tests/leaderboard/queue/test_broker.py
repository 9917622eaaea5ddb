import sqlite3
from contextlib import closing

from kombu import Connection


def test_a_look_at_an_empty_queue_needs_no_write_lock_and_a_message_comes_once(tmp_path):
    file = tmp_path / "broker.sqlite3"
    with Connection(f"sqlite:///{file}", transport="leaderboard.queue.broker:Transport") as broker:
        score, judge = broker.SimpleQueue("score"), broker.SimpleQueue("judge")
        score.put("nudge")
        with closing(sqlite3.connect(file)) as writer:
            writer.execute("BEGIN IMMEDIATE")
            assert judge.queue.get() is None
        assert score.queue.get(no_ack=True).payload == "nudge"
        assert score.queue.get() is None
