"""A draft that brings a scoring program, or changes what one is given: it is tried on the example submission."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from django.conf import settings

from grading.bundles.packages import pinned
from grading.datasets import Dataset
from grading.problems import BadInput, Problem, warning
from grading.reading.report import examples
from grading.scorers.program import DEFAULT_MINUTES, set_of
from grading.scorers.program.files import (
    Files,
    digest_of,
    named_like,
    read_files,
    read_submission,
    unwrapped,
    write_files,
)
from grading.scorers.program.grades import first_trial, learn_from_example
from grading.scorers.program.ingestion import ingestion_command, is_code, run_ingestion
from grading.scorers.program.protocol import STATUS, Output, Program
from grading.scorers.program.scores import Unscored, check_ended_well, message_in
from leaderboard import files
from leaderboard.benchmarks.datasets import load_whole
from leaderboard.benchmarks.models import Edition
from leaderboard.evaluating.ingesting import ingestion_for
from leaderboard.evaluating.programs import run_on, scorer_of, stored_program
from leaderboard.evaluating.run_records import observing
from leaderboard.queue import leases
from leaderboard.revising.models import Draft
from leaderboard.revising.places import about
from leaderboard.submissions.bundles import conditions_of, supply_of

NAMES_SHOWN = 30
LOG_SHOWN = 20_000
_OPTIONAL = ("computed", "hidden_scores", "codabench")


@dataclass(frozen=True)
class Trial:
    """`dev` is None unless the draft brings one. `told` is for the report."""

    test: Dataset
    dev: Dataset | None
    settings: dict[str, Any]
    warnings: list[Problem]
    told: dict[str, Any]


def try_program(lease: leases.Lease[Draft]) -> Trial:
    """Raises `BadInput`. If the program ran and failed, its log is put in the draft's report first."""
    draft = lease.job
    base = draft.base if draft.base and draft.base.program_file else None
    if not (base or (draft.program_file and draft.test_file)):
        raise BadInput("The track has no scoring program to build on. Give a program and reference files.")
    asked = (base.settings if base else {"minutes": DEFAULT_MINUTES, "metrics": []}) | draft.program_request
    leases.update(lease, step="Reading the files and finding the program's packages", report={})
    test, dev = _test_set(draft, base, asked), _set_in(draft, "dev", "dev set")
    with about("scoring program"):
        program = stored_program(draft.program_file or (base.program_file if base else ""))
        command, digest = program.command(), digest_of(program.files)
        named = draft.program_request.get("packages", ())
        # The same program keeps its packages, so that correcting a label changes nothing else.
        pins = asked["packages"] if base and not draft.program_file else _pins(lease, program, named)
    chosen = {"program": digest, "packages": pins, "minutes": asked["minutes"]}
    chosen |= {key: asked[key] for key in _OPTIONAL if asked.get(key)}
    if test.ingestion_files:
        chosen["ingestion"] = _ingestion(lease, base, test)
    told: dict[str, Any] = {"command": " ".join(command), "seconds": None}
    example, doubts = _example(draft, base), []
    metrics = [each | {"itemised": False} for each in asked["metrics"]]
    try:
        if example:
            test, example, metrics = _tried(lease, program, test, example, chosen, asked["metrics"], told)
        elif metrics:
            doubts.append("With no example submission, nothing was tried. Send an entry to see that it is scored.")
        else:
            raise BadInput("Give an example submission, or declare the metrics.")
    except Unscored as failure:
        # A Codabench bundle's sample is often out of date, and its columns already name the metrics.
        if not (chosen.get("codabench") and metrics):
            leases.update(lease, report={"trial": told | _listed(program, test, example, dev)})
            raise BadInput(str(failure)) from None
        ending = told["log"].strip().rpartition("\n")[2][-300:]
        doubts.append(f"The example submission was not scored. {failure}")
        if ending:
            doubts[-1] += f" Its log ends: {ending}"
        example = {}
    dev = dev and replace(dev, reference_files=named_like(dev.reference_files, test.reference_files))
    chosen |= {"metrics": metrics, "expected": sorted(example), "public_files": bool(test.public_files)}
    warnings = list(map(warning, (*doubts, *_doubts(draft, base, test, dev, asked))))
    return Trial(test, dev, chosen, warnings, {"trial": told | _listed(program, test, example, dev)})


def _tried(
    lease: leases.Lease[Draft],
    program: Program,
    test: Dataset,
    example: Files,
    chosen: dict[str, Any],
    metrics: Sequence[Mapping[str, Any]],
    told: dict[str, Any],
) -> tuple[Dataset, Files, list[dict[str, Any]]]:
    """Score the example, and return the set, the result files and the metrics as learnt from that run.

    The log and the scores are added to `told`. Raises `Unscored`.
    """
    leases.update(lease, step="Trying the program on the example")
    as_given, ran = chosen.get("codabench"), ""
    if (ingestion := chosen.get("ingestion")) and is_code(example):
        ingestion["code"] = sorted(code := example if as_given else unwrapped(example))
        output = _ingested(lease, test, ingestion["packages"], code)
        told |= {"seconds": output.outcome.seconds, "log": (ran := output.outcome.log)[-LOG_SHOWN:]}
        check_ended_well(output.outcome, "ingestion")
        example = output.files
    run, reference = partial(run_on, lease, lease.job.track, program, chosen), test.reference_files
    with about("scoring program"):
        placed = (reference, example, run(reference, example)) if as_given else first_trial(run, reference, example)
    reference, example, output = placed
    log = (ran + output.outcome.log)[-LOG_SHOWN:]
    told |= {"seconds": output.outcome.seconds, "message": message_in(output), "log": log}
    test, ranking = replace(test, reference_files=reference), lease.job.chosen_metric or ""
    test, marked, grade = learn_from_example(output, test, metrics, settings.LIMITS, chosen, ranking)
    told["scores"] = [each | {"text": _as_text(each, grade.totals.get(each["key"]))} for each in marked]
    results = {name: data for name, data in example.items() if not (ingestion and name == STATUS)}
    return test, results, marked


