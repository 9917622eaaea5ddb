import pytest

from grading.problems import BadInput
from leaderboard.benchmarks.models import Benchmark
from leaderboard.benchmarks.organising import add_phase, create_benchmark, create_track
from leaderboard.benchmarks.pages import put_page
from leaderboard.catalogue.applying import apply
from leaderboard.catalogue.specs import BenchmarkSpec
from tests.leaderboard import making
from tests.leaderboard.phasing import phased


def test_a_new_address_must_differ_from_the_others_by_more_than_case(track):
    organiser, benchmark = making.user("organiser"), track.benchmark
    put_page(None, benchmark, "data", {"title": "Data"})
    phased(track)
    for create in (
        lambda: create_benchmark(organiser, {"slug": "Quiz", "title": "Another"}),
        lambda: apply(BenchmarkSpec("QUIZ", "Another", "", "", "", "", links=(), is_sample=False, tracks=())),
        lambda: create_track(organiser, benchmark, {"slug": "Main", "title": "Another"}),
        lambda: put_page(None, benchmark, "Data", {"title": "Another"}),
        lambda: add_phase(None, track, {"phase": "Practice"}),
    ):
        with pytest.raises(BadInput, match=r"only in case|already has a phase"):
            create()
    assert (Benchmark.objects.count(), benchmark.tracks.count(), benchmark.pages.count()) == (1, 1, 1)
