import gzip
import json
from datetime import timedelta

import pytest
from django.utils import timezone

from leaderboard import files
from leaderboard.submissions import checks
from leaderboard.submissions.models import Check, Submission
from tests.bundles import code_bundle, zip_of
from tests.leaderboard import making
from tests.leaderboard.making import api_of, api_path, browser_of, exam_answers, exam_rows, json_lines, post_file
from tests.pages import Page

pytestmark = pytest.mark.django_db

DEV = json_lines(exam_rows(4, prefix="d"))
BUNDLES_ONLY = {"accepts_files": False, "accepts_bundles": True}
TOMORROW = timezone.now() + timedelta(days=1)


@pytest.fixture(autouse=True)
def _a_worker_runs_while_a_request_waits(monkeypatch):
    monkeypatch.setattr(checks, "sleep", lambda seconds: making.work())


def check(track, content, route="check", who="ada", **fields):
    return post_file(api_of(who), api_path(track, route), content, **fields)


def test_a_check_counts_answers_and_needs_no_quota():
    track = making.track(rules={"daily_quota": 1})
    making.enter("ada", track, exam_answers(1))
    answer = check(track, exam_answers(8, count=8)).json()
    assert (answer["ok"], answer["answered"], answer["total"], "scores" in answer) == (True, 8, 10, False)
    assert [problem["severity"] for problem in answer["problems"]] == ["warning"]
    assert (Submission.objects.count(), Check.objects.count()) == (1, 0)


@pytest.mark.parametrize("content", [b"", b'{"q0": "A", "q1', b'{"q0": "A", "q0": "B"}', b'{"other": "A"}'])
def test_a_check_finds_what_an_upload_would(track, content):
    checked, uploaded = check(track, content), check(track, content, "submissions")
    assert (checked.status_code, checked.json()["ok"], uploaded.status_code) == (200, False, 422)
    assert checked.json()["problems"] == uploaded.json()["problems"]


def test_the_answer_does_not_depend_on_the_labels():
    tracks = [making.track(f"quiz-{key.lower()}/main", json_lines(exam_rows(key=key))) for key in "AB"]
    first, second = (check(track, b'{"q0": "A", "q1": "F"}').content for track in tracks)
    assert first == second


@pytest.mark.parametrize(
    "content", [exam_answers(3, count=8), gzip.compress(exam_answers(3)), b'{"q0": NaN, "q1": "A"}']
)
def test_a_large_file_is_read_by_a_worker_with_the_same_answer(track, settings, content):
    in_request = check(track, content)
    settings.CHECK_IN_REQUEST_BYTES = 10
    by_worker = check(track, content)
    assert Check.objects.get().attempts == 1
    assert not files.exists(Check.objects.get().file)
    assert (by_worker.status_code, by_worker.json()) == (200, in_request.json())


def test_a_check_that_no_worker_has_finished_can_be_asked_for_by_its_owner(track, settings):
    settings.CHECK_IN_REQUEST_BYTES, settings.CHECK_WAIT_SECONDS = 10, 0
    pending = check(track, exam_answers(3))
    address = f"/api/v1/checks/{pending.json()['id']}"
    assert (pending.status_code, api_of("ada").get(address).status_code) == (202, 202)
    making.work()
    assert api_of("ada").get(address).json()["answered"] == 10
    assert api_of("bo").get(address).status_code == 404
    assert not files.exists(Check.objects.get().file)


def test_one_user_cannot_fill_the_queue_and_old_checks_go(track, settings):
    settings.CHECK_IN_REQUEST_BYTES, settings.CHECK_WAIT_SECONDS = 10, 0
    statuses = [check(track, exam_answers(3)).status_code for _ in range(checks.MOST_PENDING + 1)]
    assert statuses[-2:] == [202, 429]
    old = Check.objects.first()
    Check.objects.filter(pk=old.pk).update(queued_at=timezone.now() - timedelta(days=2))
    assert (checks.delete_old_checks(), files.exists(old.file)) == (1, False)


