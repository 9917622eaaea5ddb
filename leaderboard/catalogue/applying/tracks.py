"""A spec's tracks and phases: which row each is, which rows go, and their rules."""

from functools import partial
from itertools import groupby
from typing import Any

from django.utils import timezone

from grading.reading.report import counted
from leaderboard.benchmarks import audit, organising
from leaderboard.benchmarks.giveaways import cautions
from leaderboard.benchmarks.models import Track
from leaderboard.catalogue.applying import editions
from leaderboard.catalogue.applying.exposures import exposures, holdings
from leaderboard.catalogue.applying.runs import Run
from leaderboard.catalogue.applying.staging import Stage
from leaderboard.catalogue.specs import TrackSpec
from leaderboard.revising.drafts import latest_edition
from leaderboard.revising.places import about

_QUOTAS = ("daily_quota", "total_quota")
_NAMES = ("slug", "title", "phase")


def match_rows(run: Run) -> dict[str, Track]:
    """The row for each spec's `segment`. Those that are missing are made."""
    rows = {}
    for slug, specs in _by_track(run):
        present = {row.phase: row for row in run.benchmark.tracks.filter(slug=slug).order_by("position")}
        if present and ("" in present) != (not specs[0].phase):
            present = _kept_board(present, specs)
        for spec in specs:
            rows[spec.segment] = present.get(spec.phase) or _create(run, spec)
    return rows


def _by_track(run: Run) -> list[tuple[str, list[TrackSpec]]]:
    return [(slug, list(specs)) for slug, specs in groupby(run.spec.tracks, lambda each: each.slug)]


def _kept_board(present: dict[str, Track], specs: list[TrackSpec]) -> dict[str, Track]:
    """A track that gains or loses its phases keeps one board: the first that has the same test set, or the first."""
    pairs = [(spec, row) for spec in specs for row in present.values()]
    same = (pair for pair in pairs if pair[1].edition and pair[1].edition.version.test_digest == pair[0].test.digest())
    spec, row = next(same, pairs[0])
    return {spec.phase: row}


def _create(run: Run, spec: TrackSpec) -> Track:
    organising.check_no_lookalike(run.benchmark.tracks.all(), spec.slug)
    row = Track(benchmark=run.benchmark, slug=spec.slug)
    fields = audit.differing(row, _fields(spec, row))
    # It is set with the other rules later, so that a site without mail refuses it.
    fields.pop("needs_verified_email", None)
    row = Track.objects.create(
        benchmark=run.benchmark, slug=spec.slug, **{name: new for name, (_, new) in fields.items()}
    )
    shown = {name: ("", new) for name, (_, new) in fields.items() if name not in _NAMES}
    audit.record(run.actor, run.benchmark, f"Created the track {row.full_title}.", shown)
    run.note(spec.segment)
    return row


def _fields(spec: TrackSpec, row: Track) -> dict[str, Any]:
    """A track that was closed by hand stays so unless the spec has a `state`. Any other is open once it has data."""
    has_data = spec.scorer or spec.phase or row.edition
    state = row.state if row.state == Track.State.CLOSED else Track.State.OPEN if has_data else Track.State.DRAFT
    fields = {"title": spec.title, "description": spec.description, "state": state, **spec.rules}
    # Closing a phase by hand set its closing time and opened the next one. The file's later time must not undo that.
    ahead = fields.get("closes_at") is None or fields["closes_at"] > timezone.now()
    if ahead and row.phase and row.state == fields["state"] == Track.State.CLOSED and row.next_phase:
        del fields["closes_at"]
    return fields


def settle(run: Run, rows: dict[str, Track], stage: Stage) -> None:
    if run.spec.imported:
        for spec in run.spec.tracks:
            editions.settle(run, spec, rows[spec.segment], stage.data[spec.segment])
        return
    held = holdings(run.benchmark)
    for row in run.benchmark.tracks.exclude(pk__in=[each.pk for each in rows.values()]):
        _remove(run, row)
    for slug, specs in _by_track(run):
        _settle_track(run, slug, {rows[spec.segment]: spec for spec in specs}, stage)
    changed = {each["where"].partition("@")[0] for each in run.plan.changes}
    renewed = {each["where"] for each in run.plan.reports}
    cautioned: dict[str, list[str]] = {}
    for row in run.benchmark.tracks.filter(slug__in=changed):
        for text in cautions(row):
            cautioned.setdefault(text, []).append(row.slug)
        if row.segment in renewed and (edition := latest_edition(row)):
            run.risk(row.segment, exposures(edition, held))
    run.plan.warnings += [f"{', '.join(slugs)}: {text}" for text, slugs in cautioned.items()]


def _remove(run: Run, row: Track) -> None:
    if count := row.submissions.count():
        lost = f"It is not in the file, so it is deleted, with its {counted(count, 'submission')}."
        run.risk(row.segment, {f"removed-{count}": lost})
    segment = row.segment
    if row.phases.count() > 1:
        organising.remove_phase(run.actor, row, with_entries=True)
    else:
        audit.record(run.actor, run.benchmark, f"Removed the track {row.title}.")
        row.delete()
    run.note(segment)


def _settle_track(run: Run, slug: str, specs: dict[Track, TrackSpec], stage: Stage) -> None:
    for position, (row, spec) in enumerate(specs.items()):
        # Each phase gets its edition from the spec, so none must follow the one before it meanwhile.
        Track.objects.filter(pk=row.pk).update(position=position, keeps_test_set=False)
        # Hidden labels need a quota, so one is set before the data changes, and lifted only afterwards.
        if limits := audit.differing(row, {name: spec.rules[name] for name in _QUOTAS if spec.rules[name] is not None}):
            audit.apply(row, {name: new for name, (_, new) in limits.items()})
            audit.record(run.actor, run.benchmark, f"Changed the quota of {row.full_title}.", limits)
            run.note(spec.segment)
    for row, spec in specs.items():
        row.refresh_from_db()
        if spec.scorer:
            with about(f"track {spec.segment}"):
                editions.settle(run, spec, row, stage.data[spec.segment])
    with about(f"track {slug}"):
        asked = {row: _fields(spec, row) for row, spec in specs.items()}
        run.confirming(slug, partial(organising.change_phases, run.actor, asked))
    run.note(slug, most=0 if run.is_new else None)
    Track.objects.filter(pk__in=[row.pk for row, spec in specs.items() if spec.keeps_test_set]).update(
        keeps_test_set=True
    )
