"""Plug-ins on a site: one whose total is no mean, and one that breaks its contract."""

import json
import math

import pytest

from grading.bundles.plans import Terms, check_bundle
from grading.bundles.questions import task_of
from grading.bundles.starters import checkpoint_starter
from grading.datasets import Dataset
from grading.problems import BrokenScorer, Unavailable
from grading.scorers import get_scorer
from grading.scorers.base import Metric
from leaderboard.benchmarks.models import Edition
from leaderboard.operations.doctor import examine
from leaderboard.submissions.quotas import quota_of
from tests.bundles import zip_of
from tests.leaderboard import making
from tests.leaderboard.console.drafting import correct, report, upload
from tests.needs import ROOT, need_models
from tests.plugins import installed
from tests.scorers import CLASSES, Faulty, Lists
from tests.sites import new_site

TWO = b"id,question,answer\na,One?,x\nb,Two?,y\n"
SHARE = Faulty.declared[0]


@pytest.fixture
def classes(tmp_path):
    with installed(tmp_path, "tests.scorers:Classes"):
        yield


@pytest.fixture
def faulty(db, tmp_path):
    with installed(tmp_path, "tests.scorers:Faulty"):
        yield


def test_macro_f1_ranks_above_accuracy_with_intervals_tests_and_slices(db, classes, client):
    true = ["yes"] * 160 + ["no"] * 20 + ["maybe"] * 20
    rows = ({"id": n, "question": "?", "answer": each, "topic": "AB"[n % 2]} for n, each in enumerate(true))
    track = making.track(test=making.json_lines(rows), scorer="classes", labels_public=True)
    always, fair = (
        making.graded(name, track, json.dumps(dict(enumerate(said))).encode(), name)
        for name, said in (("always", ["yes"] * 199), ("fair", [CLASSES[1]] * 60 + true[60:]))
    )
    first, second = client.get(making.api_path(track, "board")).json()["entries"]
    assert (first["name"], first["rank_range"], first["scores"]["accuracy"]["value"]) == ("fair", [1, 1], 70)
    total = second["scores"]["macro_f1"]
    assert total["low"] < total["value"] == pytest.approx(100 * 320 / 359 / 3)
    gaps = client.get(making.api_path(track, "board/compare"), {"first": always.pk, "second": fair.pk}).json()
    assert [gap["winner"] for gap in (gaps["metrics"]["macro_f1"], *gaps["slices"]["topic"].values())] == ["second"] * 3
    assert making.browser_of("fair").get(f"{fair.get_absolute_url()}errors/").context["wrong"] == 60
    assert client.get(f"{track.get_absolute_url()}entries/{fair.pk}/").context["profile"].slices


def test_a_plugins_runner_and_doctors_check_are_used(classes, tmp_path):
    need_models()
    files = {"config.json": '{"architectures": ["GPT2LMHeadModel"]}', "model.safetensors": "", "tokenizer.json": ""}
    plan = check_bundle(zip_of(tmp_path / "b", files), Terms(task_of("classes", Dataset(()))))
    assert (plan.settings["head"], plan.settings["max_answer_tokens"]) == ("causal", 1)
    assert checkpoint_starter("classes")["bundle.toml"].endswith(b"# max_length = 64\n")
    with new_site(tmp_path / "site", env={"PYTHONPATH": f"{tmp_path}:{ROOT}"}) as site:
        assert site.run("doctor", "lexicon").split() == ["ok", "lexicon", "It", "serves", "0."]


