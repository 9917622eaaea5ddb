"""A competition's tasks: their programs, data and sample submissions."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from grading.bundles.archives import archive_format
from grading.bundles.requirements import REQUIREMENTS, read_requirements
from grading.limits import MIB
from grading.problems import BadInput
from grading.reading.report import quote
from grading.scorers.program.ingestion import is_code
from grading.scorers.program.protocol import Program
from leaderboard.catalogue.codabench.bundle import Bundle, Tree
from leaderboard.catalogue.codabench.keys import Keys, by_index

MOST_TASKS = 200
_SAMPLES_SEEN = 10
_BESIDE_LABELS = (
    "This would run participants' code beside the reference data, where it can read the labels. Move what the code "
    "may see to input_data, have the ingestion program write predictions to /app/output, and remove this key."
)


class Tasks:
    """Each part is written once, however many tasks share it."""

    def __init__(self, bundle: Bundle, top: Keys, packages: Sequence[str]) -> None:
        self._bundle, self._packages = bundle, packages
        self._written: dict[object, str] = {}
        self.by_index = by_index(top.parts("tasks", MOST_TASKS, required=True))
        self._solutions = top.parts("solutions", MOST_TASKS)
        self._shares_input = top.flag("make_input_data_available")

    def data_of(self, index: int, kits: Sequence[Tree], *, takes_code: bool, shows_runs: bool) -> dict[str, Any]:
        """Keys of benchmark.toml. `kits` are all that participants can download by now, the latest first."""
        bundle, task = self._bundle, self.by_index[index]
        if "key" in task:
            raise task.fault("key", "This task is stored on Codabench. Dump the competition there with its files.")
        if task.flag("ingestion_only_during_scoring") and "ingestion_program" in task:
            raise task.fault("ingestion_only_during_scoring", _BESIDE_LABELS)
        found = {"program": self._program(task, "scoring_program"), "test": self._reference(task)}
        if ingested := takes_code and "ingestion_program" in task:
            found["ingestion"] = self._program(task, "ingestion_program")
        if "input_data" in task and (ingested or self._shares_input):
            given = bundle.tree(name := bundle.named(task, "input_data"))
            found |= {"input": self._part("data", name, given)} if ingested else {}
            offered = {digest for kit in kits for digest in bundle.digests(kit).values()}
            # Where participants have the input, they are shown what their code printed.
            if self._shares_input or (shows_runs and set(bundle.digests(given).values()) <= offered):
                found["public"] = self._part("data", name, given)
        if example := self._example(index, kits, ingested=ingested):
            found["example"] = self._part("examples", *example)
        return found

    def _part(self, kind: str, name: str, tree: Tree) -> str:
        if not tree:
            raise BadInput(f"{quote(name)} holds no files.")
        if (key := (kind, *tree.items())) not in self._written:
            folder = f"{kind}/{self._bundle.slug(kind, name.removesuffix('.zip'))}"
            self._written[key] = self._bundle.write_tree(folder, tree)
        return self._written[key]

    def _reference(self, task: Keys) -> str:
        bundle = self._bundle
        if "reference_data" not in task:
            bundle.notes.append(f"{task.place} has no reference_data, so its scoring program is given none.")
            return bundle.write("data/none/.no-reference-data", "This task has no reference data.\n").rpartition("/")[0]
        tree = bundle.tree(name := bundle.named(task, "reference_data"))
        return self._part("data", name, tree)

    def _program(self, task: Keys, key: str) -> str:
        bundle = self._bundle
        tree = _from_its_top(bundle.tree(name := bundle.named(task, key)))
        is_new = ("programs", *tree.items()) not in self._written
        folder = self._part("programs", name, tree)
        if is_new:
            read = (inner for inner in tree if inner.endswith((".py", REQUIREMENTS, "metadata", "metadata.yaml")))
            program = Program({inner: tree[inner].read_bytes() for inner in read if tree[inner].stat().st_size <= MIB})
            try:
                program.command()
            except BadInput as bad:
                raise task.fault(key, f"In {quote(name)}: {bad.problems[0].message}") from None
            self._require(program, folder, name)
        return folder

    def _require(self, program: Program, folder: str, name: str) -> None:
        """Codabench never reads a program's requirements.txt, so it may hold anything."""
        if not self._packages:
            with suppress(BadInput):
                read_requirements(program.files.get(REQUIREMENTS, b""))
                return
        if REQUIREMENTS in program.files:
            why = "the packages that you gave take its place" if self._packages else "it has more than plain packages"
            self._bundle.left_out.append(f"The {REQUIREMENTS} of {quote(name)}: {why}.")
        wanted = sorted({*self._packages, *program.imports().values()})
        self._bundle.write(f"{folder}/{REQUIREMENTS}", "".join(f"{each}\n" for each in wanted))

    def _example(self, index: int, kits: Sequence[Tree], *, ingested: bool) -> tuple[str, Tree] | None:
        """The task's solution, or else a sample submission. Code is preferred, since it tries both programs."""
        for solution in self._solutions:
            if index in solution.numbers("tasks") and (name := self._bundle.optional(solution, "path")):
                solution.take("index", 0)
                if not _is_code(tree := self._bundle.tree(name)) or ingested:
                    return name, tree
                self._bundle.left_out.append(f"{quote(name)}: it is code, and its task has no ingestion program.")
        samples = [each for kit in kits for each in self._samples_in(kit).items() if ingested or not _is_code(each[1])]
        if samples:
            return max(samples, key=lambda each: _is_code(each[1]))
        usual = ["sample_code_submission", "sample_result_submission"] if ingested else ["sample_result_submission"]
        return next(((name, self._bundle.tree(name)) for name in usual if self._bundle.under(name)), None)

    def _samples_in(self, kit: Tree) -> dict[str, Tree]:
        samples: dict[str, Tree] = {}
        for name, path in kit.items():
            if len(samples) == _SAMPLES_SEEN:
                break
            folder = next((each for each in PurePosixPath(name).parents if "submission" in each.name.lower()), None)
            if folder and str(folder) not in samples:
                samples[str(folder)] = _below(kit, f"{folder}/")
            elif not folder and "submission" in name.lower() and archive_format(path):
                with suppress(BadInput):
                    samples[name.removesuffix(".zip")] = self._bundle.inside(path)
        return {name: tree for name, tree in samples.items() if self._bundle.digests(tree)}


def _is_code(tree: Mapping[str, object]) -> bool:
    return is_code(dict.fromkeys(tree, b""))


def _below(tree: Tree, start: str) -> Tree:
    return {name.removeprefix(start): path for name, path in tree.items() if name.startswith(start)}


def _from_its_top(tree: Tree) -> Tree:
    """Without the folders that wrap all its files, as when a program was zipped with its folder."""
    while len(tops := {"".join(name.partition("/")[:2]) for name in tree}) == 1 and (top := tops.pop()).endswith("/"):
        tree = _below(tree, top)
    return tree
