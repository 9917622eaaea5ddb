"""E-mail to the members of a team that the organisers have approved."""

import logging

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.core.mail import EmailMessage
from django.db.models import Q, QuerySet
from django.template.loader import render_to_string

from leaderboard.accounts.teams import members
from leaderboard.announcements.audience import recipients
from leaderboard.announcements.letters import subject_line
from leaderboard.benchmarks.access import visible_tracks
from leaderboard.benchmarks.models import Admission
from leaderboard.web.mail import send_or_give_up

log = logging.getLogger(__name__)

# The scheduler's other chores wait meanwhile.
_TEAMS_AT_A_TIME = 20


def send_due_approvals() -> int:
    """Safe to run in many processes at once. While the mail server does not work, the messages wait."""
    if not settings.SENDS_MAIL:
        return 0
    sent = 0
    for admission in _due()[:_TEAMS_AT_A_TIME]:
        row = Admission.objects.filter(pk=admission.pk, state=Admission.State.APPROVED)
        if not row.filter(to_mail=True).update(to_mail=False):
            continue
        try:
            sent += sum(map(send_or_give_up, _messages(admission)))
        except OSError as error:
            log.warning("The mail server did not take news of %s: %s", admission, error)
            row.update(to_mail=True)
            break
    return sent


def _due() -> QuerySet[Admission]:
    """An approval for a draft waits, since the team could not open its pages yet."""
    public = visible_tracks(AnonymousUser())
    shown = Q(track__in=public) | Q(benchmark__in=public.values("benchmark"))
    return Admission.objects.filter(shown, to_mail=True).order_by("pk")


def _messages(admission: Admission) -> list[EmailMessage]:
    """Whoever has turned off the benchmark's announcements gets none."""
    benchmark, track = admission.within, admission.track
    # An approval holds in every phase, so the message names none.
    title = f"{benchmark.title}: {track.title}" if track else benchmark.title
    context = {"team": admission.team, "title": title, "benchmark": benchmark, "site_url": settings.SITE_URL}
    body = render_to_string("announcements/approved.txt", context)
    subject = subject_line(f"{admission.team} may enter {title}")
    readers = recipients(benchmark).filter(pk__in=members(admission.team))
    return [EmailMessage(subject, body, to=[each.email]) for each in readers]
