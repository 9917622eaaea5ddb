import json
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from grading.scorers.exams import ExamsScorer
from leaderboard import files
from leaderboard.benchmarks.datasets import is_stored, load_items, load_whole, loaded_sets
from leaderboard.queue import leases
from leaderboard.revising import drafts
from leaderboard.revising.jobs import read_draft
from leaderboard.revising.models import Draft
from tests.leaderboard import making
from tests.leaderboard.console.drafting import correct, report, rescore, save, upload, warnings_of
from tests.leaderboard.console.forms import console_path, press, read
from tests.leaderboard.making import browser_of, exam_rows, json_lines

pytestmark = pytest.mark.django_db


def test_the_report_comes_before_anything_is_saved(track):
    rows = exam_rows(12)
    rows[1]["answerKey"], rows[2]["answerKey"] = "C", "F"
    draft = upload(track, json_lines([*rows[1:], rows[5]]), note="Second thoughts")
    page = report(draft)
    assert page.facts()["Changes"] == "2 with another label, 2 added, 1 removed"
    assert page.facts()["Language"] == "Italian 6 · Bulgarian 5"
    assert page.rows("#relabelled")[0][1:] == ["A. Choice A", "C. Choice C"]
    assert 'The key "F" matches no choice' in warnings_of(draft)
    assert 'The id "q5" is repeated' in warnings_of(draft)
    assert track.versions.count() == 1

    save(draft)
    changes = read(console_path("datasets", track)).rows()[0][4]
    assert changes.startswith("2 with another label, 2 added, 1 removed") and changes.endswith("Second thoughts")
    assert not Draft.objects.exists()


def test_the_faults_of_both_files_are_told_at_once_and_cannot_be_saved(track):
    draft = upload(track, json_lines([*exam_rows(2), *exam_rows(1, key="B")]), dev=b"\n")
    in_test, in_dev = report(draft).alerts
    assert in_test.startswith('Test set, line 3: The id "q0" is repeated with different content')
    assert in_dev.startswith("Dev set: The file is empty")
    assert "no finished report" in save(draft).statuses[0]
    assert track.versions.count() == 1


def test_a_spreadsheet_of_open_questions_is_read_and_its_empty_references_are_reported(track):
    draft = upload(track, "\ufeffquestion;answer\r\nCapital of Norway?;Oslo\r\nWhy?;\r\n".encode(), scorer="open-qa")
    assert "Test set, line 3: The references are empty" in warnings_of(draft)
    assert "Label: Oslo" in report(draft).all(".card p")


def test_no_request_reads_a_dataset(track, monkeypatch, settings):
    making.graded("ann", track, making.exam_answers(5))
    settings.CHECK_IN_REQUEST_BYTES = 100
    loaded_sets.values.clear()

    def refuse(*_):
        raise AssertionError("parsed in the web process")

    with monkeypatch.context() as web:
        web.setattr(ExamsScorer, "read_dataset", refuse)
        sent = {"scorer": "exams", "test": SimpleUploadedFile("t", json_lines(exam_rows(9)))}
        assert press("organiser", console_path("datasets", track), **sent).one("#draft h2") == "Checking"
    assert Draft.objects.get().stage == "slow"
    making.work()
    loaded_sets.values.clear()
    monkeypatch.setattr("leaderboard.benchmarks.datasets.load_dataset", refuse)
    drafts.save(making.user("organiser"), Draft.objects.get())
    assert track.editions.last().evaluations.count() == 1


def test_a_file_left_out_is_kept_and_a_dev_set_can_be_dropped(track):
    first = track.edition.version
    save(upload(track, dev=json_lines(exam_rows(3, prefix="d"))))
    save(upload(track, json_lines(exam_rows(key="B"))))
    save(upload(track, drop_dev="on"))
    versions = list(track.versions.all())
    assert [version.dev_size for version in versions] == [0, 3, 3, 0]
    assert [version.test_digest == first.test_digest for version in versions] == [True, True, False, False]
    assert "none for this task" in press("organiser", console_path("datasets", track), scorer="expmrc").alerts[0]


def test_the_labelled_file_is_for_organisers_and_uploads_again_as_the_same_set(track):
    path = console_path("labelled-test", track, 1)
    content = b"".join(browser_of("organiser").get(path).streaming_content)
    assert report(upload(track, content)).facts()["Changes"] == "No test item changed"
    assert "Downloaded the hidden labels" in track.benchmark.events.first().action
    assert browser_of("ann").get(path).status_code == 404
    assert browser_of("organiser").get(console_path("labelled-dev", track, 1)).status_code == 404


def test_corrections_build_on_each_other_before_the_switch(track):
    making.graded("ann", track, making.exam_answers(5))
    assert read(console_path("labels", track) + "?q=TION+Q3").all("tbody a") == ["Question q3?"]
    save(correct(track, "q3", {"label-answer": "(b)"}))
    save(correct(track, "q4", {"label-answer": "A", "remove": ""}))
    items = load_items(track.versions.last().test_digest).by_id
    assert items["q3"].label == {"answer": "B"}
    assert "q4" not in items
    assert [each.state for each in track.editions.all()] == ["published", "discarded", "preparing"]
    assert "as it was" in press("organiser", console_path("labels", track) + "?q=q0", **{"label-answer": "A"}).alerts[0]


