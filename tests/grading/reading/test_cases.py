"""Small files made after real tools' output, each scored through the command as its `case.json` says."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from grading.problems import BadInput
from leaderboard.cli.main import build_app

APP = build_app(["score"])
CASES = sorted(Path(__file__).with_name("cases").iterdir())


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_a_file_is_scored_rightly_or_refused_with_its_cause(folder, monkeypatch):
    monkeypatch.chdir(folder)
    case = json.loads(Path("case.json").read_text())
    done = CliRunner().invoke(APP, case["args"])
    if isinstance(done.exception, BadInput):
        assert all(word in str(done.exception) for word in case["refusal_names"])
        if "then" not in case:
            return
        done = CliRunner().invoke(APP, case["args"] + case["then"])
    assert json.loads(done.stdout).items() >= case["expect"].items()
