"""The entries that stand for each team in the final ranking, and the one step that reveals it."""

from collections import Counter
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from grading.problems import BadInput
from grading.reading.report import counted
from grading.statistics.marked import MARKED
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.disclosure import unrevealed_before
from leaderboard.benchmarks.editions import lock_track
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.queue.models import PENDING, Stage, State
from leaderboard.submissions.carrying import owed_to
from leaderboard.submissions.managing import lock_entry, log_change
from leaderboard.submissions.models import BARRED, UNGRADED, Evaluation, Submission
from leaderboard.submissions.visibility import published

_OFFERED = Q(withdrawn=False) & ~Q(visibility=Submission.Visibility.PRIVATE)


def picks_beside(submission: Submission) -> QuerySet[Submission]:
    """The team's picks on the board that this entry is on. One that the organisers have barred uses none up.

    Picks are counted in each sub-track. These are from the entry's sub-track in which the team has used most.
    """
    picks = submission.track.submissions.filter(team=submission.team_id, cohort=submission.cohort, picked=True)
    picks, edition = picks.exclude(standing__in=BARRED), submission.track.edition
    if not (edition and (every := edition.sub_tracks_of(submission.cohort))):
        return picks
    graded = edition.evaluations.filter(Q(submission__in=picks) | Q(submission=submission))
    # One that is still to be graded may enter any.
    entered = {key: names or every for key, names in graded.values_list("submission", "entered")}
    rivals = ([key for key in entered if name in entered[key]] for name in entered.get(submission.pk, every))
    return picks.filter(pk__in=max(rivals, key=len))


def why_not_pickable(submission: Submission) -> str:
    """Empty if its team may pick it now."""
    track = submission.track
    if track.listing == Track.Listing.LAST:
        return "Each team's last entry counts here, so there is nothing to pick."
    if not track.has_picks:
        return "This track has no private share, so there is nothing to pick for."
    if track.is_closed:
        return "The picks were frozen when the track closed."
    if submission.withdrawn or submission.standing in BARRED:
        return "An entry that is off the board cannot be picked."
    if submission.visibility == Submission.Visibility.PRIVATE:
        return "A private entry cannot be picked. Put it on the board first, with its name or anonymously."
    if not submission.evaluations.filter(edition=track.edition, state__in=[*PENDING, State.SCORED]).exists():
        return "An entry without scores on the present test set cannot be picked."
    if picks_beside(submission).exclude(pk=submission.pk).count() >= track.picks:
        return f"Your team has used its {counted(track.picks, 'pick')}. Drop one first."
    return ""


@transaction.atomic
def set_pick(user: User, submission: Submission, picked: bool) -> None:
    track = lock_entry(submission)
    if (picked or track.is_closed) and (reason := why_not_pickable(submission)):
        raise BadInput(reason)
    if audit.apply(submission, {"picked": picked}):
        log_change(user, submission, "Picked" if picked else "Dropped the pick of")


def obstacles_to_reveal(track: Track) -> list[str]:
    """What could still change the final ranking."""
    if track.revealed_at:
        return ["The final ranking has been revealed already."]
    if track.edition is None or not track.edition.private_percent:
        return ["This track has no private share, so its board is its final ranking."]
    graded = track.edition.evaluations.filter(state__in=PENDING)
    unjudged = graded.filter(stage=Stage.JUDGE).count() if track.edition.awaits_judge else 0
    pending = graded.count() - unjudged
    waits = graded.filter(state=State.WAITING).values_list("waiting_for", flat=True).order_by().distinct()
    unreviewed = in_review(track).count()
    preparing = track.editions.filter(state=Edition.State.PREPARING).exists()
    unmarked = _awaiting_marks(track.edition).count() if track.edition.ranks_by_marks else 0
    disputed = _disputed_answers(track.edition) if track.edition.ranks_by_marks else 0
    uncarried, earlier = len(owed_to(track)), unrevealed_before(track, track.edition.version)
    obstacles = [
        (track.status != "closed", "The track has not closed. Wait for its closing time, or close it under Rules."),
        (pending, f"Entries still being graded: {pending:,}. Wait for them, or cancel them."),
        (
            unjudged,
            f"Entries that wait for the judge, which has never loaded: {unjudged:,}. Choose another judge or none "
            "under Scoring, or ask the site's operator to load this one.",
        ),
        *((reason, f"What entries wait for: {reason}") for reason in waits),
        (unreviewed, f"Entries that await review: {unreviewed:,}."),
        (unmarked, f"Entries whose answers are not all marked: {unmarked:,}. See Marking."),
        (disputed, f"Answers on which markers differ: {disputed:,}. Settle them under Marking."),
        (uncarried, f"Bundles that are still to be carried from the phase before: {uncarried:,}."),
        *((each, f"{each.phase_name} has the same private items. Reveal its final ranking first.") for each in earlier),
        (preparing, "A new edition is being prepared. Switch to it, or discard it."),
    ]
    return [message for holds, message in obstacles if holds]


