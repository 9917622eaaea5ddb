"""Entries for the tests of boards, and reading them back."""

from django.utils import timezone

from leaderboard.accounts.models import Team
from leaderboard.submissions.models import Evaluation, Submission, System
from tests.leaderboard import making
from tests.leaderboard.making import api_path, exam_answers, exam_rows, json_lines
from tests.pages import Page

SIZE = 80


def large_track(address="quiz/main", size=SIZE, **options):
    """Enough questions for a difference to be significant, and for two slices of 30."""
    return making.track(address, json_lines(exam_rows(size)), **options)


def entered(who, track, right, name=None, size=SIZE, **entry):
    return making.graded(who, track, exam_answers(right, size), name or who, **entry)


def reported(track, name, value, when=None, team=None):
    team = team or Team.objects.create(name="Elsewhere")
    submission = Submission.objects.create(
        track=track,
        version=track.edition.version,
        team=team,
        system=System.objects.create(team=team, name=name),
        kind="reported",
        on_behalf=True,
        created_at=when or timezone.now(),
    )
    scores = {"accuracy": {"value": value, "low": None, "high": None}}
    Evaluation.objects.create(submission=submission, edition=track.edition, state="scored", scores=scores)
    return submission


def api(client, track, rest="board", **query):
    response = client.get(api_path(track, rest), query)
    assert response.status_code == 200, response.text
    return response.json()


def ranking(client, track, **query):
    return [(entry["rank"], entry["name"]) for entry in api(client, track, **query)["entries"]]


def page(client, track, rest="", **query):
    response = client.get(track.get_absolute_url() + rest, query)
    assert response.status_code == 200, response.text
    return response.text


def shown(client, track, rest="", **query):
    return Page(client.get(track.get_absolute_url() + rest, query))


def names_on(client, track, rest="", **query):
    """The entries that a page of the board lists."""
    return shown(client, track, rest, **query).all(".board tbody:not(.cited) th > a")


def scores_on(client, track, rest="", **query):
    """Each entry's first score with all its digits, which the rounded one has as its title."""
    cells = shown(client, track, rest, **query).root.select(".board tbody:not(.cited) th + td.number")
    return [cell["title"] for cell in cells]


def everything_public(client, track, first, second):
    """The body of each page, export and API route of a board, whatever its status."""
    pair = f"entry={first.pk}&entry={second.pk}"
    pages = [
        "",
        "slices/",
        "slices/?slice=Italian",
        f"compare/?{pair}",
        f"entries/{first.pk}/",
        f"entries/{second.pk}/",
    ]
    pages += [f"board.{ending}" for ending in ("csv", "json", "md", "tex")]
    routes = ["", "/slices", "/history", f"/compare?first={first.pk}&second={second.pk}"]
    routes += [f"/entries/{first.pk}", f"/entries/{second.pk}"]
    paths = ["/", track.benchmark.get_absolute_url(), *(track.get_absolute_url() + rest for rest in pages)]
    paths += [api_path(track, f"board{rest}") for rest in routes]
    return {path: client.get(path).text for path in paths}
