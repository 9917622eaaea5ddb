"""The edition by which a phase follows the one before it: the same test set, scored the same way."""

from typing import Any

from leaderboard.accounts.models import User
from leaderboard.benchmarks.datasets import StoredSet
from leaderboard.benchmarks.editions import add_version, draft_edition, live_editions
from leaderboard.benchmarks.models import DatasetVersion, Edition, Track
from leaderboard.revising.drafted_editions import content_of

_CHOSEN = ("settings", "program_file", "example_file", "chosen_metric", "sub_tracks", "macro_average")
_DERIVED = ("scorer_signature", "judge_signature", "declared_metrics", "declared_cohorts", "chosen_slices")


def scoring_of(edition: Edition) -> dict[str, Any]:
    """All that a copy of an edition needs, besides its track and version."""
    return {name: getattr(edition, name) for name in (*_CHOSEN, *_DERIVED, "private_percent")}


def same_sets(first: DatasetVersion, second: DatasetVersion) -> bool:
    return content_of(first) == content_of(second)


def following_edition(
    actor: User | None, track: Track, model: Edition, former: Edition | None, private_percent: int | None
) -> Edition | None:
    """An unsaved copy of `model` for the phase `track`, or None if the phase has the same already.

    `former` is the edition that it followed until now. Scoring that an organiser has changed since is kept.
    """
    own = next(reversed(live_editions(track)), None)
    version = (
        own.version if own and same_sets(own.version, model.version) else copy_version(actor, track, model.version)
    )
    edition = Edition(track=track, version=version, **scoring_of(model))
    if own and former and own.version.scorer_name == version.scorer_name:
        if not _agree(own, former, _CHOSEN):
            edition = draft_edition(
                version, own.settings, model.private_percent, own.chosen_metric, own.sub_tracks, own.macro_average
            )
            edition.program_file, edition.example_file = own.program_file, own.example_file
        if own.private_percent != former.private_percent or track.revealed_at:
            edition.private_percent = own.private_percent
    if private_percent is not None:
        edition.private_percent = private_percent
    compared = ("version", *_CHOSEN, "scorer_signature", "private_percent")
    return None if own and _agree(own, edition, compared) else edition


def _agree(first: object, second: object, names: tuple[str, ...]) -> bool:
    return all(getattr(first, name) == getattr(second, name) for name in names)


def copy_version(actor: User | None, track: Track, version: DatasetVersion) -> DatasetVersion:
    return add_version(
        actor,
        track,
        version.scorer_name,
        StoredSet(version.test_digest, version.test_size, version.questions_digest),
        StoredSet(version.dev_digest, version.dev_size, "") if version.dev_digest else None,
        origin=DatasetVersion.Origin(version.origin),
        labels_public=version.labels_public,
        questions_public=version.questions_public,
        note=version.note,
        changes=version.changes if track.edition else None,
    )
