import html
import re

import pytest
from django.http import HttpResponse

from grading.problems import BadInput
from leaderboard.operations.static_site import write_archive
from leaderboard.revising.regrading import switch
from tests.leaderboard import making
from tests.leaderboard.boards.reading import SIZE, entered, large_track, reported
from tests.leaderboard.making import exam_rows, json_lines
from tests.pages import Page

pytestmark = pytest.mark.django_db


def page_at(path):
    return Page(HttpResponse(path.read_text()))


def test_the_archive_has_the_public_site_with_working_links_and_nothing_else(tmp_path):
    track = large_track(labels_public=True)
    named = entered("a", track, 70, 'Named href="/x"')
    entered("marked-team", track, 20, "marked anonymous", visibility="anonymous")
    entered("b", track, 30, "marked private", visibility="private")
    later = making.new_edition(track, json_lines(exam_rows(SIZE, key="B")), labels_public=True)
    making.work()
    switch(None, later)
    making.track("marked/draft", rules={"state": "draft"})
    hidden = making.track("closed/questions")
    for number in range(51):
        reported(hidden, f"system {number}", 99 - number)

    count = write_archive(tmp_path)

    bodies = {path: path.read_text() for path in tmp_path.rglob("*") if path.is_file()}
    assert len(bodies) == count
    assert [path for path, body in bodies.items() if "marked " in body or "marked-" in body] == []
    for path in tmp_path.rglob("*.html"):
        assert "<form" not in bodies[path]
        for address in re.findall(r'<[^<>]* (?:href|src)="([^"#]+)', bodies[path]):
            assert (path.parent / html.unescape(address)).resolve() in bodies, (path, address)
    board = tmp_path / "benchmarks/quiz/main"
    for name, score in (("index.html", "12.5"), ("editions/1/index.html", "87.5")):
        assert score in page_at(board / name).one("table.board tr:-soup-contains(Named)")
    assert page_at(board / f"entries/{named.pk}/index.html").heading == 'Named href="/x"'
    assert {"board.csv", "board.tex", "questions.jsonl"} <= {path.name for path in board.iterdir()}
    assert list(tmp_path.glob("benchmarks/closed/questions/questions*")) == []
    [second_page] = tmp_path.glob("benchmarks/closed/questions/index-page-2-*.html")
    assert page_at(second_page).all("table.board tbody th a") == ["system 50"]


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(BadInput, match="not empty"):
        write_archive(tmp_path)
    with pytest.raises(BadInput, match="cannot be written"):
        write_archive(tmp_path / "notes.txt")
