"""A track whose ingestion program runs participants' code, in the real sandbox."""

import pytest

from grading.problems import BadInput
from grading.scorers.program.ingestion import is_code
from leaderboard.benchmarks.models import Track
from leaderboard.evaluating import programs
from leaderboard.submissions.outcomes import outcome_of
from tests.bundles import _probe, need_sandbox
from tests.leaderboard import making
from tests.leaderboard.console.drafting import act, give_program, save
from tests.leaderboard.console.forms import console_path, read
from tests.programs import INGESTION, model, program, zipped

INPUT = ("questions.txt", b"aaab hidden")
SEARCH = """import os
    print("found", [name for top in ("/app/", "/tmp", "/bundle") for *_, names in os.walk(top) for name in names])
    return text[:4]"""


@pytest.fixture
def track(track, monkeypatch):
    need_sandbox()
    monkeypatch.setattr(programs, "report_sandbox", _probe)
    Track.objects.update(accepts_bundles=True)
    return track


def ingested_by(track, **more):
    given = {"program": program(), "test": ("truth.txt", b"aaaa secret"), "ingestion": INGESTION, "input": INPUT}
    draft = give_program(track, {"key-0": "right"}, **given | more)
    assert draft.state == "scored", draft.problems
    save(draft)
    track.refresh_from_db()


def right(submission):
    submission.refresh_from_db()
    return outcome_of(submission).scores["right"]["value"]


def test_code_sees_no_label_and_shows_nothing_of_hidden_input_though_results_are_taken_too(track):
    ingested_by(track, example=model())
    assert track.edition.settings["expected"] == ["answers.txt"]
    code = making.graded("ann", track, zipped({"mine/model.py": model(SEARCH)["model.py"]}))
    results = making.graded("bob", track, zipped({"answers.txt": "abbb", **model()}))
    assert [(each.kind, right(each)) for each in (code, results)] == [("bundle", 0.75), ("predictions", 0.25)]
    run = code.runs.get()
    assert ("questions.txt" in run.log, "truth.txt" in run.log, run.hidden) == (True, False, True)
    crashed = making.graded("ann", track, zipped(model("raise ValueError(text)")))
    assert [each.message for each in outcome_of(crashed).problems] == ["The model crashed on the hidden questions."]
    assert not any("aaab" in read(each.get_absolute_url(), "ann").root.text for each in (code, crashed))
    assert making.browser_of("ann").get(console_path("program-file", track, 2), {"part": "input"}).status_code == 404


def test_new_labels_keep_the_run_and_new_input_runs_the_code_again_and_public_input_shows_the_log(track):
    ingested_by(track, public=INPUT)
    sent = making.graded("ann", track, zipped(model()))
    assert "I read aaab" in read(sent.get_absolute_url(), "ann").one("pre")
    for number, change, expected in (
        (3, {"test": ("truth.txt", b"aabb")}, (0.75, 1)),
        (4, {"input": ("questions.txt", b"bbbb")}, (0.5, 2)),
    ):
        save(give_program(track, **change))
        making.work()
        act(track, "switch", number)
        assert (right(sent), sent.runs.count()) == expected


def test_a_track_that_takes_only_code_refuses_other_files_for_free(track):
    Track.objects.update(accepts_files=False)
    ingested_by(track)
    with pytest.raises(BadInput, match="takes only code"):
        making.enter("ann", track, b"aaaa")
    with pytest.raises(BadInput, match="leads out of the archive"):
        making.enter("ann", track, zipped({"../model.py": ""}))


@pytest.mark.parametrize(
    ("names", "in_doubt", "expected"),
    [
        (["model.py", "metadata"], False, True),
        (["model.py", "valid.predict"], False, True),
        (["mine/valid.predict", "mine/test.predict", "mine/made_by.py"], False, False),
        (["valid.predict"], True, False),
        (["weights.onnx"], False, True),
        (["other.onnx"], False, False),
        (["other.onnx"], True, True),
    ],
)
def test_code_is_told_from_results_by_its_names(names, in_doubt, expected):
    examples = ["valid.predict", "test.predict"], ["weights.onnx"]
    assert is_code(dict.fromkeys(names, b""), *examples, in_doubt=in_doubt) is expected
