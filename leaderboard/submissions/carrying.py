"""Running each team's chosen bundle again in the next phase."""

from collections import defaultdict

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from grading.problems import BadInput
from leaderboard.accounts.models import User
from leaderboard.accounts.teams import members
from leaderboard.benchmarks.access import is_admitted, organises
from leaderboard.benchmarks.editions import live_editions, lock_track
from leaderboard.benchmarks.markers import why_kept_out
from leaderboard.benchmarks.models import Track
from leaderboard.benchmarks.phases import PUBLIC
from leaderboard.queue.models import PENDING, State
from leaderboard.submissions.managing import lock_entry, log_change
from leaderboard.submissions.models import BARRED, Evaluation, Submission
from leaderboard.submissions.queueing import enqueue, enqueue_regrading

_COPIED = (
    *("system", "team", "submitted_by", "on_behalf", "kind", "file", "filename", "size", "sha256", "cohort"),
    *("trained_on_dev", "visibility", "standing"),
)


def destination_of(track: Track) -> Track | None:
    """The phase into which this one's bundles are carried, if teams can know of it."""
    following = track.next_phase
    return following if following and following.carries_bundles and following.state != Track.State.DRAFT else None


def _candidates(track: Track) -> QuerySet[Evaluation]:
    graded = Evaluation.objects.filter(edition=track.edition_id, state__in=[*PENDING, State.SCORED])
    bundles = graded.filter(submission__kind=Submission.Kind.BUNDLE, submission__withdrawn=False)
    return bundles.exclude(submission__standing__in=BARRED).select_related("submission__system")


def _choice(track: Track, candidates: list[Evaluation], sub_track: str = "") -> Evaluation:
    """The one that the team chose, or else the one that counts for it. Scores that it cannot see decide nothing."""
    assert track.edition
    metric = track.edition.ranked_by
    by_date = track.scores_at_close or track.listing in (Track.Listing.LAST, Track.Listing.PICKED)

    def precedence(each: Evaluation) -> tuple[object, ...]:
        totals = each.sub_tracks.get(name=sub_track).scores if sub_track else each.scores
        entry, score = each.submission, 0 if by_date else metric.order(totals.get(metric.key, {}).get("value"))
        private, picked = entry.visibility == Submission.Visibility.PRIVATE, entry.picked and track.has_picks
        return not entry.to_carry, not picked, private, score, -entry.created_at.timestamp()

    return min(candidates, key=precedence)


def _choices(track: Track, candidates: list[Evaluation]) -> list[Evaluation]:
    """One for the overall board, and one for each sub-track. Often they are the same."""
    names = sorted({name for each in candidates for name in each.entered})
    boards = {"": [each for each in candidates if not each.not_entered]}
    boards |= {name: [each for each in candidates if name in each.entered] for name in names}
    return list(dict.fromkeys(_choice(track, rivals, name) for name, rivals in boards.items() if rivals))


def chosen_beside(submission: Submission) -> Submission | None:
    """The bundle that would now be carried for this entry's team and cohort. This entry, if it is among several."""
    track = submission.track
    own = _candidates(track).filter(submission__team=submission.team, submission__cohort=submission.cohort)
    chosen = [each.submission for each in _choices(track, list(own))]
    return submission if submission in chosen else next(iter(chosen), None)


def why_not_carried(submission: Submission) -> str:
    """Empty if its team may choose it now."""
    if (destination := destination_of(submission.track)) is None:
        return "No bundle is carried from here into another phase."
    if not destination.is_upcoming:
        return f"The choice was made when {destination.phase_name} opened."
    if not _candidates(submission.track).filter(submission=submission).exists():
        return "Only a bundle that is graded here, and is not withdrawn or barred, can be carried."
    return ""


@transaction.atomic
def choose(user: User, submission: Submission) -> None:
    track = lock_entry(submission)
    if reason := why_not_carried(submission):
        raise BadInput(reason)
    if not submission.to_carry:
        track.submissions.filter(team=submission.team, cohort=submission.cohort, to_carry=True).update(to_carry=False)
        track.submissions.filter(pk=submission.pk).update(to_carry=True)
        log_change(user, submission, "Chose to carry")


def owed_to(track: Track) -> list[list[Evaluation]]:
    """For each team and cohort that has had nothing carried into this phase yet, the bundles that could be."""
    if not (track.carries_bundles and track.edition and (previous := track.previous_phase)):
        return []
    same = {"team": OuterRef("submission__team"), "cohort": OuterRef("submission__cohort")}
    waiting = _candidates(previous).exclude(Exists(track.submissions.filter(carried=True, **same)))
    groups = defaultdict(list)
    for each in waiting.filter(submission__cohort__in=track.edition.cohort_keys).order_by("submission__created_at"):
        groups[each.submission.team_id, each.submission.cohort].append(each)
    return [group for group in groups.values() if _may_enter(group[0].submission, track)]


def _may_enter(entry: Submission, track: Track) -> bool:
    """False for a team that has since been declined, or that has a marker in it."""
    bound = (user for user in members(entry.team) if not organises(user, track.benchmark))
    return all(is_admitted(user, track) and not why_kept_out(user, track) for user in bound)


def carry_due() -> int:
    """Safe to repeat, and to do late: what is carried counts as entered when its phase opened."""
    opened = Track.objects.filter(PUBLIC, carries_bundles=True, revealed_at=None, opens_at__lte=timezone.now())
    return sum(_carry_into(each.pk) for each in opened.order_by("position") if owed_to(each))


@transaction.atomic
def _carry_into(track_id: int) -> int:
    track, count = lock_track(track_id), 0
    if track.is_upcoming or not track.opens_at or (previous := track.previous_phase) is None:
        return 0
    current, *preparing = live_editions(track)
    for candidates in owed_to(track):
        chosen = _choices(previous, candidates)
        settled = all(each.submission.to_carry and not each.not_entered for each in chosen)
        # One that is still being run may fail, or turn out the best.
        if not all(each.scores or each.entered for each in (chosen if settled else candidates)):
            continue
        # They all get one time, so their order decides which is a team's last.
        for each in sorted(chosen, key=lambda each: each.submission.created_at):
            copied = {name: getattr(each.submission, name) for name in _COPIED}
            entry = track.submissions.create(version=current.version, carried=True, created_at=track.opens_at, **copied)
            enqueue(entry, current)
            for edition in preparing:
                enqueue_regrading([entry], edition)
            log_change(None, entry, "Carried over")
        count += len(chosen)
    return count
