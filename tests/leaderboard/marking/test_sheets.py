import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from grading.judge.audit.labels import read_labels
from grading.problems import BadInput
from leaderboard.marking.models import Answer, Mark
from leaderboard.marking.sheets import read_sheet
from leaderboard.revising.regrading import switch
from tests.leaderboard import making
from tests.leaderboard.console.forms import console_path, press
from tests.leaderboard.marking import marking


def fetched(who, name, track):
    return making.browser_of(who).get(console_path(name, track)).getvalue()


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def send(who, track, rows, **fields):
    out = io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]), delimiter=";")
    writer.writeheader()
    writer.writerows(rows)
    file = SimpleUploadedFile("marks.csv", out.getvalue().encode())
    return press(who, console_path("mark-sheet", track), file=file, **fields).one("main .banner, main .errorlist")


def test_marks_go_out_and_come_in_as_a_spreadsheet_and_train_a_judge(track, tmp_path):
    making.graded("c", track, marking.answers(0, wrong='=1+1\n"<b>"'), "Formula")
    marking.begin(track, 10, twice=100)
    marking.appoint("marker", track)
    rows = table(fetched("marker", "blank-sheet", track))
    assert list(rows[0]) == ["id", "question", "references", "answer", "correct"]
    assert sum(row["answer"] == '\'=1+1\n"<b>"' for row in rows) == 10
    filled = [row | {"correct": "Yes" if row["answer"] == row["references"] else "0"} for row in rows]

    assert "no answer with the id" in send("marker", track, [*filled, filled[0] | {"id": "a123"}])
    assert "Only organisers" in press("marker", console_path("mark-sheet", track), on_behalf_of="someone").one("h1 + p")
    assert not Mark.objects.exists()
    assert "Recorded 1 mark. Left blank: 2." in send("marker", track, [filled[0], *rows[1:3]])
    assert "Already there: 1." in send("marker", track, filled)
    assert marking.marked(track)["Formula"] == 0

    send("organiser", track, [filled[0] | {"correct": filled[0]["correct"] == "0"}], on_behalf_of="second reader")
    logged = table(fetched("organiser", "marks-log", track))
    assert [(row["who"], row["for"]) for row in logged] == [("marker", "")] * len(rows) + [
        ("organiser", "second reader")
    ]
    (tmp_path / "labels.jsonl").write_bytes(fetched("organiser", "marks-labels", track))
    labels = read_labels(tmp_path / "labels.jsonl").answers
    assert len(labels) == len(rows) - 1
    assert all(each.correct == (each.case.references == (each.case.candidate,)) for each in labels)


def all_marked_right(track):
    marking.begin(track, 60, twice=100)
    marking.appoint("marker", track)
    return [row | {"correct": "yes"} for row in table(fetched("marker", "blank-sheet", track))]


def test_a_sheet_whose_ids_were_sorted_by_themselves_is_refused(track):
    rows = all_marked_right(track)
    moved = [row | {"id": key} for row, key in zip(rows, sorted(row["id"] for row in rows), strict=True)]
    assert "sorted by itself" in send("marker", track, moved)
    assert not Mark.objects.exists()


def test_one_person_is_one_marker_whoever_sends_the_sheet(track):
    rows = all_marked_right(track)
    send("marker", track, rows[:2])
    assert "Already there: 2." in send("organiser", track, rows[:4], on_behalf_of="Marker")
    assert "Already there: 4." in send("marker", track, rows[:6])
    assert list(Answer.objects.exclude(opinions=0).values_list("opinions", flat=True)) == [1] * 6


def test_marks_against_a_reference_that_has_changed_are_called_unused_and_train_nothing(track):
    rows = all_marked_right(track)
    edition = making.new_edition(track, marking.questions({0: "other"}), scorer="open-qa", settings={"judge": "none"})
    making.work()
    switch(None, edition)
    assert "references have changed: 2." in send("marker", track, rows)
    labels = fetched("organiser", "marks-labels", track)
    assert (labels.count(b"\n"), b"Question 0?" in labels) == (len(rows) - 2, False)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,correct\na1,maybe\n", 'Line 2: "maybe" is not a mark'),
        ("id,correct\na1,yes\na1,no\n", "here twice"),
        ("id,correct\na1,\n", "No row is marked"),
        ("id,correct\n,yes\n", "missing or blank"),
        ("id,answer\na1,yes\n", "correct"),
    ],
)
def test_a_sheet_that_cannot_be_read_says_why(tmp_path, content, cause):
    (tmp_path / "marks.csv").write_text(content)
    with pytest.raises(BadInput, match=cause):
        read_sheet(tmp_path / "marks.csv")
