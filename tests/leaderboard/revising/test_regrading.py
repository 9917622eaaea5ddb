from datetime import date

import pytest
from django.utils import timezone

from grading.problems import BadInput
from leaderboard.benchmarks.models import Track
from leaderboard.boards.ranking.board import board_of
from leaderboard.queue import leases
from leaderboard.queue.performing import work_once
from leaderboard.revising import regrading
from leaderboard.submissions.models import Evaluation, Submission
from leaderboard.submissions.quotas import quota_of
from leaderboard.submissions.reported import PastEntry, add_past_entries
from tests.leaderboard import making
from tests.leaderboard.console.drafting import act, rescore, save, upload, warnings_of
from tests.leaderboard.console.forms import console_path, read
from tests.leaderboard.making import exam_answers, exam_rows, json_lines

pytestmark = pytest.mark.django_db
ALL_B = json_lines(exam_rows(key="B"))


def board(track, number=None):
    track.refresh_from_db()
    edition = track.editions.get(number=number) if number else track.edition
    return [(row.name, round(row.scores["accuracy"]["value"])) for row in board_of(edition).rows]


def published_scores(track, number, metric):
    entries = making.api_of("visitor").get(making.api_path(track, "board"), {"edition": number}).json()["entries"]
    return [each["scores"][metric]["value"] for each in entries]


def by_system(page, table):
    return dict(zip(page.all(f"{table} tbody a"), (row[1:] for row in page.rows(table)), strict=True))


@pytest.fixture
def track(track):
    making.graded("ann", track, exam_answers(8), "eight")
    making.graded("bob", track, exam_answers(3), "three")
    return track


def test_the_board_stays_until_the_switch_and_the_preview_says_who_moves(track):
    assert save(upload(track, ALL_B)).facts()["Graded"].startswith("0 of 2 entries")
    work_once("score")
    assert "1 submission still being graded" in act(track, "switch", 2).statuses[0]
    making.work()
    assert board(track) == [("eight", 80), ("three", 30)]
    assert by_system(read(console_path("editions", track)), ".moves") == {
        "three": ["2", "1", "+1", "30.000", "70.000", "+40.000"],
        "eight": ["1", "2", "-1", "80.000", "20.000", "-60.000"],
    }

    act(track, "switch", 2)
    assert board(track) == [("three", 70), ("eight", 20)]
    assert published_scores(track, 1, "accuracy") == [80, 30]
    assert quota_of(track.submissions.first().team, track).left_today == 4


def test_the_organiser_has_a_preview_while_scores_are_held_back(track):
    Track.objects.update(scores_at_close=True)
    making.new_edition(track, ALL_B)
    making.work()
    assert by_system(read(console_path("editions", track)), ".moves")["three"][-1] == "+40.000"


def test_an_entry_that_arrives_meanwhile_goes_first_and_is_on_both_boards(track):
    making.new_edition(track, ALL_B)
    making.enter("cat", track, exam_answers(9), "nine")
    work_once("score")
    assert board(track)[0] == ("nine", 90)
    making.work()
    act(track, "switch", 2)
    assert board(track)[-1] == ("nine", 10)


def test_a_discarded_edition_stops_and_can_never_be_switched_to(track):
    edition = making.new_edition(track, ALL_B)
    act(track, "discard", 2)
    assert {each.state for each in edition.evaluations.all()} == {"cancelled"}
    assert "it was discarded" in act(track, "switch", 2).statuses[0]
    assert "had the board before" in act(track, "roll-back", 2).statuses[0]
    assert track.edition.number == 1


def test_a_roll_back_takes_in_later_entries_and_leaves_cited_boards_alone(track):
    making.new_edition(track, ALL_B)
    making.work()
    act(track, "switch", 2)
    making.graded("cat", track, exam_answers(9), "nine")
    act(track, "roll-back", 1)
    making.work()
    act(track, "switch", 3)
    assert board(track) == [("nine", 90), ("eight", 80), ("three", 30)]
    assert board(track, 1) == [("eight", 80), ("three", 30)]
    assert board(track, 2) == [("three", 70), ("eight", 20), ("nine", 10)]


def test_prediction_files_stay_on_the_old_board_when_the_questions_change(track):
    draft = upload(track, json_lines(exam_rows(prefix="new")))
    assert "prediction files will stay on the board of edition 1" in warnings_of(draft)
    assert by_system(save(draft), "#losses")["eight"] == ["Its predictions answer other questions."]
    act(track, "switch", 2, leaving=2)
    assert (board(track), len(board(track, 1))) == ([], 2)


def test_a_question_that_only_changes_its_subject_is_the_same_question(track):
    rows = exam_rows()
    rows[0]["info"]["subject"] = "Physics"
    assert making.new_edition(track, json_lines(rows)).evaluations.count() == 2


