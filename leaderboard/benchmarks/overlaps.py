"""Hidden test items that the site already gives away.

Only files that the public can have, and those of the same benchmark, are compared. An organiser who uploads guesses
therefore learns nothing of another benchmark's hidden sets.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
from django.contrib.auth.models import AnonymousUser

from grading.reading.report import counted
from leaderboard.benchmarks.access import visible_tracks
from leaderboard.benchmarks.datasets import fingerprints_of, load_items, set_facts
from leaderboard.benchmarks.disclosure import Audience, Disclosure
from leaderboard.benchmarks.models import DatasetVersion, Edition, Track

IDS_SHOWN = 200
_fingerprints = set_facts.keeps(fingerprints_of)


@dataclass(frozen=True)
class Overlap:
    """`ids` are the first of the hidden items concerned."""

    message: str
    ids: list[str]


@dataclass(frozen=True)
class _PublicFile:
    name: str
    digest: str
    labelled: bool
    same_benchmark: bool


def overlaps(version: DatasetVersion) -> list[Overlap]:
    """The version need not be saved, but its sets must be stored."""
    if version.labels_public:
        return []
    ours, ids = fingerprints_of(version.test_digest), list(load_items(version.test_digest).by_id)
    found, seen = [], set()
    for file in sorted(_public_files(version), key=lambda each: not each.labelled):
        if file.digest in seen or not (file.labelled or Disclosure.of(version.track, version).questions_hidden):
            continue
        seen.add(file.digest)
        theirs = _fingerprints(file.digest)
        copied = np.isin(ours.content, theirs.content)
        if copies := list(compress(ids, copied)):
            shown = "with labels" if file.labelled else "without labels"
            message = f"The content of {counted(len(copies), 'hidden item')} is public, {shown}, in {file.name}."
            found.append(Overlap(message, copies[:IDS_SHOWN]))
        # Unrelated benchmarks all have a question "1".
        if file.same_benchmark and (namesakes := list(compress(ids, np.isin(ours.ids, theirs.ids) & ~copied))):
            message = f"The ids of {counted(len(namesakes), 'hidden item')} are also in {file.name}"
            found.append(Overlap(f"{message}, with other wording.", namesakes[:IDS_SHOWN]))
    return found


def _public_files(version: DatasetVersion) -> Iterator[_PublicFile]:
    if version.dev_digest:
        yield _PublicFile("this version's dev set", version.dev_digest, labelled=True, same_benchmark=True)
    benchmark = version.track.benchmark_id
    # Each track's `sisters` are filled in below, or each would load all the others again.
    tracks = [version.track, *version.track.sisters] if version.track.edition else version.track.sisters
    tracks = sorted(tracks, key=lambda each: (each.position, each.pk))
    own = Edition.objects.filter(track__benchmark=benchmark, state=Edition.State.PUBLISHED)
    for edition in own.select_related("version", "track__benchmark").order_by("-pk"):
        track = edition.track
        track.sisters = [each for each in tracks if each != track]
        # What a draft track has replaced was never offered to anyone.
        if track.state != Track.State.DRAFT or (track.edition_id == edition.pk and track != version.track):
            yield from _offered(track, edition.version, same_benchmark=True)
    for track in visible_tracks(AnonymousUser()).exclude(benchmark=benchmark):
        assert track.edition
        yield from _offered(track, track.edition.version, same_benchmark=False)


def _offered(track: Track, version: DatasetVersion, *, same_benchmark: bool) -> Iterator[_PublicFile]:
    where = f"{track}, {version}"
    if version.dev_digest and (same_benchmark or not track.is_future_phase):
        yield _PublicFile(f"the dev set of {where}", version.dev_digest, True, same_benchmark)
    shown = Disclosure.of(track, version)
    current = track.edition is not None and track.edition.version_id == version.pk
    if same_benchmark and track.releases_labels and track.is_closed and current:
        yield _PublicFile(f"the released test set of {where}", version.test_digest, True, same_benchmark)
    if shown.questions >= Audience.ACCOUNTS or (same_benchmark and not shown.questions_hidden):
        yield _PublicFile(f"the test set of {where}", version.test_digest, shown.labels, same_benchmark)
