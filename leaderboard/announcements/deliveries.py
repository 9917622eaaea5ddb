"""Sending announcements' messages, each at most once, and counting how many have gone."""

import logging
import smtplib
import time
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any

from django.conf import settings
from django.core.mail import get_connection
from django.core.mail.backends import smtp
from django.core.mail.backends.base import BaseEmailBackend
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from leaderboard.announcements.audience import recipients
from leaderboard.announcements.letters import letter, links_of
from leaderboard.announcements.models import Announcement, Delivery
from leaderboard.web.mail import REFUSALS, is_temporary

log = logging.getLogger(__name__)
State = Delivery.State

# The scheduler's other chores wait meanwhile.
STINT_SECONDS = 10
SERVER_PAUSE = timedelta(minutes=1)
# Longer, so that one message that the server chokes on does not hold up the others.
MESSAGE_PAUSE = timedelta(minutes=10)
LONGEST_TRY = timedelta(minutes=2)


@dataclass(frozen=True)
class Progress:
    """Counts of messages. Those that are `delayed` are among the `waiting`."""

    sent: int
    waiting: int
    delayed: int
    refused: int
    uncertain: int


def progress_of(announcement: Announcement) -> Progress | None:
    """None unless it was mailed."""
    if not announcement.mailed_from:
        return None
    kinds = {
        "sent": Q(state=State.SENT),
        "waiting": ~Q(state__in=[State.SENT, State.REFUSED]) & ~_uncertain(),
        "delayed": Q(state=State.DELAYED),
        "refused": Q(state=State.REFUSED),
        "uncertain": _uncertain(),
    }
    return Progress(**announcement.deliveries.aggregate(**{name: Count("pk", filter=q) for name, q in kinds.items()}))


def failed(announcement: Announcement) -> QuerySet[Delivery]:
    return announcement.deliveries.filter(Q(state=State.REFUSED) | _uncertain())


def send_due_announcements() -> int:
    """Safe to run in many processes at once. While the mail server does not work, the messages wait."""
    if not (settings.SENDS_MAIL and _due().exists()):
        return 0
    sent, until = 0, time.monotonic() + STINT_SECONDS
    links_once = cache(links_of)
    try:
        with _Smtp() if settings.EMAIL_BACKEND.endswith(".smtp.EmailBackend") else get_connection() as connection:
            while time.monotonic() < until and (delivery := _due().first()):
                news = delivery.announcement
                sent += _send(delivery, links_once(news.text, news.benchmark), connection)
    # smtplib raises the second for a password that is not ASCII.
    except (OSError, UnicodeError) as error:
        log.warning("The mail server does not take announcements: %s", error)
        _due().update(state=State.DELAYED, due_at=timezone.now() + SERVER_PAUSE)
    return sent


def _uncertain() -> Q:
    return Q(state=State.SENDING, due_at__lte=timezone.now())


def _due() -> QuerySet[Delivery]:
    due = Delivery.objects.filter(state__in=[State.WAITING, State.DELAYED], due_at__lte=timezone.now())
    return due.select_related("announcement__benchmark", "user")


def _send(delivery: Delivery, links: list[tuple[str, str]], connection: BaseEmailBackend) -> bool:
    """Raises `OSError` if the fault is the server's."""
    row, unclaimed = Delivery.objects.filter(pk=delivery.pk), _due().filter(pk=delivery.pk)

    def becomes(state: State, after: timedelta = timedelta()) -> None:
        row.update(state=state, due_at=timezone.now() + after)

    if not recipients(delivery.announcement.benchmark).contains(delivery.user):
        unclaimed.delete()
        return False
    message = letter(delivery.announcement, delivery.user, links)
    if not unclaimed.update(state=State.SENDING, due_at=timezone.now() + LONGEST_TRY):
        return False
    try:
        connection.send_messages([message])
    except _Unanswered:
        becomes(State.SENDING)
        raise
    except REFUSALS as refusal:
        log.warning("The mail server refused %s: %s", delivery, refusal)
        becomes(State.DELAYED if is_temporary(refusal) else State.REFUSED, MESSAGE_PAUSE)
    except OSError:
        becomes(State.DELAYED, MESSAGE_PAUSE)
        raise
    else:
        becomes(State.SENT)
        return True
    return False


class _Unanswered(OSError):
    """The server was given a message, and did not say whether it took it."""


class _Smtp(smtp.EmailBackend):
    """Tells a connection that broke during a message from one that broke before it, which is safe to try again."""

    @property
    def connection_class(self) -> Any:
        plain: Any = smtplib.SMTP_SSL if self.use_ssl else smtplib.SMTP

        class Connection(plain):
            def data(self, message: bytes) -> Any:
                try:
                    return super().data(message)
                except smtplib.SMTPServerDisconnected as error:
                    raise _Unanswered(error) from error

        return Connection
