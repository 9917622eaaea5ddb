import csv
import json

import pytest

from grading.endpoints.transcripts import TRIES
from leaderboard.endpoints.models import EndpointUsage
from leaderboard.submissions.models import Submission
from tests.endpoints import NAME, completion, failure
from tests.leaderboard import making
from tests.leaderboard.console.forms import console_path, filled, press
from tests.leaderboard.endpoints.steps import board, later, press_first, value_in
from tests.leaderboard.making import exam_rows, json_lines
from tests.pages import Page


def form_of(track, **fields):
    opened = making.browser_of("organiser").get(console_path("baseline", track))
    return filled(opened.context["form"], model=NAME, **fields) | {"request_key": value_in(Page(opened), "request_key")}


def send(track, form):
    return press("organiser", console_path("baseline", track), **form)


def enter(track, **fields):
    form = form_of(track, **fields)
    send(track, form | {"confirmed": value_in(send(track, form), "confirmed")})
    making.work()
    return Submission.objects.get(kind="api")


@pytest.fixture
def endpoint(endpoint):
    endpoint.reply = lambda text: completion("<think>B?</think>The answer is (A).")
    return endpoint


def test_hidden_questions_leave_after_a_confirmation_and_the_entry_is_marked_everywhere(track, endpoint, client):
    endpoint.faults = {"q1?": completion("B"), "q2?": completion("Who can say?")}
    form = form_of(track, name="Small")
    asking = send(track, form)
    assert "leave this site" in asking.alerts[0] and not Submission.objects.exists()
    assert "needs {choices}" in send(track, form | {"prompt": "{question}"}).alerts[0]
    assert "valid choice" in send(track, form | {"model": f"endpoint:{endpoint.url}"}).alerts[0]
    for _ in range(2):
        send(track, form | {"confirmed": value_in(asking, "confirmed")})
    making.work()
    entry = Submission.objects.get()
    assert board(client, track) == ("accuracy", [(1, "Small", 80)])
    assert endpoint.asked("A. Choice A\nB. Choice B") == len(endpoint.requests) == 10

    url = track.get_absolute_url()
    assert client.get(making.api_path(track, "board"), {"kind": "api"}).json()["entries"][0]["kind"] == "api"
    assert entry.evaluations.get().notes == {"no_choice": 10}
    assert [row["kind"] for row in csv.DictReader(client.get(f"{url}board.csv").text.splitlines())] == ["api"]
    for path in ("", "embed/", f"entries/{entry.pk}/"):
        assert "through an API" in Page(client.get(url + path)).all(".badge"), path
    for path in ("board.md", "board.tex"):
        assert "Small (through an API)" in client.get(url + path).text, path
    told = making.api_of("organiser").get(f"/api/v1/submissions/{entry.pk}").json()
    assert (told["runner"]["model"], told["runner"]["unanswered"]) == (json.dumps(NAME), "1")


def test_public_questions_need_no_confirmation_and_only_organisers_enter_a_baseline(db, endpoint):
    track = making.track(questions_public=True)
    assert making.browser_of("a").post(console_path("baseline", track), form_of(track)).status_code == 404
    send(track, form_of(track))
    making.work()
    assert Submission.objects.get().evaluations.get().state == "scored"


def test_a_run_goes_on_where_it_stopped_and_waits_for_what_got_no_reply(track, endpoint, client):
    endpoint.faults = {"q5?": failure(503, Retry_After="600"), "q9?": completion("<think>Hm", "length")}
    entry = enter(track)
    assert "overloaded" in entry.evaluations.get().waiting_for and endpoint.asked() == 8
    del endpoint.faults["q5?"]
    EndpointUsage.objects.all().delete()
    later()
    later()
    assert "no reply to some questions" in entry.evaluations.get().waiting_for and board(client, track)[1] == []
    assert "Only a judge's" in press_first(track, "settle", outcome="right")
    press_first(track, "settle", outcome="wrong")
    assert board(client, track)[1] == [(1, "org/small:1b", 90)]
    assert endpoint.asked() == 10 + TRIES


def test_new_labels_ask_nothing_and_new_questions_need_another_confirmation(track, endpoint):
    entry = enter(track)
    relabelled = making.new_edition(track, json_lines(exam_rows(key="B")))
    making.work()
    assert entry.evaluations.get(edition=relabelled).scores["accuracy"]["value"] == 0
    longer = making.new_edition(track, json_lines(exam_rows(11)))
    making.work()
    assert (entry.evaluations.get(edition=longer).state, endpoint.asked()) == ("waiting", 10)
    press_first(track, "allow-sending")
    assert (entry.evaluations.get(edition=longer).scores["accuracy"]["value"], endpoint.asked()) == (100, 11)


def test_questions_that_an_edition_would_make_public_need_a_confirmation_until_it_has_the_board(track, endpoint):
    entry = enter(track)
    opened = making.new_edition(track, json_lines(exam_rows(11)), questions_public=True)
    making.work()
    assert (entry.evaluations.get(edition=opened).state, endpoint.asked()) == ("waiting", 10)


TEXT = "Rain fell. The mill is in Oslo."
SPAN = {"id": "1", "question": "Where is the mill?", "answers": [{"text": "Oslo", "answer_start": 26}]}
UNANSWERABLE = {"id": "2", "question": "Who sang?", "answers": [], "is_impossible": True}
EVIDENCE = ["The mill is in Oslo."]
RACE = {"id": "a", "article": TEXT, "questions": ["Where is the mill?"], "options": [["Rome", "Oslo"]]}
HOTPOT = {"_id": "1", "question": "Where is the mill?", "answer": "Oslo", "type": "bridge", "level": "easy"}
TASKS = [
    ("open-qa", [{"question": "Where is the mill?", "answer": ["Oslo"]}]),
    ("multiple-choice", [{"id": "1", "question": "Where?", "choices": ["Rome", "Oslo"], "answer": "B"}]),
    ("classification", [{"id": "1", "text": TEXT, "label": "Oslo"}, {"id": "2", "text": "Who sang?", "label": "x"}]),
    ("squad", {"version": "v2.0", "data": [{"paragraphs": [{"context": TEXT, "qas": [SPAN, UNANSWERABLE]}]}]}),
    (
        "expmrc",
        {
            "version": "expmrc-squad-dev",
            "data": [{"paragraphs": [{"context": TEXT, "qas": [SPAN | {"evidences": EVIDENCE}]}]}],
        },
    ),
    ("expmrc", {"version": "expmrc-race-dev", "data": [RACE | {"answers": ["B"], "evidences": [EVIDENCE]}]}),
    ("hotpotqa", [HOTPOT | {"context": [["Mill", ["Rain fell.", *EVIDENCE]]], "supporting_facts": [["Mill", 1]]}]),
]


@pytest.mark.parametrize(("task", "content"), TASKS, ids=[task for task, _ in TASKS])
def test_a_model_that_knows_the_answers_gets_full_marks_in_every_task(db, endpoint, client, task, content):
    endpoint.reply = lambda text: completion("Oslo")
    endpoint.faults["Who sang?"] = completion("x" if task == "classification" else "Unanswerable.")
    test = json_lines(content) if isinstance(content, list) else json.dumps(content).encode()
    track = making.track(test=test, scorer=task, settings={"judge": "none"} if task == "open-qa" else {})
    enter(track)
    assert board(client, track)[1] == [(1, "org/small:1b", 100)]
    assert bool(endpoint.asked("Rain fell.")) == (task not in ("open-qa", "multiple-choice"))
    assert bool(endpoint.asked('reply "unanswerable"')) == (task == "squad")
