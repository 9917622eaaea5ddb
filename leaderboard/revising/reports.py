"""What an organiser is told of a new edition before anything is saved."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress

from grading.datasets import Dataset, Item
from grading.problems import BadInput, Problem, warning
from grading.reading.report import counted
from grading.scorers.base import Scorer
from leaderboard.benchmarks.datasets import load_items, load_whole
from leaderboard.benchmarks.differences import count_changes, differences
from leaderboard.benchmarks.editions import asks_same_questions
from leaderboard.benchmarks.giveaways import given_away
from leaderboard.benchmarks.models import Edition
from leaderboard.benchmarks.overlaps import Overlap, overlaps
from leaderboard.benchmarks.shares import shares_of
from leaderboard.benchmarks.sub_tracks import check_division
from leaderboard.revising.setting_changes import Setting, compare_settings
from leaderboard.submissions.models import UNGRADED, Evaluation

SAMPLES = 3
RELABELLED_SHOWN = 20
SLICES_SHOWN = 40
TEXT_SHOWN = 600


@dataclass(frozen=True)
class Slices:
    """The largest slices of one dimension, and how many `more` it has."""

    label: str
    counts: list[tuple[str, int]]
    more: int


@dataclass(frozen=True)
class Sample:
    """An item as text. `earlier` is the label that it had, if that has changed."""

    id: str
    question: str
    choices: list[str]
    passage: str
    label: list[str]
    earlier: list[str]


@dataclass(frozen=True)
class Report:
    """The last four are empty when the test set stays as it is."""

    settings: list[Setting]
    public_items: int
    private_items: int
    warnings: list[Problem]
    overlaps: list[Overlap]
    changes: dict[str, int]
    relabelled: list[Sample]
    slices: list[Slices]
    samples: list[Sample]


def report_on(edition: Edition, base: Edition | None, new_test: Dataset | None) -> Report:
    """The edition need not be saved. Raises `BadInput` if a share would be empty."""
    scorer, changes, relabelled = edition.scorer, {}, []
    if base:
        before, after = (load_whole(base.version.test_digest), new_test) if new_test else (Dataset(()), Dataset(()))
        found = differences(before, after)
        changes = count_changes(found)
        relabelled = relabellings(scorer, after, base.scorer, before, found["relabelled"])
    _check_shares(edition)
    private = len(_private_ids(edition))
    items = new_test.items if new_test else ()
    spread = items[:: max(len(items) // SAMPLES, 1)][:SAMPLES]
    return Report(
        settings=compare_settings(base, edition),
        public_items=edition.version.test_size - private,
        private_items=private,
        warnings=[
            *map(warning, given_away(edition).values()),
            *scorer.cautions(load_items(edition.version.test_digest)),
            *_share_warnings(edition, base),
            *_entry_warnings(edition),
            *_total_warnings(edition),
            *_phase_warnings(edition, base),
        ],
        # A program's items are only ids, which say nothing of their content.
        overlaps=[] if edition.program_file else overlaps(edition.version),
        changes=changes,
        relabelled=relabelled,
        slices=[each for d in edition.dimensions if (each := _slices(d.label, d.key, items)).counts],
        samples=[] if edition.program_file else [_sample(scorer, item, []) for item in spread],
    )


def relabellings(scorer: Scorer, after: Dataset, earlier: Scorer, before: Dataset, ids: list[str]) -> list[Sample]:
    """The first few of `ids`, each with its old and its new label."""
    return [_sample(scorer, after.by_id[key], _label(earlier, before.by_id[key])) for key in ids[:RELABELLED_SHOWN]]


def _slices(label: str, key: str, items: tuple[Item, ...]) -> Slices:
    counts = Counter(item.slices.get(key) or "(none)" for item in items)
    shown = [] if set(counts) == {"(none)"} else counts.most_common(SLICES_SHOWN)
    return Slices(label, [(_short(name), count) for name, count in shown], len(counts) - len(shown))


def _sample(scorer: Scorer, item: Item, earlier: list[str]) -> Sample:
    shown = scorer.explain(item, None)
    choices = list(map(_short, shown.choices))
    return Sample(
        _short(item.id), _short(shown.question), choices, _short(shown.passage), _label(scorer, item), earlier
    )


def _label(scorer: Scorer, item: Item) -> list[str]:
    shown = scorer.explain(item, None)
    return [_short(text) for text in (*shown.expected, *(f"Evidence: {each}" for each in shown.expected_evidence))]


def _short(text: str) -> str:
    return text if len(text) <= TEXT_SHOWN else f"{text[:TEXT_SHOWN]}…"


def _private_ids(edition: Edition) -> set[str]:
    ids = load_items(edition.version.test_digest).by_id
    return {key for cohort in edition.cohort_keys for key in compress(ids, shares_of(edition, cohort).private)}


def _total_warnings(edition: Edition) -> list[Problem]:
    if edition.scored_by_item(metric := edition.metrics[0]):
        return []
    lack = "so the board will rank with no intervals, tests or slices"
    return [warning(f"The program writes no per-item scores for {metric.label}, {lack}.")]


def _phase_warnings(edition: Edition, base: Edition | None) -> list[Problem]:
    """A phase with a test set of its own takes no scoring from the one before it."""
    previous = edition.track.previous_phase
    if base or edition.divided_by or not (previous and previous.edition and previous.edition.divided_by):
        return []
    lack = f"{previous.phase_name} has sub-tracks or a macro average, and this phase has neither"
    return [warning(f"{lack}. To keep them, choose them under Scoring.")]


def _check_shares(edition: Edition) -> None:
    check_division(edition)
    if edition.private_percent and not all(map(edition.scored_by_item, edition.metrics)):
        raise BadInput(
            "A private share needs per-item scores for every metric, since a total of all items would give it away. "
            "Have the program write them, or set the share to 0 under Scoring."
        )
    for cohort in edition.cohort_keys if edition.private_percent else []:
        shares = shares_of(edition, cohort)
        if shares.public.any() != shares.private.any():
            empty = "private" if shares.public.any() else "public"
            whose = f' for the {edition.scorer.cohort_label.lower()} "{cohort}"' if cohort else ""
            raise BadInput(
                f"A private share of {edition.private_percent}% leaves the {empty} share empty{whose}. Shares are "
                "whole clusters, and this set has few. Choose a share nearer to 50%, or none."
            )


def _share_warnings(edition: Edition, base: Edition | None) -> list[Problem]:
    found, private = [], _private_ids(edition)
    if private and edition.version.labels_public:
        found.append(warning("The labels are public, so the private share guards against nothing."))
    scored = Evaluation.objects.filter(edition__track=edition.track).exclude(UNGRADED)
    earlier = Edition.objects.filter(pk__in=scored.values("edition"), state=Edition.State.PUBLISHED)
    probed: set[str] = set()
    distinct = {(each.version.test_digest, each.private_percent): each for each in earlier} if private else {}
    for each in distinct.values():
        probed |= (private & load_items(each.version.test_digest).by_id.keys()) - _private_ids(each)
    if probed:
        message = f"{counted(len(probed), 'item')} of the private share counted in public scores before."
        found.append(warning(f"{message} Teams may have tuned to those, so the final ranking is less well guarded."))
    if base and (opened := (_private_ids(base) - private) & load_items(edition.version.test_digest).by_id.keys()):
        found.append(warning(f"{counted(len(opened), 'item')} will move from the private share to the public one."))
    return found


def _entry_warnings(edition: Edition) -> list[Problem]:
    track, current = edition.track, edition.track.edition
    if not (current and track.submissions.exists()) or asks_same_questions(current.version, edition.version):
        return []
    return [
        warning(
            "This version adds or rewords questions. Bundles will be run again, and prediction files will stay on "
            f"the board of {track.edition}."
        )
    ]
