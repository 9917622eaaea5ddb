"""What was read is asked about, shown and stored."""

import io
import json
import subprocess
from unittest import mock

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from django.urls import reverse

from grading.scorers.base import Predictions
from grading.scorers.exams import ExamsScorer
from leaderboard import files
from leaderboard.benchmarks.models import Edition
from leaderboard.benchmarks.shares import Owed
from leaderboard.submissions.answers import store_answers, stored_answers, tally
from leaderboard.submissions.choosing import menus
from leaderboard.submissions.doubts import examine_earlier_entries
from leaderboard.submissions.models import Submission
from tests.hubs import COMMIT, hub_with
from tests.leaderboard import making
from tests.leaderboard.console.drafting import correct, report, rescore, save, upload
from tests.leaderboard.console.forms import console_path, press, read
from tests.leaderboard.making import api_of, api_path, browser_of, exam_answers, exam_rows, json_lines, post_file
from tests.pages import Page

pytestmark = pytest.mark.django_db
LOG = json_lines({"id": f"q{at}", "answer": "A", "response": "A" if at < 7 else "B"} for at in range(10))
CHOICE = "answer=response"


def accuracy(submission):
    return submission.evaluations.latest("pk").scores["accuracy"]["value"]


def test_the_api_asks_which_field_is_meant_and_says_what_it_read(track):
    api = api_of("ann")
    refused = post_file(api, api_path(track, "submissions"), LOG)
    assert refused.status_code == 422 and f"--field {CHOICE}" in refused.text
    asked = post_file(api, api_path(track, "check"), LOG).json()
    assert [each["path"] for each in asked["reading"]["candidates"]] == ["answer", "response"]
    assert refused.json()["candidates"] == asked["reading"]["candidates"]
    for route in ("check", "submissions"):
        reading = post_file(api, api_path(track, route), LOG, field=[CHOICE, "id=id"]).json()["reading"]
        assert reading["fields"] == {"id": "id", "answer": "response"}
        assert reading["first"] == [["q0", "A"], ["q1", "A"], ["q2", "A"]]
    making.work()
    assert accuracy(Submission.objects.get()) == 70
    assert f"Last time your team chose {CHOICE}" in post_file(api, api_path(track, "submissions"), LOG).text


def test_the_form_offers_a_menu_and_the_teams_last_choice(track):
    ann, page = browser_of("ann"), reverse("submit", args=track.address)
    option = f'#menus option[value="{CHOICE}"]'
    assert Page(post_file(ann, page, LOG), 422).one(f"{option}:not([selected])").startswith('response: "B"')
    assert read(post_file(ann, page, LOG, field=CHOICE).url, "ann").all("caption code") == ["id", "response"]
    assert Page(ann.get(page)).one(f"{option}:not([selected])") == "response (chosen last time)"
    assert Page(post_file(ann, page, LOG), 422).all(f"{option}[selected]")
    assert CHOICE not in browser_of("bob").get(page).text


def test_a_large_file_is_submitted_again_with_a_choice_and_without_an_upload(track, settings):
    settings.CHECK_IN_REQUEST_BYTES = 0
    failed = making.graded("ann", track, LOG)
    assert read(failed.get_absolute_url(), "ann").one(f'option[value="{CHOICE}"]').startswith("response")
    again = reverse("choose-fields", args=[failed.pk])
    assert browser_of("bob").post(again, {"field": CHOICE}).status_code == 404
    for _ in range(2):
        browser_of("ann").post(again, {"field": CHOICE})
    making.work()
    assert accuracy(Submission.objects.exclude(pk=failed.pk).get()) == 70


def test_an_upload_is_parsed_once_however_often_it_is_graded(track, monkeypatch):
    entry = making.enter("ann", track, exam_answers(5))
    with monkeypatch.context() as patched:
        patched.setattr(ExamsScorer, "answer_format", lambda *_: pytest.fail("It was parsed again."))
        making.work()
        save(correct(track, "q9", {"label-answer": "B"}))
        making.work()
    assert accuracy(entry) == 60


@pytest.mark.parametrize("route", ["check", "submissions"])
def test_parquet_is_converted_once_in_a_request(track, route):
    out = io.BytesIO()
    pq.write_table(pa.table({"id": ["q0", "q1"], "prediction": ["A", "B"]}), out)
    with mock.patch("subprocess.run", wraps=subprocess.run) as run:
        reading = post_file(api_of("ann"), api_path(track, route), out.getvalue()).json()["reading"]
    assert (reading["first"], run.call_count) == ([["q0", "A"], ["q1", "B"]], 1)


def test_an_organiser_is_told_of_the_form_and_not_of_a_flag(track):
    told = report(upload(track, b"question,opa,opb,answer\nwhy,x,y,A\n")).alerts[-1]
    assert "enter [opa, opb] as Choices in the form below" in told and "--dataset-field" not in told


def test_stored_answers_that_are_damaged_are_read_again_from_the_same_field(track):
    entry = making.graded("ann", track, LOG, fields=[CHOICE])
    with files.writing(entry.evaluations.get().answers_file) as out:
        out.write(b"damage")
    save(correct(track, "q9", {"label-answer": "B"}))
    making.work()
    assert accuracy(entry) == 80


