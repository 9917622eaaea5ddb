"""The edition that a draft asks for."""

from typing import Any

from grading.problems import BadInput
from grading.scorers.base import Scorer
from leaderboard.benchmarks.datasets import StoredSet
from leaderboard.benchmarks.editions import draft_edition
from leaderboard.benchmarks.models import DatasetVersion, Edition
from leaderboard.revising.models import Draft


def edition_of(draft: Draft, scorer: Scorer, test: StoredSet, dev: StoredSet | None) -> Edition:
    """Neither it nor its version is saved. What the draft leaves open is taken from its base."""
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
    """Two versions that agree in these hold the same data."""
    names = ("scorer_name", "test_digest", "dev_digest", "labels_public", "questions_public")
    return {name: getattr(version, name) for name in names}
