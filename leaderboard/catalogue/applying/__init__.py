"""Making a site match a benchmark's spec. The file, the API, the console and the imports all come through here.

What is slow comes first, and changes no row: sets are stored, and programs tried. The changes are then made in one
transaction, by the functions that the console calls. A plan is that same transaction, rolled back.
"""

from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q

from grading.problems import BadInput, BrokenScorer
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit, organising
from leaderboard.benchmarks.access import organises
from leaderboard.benchmarks.models import Benchmark, Edition
from leaderboard.catalogue.applying import materials, tracks
from leaderboard.catalogue.applying.runs import Run
from leaderboard.catalogue.applying.staging import staged
from leaderboard.catalogue.file.folders import Folder
from leaderboard.catalogue.file.reading import read_folder
from leaderboard.catalogue.plans import Plan
from leaderboard.catalogue.specs import TEXTS, BenchmarkSpec
from leaderboard.queue import leases


def apply_folder(folder: Path, actor: User | None = None, *, dry_run: bool = False, yes: bool = False) -> Plan:
    return apply(read_folder(Folder(folder)), actor, dry_run=dry_run, yes=yes)


def apply(
    spec: BenchmarkSpec,
    actor: User | None = None,
    *,
    dry_run: bool = False,
    yes: bool = False,
    confirmed: Collection[str] = (),
    lease: leases.Lease[Any] | None = None,
    shown: Plan | None = None,
) -> Plan:
    """Nothing changes unless the plan says `applied`, for which each of its risks must be `confirmed`, or all by `yes`.

    `actor` is None for the operator, and `lease` is that of the job, if this is one. If a plan was `shown` first, no
    change is made that it lacks. Raises `BadInput`.
    """
    check_may_apply(actor, spec.slug)
    try:
        with staged(spec, lease) as stage:
            with transaction.atomic():
                run = _begin(spec, actor)
                stage.restore_missing()
                rows = tracks.match_rows(run)
                if not spec.imported:
                    materials.settle(run, rows, stage)
                tracks.settle(run, rows, stage)
                foreseen = shown is None or run.plan.outline <= shown.outline
                run.plan.applied = not dry_run and foreseen and (yes or run.plan.risks.keys() <= set(confirmed))
                if lease:
                    # This raises if the job was dropped meanwhile, and so undoes everything.
                    leases.update(lease, progress=None)
                transaction.set_rollback(not run.plan.applied)
            if run.plan.applied:
                stage.remember_sources(run.benchmark, [each["where"] for each in run.plan.reports])
    except BrokenScorer as broken:
        raise BadInput(str(broken)) from None
    return run.plan


def check_may_apply(actor: User | None, slug: str) -> None:
    if actor is None:
        return
    if (benchmark := Benchmark.objects.filter(slug=slug).first()) is None:
        organising.check_may_create(actor)
    elif not organises(actor, benchmark):
        raise PermissionDenied(f"The address {slug} is that of a benchmark which you do not organise.")


def _begin(spec: BenchmarkSpec, actor: User | None) -> Run:
    fields = {name: getattr(spec, name) for name in TEXTS} | {"links": list(map(asdict, spec.links)), **spec.fields}
    benchmark, is_new = Benchmark.objects.get_or_create(slug=spec.slug, defaults=fields)
    benchmark = organising.lock_benchmark(benchmark)
    list(benchmark.tracks.select_for_update(no_key=True))  # Locks every track.
    run = Run(spec, actor, benchmark, is_new)
    if is_new:
        organising.check_no_lookalike(Benchmark.objects.all(), spec.slug)
        benchmark.organisers.add(*filter(None, [actor]))
        audit.record(actor, benchmark, f"{'Imported' if spec.imported else 'Created'} the benchmark.")
    # Someone else may have taken the address while the files were being stored.
    check_may_apply(actor, spec.slug)
    if not spec.imported:
        organising.change_benchmark(actor, benchmark, fields)
        benchmark.refresh_from_db()
        _settle_secret(run)
    run.note()
    return run


def _settle_secret(run: Run) -> None:
    if run.spec.secret in ("", run.benchmark.secret):
        return
    if Edition.objects.filter(Q(private_percent__gt=0) | Q(sample_size__gt=0), track__benchmark=run.benchmark).exists():
        raise BadInput('This site has drawn its private share or its sample with another secret. Leave "secret" out.')
    audit.apply(run.benchmark, {"secret": run.spec.secret})
    audit.record(run.actor, run.benchmark, "Set the secret that draws private shares.")
