import re

import pytest
from django.utils import timezone

from grading.scorers.expmrc import punkt
from leaderboard.benchmarks.models import Edition
from leaderboard.operations import doctor
from leaderboard.queue.models import Worker
from leaderboard.submissions.models import SandboxReport
from tests.bundles import need_sandbox
from tests.leaderboard import making
from tests.needs import need_models, proctor
from tests.sites import free_port


def statuses(check):
    findings = doctor.examine(check)
    assert all(bool(finding.remedy) == (finding.status != "ok") for finding in findings)
    return [finding.status for finding in findings]


def judged_track(judge):
    rows = making.json_lines([{"question": "Where is the Louvre?", "answer": ["paris"]}])
    return making.track(test=rows, scorer="open-qa", settings={"judge": str(judge)})


def test_a_sound_site_passes(db):
    assert [statuses(check) for check in ("database", "broker", "judge")] == [["ok"]] * 3
    assert statuses("storage") != ["failed"]


def test_a_queue_without_a_worker_fails_only_if_it_has_jobs(track):
    making.enter("ada", track, making.exam_answers(5))
    Worker.objects.create(name="one", queue="judge", seen_at=timezone.now())
    assert statuses("workers") == ["warning", "failed", "ok"]


def test_storage_that_cannot_be_written_fails(own_folders):
    (own_folders / "files").touch()
    assert statuses("storage") == ["failed"]


def test_without_bubblewrap_the_sandbox_has_a_remedy_and_so_has_another_machines(db, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert statuses("sandbox") == ["warning"]
    SandboxReport.objects.create(reason="The sandbox cannot start there.", remedy="Allow user namespaces.")
    assert statuses("sandbox") == ["warning", "warning"]


@pytest.mark.slow
def test_the_device_is_named_and_a_gpu_that_torch_cannot_use_gets_torchs_reason(monkeypatch):
    need_models()
    need_sandbox()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    seen = iter([[], ["/dev/nvidia0"]])
    monkeypatch.setattr(doctor, "gpus", lambda: next(seen))
    judges, bundles = doctor.examine("device")
    assert (judges.status, judges.message) == ("ok", "Judges run on the CPU. No NVIDIA GPU is visible here.")
    assert (bundles.status, "580" in bundles.remedy) == ("warning", True)
    assert re.match(r"Bundles cannot use this machine's GPU: .*(CUDA|NVIDIA)", bundles.message)


def test_a_judge_that_does_not_load_fails(db, tmp_path):
    judged_track(tmp_path / "gone")
    assert statuses("judge") == ["failed"]


@pytest.mark.slow
def test_a_judge_must_have_the_weights_that_its_board_was_pinned_to(db, tiny_judge_folder):
    judged_track(tiny_judge_folder)
    assert statuses("judge") == ["ok"]
    Edition.objects.update(judge_signature="other weights")
    assert statuses("judge") == ["failed"]


def test_punkt_that_cannot_be_fetched_fails_only_if_a_track_needs_it(track, monkeypatch):
    track.versions.update(scorer_name="expmrc")
    monkeypatch.setattr(punkt, "fetch_punkt", lambda: "It could not be downloaded.")
    assert statuses("punkt") == ["warning"]
    Edition.objects.update(settings={"punkt": True})
    assert statuses("punkt") == ["failed"]


def test_mail_is_optional_but_a_server_that_is_named_must_answer(settings):
    assert statuses("mail") == ["warning"]
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    assert statuses("mail") == ["failed"]


def test_with_its_servers_down_the_command_goes_on_shows_no_password_and_exits_1(tmp_path):
    down = f"user:hunter2@127.0.0.1:{free_port()}"
    env = {"PROCTOR_DATA_DIR": str(tmp_path), "DATABASE_URL": f"postgres://{down}/x", "REDIS_URL": f"redis://{down}"}
    done = proctor("doctor", "database", "broker", "workers", env=env)
    assert done.returncode == 1
    assert [line.split()[0] for line in done.stdout.splitlines()[::2]] == ["failed", "failed", "warning"]
    assert "hunter2" not in done.stdout + done.stderr


def test_the_tasks_are_checked_before_there_is_a_site(tmp_path):
    done = proctor("doctor", "tasks", env={"PROCTOR_DATA_DIR": str(tmp_path)})
    assert (done.returncode, "These load: classification" in done.stdout) == (0, True)
