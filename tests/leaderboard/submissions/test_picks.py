import json

import numpy as np
import pytest
from django.utils import timezone

from grading.problems import BadInput
from leaderboard.accounts.teams import team_of
from leaderboard.benchmarks.models import Benchmark, Track
from leaderboard.benchmarks.shares import private_items
from leaderboard.boards.ranking.board import board_of
from leaderboard.submissions import managing
from leaderboard.submissions.declarations import fingerprint
from leaderboard.submissions.moderating import rerun, set_standing
from leaderboard.submissions.outcomes import outcome_of
from leaderboard.submissions.picks import reveal, set_pick, why_not_pickable
from tests.leaderboard import making
from tests.leaderboard.console.forms import console_path, press, set_rules
from tests.leaderboard.making import exam_rows, graded, json_lines, user

pytestmark = pytest.mark.django_db


def contest(rows, **rules):
    Benchmark.objects.create(slug="quiz", title="Quiz", secret="a fixed secret")
    return making.track(test=json_lines(rows), private_percent=50, rules=rules)


@pytest.fixture
def track():
    return contest(exam_rows(40), picks=1)


def entry(who, track, name, *, public, private, **declared):
    """With that many right answers in each share."""
    hidden = private_items(track.edition)
    right = {*np.flatnonzero(~hidden)[:public], *np.flatnonzero(hidden)[:private]}
    answers = {f"q{number}": "A" if number in right else "B" for number in range(40)}
    return graded(who, track, json.dumps(answers).encode(), name, **declared)


def close(track):
    Track.objects.update(closes_at=timezone.now().replace(second=0, microsecond=0))


def names(track):
    return [row.name for row in board_of(Track.objects.get(pk=track.pk).edition).rows]


def test_the_final_ranking_is_of_picks_and_unused_picks_go_to_the_best_public_score(track):
    entry("a", track, "Overfitted", public=12, private=1)
    sound = entry("a", track, "Sound", public=5, private=9)
    entry("b", track, "Best in public", public=8, private=5)
    entry("b", track, "Best in private", public=2, private=12)
    assert "is picked" in press("a", f"/submissions/{sound.pk}/pick/").statuses[0]
    close(track)
    assert names(track)[0] == "Overfitted"
    assert press("organiser", console_path("final", track)).statuses == ["The final ranking is revealed."]
    assert names(track) == ["Sound", "Best in public"]


def test_a_team_has_only_so_many_picks_and_they_are_frozen_at_the_close(track):
    first, second = (entry("a", track, name, public=1, private=1) for name in "12")
    set_pick(user("a"), first, True)
    with pytest.raises(BadInput, match="used its 1 pick"):
        set_pick(user("a"), second, True)
    set_pick(user("a"), first, False)
    set_pick(user("a"), second, True)
    close(track)
    with pytest.raises(BadInput, match="frozen"):
        set_pick(user("a"), second, False)
    with pytest.raises(BadInput, match="no entry moves"):
        managing.withdraw(user("a"), second)
    with pytest.raises(BadInput, match="no entry moves"):
        managing.change_entry(user("a"), second, visibility="private", trained_on_dev=False, system={})


def test_an_entry_that_leaves_the_board_before_the_close_frees_its_pick(track):
    first, second = (entry("a", track, name, public=1, private=1) for name in "12")
    set_pick(user("a"), first, True)
    managing.change_entry(user("a"), first, visibility="private", trained_on_dev=False, system={})
    set_pick(user("a"), second, True)
    with pytest.raises(BadInput, match="private entry"):
        set_pick(user("a"), first, True)


def test_knowing_the_private_scores_a_team_cannot_swap_a_luckier_entry_in(track):
    chosen = entry("a", track, "Chosen", public=9, private=1)
    entry("a", track, "Lucky", public=1, private=12)
    kept = entry("a", track, "Kept back", public=12, private=12, visibility="private")
    close(track)
    reveal(user("organiser"), track)
    managing.change_entry(user("a"), kept, visibility="named", trained_on_dev=False, system={})
    assert names(track) == ["Chosen"]
    managing.withdraw(user("a"), chosen)
    assert names(track) == []


def test_the_reveal_waits_for_all_that_could_change_it_and_is_for_good(track):
    Track.objects.update(needs_review=True)
    pending = making.enter("a", track, making.exam_answers(5, 40))
    with pytest.raises(BadInput, match=r"not closed.*being graded: 1.*await review: 1"):
        reveal(user("organiser"), track)
    making.work()
    track.submissions.update(standing="accepted")
    close(track)
    pending.refresh_from_db()
    assert outcome_of(pending).private_scores == {}
    reveal(user("organiser"), track)
    pending.refresh_from_db()
    assert "accuracy" in outcome_of(pending).private_scores
    assert "private scores are out" in set_rules(track, state="open", closes_at=None, confirmed="reopening")["state"][0]
    assert set_rules(track, title="Renamed") == {}


def test_the_number_of_picks_cannot_fall_below_what_a_team_has_used(track):
    set_rules(track, picks=2)
    for name in "12":
        set_pick(user("a"), entry("a", track, name, public=1, private=1), True)
    assert "already picked" in set_rules(track, picks=1)["picks"][0]


