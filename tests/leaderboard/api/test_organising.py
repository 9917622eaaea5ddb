import io
import zipfile

import pytest
from django.test import Client

from leaderboard.accounts.teams import team_of
from leaderboard.benchmarks import admissions
from leaderboard.benchmarks.access import is_admitted
from leaderboard.benchmarks.models import Track
from tests.leaderboard import making
from tests.leaderboard.making import api_of, enter, exam_answers, graded, user

pytestmark = pytest.mark.django_db

B = "/api/v1/benchmarks/quiz"
T = f"{B}/tracks/main"


def get(path, **query):
    return api_of("organiser").get(path, query)


def post(path, **body):
    return api_of("organiser").post(path, body, content_type="application/json")


def test_a_script_lists_entries_with_both_shares_accepts_them_and_reveals_the_ranking():
    test = making.json_lines(making.exam_rows(40))
    track = making.track(test=test, private_percent=50, rules={"needs_review": True, "scores_at_close": True})
    graded("a", track, exam_answers(40, 40), "Secret", visibility="anonymous")
    enter("b", making.track("quiz/other"), exam_answers(1), "Elsewhere")
    assert [each["track"] for each in get(f"{B}/entries").json()["entries"]] == ["other", "main"]
    assert get(f"{B}/entries", limit=1, offset=1).json() == get(f"{B}/entries", q="secr").json() | {"count": 2}
    [entry] = get(f"{T}/entries", show="review").json()["entries"]
    assert (entry["name"], entry["team"], entry["standing"]) == ("Secret", "a", "in_review")
    assert entry["scores"]["accuracy"]["value"] == entry["private_scores"]["accuracy"]["value"] == 100

    assert post(f"{B}/entries/{entry['id']}", action="accept").status_code == 422
    assert post(f"{T}/reveal").status_code == 422
    assert post(f"{B}/entries", action="accept", entries=[entry]).json() == {"done": [entry["id"]], "skipped": []}
    Track.objects.update(state="closed")
    assert get(f"{T}/reveal").json() == {"revealed_at": None, "obstacles": []}
    assert post(f"{T}/reveal").json()["revealed_at"]
    assert [each.actor_name for each in track.benchmark.events.all()[:2]] == ["organiser"] * 2


def test_each_entry_of_many_is_done_or_skipped_by_itself(track):
    done, pending = graded("a", track, exam_answers(1)), enter("b", track, exam_answers(2))
    both = [{"id": str(each.pk)} for each in (done, pending)]
    cancelled = post(f"{B}/entries", action="cancel", entries=both).json()
    assert (cancelled["done"], cancelled["skipped"][0]["id"]) == ([str(pending.pk)], str(done.pk))
    assert post(f"{B}/entries/{done.pk}", action="rerun").status_code == 200
    assert post(f"{B}/entries", action="disqualify", entries=both).json()["problems"][0]["where"] == "reason"
    post(f"{B}/entries", action="disqualify", entries=both, reason="Copied")
    listed = get(f"{T}/entries", show="barred").json()["entries"]
    assert [(each["status"], each["standing_reason"]) for each in listed] == [
        ("cancelled", "Copied"),
        ("queued", "Copied"),
    ]
    assert [get(f"{T}/entries", **query).status_code for query in ({"show": "all"}, {"q": "\0"})] == [422, 422]


def test_a_script_that_answers_all_that_waits_need_not_check_that_anything_does(track):
    assert post(f"{B}/entries", action="accept", entries=[]).json() == {"done": [], "skipped": []}
    assert post(f"{B}/admissions", state="approved", teams=[]).json() == {"count": 0, "admissions": []}
    assert post(f"{B}/admissions", state="approved").status_code == 422


def test_teams_are_admitted_by_number_only_if_they_have_come_here():
    track = making.track(rules={"needs_approval": True})
    admissions.ask(user("a"), track, "Hello")
    [asked] = get(f"{B}/admissions", state="asked").json()["admissions"]
    assert (asked["members"], asked["track"], asked["message"]) == (["a"], "main", "Hello")
    teams = [asked["team_id"]]
    assert post(f"{B}/admissions", state="approved", teams=[*teams, team_of(user("b")).pk]).status_code == 422
    assert post(f"{B}/admissions", state="approved", teams=teams, track="main").status_code == 422
    assert not is_admitted(user("a"), track)
    answered = post(f"{B}/admissions", state="approved", teams=teams, usernames=["b"]).json()["admissions"]
    assert [(each["track"], each["message"]) for each in answered] == [(None, "Hello"), (None, "")]
    post(f"{T}/admissions", state="declined", usernames=["b"])
    assert [is_admitted(user(who), track) for who in "ab"] == [True, False]


def test_exports_are_the_consoles_and_are_logged(track):
    graded("a", track, exam_answers(1))
    in_console = making.browser_of("organiser").get("/console/benchmarks/quiz/main/entries.csv").getvalue()
    assert get(f"{T}/entries.csv").getvalue() == in_console
    assert zipfile.ZipFile(io.BytesIO(get(f"{T}/everything.zip").getvalue())).read("entries.csv") == in_console
    assert b"email" in get(f"{B}/contacts.csv").getvalue()
    assert [each.action[:12] for each in track.benchmark.events.all()[:2]] == ["Exported 0 c", "Exported all"]


def test_nobody_else_has_these_routes_and_no_other_site(track):
    own = enter("a", track, exam_answers(1))
    making.track("elsewhere/main").benchmark.organisers.add(user("a"))
    chosen, teams = {"action": "hide", "reason": "No"}, {"state": "approved", "usernames": ["a"]}
    reads = [f"{B}/{end}" for end in ("entries", "admissions", "contacts.csv")]
    reads += [f"{T}/{end}" for end in ("entries", "admissions", "reveal", "entries.csv", "everything.zip")]
    writes = {f"{B}/entries": chosen | {"entries": [{"id": own.pk}]}, f"{T}/reveal": {}}
    writes |= {f"/api/v1/benchmarks/{slug}/entries/{own.pk}": chosen for slug in ("quiz", "elsewhere")}
    writes |= {f"{at}/admissions": teams for at in (B, T)}
    for client, status in ((api_of("a"), 404), (making.browser_of("organiser"), 401)):
        replies = [client.get(path) for path in reads]
        replies += [client.post(path, body, content_type="application/json") for path, body in writes.items()]
        assert {each.status_code for each in replies} == {status}
    asking = Client(headers={"Origin": "https://example.org", "Access-Control-Request-Method": "GET"})
    assert not any(
        "Access-Control-Allow-Origin" in each for path in reads for each in (asking.options(path), get(path))
    )
