"""A track's data and scoring: a new edition where the spec's differ, and the results that are cited beside it."""

from dataclasses import asdict
from functools import partial
from typing import Any

from grading.problems import BadInput, error
from grading.reading.report import counted, quote
from grading.scorers import REPORTED, get_scorer
from leaderboard.benchmarks import audit, references
from leaderboard.benchmarks.datasets import load_whole
from leaderboard.benchmarks.differences import count_changes, describe_changes, differences
from leaderboard.benchmarks.editions import add_version
from leaderboard.benchmarks.models import DatasetVersion, Edition, ReferenceRow, Track
from leaderboard.benchmarks.safeguards import given_away
from leaderboard.catalogue.applying import past_entries
from leaderboard.catalogue.applying.runs import Run
from leaderboard.catalogue.applying.staging import Data
from leaderboard.catalogue.specs import TrackSpec
from leaderboard.endpoints.consent import confirm, to_judge
from leaderboard.revising import regrading
from leaderboard.revising.drafts import latest_edition
from leaderboard.revising.jobs import content_of, edition_of
from leaderboard.revising.judge_names import checked_options
from leaderboard.revising.reported_boards import set_reported_board
from leaderboard.revising.reports import report_on

_CHOICES = ("scorer_signature", "private_percent", "chosen_metric", "sub_tracks", "macro_average")


def settle(run: Run, spec: TrackSpec, row: Track, data: Data) -> None:
    base = latest_edition(row)
    if spec.scorer == REPORTED:
        edition = set_reported_board(run.actor, row, spec.settings)
    else:
        edition = _settle_edition(run, spec, row, data, base)
    # Of a first edition, the report tells the rest.
    run.note(spec.segment, None if base else 1)
    if not run.spec.imported:
        _settle_references(run, past_entries.settle(run, spec, edition), edition)
        run.note(spec.segment)


def _settle_edition(run: Run, spec: TrackSpec, row: Track, data: Data, base: Edition | None) -> Edition:
    edition = _wanted(run, spec, row, data, base)
    if row.edition and base and base != row.edition and _is_same(row.edition, edition):
        regrading.discard(run.actor, base)
        return row.edition
    is_new = base is None or not _is_same(base, edition)
    if base and not is_new:
        edition = base
    elif not run.spec.imported:
        _report(run, spec, edition, base, data)
    if run.spec.imported:
        if is_new:
            edition.version, edition.switch_when_ready = _version(run, spec, edition, base, data), True
            regrading.prepare(None, edition)
        return edition
    if edition.state != Edition.State.PREPARING:
        return edition
    # The report still warns of them, but a new benchmark has hidden nothing yet.
    run.risk(spec.segment, {} if run.is_new or edition.switch_when_ready else given_away(edition))
    if is_new:
        edition.version = _version(run, spec, edition, base, data)
        regrading.prepare(run.actor, edition)
    run.confirming(spec.segment, partial(confirm, run.actor, to_judge(edition)))
    if edition.state == Edition.State.PREPARING:
        _have_switched(run, spec, edition)
    return edition


def _wanted(run: Run, spec: TrackSpec, row: Track, data: Data, base: Edition | None) -> Edition:
    """Neither it nor its version is saved."""
    draft, scorer = data.draft, get_scorer(spec.scorer)
    draft.track, draft.base = row, None
    if not spec.program:
        # An option that is newer than the edition keeps its earlier value, so that an upgrade grades nothing again.
        stored = base.settings if base and base.version.scorer_name == spec.scorer else None
        older = {each.key: each.earlier for each in scorer.options if stored is not None and each.key not in stored}
        draft.options = _options(
            run, row, spec.scorer, {k: v for k, v in older.items() if v is not None} | dict(spec.settings)
        )
    edition = edition_of(draft, scorer, data.test, data.dev)
    if draft.chosen_metric not in (None, edition.chosen_metric) and not run.spec.imported:
        known = ", ".join(each.key for each in edition.score_metrics)
        raise BadInput(error(f"{quote(draft.chosen_metric)} is not one of its scores, which are: {known}.", "rank_by"))
    return edition