def _as_text(metric: Mapping[str, Any], total: float | None) -> str:
    return "none" if total is None else f"{total:.{metric['digits']}f}" + "%" * int(metric["percent"])


def _listed(program: Program, test: Dataset, example: Files, dev: Dataset | None) -> dict[str, Any]:
    shown = {"Program": program.files, "Reference": test.reference_files, "Example": example}
    shown |= {"For participants": test.public_files}
    shown |= {"Ingestion program": test.ingestion_files, "Input": test.input_files} if test.ingestion_files else {}
    shown |= {"Dev reference": dev.reference_files, "Dev, other files": dev.public_files} if dev else {}
    return {"files": [(what, sorted(each)[:NAMES_SHOWN], len(each)) for what, each in shown.items()]}


def _ingestion(lease: leases.Lease[Draft], base: Edition | None, test: Dataset) -> dict[str, Any]:
    with about("ingestion program"):
        ingestion_command(program := Program(test.ingestion_files))
        pins = base.ingestion["packages"] if base and not lease.job.ingestion_file else _pins(lease, program)
    public = bool(test.input_files) and set(test.input_files.values()) <= set(test.public_files.values())
    return {"digest": digest_of(program.files), "packages": pins, "code": [], "input_public": public}


def _ingested(lease: leases.Lease[Draft], test: Dataset, pins: Sequence[str], code: Files) -> Output:
    track = lease.job.track
    with about("example submission"), files.scratch_folder() as folder:
        write_files(code, folder / "code")
        with ingestion_for(lease, track, test, pins, folder / "code") as (program, _):
            return run_ingestion(program, test.input_files, folder / "code", conditions_of(track), observing(lease))


def _pins(lease: leases.Lease[Draft], program: Program, named: Sequence[str] = ()) -> list[str]:
    """Packages that are `named` take the place of the program's own list."""
    supply = supply_of(lease.job.track)
    return list(pinned(named or program.requirements(supply), supply, observing(lease)))


def _uploaded(draft: Draft, part: str, what: str) -> Files:
    if not (name := getattr(draft, f"{part}_file")):
        return {}
    with about(what), files.local_path(name) as path:
        return read_files(path, draft.program_request["names"][part], settings.LIMITS)


def _set_in(draft: Draft, part: str, what: str) -> Dataset | None:
    found = _uploaded(draft, part, what)
    return set_of(found) if found else None


def _test_set(draft: Draft, base: Edition | None, asked: Mapping[str, Any]) -> Dataset:
    kept = load_whole(base.version.test_digest) if base else Dataset(())
    sent = _set_in(draft, "test", "reference files") or Dataset(())
    public = unwrapped(_uploaded(draft, "public", "files for participants")) or sent.public_files
    kept_public = {} if draft.program_request.get("drop_public") else kept.public_files
    test = Dataset((), {}, public or kept_public, sent.reference_files or kept.reference_files)
    kept = Dataset(()) if asked.get("drop_ingestion") else kept
    ingestion = unwrapped(_uploaded(draft, "ingestion", "ingestion program")) or kept.ingestion_files
    data = _uploaded(draft, "input", "input data")
    if data and not ingestion:
        raise BadInput("Only an ingestion program reads input data. Give one, or offer the data to participants.")
    data = (data if asked.get("codabench") else unwrapped(data)) or kept.input_files
    return replace(test, ingestion_files=ingestion, input_files=data)


def _example(draft: Draft, base: Edition | None) -> Files:
    if draft.example_file or not (base and base.example_file):
        return _uploaded(draft, "example", "example submission")
    with files.local_path(base.example_file) as path:
        return read_submission(path, "", base.ingestion.get("code") or scorer_of(base).expected, settings.LIMITS)


def _doubts(
    draft: Draft, base: Edition | None, test: Dataset, dev: Dataset | None, asked: Mapping[str, Any]
) -> Iterator[str]:
    if not asked["metrics"]:
        yield "No metric was declared, so every finite number that the program wrote is taken, with higher as better."
    if test.ingestion_files and not draft.track.accepts_bundles:
        yield "The ingestion program runs no entry until the track accepts bundles. Switch that on under Rules."
    if copies := [name for name, data in test.reference_files.items() if data and data in test.input_files.values()]:
        yield f"Participants' code can read a copy of these hidden reference files in the input: {examples(copies)}."
    if dev is None and base and base.version.dev_digest and not draft.drop_dev:
        dev = load_whole(base.version.dev_digest)
    if dev and (lacking := [name for name in test.reference_files if name not in dev.reference_files]):
        yield f"The reference files have {examples(lacking)}, and the dev set does not. The program may fail on it."
    offered = {
        *test.public_files.values(),
        *((*dev.public_files.values(), *dev.reference_files.values()) if dev else ()),
    }
    if copies := [name for name, content in test.reference_files.items() if content and content in offered]:
        yield f"Participants can download a copy of these hidden reference files: {examples(copies)}."
    if (
        base
        and draft.track.submissions.exists()
        and load_whole(base.version.test_digest).public_files != test.public_files
    ):
        yield (
            "The files for participants change, and the site cannot tell whether earlier entries answer the new ones. "
            "If the questions are others, make a new track."
        )
