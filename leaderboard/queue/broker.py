"""The embedded broker: kombu's SQLAlchemy transport on a SQLite file."""

import fcntl
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import sqlalchemy
from sqlalchemy import Engine, event

_ANY_MESSAGE = "SELECT 1 FROM kombu_message JOIN kombu_queue q ON q.id = queue_id WHERE visible AND name = ? LIMIT 1"


class Channel(sqlalchemy.Channel):
    def _engine_from_config(self) -> Engine:
        engine: Engine = super()._engine_from_config()
        event.listen(engine, "connect", _tune)
        return engine

    def _new_queue(self, queue: str, **kwargs: Any) -> None:
        # kombu makes its tables and queues on first use, and processes that start together would collide.
        with Path(f"{self.connection.client.hostname.removeprefix('sqlite:///')}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            super()._new_queue(queue, **kwargs)

    def _get(self, queue: str) -> Any:  # type: ignore[override]
        # An idle worker asks ten times a second, and kombu's own look takes the write lock and two ORM queries.
        with self.session.bind.connect() as connection:
            if connection.exec_driver_sql(_ANY_MESSAGE, (queue,)).first() is None:
                raise Empty
        return super()._get(queue)

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        self._query_all(queue).filter_by(visible=False).delete(synchronize_session=False)
        super()._put(queue, payload, **kwargs)


class Transport(sqlalchemy.Transport):
    Channel = Channel
    polling_interval = 0.1

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:  # type: ignore[override]
        # Celery would wait here for two seconds, and twice more once it is told to stop, which makes stopping slow.
        super().drain_events(connection, timeout=timeout and min(timeout, 0.3))


def _tune(connection: Any, record: Any) -> None:
    # Messages are only nudges, so none is worth waiting for the disk.
    connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL")
