"""Finding the stored files that are missing or damaged, and writing again those that follow from others."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from django.core.exceptions import ObjectDoesNotExist

from grading.problems import BadInput, BrokenScorer, Unavailable
from leaderboard import files
from leaderboard.benchmarks.datasets import check_whole, mend_set
from leaderboard.benchmarks.models import DatasetVersion
from leaderboard.evaluating.rebuilding import rebuild_item_scores
from leaderboard.files.fields import stored_columns
from leaderboard.files.packed import load_arrays
from leaderboard.submissions.models import Evaluation, Submission


@dataclass(frozen=True)
class Survey:
    """`rebuilt` and `lost` are sentences, one for each file."""

    checked: int
    rebuilt: list[str]
    lost: list[str]


def damage_among(names: Iterable[str]) -> Iterator[files.Damaged]:
    """`names` are those of `StoredName` columns. Of a dataset, only the form that the others follow from counts."""
    hashes: Mapping[str, str] = dict(Submission.objects.order_by().values_list("file", "sha256"))
    for name in sorted(names):
        try:
            if name.startswith("datasets/"):
                check_whole(name.removeprefix("datasets/"))
            elif name.endswith(".npz"):
                load_arrays(name)
            else:
                files.reading(name, hashes.get(name, "")).close()
        except files.Damaged as damage:
            yield damage


def check_and_mend() -> Survey:
    """Reads every file that a row needs."""
    names, rebuilt, lost = _needed(), [], []
    for scorer_name, digest in sorted(_sets()):
        # A set that is lost is listed below, and one whose scorer is not installed cannot be mended here.
        with suppress(files.Damaged, Unavailable):
            rebuilt += [damage.particulars for damage in mend_set(scorer_name, digest)]
    damaged = list(damage_among(names))
    # Checked a second time, since a row and its file may have been deleted during the first.
    for damage in damage_among(_needed() & {_column_value(each.name) for each in damaged}):
        evaluation = Evaluation.objects.filter(items_file=damage.name).first()
        if evaluation is None:
            lost.append(f"{damage.particulars} {_owner(damage.name)}".strip())
            continue
        try:
            rebuild_item_scores(evaluation)
        except (files.Damaged, Unavailable, BadInput, BrokenScorer, ObjectDoesNotExist) as failure:
            why = failure.particulars if isinstance(failure, files.Damaged) else failure
            lost.append(f"{damage.particulars} It cannot be rebuilt: {why}")
        else:
            rebuilt.append(damage.particulars)
    return Survey(len(names), rebuilt, lost)


def _needed() -> set[str]:
    return {name for column in stored_columns() if not column.may_be_gone for name in column.names()}


def _sets() -> set[tuple[str, str]]:
    versions = DatasetVersion.objects.values_list("scorer_name", "test_digest", "dev_digest")
    return {(scorer_name, digest) for scorer_name, *digests in versions for digest in digests if digest}


def _column_value(name: str) -> str:
    return name.rpartition("/")[0] if name.startswith("datasets/") else name


def _owner(name: str) -> str:
    digest = _column_value(name).removeprefix("datasets/")
    versions = DatasetVersion.objects.select_related("track__benchmark")
    if version := versions.filter(test_digest=digest).first():
        return f"It is the test set of {version.track}, {version}."
    if version := versions.filter(dev_digest=digest).first():
        return f"It is the dev set of {version.track}, {version}."
    entry = Submission.objects.filter(file=name).first()
    return f"It is the upload of {entry.team} to {entry.track}." if entry else ""
