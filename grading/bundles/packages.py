"""The packages of a bundle or a scoring program: fetched by the worker, installed in a sandbox, and kept for others."""

import fcntl
import hashlib
import importlib.metadata
import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from grading.bundles import index
from grading.bundles.archives import open_entries
from grading.bundles.contents import share, unpack
from grading.bundles.requirements import REQUIREMENTS
from grading.caches import cache_folder
from grading.limits import DEFAULT_LIMITS, GIB
from grading.problems import BadInput, error
from grading.sandbox.jobs import UNOBSERVED, Job, Observer, RunLimits
from grading.sandbox.supervision import run_confined, run_unconfined

KEPT_SETS = 12
FRESH_SECONDS = 24 * 3600
"""For so long, the same requirements get the same versions without asking the index."""
_MOST_FILES = 200_000
# Compiled now, since a run cannot write bytecode. Unchecked bytecode stays valid when its files are copied.
_COMPILE = """import compileall, py_compile, sys
compileall.compile_dir(sys.argv[1], quiet=2, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)"""


@dataclass(frozen=True)
class Supply:
    """Where this machine keeps packages, whether it fetches any, and the most that one set may unpack to."""

    cache: Path = field(default_factory=lambda: cache_folder("packages"))
    allowed: bool = True
    limit: int = 2 * GIB

    def require(self) -> None:
        if not self.allowed:
            advice = "Put their wheels in wheels/, or remove the file if the site's Python has all that you need."
            raise BadInput(error(f"This site does not fetch packages. {advice}", f"in {REQUIREMENTS}"))


def pinned(requirements: Sequence[str], supply: Supply, observer: Observer = UNOBSERVED) -> tuple[str, ...]:
    """NAME==VERSION for each package that the requirements need, directly or not."""
    if not requirements:
        return ()
    supply.require()
    note = supply.cache / f"{_key(requirements)}.json"
    with suppress(OSError, ValueError):
        if time.time() - note.stat().st_mtime < FRESH_SECONDS:
            return tuple(json.loads(note.read_bytes()))
    with _workspace(supply) as folder:
        pins = index.resolve(requirements, folder, supply.limit, observer)
        (folder / "pins").write_text(json.dumps(pins))
        (folder / "pins").replace(note)
    return pins


@contextmanager
def installed(
    pins: Sequence[str],
    supply: Supply,
    observer: Observer = UNOBSERVED,
    private: tuple[Path, ...] = (),
    *,
    confined: bool = True,
) -> Iterator[Path | None]:
    """A folder for `Job.packages` with those that this Python lacks, if any. It stays while the block lasts."""
    if not (lacking := [pin for pin in pins if not _is_present(pin)]):
        yield None
        return
    place = supply.cache / _key([*lacking, str(supply.limit)])
    supply.cache.mkdir(parents=True, exist_ok=True)
    with place.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        if not place.exists():
            supply.require()
            with _workspace(supply) as folder:
                index.download(lacking, folder, supply.limit, observer)
                made = _install(folder, supply.limit, observer, private, confined)
                # Another worker may have been quicker.
                with suppress(OSError):
                    made.rename(place)
        os.utime(place)
        _make_room(supply.cache)
        yield place


def _install(folder: Path, limit: int, observer: Observer, private: tuple[Path, ...], confined: bool) -> Path:
    size = 0
    for wheel in (folder / "wheels").iterdir():
        with open_entries(wheel) as entries:
            size += sum(entry.size for entry in entries)
    if size > limit:
        raise index.too_large(limit)
    share(folder)
    # Bytecode, and the rounding of small files up to a page, come on top.
    room = 2 * size + GIB // 4
    limits = RunLimits(index.SECONDS, memory_bytes=room + GIB, disk_bytes=room, output_bytes=room)
    command = ("python", "-I", "-c", _COMPILE, "{output}")
    job = Job(command, folder, None, folder / "made.tar", limits, wheels=True, private=private, gathers="packages")
    outcome = (run_confined if confined else run_unconfined)(job, observer)
    if outcome.failure:
        last = outcome.log.strip().rpartition("\n")[2][-300:]
        raise BadInput(error(f"The packages could not be installed. {outcome.detail} {last}", f"in {REQUIREMENTS}"))
    unpack(job.output, folder / "made", replace(DEFAULT_LIMITS, bundle_bytes=room, bundle_files=_MOST_FILES), observer)
    return folder / "made"


def _is_present(pin: str) -> bool:
    name, _, version = pin.partition("==")
    with suppress(importlib.metadata.PackageNotFoundError):
        return importlib.metadata.version(name) == version
    return False


def _key(names: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps([sys.version, os.uname().machine, sorted(names)]).encode()).hexdigest()[:32]


@contextmanager
def _workspace(supply: Supply) -> Iterator[Path]:
    supply.cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=supply.cache, suffix=".part") as folder:
        yield Path(folder)


def _make_room(cache: Path) -> None:
    """Keeps the sets that were used last and any that is in use, and drops what a killed worker left."""
    with suppress(FileNotFoundError):
        newest = sorted(cache.iterdir(), key=lambda path: -path.stat().st_mtime)
        for path in [each for each in newest if not each.suffix][KEPT_SETS:]:
            with suppress(BlockingIOError), path.with_suffix(".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # Moved first, so that half a set is never taken for a whole one.
                shutil.rmtree(path.rename(tempfile.mkdtemp(dir=cache, suffix=".part")), ignore_errors=True)
        for path in newest:
            if path.suffix in (".part", ".json") and time.time() - path.stat().st_mtime > FRESH_SECONDS:
                shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()
