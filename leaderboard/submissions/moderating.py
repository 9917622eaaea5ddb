"""What an organiser may do with an entry."""

from django.db import transaction
from django.db.models import Count, QuerySet

from grading.problems import BadInput
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.editions import asks_same_questions
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.queue import leases
from leaderboard.queue.models import State
from leaderboard.submissions.declarations import fingerprint
from leaderboard.submissions.departures import noting_departure
from leaderboard.submissions.managing import lock_entry, log_change
from leaderboard.submissions.models import BARRED, Evaluation, Submission
from leaderboard.submissions.picks import picks_beside
from leaderboard.submissions.queueing import enqueue_regrading, first_stage
from leaderboard.submissions.runs import forget_test_runs

Standing = Submission.Standing


def check_standing(submission: Submission, standing: str, reason: str, seen: str) -> None:
    if standing in BARRED and not reason.strip():
        raise BadInput("Give a reason. The team will read it.")
    if standing == Standing.ACCEPTED and seen != fingerprint(submission):
        raise BadInput("The team changed what it declares after you opened this page. Read it again.")


@transaction.atomic
def set_standing(actor: User, submission: Submission, standing: str, *, reason: str = "", seen: str = "") -> None:
    """To accept an entry, pass as `seen` the `fingerprint` that it had when it was read."""
    track = lock_entry(submission)
    check_standing(submission, standing, reason, seen)
    reason = "" if standing == Standing.ACCEPTED else reason.strip()
    fields: dict[str, object] = {"standing": standing, "standing_reason": reason}
    restores_pick = submission.picked and submission.standing in BARRED and standing not in BARRED
    if restores_pick and picks_beside(submission).count() >= track.picks:
        # The team has picked another in its place.
        fields |= {"picked": False, "reserve": track.revealed_at is not None}
    with noting_departure(submission):
        if changes := audit.apply(submission, fields):
            log_change(actor, submission, "Reviewed", changes)


@transaction.atomic
def rerun(actor: User, submission: Submission) -> None:
    """Grade it afresh in the present edition. It is off the board until that is done."""
    track = lock_entry(submission)
    if track.edition and track.edition.program_file:
        _bring_along(submission, track.edition)
    ended = submission.evaluations.filter(edition=track.edition_id).first()
    if ended is None or not submission.file:
        raise BadInput("This entry has no file for the present test set, so it cannot be graded again.")
    if ended.is_pending:
        raise BadInput("This entry is being graded now.")
    forget_test_runs(submission, ended.edition.version)
    ended.slices.all().delete()
    job = submission.evaluations.filter(pk=ended.pk)
    leases.requeue(
        job, stage=first_stage(submission, ended.edition), scores={}, private_scores={}, notes={}, entered=[]
    )
    for edition in track.editions.filter(state=Edition.State.PREPARING):
        submission.evaluations.filter(edition=edition).delete()
        enqueue_regrading([submission], edition)
    log_change(actor, submission, "Re-ran")


def _bring_along(submission: Submission, edition: Edition) -> None:
    """An upload that an earlier scoring program failed on was left out of the re-grading. The fault may be mended."""
    if asks_same_questions(submission.version, edition.version) and not edition.evaluations.filter(
        submission=submission
    ):
        submission.evaluations.filter(state=State.FAILED, regrade=False).update(edition=edition)


def with_copies(track: Track) -> QuerySet[Evaluation]:
    """The present edition's evaluations whose answers another team has sent too."""
    graded = Evaluation.objects.filter(edition=track.edition_id).exclude(answers_digest="")
    by_answers = graded.order_by().values("answers_digest").alias(teams=Count("submission__team", distinct=True))
    return graded.filter(answers_digest__in=by_answers.filter(teams__gt=1))


def copies_of(submission: Submission) -> QuerySet[Submission]:
    """Other teams' entries with the very same answers, however their files were written."""
    graded = Evaluation.objects.filter(edition=submission.track.edition_id).exclude(answers_digest="")
    same = graded.filter(answers_digest__in=graded.filter(submission=submission).values("answers_digest"))
    others = Submission.objects.filter(pk__in=same.values("submission")).exclude(team=submission.team_id)
    return others.select_related("system", "team").order_by("created_at")
