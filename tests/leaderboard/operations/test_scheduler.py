from leaderboard.benchmarks.models import Track
from leaderboard.catalogue.importing import install
from leaderboard.operations.scheduler import CHORES
from leaderboard.queue import performing
from tests.leaderboard import making
from tests.leaderboard.catalogue.test_importing import exams_spec, shorter


def test_an_imports_edition_is_published_though_its_worker_died_after_the_last_job(db, monkeypatch, tmp_path):
    spec = exams_spec(tmp_path)
    install(spec)
    making.graded("a", Track.objects.get(slug=spec.tracks[0].slug), making.exam_answers(5))
    install(shorter(spec))
    monkeypatch.setattr(performing, "after_work", [])
    making.work()
    assert Track.objects.get(slug=spec.tracks[0].slug).edition.number == 1
    for chore in CHORES:
        if chore.seconds <= 60:
            chore.do()
    assert Track.objects.get(slug=spec.tracks[0].slug).edition.number == 2
