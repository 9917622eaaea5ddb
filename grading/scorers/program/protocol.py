"""Running a scoring program as Codabench's compute worker does, but in the sandbox."""

import importlib.util
import re
import shlex
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import yaml

from grading.bundles.archives import open_members
from grading.bundles.contents import Contents, share
from grading.bundles.index import require_pip
from grading.bundles.packages import Supply
from grading.bundles.plans import requirements_of
from grading.bundles.requirements import REQUIREMENTS, own_wheels
from grading.bundles.running import Conditions
from grading.limits import MIB
from grading.problems import BadInput, error
from grading.reading.report import quote
from grading.sandbox.jobs import UNOBSERVED, Job, Observer, Outcome
from grading.sandbox.supervision import run_confined
from grading.scorers.program.files import Files, write_files

SCORES = ("scores.json", "scores.txt")
ITEM_SCORES = ("item_scores.jsonl", "item_scores.csv")
MESSAGE = "message.txt"
STATUS = "metadata"
_METADATA = ("metadata.yaml", "metadata")
VARIABLES = {
    "$input": "/app/input",
    "$output": "/app/output",
    "$program": "/app/program",
    "$ingestion_program": "/app/program",
    "$hidden": "/app/input/ref",
    "$shared": "/app/shared",
    "$tmp": "/app/output",
    "$predictions": "/app/input/res",
}
# Programs written for Codabench's images name no packages. These are by the names under which they are imported.
_IN_CODABENCH = {"sklearn": "scikit-learn", "PIL": "pillow"}
_IN_CODABENCH |= {name: name for name in ("pandas", "matplotlib", "numba", "psutil")}
_IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)
# Codabench leaves this beside a submission of results, and some programs open it.
_STATUS = b"elapsedTime: null\nexitCode: null\ningestionElapsedTime: null\ningestionExitCode: null\n"


@dataclass(frozen=True)
class Program:
    """`packages` is the folder in which its requirements are installed."""

    files: Files
    packages: Path | None = None

    def command(self, variables: Mapping[str, str] = VARIABLES) -> tuple[str, ...]:
        """Split into words as Docker does it: no shell reads it."""
        name = next((each for each in _METADATA if each in self.files), None)
        if name is None:
            raise BadInput('There is no metadata.yaml in its top folder. Add one: "command: python score.py".')
        where = f"in {name}"
        metadata = read_yaml(self.files[name], where)
        command = metadata.get("command") if isinstance(metadata, dict) else None
        if not (isinstance(command, str) and command.strip()) or "\0" in command or len(command) > 4000:
            raise BadInput(error('It needs a line such as "command: python $program/score.py $input $output".', where))
        for variable, path in variables.items():
            command = command.replace(variable, path)
        try:
            return tuple(shlex.split(command))
        except ValueError:
            raise BadInput(error(f"The command {quote(command)} has a quote that is not closed.", where)) from None

    def requirements(self, supply: Supply) -> tuple[str, ...]:
        """Those of its requirements.txt. Without one, those of `imports` that are not installed here."""
        files = {PurePosixPath(name): data for name, data in self.files.items()}
        small = {name: data for name, data in files.items() if len(data) <= MIB}
        if REQUIREMENTS not in self.files and supply.allowed:
            lacking = {package for name, package in self.imports().items() if not importlib.util.find_spec(name)}
            return tuple(sorted(lacking - own_wheels(files)))
        return requirements_of(Contents(frozenset(files), small), supply)

    def imports(self) -> dict[str, str]:
        """The packages of Codabench's images that it imports, by the names under which it does."""
        scripts = b"\n".join(data for name, data in self.files.items() if name.endswith(".py") and len(data) <= MIB)
        imported = set(re.findall(rb"\w+", b" ".join(map(b"".join, _IMPORT.findall(scripts)))))
        return {name: package for name, package in _IN_CODABENCH.items() if name.encode() in imported}


@dataclass(frozen=True)
class Output:
    """`files` has those that the protocol names. Whatever else the program wrote never leaves the sandbox."""

    outcome: Outcome
    files: Files


def read_yaml(content: bytes, where: str) -> object:
    """Every value stays text, so that a key "no" is not False."""
    try:
        return yaml.load(content[:MIB], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as problem:
        raise BadInput(error(f"It is not valid YAML: {' '.join(str(problem).split())[:300]}", where)) from None


def run_program(
    program: Program,
    reference: Files,
    submission: Files,
    workspace: Path,
    conditions: Conditions,
    observer: Observer = UNOBSERVED,
) -> Output:
    if wheels := bool(own_wheels(map(PurePosixPath, program.files))):
        require_pip()
    with tempfile.TemporaryDirectory(dir=workspace) as name:
        app, packed = Path(name, "app"), Path(name, "output.tar")
        folders = {"program": program.files, "input/ref": reference, "input/res": submission}
        for folder in (*folders, "output", "shared", "data"):
            write_files(folders.get(folder, {}), app / folder)
        if not (status := app / "input/res" / STATUS).exists():
            status.write_bytes(_STATUS)
        share(app)
        job = Job(program.command(), app, None, packed, conditions.limits, wheels, conditions.private, program.packages)
        named = (*SCORES, *ITEM_SCORES, MESSAGE)
        outcome = run_confined(
            replace(job, copied_to="/app", starts_in="program", gathers="app/output", gathered=named), observer
        )
        written = {}
        # An empty tar is not recognised as an archive, and a crash may leave a cut one or none.
        with suppress(BadInput, FileNotFoundError), open_members(packed, conditions.reading) as members:
            written = {str(member.path): member.open().read() for member in members}
    return Output(outcome, written)
