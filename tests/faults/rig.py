"""A site with two scoring workers, and the faults that can befall it."""

import os
import sqlite3
import threading
import time
from contextlib import ExitStack, closing, suppress

import psutil
import psycopg2

from tests.faults.servers import Disk, Postgres, RedisServer
from tests.needs import ROOT
from tests.plugins import register_scorer
from tests.sites import new_site, until


class Rig(ExitStack):
    def __init__(self, folder, stack, lease_seconds):
        super().__init__()
        self.folder, self.stack, self.lease_seconds = folder, stack, lease_seconds
        self.pickup_seconds = []
        self.damaged_uploads = {}
        self._begun_again = set()

    def prepare(self):
        register_scorer(self.folder / "plugins", "poison", "tests.faults.poison:PoisonScorer")
        env = {
            "PYTHONPATH": os.pathsep.join(map(str, [ROOT, self.folder / "plugins"])),
            "PROCTOR_LEASE_SECONDS": str(self.lease_seconds),
            "PROCTOR_WAIT_SECONDS": str(self.lease_seconds),
        }
        self.disk = self.enter_context(closing(Disk(self.folder / "data/files", 200)))
        if self.stack == "servers":
            self.postgres = self.enter_context(closing(Postgres()))
            self.redis = self.enter_context(closing(RedisServer()))
            env |= {"DATABASE_URL": self.postgres.url, "REDIS_URL": self.redis.url}
        self.site = self.enter_context(new_site(self.folder, env=env, empty=self.stack == "servers"))
        return self.site

    def start(self):
        """`proctor serve` brings one scoring worker of its own. The others are restarted as a service manager would."""
        self._start_web()
        self.own_workers = [self._new_worker() for _ in range(2 if self.stack == "servers" else 1)]
        ending = threading.Event()

        def restart_the_dead():
            while not ending.wait(0.5):
                self.own_workers = [each if each.poll() is None else self._new_worker() for each in self.own_workers]

        manager = threading.Thread(target=restart_the_dead)
        manager.start()
        self.callback(manager.join)
        self.callback(ending.set)

    def faults(self):
        every = [self.kill_workers, self.freeze_workers, self.kill_web, self.fail_storage, self.damage_files]
        every += [self.fill_storage] if self.disk.can_fill else []
        if self.stack == "servers":
            return [*every, self.restart_postgres, self.restart_redis, self.empty_redis]
        return [*every, self.empty_broker]

    def kill_workers(self, seconds):
        workers, held = self._caught_at_work()
        for worker in workers:
            with suppress(psutil.NoSuchProcess):
                worker.kill()
        threading.Thread(target=self._time_pickup, args=(held, time.monotonic()), daemon=True).start()

    def freeze_workers(self, seconds):
        """They wake after the lease has run out and a new worker has taken their job."""
        workers, held = self._caught_at_work()
        stand_in = self._new_worker()

        def taken_back():
            nonlocal stand_in
            # The poisoned job may kill this worker first.
            if stand_in.poll() is not None:
                stand_in = self._new_worker()
            return not held & self._leases()

        # On SQLite a worker may be frozen with the write lock, and then nothing moves until it wakes.
        with suppress(TimeoutError):
            until(taken_back, "the lease to be taken back", seconds=self.lease_seconds + 15)
        time.sleep(seconds)
        self._resume(workers)
        stand_in.terminate()

    def kill_web(self, seconds):
        server = self.site.server
        for process in [server, *(server.children() if self.stack == "servers" else [])]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()
        self._start_web()

    def fail_storage(self, seconds):
        self.disk.fail()
        time.sleep(seconds)
        self.disk.mend()

    def fill_storage(self, seconds):
        self.disk.fill()
        time.sleep(seconds)
        self.disk.mend()

    def damage_files(self, seconds):
        """One graded entry's item scores, another's upload, and the items that the next new process will load."""
        sql = (
            "SELECT items_file, file FROM submissions_evaluation JOIN submissions_submission s ON s.id = submission_id "
            "WHERE state = 'scored' ORDER BY finished_at"
        )
        done = 2 * len(self.damaged_uploads)
        until(lambda: len(self.query(sql)) >= done + 2, "entries to damage")
        (item_scores, _), (_, upload) = self.query(sql)[done : done + 2]
        self.begun_again()
        for path in [self.disk.folder / item_scores, *self.disk.folder.glob("datasets/*/items")]:
            os.truncate(path, path.stat().st_size // 2)
        whole = self.damaged_uploads[upload] = (self.disk.folder / upload).read_bytes()
        (self.disk.folder / upload).write_bytes(whole.replace(b"the", b"thy", 1))

    def restart_postgres(self, seconds):
        self.postgres.crash()
        time.sleep(seconds)
        self.postgres.start()

    def restart_redis(self, seconds):
        self.redis.close()
        time.sleep(seconds)
        self.redis.start()

    def empty_redis(self, seconds):
        self._repeat(self.redis.empty, seconds)

    def empty_broker(self, seconds):
        def empty():
            with closing(sqlite3.connect(self.folder / "data/broker.sqlite3", timeout=30)) as broker, broker:
                broker.execute("DELETE FROM kombu_message")

        self._repeat(empty, seconds)

    def query(self, sql):
        if self.stack == "servers":
            database = psycopg2.connect(self.postgres.url)
        else:
            database = sqlite3.connect(self.folder / "data/site.sqlite3", timeout=1)
        with closing(database):
            cursor = database.cursor()
            cursor.execute(sql)
            return cursor.fetchall()

    def begun_again(self):
        """How many scored jobs took several attempts. They are noted, as rebuilding a file resets the count."""
        self._begun_again |= set(
            self.query("SELECT id FROM submissions_evaluation WHERE state = 'scored' AND attempts > 1")
        )
        return len(self._begun_again)

    def _leases(self):
        """Those on ordinary jobs: the poisoned one's worker dies without any help."""
        ordinary = "SELECT id FROM benchmarks_edition WHERE scorer_signature LIKE 'expmrc%'"
        running = (
            f"SELECT lease_token FROM submissions_evaluation WHERE state = 'running' AND edition_id IN ({ordinary})"
        )
        return {token for (token,) in self.query(running)}

    def _caught_at_work(self):
        """The scoring workers, stopped while one of them holds a lease that is new, and the leases held."""
        earlier = self._leases()

        def catch():
            if self._leases() <= earlier:
                return None
            workers = self.own_workers + ([self.site.worker("score")] if self.stack == "embedded" else [])
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.suspend()
            with suppress(sqlite3.OperationalError):
                if held := self._leases() - earlier:
                    return workers, held
            return self._resume(workers)

        return until(catch, "a worker to take a job", pause=0.01)

    def _time_pickup(self, held, killed_at):
        def picked_up():
            with suppress(psycopg2.Error, sqlite3.Error):
                return not held & self._leases()

        until(picked_up, "a dead worker's job to be taken back", seconds=600, pause=0.25)
        self.pickup_seconds.append(time.monotonic() - killed_at)

    def _new_worker(self):
        return self.site.spawn("worker", "--queue", "score")

    def _start_web(self):
        if self.stack == "embedded":
            self.site.start()
        else:
            self.site.start_gunicorn()

    @staticmethod
    def _resume(workers):
        for worker in workers:
            with suppress(psutil.NoSuchProcess):
                worker.resume()

    @staticmethod
    def _repeat(action, seconds):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            action()
            time.sleep(0.02)
