"""Making dataset versions and editions."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Max

from grading.scorers import get_scorer
from grading.scorers.contract import declared_metrics
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.datasets import StoredSet, fingerprints_of, load_items
from leaderboard.benchmarks.models import DatasetVersion, Edition, Track


def lock_track(track_id: int) -> Track:
    """The track as it is now, held until the transaction ends. Quotas and switches of edition take turns on it."""
    return Track.objects.select_for_update(no_key=True).get(pk=track_id)


@transaction.atomic
def add_version(
    actor: User | None,
    track: Track,
    scorer_name: str,
    test: StoredSet,
    dev: StoredSet | None = None,
    *,
    origin: DatasetVersion.Origin = DatasetVersion.Origin.UPLOAD,
    labels_public: bool = False,
    questions_public: bool = False,
    note: str = "",
    changes: Mapping[str, int] | None = None,
) -> DatasetVersion:
    lock_track(track.pk)
    version = track.versions.create(
        number=(track.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
        scorer_name=scorer_name,
        test_digest=test.digest,
        test_size=test.size,
        questions_digest=test.questions_digest,
        dev_digest=dev.digest if dev else "",
        dev_size=dev.size if dev else 0,
        labels_public=labels_public,
        questions_public=questions_public or labels_public,
        origin=origin,
        note=note,
        changes=changes or {},
    )
    counted = f", with {test.size:,} test items" if test.size else ""
    audit.record(actor, track.benchmark, f"Added dataset {version} to {track.full_title}{counted}.")
    return version


def draft_edition(
    version: DatasetVersion,
    settings: Mapping[str, Any],
    private_percent: int = 0,
    chosen_metric: str = "",
    sub_tracks: str = "",
    macro_average: str = "",
) -> Edition:
    """An edition that is not saved yet, and has no number. It ranks by `chosen_metric`, if the task has that score.

    `sub_tracks` and `macro_average` are the key of a dimension, or blank.
    """
    dataset = load_items(version.test_digest)
    fitted = get_scorer(version.scorer_name, settings).settings_for(dataset)
    pinned = get_scorer(version.scorer_name, fitted).pinned_settings()
    scorer = get_scorer(version.scorer_name, pinned)
    metrics = declared_metrics(scorer, dataset)
    chosen = next((each.key for each in metrics if each.key == chosen_metric and each.kind != "note"), "")
    metrics = tuple(sorted(metrics, key=lambda each: each.key != chosen))
    return Edition(
        track=version.track,
        version=version,
        settings=pinned,
        scorer_signature=scorer.signature(),
        private_percent=private_percent,
        chosen_metric=chosen,
        sub_tracks=sub_tracks,
        macro_average=macro_average,
        declared_metrics=[vars(each) | {"formula": bool(each.formula)} for each in metrics],
        chosen_slices=dataset.about.get("slices", []),
        declared_cohorts=[asdict(cohort) for cohort in scorer.cohorts(dataset)],
    )


def live_editions(track: Track) -> list[Edition]:
    """The editions that a new submission is graded in: the current one, then any that is being prepared."""
    preparing = track.editions.filter(state=Edition.State.PREPARING).select_related("version")
    return [track.edition, *preparing] if track.edition else list(preparing)


def asks_same_questions(earlier: DatasetVersion, later: DatasetVersion) -> bool:
    """Whether predictions made for the earlier version answer everything that the later one asks."""
    if earlier.scorer_name != later.scorer_name:
        return False
    # A program that scores no single items does not say what it asks.
    if earlier.questions_digest == later.questions_digest or not earlier.test_size:
        return True
    before, after = (fingerprints_of(each.test_digest, each.scorer_name) for each in (earlier, later))
    return bool(np.isin(after.posed, before.posed).all())
