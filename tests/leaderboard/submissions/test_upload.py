"""Uploading, through the page and the API alike."""

import gzip
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from leaderboard.accounts.membership import found_team
from leaderboard.benchmarks.models import Track
from leaderboard.submissions.models import Submission
from tests.leaderboard import making
from tests.leaderboard.making import api_of, api_path, browser_of, exam_answers, post_file
from tests.pages import Page


@pytest.fixture(params=["page", "api"])
def send(request, track):
    if request.param == "api":
        client, path = api_of("a"), api_path(track, "submissions")
    else:
        client, path = browser_of("a"), f"{track.get_absolute_url()}submit/"
    return lambda content, **fields: post_file(client, path, content, **fields)


def test_a_good_file_is_queued(send):
    assert send(exam_answers(7)).status_code in (202, 302)
    assert Submission.objects.get().evaluations.get().state == "queued"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "an image"),
        (b'{"q0": "A", "q1": ', "JSON"),
        (exam_answers(7, prefix="other"), "Sister"),
        (b" " * 6000, "limit is 4 KiB"),
        (gzip.compress(b" " * 6000), "4 KiB"),
    ],
    ids=["empty", "picture", "cut off", "another track", "too large", "too large unpacked"],
)
def test_a_bad_file_is_refused_with_its_cause_and_nothing_is_kept(send, settings, content, cause):
    making.track("quiz/sister", making.json_lines(making.exam_rows(prefix="other")))
    settings.LIMITS = replace(settings.LIMITS, predictions_bytes=4096)
    response = send(content)
    assert response.status_code == 422
    assert any(cause in message for message in messages(response))
    assert not Submission.objects.exists()


def messages(response):
    if response["Content-Type"].startswith("application/json"):
        return [problem["message"] for problem in response.json()["problems"]]
    return [problem.message for problem in response.context["problems"]]


@pytest.mark.parametrize(
    "fields", [{"accept_rules": "false"}, {"name": " "}, {"name": "a\0b"}, {"paper_url": "javascript:1"}]
)
def test_a_bad_declaration_is_refused(send, fields):
    assert send(exam_answers(7), **fields).status_code == 422
    assert not Submission.objects.exists()


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        ({"state": "closed"}, "is closed"),
        ({"closes_at": timezone.now() - timedelta(minutes=1)}, "closed at"),
        ({"opens_at": timezone.now() + timedelta(days=1)}, "opens at"),
        ({"needs_approval": True}, "approved"),
    ],
)
def test_a_track_that_is_not_open_to_the_team_says_why(send, rules, said):
    Track.objects.update(**rules)
    assert said in " ".join(messages(send(exam_answers(7))))
    assert not Submission.objects.exists()


def test_a_retried_upload_is_one_submission(track):
    client, path = api_of("a"), api_path(track, "submissions")
    client.defaults["HTTP_IDEMPOTENCY_KEY"] = "one try"
    assert (
        post_file(client, path, exam_answers(7)).json()["id"] == post_file(client, path, exam_answers(7)).json()["id"]
    )
    assert post_file(client, path, exam_answers(8)).status_code == 422
    assert Submission.objects.count() == 1


def test_the_api_answers_429_past_the_quota_and_401_without_a_token(track, client):
    path = api_path(track, "submissions")
    responses = [post_file(api_of("a"), path, exam_answers(7)) for _ in range(6)]
    assert [response.status_code for response in responses] == [202] * 5 + [429]
    assert 86_000 < int(responses[-1]["Retry-After"]) <= 86_400
    assert post_file(client, path, exam_answers(7)).status_code == 401


def test_a_cross_lingual_entry_leaves_its_source_language_out(db):
    track = making.track(settings={"cross_lingual": True})
    client, path = api_of("a"), api_path(track, "submissions")
    assert "source language is missing" in messages(post_file(client, path, exam_answers(1)))[0]

    accepted = post_file(client, path, exam_answers(1), source_language="italian").json()
    making.work()
    scored = client.get(f"/api/v1/submissions/{accepted['id']}").json()
    assert (scored["scores"]["accuracy"]["value"], scored["total"]) == (20, 5)
    counts = [client.get(api_path(track, f"board?source_language={code}")).json()["count"] for code in ("it", "bg")]
    assert counts == [1, 0]


def test_a_form_left_open_does_not_submit_for_a_team_that_was_joined_meanwhile(db):
    track, browser = making.track(), making.browser_of("ada")
    page = f"{track.get_absolute_url()}submit/"

    def send(form):
        shown = form.root.select_one("[name=opened_by]")["value"]
        return making.post_file(browser, page, making.exam_answers(5), opened_by=shown)

    opened = Page(browser.get(page))
    found_team(making.user("ada"), "Owls")
    again = Page(send(opened), 422)
    assert ("To submit for Owls" in again.alerts[0], track.submissions.count()) == (True, 0)
    assert send(again).status_code == 302
    assert track.submissions.get().team.name == "Owls"
