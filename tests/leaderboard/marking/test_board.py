import csv

import pytest

from leaderboard.boards.ranking.board import board_of
from leaderboard.boards.ranking.ranges import ranges_of
from leaderboard.evaluating.rebuilding import rebuild_item_scores
from leaderboard.marking import papers
from leaderboard.marking.models import Answer
from leaderboard.revising.regrading import switch
from leaderboard.submissions import picks
from leaderboard.submissions.models import Evaluation
from tests.leaderboard import making
from tests.leaderboard.console.forms import console_path, press, read
from tests.leaderboard.marking import marking
from tests.leaderboard.marking.marking import answers, begin, board, give, left, mark_all, marked, refusal
from tests.pages import Page

pytestmark = pytest.mark.django_db


def fetched(track, rest=""):
    return making.Client().get(track.get_absolute_url() + rest)


def headings(track):
    return " ".join(Page(fetched(track)).all("table.board thead th"))


def notes(track):
    return " ".join(Page(fetched(track)).all("p.note"))


def asked(track):
    return {each["question"] for each in left("organiser", track)}


def test_an_entry_gets_its_column_once_its_own_answers_are_marked(track):
    assert "Marked by people" not in headings(track)
    begin(track, 20)
    mark_all("organiser", track, lambda each: None if each["answer"] == "in other words" else marking.by_rule(each))
    literal, reworded = board(track)["entries"]
    total = literal["scores"]["marked"]
    # Token recall is never wrong about this entry, so the sample's own luck is corrected away.
    assert total["low"] < total["value"] == pytest.approx(50)
    assert (reworded["rank"], "marked" in reworded["scores"]) == (2, False)
    assert board(track)["marked_questions"] == 20
    assert "Marked by people" in headings(track) and "marks of 20 questions" in notes(track)
    exported = next(csv.DictReader(fetched(track, "board.csv").text.splitlines()))
    assert [float(exported[key]) for key in ("marked", "marked_low")] == pytest.approx([50, total["low"]], abs=1e-3)
    assert "People marked 20 questions" in fetched(track, "board.md").text
    assert "awaits marks" in Page(fetched(track, f"entries/{reworded['submission']}/")).facts()["Marked by people"]
    rebuild_item_scores(Evaluation.objects.get(submission=literal["submission"]))


def test_marks_rank_the_board_and_its_ranges_agree_with_the_comparison(track):
    begin(track, 1000, ranks=True)
    assert [each["rank"] for each in board(track)["entries"]] == [None, None]
    assert "no rank until its answers" in notes(track)
    mark_all("organiser", track)
    found = board(track)
    assert (found["ranked_by"], found["marked_questions"]) == ("marked", marking.SIZE)
    assert list(marked(track).items()) == [("Reworded", pytest.approx(90)), ("Literal", pytest.approx(50))]
    assert [each["rank_range"] for each in found["entries"]] == [[1, 1], [2, 2]]
    first, second = (each["submission"] for each in found["entries"])
    compared = making.Client().get(making.api_path(track, "board/compare"), {"first": first, "second": second}).json()
    assert compared["metrics"]["marked"]["low"] < 40 < compared["metrics"]["marked"]["high"]
    assert compared["metrics"]["marked"]["p"] < 0.001
    assert compared["on_board"] == {"winner": "first", "level": 0.05, "paired": True}
    assert "40.000 points higher" in Page(fetched(track, "compare/")).one(".verdict")

    newcomer = making.graded("c", track, answers(60, "novel"), "Newcomer")
    assert [(each["name"], each["rank"]) for each in board(track)["entries"]][-1] == ("Newcomer", None)
    assert "without a rank" in read(newcomer.get_absolute_url(), "c").one("main p:has(a[href$='#marked'])")
    assert {each["answer"] for each in left("organiser", track)} == {"novel"}
    making.graded("d", track, answers(30, " right{}\n"), "Same answers")
    assert marked(track)["Same answers"] == pytest.approx(50)
    begin(track, None, ranks=False)
    assert board(track)["entries"][0]["name"] == "Literal"


def test_ranges_follow_marks_that_change_and_leave_every_total_as_it_was(db):
    track = marking.open_track()
    for name in ("one", "two"):
        making.graded(name, track, answers(60, name), name)
    begin(track, 60, ranks=True)
    given = {(each["answer"], int(each["references"][0][5:])): each["id"] for each in left("organiser", track)}

    def decided(right):
        give("organiser", track, {key: n in right[name] for (name, n), key in given.items()})
        return marked(track), list(ranges_of(board_of(track.edition)).values())

    alike = decided({"one": range(30), "two": range(22)})
    apart = decided({"one": range(30), "two": range(38, 60)})
    assert alike[0] == apart[0]
    assert (alike[1], apart[1]) == ([(1, 1), (2, 2)], [(1, 2), (1, 2)])


def test_a_larger_sample_keeps_what_was_marked_and_cannot_shrink(track):
    begin(track, 10)
    first = asked(track)
    mark_all("organiser", track)
    begin(track, 25)
    assert (len(first), len(asked(track)), first & asked(track)) == (10, 15, set())
    assert set(marked(track).values()) == {None}
    assert "can only grow" in refusal("organiser", "PUT", track, {"questions": 10})
    mark_all("organiser", track)
    assert None not in marked(track).values()


