"""Opening the site's database from a command."""

import atexit
import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from grading.problems import Unavailable

_MIGRATION_LOCK = int.from_bytes(b"proctor")


def open_site(*, migrate: bool = True) -> None:
    """Set Django up. Models can be imported after this."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.settings")
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import call_command
    from django.db import connections

    from leaderboard.web.apps import tune_process

    try:
        django.setup()
    except OSError as error:
        raise Unavailable(f"The data folder cannot be used: {error}. Set PROCTOR_DATA_DIR to another.") from None
    except ImproperlyConfigured as error:
        raise Unavailable(str(error)) from None
    except ValueError as error:
        raise Unavailable(f"A setting in the environment cannot be read: {error}.") from None
    tune_process()
    # SQLite moves its write-ahead log into the database's own file only when the last connection is closed.
    atexit.register(connections.close_all)
    if migrate:
        with needing_database(), migration_lock():
            call_command("migrate", verbosity=0, interactive=False)


@contextmanager
def needing_database() -> Iterator[None]:
    from django.db import DatabaseError

    try:
        yield
    except DatabaseError as error:
        raise Unavailable(f"The database cannot be used: {str(error).strip()}") from None


@contextmanager
def migration_lock() -> Iterator[None]:
    """Processes that start together, on any machines, migrate one after another."""
    from django.conf import settings
    from django.db import connection, connections

    if connection.vendor != "postgresql":
        with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        return
    # Behind a pool such as PgBouncer, only a transaction keeps its connection, and so can hold a lock. Those that wait
    # do so outside one, or they could take all of the pool from the process that migrates.
    with closing(connections.create_connection("default")) as holder, holder.cursor() as cursor:
        while True:
            cursor.execute("BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0")
            cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [_MIGRATION_LOCK])
            if cursor.fetchone()[0]:
                break
            cursor.execute("ROLLBACK")
            time.sleep(0.2)
        yield