def _options(run: Run, row: Track, scorer: str, options: dict[str, Any]) -> dict[str, Any]:
    """Only the operator may name a judge by its path."""
    if run.spec.imported:
        return options
    try:
        return checked_options(row, scorer, options)
    except BadInput:
        if run.actor:
            raise
        return options


def _is_same(present: Edition, wanted: Edition) -> bool:
    def identity(edition: Edition) -> object:
        return content_of(edition.version), edition.scorer.settings, [getattr(edition, name) for name in _CHOICES]

    return identity(present) == identity(wanted)


def _report(run: Run, spec: TrackSpec, edition: Edition, base: Edition | None, data: Data) -> None:
    new_test = data.whole if base is None or base.version.test_digest != data.test.digest else None
    report = report_on(edition, base, new_test)
    run.plan.reports.append(
        {
            "where": spec.segment,
            "changes": describe_changes(report.changes) if new_test else "",
            "problems": [asdict(each) for each in (*data.warnings, *report.warnings)],
            "report": asdict(report) | data.told,
        }
    )


def _version(run: Run, spec: TrackSpec, edition: Edition, base: Edition | None, data: Data) -> DatasetVersion:
    row, wanted = edition.track, content_of(edition.version)
    origin = DatasetVersion.Origin.IMPORT if run.spec.imported else DatasetVersion.Origin.UPLOAD
    if base and content_of(base.version) == wanted:
        return base.version
    if earlier := row.versions.filter(origin=origin, **wanted).first():
        return earlier
    if run.spec.imported:
        # Cited results come with a version, so that importing the same files again undoes no organiser's edit.
        row.references.filter(imported=True).delete()
        cited = (asdict(each) | {"test_digest": data.test.digest} for each in spec.published)
        ReferenceRow.objects.bulk_create(ReferenceRow(track=row, imported=True, **each) for each in cited)
    changes = count_changes(differences(load_whole(base.version.test_digest), data.whole)) if base else {}
    openness = {name: wanted[name] for name in ("labels_public", "questions_public")}
    return add_version(run.actor, row, spec.scorer, data.test, data.dev, origin=origin, changes=changes, **openness)


def _have_switched(run: Run, spec: TrackSpec, edition: Edition) -> None:
    """Workers switch the board when it is graded again, unless more entries are left behind than were confirmed."""
    left = regrading.left_behind(edition).count()
    if left > (edition.may_leave or 0):
        lost = f"{counted(left, 'submission')} cannot be graded in {edition}, and would leave the board."
        run.risk(spec.segment, {f"left-{left}": lost})
    if audit.apply(edition, {"switch_when_ready": True, "may_leave": max(left, edition.may_leave or 0)}):
        without = f", without {counted(left, 'submission')}" if left else ""
        audit.record(
            run.actor, run.benchmark, f"Asked for the board to switch to {edition} once it is graded{without}."
        )


def _settle_references(run: Run, spec: TrackSpec, edition: Edition) -> None:
    """A row that is there already stays with the test set that it was cited for."""
    spare = list(edition.track.references.all())
    for result in spec.published:
        fields = {name: value for name, value in asdict(result).items() if value or name != "test_digest"}
        if same := next((row for row in spare if not audit.differing(row, fields)), None):
            spare.remove(same)
            continue
        metrics = {each.key: each for each in edition.score_metrics}
        for key, value in () if result.test_digest else result.scores.items():
            if key in metrics and not metrics[key].allows(value):
                raise BadInput(error(f"{key} must be {metrics[key].allowed}.", f"reference {quote(result.system)}"))
        if not (result.test_digest or result.scores.keys() & metrics.keys()):
            raise BadInput(
                error(f"Give a score, by its key: {', '.join(metrics)}.", f"reference {quote(result.system)}")
            )
        edition.track.references.create(**{"test_digest": edition.version.test_digest} | fields)
        audit.record(run.actor, run.benchmark, f"Added the reference row {result.system} to {edition.track.title}.")
    for row in spare:
        references.remove_reference(run.actor, row)
