"""What a new edition shows of test sets that the benchmark kept hidden until now, in whichever track."""

from copy import copy
from dataclasses import dataclass

from leaderboard.benchmarks.disclosure import Audience, Disclosure, may_share_items
from leaderboard.benchmarks.models import Benchmark, DatasetVersion, Edition, Track


@dataclass(frozen=True)
class Holding:
    """What a track or phase shows of its test set. `questions` and `labels` are as they will be once it is open."""

    track: Track
    version: DatasetVersion
    questions: Audience
    labels: bool
    questions_now: Audience
    private_percent: int

    @classmethod
    def of(cls, edition: Edition) -> "Holding":
        opened = copy(edition.track)
        opened.opens_at = None
        shown = Disclosure.of(opened, edition.version)
        facts = shown.questions, shown.labels, edition.disclosure.questions
        return cls(edition.track, edition.version, *facts, edition.private_percent)

    @property
    def title(self) -> str:
        return self.track.full_title


def holdings(benchmark: Benchmark) -> list[Holding]:
    editions = (row.edition for row in benchmark.tracks.select_related("edition__version"))
    return [Holding.of(each) for each in editions if each and not each.is_reported]


def exposures(edition: Edition, held: list[Holding]) -> dict[str, str]:
    """Warnings, under the keys of `safeguards.given_away`, so that the plan has each risk once."""

    def sharing(digest: str) -> list[Holding]:
        # A program's items are only ids, which say nothing of their content.
        alike = str.__eq__ if edition.program_file else may_share_items
        return [each for each in held if digest and alike(digest, each.version.test_digest)]

    found, version, new = {}, edition.version, Holding.of(edition)
    hiding = [each for each in sharing(version.dev_digest) if not each.labels]
    if hiding and all(each.version.dev_digest != version.dev_digest for each in held):
        found["dev"] = f"Its dev set is public, labels and all, and has items that are hidden in {hiding[0].title}."
    if not (same := sharing(version.test_digest)):
        return found
    releases = new.track.releases_labels and not any(each.track.releases_labels for each in same)
    if (new.labels or releases) and not any(each.labels for each in same):
        found["labels"] = f"It gives out labels that are hidden in {same[0].title}."
    wider = all(new.questions > each.questions for each in same)
    if wider or all(new.questions_now > each.questions_now for each in same):
        found["questions"] = f"More people can download its questions, which are in the test set of {same[0].title}."
    guarded = [each for each in same if _shows_more(new, each)]
    if guarded and all(each.track.slug != new.track.slug for each in same):
        found["scores"] = f"It shows scores or slices that {guarded[0].title} holds back, on some of the same items."
    return found


def _shows_more(new: Holding, other: Holding) -> bool:
    """Whether teams learn more in `new` than a contest that is still running lets them."""
    if other.labels or (other.track.is_closed and not other.track.awaits_reveal):
        return False
    sooner = other.track.scores_at_close and not new.track.scores_at_close
    finer = new.track.show_slices and not other.track.show_slices
    return sooner or finer or new.private_percent < other.private_percent
