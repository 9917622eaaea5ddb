"""Small benchmarks and entries for the site's tests, made through the same functions as real ones."""

import json
import tempfile
from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from grading.scorers import get_scorer
from leaderboard.accounts.models import User
from leaderboard.accounts.tokens import create_token
from leaderboard.benchmarks.datasets import store_set
from leaderboard.benchmarks.editions import add_version, draft_edition
from leaderboard.benchmarks.models import Benchmark, Track
from leaderboard.queue.models import PENDING, Stage, job_models
from leaderboard.queue.performing import work_once
from leaderboard.revising.regrading import prepare
from leaderboard.submissions.intake import Declaration, submit
from leaderboard.submissions.uploads import Upload

LANGUAGES = ["Bulgarian", "Italian"]


def user(name, **fields):
    return User.objects.get_or_create(username=name, defaults=fields)[0]


def json_lines(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()


def exam_rows(count=10, key="A", prefix="q"):
    """EXAMS rows q0, q1, ..., in two languages by turns, all with the same key."""
    choices = [{"label": label, "text": f"Choice {label}"} for label in "ABCD"]
    return [
        {
            "id": f"{prefix}{number}",
            "question": {"stem": f"Question {prefix}{number}?", "choices": choices},
            "answerKey": key,
            "info": {"grade": 12, "subject": "Biology", "language": LANGUAGES[number % 2]},
        }
        for number in range(count)
    ]


def exam_answers(right, count=10, prefix="q"):
    """Predictions that answer the first `right` of `exam_rows` with A, and the rest with B."""
    return json.dumps({f"{prefix}{number}": "A" if number < right else "B" for number in range(count)}).encode()


def stored(scorer, content):
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(content)
        return store_set(get_scorer(scorer), get_scorer(scorer).read_dataset(Path(file.name)).dataset)


def new_edition(track, test, *, scorer="exams", settings=None, dev=None, private_percent=0, **flags):
    """`test` and `dev` are the bytes of dataset files. It is current at once if the track has no submissions."""
    version = add_version(None, track, scorer, stored(scorer, test), dev and stored(scorer, dev), **flags)
    edition = prepare(None, draft_edition(version, settings or {}, private_percent))
    track.refresh_from_db()
    return edition


def divide(track, sub_tracks="language", macro_average=""):
    """Begin an edition that differs from the track's in these alone."""
    base = track.edition
    edition = draft_edition(base.version, base.settings, base.private_percent, "", sub_tracks, macro_average)
    prepare(None, edition)
    track.refresh_from_db()
    return edition


def track(address="quiz/main", test=None, *, rules=None, **edition):
    """An open track, organised by the user "organiser". `rules` are fields of `Track`."""
    slug, track_slug = address.split("/")
    benchmark = Benchmark.objects.get_or_create(slug=slug, defaults={"title": slug.title()})[0]
    benchmark.organisers.add(user("organiser", is_organiser=True))
    made = benchmark.tracks.create(
        slug=track_slug, title=track_slug.title(), **{"state": Track.State.OPEN} | (rules or {})
    )
    new_edition(made, test or json_lines(exam_rows()), **edition)
    return made


def enter(who, track, content, name="A system", *, for_team=None, **entry):
    """Submit as the user called `who`, and leave the job in the queue."""
    edition = Track.objects.get(pk=track.pk).edition
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(content)
        return submit(
            user(who),
            edition,
            Upload(Path(file.name), "predictions.json"),
            Declaration(name, **entry),
            for_team=for_team,
        )


def work():
    """Do what the workers would, in this process, until no queue has a job that is due."""
    while any([work_once(queue) for queue in _queues_with_jobs()]):  # noqa: C419
        pass


def _queues_with_jobs():
    """Asking the empty ones too would cost a third as much as the grading."""
    pending = (
        model.objects.filter(state__in=PENDING).order_by().values_list("stage", flat=True) for model in job_models()
    )
    stages = set().union(*pending)
    return [queue for queue in Stage if queue in stages]


def graded(who, track, content, name="A system", **entry):
    submission = enter(who, track, content, name, **entry)
    work()
    return submission


def browser_of(who):
    client = Client()
    client.force_login(user(who))
    return client


def api_of(who):
    return Client(headers={"Authorization": f"Bearer {create_token(user(who), 'test')}"})


def api_path(track, rest=""):
    return "/api/v1/benchmarks/{}/tracks/{}/{}".format(*track.address, rest)


def reason(refusal):
    """What the API's refusal says, with each problem on a line."""
    assert refusal.status_code >= 400, refusal.text
    return "\n".join(problem["message"] for problem in refusal.json()["problems"])


def post_file(client, path, content, **fields):
    data = {"file": SimpleUploadedFile("predictions.json", content), "name": "A system", "accept_rules": "true"}
    return client.post(path, data | fields)
