"""Bundles on a site, run in the real sandbox by the workers' own functions."""

import json
import re
from dataclasses import replace

import pytest

from grading.bundles import hardware, packages
from grading.devices import Device
from grading.sandbox.probe import SandboxStatus
from leaderboard.benchmarks.models import Track
from leaderboard.evaluating import run_records
from leaderboard.evaluating.jobs import running
from leaderboard.queue import leases
from leaderboard.queue.models import Stage
from leaderboard.queue.performing import work_once
from leaderboard.revising.regrading import switch
from leaderboard.submissions import bundles
from leaderboard.submissions.models import Evaluation, Run, Submission
from leaderboard.submissions.outcomes import outcome_of
from leaderboard.submissions.quotas import quota_of
from leaderboard.submissions.runs import forget_test_runs, shown_runs
from tests.bundles import code_bundle, need_sandbox, zip_of
from tests.hubs import hub_serving, pages_of
from tests.indexes import index_with, wheel
from tests.leaderboard import making
from tests.leaderboard.console.forms import read
from tests.needs import need_models
from tests.pages import Page

SCRIPT = """
import json, os, sys, time
text = open(sys.argv[1]).read()
answers = {json.loads(line)["id"]: "A" for line in text.splitlines()}
hidden = "secret" in text
%s
json.dump(answers, open(sys.argv[2], "w"))
"""


def questions(**rows):
    return making.json_lines(making.exam_rows(**{"prefix": "secret"} | rows))


DEV = questions(count=4, prefix="dev")


@pytest.fixture
def track(db):
    need_sandbox()
    rules = {"accepts_files": False, "accepts_bundles": True, "run_memory_mib": 128}
    return making.track(test=questions(), dev=DEV, rules=rules)


@pytest.fixture
def bundle(tmp_path):
    return lambda code="": code_bundle(tmp_path / "bundle.zip", SCRIPT % code).read_bytes()


def outcome(submission):
    return outcome_of(Submission.objects.get(pk=submission.pk))


def quota_used(submission):
    return 5 - quota_of(submission.team, submission.track).left_today


def all_that_is_shown(who, submission):
    addresses = [submission.get_absolute_url(), "/submissions/", submission.track.get_absolute_url()]
    addresses += [f"{addresses[0]}runs/{run.pk}/{what}" for run in submission.runs.all() for what in ("log", "output")]
    replies = [making.browser_of(who).get(address) for address in addresses]
    replies.append(making.api_of(who).get(f"/api/v1/submissions/{submission.pk}"))
    return b"".join(reply.getvalue() for reply in replies).decode()


def limit_time(monkeypatch, seconds):
    def conditions_of(track):
        usual = bundles.conditions_of(track)
        return replace(usual, limits=replace(usual.limits, seconds=seconds))

    monkeypatch.setattr(running, "conditions_of", conditions_of)


def test_a_bundle_runs_on_the_dev_set_and_then_is_ranked(track, bundle, settings):
    code = f"print('labels:', 'answerKey' in text, os.path.exists({str(settings.DATA_DIR)!r}))"
    submission = making.graded("ann", track, bundle(code))
    dev, test = shown_runs(submission)
    assert (dev.log_tail, dev.dev_scores) == ("labels: False False", (("Accuracy", 100),))
    assert test.withheld
    assert submission.runs.last().log == "labels: False False\n"
    board = making.api_of("ann").get(making.api_path(track, "board")).json()
    assert board["entries"][0]["scores"]["accuracy"]["value"] == 100
    assert quota_used(submission) == 1
    assert not list(settings.SCRATCH_DIR.glob("*/bundle"))


@pytest.mark.parametrize(
    ("misdeed", "reason"),
    [
        ("answers[text] = 'A'; answers['secret0'] = text", None),
        ("sys.exit(text)", "The model crashed on the hidden questions."),
        ("answers = {text: text}", "The model wrote no valid predictions for the hidden questions."),
        ("held = b'x' * (200 << 20); time.sleep(9)", "The model ran out of memory on the hidden questions."),
    ],
)
def test_nothing_from_a_hidden_run_reaches_the_submitter_and_it_uses_quota(track, bundle, misdeed, reason):
    submission = making.graded("ann", track, bundle(f"print(text)\nif hidden: {misdeed}"))
    assert [problem.message for problem in outcome(submission).problems] == ([reason] if reason else [])
    assert outcome(submission).answered is None
    shown = all_that_is_shown("ann", submission)
    assert "Question dev1?" in shown
    assert not re.search(r"secret\d|exit code", shown)
    assert "Question secret1?" in all_that_is_shown("organiser", submission)
    assert "Question dev1?" not in all_that_is_shown("bob", submission)
    assert quota_used(submission) == 1


