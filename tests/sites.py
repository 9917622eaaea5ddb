"""A real site in processes of its own, driven from outside. The benchmarks in bench/ use it too."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil
import psycopg2
from redis import Redis

from tests.needs import ROOT, missing

STACKS = ["embedded", "servers"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def until(condition, what, seconds=120, pause=None):
    """The first true value that `condition` gives. A long wait asks less often, since asking takes the site's time."""
    began = time.monotonic()
    while not (value := condition()):
        if (waited := time.monotonic() - began) > seconds:
            raise TimeoutError(f"Waited {seconds} s for {what}")
        time.sleep(min(max(0.05, waited / 20), 0.5) if pause is None else pause)
    return value


class Site:
    def __init__(self, folder, env=None, program=(sys.executable, "-m", "leaderboard")):
        self.program = program
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {"PROCTOR_DATA_DIR": str(self.folder / "data"), "DATABASE_URL": "", "REDIS_URL": ""} | (env or {})
        self.log = self.folder / "site.log"
        # No connection is reused: the server may close an idle one just as a request sets out on it.
        fresh = httpx.Limits(max_keepalive_connections=0)
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False, limits=fresh)
        self.processes = []

    def run(self, *arguments):
        """Run a command on this site to its end, and return its output."""
        return self._output([*self.program, *arguments])

    def call(self, function, *arguments):
        """The result of a function, run in a process that has this site's database open and has not migrated it."""
        order = json.dumps([function.__module__, function.__name__, arguments])
        return json.loads(self._output([sys.executable, "-m", "tests.inside", order]))

    def _output(self, command):
        options = {"env": self._environment(), "cwd": self.folder, "capture_output": True, "text": True}
        done = subprocess.run(list(map(str, command)), **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def spawn(self, *arguments, program=None):
        """Start a command that `stop` will end. Its output goes to `log`."""
        with self.log.open("ab") as log:
            command = list(map(str, [*(program or self.program), *arguments]))
            process = psutil.Popen(
                command, env=self._environment(), stdout=log, stderr=subprocess.STDOUT, cwd=self.folder
            )
        self.processes.append(process)
        return process

    def _environment(self):
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        return os.environ | {"PYTHONPATH": str(ROOT), "PATH": path} | self.env

    def start(self, command="serve", *arguments):
        return self.await_server(self.spawn(command, "--port", self.port, *arguments))

    def start_gunicorn(self):
        """The web server alone, started as the container starts it."""
        self.env |= {"PROCTOR_BIND": f"127.0.0.1:{self.port}"}
        return self.await_server(self.spawn("web", program=[ROOT / "docker/entrypoint.sh"]))

    def await_server(self, process):
        self.server = process

        def answers():
            assert self.server.poll() is None, self.log.read_text()
            with suppress(httpx.TransportError):
                return self.http.get("/healthz").status_code == 200

        until(answers, "the site to start")
        return self

    def worker(self, queue):
        """The process that `serve` runs for a queue."""
        return until(lambda: next((each for each in self.server.children() if _serves(each, queue)), None), "a worker")

    def stop(self):
        for process in self.processes:
            with suppress(psutil.NoSuchProcess):
                for member in [process, *process.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()
            process.wait()
        self.processes = []

    def close(self):
        self.stop()
        self.http.close()

    def add_user(self, name, *flags):
        """The new user's API token."""
        return self.run("user", "add", name, *flags).splitlines()[-1]

    def submit(self, token, track, file, key="", **fields):
        """`track` is "benchmark/track", and `file` a path or bytes."""
        content = file if isinstance(file, bytes) else Path(file).read_bytes()
        data = {"name": "A system", "accept_rules": "true"} | fields
        headers = _bearer(token) | ({"Idempotency-Key": key} if key else {})
        return self.http.post(f"{_api(track)}/submissions", data=data, files={"file": content}, headers=headers)

    def submission(self, token, id):
        return self.http.get(f"/api/v1/submissions/{id}", headers=_bearer(token)).raise_for_status().json()

    def wait_for(self, token, id, statuses=("scored", "failed", "cancelled"), seconds=120):
        def reached():
            found = self.submission(token, id)
            return found["status"] in statuses and found

        return until(reached, f"a submission to be {' or '.join(statuses)}", seconds)

    def grade(self, token, track, file, **fields):
        """Submit, and return the submission once it has ended."""
        response = self.submit(token, track, file, **fields)
        assert response.status_code == 202, response.text
        return self.wait_for(token, response.json()["id"])

    def board(self, track, **query):
        return self.http.get(f"{_api(track)}/board", params=query).raise_for_status().json()


@contextmanager
def new_site(folder, stack="embedded", env=None, *, empty=False):
    """A site that has not started yet: on SQLite, or on a database of its own in the test servers.

    Migrating takes seconds, so on SQLite it begins with a copy of a migrated database, unless it is to be `empty`.
    """
    services = _servers() if stack == "servers" else nullcontext({})
    with services as addresses, closing(Site(folder, addresses | (env or {}))) as site:
        if stack == "embedded" and not empty:
            (data := Path(site.env["PROCTOR_DATA_DIR"])).mkdir(mode=0o700, parents=True, exist_ok=True)
            (data / "site.sqlite3").write_bytes(_migrated_database())
        yield site


@cache
def _migrated_database():
    with tempfile.TemporaryDirectory() as folder, closing(Site(folder)) as site:
        site.run("migrate")
        return (site.folder / "data/site.sqlite3").read_bytes()


@contextmanager
def _servers():
    postgres, redis = (os.environ.get(f"PROCTOR_TEST_{name}_URL") for name in ("DATABASE", "REDIS"))
    if not (postgres and redis):
        missing("PROCTOR_TEST_DATABASE_URL and PROCTOR_TEST_REDIS_URL name no servers")
    name = f"proctor_{uuid.uuid4().hex}"
    with closing(psycopg2.connect(postgres)) as admin, Redis.from_url(redis) as keys:
        admin.autocommit = True
        # Sites that share a Redis database would take each other's messages.
        number = next(each for each in range(1, 16) if keys.set(f"in-use-{each}", name, nx=True, ex=1200))
        admin.cursor().execute(f"CREATE DATABASE {name}")
        try:
            yield {
                "DATABASE_URL": urlsplit(postgres)._replace(path=f"/{name}").geturl(),
                "REDIS_URL": urlsplit(redis)._replace(path=f"/{number}").geturl(),
            }
        finally:
            admin.cursor().execute(f"DROP DATABASE {name} WITH (FORCE)")
            keys.delete(f"in-use-{number}")


def _serves(process, queue):
    with suppress(psutil.Error):
        return process.cmdline()[-2:] == ["--queue", queue]


def _api(track):
    benchmark, slug = track.split("/")
    return f"/api/v1/benchmarks/{benchmark}/tracks/{slug}"


def _bearer(token):
    return {"Authorization": f"Bearer {token}"}
