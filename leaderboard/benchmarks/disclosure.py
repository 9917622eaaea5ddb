"""Who may see what of a track, now. Pages, exports and warnings all ask this. Organisers see everything."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np

from leaderboard.benchmarks.datasets import fingerprints_of, set_facts
from leaderboard.files import Damaged

if TYPE_CHECKING:
    from leaderboard.benchmarks.models import DatasetVersion, Track

SMALLEST_SLICE = 30


class Audience(IntEnum):
    """Each includes those before it."""

    ORGANISERS = 0
    ADMITTED = 1
    ACCOUNTS = 2
    ANYONE = 3


@dataclass(frozen=True)
class Disclosure:
    questions: Audience
    """Who may download them now."""
    questions_hidden: bool
    """Participants never get the questions. A run's counts, warnings and times could encode them, so none is shown."""
    labels: bool
    """The labels are public. Even so, they are shown item by item only once no track is `still_hiding` them."""
    scores: bool
    private_scores: bool
    smallest_slice: int | None
    """None if no slice is shown: one answer in each slice would test dozens of hidden labels at once."""
    sub_tracks: str = ""
    """The dimension whose slices are shown even so, since each is a board."""
    released: bool = False
    """The labels were hidden until a close. Whoever may have the questions can now download them."""
    dev: bool = True
    """Whether the dev set and the format of predictions are offered. A phase that has not opened offers nothing."""
    scores_when: str = "when the track closes"
    """What `scores` wait for, in words."""

    def with_sub_tracks(self, track: "Track", dimension: str) -> "Disclosure":
        """Sub-tracks' names say something of the questions, so they are shown only once the track opens."""
        known = not track.is_upcoming or self.questions == Audience.ANYONE
        return replace(self, sub_tracks=dimension) if dimension and known else self

    def smallest_of(self, dimension: str) -> int | None:
        return 1 if self.sub_tracks and dimension == self.sub_tracks else self.smallest_slice

    @classmethod
    def of(cls, track: "Track", version: "DatasetVersion") -> "Disclosure":
        public = version.questions_public or version.labels_public
        if track.is_future_phase:
            return cls(
                questions=Audience.ORGANISERS,
                questions_hidden=not (public or track.accepts_files),
                labels=False,
                scores=False,
                private_scores=False,
                smallest_slice=None,
                dev=False,
                scores_when=f"when this phase {'closes' if track.scores_at_close else 'opens'}",
            )
        released, unrevealed = _released(track, version), would_reveal(track, version)
        labels, offered = version.labels_public or released, track.accepts_files or released
        entrants = Audience.ADMITTED if track.needs_approval else Audience.ACCOUNTS
        handed_out = entrants if offered and not track.is_upcoming else Audience.ORGANISERS
        sliced = track.show_slices or (track.is_closed and not (track.phase and later_contests(track, version)))
        closes = "when this phase closes" if track.phase else cls.scores_when
        return cls(
            questions=Audience.ANYONE if public else handed_out,
            questions_hidden=not (public or offered),
            labels=labels,
            scores=(not track.scores_at_close or track.is_closed) and not unrevealed,
            private_scores=track.revealed_at is not None,
            smallest_slice=1 if labels else SMALLEST_SLICE if sliced else None,
            released=released,
            scores_when=f"when the final ranking of {unrevealed.phase_name} is out" if unrevealed else closes,
        )


def later_contests(track: "Track", version: "DatasetVersion") -> list["Track"]:
    """The track's other phases on some of these hidden items whose ranking is still to be frozen."""
    return [each for each in awaited_by_release(track, version) if each.slug == track.slug and not each.is_closed]


def awaited_by_release(track: "Track", version: "DatasetVersion") -> list["Track"]:
    """The unfinished tracks and phases that hide some of these labels. A last phase with no close is not awaited."""
    guarded = (each for each in track.sisters if each.slug != track.slug or each.closes_at or each.is_closed)
    return [each for each in guarded if (not each.is_closed or each.awaits_reveal) and _hides(each, version)]


def unrevealed_before(track: "Track", version: "DatasetVersion") -> list["Track"]:
    """The earlier phases on some of these hidden items whose private scores are not out."""
    private = (each for each in track.earlier_phases if _private_percent(each) and not each.revealed_at)
    return [each for each in private if _hides(each, version)]


def would_reveal(track: "Track", version: "DatasetVersion") -> "Track | None":
    """An earlier phase whose private items count in this one's scores, so that resending a file would reveal them."""
    earlier = unrevealed_before(track, version)
    return next((each for each in earlier if _private_percent(each) > _private_percent(track)), None)


def _private_percent(track: "Track") -> int:
    return track.edition.private_percent if track.edition else 0


def _released(track: "Track", version: "DatasetVersion") -> bool:
    """Whether the labels have been released, by this phase or by an earlier one with the same test set."""
    due = (each for each in (track, *track.earlier_phases) if each.releases_labels and each.status == "closed")
    same = any(each.edition and each.edition.version.test_digest == version.test_digest for each in due)
    guards_itself = track.awaits_reveal or (track.closes_at is not None and not track.is_closed)
    return same and not guards_itself and not awaited_by_release(track, version)


def still_hiding(track: "Track", version: "DatasetVersion") -> list["Track"]:
    """The benchmark's tracks that take entries, or will, and hide the labels of some of this version's items.

    Other benchmarks are not compared, or an organiser could test guesses at their hidden sets.
    """
    return [
        each
        for each in track.benchmark.tracks.select_related("edition__version")
        if each.edition and not each.is_closed and _hides(each, version) and not _released(each, each.edition.version)
    ]


def _hides(track: "Track", version: "DatasetVersion") -> bool:
    own = track.edition.version if track.edition and not track.edition.is_reported else None
    return own is not None and not own.labels_public and may_share_items(version.test_digest, own.test_digest)


def shut_to_markers(track: "Track") -> list["Track"]:
    """The tracks that its markers cannot enter: itself, and any that hides references which they may have seen."""
    return list(dict.fromkeys([track, *(still_hiding(track, track.edition.version) if track.edition else ())]))


def may_share_items(first: str, second: str) -> bool:
    try:
        return _share_items(first, second)
    except Damaged:
        return True


@set_facts.keeps
def _share_items(first: str, second: str) -> bool:
    return first == second or bool(np.isin(fingerprints_of(first).content, fingerprints_of(second).content).any())