@pytest.mark.slow
def test_probing_with_200_submissions_lifts_the_public_score_and_not_the_private_one():
    """The team sends 199 random files, and then, for each item, the answer that went with higher public scores."""
    random, size, choices = np.random.default_rng(4), 600, np.array(list("ABCD"))
    rows = [row | {"answerKey": key} for row, key in zip(exam_rows(size), random.choice(choices, size), strict=True)]
    track = contest(rows, daily_quota=200, picks=1)

    def send(answers):
        content = json.dumps({row["id"]: answer for row, answer in zip(rows, choices[answers], strict=True)})
        return graded("prober", track, content.encode())

    probes = random.integers(4, size=(199, size))
    seen = np.array([outcome_of(send(answers)).scores["accuracy"]["value"] for answers in probes])
    votes = [(seen - seen.mean()) @ (probes == choice) for choice in range(4)]
    boosted = send(np.argmax(votes, axis=0))
    public = outcome_of(boosted).scores["accuracy"]
    assert public["low"] > max(40, seen.max())

    close(track)
    reveal(user("organiser"), track)
    [row] = board_of(Track.objects.get().edition).rows
    private = row.scores["accuracy"]
    assert row.submission == boosted.pk
    assert private["low"] < 25 < private["high"] < public["low"]


def bar(submission, standing="disqualified"):
    set_standing(user("organiser"), submission, standing, reason="Copied", seen=fingerprint(submission))


def test_a_barred_pick_passes_to_the_next_entry_before_and_after_the_reveal(track):
    best, second = entry("a", track, "Best", public=9, private=1), entry("a", track, "Second", public=5, private=2)
    picked = entry("a", track, "Picked", public=1, private=3)
    set_pick(user("a"), picked, True)
    bar(picked)
    assert not why_not_pickable(second)
    bar(best, "hidden")
    close(track)
    preview = making.browser_of("organiser").get(console_path("final", track), {"preview": ""})
    assert [row.name for _, rows in preview.context["previews"] for row, *_ in rows] == ["Second"]
    assert not board_of(Track.objects.get().edition).final
    reveal(user("organiser"), track)
    assert names(track) == ["Second"]
    for submission, standing, ranked in [
        (best, "accepted", "Best"),
        (picked, "accepted", "Picked"),
        (picked, "hidden", "Best"),
    ]:
        bar(submission, standing)
        assert names(track) == [ranked]


@pytest.mark.parametrize("picks_it", [False, True])
@pytest.mark.parametrize("move", ["withdraw", "private", "review", "cancel"])
def test_after_the_reveal_no_move_of_a_team_brings_its_next_entry_in(track, move, picks_it):
    first = entry("a", track, "Overfitted", public=9, private=1)
    entry("a", track, "Lucky", public=5, private=12)
    set_pick(user("a"), first, picks_it)
    close(track)
    reveal(user("organiser"), track)
    Track.objects.update(needs_review=True)
    if move == "cancel":
        rerun(user("organiser"), first)
        with pytest.raises(BadInput, match="only an organiser"):
            managing.cancel(user("a"), first)
    if move in ("withdraw", "cancel"):
        managing.withdraw(user("a"), first)
    else:
        change = {"visibility": "private"} if move == "private" else {"system": {"name": "Renamed"}}
        managing.change_entry(user("a"), first, **change)
    making.work()
    assert names(track) == []


def test_what_an_organiser_uploads_after_the_reveal_is_ranked(track):
    close(track)
    reveal(user("organiser"), track)
    entry("organiser", track, "Late", public=3, private=3, for_team=team_of(user("a")))
    assert names(track) == ["Late"]


def test_a_judge_that_never_loaded_is_named_as_what_blocks_the_reveal(tmp_path):
    rows = [{"id": f"q{n}", "question": f"Why {n}?", "answer": ["So"]} for n in range(40)]
    judge = {"judge": str(tmp_path / "absent-judge")}
    track = making.track(test=json_lines(rows), scorer="open-qa", settings=judge, private_percent=50)
    graded("a", track, json.dumps({row["id"]: "Because" for row in rows}).encode())
    close(track)
    [refusal] = press("organiser", console_path("final", track)).statuses
    assert "wait for the judge, which has never loaded: 1" in refusal
    assert "still being graded" not in refusal


def test_a_pick_that_was_replaced_while_it_was_barred_does_not_come_back(track):
    first, second = (entry("a", track, name, public=1, private=1) for name in ("First", "Second"))
    set_pick(user("a"), first, True)
    bar(first)
    set_pick(user("a"), second, True)
    bar(first, "accepted")
    assert list(track.submissions.filter(picked=True)) == [second]


@pytest.mark.parametrize(
    ("beaten", "best", "listed"), [("named", "anonymous", "Anonymous"), ("anonymous", "named", "Best")]
)
def test_a_beaten_picks_page_does_not_tie_a_teams_anonymous_entry_to_its_named_one(client, beaten, best, listed):
    track = contest(exam_rows(40), picks=2)
    displaced = entry("a", track, "Beaten", public=9, private=1, visibility=beaten)
    entry("a", track, "Best", public=5, private=12, visibility=best)
    close(track)
    reveal(user("organiser"), track)
    assert names(track) == [listed]
    assert client.get(making.api_path(track, f"board/entries/{displaced.pk}")).json()["final"] is False
