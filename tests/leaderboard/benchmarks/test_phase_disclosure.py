import pytest

from leaderboard.benchmarks.giveaways import cautions
from leaderboard.benchmarks.models import Track
from leaderboard.benchmarks.organising import change_track
from leaderboard.benchmarks.safeguards import Unconfirmed
from leaderboard.revising.regrading import follow
from leaderboard.submissions.picks import reveal
from tests.leaderboard import making
from tests.leaderboard.phasing import days, pass_days, phased


def shown(phase):
    return Track.objects.get(pk=phase.pk).edition.disclosure


def download(phase, what, who="ada"):
    return making.api_of(who).get(making.api_path(phase, f"files/{what}"))


def test_a_phase_offers_nothing_before_it_opens_and_opening_it_early_is_confirmed(track):
    practice, evaluation = phased(track, evaluation={})
    rows = (making.json_lines(making.exam_rows(prefix=prefix)) for prefix in "ed")
    making.new_edition(evaluation, next(rows), dev=next(rows), questions_public=True)
    files = ("questions", "dev", "example")
    assert [download(evaluation, what).status_code for what in files] == [403] * 3
    checked = making.post_file(making.api_of("ada"), making.api_path(evaluation, "dev-score"), b'{"d0": "A"}')
    assert checked.status_code == 403
    with pytest.raises(Unconfirmed) as asked:
        change_track(None, practice, {"state": "closed"})
    change_track(None, practice, {"state": "closed"}, asked.value.disclosures)
    assert [download(evaluation, what).status_code for what in files] == [200] * 3


def test_slices_and_labels_wait_for_a_later_ranking_on_the_same_items_and_not_for_an_endless_phase(track):
    practice, evaluation, post = phased(track, evaluation={}, post={})
    with pytest.raises(Unconfirmed, match=r"hidden in Main \(Evaluation\)"):
        change_track(None, practice, {"releases_labels": True})
    change_track(None, practice, {"releases_labels": True}, ["release"])
    pass_days(1)
    assert (shown(practice).smallest_slice, download(practice, "labels").status_code) == (None, 403)
    assert not shown(evaluation).labels
    pass_days(1)
    assert [shown(each).released for each in (practice, evaluation, post)] == [True] * 3
    assert b'"answerKey"' in download(practice, "labels").getvalue()
    change_track(None, post, {"needs_approval": True})
    assert download(practice, "labels").status_code == 403


def test_labels_wait_for_another_track_that_hides_them(track):
    practice, _ = phased(track, post={})
    change_track(None, practice, {"releases_labels": True}, ["release"])
    other = making.track("quiz/other", rules={"closes_at": days(2)})
    pass_days(1, practice)
    assert not shown(practice).released
    assert other.title in cautions(practice)[0]
    pass_days(1)
    assert shown(practice).released


def test_a_later_phase_gives_away_nothing_of_a_private_share_until_its_reveal(db):
    practice, post = phased(making.track(private_percent=50), post={})
    change_track(None, practice, {"releases_labels": True}, ["release"])
    pass_days(1)
    assert shown(post).scores
    follow(None, post, private_percent=0)
    assert (shown(post).scores, shown(post).labels, shown(practice).labels) == (False, False, False)
    reveal(making.user("organiser"), practice)
    assert (shown(post).scores, shown(post).labels, shown(practice).labels) == (True, True, True)
