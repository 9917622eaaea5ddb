import pytest

from leaderboard.submissions import managing, moderating
from leaderboard.submissions.declarations import fingerprint
from tests.leaderboard import making
from tests.leaderboard.console.forms import console_path, read
from tests.leaderboard.making import browser_of, enter, exam_answers, user
from tests.pages import Page

pytestmark = pytest.mark.django_db

ALL = "/console/entries/quiz/"


@pytest.fixture
def waiting(db):
    """Entries that await review, in two tracks."""
    tracks = [making.track(f"quiz/{slug}", rules={"needs_review": True}) for slug in ("one", "two")]
    return [enter(who, tracks[n % 2], exam_answers(n), f"System {who}") for n, who in enumerate("abc")]


def boxes(path):
    return [box["value"] for box in read(path).root.select("[name=ticked]")]


def send(path, **data):
    """Each message, by its level."""
    page = browser_of("organiser").post(path, data, follow=True)
    return [(each.level_tag, each.message) for each in page.context["messages"]]


def standings(entries):
    for each in entries:
        each.refresh_from_db()
    return [each.standing for each in entries]


def test_entries_of_several_tracks_are_accepted_at_once_but_none_that_changed_unseen(waiting):
    ticked = boxes(f"{ALL}?show=review")
    managing.change_entry(user("a"), waiting[0], system={"name": "Something rude"})
    moderating.set_standing(user("organiser"), waiting[2], "disqualified", reason="Copied")
    done, barred, changed = send(ALL, do="accept", ticked=ticked)
    assert standings(waiting) == ["in_review", "accepted", "disqualified"]
    assert done == ("success", "Accepted: 1.")
    assert changed[1].startswith("Skipped Something rude by a in One. The team changed")
    assert barred[1].startswith("Skipped System c by c in One. It is now disqualified")
    send(ALL, do="accept", ticked=boxes(ALL))
    assert standings(waiting) == ["accepted", "accepted", "disqualified"]
    send(ALL, do="accept", ticked=boxes(f"{ALL}?show=barred"))
    assert standings(waiting) == ["accepted"] * 3


def test_the_list_shows_all_that_accepting_would_publish(waiting):
    declared = {"organisation": "A lab", "paper_url": "https://example.org/p", "training_data": "<b>All of it"}
    managing.change_entry(user("a"), waiting[0], system=declared)
    shown = read(console_path("entries", waiting[0].track)).all("tbody .parts > *")
    assert shown == ["A lab", "https://example.org/p", "Training data: <b>All of it"]


def test_hiding_needs_a_reason_and_keeps_the_ticks_until_it_has_one(waiting):
    ticked = boxes(ALL)[:2]
    refused = browser_of("organiser").post(ALL, {"do": "hide", "ticked": ticked})
    assert [box["value"] for box in Page(refused, 422).root.select("[checked]")] == ticked
    for _ in range(2):
        assert send(ALL, do="hide", ticked=ticked, reason="Late") == [("success", "Hidden: 2.")]
    assert standings(waiting) == ["in_review", "hidden", "hidden"]
    assert waiting[0].track.benchmark.events.filter(action__startswith="Reviewed").count() == 2


def test_an_entry_of_another_benchmark_is_skipped_and_not_named(waiting):
    foreign = enter("d", making.track("other/main"), exam_answers(1), "Foreign")
    [(level, text)] = send(ALL, do="hide", reason="No", ticked=f"{foreign.pk}:accepted-{fingerprint(foreign)}")
    assert (level, "Foreign" in text, standings([foreign])) == ("warning", False, ["accepted"])
