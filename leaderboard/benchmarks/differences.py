"""What changed between two versions of a test set."""

from collections.abc import Mapping

from grading.datasets import Dataset

KINDS = {
    "relabelled": "with another label",
    "reworded": "with another question or passage",
    "regrouped": "in another slice or cluster",
    "added": "added",
    "removed": "removed",
    "files": "of the files changed",
}


def differences(before: Dataset, after: Dataset) -> dict[str, list[str]]:
    """The ids of each of the `KINDS`. An item may be of several."""
    pairs = [(before.by_id[item.id], item) for item in after.items if item.id in before.by_id]
    files = [(before.public_files, after.public_files), (before.reference_files, after.reference_files)]
    files += [(before.ingestion_files, after.ingestion_files), (before.input_files, after.input_files)]
    changed = [name for old, new in files for name in {*old, *new} if old.get(name) != new.get(name)]
    return ({"files": changed} if changed else {}) | {
        "relabelled": [new.id for old, new in pairs if old.label != new.label],
        "reworded": [new.id for old, new in pairs if (old.question, old.context) != (new.question, new.context)],
        "regrouped": [new.id for old, new in pairs if (old.cluster, old.slices) != (new.cluster, new.slices)],
        "added": [key for key in after.by_id if key not in before.by_id],
        "removed": [key for key in before.by_id if key not in after.by_id],
    }


def count_changes(found: Mapping[str, list[str]]) -> dict[str, int]:
    return {kind: len(ids) for kind, ids in found.items()}


def describe_changes(counts: Mapping[str, int]) -> str:
    """Empty for a first version."""
    parts = [f"{counts[kind]:,} {words}" for kind, words in KINDS.items() if counts.get(kind)]
    return ", ".join(parts) or ("No test item changed" if counts else "")
