import re
from pathlib import Path

from django.conf import settings

from tests.leaderboard import making
from tests.leaderboard.console.forms import set_rules
from tests.leaderboard.phasing import days, pass_days, phased

CONSOLE = "/console/benchmarks/quiz/main"


def test_one_form_gives_a_live_track_its_first_phases_and_loses_nothing(track, client):
    entry, organiser = making.graded("ada", track, making.exam_answers(7)), making.browser_of("organiser")
    closes = days(-1)
    sent = {"last_title": "Evaluation", "last_closes_at": f"{closes:%Y-%m-%dT%H:%M}", "phase_title": "Post-evaluation"}
    sent["keeps_test_set"] = "on"
    warnings = organiser.post(f"{CONSOLE}/phases/", sent).context["warnings"]
    assert (list(warnings), track.phases.count()) == (["past"], 1)
    assert organiser.post(f"{CONSOLE}/phases/", sent | {"confirmed": "past"}).status_code == 302
    assert organiser.post(f"{CONSOLE}/phases/", sent | {"confirmed": "past"}).status_code == 422
    assert [(each.phase, each.status, each.opens_at) for each in track.phases] == [
        ("evaluation", "closed", None),
        ("post-evaluation", "open", closes),
    ]
    board = client.get("/api/v1/benchmarks/quiz/tracks/main/board?phase=evaluation").json()
    assert (board["frozen"], board["entries"][0]["submission"]) == (True, str(entry.pk))


def test_a_console_page_stays_in_its_phase_and_links_to_the_same_tab_of_the_others(track):
    phased(track, post={})
    pass_days(1)
    page = making.browser_of("organiser").get(f"{CONSOLE}/entries/?show=review", follow=True)
    assert page.redirect_chain == [(f"{CONSOLE}@post/entries/?show=review", 302)]
    assert [href for _, href, _ in page.context["steps"]] == [f"{CONSOLE}@{at}/entries/" for at in ("practice", "post")]
    assert making.browser_of("ada").get(f"{CONSOLE}/entries/").status_code == 404


def test_the_rules_form_moves_the_next_opening_and_confirms_a_release(track):
    practice, post = phased(track, post={})
    assert set_rules(practice, closes_at=f"{(closes := days(3)):%Y-%m-%dT%H:%M}") == {}
    assert set_rules(post, opens_at=f"{days(2):%Y-%m-%dT%H:%M}").keys() == {"opens_at"}
    assert (set_rules(post, opens_at=""), post.opens_at) == ({}, closes)
    assert set_rules(post, phase="practice").keys() == {"phase"}
    assert set_rules(practice, releases_labels="on").keys() == {"release"}


def test_only_a_phase_without_entries_is_removed(track):
    practice, _ = phased(track, post={})
    making.enter("ada", practice, making.exam_answers(7))
    for phase in ("practice", "post"):
        making.browser_of("organiser").post(f"{CONSOLE}@{phase}/phases/remove/", {"confirmed": "remove"})
    assert list(track.phases) == [practice]


def test_no_template_links_to_a_track_by_its_bare_slug():
    pages = Path(settings.TEMPLATES[0]["DIRS"][0]).rglob("*.html")
    assert not [page.name for page in pages if re.search(r"{% url [^%]*track\.slug", page.read_text())]
