"""E-mail to a submitter when a long job ends."""

import logging
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import Exists, F, OuterRef, QuerySet
from django.template.loader import render_to_string
from django.utils import timezone

from leaderboard.accounts.models import User
from leaderboard.evaluating.models import Notice
from leaderboard.queue.models import State
from leaderboard.submissions.models import Evaluation, Submission
from leaderboard.submissions.outcomes import outcome_of
from leaderboard.submissions.visibility import managed_submissions
from leaderboard.web.mail import send_or_give_up

log = logging.getLogger(__name__)

# Keeps a site that has just been given a mail server from writing about its whole history.
STALE_AFTER = timedelta(days=1)


def send_due_notices() -> int:
    """Safe to run in many processes at once. A message that the mail server does not take is tried again next time."""
    if not settings.SENDS_MAIL:
        return 0
    sent = 0
    for evaluation in _due():
        submission, user = evaluation.submission, evaluation.submission.submitted_by
        assert user
        message = _message(submission, user)
        notice, ours = Notice.objects.get_or_create(evaluation=evaluation, state=evaluation.state)
        # Someone who has left the team since may no longer see its entries.
        if not ours or not managed_submissions(user).filter(pk=submission.pk).exists():
            continue
        try:
            sent += send_or_give_up(message)
        except OSError as error:
            log.warning("The mail server did not take news of %s: %s", submission, error)
            notice.delete()
            break
    return sent


def _due() -> QuerySet[Evaluation]:
    ended = Evaluation.objects.filter(
        regrade=False, state__in=[State.SCORED, State.FAILED], finished_at__gt=timezone.now() - STALE_AFTER
    )
    long = ended.filter(finished_at__gte=F("queued_at") + timedelta(seconds=settings.LONG_JOB_SECONDS))
    readers = User.objects.filter(is_active=True, wants_mail=True).exclude(email="")
    told = Notice.objects.filter(evaluation=OuterRef("pk"), state=OuterRef("state"))
    return long.filter(~Exists(told), submission__submitted_by__in=readers).order_by("finished_at")


def _message(submission: Submission, user: User) -> EmailMessage:
    outcome = outcome_of(submission)
    context = {"submission": submission, "outcome": outcome, "site_url": settings.SITE_URL}
    ending = "failed" if outcome.status == State.FAILED else "was scored"
    subject = f"{settings.EMAIL_SUBJECT_PREFIX}{submission.system.name} {ending} in {submission.track}"
    body = render_to_string("account/email/job_ended.txt", context)
    return EmailMessage(" ".join(subject.split()), body, to=[user.email])
