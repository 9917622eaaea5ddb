import pytest

from leaderboard.benchmarks.models import Track
from tests.leaderboard import making
from tests.leaderboard.console.forms import read
from tests.leaderboard.making import api_of, browser_of, exam_answers


def test_the_page_polls_until_it_shows_the_scores(track):
    address = making.enter("a", track, exam_answers(7)).get_absolute_url()
    assert read(address, "a").one("[hx-trigger] #status") == "queued"
    making.work()
    page = read(address, "a")
    assert (page.one("td.number")[:6], page.all("[hx-trigger]")) == ("70.000", [])


def test_the_page_says_why_there_are_no_scores(track, settings):
    settings.CHECK_IN_REQUEST_BYTES = 1
    submission = making.graded("a", track, b'{"nothing": "A"}')
    [problem] = api_of("a").get(f"/api/v1/submissions/{submission.pk}").json()["problems"]
    assert problem["severity"] == "error"
    page = read(submission.get_absolute_url(), "a")
    assert page.one("h2:has(#status) + p") == "There are no scores, because of what was submitted."
    assert problem["message"] in page.alerts[0]


@pytest.mark.parametrize(("who", "status"), [("a", 200), ("organiser", 200), ("rival", 404)])
def test_a_submission_is_for_its_team_and_its_organisers(track, who, status):
    submission = making.graded("a", track, exam_answers(7), visibility="private")
    assert browser_of(who).get(submission.get_absolute_url()).status_code == status
    assert browser_of(who).get(f"{submission.get_absolute_url()}file").status_code == status
    assert api_of(who).get(f"/api/v1/submissions/{submission.pk}").status_code == status


def test_my_submissions_are_mine_alone(track):
    making.graded("a", track, exam_answers(7), "<b>Mine</b>")
    making.graded("b", track, exam_answers(8), "Theirs")
    assert read("/submissions/", "a").all("tbody th a") == ["<b>Mine</b>"]


def test_scores_can_be_withheld_until_the_close(db):
    track = making.track(rules={"scores_at_close": True})
    path = f"/api/v1/submissions/{making.graded('a', track, exam_answers(7)).pk}"
    assert api_of("a").get(path).json()["scores"] == {}
    Track.objects.update(state="closed")
    assert api_of("a").get(path).json()["scores"]["accuracy"]["value"] == 70
