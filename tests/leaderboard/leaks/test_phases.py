"""The walk of `test_leaks.py`, through a track's phases as the clock changes them.

It goes as the participant, who has the most rights short of an organiser's, and as a visitor for what that team hides.
"""

import pytest

from leaderboard.benchmarks.organising import change_track
from leaderboard.revising.regrading import follow
from leaderboard.submissions.models import Evaluation
from leaderboard.submissions.picks import reveal
from tests.leaderboard import making
from tests.leaderboard.leaks import planted, walking
from tests.leaderboard.leaks.planted import DRAFT, LABEL, QUESTION, Place
from tests.leaderboard.leaks.test_leaks import changes_in, marks_in, misdeeds_in
from tests.leaderboard.phasing import pass_days, phased

pytestmark = [pytest.mark.django_db, pytest.mark.slow]
ASKED = {"scorer": "open-qa", "settings": {"judge": "none"}}


def walk(walker, place, *, whole=False):
    """One address of each route. The console's guard is the same in every phase, so it is tried only if `whole`."""
    replies = {}
    for route in walking.routes():
        ours = {"benchmark", "submission", "id"} & set(route.parameters) or route.name in ("home", "my-submissions")
        if ours and not route.template.startswith("/admin/") and (whole or not route.is_guarded_whole):
            for path in route.paths(place)[: None if "what" in route.parameters else 1]:
                replies[route, "GET", path] = reply = walker.ask("GET", path)
                if reply.status == 405 or route.name in ("submit", "check", "dev-score"):
                    replies[route, "POST", path] = walker.ask("POST", path)
    return replies


def entered(phase):
    place = planted._entered(phase, planted._words)
    making.work()
    return place


def test_no_route_gives_a_secret_away_in_any_phase(settings):
    settings.CHECK_WAIT_SECONDS = 0
    track = making.track("season/main", planted.open_questions(question="Practice", prefix="p"), **ASKED)
    practice, evaluation, post = phased(track, evaluation={"scores_at_close": True, "listing": "last"}, post={})
    dev = planted.open_questions("public", DRAFT, "d")
    making.new_edition(evaluation, planted.open_questions(), dev=dev, private_percent=50, **ASKED)
    change_track(None, evaluation, {"releases_labels": True}, ["release"])
    follow(None, post, private_percent=0)
    owner, visitor, found = walking.Walker(planted.PARTICIPANT, []), walking.Walker(None, []), []

    def look(place, marks, *, whole=False):
        owner.known |= {str(entry.pk) for entry in place.entries}
        replies = walk(owner, place, whole=whole)
        found.extend([*marks_in(replies, marks), *misdeeds_in(replies, owner=True)])
        return {key: reply for key, reply in replies.items() if reply.status == 200}

    def change_scores(phase, **share):
        planted._flip(Evaluation.objects.filter(edition__track=phase), **share)

    look(Place(practice, [making.graded(planted.PARTICIPANT, practice, b'{"p0": "no"}')]), [LABEL, QUESTION, DRAFT])
    look(Place(evaluation, []), [LABEL, QUESTION, DRAFT], whole=True)

    pass_days(1, evaluation)
    official = entered(evaluation)
    seen = look(official, [LABEL])
    assert marks_in(seen, [QUESTION])
    change_scores(evaluation, private=False)
    found += changes_in(seen, owner)

    pass_days(1, evaluation, post)
    late = entered(post)
    seen = look(official, [LABEL]) | look(late, [LABEL])
    change_scores(evaluation, private=True)
    change_scores(post, private=False)
    found += changes_in(seen, owner)

    reveal(making.user("organiser"), evaluation)
    assert LABEL in owner.ask("GET", making.api_path(evaluation, "files/labels")).text
    found += marks_in(walk(visitor, late), [LABEL, QUESTION, *planted.FOR_THE_TEAM])
    assert not found, "\n".join(found)
