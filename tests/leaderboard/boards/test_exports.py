import csv
import io
import json
import re
from contextlib import ExitStack

import pytest
from markdown_it import MarkdownIt

from leaderboard.benchmarks.models import Benchmark
from leaderboard.boards.exports import sharing
from leaderboard.boards.exports.formats import latex_text
from leaderboard.boards.exports.spreadsheets import csv_lines
from leaderboard.submissions.models import Evaluation
from leaderboard.web import crowding
from tests.leaderboard import making
from tests.leaderboard.boards.reading import api, entered, large_track, names_on, page, reported
from tests.leaderboard.making import exam_answers, graded

pytestmark = pytest.mark.django_db
AWKWARD = "a|b *c* [d](https://e.example) <i>&amp; `f` \\ www.g.example"


def cells(text):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


def test_every_export_has_the_pages_rows_in_its_order(track, client):
    for name, right in [("sysB", 9), ("rival", 8), ("sysC", 7), ("sysA", 5)]:
        graded(name, track, exam_answers(right), name)
    query = {"q": "sys", "sort": "-name"}
    assert names_on(client, track, **query) == ["sysC", "sysB", "sysA"]
    for ending in ("csv", "json", "md", "tex"):
        body = re.sub('"headline": "[^"]*"', "", page(client, track, f"board.{ending}", **query))
        assert list(dict.fromkeys(re.findall("sys[ABC]|rival", body))) == ["sysC", "sysB", "sysA"]

    exported = json.loads(page(client, track, "board.json", **query))
    assert exported == api(client, track, **query)
    head, *rows = cells(page(client, track, "board.csv", **query))
    row, entry = dict(zip(head, rows[0], strict=True)), exported["entries"][0]
    assert (row["rank"], float(row["accuracy_low"])) == ("3", entry["scores"]["accuracy"]["low"])


def test_exports_by_slice_have_the_pages_figures(client):
    track = large_track(labels_public=True)
    graded("a", track, json.dumps({f"q{n}": "AB"[n % 2] for n in range(80)}).encode(), "Bulgarian only")
    entered("b", track, 20, "Even")
    reported(track, "No slices", 99)
    head, *rows = cells(page(client, track, "board.csv", by="language"))
    columns = [head.index(name) for name in ("rank", "name", "accuracy", "Bulgarian", "Italian")]
    assert [[row[each] for each in columns] for row in rows] == [
        ["2", "Bulgarian only", "50.0", "100.0", "0.0"],
        ["3", "Even", "25.0", "25.0", "25.0"],
    ]
    assert "| 3 | Even | b | 25.0 | 25.0 | **25.0** |" in page(client, track, "board.md", by="language")
    for query in ({"by": "language"}, {"slice": "Italian"}):
        both = json.loads(page(client, track, "board.json", **query)), api(client, track, "board/slices", **query)
        exported, read = ([entry | {"date": None} for entry in each["entries"]] for each in both)
        assert exported == read
    assert [row[:2] for row in cells(page(client, track, "board.csv", slice="Italian", top=1))[1:]] == [["1", "Even"]]
    assert client.get(f"{track.get_absolute_url()}board.csv?by=colour").status_code == 404


def test_slices_that_are_hidden_are_not_exported(client):
    track = large_track()
    entered("a", track, 70)
    for query in ("by=language", "slice=Italian"):
        assert client.get(f"{track.get_absolute_url()}board.csv?{query}").status_code == 404


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1"])
def test_a_cell_that_starts_like_a_formula_stays_text(text):
    assert cells("".join(csv_lines([[text, -1.5, None, "a-b"]]))) == [[f"'{text}", "-1.5", "", "a-b"]]


def test_a_name_survives_csv_and_markdown(track, client):
    reported(track, AWKWARD, 50)
    reported(track, '=HYPERLINK("x"),\nنموذج', 40)
    assert [row[3] for row in cells(page(client, track, "board.csv"))[1:]] == [AWKWARD, '\'=HYPERLINK("x"),\nنموذج']
    tokens = MarkdownIt().enable("table").parse(page(client, track, "board.md"))
    assert sum(token.type == "tr_open" for token in tokens) == 3
    plain = [token.children[0].content for token in tokens if token.type == "inline" and len(token.children) == 1]
    assert f"{AWKWARD} (reported)" in plain


def test_latex_reads_no_command_in_a_name():
    assert latex_text("\\input{x} 5% $a_b$ & #1 ^^M ~\n<--") == (
        r"\textbackslash{}input\{x\} 5\% \$a\_b\$ \& \#1 \textasciicircum{}\textasciicircum{}M "
        r"\textasciitilde{} \textless{}-{}-"
    )


def test_bibtex_is_the_organisers_own_or_else_cites_the_page(track, client):
    Benchmark.objects.update(title="Q&A }")
    made = client.get("/benchmarks/quiz/citation.bib").text
    assert made.startswith("@misc{quiz,\n  title = {{Q\\&A \\textbraceright{}}},")
    assert "url = {http://testserver/benchmarks/quiz/}" in made
    Benchmark.objects.update(citation="@article{own}")
    assert client.get("/benchmarks/quiz/citation.bib").text == "@article{own}\n"


def test_long_exports_are_written_once_for_each_change_and_only_a_few_at_once(track, client, monkeypatch):
    monkeypatch.setattr(sharing, "LONG", 0)
    graded("a", track, exam_answers(7), "First")
    written = page(client, track, "board.csv")
    with ExitStack() as busy:
        for _ in range(crowding.AT_ONCE):
            busy.enter_context(crowding._places)
        assert page(client, track, "board.csv") == written
        graded("b", track, exam_answers(8), "Second")
        refusal = client.get("/benchmarks/quiz/main/board.csv")
        assert (refusal.status_code, "Retry-After" in refusal) == (503, True)
    assert "Second" in page(client, track, "board.csv")


def test_scores_come_in_ranking_order_however_the_database_keeps_them(db, client):
    article = {"id": "a", "article": "It is so.", "questions": ["Is it?"], "options": [["Yes", "No"]]}
    test = json.dumps({"version": "1", "data": [article | {"answers": ["A"], "evidences": [["It is so."]]}]})
    track = making.track(test=test.encode(), scorer="expmrc")
    graded("a", track, b'{"a-0": {"answer": "A", "evidence": "It is so."}}')
    Evaluation.objects.update(scores=dict(sorted(Evaluation.objects.get().scores.items())))
    for document in (api(client, track), json.loads(page(client, track, "board.json"))):
        scores = document["entries"][0]["scores"]
        assert list(scores) == ["overall_f1", "answer", "evidence_f1"]
        assert list(scores["answer"]) == ["value", "low", "high"]