@pytest.mark.parametrize(
    ("returned", "message", "logged"),
    [
        ({"share": [1, 35.0]}, "must be from 0 to 1", 'Item "b" got 35'),
        ({"share": [math.nan, 1]}, "must be from 0 to 1", 'Item "a" got nan'),
        ({"share": [1]}, "one number for each item", ""),
        ({"other": [1, 1]}, "one number for each item", ""),
        (None, "one number for each item", ""),
    ],
)
def test_a_wrong_value_fails_once_names_the_scorer_and_is_free(faulty, monkeypatch, caplog, returned, message, logged):
    monkeypatch.setattr(Faulty, "returned", returned)
    track = making.track(test=TWO, scorer="faulty")
    submission = making.graded("a", track, b'{"a": "x"}')
    job = submission.evaluations.get()
    assert (job.state, job.attempts, quota_of(submission.team, track).left_today) == ("failed", 1, 5)
    (told,) = map(str, job.problem_list)
    assert told.startswith('The scorer "faulty"') and message in told
    assert "Item" not in told and logged in caplog.text


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ((), "one Metric or more"),
        (SHARE, "a list of one Metric"),
        ((Metric("judged", "Judged", "binary", judged=True),), "a score that is not judged"),
        ((Metric("judged", "Judged", "binary", judged=True), SHARE), "must then name a model"),
        ((SHARE, SHARE), "a key of its own"),
        ((Metric("length", "Length", "note"), SHARE), "cannot be a note"),
        ((Metric("share", "Share", "percent"),), "must be one of"),
    ],
)
def test_wrong_declarations_make_no_edition(faulty, monkeypatch, declared, message):
    monkeypatch.setattr(Faulty, "declared", declared)
    with pytest.raises(BrokenScorer, match=message):
        making.track(test=TWO, scorer="faulty")


def test_an_organiser_is_told_of_them_in_the_drafts_report(faulty, track, monkeypatch):
    monkeypatch.setattr(Faulty, "declared", ())
    assert "its author must mend" in report(upload(track, TWO, scorer="faulty")).alerts[0]


def test_a_stored_edition_with_only_a_judged_metric_has_its_pages(track, client):
    Edition.objects.update(declared_metrics=[{"key": "bem", "label": "BEM", "kind": "binary", "judged": True}])
    assert [client.get(path).status_code for path in ("/", track.get_absolute_url())] == [200, 200]


@pytest.mark.parametrize(
    ("metric", "returned", "message"),
    [
        (Metric("share", "Share", "binary"), [0.5, 1], "must get 0 or 1"),
        (Metric("share", "Share", "graded", formula=lambda sums: sums.mean() / 2), [[0, 1], [1, 0]], "the last axis"),
    ],
)
def test_a_value_that_does_not_suit_its_metric_is_named(faulty, monkeypatch, metric, returned, message):
    monkeypatch.setattr(Faulty, "declared", (metric,))
    monkeypatch.setattr(Faulty, "returned", {"share": returned})
    job = making.graded("a", making.track(test=TWO, scorer="faulty"), b'{"a": "x", "b": "y"}').evaluations.get()
    assert (job.attempts, message in str(job.problem_list[0])) == (1, True)


@pytest.mark.parametrize(
    ("target", "reason"), [("tests.nowhere:Task", "ModuleNotFoundError"), ("tests.scorers:CLASSES", "not a Scorer")]
)
def test_a_plug_in_that_does_not_load_is_named_by_the_doctor_and_stops_nothing_else(track, tmp_path, target, reason):
    with installed(tmp_path, target):
        assert making.graded("ada", track, making.exam_answers(5)).evaluations.get().state == "scored"
        failed, _ = examine("tasks")
        assert (failed.status, reason in failed.message) == ("failed", True)
        with pytest.raises(Unavailable, match="does not load"):
            get_scorer("plugin")


def test_a_label_that_is_a_list_can_be_corrected_if_its_task_can_write_it(db, tmp_path, monkeypatch):
    rows = b"id,question,answer\na,One?,x; y\nb,Two?,z\n"
    with installed(tmp_path, "tests.scorers:Lists"):
        track = making.track(test=rows, scorer="lists")
        draft = correct(track, "a", {"label-answer-1": "x", "label-answer-2": "w", "label-answer-3": ""})
        assert [each["label"] for each in draft.report["relabelled"]] == [["x", "w"]]
        monkeypatch.delattr(Lists, "write_answer")
        refused = upload(track, rows + b"c,Three?,v\n", scorer="lists")
        assert (refused.state, "needs write_answer()" in str(refused.problems)) == ("failed", True)
