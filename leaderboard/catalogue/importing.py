"""Putting a catalogue's benchmark on the site, or bringing it up to date."""

from dataclasses import asdict

from django.db import transaction

from grading.scorers import get_scorer
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.datasets import StoredSet, load_whole, store_set
from leaderboard.benchmarks.differences import count_changes, differences
from leaderboard.benchmarks.editions import add_version, draft_edition, live_editions, lock_track
from leaderboard.benchmarks.models import Benchmark, DatasetVersion, Edition, ReferenceRow, Track
from leaderboard.catalogue.specs import BenchmarkSpec, TrackSpec
from leaderboard.revising.regrading import prepare, switch_those_ready


def install(spec: BenchmarkSpec) -> list[str]:
    """Says what became of each track. Whatever organisers have changed or uploaded since stays as it is."""
    texts = {
        name: getattr(spec, name) for name in ("title", "summary", "description", "rules", "citation", "is_sample")
    }
    links = [asdict(link) for link in spec.links]
    benchmark, created = Benchmark.objects.get_or_create(slug=spec.slug, defaults={**texts, "links": links})
    if created:
        audit.record(None, benchmark, "Imported the benchmark.")
    lines = [f"{spec.slug}/{track.slug}: {_install_track(benchmark, track)}" for track in spec.tracks]
    if not benchmark.organisers.exists():
        lines.append(f"It has no organiser yet. To let someone manage it: proctor appoint NAME {spec.slug}")
    return lines


def _install_track(benchmark: Benchmark, spec: TrackSpec) -> str:
    scorer = get_scorer(spec.scorer, spec.settings)
    test, dev = store_set(scorer, spec.test), store_set(scorer, spec.dev) if spec.dev else None
    with transaction.atomic():
        fresh = {
            "title": spec.title,
            "description": spec.description,
            "state": Track.State.OPEN,
            "accepts_bundles": True,
        }
        track = lock_track(benchmark.tracks.get_or_create(slug=spec.slug, defaults=fresh)[0].pk)
        live = live_editions(track)
        if any(edition.version.origin == DatasetVersion.Origin.UPLOAD for edition in live):
            return "left as it is, since an organiser uploaded its dataset."
        # Better rules are offered in the console. An import does not re-grade a board by them.
        older = {each.key: each.earlier for each in scorer.options if live and each.key not in live[-1].settings}
        if live and not live[-1].switch_when_ready and live[-1].scorer.settings != scorer.pinned_settings() | older:
            return "left as it is, since an organiser chose its scorer's settings."

        same = {"test_digest": test.digest, "dev_digest": dev.digest if dev else "", "scorer_name": spec.scorer}
        version = track.versions.filter(origin=DatasetVersion.Origin.IMPORT, **same).first()
        version = version or _add_version(track, spec, test, dev)
        percent, metric = (live[-1].private_percent, live[-1].chosen_metric) if live else (0, "")
        divided = (live[-1].sub_tracks, live[-1].macro_average) if live else ("", "")
        edition = draft_edition(version, {**spec.settings, **older}, percent, metric, *divided)
        if live and _identity(live[-1]) == _identity(edition):
            return "up to date."
        edition.switch_when_ready = True
        prepare(None, edition)
    switch_those_ready()
    edition.refresh_from_db()
    if edition.state == Edition.State.PUBLISHED:
        return f"{test.size:,} questions, as {edition}."
    return f"{test.size:,} questions. The board switches to {edition} when a worker has graded its entries again."


def _add_version(track: Track, spec: TrackSpec, test: StoredSet, dev: StoredSet | None) -> DatasetVersion:
    """Cited results come with a version, so that importing the same files again undoes no organiser's edit."""
    track.references.filter(imported=True).delete()
    ReferenceRow.objects.bulk_create(
        ReferenceRow(track=track, test_digest=test.digest, imported=True, **asdict(result)) for result in spec.published
    )
    before = track.versions.last()
    return add_version(
        None,
        track,
        spec.scorer,
        test,
        dev,
        origin=DatasetVersion.Origin.IMPORT,
        labels_public=spec.labels_public,
        questions_public=True,
        changes=count_changes(differences(load_whole(before.test_digest), spec.test)) if before else {},
    )


def _identity(edition: Edition) -> tuple[object, ...]:
    return edition.version_id, edition.scorer.settings, edition.scorer_signature
