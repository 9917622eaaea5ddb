"""Moving a track to a new edition: all entries are graded in the background, then the board switches at once."""

from contextlib import suppress
from dataclasses import asdict

from django.db import transaction
from django.db.models import F, Max, Q, QuerySet
from django.utils import timezone

from grading.problems import BadInput, error
from grading.reading.report import counted
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.editions import live_editions, lock_track
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.benchmarks.safeguards import check_has_quota
from leaderboard.benchmarks.sub_tracks import check_division, declared_sub_tracks
from leaderboard.boards.jobs import pair_leaders
from leaderboard.marking.planning import inherit
from leaderboard.queue import leases
from leaderboard.queue.models import PENDING, Fault, Stage, State
from leaderboard.revising.following import following_edition, same_sets, scoring_of
from leaderboard.revising.setting_changes import compare_settings
from leaderboard.submissions.models import UNGRADED, Evaluation, Submission
from leaderboard.submissions.queueing import enqueue_regrading

_STANDING = (State.SCORED, *PENDING)


@transaction.atomic
def prepare(actor: User | None, edition: Edition) -> Edition:
    """Save a drafted edition and queue the track's submissions in it. With none to grade, it is current at once."""
    track = lock_track(edition.track_id)
    _check_allowed(track, edition)
    check_division(edition)
    edition.declared_sub_tracks = declared_sub_tracks(edition)
    for superseded in track.editions.filter(state=Edition.State.PREPARING):
        discard(actor, superseded)
    edition.number = (track.editions.aggregate(last=Max("number"))["last"] or 0) + 1
    edition.save()
    inherit(edition, track.edition)
    changes = {
        each.name: (each.earlier, each.value) for each in compare_settings(track.edition, edition) if each.earlier
    }
    audit.record(
        actor, track.benchmark, f"Began {edition} of {track.full_title}, on dataset {edition.version}.", changes
    )
    if track.submissions.exists():
        _catch_up(edition)
    else:
        switch(actor, edition)
    return edition


@transaction.atomic
def roll_back(actor: User, earlier: Edition) -> Edition:
    """Prepare a copy of an earlier edition. The original's board may have been cited, so it gains no entries."""
    track = lock_track(earlier.track_id)
    if earlier.state != Edition.State.PUBLISHED or earlier.pk == track.edition_id:
        raise BadInput("Only an edition that had the board before can be brought back.")
    fields = {"version": earlier.version, **scoring_of(earlier)}
    latest = live_editions(track)[-1]
    if all(getattr(latest, key) == value for key, value in fields.items()):
        raise BadInput(f"The track's {latest} already scores as {earlier} did.")
    audit.record(actor, track.benchmark, f"Asked to roll {track.full_title} back to {earlier}.")
    return prepare(actor, Edition(track=track, **fields))


@transaction.atomic
def follow(actor: User | None, track: Track, private_percent: int | None = None, former: Edition | None = None) -> None:
    """Give a phase the test set and scoring of the one before it: now, if that has any, and whenever they change.

    Its board switches once its entries are graded again. `former` is the edition that it followed until now.
    """
    track = lock_track(track.pk)
    if (previous := track.previous_phase) is None:
        raise BadInput("No phase comes before this one, so it needs a test set of its own.")
    audit.apply(track, {"keeps_test_set": True})
    if previous.edition and (edition := following_edition(actor, track, previous.edition, former, private_percent)):
        edition.switch_when_ready = True
        prepare(actor, edition)


def _pass_on(actor: User | None, track: Track, edition: Edition, former: Edition | None) -> None:
    """A phase has switched from `former` to `edition`: note if it has left the phase before, and update the next."""
    followed = live_editions(previous) if track.keeps_test_set and (previous := track.previous_phase) else []
    if track.keeps_test_set and not any(same_sets(each.version, edition.version) for each in followed):
        audit.apply(track, {"keeps_test_set": False})
        audit.record(actor, track.benchmark, f"{track.full_title} now has a test set of its own.")
    if (following := track.next_phase) and following.keeps_test_set:
        follow(actor, following, former=former)


