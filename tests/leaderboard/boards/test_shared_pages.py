import pytest

from leaderboard.benchmarks.models import Benchmark, Track
from leaderboard.boards import cache
from leaderboard.submissions.models import Submission
from tests.leaderboard import making
from tests.pages import Page


@pytest.fixture
def visit(track, client, monkeypatch):
    """The board's page, which is being shared by now and would stay fresh for an hour."""
    monkeypatch.setattr(cache, "FRESH_SECONDS", 3600)
    making.graded("a", track, making.exam_answers(7), "Telling name")
    for _ in range(2):
        client.get(track.get_absolute_url())
    return lambda: client.get(track.get_absolute_url())


def test_a_further_visitor_costs_one_query(visit, django_assert_num_queries):
    with django_assert_num_queries(1):
        assert Page(visit()).one(".board th > a:not(.sort)") == "Telling name"


def test_an_entry_made_anonymous_loses_its_name_at_once(visit):
    Submission.objects.update(visibility="anonymous")
    assert "Telling name" not in visit().text


def test_a_track_made_a_draft_is_gone_at_once(visit):
    Track.objects.update(state="draft")
    assert visit().status_code == 404


def test_what_the_log_does_not_watch_shows_once_the_page_is_stale(visit, monkeypatch):
    Benchmark.objects.update(title="Renamed")
    later = cache.time.monotonic() + 3601
    monkeypatch.setattr(cache.time, "monotonic", lambda: later)
    assert Page(visit()).heading == "Renamed"


def test_a_signed_in_user_neither_gets_nor_leaves_a_shared_page(visit, track):
    assert Page(making.browser_of("a").get(track.get_absolute_url())).all("header button") == ["Log out"]
    assert Page(visit()).all("header button") == []