def test_an_entry_that_failed_unseen_stops_the_switch_and_can_be_graded_again(track):
    making.new_edition(track, ALL_B)
    lease = leases.claim(Evaluation, "score")
    lease.job.attempts = 99
    leases.retry(lease)
    making.work()
    page = act(track, "switch", 2, leaving=0)
    assert "1 submission would now be left behind" in page.statuses[0]
    assert by_system(page, "#losses")["eight"][0].startswith("Grading failed. A worker met an error")
    act(track, "retry", 2)
    making.work()
    act(track, "switch", 2, leaving=0)
    assert board(track) == [("three", 70), ("eight", 20)]


def test_an_entry_cancelled_after_its_regrading_is_not_brought_to_the_board(track):
    making.new_edition(track, ALL_B)
    free = making.enter("cat", track, exam_answers(0), "free")
    leases.cancel(free.evaluations.filter(regrade=False))
    making.work()
    act(track, "switch", 2)
    assert [name for name, _ in board(track)] == ["three", "eight"]


def test_reported_scores_carry_over_only_to_the_same_test_set_scored_alike(track):
    def report_entry():
        entry = Submission.objects.filter(system__name="three")
        entry.update(kind=Submission.Kind.REPORTED, file="")
        Evaluation.objects.filter(submission__in=entry, edition__number=2).delete()

    save(upload(track, dev=json_lines(exam_rows(prefix="d"))))
    report_entry()
    making.work()
    act(track, "switch", 2)
    assert board(track) == [("eight", 80), ("three", 30)]

    making.new_edition(track, ALL_B)
    making.work()
    [reason] = by_system(read(console_path("editions", track)), "#losses")["three"]
    assert reason.startswith("Its scores were reported for other labels")
    act(track, "switch", 3, leaving=1)
    assert board(track) == [("eight", 20)]
    act(track, "roll-back", 1)
    making.work()
    act(track, "switch", 4)
    assert board(track) == [("eight", 80), ("three", 30)]


def test_entries_with_no_cohort_in_the_new_edition_are_named(track):
    [reason] = by_system(save(rescore(track, {"exams-cross_lingual": "on"})), "#losses")["three"]
    assert reason == "Its source language has no board in this edition."


def test_the_private_share_is_fixed_once_it_is_revealed(track):
    Track.objects.update(revealed_at=timezone.now())
    with pytest.raises(BadInput, match="has been revealed"):
        making.new_edition(track, ALL_B, private_percent=50)


def test_an_import_does_not_switch_by_itself_past_an_entry_that_the_site_failed(track):
    edition = making.new_edition(track, ALL_B)
    track.editions.filter(pk=edition.pk).update(switch_when_ready=True)
    edition.evaluations.filter(submission__system__name="three").update(state="failed", fault="site")
    making.work()
    assert len(board(track)) == 2
    regrading.retry_failed(making.user("organiser"), edition)
    making.work()
    assert board(track) == [("three", 70), ("eight", 20)]


def test_a_corrected_reported_score_survives_the_switch_and_later_editions(track):
    def report_score(score):
        track.refresh_from_db()
        entry = PastEntry(date(2021, 3, 24), "old", "A lab", {}, {"accuracy": score})
        add_past_entries(making.user("organiser"), track.edition, [entry])

    def prepare_again():
        edition = making.new_edition(track, json_lines(exam_rows()))
        making.work()
        return edition

    report_score(91)
    second = prepare_again()
    report_score(92)
    regrading.switch(None, second)
    assert board(track)[0] == ("old", 92)
    report_score(93)
    regrading.switch(None, prepare_again())
    assert board(track)[0] == ("old", 93)


def test_an_entry_reported_during_a_regrading_is_not_shown_as_left_behind(track):
    edition = making.new_edition(track, json_lines(exam_rows()))
    past = b"date,name,accuracy\n2021-03-24,old,91"
    making.post_file(making.browser_of("organiser"), console_path("past-entries", track), past, measured_on="this")
    assert track.submissions.count() == 3
    assert not regrading.left_behind(edition).exists()


def test_entries_stop_waiting_for_the_judge_of_an_edition_that_has_lost_the_board(tmp_path):
    rows = json_lines([{"question": "capital of Italy", "answer": ["rome"]}])
    track = making.track("open/main", rows, scorer="open-qa", settings={"judge": str(tmp_path / "missing")})
    entry = making.graded("ann", track, json_lines([{"question": "capital of Italy", "prediction": "rome"}]))
    first = track.edition
    second = making.new_edition(track, rows, scorer="open-qa", settings={"judge": "none"})
    making.work()
    assert regrading.end_superseded_waits() == 0
    assert first.evaluations.get().state == "waiting"

    regrading.switch(None, second)
    assert first.evaluations.get().state == "scored"
    assert [(row.rank, row.scores["exact_match"]["value"]) for row in board_of(first).rows] == [(1, 100)]
    assert published_scores(track, 1, "exact_match") == [100]
    assert quota_of(entry.team, track).left_today == 4
