"""An organiser's ingestion program: it runs a participant's code on the input data, with no label in reach."""

import shutil
import tempfile
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath

from grading.archives import TooFar
from grading.bundles.archives import archive_format, open_members
from grading.bundles.contents import share, unpack
from grading.bundles.index import require_pip
from grading.bundles.packages import Supply
from grading.bundles.requirements import REQUIREMENTS
from grading.bundles.running import Conditions
from grading.limits import MIB, Limits
from grading.problems import BadInput
from grading.sandbox.jobs import UNOBSERVED, Failure, Job, Observer
from grading.sandbox.supervision import run_confined
from grading.scorers.program.files import Files, placed_like, write_files
from grading.scorers.program.protocol import STATUS, VARIABLES, Output, Program

_VARIABLES = VARIABLES | {
    "$input": "/app/input_data",
    "$submission_program": "/app/ingested_program",
    "$predictions": "/app/output",
}
_SCRIPTS = (".py", ".sh", ".r", ".jl")
_LOOK_AHEAD, _SCRIPTS_READ = 16 * MIB, 200


def ingestion_command(program: Program) -> tuple[str, ...]:
    return program.command(_VARIABLES)


def names_in(path: Path, limits: Limits) -> Files:
    """An archive's files without their content, as far as a request can list them. Any other file has none."""
    names: dict[str, bytes] = {}
    if archive_format(path):
        with suppress(TooFar), open_members(path, limits, _LOOK_AHEAD) as members:
            names.update((str(member.path), b"") for member in members)
    return names


def is_code(sent: Files, results: Collection[str] = (), code: Collection[str] = (), *, in_doubt: bool = False) -> bool:
    """Whether an upload is code, given the paths in the organisers' examples. Whole results beside a script are not."""
    found = [name in placed_like(sent, results) for name in results]
    if not sent or (found and all(found)):
        return False
    if any(name.lower().endswith(_SCRIPTS) for name in sent):
        return True
    return not any(found) and (in_doubt or not placed_like(sent, code).keys().isdisjoint(code))


def unpack_code(path: Path, target: Path, example: Collection[str], limits: Limits, observer: Observer) -> Path:
    """The code's folder. One that wraps all its files is dropped, unless the organisers' `example` has it too."""
    inner = unpack(path, target, limits, observer)
    tops = {PurePosixPath(name).parts[0] for name in example}
    folders = (each for each in (inner, *inner.parents) if each.is_relative_to(target))
    return max(folders, key=lambda folder: sum((folder / name).exists() for name in tops))


def code_requirements(code: Path, supply: Supply) -> tuple[str, ...]:
    """The packages that a participant's code needs, by the rule of `Program.requirements`."""
    found = (code / REQUIREMENTS, *islice(code.rglob("*.py"), _SCRIPTS_READ))
    read = {str(file.relative_to(code)): _start_of(file) for file in found if file.is_file()}
    wheels = {f"wheels/{wheel.name}": b"" for wheel in code.glob("wheels/*.whl")}
    return Program(read | wheels).requirements(supply)


def run_ingestion(
    program: Program, data: Files, code: Path, conditions: Conditions, observer: Observer = UNOBSERVED
) -> Output:
    """The folder `code` is moved away. The output has all that was written, and `STATUS` as Codabench adds it."""
    with tempfile.TemporaryDirectory(dir=code.parent) as name:
        app, packed = Path(name, "app"), Path(name, "output.tar")
        for folder, files in {"program": program.files, "input_data": data, "output": {}, "data": {}}.items():
            write_files(files, app / folder)
        if (code / "wheels").is_dir():
            shutil.copytree(code / "wheels", app / "program/wheels", dirs_exist_ok=True)
        code.rename(app / "ingested_program")
        if wheels := any(app.glob("program/wheels/*.whl")):
            require_pip()
        share(app)
        command = ingestion_command(program)
        job = Job(command, app, None, packed, conditions.limits, wheels, conditions.private, program.packages)
        outcome = run_confined(replace(job, copied_to="/app", starts_in="program", gathers="app/output"), observer)
        if outcome.failure:
            return Output(outcome, {})
        try:
            written = _unpacked(packed, conditions.reading)
        except BadInput as bad:
            return Output(replace(outcome, failure=Failure.BAD_OUTPUT, detail=bad.problems[0].message), {})
    status = "elapsedTime: {0:f}\nexitCode: null\ningestionElapsedTime: {0:f}\ningestionExitCode: 0\n"
    return Output(outcome, written | {STATUS: status.format(outcome.seconds).encode()})


def _start_of(file: Path) -> bytes:
    with file.open("rb") as source:
        return source.read(MIB + 1)


def _unpacked(packed: Path, limits: Limits) -> dict[str, bytes]:
    # An empty tar has no header, so it is not recognised as an archive.
    if archive_format(packed):
        with open_members(packed, replace(limits, bundle_bytes=limits.predictions_bytes)) as members:
            kept = (each for each in members if each.path.parts[0] != STATUS)
            if written := {str(each.path): each.open().read() for each in kept}:
                return written
    raise BadInput("It wrote nothing to /app/output.")
