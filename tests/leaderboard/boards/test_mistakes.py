import json

import pytest

from leaderboard.boards.analysis.mistakes import marked
from leaderboard.submissions.models import Submission
from tests.bundles import code_bundle, need_sandbox
from tests.leaderboard import making
from tests.leaderboard.boards.reading import shown
from tests.leaderboard.console.forms import read
from tests.leaderboard.making import browser_of, exam_answers, exam_rows, graded, json_lines

pytestmark = pytest.mark.django_db


def errors(submission):
    return f"/submissions/{submission.pk}/errors/"


def test_a_team_sees_its_own_errors_by_slice_and_nobody_else_does(client):
    submission = graded("a", making.track(labels_public=True), exam_answers(7))
    mistakes = read(errors(submission), "a")
    assert mistakes.all(".mistake h2") == ["Question q7?", "Question q8?", "Question q9?"]
    assert mistakes.facts()["Your answer"] == "B. Choice B"
    assert read(f"{errors(submission)}?language=Italian", "a").all(".mistake h2") == ["Question q7?", "Question q9?"]
    assert browser_of("rival").get(errors(submission)).status_code == 404
    assert client.get(errors(submission)).status_code == 302


def test_each_filters_counts_allow_for_the_other_filters():
    rows = exam_rows()
    for row in rows[:4]:
        row["info"]["subject"] = "History"
    submission = graded("a", making.track(test=json_lines(rows), labels_public=True), exam_answers(1))
    options = read(f"{errors(submission)}?subject=History", "a").all("option")
    assert {"Bulgarian (1)", "Italian (2)", "Biology (6)", "History (3)"} <= set(options)


@pytest.mark.parametrize("options", [{}, {"labels_public": True, "rules": {"scores_at_close": True}}])
def test_hidden_labels_and_withheld_scores_show_no_item(options):
    submission = graded("a", making.track(**options), exam_answers(7))
    response = browser_of("a").get(errors(submission))
    assert response.status_code == 404
    assert "Question q" not in response.text
    assert errors(submission) not in browser_of("a").get(submission.get_absolute_url()).text


def test_a_large_file_is_not_read_for_the_page(settings):
    submission = graded("a", making.track(labels_public=True), exam_answers(9))
    settings.CHECK_IN_REQUEST_BYTES = 10
    mistakes = read(errors(submission), "a")
    assert (mistakes.one(".mistake h2"), list(mistakes.facts())) == ("Question q9?", ["Expected"])
    assert "too large to read here" in mistakes.one(".banner")


def test_a_bundles_errors_come_from_its_run_and_its_public_page_says_how_it_was_run(client, tmp_path):
    need_sandbox()
    track = making.track(labels_public=True, rules={"accepts_bundles": True})
    script = f"import sys; open(sys.argv[2], 'wb').write({exam_answers(9)!r})"
    submission = graded("a", track, code_bundle(tmp_path / "bundle.zip", script).read_bytes())
    assert read(errors(submission), "a").facts()["Your answer"] == "B. Choice B"
    assert shown(client, track, f"entries/{submission.pk}/").facts()["Bundle"] == "Its own code"
    Submission.objects.update(visibility="anonymous")
    anonymous = shown(client, track, f"entries/{submission.pk}/").facts()
    assert anonymous["Entered"].endswith("Model run here.") and "Bundle" not in anonymous


def test_evidence_is_marked_in_the_passage_and_stays_text():
    question = {"id": "q", "question": "Who?", "answers": [{"text": "Ann"}], "evidences": ["Ann won."]}
    paragraph = {"context": "<b>Bob</b> ran. Ann won.", "qas": [question]}
    test = json.dumps({"version": "expmrc-squad-dev", "data": [{"title": "T", "paragraphs": [paragraph]}]}).encode()
    track = making.track(test=test, scorer="expmrc", labels_public=True)
    submission = graded("a", track, json.dumps({"q": {"answer": "Bob", "evidence": "<b>Bob</b> ran."}}).encode())
    mistakes = read(errors(submission), "a")
    assert [mistakes.one(f"blockquote .{side}") for side in ("given", "expected")] == ["<b>Bob</b> ran.", "Ann won."]


def test_each_line_of_evidence_is_marked_by_itself():
    assert [piece.text for piece in marked("One. Two. Three.", "Three.\nOne.", []) if piece.given] == ["One.", "Three."]


def test_overlapping_evidence_cuts_the_passage_without_losing_any():
    pieces = marked("one two three four", "two three ", ["three four", "absent", ""])
    assert [(piece.text, piece.given, piece.expected) for piece in pieces] == [
        ("one ", False, False),
        ("two ", True, False),
        ("three", True, True),
        (" four", False, True),
    ]
