import pytest

from grading.problems import BadInput
from leaderboard.accounts.teams import team_of
from leaderboard.benchmarks.access import is_admitted
from leaderboard.benchmarks.organising import add_phase, change_phases, change_track, remove_phase
from leaderboard.revising.regrading import switch_those_ready
from leaderboard.submissions.picks import reveal
from tests.leaderboard import making
from tests.leaderboard.phasing import days, pass_days, phased

T = "/api/v1/benchmarks/quiz/tracks/main"


def dates(track):
    return list(track.phases.values_list("opens_at", "closes_at"))


def test_the_bare_address_follows_the_clock_and_stays_with_a_closed_phase_in_a_gap(track, client):
    practice, *_ = phased(track, evaluation={}, post={"opens_at": days(4)})
    change_track(None, practice, {"opens_at": days(0.5)})
    seen = []
    for passed in (0, 0.6, 1, 1, 2):
        pass_days(passed)
        found = client.get(T).json()
        seen.append(f"{found['phase']} {found['status']}")
    assert seen == ["practice upcoming", "practice open", "evaluation open", "evaluation closed", "post open"]


def test_a_phase_is_named_in_the_query_or_the_path_and_its_track_is_listed_once(track, client):
    making.track("quiz/other")
    phased(track, evaluation={})
    pass_days(1)
    assert (
        client.get(f"{T}?phase=practice").json()["phase"] == client.get(f"{T}@practice").json()["phase"] == "practice"
    )
    assert client.get("/benchmarks/quiz/main/?phase=practice").context["track"] == track
    wrong = client.get(f"{T}/board?phase=final")
    assert wrong.status_code == 404
    assert "practice, evaluation" in wrong.json()["problems"][0]["message"]
    listed = client.get("/api/v1/benchmarks").json()[0]["tracks"]
    assert [(each["slug"], each["phase"], [phase["slug"] for phase in each["phases"]]) for each in listed] == [
        ("main", "evaluation", ["practice", "evaluation"]),
        ("other", "", []),
    ]


def test_moving_a_close_moves_the_opening_that_followed_it_and_phases_never_overlap(track):
    practice, evaluation, post = phased(track, evaluation={}, post={"opens_at": days(4)})
    change_phases(None, {practice: {"closes_at": days(2.5)}, evaluation: {"closes_at": days(3)}})
    assert dates(track) == [(None, days(2.5)), (days(2.5), days(3)), (days(4), None)]
    change_track(None, evaluation, {"closes_at": days(5)})
    assert dates(track)[2] == (days(5), None)
    with pytest.raises(BadInput, match="cannot open before Evaluation closes"):
        change_track(None, post, {"opens_at": days(4)})
    with pytest.raises(BadInput, match="Evaluation must close after it opens"):
        change_track(None, practice, {"closes_at": days(6)})
    with pytest.raises(BadInput, match="Post needs a closing time"):
        add_phase(None, track, {"phase": "later"})
    with pytest.raises(BadInput, match="already has a phase"):
        add_phase(None, track, {"phase": "post"})


def test_the_title_and_admissions_are_the_whole_tracks(track):
    practice, evaluation = phased(track, evaluation={})
    change_track(None, evaluation, {"title": "Renamed", "needs_approval": True, "daily_quota": 1})
    assert list(track.phases.values_list("title", "daily_quota")) == [("Renamed", 5), ("Renamed", 1)]
    practice.admissions.create(team=team_of(making.user("ada")), state="approved")
    remove_phase(None, practice)
    evaluation.refresh_from_db()
    assert [is_admitted(making.user(name), evaluation) for name in ("ada", "bo")] == [True, False]


def test_a_correction_of_labels_reaches_the_phases_that_keep_the_test_set(track, client):
    practice, evaluation, _ = phased(track, evaluation={}, post={})
    pass_days(1)
    making.graded("ada", evaluation, making.exam_answers(7))
    making.new_edition(practice, making.json_lines(making.exam_rows(key="B")))
    making.work()
    switch_those_ready()
    assert client.get(f"{T}/board").json()["entries"][0]["scores"]["accuracy"]["value"] == pytest.approx(30)
    assert len({each.edition.version.test_digest for each in track.phases}) == 1


def test_a_phase_with_a_test_set_of_its_own_no_longer_follows(track):
    practice, evaluation = phased(track, evaluation={})
    own = making.new_edition(evaluation, making.json_lines(making.exam_rows(prefix="e")))
    making.new_edition(practice, making.json_lines(making.exam_rows(key="B")))
    evaluation.refresh_from_db()
    assert (evaluation.keeps_test_set, evaluation.edition) == (False, own)


def test_a_revealed_track_that_was_closed_by_hand_can_be_given_a_later_phase(db):
    track = making.track(private_percent=50, rules={"state": "closed"})
    reveal(making.user("organiser"), track)
    change_track(None, track, {"phase": "evaluation"})
    assert add_phase(None, track, {"phase": "post"}).status == "open"
