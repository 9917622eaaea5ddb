"""The client's commands, with the real API behind them in this process."""

import json
import subprocess
import sys
from functools import partial
from io import BytesIO
from types import SimpleNamespace

import httpx
import pytest
from django.test import Client

from leaderboard import files
from leaderboard.accounts.tokens import create_token
from leaderboard.benchmarks.hosting import put_file
from leaderboard.benchmarks.organising import change_benchmark
from leaderboard.cli.client import connection, sending
from leaderboard.cli.main import main
from leaderboard.submissions.models import Submission
from tests.leaderboard import making
from tests.leaderboard.making import exam_answers, exam_rows, json_lines
from tests.needs import ROOT
from tests.pages import Page


def pass_to_site(request):
    content_type = request.headers.get("Content-Type", "")
    path = request.url.raw_path.decode()
    response = Client().generic(request.method, path, request.content, content_type, headers=dict(request.headers))
    return httpx.Response(response.status_code, headers=dict(response.headers), content=response.getvalue())


@pytest.fixture
def network():
    return SimpleNamespace(carry=pass_to_site)


@pytest.fixture
def proctor(db, monkeypatch, capsys, tmp_path, network):
    transport = httpx.MockTransport(lambda request: network.carry(request))
    monkeypatch.setattr(httpx, "Client", partial(httpx.Client, transport=transport))
    monkeypatch.setattr(connection, "PAUSES", (0, 0))
    monkeypatch.setattr(sending, "sleep", lambda seconds: making.work())
    monkeypatch.setenv("PROCTOR_URL", "http://testserver/")
    monkeypatch.setenv("PROCTOR_TOKEN", create_token(making.user("ada"), "test"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my-model.json").write_bytes(exam_answers(7))

    def run(line):
        monkeypatch.setattr(sys, "argv", ["proctor", *line.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=ended.value.code, out=out, err=err)

    return run


def test_entry_fields_are_checked_before_the_upload_and_go_to_the_tracks_that_ask_them(proctor, track):
    size = {"key": "size", "label": "Parameters", "type": "number", "required": True}
    making.track("quiz/open", rules={"entry_fields": [size]})
    for declared in ("", "--declare size=big", "--declare size", "--declare size=7B --declare sise=1"):
        done = proctor(f"submit my-model.json --to quiz/main --to quiz/open {declared}")
        assert (done.code, Submission.objects.count()) == (2, 0), declared
    assert "size=NUMBER (required)" in proctor("tracks quiz/open").out
    assert proctor("submit my-model.json --to quiz/main --to quiz/open --declare size=7B").code == 0
    stored = dict(Submission.objects.values_list("track__slug", "system__field_values"))
    assert stored == {"main": {}, "open": {"size": 7_000_000_000}}


def test_a_hosted_file_is_saved_once_the_rules_are_accepted_and_only_if_it_is_whole(proctor, track, tmp_path):
    change_benchmark(making.user("organiser"), track.benchmark, {"rules": "Do not share."})
    hosted = put_file(None, track.benchmark, "données#1.zip", tmp_path / "my-model.json")
    assert hosted.sha256 in proctor("files quiz").out
    refused = proctor("files quiz données#1.zip")
    assert (refused.code, "Do not share." in refused.err, track.benchmark.acceptances.count()) == (2, True, 0)
    assert proctor("files quiz données#1.zip --accept-rules").code == 0
    assert (tmp_path / "données#1.zip").read_bytes() == exam_answers(7)
    files.save(hosted.file, BytesIO(exam_answers(6)))
    assert proctor("files quiz données#1.zip -o again").code == 2
    assert not list(tmp_path.glob("*again*"))


def test_submitting_names_the_rules_and_ends_with_scores_and_a_rank(proctor, track):
    making.graded("bo", track, exam_answers(9))
    done = proctor("submit my-model.json --to quiz/main --wait")
    assert done.code == 0
    assert "accept the rules at http://testserver/benchmarks/quiz/" in done.err
    assert all(part in done.out for part in ("my-model in quiz/main: scored", "70.000", "Rank 2"))
    assert proctor("status").out.splitlines()[1].split()[1:] == ["quiz/main", "my-model", "scored", "70.000", "2"]


def test_json_has_a_line_for_each_track_and_a_refusal_stops_no_other(proctor, track):
    making.track("quiz/other", json_lines(exam_rows(prefix="z")))
    done = proctor("submit my-model.json --to quiz/other --to quiz/main --to quiz/main --wait --json --private")
    refused, scored = map(json.loads, done.out.splitlines())
    assert (done.code, refused["track"], refused["ok"]) == (2, "quiz/other", False)
    assert (scored["status"], scored["rank"], Submission.objects.get().visibility) == ("scored", None, "private")


@pytest.mark.parametrize("failure", [httpx.ReadError("reset"), httpx.Response(502)])
def test_an_upload_whose_answer_is_lost_is_retried_and_counts_once(proctor, network, failure):
    making.track(rules={"daily_quota": 1})
    posts = []

    def lose_first_answer(request):
        response = pass_to_site(request)
        if request.method == "POST":
            posts.append(response.status_code)
            if len(posts) == 1 and isinstance(failure, Exception):
                raise failure
            if len(posts) == 1:
                return failure
        return response

    network.carry = lose_first_answer
    assert proctor("submit my-model.json --to quiz/main").code == 0
    assert (posts, Submission.objects.count()) == ([202, 202], 1)


def test_when_retries_run_out_the_key_to_go_on_with_is_given(proctor, network):
    making.track(rules={"daily_quota": 1})

    def lose_every_answer(request):
        response = pass_to_site(request)
        return httpx.Response(504) if request.method == "POST" else response

    network.carry = lose_every_answer
    key = proctor("submit my-model.json --to quiz/main").err.split()[-1]
    network.carry = pass_to_site
    assert "used up" in proctor("submit my-model.json --to quiz/main").err
    assert str(Submission.objects.get().pk) in proctor(f"submit my-model.json --to quiz/main --key {key}").out


def test_a_job_that_waits_is_reported_with_its_reason_and_scores_so_far(proctor, tmp_path):
    rows = json_lines([{"question": "France", "answer": ["paris"]}])
    making.track(test=rows, scorer="open-qa", settings={"judge": str(tmp_path / "absent")})
    (tmp_path / "qa.json").write_text('{"France": "Paris"}')
    done = proctor("submit qa.json --to quiz/main --wait")
    assert (done.code, "waiting" in done.out, "exact_match  100.000" in done.out) == (0, True, True)
    assert "warning: " in done.err


def test_the_exit_code_tells_how_a_wait_ended(proctor, track, settings, tmp_path):
    assert proctor("submit my-model.json --to quiz/main --wait --timeout 0").code == 1
    id = Submission.objects.get().pk
    assert "cancelled" in proctor(f"cancel {id}").out
    assert (proctor(f"status {id}").code, proctor(f"status {id} --wait").code) == (0, 1)

    settings.CHECK_IN_REQUEST_BYTES = 1
    (tmp_path / "cut.json").write_bytes(exam_answers(7)[:-9])
    failed = proctor("submit cut.json --to quiz/main --wait")
    assert (failed.code, "failed" in failed.out, "error: " in failed.err) == (2, True, True)


def test_the_example_passes_the_check_and_the_dev_set_is_scored(proctor, settings, tmp_path):
    making.track(dev=json_lines(exam_rows(4, prefix="d")))
    settings.CHECK_WAIT_SECONDS = 0
    example = proctor("download quiz/main example").out.strip()
    assert "exists" in proctor("download quiz/main example").err
    assert json.loads(proctor(f"check {example} --to quiz/main --json").out)["answered"] == 10

    (tmp_path / "dev.json").write_bytes(exam_answers(3, count=4, prefix="d"))
    assert proctor("check dev.json --to quiz/main").code == 2
    assert "75.000" in proctor("check dev.json --to quiz/main --dev").out
    assert not Submission.objects.exists()


def test_a_rivals_name_cannot_steer_the_terminal(proctor, track, monkeypatch):
    making.graded("bo", track, exam_answers(9), "\x1b[2J[bold]Owl\u202e")
    monkeypatch.delenv("PROCTOR_TOKEN")
    assert proctor("board quiz/main").out.splitlines()[1].split() == ["1", "[2J[bold]Owl", "bo", "90.000"]
    assert "quiz/main" in proctor("tracks").out
    assert "5 in 24 hours" in proctor("tracks quiz/main").out


@pytest.mark.parametrize(
    ("line", "env", "cause"),
    [
        ("submit absent.json --to quiz/main", {}, "No such file"),
        ("submit . --to quiz/main", {}, "is a folder"),
        ("submit my-model.json --to quiz", {}, "not a track"),
        ("submit my-model.json --to quiz/main --to quiz/typo", {}, "no track quiz/typo"),
        ("submit my-model.json --to quiz/main --to quiz/cross", {}, "needs --source-language"),
        ("submit my-model.json --to quiz/main --paper-url javascript:x", {}, "valid URL"),
        ("submit my-model.json --to quiz/main", {"PROCTOR_TOKEN": ""}, "/accounts/tokens/"),
        ("check my-model.json --to quiz/main", {"PROCTOR_TOKEN": "“quoted”"}, "/accounts/tokens/"),
        ("status", {"PROCTOR_TOKEN": "revoked"}, "does not know this PROCTOR_TOKEN"),
        ("board quiz/main", {"PROCTOR_URL": "testserver"}, "must start with"),
        ("board quiz/main", {"PROCTOR_URL": "http://testserver/elsewhere"}, "Check PROCTOR_URL"),
        ("download quiz/main -o absent/file", {}, "cannot be written"),
    ],
)
def test_bad_input_exits_2_with_its_cause_and_spends_nothing(proctor, track, monkeypatch, line, env, cause):
    making.track("quiz/cross", settings={"cross_lingual": True})
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    done = proctor(line)
    assert (done.code, done.out, Submission.objects.count()) == (2, "", 0)
    assert cause in done.err


def test_the_command_starts_without_httpx_and_the_client_without_django():
    code = (
        "import sys, leaderboard.cli.main as cli; cli.build_app(); assert 'httpx' not in sys.modules;"
        "import leaderboard.cli.client.sending; assert not {'django', 'torch', 'numpy'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_an_empty_ranking_says_that_other_source_languages_have_their_own(proctor, client):
    track = making.track(settings={"cross_lingual": True})
    making.graded("bo", track, exam_answers(9), cohort="bg")
    assert "ranking for --source-language none" in proctor("board quiz/main").out
    page = Page(client.get(track.get_absolute_url(), {"source_language": "it"}))
    assert "for this source language. Choose another" in page.one(".empty")
