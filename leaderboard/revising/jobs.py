"""Reading an organiser's draft: its files, the sets to store, and the report."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from django.conf import settings

from grading.collector import collector_paused
from grading.datasets import Dataset
from grading.hub_datasets import fetch_dataset
from grading.problems import BadInput, BrokenScorer, Problem, warning
from grading.reading.fields import Fields, Reading, Undecided
from grading.reading.items import in_a_form
from grading.reading.report import quote
from grading.scorers import get_scorer
from grading.scorers.base import Scorer
from grading.scorers.files import dataset_in
from leaderboard import files
from leaderboard.benchmarks.datasets import StoredSet, load_items, load_whole, store_set
from leaderboard.benchmarks.editions import draft_edition
from leaderboard.benchmarks.models import DatasetVersion, Edition
from leaderboard.evaluating.time_limits import FETCH_SECONDS
from leaderboard.queue import leases
from leaderboard.queue.models import Stage
from leaderboard.queue.registry import after_work, performs
from leaderboard.revising.drafts import delete_unused_sets
from leaderboard.revising.models import Draft
from leaderboard.revising.programs import try_program
from leaderboard.revising.regrading import switch_those_ready
from leaderboard.revising.reports import report_on

_STEPS = ("Reading the test set", "Reading the dev set", "Storing", "Comparing with the site's other files")
_OF_VERSION = ("scorer_name", "labels_public", "questions_public")
_OF_EDITION = (
    "settings",
    "scorer_signature",
    "program_file",
    "example_file",
    "private_percent",
    "chosen_metric",
    "sub_tracks",
    "macro_average",
    "declared_metrics",
    "declared_cohorts",
    "chosen_slices",
)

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


def _for_trying(draft: Draft) -> float:
    return float(FETCH_SECONDS + 60 * (draft.program_request.get("minutes", 120) + draft.track.run_minutes))


@performs(Draft, Stage.RUN, _for_trying)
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
    # Named before they are written, so that dropping the draft finds them whatever becomes of this worker.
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
            sets = {"test": asdict(stored_test), "dev": stored_dev and asdict(stored_dev)}
            version = {**_fields(edition.version, _OF_VERSION), **sets, "changes": report.changes}
        leases.finish(
            lease,
            plan={"version": version, "edition": _fields(edition, _OF_EDITION)},
            report=asdict(report) | told,
            problems=[asdict(each) for each in (*warnings, *report.warnings)],
        )
    except BrokenScorer as broken:
        raise BadInput(str(broken)) from None
    finally:
        delete_unused_sets([*digests.values(), draft.test_digest, draft.dev_digest])


def _step(lease: leases.Lease[Draft], number: int, **fields: Any) -> None:
    leases.update(lease, step=_STEPS[number], progress=number / len(_STEPS), waiting_for="", **fields)


@dataclass
class Reader:
    """Gathers the problems of both files, so that one upload finds them all."""

    scorer: Scorer
    problems: list[Problem] = field(default_factory=list)
    readings: dict[str, Reading] = field(default_factory=dict)
    paths: list[str] = field(default_factory=list)
    reworded: Callable[[str], str] = in_a_form

    def told(self) -> dict[str, Any]:
        """`paths` are offered to the organiser who chooses fields."""
        return {"readings": [(what, asdict(each)) for what, each in self.readings.items()], "paths": self.paths}

    @collector_paused()
    def read(self, path: Path, what: str, fields: Fields = ()) -> Dataset | None:
        dataset = None
        try:
            read = dataset_in(self.scorer, path, fields, settings.LIMITS)
            dataset, found, self.readings[what] = read.dataset, read.warnings, read.reading
            self.paths += read.reading.left_out
        except BadInput as bad:
            found = bad.problems
            self.paths += [each.path for each in bad.candidates] if isinstance(bad, Undecided) else []
        for each in found:
            where = ", ".join(filter(None, (what, each.where)))
            self.problems.append(replace(each, message=self.reworded(each.message), where=where))
        return dataset

    def read_noting_rest(self, path: Path, what: str, fields: Fields) -> Dataset | None:
        dataset = self.read(path, what, fields)
        if left_out := dataset and self.readings[what].left_out:
            self.problems.append(warning(f"These fields are left out: {', '.join(map(quote, left_out))}.", what))
        return dataset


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


def edition_of(draft: Draft, scorer: Scorer, test: StoredSet, dev: StoredSet | None) -> Edition:
    """Neither it nor its version is saved."""
    base = draft.base
    labels_public = _chosen(draft.labels_public, bool(base and base.version.labels_public))
    version = DatasetVersion(
        track=draft.track,
        scorer_name=scorer.name,
        test_digest=test.digest,
        test_size=test.size,
        questions_digest=test.questions_digest,
        dev_digest=dev.digest if dev else "",
        dev_size=dev.size if dev else 0,
        labels_public=labels_public,
        questions_public=labels_public or _chosen(draft.questions_public, bool(base and base.version.questions_public)),
    )
    if base and base.version.scorer_name != scorer.name and not (draft.test_file or draft.program_request):
        raise BadInput("The track has changed to another task since this draft was begun.")
    options = _chosen(draft.options, base.scorer.settings if base else {})
    private_percent = _chosen(draft.private_percent, base.private_percent if base else 0)
    metric = _chosen(draft.chosen_metric, base.chosen_metric if base else "")
    sub_tracks = _chosen(draft.sub_tracks, base.sub_tracks if base else "")
    macro_average = _chosen(draft.macro_average, base.macro_average if base else "")
    edition = draft_edition(version, options, private_percent, metric, sub_tracks, macro_average)
    kept = base if base and base.version.scorer_name == scorer.name else edition
    edition.program_file = draft.program_file or kept.program_file
    edition.example_file = draft.example_file or kept.example_file
    return edition


def _chosen(asked: Any, otherwise: Any) -> Any:
    return otherwise if asked is None else asked


def content_of(version: DatasetVersion) -> dict[str, Any]:
    return _fields(version, (*_OF_VERSION, "test_digest", "dev_digest"))


def _fields(row: object, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}
