"""Importing a Codabench bundle, and entering it. The programs run in the real sandbox."""

from copy import copy
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from grading.problems import BadInput
from leaderboard.benchmarks.giveaways import given_away
from leaderboard.benchmarks.models import Benchmark, Track
from leaderboard.catalogue.applying import apply_folder, trials
from leaderboard.catalogue.file.unpacking import write_folder
from leaderboard.catalogue.file.writing import zipped as pulled
from leaderboard.cli.commands import applying, importing
from leaderboard.evaluating import programs
from leaderboard.evaluating.models import ProgramLog
from tests.bundles import _probe, need_sandbox
from tests.codabench import as_folder, bundle
from tests.leaderboard import making
from tests.leaderboard.console.forms import read
from tests.programs import model, zipped


@pytest.fixture(autouse=True)
def sandbox(db, monkeypatch):
    need_sandbox()
    monkeypatch.setattr(programs, "report_sandbox", _probe)
    monkeypatch.setattr(trials, "probe_sandbox", _probe)


def scores(who, files, phase):
    api, path = making.api_of(who), f"/api/v1/benchmarks/letters/tracks/main/submissions?phase={phase}"
    sent = api.post(path, {"file": SimpleUploadedFile("s.zip", zipped(files)), "name": who, "accept_rules": True})
    making.work()
    found = api.get(f"/api/v1/submissions/{sent.json()['id']}").json()
    return {key: each["value"] for key, each in found["scores"].items()}


def test_a_bundle_from_the_console_scores_code_and_results_and_survives_a_pull(tmp_path):
    making.user("organiser", is_organiser=True)
    browser, sent = making.browser_of("organiser"), SimpleUploadedFile("bundle.zip", zipped(bundle()))
    plan = browser.post(reverse("console:codabench"), {"file": sent, "slug": "letters"}).url
    making.work()
    page = read(plan)
    assert page.all("#left-out li")[1] == 'mystery ("7").'
    assert not Benchmark.objects.exists()
    assert any(each.startswith("The program writes no per-item scores") for each in page.all(".banner.warning"))
    browser.post(plan)
    making.work()

    assert "model.py" in read("/benchmarks/letters/main/submit/", "ann").all("pre")
    assert scores("ann", model(), "practice") == {"both": 1.75, "right": 0.75}
    assert scores("bob", {"answers.txt": "aabb"}, "practice") == {"both": 2.5, "right": 0.5}
    assert scores("organiser", model(), "final") == {"both": 3.25, "right": 0.25}
    assert [each.edition.hides_runs for each in Track.objects.all()] == [False, True]
    board = making.api_of("ann").get("/api/v1/benchmarks/letters/tracks/main/board").json()
    assert [each["name"] for each in board["entries"]] == ["ann", "bob"]
    assert ProgramLog.objects.get(evaluation__submission__system__name="ann").finding == "wrong is 1."

    write_folder(pulled(Benchmark.objects.get()), tmp_path / "pulled", overwrite=False)
    assert apply_folder(tmp_path / "pulled", dry_run=True).changes == []
    edition = Track.objects.first().edition
    shown = copy(edition)
    shown.score_metrics = (replace(edition.ranked_by, key="wrong", label="Wrong"),)
    assert "Only organisers saw Wrong" in given_away(shown)["hidden_scores"]


def test_a_track_opens_with_a_failing_sample_or_none_and_the_command_replaces_nothing_unasked(
    tmp_path, monkeypatch, capsys
):
    for module in (applying, importing):
        monkeypatch.setattr(module, "open_site", lambda: None)
    files = bundle(("tasks: [0, 1], path", "tasks: [1], path"), files={"solution/model.py": "import absent"})
    source = as_folder(files, tmp_path / "bundle")
    importing.import_codabench(source, "letters", (), tmp_path / "kept", dry_run=False, yes=False)
    assert "It imports absent" in capsys.readouterr().err
    assert (tmp_path / "kept/benchmark.toml").is_file()
    assert scores("ann", model(), "practice")["right"] == 0.75

    as_folder(bundle(("title: Letters", "title: Other"), ("path: solution", "path: gone")), source)
    with pytest.raises(BadInput, match="--yes"):
        importing.import_codabench(source, "letters", (), None, dry_run=False, yes=False)
    assert Benchmark.objects.get().title == "Letters <b>"