def test_a_loop_gives_the_fixed_reason_for_time(db, bundle, monkeypatch):
    need_sandbox()
    track = making.track(test=questions(), rules={"accepts_files": False, "accepts_bundles": True})
    limit_time(monkeypatch, 0.5)
    submission = making.graded("ann", track, bundle("time.sleep(30)"))
    assert list(map(str, outcome(submission).problems)) == ["The model ran out of time on the hidden questions."]


def test_a_hidden_runs_log_stays_hidden_when_the_track_later_takes_files(track, bundle):
    submission = making.graded("ann", track, bundle("print(text)"))
    Track.objects.update(accepts_files=True)
    assert "secret1" not in all_that_is_shown("ann", submission)
    assert "secret1" in all_that_is_shown("ann", making.graded("ann", track, bundle("print(text)")))


def test_a_crash_on_the_dev_set_is_explained_costs_nothing_and_is_never_graded_later(track, bundle):
    submission = making.graded("ann", track, bundle("1 / 0"))
    assert "ZeroDivisionError" in str(outcome(submission).problems[-1])
    assert (quota_used(submission), submission.runs.count()) == (0, 1)
    assert not making.new_edition(track, questions(key="B")).evaluations.exists()


def test_a_pace_that_cannot_finish_costs_nothing(track, bundle, monkeypatch):
    track = making.track("quiz/long", questions(count=400), dev=DEV, rules={"accepts_bundles": True})
    limit_time(monkeypatch, 20)
    submission = making.graded("ann", track, bundle("time.sleep(len(answers) - 1)"))
    assert "400 test questions would take about" in str(outcome(submission).problems[-1])
    assert (quota_used(submission), submission.runs.count()) == (0, 1)


def test_new_labels_rescore_the_kept_run_and_new_questions_run_the_model_again(track, bundle):
    submission = making.graded("ann", track, bundle())
    runs = list(submission.runs.all())
    relabelled = making.new_edition(track, questions(key="B"), dev=DEV)
    assert relabelled.evaluations.get().stage == Stage.SCORE
    making.work()
    switch(None, relabelled)
    assert (outcome(submission).headline["value"], list(submission.runs.all())) == (0, runs)

    rewritten = making.new_edition(track, questions(prefix="other"), dev=DEV)
    making.work()
    switch(None, rewritten)
    assert outcome(submission).headline["value"] == 100
    assert [run.part for run in submission.runs.all()] == ["dev", "test", "test"]
    assert quota_used(submission) == 1


def test_a_run_on_a_draft_editions_dev_set_is_not_shown_to_the_team(track, bundle):
    submission = making.graded("ann", track, bundle("print(text)"))
    making.new_edition(track, questions(prefix="other"), dev=questions(prefix="draft"))
    making.work()
    assert "draft1" in all_that_is_shown("organiser", submission)
    assert "draft1" not in all_that_is_shown("ann", submission)


@pytest.mark.parametrize(("rules", "named"), [({}, True), ({"needs_approval": True}, False)])
def test_a_file_for_a_sister_track_is_called_so_only_if_anyone_may_see_its_questions(db, rules, named):
    making.track("quiz/sister", questions(), rules=rules)
    address = making.api_path(making.track(), "submissions")
    refusal = making.post_file(making.api_of("ann"), address, making.exam_answers(1, prefix="secret"))
    assert ("Sister" in making.reason(refusal)) == named


def test_a_failure_on_the_same_questions_is_not_run_again(track, bundle):
    submission = making.enter("ann", track, bundle("assert not hidden"))
    edition = making.new_edition(track, questions(key="B"), dev=DEV)
    making.work()
    assert (edition.evaluations.get().state, submission.runs.count()) == ("failed", 2)


