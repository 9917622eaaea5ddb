"""What a new edition shows of test sets that the benchmark kept hidden until now, in whichever track."""

from dataclasses import dataclass

from leaderboard.benchmarks.disclosure import Disclosure, may_share_items
from leaderboard.benchmarks.models import Benchmark, DatasetVersion, Edition


@dataclass(frozen=True)
class Holding:
    title: str
    version: DatasetVersion
    shown: Disclosure
    releases_labels: bool


def holdings(benchmark: Benchmark) -> list[Holding]:
    rows = ((row, row.edition) for row in benchmark.tracks.select_related("edition__version"))
    return [
        Holding(row.full_title, edition.version, Disclosure.of(row, edition.version), row.releases_labels)
        for row, edition in rows
        if edition and not edition.is_reported
    ]


def exposures(edition: Edition, held: list[Holding]) -> dict[str, str]:
    """Under the keys that `safeguards.given_away` has for the same things."""

    def holding(digest: str) -> list[Holding]:
        # A program's items are only ids, which say nothing of their content.
        alike = str.__eq__ if edition.program_file else may_share_items
        return [each for each in held if digest and alike(digest, each.version.test_digest)]

    found, version, shown = {}, edition.version, edition.disclosure
    hiding = [each for each in holding(version.dev_digest) if not each.shown.labels]
    if hiding and all(each.version.dev_digest != version.dev_digest for each in held):
        found["dev"] = f"Its dev set is public, labels and all, and has items that are hidden in {hiding[0].title}."
    if same := holding(version.test_digest):
        releases = edition.track.releases_labels and not any(each.releases_labels for each in same)
        if (shown.labels or releases) and not any(each.shown.labels for each in same):
            found["labels"] = f"It makes labels public that are hidden in {same[0].title}."
        if shown.questions > max(each.shown.questions for each in same):
            found["questions"] = (
                f"More people can download its questions than can those of {same[0].title}, which it shares."
            )
    return found
