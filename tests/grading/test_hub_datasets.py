import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from grading.hub_datasets import fetch_dataset
from grading.limits import Limits
from leaderboard.cli.main import build_app
from tests.grading.samples import EXAMS, EXAMS_ROWS, exams_set, refusal, saved
from tests.hubs import COMMIT, hub_with


def parquet(rows):
    out = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), out)
    return out.getvalue()


@pytest.fixture(autouse=True)
def _hub(monkeypatch):
    files = {
        "README.md": b"",
        "all/test-00000-of-00002.parquet": parquet(EXAMS_ROWS[:2]),
        "all/test-00001-of-00002.parquet": parquet(EXAMS_ROWS[2:]),
        "all/train-00000-of-00001.parquet": b"",
        "bg/test-00000-of-00001.parquet": parquet(EXAMS_ROWS[:1]),
    }
    with hub_with(files, monkeypatch):
        yield


def test_a_splits_shards_are_joined_and_pinned_to_their_commit(tmp_path):
    assert str(fetch_dataset("a/b/all", tmp_path / "set")) == f"hf://datasets/a/b@{COMMIT}/all"
    assert EXAMS.read_dataset(tmp_path / "set").dataset == exams_set


@pytest.mark.parametrize(
    ("typed", "options", "message"),
    [
        ("a/b", {}, "holds 2 test sets"),
        ("a/b/bg", {"split": "dev"}, "holds no dev set"),
        ("a/c", {}, "no public dataset a/c"),
        ("a/b@other", {}, "at the revision other"),
        ("../b", {}, "is not a dataset's name"),
        ("a/b/bg", {"limits": Limits(dataset_bytes=100)}, "over the limit"),
    ],
)
def test_a_name_that_means_no_one_set_is_refused(tmp_path, typed, options, message):
    assert message in refusal(fetch_dataset, typed, tmp_path / "set", **options)


def test_the_command_scores_on_a_hub_dataset_and_warns_of_answers_that_are_the_keys():
    with saved({row["id"]: row["answerKey"] for row in EXAMS_ROWS}) as path:
        done = CliRunner().invoke(build_app(["score"]), ["score", "exams", "hf://datasets/a/b/all", str(path)])
    assert json.loads(done.stdout)["overall"]["correct"] == 4
    assert COMMIT in done.stderr and "equal the references throughout" in done.stderr
