"""Who may see what of a track, now. Pages, exports and warnings all ask this. Organisers see everything."""

from dataclasses import dataclass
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
    """Participants never will. So no count, length, warning or time of a run is shown: it could spell them out."""
    labels: bool
    """Public. They are shown item by item only while no track is `still_hiding` them."""
    scores: bool
    private_scores: bool
    smallest_slice: int | None
    """None if no slice is shown: one answer in each slice would test dozens of hidden labels at once."""
    sub_tracks: str = ""
    """The dimension whose slices are shown even so, since each is a board."""

    def smallest_of(self, dimension: str) -> int | None:
        return 1 if self.sub_tracks and dimension == self.sub_tracks else self.smallest_slice

    @classmethod
    def of(cls, track: "Track", version: "DatasetVersion") -> "Disclosure":
        public = version.questions_public or version.labels_public
        entrants = Audience.ADMITTED if track.needs_approval else Audience.ACCOUNTS
        handed_out = entrants if track.accepts_files and not track.is_upcoming else Audience.ORGANISERS
        hidden_slices = SMALLEST_SLICE if track.show_slices or track.is_closed else None
        return cls(
            questions=Audience.ANYONE if public else handed_out,
            questions_hidden=not (public or track.accepts_files),
            labels=version.labels_public,
            scores=not track.scores_at_close or track.is_closed,
            private_scores=track.revealed_at is not None,
            smallest_slice=1 if version.labels_public else hidden_slices,
        )


def still_hiding(track: "Track", version: "DatasetVersion") -> list["Track"]:
    """The benchmark's tracks that take entries, or will, and hide the labels of some of this version's items.

    Other benchmarks are not compared, or an organiser could test guesses at their hidden sets.
    """
    hiding = track.benchmark.tracks.filter(edition__version__labels_public=False).select_related("edition__version")
    return [
        each
        for each in hiding
        if each.edition
        and not (each.is_closed or each.edition.is_reported)
        and may_share_items(version.test_digest, each.edition.version.test_digest)
    ]


def shut_to_markers(track: "Track") -> list["Track"]:
    """Those that the track's markers cannot enter: itself, and any that hides references which they may have seen."""
    return list(dict.fromkeys([track, *(still_hiding(track, track.edition.version) if track.edition else ())]))


def may_share_items(first: str, second: str) -> bool:
    try:
        return _share_items(first, second)
    except Damaged:
        return True


@set_facts.keeps
def _share_items(first: str, second: str) -> bool:
    return first == second or bool(np.isin(fingerprints_of(first).content, fingerprints_of(second).content).any())
