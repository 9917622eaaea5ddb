import pytest

from leaderboard.benchmarks.models import Track
from tests.leaderboard import making
from tests.leaderboard.console import drafting
from tests.leaderboard.making import browser_of

pytestmark = pytest.mark.django_db


def test_an_organiser_creates_a_benchmark_a_track_and_its_test_set():
    making.user("organiser", is_organiser=True)
    client = browser_of("organiser")
    client.post("/console/new/", {"title": "Quiz", "slug": "quiz"})
    datasets = client.post("/console/new-track/quiz/", {"title": "Main", "slug": "main"}).url
    assert datasets == "/console/benchmarks/quiz/main/datasets/"
    drafting.save(drafting.upload(Track.objects.get(), making.json_lines(making.exam_rows())))
    assert Track.objects.get().edition.version.test_size == 10


def test_others_reach_none_of_it(track):
    making.user("other", is_organiser=True)
    assert browser_of("participant").get("/console/new/").status_code == 403
    assert browser_of("other").get("/console/benchmarks/quiz/main/datasets/").status_code == 404
