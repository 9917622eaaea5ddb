"""Real workers, and jobs that would never end."""

import json
import os
import sqlite3
from contextlib import closing

import psutil
import pytest

from tests import inside
from tests.needs import ROOT
from tests.plugins import register_scorer
from tests.sites import new_site, until

pytestmark = pytest.mark.slow

TRACK = "endless/main"
ORDINARY, COMPUTES, SLEEPS, CATCHES_EVERYTHING = (json.dumps({"q0": each}).encode() for each in "ABCD")


@pytest.fixture
def site(tmp_path):
    register_scorer(tmp_path / "plugins", "endless", "tests.faults.poison:EndlessScorer")
    env = {"PYTHONPATH": f"{ROOT}{os.pathsep}{tmp_path / 'plugins'}", "PROCTOR_LEASE_SECONDS": "8"}
    with new_site(tmp_path, env=env | {"PROCTOR_JOB_SECONDS": "3600"}) as made:
        made.call(inside.add_track, TRACK, "endless")
        made.tokens = made.call(inside.add_users, 2)
        yield made


def begin(site, content):
    id = site.submit(site.tokens[0], TRACK, content).json()["id"]
    site.wait_for(site.tokens[0], id, ["running"])
    return id


def change(site, sql):
    with closing(sqlite3.connect(site.folder / "data/site.sqlite3", timeout=30)) as database, database:
        database.execute(sql)


def test_one_teams_endless_jobs_keep_no_other_waiting_and_end_with_the_site(site):
    site.start()
    endless = [begin(site, COMPUTES), site.submit(site.tokens[0], TRACK, SLEEPS).json()["id"]]
    workers = [site.worker(queue) for queue in ("score", "slow")]
    assert site.grade(site.tokens[1], TRACK, ORDINARY)["status"] == "scored"
    assert site.board(TRACK)["count"] == 1
    shown = [site.submission(site.tokens[0], id) for id in endless]
    assert [(each["status"], each["stage"]) for each in shown] == [("running", "score"), ("queued", "score")]
    assert [site.worker(queue) for queue in ("score", "slow")] == workers

    workers = site.server.children()
    site.processes += workers
    site.server.kill()
    until(lambda: not any(map(is_alive, workers)), "the workers to end")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_job_ends_at_its_limit_or_when_cancelled_and_its_worker_goes_on(site):
    site.env["PROCTOR_JOB_SECONDS"] = "5"
    site.start_gunicorn()
    worker = site.spawn("worker", "--queue", "score")
    stopped = site.grade(site.tokens[0], TRACK, COMPUTES)
    assert (stopped["status"], stopped["fault"]) == ("failed", "site")
    assert "stopped after 5 seconds" in stopped["problems"][0]["message"]

    begin(site, SLEEPS)
    change(site, "UPDATE submissions_evaluation SET state = 'cancelled' WHERE state = 'running'")
    assert site.grade(site.tokens[1], TRACK, ORDINARY)["status"] == "scored"
    assert worker.poll() is None
    assert site.call(inside.slots_left, TRACK) == {"team0": 5, "team1": 4}

    begin(site, CATCHES_EVERYTHING)
    assert worker.wait(120) == 1
    assert "poison.py" in site.log.read_text()
