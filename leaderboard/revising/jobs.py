"""Reading an organiser's draft: its files, the sets to store, and the report."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from django.conf import settings

from grading.datasets import Dataset
from grading.hub_datasets import fetch_dataset
from grading.problems import BadInput, BrokenScorer, Problem
from grading.reading.fields import Fields
from grading.reading.report import quote
from grading.scorers import get_scorer
from grading.scorers.base import Scorer
from leaderboard import files
from leaderboard.benchmarks.datasets import StoredSet, load_items, load_whole, store_set
from leaderboard.benchmarks.models import DatasetVersion
from leaderboard.evaluating.time_limits import FETCH_SECONDS
from leaderboard.queue import leases
from leaderboard.queue.models import Stage
from leaderboard.queue.registry import after_work, performs
from leaderboard.revising.drafted_editions import content_of, edition_of
from leaderboard.revising.drafts import delete_unused_sets
from leaderboard.revising.following import scoring_of
from leaderboard.revising.models import Draft
from leaderboard.revising.programs import try_program
from leaderboard.revising.reading import Reader
from leaderboard.revising.regrading import switch_those_ready
from leaderboard.revising.reports import report_on
from leaderboard.revising.sources import Source, checksums_in

_STEPS = ("Reading the test set", "Reading the dev set", "Storing", "Comparing with the site's other files")
_OF_VERSION = ("scorer_name", "labels_public", "questions_public")

after_work.append(switch_those_ready)


@performs(Draft, Stage.SCORE)
@performs(Draft, Stage.SLOW)
@performs(Draft, Stage.JUDGE)  # Where release 0.1 queued large drafts.
def read_draft(lease: leases.Lease[Draft]) -> None:
    draft = lease.job
    before = draft.base.version if draft.base else None
    scorer = get_scorer(draft.scorer_name or (before.scorer_name if before else ""))
    reader = Reader(scorer)
    test, dev = _read_sets(lease, reader, before)
    _report(lease, scorer, test, dev, reader.problems, reader.told())


def _seconds_to_try(draft: Draft) -> float:
    return float(FETCH_SECONDS + 60 * (draft.program_request.get("minutes", 120) + draft.track.run_minutes))


@performs(Draft, Stage.RUN, _seconds_to_try)
def try_draft(lease: leases.Lease[Draft]) -> None:
    trial = try_program(lease)
    leases.update(lease, report=trial.told)
    lease.job.options = trial.settings
    _report(lease, get_scorer(lease.job.scorer_name), trial.test, trial.dev, trial.warnings, trial.told)


def _report(
    lease: leases.Lease[Draft],
    scorer: Scorer,
    test: Dataset | None,
    dev: Dataset | None,
    warnings: list[Problem],
    told: dict[str, Any],
) -> None:
    """Store the new sets, and finish the draft with its plan and its report."""
    draft = lease.job
    before = draft.base.version if draft.base else None
    # The draft names its sets before they are written, so that dropping it deletes them even if this worker dies.
    digests = {"test_digest": test.digest() if test else "", "dev_digest": dev.digest() if dev else ""}
    _step(lease, 2, **digests)
    try:
        stored_test = store_set(scorer, test) if test else _kept_test(before)
        stored_dev = store_set(scorer, dev) if dev else _kept_dev(draft, scorer, before)
        _step(lease, 3)
        edition = edition_of(draft, scorer, stored_test, stored_dev)
        report = report_on(edition, draft.base, test)
        version = None
        if before is None or content_of(edition.version) != content_of(before):
            version = {name: getattr(edition.version, name) for name in _OF_VERSION} | {"changes": report.changes}
            version |= {"test": asdict(stored_test), "dev": stored_dev and asdict(stored_dev)}
        leases.finish(
            lease,
            plan={"version": version, "edition": scoring_of(edition), "source": _source_of(draft)},
            report=asdict(report) | told,
            problems=[asdict(each) for each in (*warnings, *report.warnings)],
        )
    except BrokenScorer as broken:
        raise BadInput(str(broken)) from None
    finally:
        delete_unused_sets([*digests.values(), draft.test_digest, draft.dev_digest])


def _source_of(draft: Draft) -> dict[str, Any] | None:
    if not draft.test_file:
        return None
    with files.local_path(draft.test_file) as path:
        return asdict(Source(draft.chosen_fields, list(checksums_in(path))))


def _step(lease: leases.Lease[Draft], number: int, **fields: Any) -> None:
    leases.update(lease, step=_STEPS[number], progress=number / len(_STEPS), waiting_for="", **fields)


def _read_sets(
    lease: leases.Lease[Draft], reader: Reader, before: DatasetVersion | None
) -> tuple[Dataset | None, Dataset | None]:
    """The test set and the dev set, each None unless the draft brings a new one."""
    draft = lease.job
    test = dev = None
    _step(lease, 0, report={})
    if name := draft.test_file or _fetched(lease, "test"):
        test = _read_stored(reader, name, "test set", draft.chosen_fields)
    elif draft.corrections and before:
        test = _corrected(reader, load_whole(before.test_digest), draft.corrections)
    if name := draft.dev_file or _fetched(lease, "dev"):
        _step(lease, 1)
        dev = _read_stored(reader, name, "dev set", draft.chosen_fields)
    if any(problem.severity == "error" for problem in reader.problems):
        leases.update(lease, report=reader.told())
        raise BadInput(reader.problems)
    return test, dev


def _read_stored(reader: Reader, name: str, what: str, fields: Fields) -> Dataset | None:
    with files.local_path(name) as path:
        return reader.read_noting_rest(path, what, fields)


def _fetched(lease: leases.Lease[Draft], part: str) -> str:
    """The stored name of a set that the draft names on the hub. From here on it is as if uploaded."""
    if not (address := getattr(lease.job, f"hub_{part}")):
        return ""
    with files.scratch_folder() as folder:
        pinned = fetch_dataset(address, folder / "set", part, settings.LIMITS)
        name = files.keep(f"drafts/{lease.token}-{part}", folder / "set")
    found = {f"hub_{part}": str(pinned), f"{part}_file": name}
    leases.update(lease, **found)
    vars(lease.job).update(found)
    return name


def _corrected(reader: Reader, dataset: Dataset, corrections: Mapping[str, Any]) -> Dataset | None:
    """The set is written out and read back, so that a typed label meets the same checks as an uploaded one."""
    if gone := [key for key in corrections if key not in dataset.by_id]:
        raise BadInput(f"The test set no longer has the question {quote(gone[0])}.")
    items = [
        reader.scorer.relabelled(item, corrections[item.id]) if item.id in corrections else item
        for item in dataset.items
        if corrections.get(item.id, {}) is not None
    ]
    with files.scratch_folder() as folder:
        with (folder / "set").open("wb") as out:
            reader.scorer.write_dataset(Dataset(tuple(items), dataset.about), out)
        checked = reader.read(folder / "set", "test set")
    reader.readings.clear()
    if checked is None:
        return None
    if list(checked.by_id) != [item.id for item in items]:
        raise BadInput("This format numbers its questions by position, so removing one would rename others.")
    kept = (replace(item, label=checked.by_id[item.id].label) if item.id in corrections else item for item in items)
    return Dataset(tuple(kept), dataset.about)


def _kept_test(before: DatasetVersion | None) -> StoredSet:
    assert before
    return StoredSet(before.test_digest, before.test_size, before.questions_digest)


def _kept_dev(draft: Draft, scorer: Scorer, before: DatasetVersion | None) -> StoredSet | None:
    if draft.drop_dev or not (before and before.dev_digest and before.scorer_name == scorer.name):
        return None
    return StoredSet(before.dev_digest, before.dev_size, load_items(before.dev_digest).questions.digest())
