"""A board on other sites."""

from xml.etree import ElementTree

import pytest
from django.urls import reverse

from leaderboard.benchmarks.models import Track
from tests.leaderboard import making
from tests.leaderboard.boards.reading import entered, everything_public, large_track, names_on, page
from tests.leaderboard.making import api_path
from tests.pages import Page

pytestmark = pytest.mark.django_db
ELSEWHERE = {"Origin": "https://benchmark.example"}


@pytest.fixture
def track():
    return large_track(labels_public=True)


def test_public_reads_allow_any_origin_and_never_credentials(track, client):
    entered("a", track, 70)
    for path in ("/api/v1/benchmarks", api_path(track, "board"), f"{track.get_absolute_url()}board.csv"):
        response = client.get(path, headers=ELSEWHERE)
        assert response["Access-Control-Allow-Origin"] == "*"
        assert "Access-Control-Allow-Credentials" not in response
        asked = client.options(path, headers=ELSEWHERE | {"Access-Control-Request-Method": "GET"})
        assert (asked.status_code, asked["Access-Control-Allow-Headers"]) == (204, "If-None-Match")


def test_nothing_else_allows_another_origin(track, client):
    own = f"/api/v1/submissions/{entered('a', track, 70).pk}"
    sending = ELSEWHERE | {"Access-Control-Request-Method": "POST"}
    for response in (
        making.api_of("a").get(own, headers=ELSEWHERE),
        client.post(api_path(track, "submissions"), headers=ELSEWHERE),
        client.options(api_path(track, "submissions"), headers=sending),
        client.get(track.get_absolute_url(), headers=ELSEWHERE),
    ):
        assert "Access-Control-Allow-Origin" not in response


def test_public_reads_answer_304_until_they_change(track, client):
    first, second = entered("a", track, 70), entered("b", track, 20)
    paths = [*everything_public(client, track, first, second), f"{track.get_absolute_url()}embed/"]
    asked = {path: {"If-None-Match": client.get(path)["ETag"]} for path in paths}
    assert {client.get(path, headers=headers).status_code for path, headers in asked.items()} == {304}
    path = api_path(track, "board")
    assert client.get(path, headers=asked[path])["Access-Control-Allow-Origin"] == "*"
    entered("c", track, 80)
    assert client.get(path, headers=asked[path]).json()["count"] == 3


def test_only_the_embedded_table_may_be_framed(track, client):
    def framable(path, **headers):
        response = client.get(path, headers=headers)
        return "X-Frame-Options" not in response, "frame-ancestors" not in response["Content-Security-Policy"]

    embed = f"{track.get_absolute_url()}embed/"
    assert framable(embed) == framable(embed, **{"If-None-Match": client.get(embed)["ETag"]}) == (True, True)
    others = everything_public(client, track, entered("a", track, 70), entered("b", track, 20))
    assert set(map(framable, [*others, "/accounts/login/"])) == {(False, False)}


def test_the_embedded_table_is_the_same_for_everyone(track, client):
    entered("leader", track, 70), entered("runner-up", track, 20)
    organiser = making.browser_of("organiser")
    body = page(client, track, "embed/", top=1)
    assert body == page(organiser, track, "embed/", top=1)
    assert (names_on(client, track, "embed/", top=1), "<form" in body) == (["leader"], False)
    Track.objects.update(state="draft")
    assert organiser.get(f"{track.get_absolute_url()}embed/").status_code == 404


def test_a_badge_follows_its_entrys_rank(track, client):
    def words():
        drawn = ElementTree.fromstring(page(client, track, f"entries/{entry.pk}/badge.svg"))
        return [each.text for each in drawn.iterfind(".//{*}text")]

    Track.objects.update(title="<Main> & more")
    entry = entered("a", track, 69)
    assert words() == ["Quiz: <Main> & more", "rank 1 of 1"]
    entered("b", track, 70)
    assert words()[1] == "rank 2 of 2 (range 1–2)"
    private = entered("a", track, 80, visibility="private")
    assert making.browser_of("a").get(f"{track.get_absolute_url()}entries/{private.pk}/badge.svg").status_code == 404


def test_a_download_answers_304_only_to_those_who_may_have_it(track, client):
    hidden = large_track("quiz/hidden")
    for path in (api_path(track, "files/questions"), reverse("download-questions", args=track.address)):
        known = {"If-None-Match": client.get(path)["ETag"]}
        assert client.get(path, headers=known).status_code == 304
        assert client.get(api_path(hidden, "files/questions"), headers={"If-None-Match": "*"}).status_code in (401, 403)


def test_the_embed_view_never_passes_the_overall_ranking_off_as_a_slices(track, client):
    refusal = client.get(f"{track.get_absolute_url()}embed/?by=language&slice=Italian")
    assert "only the overall ranking" in Page(refusal, 404).alerts[0]