def test_a_sample_holds_whole_clusters_and_another_track_has_another(db):
    rows = [{"id": f"q{n}", "question": f"{n}?", "answer": ["x"], "cluster": str(n // 4)} for n in range(400)]
    drawn = []
    for slug in ("one", "two"):
        track = making.track(f"quiz/{slug}", making.json_lines(rows), scorer="open-qa", settings={"judge": "none"})
        making.graded("a", track, making.json_lines({"id": row["id"], "prediction": "y"} for row in rows))
        begin(track, 38)
        drawn.append({int(each[:-1]) for each in asked(track)})
    assert len(drawn[0]) == 4 * len({n // 4 for n in drawn[0]}) == 40
    assert drawn[0] != drawn[1]


def test_only_a_changed_reference_is_marked_again_and_the_earlier_board_stays(track):
    begin(track, 60, ranks=True)
    mark_all("organiser", track)
    before = marked(track)
    edition = making.new_edition(track, marking.questions({0: "other"}), scorer="open-qa", settings={"judge": "none"})
    making.work()
    assert [each["references"] for each in left("organiser", track)] == [["other"], ["other"]]
    assert marked(track) == before
    mark_all("organiser", track)
    switch(None, edition)
    assert board(track)["ranked_by"] == "marked"
    assert marked(track)["Literal"] == pytest.approx(100 * 29 / 60)
    give("organiser", track, {Answer.objects.get(text="right1").pk: False})
    assert marked(track)["Literal"] == pytest.approx(100 * 28 / 60)
    assert marked(track, edition=1) == before


def test_marks_survive_a_change_of_judge_and_audit_it(track, monkeypatch, tmp_path):
    class Lenient:
        signature = "accepts-all"

        def verdicts(self, cases, *_):
            return [True] * len(cases)

    begin(track, 60)
    mark_all("organiser", track)
    before = marked(track)
    monkeypatch.setattr("leaderboard.evaluating.jobs.judging.judge_of", lambda edition: Lenient())
    edition = making.new_edition(track, marking.questions(), scorer="open-qa", settings={"judge": str(tmp_path)})
    making.work()
    switch(None, edition)
    assert left("organiser", track) == []
    assert marked(track) == before
    assert {each["scores"]["bem"]["value"] for each in board(track)["entries"]} == {100}
    # Of the distinct answers, 30 are the reference, 54 are reworded, and 30 are wrong.
    assert f"agrees with people on {100 * 84 / 114:.0f}%" in notes(track)
    judge = making.browser_of("organiser").get(console_path("marking", track)).context["judge"]
    assert (judge.accepts_wrong.value, judge.accepts_wrong.items, judge.rejects_right.value) == (100, 30, 0)


def test_blank_and_private_answers_make_no_work_and_grading_again_keeps_the_score(track):
    begin(track, 60)
    mark_all("organiser", track)
    making.graded("c", track, answers(60, "secret"), "Private", visibility="private")
    blank = making.graded("d", track, answers(15, wrong=" "), "Blanks")
    assert left("organiser", track) == []
    assert marked(track)["Blanks"] == pytest.approx(25)
    press("organiser", console_path("rerun-entry", track, blank.pk), confirmed="rerun")
    assert "Blanks" not in marked(track)
    making.work()
    assert marked(track)["Blanks"] == pytest.approx(25)


def test_what_a_request_has_no_time_for_is_read_later(track, monkeypatch):
    with monkeypatch.context() as hurried:
        hurried.setattr(papers, "SECONDS", -1)
        assert begin(track, 10) == {"questions": 10, "left": 0, "unread": 2}
    assert (papers.collect(), papers.collect()) == (2, 0)


def test_each_share_has_its_own_sample_and_the_reveal_waits_for_both(db):
    track = marking.open_track(private_percent=50)
    entry = making.graded("a", track, answers(60), "Perfect")
    begin(track, 20, ranks=True)
    private = set(Answer.objects.filter(responses__paper__private=True).values_list("pk", flat=True))
    mark_all("organiser", track, lambda each: None if each["id"] in private else True)
    assert (marked(track), board(track)["marked_questions"] + len(private)) == ({"Perfect": 100}, 20)
    track.state = "closed"
    track.save()
    assert picks.obstacles_to_reveal(track) == ["Entries whose answers are not all marked: 1. See Marking."]
    mark_all("organiser", track, lambda each: False)
    marking.appoint("second", track)
    give("second", track, {min(private): True})
    assert picks.obstacles_to_reveal(track) == ["Answers on which markers differ: 1. Settle them under Marking."]
    give("second", track, {min(private): False})
    assert making.api_of("a").get(f"/api/v1/submissions/{entry.pk}").json()["private_scores"] == {}
    picks.reveal(making.user("organiser"), track)
    assert (marked(track), marked(track, share="public")) == ({"Perfect": 0}, {"Perfect": 100})
    assert board(track)["marked_questions"] == len(private)
    for change in ({"ranks": False}, {"questions": 30}):
        assert "has been revealed" in refusal("organiser", "PUT", track, change)
    marking.appoint("marker", track)
    assert "has been revealed" in refusal("marker", "POST", track, [])


def test_public_labels_show_errors_but_not_the_sample(db):
    track = marking.open_track(labels_public=True)
    entry = making.graded("a", track, answers(50))

    def errors():
        return read(f"/submissions/{entry.pk}/errors/", "a").root.main

    before = errors()
    begin(track, 20, ranks=True)
    mark_all("organiser", track, lambda each: False)
    assert before.find(string="Question 59?")
    assert errors() == before


def test_the_home_page_counts_entries_that_await_marks(track):
    begin(track, 20, ranks=True)
    home = making.Client().get("/")
    assert home.context["benchmarks"][0][1][0]["waiting"] == 2
    assert "No entry is ranked yet" in Page(home).rows()[0]
