import pytest
from django.test import Client

from tests.leaderboard.making import api_of

TRACK = "/api/v1/benchmarks/quiz/tracks/main"


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("get", "/api/", 404),
        ("get", "/api/v1/", 404),
        ("post", "/api/v2/benchmarks", 404),
        ("get", "/api/v1/benchmarks/", 404),
        ("get", "/api/v1/submissions/7", 404),
        ("get", "/api/v1/benchmarks/qu%00iz/tracks/main", 404),
        ("get", f"/api/v1/checks/{10**30}", 404),
        ("get", f"{TRACK}/files/dev", 404),
        ("get", f"{TRACK}/files/labels", 403),
        ("get", f"{TRACK}/files/answers", 422),
        ("get", f"/api/v1/submissions?offset={10**30}", 422),
        ("delete", "/api/v1/benchmarks", 405),
        ("get", f"{TRACK}/check", 405),
        ("post", f"{TRACK}/check", 422),
        ("post", f"{TRACK}/submissions", 422),
    ],
)
def test_every_refusal_is_a_list_of_problems(track, method, path, status):
    client = Client(enforce_csrf_checks=True, **api_of("ada").defaults)
    response = getattr(client, method)(path)
    assert response.status_code == status
    assert response.json()["problems"][0].keys() == {"severity", "message", "where"}
    assert ("Allow" in response) == (status == 405)


def test_a_body_that_cannot_be_parsed_is_refused_in_json(track):
    response = api_of("ada").generic("POST", f"{TRACK}/check", b"x", content_type="multipart/form-data")
    assert (response.status_code, "cannot be read" in response.json()["problems"][0]["message"]) == (400, True)
