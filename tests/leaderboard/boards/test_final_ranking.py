import json

import pytest
from django.utils import timezone

from leaderboard.benchmarks.models import Track
from leaderboard.benchmarks.shares import shares_of
from leaderboard.submissions.models import Submission
from tests.leaderboard import making
from tests.leaderboard.boards.reading import api, everything_public, large_track, ranking, shown


@pytest.fixture
def track(db):
    return large_track(size=120, private_percent=50, labels_public=True)


def enter(who, track, name, public, private):
    """It gets these shares of the public and the private items right."""
    shares, right = shares_of(track.edition, ""), set()
    for mask, share in ((shares.public, public), (shares.private, private)):
        right |= set(mask.nonzero()[0][: round(share * mask.sum())].tolist())
    answers = {f"q{number}": "A" if number in right else "B" for number in range(120)}
    return making.graded(who, track, json.dumps(answers).encode(), name)


def test_before_the_reveal_no_page_depends_on_the_private_share(track, client):
    first, second = enter("a", track, "A", 0.7, 0), enter("b", track, "B", 0.7, 1)
    errors = f"/submissions/{first.pk}/errors/"

    def seen():
        own = making.browser_of("a").get(errors).text.split("<main")[1]
        return everything_public(client, track, first, second), own

    before = seen()
    stand_ins = [enter("c", track, "C", 0.7, 1), enter("d", track, "D", 0.7, 0)]
    for submission, other in zip((first, second), stand_ins, strict=True):
        submission.evaluations.update(**other.evaluations.values("items_file", "private_scores").get())
        other.delete()
    assert seen() == before


def test_the_final_ranking_is_each_teams_best_pick_on_the_private_share(track, client):
    overfitted, steady = enter("a", track, "overfitted", 1, 0.2), enter("a", track, "steady", 0.6, 0.5)
    unpicked, modest = enter("a", track, "unpicked", 0.1, 1), enter("b", track, "modest", 0.5, 0.9)
    public = ranking(client, track)
    Submission.objects.filter(pk__in=[overfitted.pk, steady.pk, modest.pk]).update(picked=True)
    Track.objects.update(state="closed", revealed_at=timezone.now())

    assert ranking(client, track) == [(1, "modest"), (2, "steady")]
    assert [entry["rank_range"] for entry in api(client, track)["entries"]] == [[1, 1], [2, 2]]
    assert ranking(client, track, share="public") == public
    for query, share in (("", "private"), ("?by=language", "public")):
        assert client.get(f"{track.get_absolute_url()}board.csv{query}").text.endswith(f",{share}\r\n")
    assert shown(client, track).one("[aria-label=Rankings] [aria-current]") == "Final ranking"
    gap = api(client, track, "board/compare", first=modest.pk, second=steady.pk)["metrics"]["accuracy"]
    assert gap["questions"] == shares_of(track.edition, "").private.sum()
    assert gap["value"] == pytest.approx(gap["first"] - gap["second"])
    assert api(client, track, f"board/entries/{unpicked.pk}")["final"] is False
    assert shown(client, track, f"entries/{modest.pk}/").facts()["Accuracy"].endswith("on the public share")
