"""Files behind a benchmark's rules."""

import hashlib
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from leaderboard.accounts.deletion import delete_account
from leaderboard.accounts.teams import team_of
from leaderboard.benchmarks import terms
from leaderboard.benchmarks.models import Acceptance, Benchmark, HostedFile, Track
from leaderboard.operations.static_site import write_archive
from tests.leaderboard import making
from tests.leaderboard.making import api_of, browser_of
from tests.leaderboard.open_forms import OpenForm

CONTENT = b"<script>training data</script>"
PAGE, API = "/benchmarks/quiz/files/train.html/download", "/api/v1/benchmarks/quiz/files/train.html"
RULES = "/benchmarks/quiz/rules.html"


def host(content=CONTENT, path="/console/files/quiz/", **fields):
    return browser_of("organiser").post(path, {"file": SimpleUploadedFile("train.html", content), **fields})


def statuses(who):
    return browser_of(who).get(PAGE).status_code, api_of(who).get(API).status_code


def listed(client):
    return client.get("/api/v1/benchmarks/quiz/files").json()["files"]


def test_a_file_is_for_those_who_accepted_the_rules_as_they_now_stand(track, client, tmp_path, settings):
    Benchmark.objects.update(rules="Do not share.")
    host()
    assert [(each["size"], each["sha256"]) for each in listed(client)] == [(30, hashlib.sha256(CONTENT).hexdigest())]
    assert client.get(PAGE).url.startswith("/accounts/login/") and client.get(API).status_code == 401
    assert browser_of("ada").get(PAGE).url == RULES and statuses("ada") == (302, 403)
    assert OpenForm("ada", RULES, "digest").save()
    for response in (browser_of("ada").get(PAGE), api_of("ada").get(API)):
        assert (response.getvalue(), response["Content-Type"]) == (CONTENT, "application/octet-stream")
        assert response["Content-Disposition"] == 'attachment; filename="train.html"'

    left_open = OpenForm("bo", RULES, "digest")
    Benchmark.objects.update(rules="Do not share, or sell.")
    assert not left_open.save()
    assert statuses("ada") == statuses("bo") == (302, 403)
    digest = api_of("ada").get("/api/v1/benchmarks/quiz/files").json()["rules_digest"]
    assert not api_of("ada").post(f"/api/v1/benchmarks/quiz/accept-rules?digest={digest}").json()["must_accept"]
    assert statuses("ada") == (200, 200)
    records = browser_of("organiser").get("/console/files/quiz/").context["page"]
    assert [(each.user.username, each.digest == digest) for each in records] == [("ada", True), ("ada", False)]

    settings.ALLOWED_HOSTS = ["proctor.example"]
    Benchmark.objects.update(description="[Data](train.html)")
    write_archive(tmp_path)
    assert not any(CONTENT in each.read_bytes() for each in tmp_path.rglob("*") if each.is_file())
    delete_account(making.user("ada"))
    assert not Acceptance.objects.exists()


def test_a_file_for_admitted_teams_is_shut_to_the_others_even_if_approval_is_switched_off(track):
    host(admitted_only="on")
    assert statuses("ada") == (403, 403)
    Track.objects.update(needs_approval=True)
    track.admissions.create(team=team_of(making.user("ada")), state="approved")
    track.admissions.create(team=team_of(making.user("bo")))
    assert [statuses(who) for who in ("ada", "bo", "organiser")] == [(200, 200), (403, 403), (200, 200)]


def test_a_file_waits_for_its_phase(track, client):
    later = making.track("quiz/later", rules={"state": "draft"})
    host(opens_with=later.pk)
    assert (listed(client), statuses("ada")) == ([], (404, 404))
    Track.objects.filter(pk=later.pk).update(state="open", opens_at=timezone.now() + timedelta(days=1))
    assert (listed(client)[0]["sha256"], statuses("ada")) == ("", (403, 403))
    assert HostedFile.objects.get().sha256 not in client.get("/benchmarks/quiz/").text
    Track.objects.filter(pk=later.pk).update(opens_at=timezone.now())
    assert statuses("ada") == (200, 200)


@pytest.mark.parametrize(("lifted", "words"), [({"opens_with": ""}, "waits"), ({"admitted_only": None}, "admitted")])
def test_a_file_that_was_held_back_is_given_out_only_once_confirmed(track, lifted, words):
    later = making.track("quiz/later", rules={"opens_at": timezone.now() + timedelta(days=1)})
    host(opens_with=later.pk, admitted_only="on")
    before = HostedFile.objects.values().get()
    form = OpenForm("organiser", f"/console/files/quiz/{before['id']}/", "description")
    assert not form.save(**lifted) and HostedFile.objects.values().get() == before
    (box,) = form.page.root.select("[name=confirmed]")
    assert words in box.parent.text
    assert form.save(confirmed=box["value"]) and HostedFile.objects.values().get() != before


def test_a_file_is_replaced_only_on_purpose_and_keeps_its_conditions(track):
    assert [host(admitted_only="on").status_code for _ in range(2)] == [302, 302]
    assert host(b"other").status_code == 422
    form = OpenForm("organiser", f"/console/files/quiz/{HostedFile.objects.get().pk}/", "description")
    assert form.save(file=SimpleUploadedFile("new.txt", b"other"))
    assert terms.download(making.user("organiser"), track.benchmark, "train.html").getvalue() == b"other"
    assert HostedFile.objects.get().admitted_only


@pytest.mark.parametrize(("content", "words"), [(bytes(2000), "the limit is 1 KiB"), (b"", "empty")])
def test_a_file_that_is_empty_or_past_the_limit_is_refused(track, settings, content, words):
    settings.LIMITS = replace(settings.LIMITS, hosted_bytes=1024)
    assert words in str(host(content).context["form"].errors)
    assert not HostedFile.objects.exists()
