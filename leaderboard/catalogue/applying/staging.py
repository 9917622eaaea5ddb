"""The slow part of applying a spec: storing its sets and files, and trying its programs. What is unused is deleted."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction

from grading.datasets import Dataset
from grading.limits import describe_size
from grading.problems import BadInput, Problem
from grading.scorers import get_scorer
from grading.scorers.program.files import read_files, zip_files
from leaderboard import files
from leaderboard.benchmarks import hosting, images
from leaderboard.benchmarks.datasets import StoredSet, is_stored, store_set
from leaderboard.benchmarks.models import Benchmark, DatasetVersion, Edition, HostedFile, Image, Track
from leaderboard.catalogue.applying.trials import trial_of
from leaderboard.catalogue.file.folders import files_in
from leaderboard.catalogue.hosted_copies import copies_in
from leaderboard.catalogue.specs import BenchmarkSpec, TrackSpec
from leaderboard.queue import leases
from leaderboard.revising import drafts
from leaderboard.revising.models import Draft
from leaderboard.revising.places import about
from leaderboard.revising.sources import Source, checksums_in, remember


@dataclass(frozen=True)
class Data:
    """A track's sets, as read and as stored. `draft` is never saved, and `told` is added to the track's report."""

    draft: Draft
    whole: Dataset
    whole_dev: Dataset | None
    test: StoredSet
    dev: StoredSet | None
    warnings: tuple[Problem, ...]
    told: dict[str, Any]


@dataclass
class Stage:
    spec: BenchmarkSpec
    lease: leases.Lease[Any] | None
    tidying: ExitStack
    data: dict[str, Data] = field(default_factory=dict)
    """By the track's `segment`."""
    hosted: dict[str, str] = field(default_factory=dict)
    """Each hosted file's stored name."""
    copies: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each hosted file that is new or changed, the warning if it gives out hidden labels."""
    _checksums: dict[Path, list[str]] = field(default_factory=dict)
    _sets: dict[object, StoredSet] = field(default_factory=dict)
    _programs: dict[str, Data] = field(default_factory=dict)

    def add_track(self, spec: TrackSpec) -> None:
        draft = Draft(scorer_name=spec.scorer, options=spec.settings, labels_public=spec.labels_public, **spec.scoring)
        if spec.program is None:
            self.data[spec.segment] = self._stored(draft, spec.test, spec.dev, spec.warnings, dict(spec.readings))
            return
        # Phases that share a program and its files share its trial.
        if (key := repr((spec.program, spec.scoring.get("chosen_metric")))) not in self._programs:
            self._programs[key] = self._tried(spec, copy(draft))
        tried = self._programs[key]
        for name in ("options", "program_file", "example_file"):
            setattr(draft, name, getattr(tried.draft, name))
        self.data[spec.segment] = replace(tried, draft=draft)

    def add_files(self) -> None:
        for name, path in self.spec.images.items():
            images.check_image(name, path)
        for each in self.spec.files:
            hosting.check_file(each.name, each.path)
            same = HostedFile.objects.filter(benchmark__slug=self.spec.slug, sha256=sha256_of(each.path))
            stored = same.values_list("file", flat=True).first()
            self.hosted[each.name] = stored or self.delete_if_unused(hosting.keep_file(each.path))
            if not same.filter(name=each.name).exists():
                hiding = (track for track in self.spec.tracks if not track.labels_public)
                hidden = {track.segment: self._test_checksums(track) for track in hiding}
                self.copies[each.name] = copies_in(each.path, each.name, hidden)

    def remember_sources(self, benchmark: Benchmark, segments: Collection[str]) -> None:
        """So that the console knows the files and fields of these tracks, as it does for its own uploads."""
        for track in self.spec.tracks:
            if track.segment in segments:
                data = self.data[track.segment]
                source = Source(data.draft.chosen_fields, self._test_checksums(track))
                remember(benchmark.pk, data.test.digest, source)

    def _test_checksums(self, track: TrackSpec) -> list[str]:
        """The checksums of its test files. Phases that share them have them read once."""
        if (path := track.test_path) is None:
            return []
        if path not in self._checksums:
            self._checksums[path] = [checksum for file in files_in(path) for checksum in checksums_in(file)]
        return self._checksums[path]

    def restore_missing(self) -> None:
        """Store again what another run on the same files has deleted as it ended. The benchmark must be locked."""
        for data in self.data.values():
            for dataset, stored in ((data.whole, data.test), (data.whole_dev, data.dev)):
                if dataset is not None and stored and not is_stored(stored.digest):
                    store_set(get_scorer(data.draft.scorer_name), dataset)
        for each in self.spec.files:
            if not files.exists(self.hosted[each.name]):
                hosting.keep_file(each.path)

    def delete_if_unused(self, name: str) -> str:
        """A hosted file or an image is deleted at the end, unless a row then names it."""
        self.tidying.callback(_delete_unused, name)
        return name

    def _tried(self, spec: TrackSpec, draft: Draft) -> Data:
        assert spec.program
        self.tidying.callback(drafts.delete_files, draft)
        for part, path in spec.program.parts.items():
            with about(part):
                setattr(draft, f"{part}_file", _keep(part, path))
        names = {part: f"{path.name}.zip" if path.is_dir() else path.name for part, path in spec.program.parts.items()}
        draft.program_request = {**spec.program.request, "names": names}
        draft.track, draft.base = Track(**spec.rules), self._base(spec)
        trial = trial_of(draft, self.lease)
        draft.options = trial.settings
        return self._stored(draft, trial.test, trial.dev, tuple(trial.warnings), trial.told)

    def _base(self, spec: TrackSpec) -> Edition | None:
        rows = Track.objects.filter(benchmark__slug=self.spec.slug, slug=spec.slug)
        row = rows.filter(phase=spec.phase).first() or rows.first()
        return drafts.latest_edition(row) if row else None

    def _stored(self, draft: Draft, test: Dataset, dev: Dataset | None, *report: Any) -> Data:
        name = draft.scorer_name
        return Data(draft, test, dev, self._store(name, test), self._store(name, dev) if dev else None, *report)

    def _store(self, scorer: str, dataset: Dataset) -> StoredSet:
        if (key := (scorer, digest := dataset.digest())) not in self._sets:
            self.tidying.callback(drafts.delete_unused_sets, [digest])
            known = DatasetVersion.objects.filter(scorer_name=scorer, test_digest=digest).first()
            # Importing again also mends a set that has been damaged.
            if known and is_stored(digest) and not self.spec.imported:
                self._sets[key] = StoredSet(digest, known.test_size, known.questions_digest)
            else:
                self._sets[key] = store_set(get_scorer(scorer), dataset)
        return self._sets[key]


@contextmanager
def staged(spec: BenchmarkSpec, lease: leases.Lease[Any] | None) -> Iterator[Stage]:
    stage = Stage(spec, lease, ExitStack())
    try:
        stage.add_files()
        for track in spec.tracks:
            if track.scorer:
                with about(f"track {track.segment}"):
                    stage.add_track(track)
        yield stage
    finally:
        with transaction.atomic():
            list(Benchmark.objects.filter(slug=spec.slug).select_for_update(no_key=True))
            stage.tidying.close()


def sha256_of(path: Path) -> str:
    with path.open("rb") as content:
        return files.hash_of(content)


def _keep(part: str, path: Path) -> str:
    if sum(each.stat().st_size for each in files_in(path)) > (limit := settings.LIMITS.predictions_bytes):
        raise BadInput(f"It is larger than {describe_size(limit)}, which is the limit.")
    if path.is_file():
        return drafts.keep_part(part, path)
    with files.scratch_folder() as folder:
        with (folder / "packed").open("wb") as out:
            zip_files(read_files(path), out)
        return drafts.keep_part(part, folder / "packed")


def _delete_unused(name: str) -> None:
    if not any(model.objects.filter(file=name).exists() for model in (HostedFile, Image)):
        files.delete(name)
