"""Re-grading 1,000 EXAMS submissions after a label is corrected, with new uploads meanwhile.

Each submission is a different file of scores for the choices of 13,510 questions, and is graded once before the
clock starts. The re-grading is then timed with one scoring worker, which is what `proctor serve` starts, and with two.
"""

import argparse
import json
import os
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import django

from tests.needs import REFERENCE_DATA
from tests.sites import STACKS, Site, new_site, until

TRACK = "exams/multilingual"
SIMULATED = REFERENCE_DATA / "exams/simulated-test.json"
SECONDS_BETWEEN_UPLOADS = 8


def systems(count: int) -> Iterator[bytes]:
    """The simulated system, with its first two scores swapped on a fifth of the questions."""
    forms = [
        [f"{json.dumps(key)}: {json.dumps(each)}" for each in (scores, [*scores[1::-1], *scores[2:]])]
        for key, scores in json.loads(SIMULATED.read_bytes()).items()
    ]
    chance = random.Random(0).random
    for _ in range(count):
        yield ("{" + ", ".join(form[chance() < 0.2] for form in forms) + "}").encode()


def fill(site: Site, count: int) -> tuple[Any, Any]:
    """The organiser and the track, once `count` entries are on its board."""
    from django.test import override_settings

    from leaderboard.accounts.models import User
    from leaderboard.benchmarks.models import Track
    from leaderboard.submissions.intake import Declaration, submit
    from leaderboard.submissions.uploads import Upload

    organiser = User.objects.create(username="organiser", is_organiser=True)
    track = Track.objects.get(slug=TRACK.split("/")[1])
    track.benchmark.organisers.add(organiser)
    Track.objects.update(daily_quota=None)
    path = site.folder / "predictions.json"
    # The workers check each file, so this process need not.
    with override_settings(CHECK_IN_REQUEST_BYTES=0):
        for number, content in enumerate(systems(count)):
            path.write_bytes(content)
            submit(organiser, track.edition, Upload(path, path.name), Declaration(f"System {number}"))
    until(lambda: track.edition.evaluations.filter(state="scored").count() == count, "the first grading", 3600, 1)
    return organiser, track


def regrade(site: Site, organiser: Any, track: Any, token: str, item: int, workers: list[Any]) -> None:
    from leaderboard.benchmarks.datasets import load_items
    from leaderboard.revising import drafts, previews, regrading

    track.refresh_from_db()
    question = load_items(track.edition.version.test_digest).items[item]
    other_key = next(key for key in question.question["labels"] if key != question.label["answer"])
    draft = drafts.begin(organiser, track, corrections={question.id: {"answer": other_key}})
    until(lambda: track.drafts.filter(state="scored").exists(), "the report", pause=0.05)

    cpu, started, waits = _cpu_seconds(workers), time.perf_counter(), []
    edition = drafts.save(organiser, draft)
    entries = edition.evaluations.count()
    while regrading.outstanding(edition).exists():
        time.sleep(0.5)
        if time.perf_counter() - started > 1 + len(waits) * SECONDS_BETWEEN_UPLOADS:
            waits.append(_upload_to_rank(site, token))
    graded = time.perf_counter()
    cpu = [after - before for before, after in zip(cpu, _cpu_seconds(workers), strict=True)]
    (movement,) = previews.movements(track.edition, edition)
    regrading.switch(organiser, edition, leaving=0)
    switched = time.perf_counter()
    assert site.board(TRACK)["count"] == entries + len(waits) and movement.moves

    print(f"{len(workers)} scoring worker(s), {entries:,} submissions")
    print(f"  re-graded in {graded - started:.1f} s (target for 1,000 on two cores: under 120 s)")
    shares = " + ".join(f"{seconds:.1f}" for seconds in cpu)
    print(
        f"  {shares} s of the workers' CPU, or {1000 * sum(cpu) / (entries + 2 * len(waits)):.0f} ms for each grading"
    )
    print(f"  preview and switch {switched - graded:.2f} s")
    print(f"  slowest of {len(waits)} uploads meanwhile ranked in {max(waits):.2f} s (target: under 5 s)", flush=True)


def _upload_to_rank(site: Site, token: str) -> float:
    before, started = site.board(TRACK)["count"], time.perf_counter()
    site.submit(token, TRACK, SIMULATED).raise_for_status()
    until(lambda: site.board(TRACK)["count"] > before, "the rank", pause=0.1)
    return time.perf_counter() - started


def _cpu_seconds(workers: list[Any]) -> list[float]:
    return [sum(worker.cpu_times()[:2]) for worker in workers]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--submissions", type=int, default=1000)
    parser.add_argument("--stack", choices=STACKS, default=STACKS[0])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, new_site(Path(folder), arguments.stack) as site:
        site.run("import", "exams", "--from", REFERENCE_DATA / "exams")
        token = site.add_user("newcomer")
        site.start()
        os.environ.update(site.env, DJANGO_SETTINGS_MODULE="leaderboard.settings")
        django.setup()
        from leaderboard.queue.models import Worker

        organiser, track = fill(site, arguments.submissions)
        workers = [site.worker("score")]
        regrade(site, organiser, track, token, 0, workers)
        workers.append(site.spawn("worker", "--queue", "score"))
        until(lambda: Worker.objects.filter(queue="score").count() == 2, "the second worker")
        regrade(site, organiser, track, token, 1, workers)


if __name__ == "__main__":
    main()