def _awaiting_marks(edition: Edition) -> QuerySet[Evaluation]:
    """In either share, since the public one fills a team's unused picks."""
    graded = edition.evaluations.filter(published("submission__"), state=State.SCORED).exclude(private_scores={})
    return graded.exclude(scores__has_key=MARKED.key, private_scores__has_key=MARKED.key)


def in_review(track: Track) -> QuerySet[Submission]:
    """The entries that only a review keeps off the board."""
    waiting = track.submissions.filter(standing=Submission.Standing.IN_REVIEW, withdrawn=False)
    graded = Evaluation.objects.filter(edition=track.edition_id, state__in=[*PENDING, State.SCORED])
    return waiting.exclude(visibility=Submission.Visibility.PRIVATE).filter(pk__in=graded.values("submission"))


def unsettled(edition: Edition) -> bool:
    """Whether entries that came in time are still to be graded or reviewed, and may yet take a place."""
    pending = edition.evaluations.filter(published("submission__"), state__in=PENDING)
    return pending.exists() or in_review(edition.track).exists()


def disputed(prefix: str = "") -> Q:
    """Marked answers that some markers accept and others reject, and that nobody has settled."""
    return Q(**{f"{prefix}verdict__gt": 0, f"{prefix}verdict__lt": 1})


def _disputed_answers(edition: Edition) -> int:
    answer = "papers__responses__answer"
    entries = edition.evaluations.filter(published("submission__") & disputed(f"{answer}__"))
    return entries.values(answer).order_by().distinct().count()


@transaction.atomic
def reveal(actor: User, track: Track) -> None:
    """Close the track for good, and show the private scores."""
    track = lock_track(track.pk)
    if obstacles := obstacles_to_reveal(track):
        raise BadInput(" ".join(obstacles))
    track.submissions.filter(_OFFERED, picked=False).update(reserve=True)
    audit.apply(track, {"state": Track.State.CLOSED, "revealed_at": timezone.now()})
    audit.record(actor, track.benchmark, f"Revealed the final ranking of {track.full_title}.")


def finalists(edition: Edition, sub_track: str = "") -> set[UUID]:
    """The entries that use their teams' picks now: those picked, then the best public scores.

    Where the last entry counts, it is that one. Where picks count, it is the last for a team that has picked none.
    Only a bar by the organisers, or the lack of a private score, passes a pick on. What a team does to an entry after
    the reveal can take it off the board and never brings another in, or the team would choose by private scores.
    """
    # Read afresh, since a board may outlive the track that it was asked for with.
    track, metric = Track.objects.get(pk=edition.track_id), edition.ranked_by
    offered = Q(picked=True) | Q(reserve=True) if track.revealed_at else _OFFERED
    scored = edition.evaluations.filter(
        state__in=[*PENDING, State.SCORED],
        submission__in=track.submissions.filter(offered).exclude(standing__in=BARRED),
    )
    scored = (
        scored.exclude(UNGRADED).filter(sub_tracks__name=sub_track) if sub_track else scored.exclude(private_scores={})
    )
    rows = scored.order_by("submission__created_at", "pk").values_list(
        "submission__picked",
        "sub_tracks__scores" if sub_track else "scores",
        "submission",
        "submission__team",
        "submission__cohort",
    )
    used: Counter[tuple[int, str]] = Counter()
    chosen = set()
    by_date = track.listing in (Track.Listing.LAST, Track.Listing.PICKED)
    if by_date:
        ordered = sorted(rows.reverse(), key=lambda row: not (row[0] and track.has_picks))
    else:
        ordered = sorted(rows, key=lambda row: (not row[0], metric.order(row[1].get(metric.key, {}).get("value"))))
    for picked, _, submission, team, cohort in ordered:
        used[team, cohort] += 1
        if used[team, cohort] <= (1 if by_date and not (picked and track.has_picks) else track.picks):
            chosen.add(submission)
    return chosen
