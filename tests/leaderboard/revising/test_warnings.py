"""What an organiser is told, and what a team keeps, when a track's data changes."""

import json
import re

import pytest
from django.urls import reverse

from leaderboard.accounts.teams import team_of
from leaderboard.benchmarks.editions import asks_same_questions
from leaderboard.benchmarks.models import Track
from leaderboard.submissions.quotas import quota_of
from tests.leaderboard import making
from tests.leaderboard.console import drafting
from tests.leaderboard.console.forms import console_path, read, set_rules
from tests.leaderboard.making import browser_of, enter, exam_answers, exam_rows, graded, json_lines, user

pytestmark = pytest.mark.django_db


def test_public_labels_are_warned_of_and_not_shown_while_a_sister_hides_them(track):
    sister = making.track("quiz/sister", json_lines(exam_rows(4)))
    making.track("unrelated/main")
    entry = graded("a", track, exam_answers(5))
    draft = drafting.rescore(track, {"labels_public": "on"})
    for page in (drafting.report(draft), drafting.save(draft)):
        sisters, labels = page.all(".banner.warning")[:2]
        assert sisters.startswith("The same labels are hidden in Sister.")
        assert "each team can read the right answer" in labels
    making.work()
    drafting.act(track, "switch", 2)
    errors = reverse("errors", args=[entry.pk])
    assert "Question q9?" not in browser_of("a").get(errors).text
    Track.objects.filter(pk=sister.pk).update(state="closed")
    assert "Question q9?" in read(errors, "a").all(".mistake h2")


def test_a_roll_back_that_drops_a_private_share_asks_first():
    track = making.track(test=json_lines(exam_rows(40)))
    making.new_edition(track, json_lines(exam_rows(40)), private_percent=50)
    assert "The private share of 50% is dropped" in drafting.act(track, "roll-back", 1).one(".banner")
    assert track.edition.private_percent == 50
    drafting.act(track, "roll-back", 1, confirmed="private")
    assert track.edition.private_percent == 0


def test_an_upload_that_new_questions_overtake_gets_its_slot_back(track):
    entry = enter("a", track, exam_answers(5))
    making.new_edition(track, json_lines(exam_rows(prefix="new")))
    drafting.act(track, "switch", 2)
    making.work()
    assert entry.evaluations.get().scores == {}
    assert quota_of(team_of(user("a")), track).left_today == track.daily_quota
    assert "questions changed before this was graded" in read(entry.get_absolute_url(), "a").alerts[0]


def spans(passage):
    question = {"id": "q", "question": "Who?", "answers": ["Ada"], "evidences": ["Ada came."]}
    return json.dumps({"data": [{"paragraphs": [{"id": "p", "context": passage, "qas": [question]}]}]}).encode()


def test_another_passage_is_another_question():
    track = making.track(test=spans("Ada came. She left."), scorer="expmrc")
    first = track.edition.version
    respaced, replaced = (
        making.new_edition(track, spans(passage), scorer="expmrc").version
        for passage in ("Ada came.  She left.", "Ada came. Bo stayed.")
    )
    assert asks_same_questions(first, respaced)
    assert not asks_same_questions(first, replaced)


def test_the_preview_and_the_log_have_both_of_two_corrections(track):
    graded("a", track, exam_answers(5))
    for item, key, note in [("q1", "B", "Первая опечатка"), ("q2", "C", "Second slip")]:
        drafting.save(drafting.correct(track, item, {"label-answer": key, "note": note}))
    preview = read(console_path("editions", track))
    assert preview.facts()["Changes"] == "2 with another label"
    assert preview.all("#relabelled small") == ["q1", "q2"]
    found = read(reverse("console:log", args=["quiz"], query={"q": "первая"}))
    changes = set(found.all("tbody small"))
    assert changes == {"label of q1: A. Choice A → B. Choice B", "reason: (none) → Первая опечатка"}


def test_a_close_in_the_past_is_asked_about_and_a_track_takes_something(track):
    assert "closes as soon as you save" in set_rules(track, closes_at="2020-01-01T00:00")["past"]
    assert not track.is_closed
    assert set_rules(track, closes_at="2020-01-01T00:00", confirmed="past") == {}
    assert track.is_closed
    assert "files, bundles or both" in set_rules(track, accepts_files=False, accepts_bundles=False)["accepts_files"][0]


def test_an_organiser_who_may_create_no_benchmark_is_offered_no_link_that_is_refused(track):
    graded("a", track, exam_answers(5))
    track.benchmark.organisers.add(user("helper"))
    browser, seen, waiting = browser_of("helper"), set(), ["/console/"]
    while waiting:
        seen.add(path := waiting.pop())
        response = browser.get(path)
        assert response.status_code in (200, 302), path
        if path.startswith("/console/") and not response.streaming:
            waiting += set(re.findall(r'<a [^>]*href="(/[^"?#]*)"', response.text)) - seen - set(waiting)
    assert len(seen) > 20
