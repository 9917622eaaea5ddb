"""After anything that a team does in private, every public page is as it was."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from leaderboard.submissions.models import Submission, System
from tests.leaderboard import making
from tests.leaderboard.console.forms import console_path, press
from tests.leaderboard.leaks.planted import Place
from tests.leaderboard.leaks.walking import Walker
from tests.leaderboard.making import api_of, api_path, exam_answers, graded

pytestmark = [pytest.mark.django_db, pytest.mark.slow]

SECRET = {"organisation": "Secret lab", "training_data": "Secret data", "paper_url": "https://example.org/secret"}


@pytest.fixture
def places():
    """The team's named "Reader" is on the boards of two tracks, and so in their overview."""
    exams = making.json_lines(making.exam_rows(80))
    tracks = [
        making.track("quiz/best", exams, rules={"listing": "best", "daily_quota": 20}, private_percent=50),
        making.track("quiz/all", exams, rules={"listing": "all", "daily_quota": 20}),
    ]
    return [
        Place(track, [graded(who, track, exam_answers(right, 80), "Reader") for who, right in [("a", 50), ("b", 30)]])
        for track in tracks
    ]


def private_actions(place):
    """Does them one by one, as the team or an organiser would, and names each."""
    track, public = place.track, place.entries[0]
    file = SimpleUploadedFile("secret.json", exam_answers(80, 80))
    declared = {"name": "Reader", "ensemble": "on", "accept_rules": "on", **SECRET}
    press("a", f"{track.get_absolute_url()}submit/", file=file, visibility="private", **declared)
    making.work()
    entry = track.submissions.get(visibility="private")
    yield "a private upload under the same name"
    making.post_file(api_of("a"), api_path(track, "submissions"), exam_answers(70, 80), name="Reader", publish="false")
    making.work()
    twin = track.submissions.filter(visibility="private").exclude(pk=entry.pk).get()
    for each in (entry, twin):
        press("a", f"/submissions/{each.pk}/edit/", **declared | {"name": "Secret name", "visibility": "private"})
    assert track.submissions.filter(system__name="Secret name").count() == 2
    yield "renaming private entries, one of which declared the same as the public one"
    press("a", f"/submissions/{public.pk}/pick/")
    press("organiser", console_path("entry", track, entry.pk), standing="hidden", standing_reason="Secret reason")
    press("a", f"/submissions/{twin.pk}/withdraw/")
    assert track.submissions.filter(standing="hidden").exists()
    assert track.submissions.filter(withdrawn=True).exists()
    yield "a pick, and hiding or withdrawing a private entry"


def changed_by(actions, places):
    visitor = Walker(None, places)
    before = visitor.public_pages()
    assert {"board", "entry", "edition-board", "benchmark", "board-csv", "compare"} <= {key[0].name for key in before}
    return [
        f"{address} changes with {action}"
        for action in actions
        for (_, method, address), reply in before.items()
        if visitor.ask(method, address) != reply
    ]


def test_no_private_action_changes_a_public_page(places):
    assert changed_by((action for place in places for action in private_actions(place)), places) == []


def test_a_change_that_shows_is_caught(places):
    def leaky():
        System.objects.filter(submissions__in=Submission.objects.filter(team__name="a")).update(ensemble=True)
        yield "a shared declaration"

    assert f"{places[0].track.get_absolute_url()} changes with a shared declaration" in changed_by(leaky(), places)
