"""Where torch would run a model on this machine, found by running a sum on the GPU."""

import json
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from grading.problems import Unavailable
from grading.sandbox.jobs import Job, RunLimits
from grading.sandbox.supervision import run_confined


class Device(NamedTuple):
    """If it is the CPU, `fault` says why no GPU could be used."""

    name: str
    fault: str = ""


def own_device() -> Device:
    import torch

    try:
        torch.ones(2, device="cuda").sum().item()
    except (AssertionError, RuntimeError) as error:  # The first comes from a build without CUDA.
        return Device("the CPU", f"torch {torch.__version__} says: {str(error).strip().splitlines()[0]}")
    return Device(f"{torch.cuda.get_device_name()}, with CUDA {torch.version.cuda}")


def sandbox_device() -> Device:
    """Raises `Unavailable` if no sandbox can start, or torch does not load in one."""
    with tempfile.TemporaryDirectory(prefix="proctor-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        job = Job(("python", "-m", __name__, "{output}"), folder, None, folder / "output", RunLimits(seconds=300))
        outcome = run_confined(job)
        if outcome.failure:
            raise Unavailable((outcome.log.strip() or outcome.detail).splitlines()[-1])
        return Device(*json.loads(job.output.read_text()))


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(own_device()))