@pytest.mark.parametrize(("part", "used"), [("dev", 0), ("test", 1)])
def test_the_log_is_live_and_cancelling_stops_the_model(track, bundle, monkeypatch, part, used):
    monkeypatch.setattr(run_records, "LOOK_EVERY_SECONDS", 0)

    def observing(lease, run=None):
        observer = run_records.observing(lease, run)

        def cancel_once_the_log_is_saved():
            if Run.objects.filter(log="waiting\n").exists():
                leases.cancel(Evaluation.objects.all())
            return observer.cancelled()

        return replace(observer, cancelled=cancel_once_the_log_is_saved)

    monkeypatch.setattr(running, "observing", observing)
    submission = making.graded("ann", track, bundle(f"if hidden == {part == 'test'}: print('waiting'); time.sleep(60)"))
    last = submission.runs.last()
    assert (outcome(submission).status, last.part, last.finished) == ("cancelled", part, False)
    assert quota_used(submission) == used


def test_without_a_sandbox_queued_bundles_wait_and_new_ones_are_refused(track, bundle, monkeypatch):
    submission = making.enter("ann", track, bundle())
    monkeypatch.setattr(bundles, "probe_sandbox", lambda: SandboxStatus("bubblewrap is missing.", "Install it."))
    work_once(Stage.RUN)
    assert (outcome(submission).status, submission.runs.count()) == ("waiting", 0)
    refused = making.post_file(making.api_of("ann"), making.api_path(track, "submissions"), bundle())
    assert refused.status_code == 422
    assert "bubblewrap is missing" in making.reason(refused)


def test_an_organiser_can_have_the_model_run_again(track, bundle):
    submission = making.graded("ann", track, bundle())
    first = submission.runs.last()
    forget_test_runs(submission, track.edition.version)
    submission.evaluations.update(stage=Stage.RUN, state="queued")
    making.work()
    assert submission.runs.last().output_file not in ("", first.output_file)
    assert outcome(submission).status == "scored"


def test_each_track_takes_only_what_it_accepts_within_its_limit(track, bundle, tmp_path):
    def refusal(track, content):
        return making.reason(making.post_file(making.api_of("ann"), making.api_path(track, "submissions"), content))

    assert "only model bundles" in refusal(track, making.exam_answers(1, prefix="secret"))
    assert "only prediction files" in refusal(making.track("quiz/files"), bundle())
    assert "this track has none" in refusal(track, b'model = "a/b"\nparagraphs = "per_choice"')
    Track.objects.update(bundle_mib=1)
    assert "more than 1 MiB" in refusal(
        track, zip_of(tmp_path / "b", {"model.safetensors": bytes(2 << 20)}).read_bytes()
    )
    assert not Submission.objects.exists()
    facts = read(f"{track.get_absolute_url()}submit/", "ann").facts()
    assert "unpack to 1 MiB, and has 120 minutes and 128 MiB" in facts["Takes"]


def test_per_choice_is_accepted_where_the_track_has_paragraphs(track):
    rows = json.loads(json.dumps(making.exam_rows()).replace('"text"', '"para": "Some text.", "text"'))
    track = making.track("quiz/para", making.json_lines(rows), rules={"accepts_bundles": True})
    assert making.enter("ann", track, b'model = "a/b"\nparagraphs = "per_choice"').kind == "bundle"


def send_form(who, track, **fields):
    data = {"name": "A system", "accept_rules": "on"} | fields
    return making.browser_of(who).post(f"{track.get_absolute_url()}submit/", data)


def test_a_bundle_enters_another_track_without_a_second_upload_but_only_for_its_team(track, bundle):
    first = making.enter("ann", track, bundle())
    other = making.track("quiz/other", rules={"accepts_bundles": True})
    assert send_form("bob", other, earlier=first.pk).status_code == 422
    assert send_form("ann", other, earlier=first.pk).status_code == 302
    making.work()
    assert outcome(other.submissions.get()).headline["value"] == 100


def test_a_hub_model_is_entered_by_name_unless_the_operator_forbids_it(track, settings):
    assert "Choose a file" in Page(send_form("ann", track), 422).alerts[0]
    assert "name, such as" in Page(send_form("ann", track, hub_model='a/b"\ncommand = 1'), 422).alerts[0]
    sent = send_form("ann", track, hub_model="https://huggingface.co/a/b@v2")
    assert making.browser_of("ann").get(f"{sent.url}file").getvalue() == b'model = "a/b"\nrevision = "v2"\n'
    settings.HUB_MODELS = False
    making.work()
    assert "does not fetch" in str(outcome(Submission.objects.get()).problems[0])