def test_an_edition_of_the_first_release_keeps_its_rule_until_an_organiser_changes_it(track):
    Edition.objects.update(settings={"cross_lingual": False}, scorer_signature="exams:1|mode:multilingual")
    entry = making.graded("ann", track, json.dumps({"q0": "A", "q1": "The answer is (A)."}).encode())
    save(correct(track, "q9", {"label-answer": "B"}))
    making.work()
    assert (accuracy(entry), Edition.objects.latest("pk").signature) == (10, "exams:1|mode:multilingual")
    save(rescore(track, {"initial-exams-letters_only": "True"}))
    making.work()
    assert (accuracy(entry), Edition.objects.latest("pk").signature) == (20, "exams:2|mode:multilingual")


def test_an_entry_of_the_first_release_keeps_its_reading_and_is_listed(track, settings):
    settings.CHECK_IN_REQUEST_BYTES = 0
    entry, sound = making.enter("ann", track, LOG, "Doubtful"), making.enter("bob", track, exam_answers(5), "Sound")
    Submission.objects.update(first_rules=True)
    making.work()
    save(correct(track, "q9", {"label-answer": "B"}))
    making.work()
    assert (accuracy(entry), accuracy(sound)) == (90, 60)
    assert [examine_earlier_entries(), examine_earlier_entries()] == [2, 0]
    listed = read(console_path("entries", track) + "?show=doubted")
    assert listed.all("tbody th a") == ["Doubtful"]
    assert "2 fields could be the answer" in read(console_path("entry", track, entry.pk)).all(".banner")[1]
    assert "could be the answer" not in read(entry.get_absolute_url(), "ann").root.text


@pytest.mark.parametrize("public", [True, False])
def test_answers_equal_to_the_references_are_told_to_the_team_only_where_those_are_public(public):
    track = making.track(labels_public=public)
    entry = making.graded("ann", track, exam_answers(10))
    told = api_of("ann").get(f"/api/v1/submissions/{entry.pk}").text + read(entry.get_absolute_url(), "ann").root.text
    assert ("equal the references" in told) == public
    assert "equal the references" in read(console_path("entry", track, entry.pk)).one(".banner")
    assert "check its reading" in read(console_path("entries", track)).all(".badge")


def test_an_organiser_sees_what_was_left_out_and_maps_it_without_uploading_again(track):
    rows = [
        row | {"article": "A passage.", "level": "hard" if at % 2 else "easy"} for at, row in enumerate(exam_rows())
    ]
    draft = upload(track, json_lines(rows), labels_public="on")
    assert 'These fields are left out: "article", "level"' in report(draft).all(".banner.warning")[0]
    assert report(draft).one("#draft > h2 + p") == "Nothing is saved yet."
    press(
        "organiser",
        console_path("read-draft-again", track, draft.pk),
        **{"choosing": "yes", "context": "article", "slice-1": "level"},
    )
    making.work()
    page = report(draft)
    assert [page.facts()[name] for name in ("Context", "Left out", "Level")] == [
        "article",
        "Nothing",
        "easy 5 · hard 5",
    ]
    assert "A passage." in page.all(".card p")
    save(draft)
    slices = making.graded("ann", track, exam_answers(3)).evaluations.get().slices.filter(dimension="level")
    assert dict(slices.values_list("name", "value")) == {"easy": 40, "hard": 20}
    assert "Level" in read(track.get_absolute_url(), "ann").links()


def test_a_dataset_is_taken_by_its_hub_name_and_pinned(track, monkeypatch):
    with hub_with({"test.jsonl": json_lines(exam_rows(12))}, monkeypatch):
        draft = upload(track, hub_test="a/b")
    assert report(draft).facts()["Test set"].endswith(f"a/b@{COMMIT}")
    save(draft)
    version = track.versions.last()
    assert (version.test_size, version.note) == (12, f"From hf://datasets/a/b@{COMMIT}")


def test_a_field_called_answer_is_never_selected_because_it_was_right_last_time():
    reading = {"candidates": [{"role": "answer", "path": path, "sample": ""} for path in ("answer", "response")]}
    for earlier, selected in [("answer=answer", []), ("answer=response", ["answer=response"])]:
        (menu,) = menus(reading, [], [earlier])
        assert [key for key, _, is_selected in menu.options if is_selected] == selected


def test_stored_answers_come_back_under_their_ids_or_not_at_all():
    for answers in ({"b": "B", "a": {"answer": "é"}}, {"a": "C", "b": "D"}, {"c": "A"}):
        store_answers("answers", Predictions(answers), Owed(["a"]))
        assert stored_answers("answers").answers == answers
    with files.reading("answers") as stored:
        content = stored.read()
    for length in range(len(content)):
        files.save("answers", io.BytesIO(content[:length]))
        assert stored_answers("answers") is None


@pytest.mark.parametrize(("ids", "answered"), [("abc", 2), ("cba", 2), ("bc", 1)])
def test_stored_answers_are_tallied_on_the_questions_that_are_owed_now(ids, answered):
    predictions, owed = Predictions({"a": "A", "b": "B"}), Owed(list(ids))
    store_answers("answers", predictions, Owed(["a", "b", "c"]))
    found = tally(stored_answers("answers"), owed)
    assert found == tally(predictions, owed) and (found["answered"], found["total"]) == (answered, len(ids))


def test_every_one_of_many_slices_is_stored(db):
    rows = [row | {"info": {"subject": f"S{at // 2}"}} for at, row in enumerate(exam_rows(500))]
    track = making.track(test=json_lines(rows))
    slices = making.graded("ann", track, exam_answers(301, 500)).evaluations.get().slices.filter(dimension="subject")
    expected = {f"S{at}": 100 if at < 150 else 50 if at == 150 else 0 for at in range(250)}
    assert dict(slices.values_list("name", "value")) == expected