@pytest.mark.parametrize("rules", [BUNDLES_ONLY, {"needs_approval": True}, {"opens_at": TOMORROW}])
def test_whoever_may_not_download_the_questions_learns_nothing_of_them(rules):
    track = making.track(dev=DEV, rules=rules)
    answer = check(track, exam_answers(4, count=4, prefix="d")).json()
    assert (answer["ok"], answer["against"], answer["total"]) == (True, "dev", 4)

    sister = making.track("other/main", json_lines(exam_rows(prefix="z")), dev=DEV, rules=rules)
    for route in ("check", "dev-score"):
        assert (
            check(track, exam_answers(10), route).json()["problems"]
            == check(sister, exam_answers(10), route).json()["problems"]
        )
    assert check(making.track("bare/main", rules=rules), exam_answers(10)).status_code == 403


def test_a_bundle_is_looked_into_and_not_run(tmp_path):
    track = making.track(rules=BUNDLES_ONLY)
    sound = code_bundle(tmp_path / "a.zip", "raise SystemExit(1)").read_bytes()
    assert "not run" in check(track, sound).json()["summary"]
    lacking = zip_of(tmp_path / "b.zip", {"bundle.toml": 'command = ["python", "run.py", "{output}"]'}).read_bytes()
    assert "run.py" in check(track, lacking).json()["problems"][0]["message"]
    assert "only prediction files" in check(making.track("files/main"), sound).json()["problems"][0]["message"]


def test_the_dev_set_is_scored_without_quota(track):
    assert check(track, exam_answers(3), "dev-score").status_code == 404
    track = making.track("other/main", dev=DEV, rules={"daily_quota": 0})
    assert check(track, exam_answers(3, count=4, prefix="d"), "dev-score").json()["scores"]["accuracy"]["value"] == 75
    mistaken = check(track, exam_answers(3), "dev-score").json()
    assert (mistaken["ok"], mistaken["scores"]) == (False, {})
    assert "the test set" in mistaken["problems"][0]["message"]


def test_the_dev_set_is_judged_too_if_the_judge_is_there(tiny_judge_folder, tmp_path):
    test, dev = (
        json_lines([{"question": land, "answer": [city]}]) for land, city in [("Italy", "rome"), ("France", "paris")]
    )
    wordy = json.dumps({"France": "It is Paris."}).encode()
    answers = [
        check(
            making.track(f"qa{n}/main", test, dev=dev, scorer="open-qa", settings={"judge": str(judge)}),
            wordy,
            "dev-score",
        ).json()
        for n, judge in enumerate([tiny_judge_folder, tmp_path / "missing"])
    ]
    assert [answers[0]["scores"][key]["value"] for key in ("bem", "exact_match")] == [100, 0]
    assert (answers[1]["ok"], set(answers[1]["scores"])) == (True, {"exact_match", "f1"})
    assert "There is no" in answers[1]["problems"][-1]["message"]


def test_checks_are_limited_for_each_user(track, settings):
    settings.RATE_LIMITS = settings.RATE_LIMITS | {"checks": 1}
    first, second, other = (check(track, exam_answers(1), who=who) for who in ("ada", "ada", "bo"))
    assert (first.status_code, second.status_code, other.status_code) == (200, 429, 200)
    assert int(second["Retry-After"]) > 0
    assert post_file(browser_of("ada"), "/benchmarks/quiz/main/check/", exam_answers(1)).status_code == 429


def test_the_page_checks_and_scores_without_javascript():
    making.track(dev=DEV)
    browser = browser_of("ada")
    assert Page(browser.post("/benchmarks/quiz/main/check/"), 422).alerts == ["Choose a file to check."]
    assert "10 of the 10" in Page(post_file(browser, "/benchmarks/quiz/main/check/", exam_answers(1))).one(".success")

    address = post_file(browser, "/benchmarks/quiz/main/dev-score/", exam_answers(3, count=4, prefix="d")).url
    assert "Refresh" in browser.get(address)
    making.work()
    assert "Refresh" not in (page := browser.get(address))
    assert Page(page).one("td.number").startswith("75.000")
    assert browser_of("bo").get(address).status_code == 404