def test_a_span_gains_a_reference_and_its_untouched_evidence_stays_as_it_was(db):
    question = {"id": "s", "question": "Where?", "answers": [{"text": "Oslo", "answer_start": 3}]}
    paragraph = {"context": "In Oslo,\nNorway.", "qas": [question | {"evidences": [" In Oslo,\nNorway."]}]}
    document = {"version": "1", "data": [{"title": "T", "paragraphs": [paragraph]}]}
    track = making.track(test=json.dumps(document).encode(), scorer="expmrc")
    typed = {"label-answers-1": "Oslo", "label-answers-2": "Norway", "label-evidences-1": " In Oslo,\r\nNorway."}
    save(correct(track, "s", typed))
    (item,) = load_whole(track.versions.last().test_digest).items
    assert item.label == {"answers": ["Oslo", "Norway"], "starts": [3, 9], "evidences": [" In Oslo,\nNorway."]}


def test_a_question_whose_removal_would_rename_others_stays(db):
    article = {"id": "a", "article": "Text.", "questions": ["One?", "Two?"], "options": [["x", "y"]] * 2}
    document = {"version": "1", "data": [article | {"answers": ["A", "B"], "evidences": [["Text."]] * 2}]}
    track = making.track(test=json.dumps(document).encode(), scorer="expmrc")
    assert "would rename others" in report(correct(track, "a-0", {"remove": ""})).alerts[0]


def test_a_draft_that_another_overtook_is_read_again_and_undoes_nothing(track):
    late = correct(track, "q1", {"label-answer": "C"})
    save(correct(track, "q2", {"label-answer": "D"}))
    assert "nothing was saved" in save(late).statuses[0]
    making.work()
    save(late)
    items = load_items(track.versions.last().test_digest).items
    assert [item.label["answer"] for item in items[:3]] == ["A", "C", "D"]


def test_abandoned_drafts_go_with_their_files_but_not_with_those_of_a_version(
    track, django_capture_on_commit_callbacks
):
    old = upload(track, json_lines(exam_rows(prefix="abandoned")), dev=json_lines(exam_rows()))
    Draft.objects.update(queued_at=timezone.now() - timedelta(days=8))
    recent = upload(track, json_lines(exam_rows(prefix="recent")))
    with django_capture_on_commit_callbacks(execute=True):
        assert drafts.remove_abandoned_drafts() == 1
    assert not files.exists(old.test_file)
    assert not is_stored(old.test_digest)
    assert is_stored(track.edition.version.test_digest)
    assert is_stored(recent.test_digest)


def test_a_draft_dropped_while_it_is_read_stops_its_worker(track):
    draft = drafts.begin(making.user("organiser"), track, corrections={"q0": None})
    lease = leases.claim(Draft, "score")
    press("organiser", console_path("drop-draft", track, draft.pk))
    with pytest.raises(leases.LeaseLost):
        read_draft(lease)


def test_a_share_that_would_be_empty_is_refused(db):
    track = making.track(test=json_lines(row | {"cluster": "all"} for row in exam_rows()))
    assert "share empty" in report(rescore(track, {"private_percent": 50})).alerts[0]


def test_items_that_were_scored_in_public_are_warned_of_when_they_turn_private(db):
    track = making.track(test=json_lines(exam_rows(200)))
    assert "counted in public scores" not in warnings_of(rescore(track, {"private_percent": 50}))
    making.graded("ann", track, making.exam_answers(5, 200))
    draft = rescore(track, {"private_percent": 50})
    assert f"{draft.report['private_items']} items of the private share counted in public scores" in warnings_of(draft)
    save(draft)
    assert track.versions.count() == 1
    assert track.editions.last().private_percent == 50
    assert track.benchmark.events.first().changes == {"Private share": ["none", "50%"]}
    assert "from the private share to the public one" in warnings_of(rescore(track, {"private_percent": 0}))


def test_hidden_labels_are_not_saved_to_a_track_without_a_quota(db):
    track = making.track(rules={"daily_quota": None}, labels_public=True)
    assert "needs a quota" in save(rescore(track, {"private_percent": 0})).statuses[0]
    assert track.versions.count() == 1


def test_a_new_test_set_is_hidden_by_default_and_a_new_dev_set_changes_no_such_thing(db):
    track = making.track(labels_public=True)
    assert not read(console_path("datasets", track)).all("[name$=_public][checked]")
    save(upload(track, dev=json_lines(exam_rows(2, prefix="new"))))
    draft = upload(track, json_lines(exam_rows(prefix="new")))
    assert "The content of 2 hidden items is public, with labels, in this version's dev set" in warnings_of(draft)
    save(draft)
    assert [version.labels_public for version in track.versions.all()] == [True, True, False]
    assert "Anyone can download the test questions" in warnings_of(rescore(track, {"questions_public": "on"}))
