"""Each greedy bundle here stops by itself soon after its limit, so that a broken guard cannot hurt the machine."""

import pickle
import subprocess
import sys
import time
from contextlib import nullcontext

import pytest

from grading.limits import MIB
from grading.sandbox import supervision
from grading.sandbox.cgroups import own_cgroup
from grading.sandbox.jobs import Cancelled, Failure, Observer
from grading.sandbox.logs import KEPT_CHARACTERS, Decoder, Log
from tests.needs import ROOT

DAEMON = """
if os.fork() == 0:
    os.setsid()
    time.sleep(60)
    os._exit(0)
print('forked', end='')
"""


@pytest.fixture(params=["as this machine allows", "watched"])
def either_memory_limit(request, monkeypatch):
    if request.param == "watched":
        monkeypatch.setattr(supervision, "memory_cgroup", lambda _: nullcontext())


def test_a_loop_is_stopped_at_the_time_limit(run, survivors):
    outcome = run("end = time.time() + 30\nwhile time.time() < end: pass", seconds=0.5)
    assert outcome.failure == Failure.TIME
    assert not survivors()


def test_a_daemon_dies_when_the_command_ends(run, survivors):
    outcome = run(DAEMON + "open(OUTPUT, 'w')")
    assert (outcome.failure, outcome.log) == (None, "forked")
    assert not survivors()


def test_cancelling_ends_the_whole_tree(run, survivors):
    with pytest.raises(Cancelled):
        run(DAEMON + "time.sleep(60)", Observer(cancelled=lambda: len(survivors()) == 2))
    assert not survivors()


def test_the_tree_dies_with_a_worker_that_is_killed(run, job_for, survivors):
    worker = """import pickle, sys
from grading.sandbox.supervision import Observer, run_confined
run_confined(pickle.load(sys.stdin.buffer), Observer(log=lambda text: print(text, flush=True)))"""
    with subprocess.Popen([sys.executable, "-c", worker], cwd=ROOT, stdin=-1, stdout=-1) as process:
        process.stdin.write(pickle.dumps(job_for(DAEMON + "time.sleep(60)")))
        process.stdin.close()
        assert process.stdout.readline() == b"forked\n"
        assert len(survivors()) == 2
        process.kill()
    deadline = time.monotonic() + 20
    while survivors() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not survivors()
    run("pass")
    own = own_cgroup()
    assert not own or not list(own.folder.glob(f"proctor-run-{process.pid}-*"))


def test_forking_stops_at_the_process_limit(run, survivors):
    code = """
        for made in range(40):
            try:
                if os.fork() == 0:
                    time.sleep(30)
                    os._exit(0)
            except BlockingIOError:
                break
        print(made)
    """
    # The command and the sandbox's first process are the other two.
    assert run(code, processes=12).log == "10\n"
    assert not survivors()


@pytest.mark.parametrize(
    "greed",
    [
        "held = b'x' * (160 << 20)",
        "os.fork(); os.fork(); held = b'x' * (40 << 20)",
        "import mmap; held = mmap.mmap(-1, 160 << 20); [held.write(b'x' * (1 << 20)) for _ in range(160)]",
        "held = open('/dev/shm/big', 'wb'); [held.write(b'x' * (1 << 20)) for _ in range(160)]",
    ],
)
def test_filling_memory_ends_the_run(run, either_memory_limit, greed):
    assert run(f"{greed}; time.sleep(20)", memory_bytes=96 * MIB, disk_bytes=200 * MIB).failure == Failure.MEMORY


def test_memory_that_forks_share_counts_once(run, either_memory_limit):
    code = "held = b'x' * (40 << 20); os.fork(); os.fork(); time.sleep(0.3); open(OUTPUT, 'w')"
    assert run(code, memory_bytes=96 * MIB).failure is None


@pytest.mark.parametrize("folder", ["/tmp", "/dev/shm"])
def test_many_files_cannot_pass_the_disk_limit_together(run, folder):
    outcome = run(f"for n in range(32): open(f'{folder}/{{n}}', 'wb').write(bytes(1 << 20)); print(n + 1)")
    assert outcome.failure == Failure.CRASH
    assert "No space left on device" in outcome.log
    assert "\n9\n" not in outcome.log


def test_an_output_past_its_limit_is_refused_even_if_sparse(run, tmp_path):
    outcome = run("open(OUTPUT, 'w').truncate(64 << 20)", output_bytes=MIB)
    assert (outcome.failure, outcome.detail) == (Failure.BAD_OUTPUT, "Its output is larger than 1 MiB.")
    assert not (tmp_path / "output").exists()


def test_a_long_log_keeps_its_start_and_the_crash_at_its_end(run):
    outcome = run("print('first'); print('x' * 3_000_000); 1 / 0")
    assert (outcome.failure, outcome.detail) == (Failure.CRASH, "It ended with exit code 1.")
    assert outcome.log.startswith("first\n")
    assert outcome.log.endswith("ZeroDivisionError: division by zero\n")
    assert len(outcome.log) < KEPT_CHARACTERS + 100


def test_a_log_is_plain_text_wherever_its_bytes_are_cut():
    decoder, log = Decoder(), Log()
    for chunk in (b"\x1b[31m\xe4\xb8", b"\xad\x00\xff\r50%\r\n"):
        log.add(decoder.decode(chunk))
    assert str(log) == "中\ufffd\n50%\n"
