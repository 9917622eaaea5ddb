"""A track's data and scoring: a new edition where the spec's differ, and the results that are cited beside it."""

from dataclasses import asdict
from functools import partial
from typing import Any

from grading.problems import BadInput, error
from grading.reading.report import counted, quote
from grading.scorers import REPORTED, get_scorer
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit, references
from leaderboard.benchmarks.datasets import load_whole
from leaderboard.benchmarks.differences import count_changes, describe_changes, differences
from leaderboard.benchmarks.editions import add_version
from leaderboard.benchmarks.giveaways import given_away
from leaderboard.benchmarks.models import DatasetVersion, Edition, ReferenceRow, Track
from leaderboard.catalogue.applying import past_entries
from leaderboard.catalogue.applying.runs import Run
from leaderboard.catalogue.applying.staging import Data
from leaderboard.catalogue.specs import PublishedResult, TrackSpec
from leaderboard.endpoints.consent import confirm, to_judge
from leaderboard.revising import regrading
from leaderboard.revising.drafted_editions import content_of, edition_of
from leaderboard.revising.drafts import latest_edition
from leaderboard.revising.judge_names import checked_options
from leaderboard.revising.reported_boards import set_reported_board
from leaderboard.revising.reports import report_on

_CHOICES = ("scorer_signature", "private_percent", "chosen_metric", "sub_tracks", "macro_average")


def settle(run: Run, spec: TrackSpec, row: Track, data: Data) -> None:
    base = latest_edition(row)
    if run.spec.imported:
        _settle_import(spec, _wanted(run, spec, row, data, base), data, base)
        return
    if spec.scorer == REPORTED:
        edition = set_reported_board(run.actor, row, spec.settings)
    else:
        edition = _settle_edition(run, spec, _wanted(run, spec, row, data, base), data, base)
    # A first edition's report says more than its log does, so the plan has one line of that at most.
    run.note(spec.segment, most=None if base else 0 if run.is_new else 1)
    _settle_references(run, past_entries.settle(run, spec, edition), edition)
    run.note(spec.segment)


def _settle_import(spec: TrackSpec, edition: Edition, data: Data, base: Edition | None) -> None:
    """An import asks for no confirmation. It replaces cited results only with a new version, so edits to them last."""
    if base and _is_same(base, edition):
        return
    row = edition.track
    if (version := _stored_version(edition, DatasetVersion.Origin.IMPORT, base)) is None:
        row.references.filter(imported=True).delete()
        cited = (asdict(each) | {"test_digest": data.test.digest} for each in spec.published)
        ReferenceRow.objects.bulk_create(ReferenceRow(track=row, imported=True, **each) for each in cited)
        changes = count_changes(differences(load_whole(base.version.test_digest), data.whole)) if base else {}
        version = _add_version(None, edition, DatasetVersion.Origin.IMPORT, data, changes)
    edition.version, edition.switch_when_ready = version, True
    regrading.prepare(None, edition)


def _settle_edition(run: Run, spec: TrackSpec, edition: Edition, data: Data, base: Edition | None) -> Edition:
    row = edition.track
    if row.edition and _is_same(row.edition, edition):
        if base and base != row.edition and base.switch_when_ready:
            regrading.discard(run.actor, base)
        elif base != row.edition:
            run.plan.warnings.append(f"{spec.segment}: {base} was begun in the console, and is not in the file.")
        return row.edition
    if base and _is_same(base, edition):
        edition = base
    # A new benchmark has hidden nothing yet, and an edition that is due to switch was confirmed before.
    if not (run.is_new or edition.switch_when_ready):
        run.risk(spec.segment, given_away(edition))
    if edition.pk is None:
        changes, origin = _report(run, spec, edition, base, data), DatasetVersion.Origin.UPLOAD
        edition.version = _stored_version(edition, origin, base) or _add_version(
            run.actor, edition, origin, data, changes
        )
        regrading.prepare(run.actor, edition)
    run.confirming(spec.segment, partial(confirm, run.actor, to_judge(edition)))
    if edition.state == Edition.State.PREPARING:
        _ask_for_switch(run, spec, edition)
    return edition


def _wanted(run: Run, spec: TrackSpec, row: Track, data: Data, base: Edition | None) -> Edition:
    """The edition that the spec describes. Neither it nor its version is saved."""
    draft, scorer = data.draft, get_scorer(spec.scorer)
    draft.track, draft.base = row, None
    if not spec.program:
        # An option that is newer than the edition keeps its earlier value, so that an upgrade grades nothing again.
        stored = base.settings if base and base.version.scorer_name == spec.scorer else None
        older = {each.key: each.earlier for each in scorer.options if stored is not None and each.key not in stored}
        older = {key: value for key, value in older.items() if value is not None}
        draft.options = _options(run, row, spec.scorer, older | dict(spec.settings))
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


def _report(run: Run, spec: TrackSpec, edition: Edition, base: Edition | None, data: Data) -> dict[str, int]:
    """Add the edition's report to the plan, and return the counts of changed test items."""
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
    return report.changes


def _stored_version(edition: Edition, origin: str, base: Edition | None) -> DatasetVersion | None:
    wanted = content_of(edition.version)
    if base and content_of(base.version) == wanted:
        return base.version
    return edition.track.versions.filter(origin=origin, **wanted).first()


def _add_version(
    actor: User | None, edition: Edition, origin: DatasetVersion.Origin, data: Data, changes: dict[str, int]
) -> DatasetVersion:
    wanted = edition.version
    facts: dict[str, Any] = {"labels_public": wanted.labels_public, "questions_public": wanted.questions_public}
    return add_version(
        actor, edition.track, wanted.scorer_name, data.test, data.dev, origin=origin, changes=changes, **facts
    )


def _ask_for_switch(run: Run, spec: TrackSpec, edition: Edition) -> None:
    """Workers switch the board when it is graded again, unless more entries are left behind than were confirmed."""
    left = regrading.left_behind(edition).count()
    if edition.track.is_frozen:
        run.plan.warnings.append(
            f"{spec.segment}: its frozen ranking is graded again. Links to the old one still show that."
        )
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
        # One that was cited for an earlier version may have that version's metrics.
        if not result.test_digest:
            _check_scores(result, edition)
        edition.track.references.create(**{"test_digest": edition.version.test_digest} | fields)
        audit.record(run.actor, run.benchmark, f"Added the reference row {result.system} to {edition.track.title}.")
    for row in spare:
        references.remove_reference(run.actor, row)


def _check_scores(result: PublishedResult, edition: Edition) -> None:
    metrics, where = {each.key: each for each in edition.score_metrics}, f"reference {quote(result.system)}"
    if not result.scores.keys() & metrics.keys():
        raise BadInput(error(f"Give a score, by its key: {', '.join(metrics)}.", where))
    for key, value in result.scores.items():
        if key in metrics and not metrics[key].allows(value):
            raise BadInput(error(f"{key} must be {metrics[key].allowed}.", where))
