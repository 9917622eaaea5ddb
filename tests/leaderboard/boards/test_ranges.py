import re

import pytest
from django.utils import timezone

from leaderboard.benchmarks.models import Track
from leaderboard.boards import cache, jobs
from leaderboard.boards.models import PairedTests
from leaderboard.boards.ranking import paired, ranges
from leaderboard.submissions.models import Submission
from tests.leaderboard.boards.reading import api, entered, large_track, page, reported, shown

pytestmark = pytest.mark.django_db


def ranges_in(client, track):
    return [tuple(entry["rank_range"]) for entry in api(client, track)["entries"]]


def medals(client, track):
    return ["".join(place["class"][1:]) for place in shown(client, track).root.select(".place")]


@pytest.fixture
def new_process(monkeypatch):
    """Forgets what this process holds, and gives the list of item files that it reads from then on."""

    def start():
        for store in (cache.mirrors, cache.item_arrays, cache.views, cache.exports):
            store.values.clear()
        read.clear()
        return read

    read, load = [], paired.readable_scores
    monkeypatch.setattr(paired, "readable_scores", lambda name: read.append(name) or load(name))
    return start


@pytest.mark.parametrize("order", [(70, 69, 20), (20, 69, 70)])
def test_ranges_headline_and_medals_tell_a_real_lead_from_a_chance_one(client, order):
    track = large_track()
    for right in order:
        entered(f"has{right}", track, right)
    assert ranges_in(client, track) == [(1, 2), (1, 2), (3, 3)]
    assert api(client, track)["headline"] == "has70 is listed first, but cannot be told from has69."
    assert medals(client, track) == ["contender", "contender", ""]
    entered("best", track, 80)
    assert ranges_in(client, track) == [(1, 1), (2, 3), (2, 3), (4, 4)]
    assert shown(client, track).one(".verdict") == "best leads, and is significantly ahead of every other entry."
    assert medals(client, track) == ["gold", "", "", ""]


def test_totals_decide_the_pairs_beyond_the_leading_entries(client, monkeypatch):
    monkeypatch.setattr(ranges, "TESTED", 2)
    track = large_track()
    first, second, third, fourth = (entered(f"has{right}", track, right) for right in (78, 66, 20, 8))
    assert ranges_in(client, track) == [(1, 1), (2, 2), (3, 4), (3, 4)]
    close, far = (
        api(client, track, "board/compare", first=a.pk, second=b.pk) for a, b in [(second, first), (third, fourth)]
    )
    assert close["on_board"] == {"winner": "second", "level": 0.05 / 3, "paired": True}
    assert (far["metrics"]["accuracy"]["winner"], far["on_board"]["winner"], far["on_board"]["paired"]) == (
        "first",
        "",
        False,
    )
    assert "They do not use this p" in shown(client, track, "compare/", entry=[third.pk, fourth.pk]).one("#decision")
    assert api(client, track, f"board/entries/{third.pk}")["rivals"] == [str(fourth.pk)]


def test_imported_scores_widen_only_the_ranges_that_they_are_near(client):
    track = large_track()
    entered("a", track, 60), entered("b", track, 59)
    for value in (20, 15, 10):
        reported(track, f"old {value}", value)
    assert ranges_in(client, track) == [(1, 2), (1, 2), (3, 5), (3, 5), (3, 5)]
    reported(track, "From a paper", 80)
    assert api(client, track)["headline"] == "From a paper is listed first, but cannot be told from a and b."


def test_entries_with_no_name_of_their_own_are_told_apart(client):
    track = large_track()
    first, *_, last = (
        entered(f"t{n}", track, right, visibility="anonymous") for n, right in enumerate((70, 69, 69, 9))
    )
    assert api(client, track)["headline"] == (
        "Anonymous (rank 1) is listed first, but cannot be told from Anonymous (row 2) and Anonymous (row 3)."
    )
    assert shown(client, track, "compare/", entry=[last.pk, first.pk]).one(".verdict .side") == "B"


def test_one_ticked_entry_is_not_compared_with_another_in_silence(client):
    track = large_track()
    first, second = entered("a", track, 70), entered("b", track, 20)
    assert shown(client, track, "compare/", entry=second.pk).one(".banner").startswith("Only one entry was picked")
    assert shown(client, track, "compare/", entry=[first.pk, second.pk]).all(".banner") == []


def test_a_visitors_request_tests_nothing_that_a_worker_recorded(client, new_process):
    track = large_track()
    for right in (50, 62, 74):
        entered(f"has{right}", track, right)
    read = new_process()
    assert (ranges_in(client, track), read) == ([(1, 1), (2, 2), (3, 3)], [])


@pytest.mark.parametrize("private_percent", [0, 50])
def test_the_scheduler_makes_the_tests_that_are_lacking_and_ranges_do_not_wait_for_it(
    client, new_process, private_percent
):
    track = large_track(private_percent=private_percent)
    late = entered("late", track, 62, visibility="private")
    entered("a", track, 50), entered("b", track, 74)
    Submission.objects.filter(pk=late.pk).update(visibility="named")
    Submission.objects.update(picked=True)
    Track.objects.update(state="closed", revealed_at=timezone.now())
    PairedTests.objects.all().delete()
    read = new_process()
    unaided = ranges_in(client, track)
    assert len(read) == 3
    jobs.pair_all_leaders()
    read = new_process()
    assert (ranges_in(client, track), read) == (unaided, [])


def test_a_board_that_followed_its_changes_equals_one_that_is_read_afresh(client, new_process):
    track = large_track()
    leaving, *_ = (entered(f"has{right}", track, right) for right in (62, 74, 20))
    changes = [
        lambda: reported(track, "Reported", 70),
        lambda: Submission.objects.filter(pk=leaving.pk).update(withdrawn=True),
        lambda: track.references.create(system="People", scores={"accuracy": 90}, source="A paper"),
        lambda: large_track("quiz/sister"),
    ]
    for change in changes:
        before = page(client, track)
        change()
        followed = page(client, track)
        new_process()
        assert before != followed == page(client, track)


def test_a_comparison_prints_its_p_finely_enough_to_hold_against_the_boards_level(client):
    track = large_track()
    first, second = entered("a", track, 70), entered("b", track, 58)
    p = api(client, track, "board/compare", first=first.pk, second=second.pk)["metrics"]["accuracy"]["p"]
    decision = shown(client, track, "compare/", entry=[first.pk, second.pk]).one("#decision")
    printed = re.search(r"this p \(([\d.]+)\)", decision)[1]
    assert float(printed) == pytest.approx(p, rel=0.01) and p < 0.001