@pytest.mark.parametrize(
    ("found", "named"),
    [
        (None, "CPU"),
        (Device("NVIDIA T4"), "NVIDIA T4"),
        (Device("the CPU", "The driver is too old."), "CPU, since torch could not use the machine's GPU"),
    ],
)
def test_each_run_names_its_device_even_on_hidden_questions(track, bundle, monkeypatch, caplog, found, named):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(hardware, "gpus", lambda: [found] if found else [])
    monkeypatch.setattr(hardware, "sandbox_device", lambda: found)
    entry = making.graded("ann", track, bundle())
    answer = making.api_of("ann").get(f"/api/v1/submissions/{entry.pk}").json()
    assert [answer["runner"]["Device"], *(run["device"] for run in answer["runs"])] == [named] * 3
    assert read(entry.get_absolute_url(), "ann").all("section .note").count(f"Device: {named}") == 2
    assert ("driver is too old" in caplog.text) == ("since" in named)


def test_an_adapter_keeps_to_the_commit_of_its_base(track, tmp_path, monkeypatch):
    def with_a_script_for_a_runner(*arguments):
        script = SCRIPT % "print(open('model.safetensors').read(), sys.argv[3])"
        return replace(prepare(*arguments), command=("python", "-c", script, "{input}", "{output}"))

    def base(weights, commit):
        config = json.dumps({"architectures": ["LlamaForCausalLM"], "model_type": "llama"}).encode()
        files = {"config.json": config, "tokenizer.json": b"{}", "model.safetensors": weights}
        return pages_of("models", "a/base", files, commit * 40)

    need_models("peft")
    prepare = running.prepare
    monkeypatch.setattr(running, "prepare", with_a_script_for_a_runner)
    monkeypatch.setattr(hardware, "gpus", list)
    config = json.dumps({"peft_type": "LORA", "base_model_name_or_path": "a/base"})
    adapter = zip_of(tmp_path / "a.zip", {"adapter_config.json": config, "adapter_model.safetensors": ""})
    with hub_serving(base(b"first", "1"), monkeypatch) as pages:
        entry = making.graded("ann", track, adapter.read_bytes())
        pages |= base(b"second", "2")
        making.new_edition(track, questions(count=12), dev=DEV)
        making.work()
    assert [run.log for run in entry.runs.all()] == ["first cpu\n"] * 3
    assert read(entry.get_absolute_url(), "ann").facts()["Base's revision"] == "1" * 40


def test_a_run_stored_before_devices_and_thinking_is_scored_again_and_not_run_again(track, bundle):
    entry = making.graded("ann", track, bundle())
    entry.runs.update(kind="checkpoint", device="", settings={"head": "causal", "chat_template": True})
    before = list(entry.runs.values())
    corrected = making.new_edition(track, questions(key="B"), dev=DEV)
    making.work()
    assert entry.evaluations.get(edition=corrected).state == "scored"
    assert list(entry.runs.values()) == before
    assert not re.search("Device|thinking", making.browser_of("ann").get(entry.get_absolute_url()).text)


def test_a_bundles_packages_are_recorded_and_kept_to_and_a_missing_one_is_free(track, tmp_path, monkeypatch):
    def needing(text):
        code = SCRIPT % "import oracle; assert oracle.__file__.startswith('/packages/')"
        return code_bundle(tmp_path / "b.zip", code, **{"requirements.txt": text}).read_bytes()

    monkeypatch.setattr(packages, "FRESH_SECONDS", 0)
    with index_with(wheel("oracle"), monkeypatch) as index:
        failed = making.graded("ann", track, needing("orcale"))
        assert "no wheel of orcale" in outcome(failed).problems[0].message
        assert quota_used(failed) == 0
        entry = making.graded("ann", track, needing("oracle"))
        assert outcome(entry).status == "scored"
        index.files |= wheel("oracle", "2")
        making.new_edition(track, questions(count=12), dev=DEV)
        making.work()
    assert [run.settings for run in entry.runs.all()] == [{"packages": ["oracle==1"]}] * 3
    assert read(entry.get_absolute_url(), "ann").facts()["Packages"] == "oracle==1"
