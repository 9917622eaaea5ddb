import json

import pytest
from typer.testing import CliRunner

from leaderboard.cli.main import build_app
from tests.needs import proctor
from tests.tiny_judge import WORDS


@pytest.fixture
def labels(tmp_path):
    rows = [f"what city {n},{a},{b},{a == b}" for n, a in enumerate(WORDS * 2) for b in WORDS]
    (tmp_path / "labels.csv").write_text("\n".join(["question,reference,candidate,label", *rows]))
    return tmp_path / "labels.csv"


def run(*arguments):
    return CliRunner().invoke(build_app(), ["judge", *map(str, arguments)], catch_exceptions=False)


def test_an_audit_prints_tables_or_json_alone(labels, tiny_judge_folder):
    printed = json.loads(run("audit", labels, "--judge", tiny_judge_folder, "--json").stdout)
    assert (printed["agreement"], printed["total"]) == (100, 128)
    tables = run("audit", labels, "--judge", tiny_judge_folder, "--against", labels).stdout
    assert all(row in tables for row in ("| This judge", "| Exact match", "| labels.csv", "| Repeating the question"))


def test_training_says_what_it_left_out(labels, tiny_judge_folder, tmp_path):
    (tmp_path / "test.csv").write_text("question\nWhat city 3?\n")
    options = ("--base", tiny_judge_folder, "--output", tmp_path / "judge", "--exclude", tmp_path / "test.csv")
    done = run("train", labels, *options, "--name", "cities")
    assert "104 to train on, 16 held out, 8 excluded" in done.stderr
    assert "judge:cities|" in done.stdout


def test_bad_labels_exit_2_and_name_the_file(labels):
    labels.write_text("question,reference,candidate,label\nwho,Ann,Bo,perhaps\n")
    done = proctor("judge", "audit", labels, "--judge", labels.parent)
    assert done.returncode == 2
    assert done.stderr.startswith(f'error: {labels}: Line 2: "perhaps" is not a verdict.')