def _check_preparing(edition: Edition) -> None:
    edition.refresh_from_db()
    if edition.state != Edition.State.PREPARING:
        raise BadInput(f"This edition is no longer being prepared: it was {edition.state}.")


def _check_allowed(track: Track, edition: Edition) -> None:
    check_has_quota(track, edition.version)
    if track.revealed_at and track.edition and track.edition.private_percent != edition.private_percent:
        raise BadInput("The final ranking has been revealed, so the private share can no longer change.")
    if track.revealed_at and track.edition and _division(track.edition) != _division(edition):
        raise BadInput("The final ranking has been revealed, so its sub-tracks and its average can no longer change.")


def _division(edition: Edition) -> tuple[str, str]:
    return edition.sub_tracks, edition.macro_average


def _in_the_running(edition: Edition) -> QuerySet[Submission]:
    """A failed or cancelled submission used no quota, so a re-grading must not bring it to the board."""
    graded = Evaluation.objects.filter(
        edition__track=edition.track_id, edition__state=Edition.State.PUBLISHED, state__in=_STANDING
    )
    return Submission.objects.filter(pk__in=graded.values("submission"))


@transaction.atomic
def update_preview(track: Track) -> None:
    """Copy changed reported entries into the edition that is being prepared. They are not jobs, so no worker does."""
    for edition in lock_track(track.pk).editions.filter(state=Edition.State.PREPARING):
        _catch_up(edition)


def _catch_up(edition: Edition) -> None:
    """Give the edition an evaluation for each entry that it can have, and for no other. The track must be locked."""
    entries = _in_the_running(edition)
    edition.evaluations.exclude(submission__in=entries).delete()
    # Reported scores may have been corrected since they were carried over.
    edition.evaluations.filter(submission__kind=Submission.Kind.REPORTED).delete()
    missing = entries.exclude(evaluations__edition=edition)
    enqueue_regrading(missing.exclude(kind=Submission.Kind.REPORTED).order_by("created_at"), edition)
    _carry_reported(missing.filter(kind=Submission.Kind.REPORTED), edition)


def _carry_reported(submissions: QuerySet[Submission], edition: Edition) -> None:
    """Reported scores cannot be computed again, so they hold only where the same items are scored the same way."""
    alike = Evaluation.objects.filter(
        submission__in=submissions,
        state=State.SCORED,
        edition__state=Edition.State.PUBLISHED,
        edition__version__test_digest=edition.version.test_digest,
        edition__scorer_signature=edition.scorer_signature,
        edition__private_percent=edition.private_percent,
        edition__macro_average=edition.macro_average,
    )
    carried: dict[object, Evaluation] = {}
    for source in alike.select_related("edition__version").order_by("pk"):
        same_judge = source.edition.scorer.judge == edition.scorer.judge
        keys = [metric.key for metric in edition.score_metrics if same_judge or not metric.judged]
        scores = {key: source.scores[key] for key in keys if key in source.scores}
        if edition.score_metrics[0].key in scores or (same_judge and scores):
            done = {"state": State.SCORED, "regrade": True, "finished_at": timezone.now()}
            made = Evaluation(submission_id=source.submission_id, edition=edition, scores={}, **done)
            # A later edition holds any correction, and an earlier one may hold this judge's score.
            carried.setdefault(source.submission_id, made).scores |= scores
    Evaluation.objects.bulk_create(carried.values(), batch_size=500)


def _on_present_board(edition: Edition) -> QuerySet[Evaluation]:
    present = Evaluation.objects.filter(edition__track=edition.track_id, edition__track__edition=F("edition"))
    return present.filter(state__in=_STANDING).exclude(UNGRADED)


def outstanding(edition: Edition) -> QuerySet[Evaluation]:
    """Entries with scores on the present board that are still being graded in this edition."""
    pending = edition.evaluations.filter(
        state__in=PENDING, submission__in=_on_present_board(edition).values("submission")
    )
    # A judge that has never loaded holds nothing up: the board ranks by its other metric, and says so.
    return pending.exclude(Q(state=State.WAITING) & ~UNGRADED) if edition.awaits_judge else pending


