"""Uploads go on while every fault strikes. Afterwards the books must balance."""

import json
import random
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import httpx
from typer.testing import CliRunner

from leaderboard.cli.main import build_app
from tests import inside
from tests.faults.rig import Rig
from tests.needs import proctor
from tests.sites import until

TRACK, QUOTA = "expmrc/squad", 5
OFFICIAL_NAMES = {"overall_f1": "ALL_F1", "answer": "ANS_F1", "evidence_f1": "EVI_F1"}


@dataclass(frozen=True)
class Tally:
    accepted: int
    over_quota: int
    retries: int
    faults: Counter
    graded_twice_or_more: int
    slowest_pickup: float


def run(folder, reference_data, stack, *, uploads, lease_seconds, pause, seed):
    """Raises AssertionError if anything was lost, doubled or left running. `pause` is the time between two uploads."""
    chance = random.Random(seed)
    variants = _variants(folder, reference_data, chance, count=3 if uploads < 100 else 10)
    with Rig(folder, stack, lease_seconds) as rig:
        site = rig.prepare()
        site.run("import", "expmrc", "--from", reference_data / "expmrc")
        site.call(inside.add_track, "poison/main", "poison")
        tokens = site.call(inside.add_users, uploads + 200)
        rig.start()
        poisoned = site.submit(tokens[-1], "poison/main", b'{"q0": "A"}').json()["id"]

        crowd = Crowd(site, tokens, variants, random.Random(seed), pause)
        faults = rig.faults()
        chance.shuffle(faults)
        struck = Counter()
        with ThreadPoolExecutor(1) as thread:
            sending = thread.submit(crowd.send_until_done, uploads)
            try:
                while faults or len(crowd.accepted) < uploads * 0.8:
                    fault = faults.pop() if faults else chance.choice(rig.faults())
                    fault(chance.uniform(1, 3))
                    struck[fault.__name__] += 1
                    time.sleep(chance.uniform(0.5, 2))
            finally:
                crowd.faults_over.set()
            sending.result()

        pending = "SELECT id FROM submissions_evaluation WHERE state IN ('queued', 'running', 'waiting')"
        until(lambda: not rig.query(pending), "the queue to empty", seconds=400, pause=0.5)
        until(lambda: len(rig.pickup_seconds) == struck["kill_workers"], "the last pickup to be timed")
        _check_damage(rig)
        evaluations = site.call(inside.evaluations)
        _check_results(site, crowd, evaluations, poisoned)
        _check_quotas(site, crowd)
        failed = site.submission(tokens[-1], poisoned)
        assert (failed["status"], failed["fault"]) == ("failed", "site")
        assert "died" in failed["problems"][0]["message"]
        again = rig.begun_again()
        return Tally(len(crowd.accepted), crowd.over_quota, len(crowd.retries), struck, again, max(rig.pickup_seconds))


class Crowd:
    """Teams that upload, and try again with the same key until they get an answer. Every third tries one too many."""

    def __init__(self, site, tokens, variants, chance, pause):
        self.site, self.tokens, self.variants, self.chance, self.pause = site, tokens, variants, chance, pause
        self.accepted, self.retries, self.over_quota = {}, [], 0
        self.faults_over = threading.Event()

    def send_until_done(self, uploads):
        with ThreadPoolExecutor(QUOTA + 1) as senders:
            for team in range(len(self.tokens) - 1):
                if len(self.accepted) >= uploads and self.faults_over.is_set():
                    return
                tries = []
                for number in range(QUOTA + (team % 3 == 0)):
                    tries.append(senders.submit(self._send, team, number, self.chance.choice(self.variants)))
                    time.sleep(self.pause)
                self.over_quota += sum(each.result() == 429 for each in tries)

    def _send(self, team, number, variant):
        content, expected = variant

        def answered():
            with suppress(httpx.TransportError):
                response = self.site.submit(self.tokens[team], TRACK, content, key=f"upload-{number}")
                if response.status_code != 503:
                    return response
            self.retries.append(team)
            return None

        response = until(answered, "an answer to an upload", seconds=300, pause=0.3)
        assert response.status_code in (202, 429), response.text
        if response.status_code == 202:
            self.accepted[response.json()["id"]] = (f"team{team}", expected)
        return response.status_code


def _variants(folder, reference_data, chance, count):
    """Prediction files, each with what `proctor score` prints for it."""
    whole = json.loads((reference_data / "expmrc/sample-squad.json").read_text())
    path, found = folder / "variant.json", []
    for _ in range(count):
        path.write_text(json.dumps({key: answer for key, answer in whole.items() if chance.random() < 0.9}))
        command = ["score", "expmrc", str(reference_data / "expmrc/expmrc-squad-dev.json"), str(path)]
        printed = CliRunner().invoke(build_app(["score"]), command, catch_exceptions=False).stdout
        found.append((path.read_bytes(), {key: json.loads(printed)[name] for key, name in OFFICIAL_NAMES.items()}))
    return found


def _check_damage(rig):
    """Pages go on, and the doctor rebuilds all but the uploads, which it names."""
    site = rig.site
    for entry in site.board(TRACK, limit=20)["entries"]:
        site.http.get(f"/benchmarks/{TRACK}/entries/{entry['submission']}/").raise_for_status()
    doctor = proctor("doctor", "files", env=site.env)
    failed = [line for line in doctor.stdout.splitlines() if line.startswith("failed")]
    assert doctor.returncode == 1, doctor
    assert sorted(re.search(r"submissions/\S+", line)[0] for line in failed) == sorted(rig.damaged_uploads), failed
    assert len(re.findall(r"\.npz is damaged. It has been rebuilt", doctor.stdout)) == len(rig.damaged_uploads)
    for name, whole in rig.damaged_uploads.items():
        (rig.disk.folder / name).write_bytes(whole)
    assert site.run("doctor", "files").startswith("ok")


def _check_results(site, crowd, evaluations, poisoned):
    assert sorted(each["submission"] for each in evaluations) == sorted([*crowd.accepted, poisoned])
    assert not any(each["leased"] for each in evaluations)
    for each in evaluations:
        if each["submission"] != poisoned:
            assert (each["state"], each["has_items"]) == ("scored", True), each
            scores = {key: f"{total['value']:.3f}" for key, total in each["scores"].items()}
            assert scores == crowd.accepted[each["submission"]][1]
    assert site.board(TRACK)["count"] == len(crowd.accepted)


def _check_quotas(site, crowd):
    used = Counter(team for team, _ in crowd.accepted.values())
    assert set(used.values()) == {QUOTA}
    left = site.call(inside.slots_left, TRACK)
    assert left == {team: QUOTA - used[team] for team in left}