def left_behind(edition: Edition) -> QuerySet[Submission]:
    """Entries with scores on the present board that will have none in this edition."""
    scored = Submission.objects.filter(pk__in=_on_present_board(edition).values("submission"))
    return scored.exclude(pk__in=edition.evaluations.filter(state__in=_STANDING).values("submission"))


def switch(actor: User | None, edition: Edition, *, leaving: int | None = None) -> None:
    """`leaving` is how many entries the organiser saw left behind. If there are more by now, nothing is switched."""
    # Entries that catching up queues must stay queued when the switch is refused, so the refusal follows the commit.
    with transaction.atomic():
        track = lock_track(edition.track_id)
        _check_preparing(edition)
        _check_allowed(track, edition)
        _catch_up(edition)
        unfinished, left = outstanding(edition).count(), left_behind(edition).count()
        if not unfinished and (leaving is None or left <= leaving):
            edition.state, edition.published_at = Edition.State.PUBLISHED, timezone.now()
            edition.save(update_fields=["state", "published_at"])
            former, track.edition = track.edition, edition
            track.save(update_fields=["edition"])
            end_superseded_waits()
            _end_overtaken(edition)
            without = f", without {counted(left, 'submission')}" if left else ""
            audit.record(actor, track.benchmark, f"Switched the board of {track.full_title} to {edition}{without}.")
            _pass_on(actor, track, edition, former)
            return
    if unfinished:
        raise BadInput(f"This edition has {counted(unfinished, 'submission')} still being graded. Switch after that.")
    raise BadInput(f"{counted(left, 'submission')} would now be left behind. Look at the preview again.")


def _end_overtaken(edition: Edition) -> None:
    """Cancel the ungraded uploads that answer the old questions, which gives their quota back."""
    waiting = Evaluation.objects.filter(UNGRADED, edition__track=edition.track_id, state__in=PENDING)
    overtaken = waiting.exclude(submission__in=edition.evaluations.values("submission"))
    reason = error("The track's questions changed before this was graded. It used no quota. Download the new ones.")
    overtaken.update(fault=Fault.SITE, problems=[asdict(reason)])
    leases.cancel(overtaken)


def end_superseded_waits() -> int:
    """On an earlier edition's board, entries that wait for a judge end with the scores that they have.

    Cancelling them would take them off a board that may have been cited, and give their quota back.
    """
    earlier = Edition.objects.filter(state=Edition.State.PUBLISHED).exclude(track__edition=F("pk"))
    # Where the judge has never loaded, a job that is queued or running is only about to wait.
    waits = Q(state=State.WAITING) | Q(state__in=PENDING, edition__in=earlier.filter(judge_signature=""))
    jobs = Evaluation.objects.filter(waits, edition__in=earlier, stage=Stage.JUDGE)
    return leases.settle(jobs)


@transaction.atomic
def retry_failed(actor: User, edition: Edition) -> None:
    """Queue again what failed or was cancelled in an edition that is being prepared."""
    track = lock_track(edition.track_id)
    _check_preparing(edition)
    _catch_up(edition)
    ended = edition.evaluations.exclude(state__in=_STANDING)
    if count := leases.requeue(ended):
        audit.record(
            actor, track.benchmark, f"Queued {counted(count, 'submission')} again in {edition} of {track.full_title}."
        )


@transaction.atomic
def discard(actor: User | None, edition: Edition) -> None:
    track = lock_track(edition.track_id)
    _check_preparing(edition)
    edition.state = Edition.State.DISCARDED
    edition.save(update_fields=["state"])
    leases.cancel(edition.evaluations.all())
    audit.record(actor, track.benchmark, f"Discarded {edition} of {track.full_title}.")


def switch_those_ready() -> None:
    """Switch to the editions that need no approval. One in which the site failed to grade an entry waits."""
    for edition in Edition.objects.filter(state=Edition.State.PREPARING, switch_when_ready=True):
        if not (outstanding(edition).exists() or edition.evaluations.filter(fault=Fault.SITE).exists()):
            pair_leaders(edition)
            with suppress(BadInput):
                switch(None, edition, leaving=edition.may_leave)
