"""Posting, changing, mailing and removing announcements. Every change is logged."""

from collections.abc import Mapping
from copy import copy
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import Http404
from django.utils import timezone
from django.utils.text import normalize_newlines

from grading.problems import BadInput, error
from leaderboard.accounts.models import User
from leaderboard.announcements.audience import recipients
from leaderboard.announcements.deliveries import failed
from leaderboard.announcements.models import Announcement, Delivery
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.access import visible_benchmarks
from leaderboard.benchmarks.models import Benchmark
from leaderboard.benchmarks.organising import lock_benchmark

REPEATED_WITHIN = timedelta(hours=1)
"""The same words again within this time are a second click, or a script's second try."""


def why_no_mail(benchmark: Benchmark) -> str:
    """Blank if its announcements can be mailed."""
    if not settings.SENDS_MAIL:
        return "This site sends no e-mail, so announcements appear only on its pages and in the feed."
    if not visible_benchmarks(AnonymousUser()).contains(benchmark):
        return "Only organisers see this benchmark until a track is open, so its announcements cannot be mailed yet."
    return ""


@transaction.atomic
def post(actor: User, benchmark: Benchmark, title: str, text: str = "", mail_from: str = "") -> Announcement:
    """It is mailed too if `mail_from` gives the site's address."""

    words = _checked(Announcement(benchmark=lock_benchmark(benchmark)), {"title": title, "text": text})
    recent = benchmark.announcements.filter(created_at__gt=timezone.now() - REPEATED_WITHIN)
    if (announcement := recent.filter(**words).first()) is None:
        announcement = benchmark.announcements.create(**words)
        audit.record(actor, benchmark, f"Announced “{announcement}”.")
    if mail_from:
        _mail(actor, announcement, mail_from)
    return announcement


@transaction.atomic
def change(actor: User, announcement: Announcement, words: Mapping[str, str], mail_from: str = "") -> Announcement:
    """Nobody is mailed again. Messages that have yet to go have the new words."""
    announcement = _lock(announcement)
    if changes := audit.apply(announcement, _checked(announcement, words)):
        audit.apply(announcement, {"edited_at": timezone.now()})
        audit.record(actor, announcement.benchmark, f"Changed the announcement “{announcement}”.", changes)
    if mail_from:
        _mail(actor, announcement, mail_from)
    return announcement


@transaction.atomic
def remove(actor: User, announcement: Announcement) -> None:
    """Messages that have yet to go are dropped."""
    announcement = _lock(announcement)
    gone = {"text": (announcement.text, "")}
    audit.record(actor, announcement.benchmark, f"Removed the announcement “{announcement}”.", gone)
    announcement.delete()


@transaction.atomic
def mail_again(actor: User, announcement: Announcement) -> None:
    """Queues again the messages that were refused, or that may not have gone."""
    if count := failed(announcement).update(state=Delivery.State.WAITING, due_at=timezone.now()):
        audit.record(actor, announcement.benchmark, f"Mailed “{announcement}” again, to {count}.")


def _mail(actor: User, announcement: Announcement, site: str) -> None:
    if announcement.mailed_from:
        return
    if reason := why_no_mail(announcement.benchmark):
        raise BadInput(reason)
    audit.apply(announcement, {"mailed_from": settings.SITE_URL or site.rstrip("/")})
    readers = recipients(announcement.benchmark).values_list("pk", flat=True)
    made = Delivery.objects.bulk_create(Delivery(announcement=announcement, user_id=each) for each in readers)
    audit.record(actor, announcement.benchmark, f"Mailed “{announcement}” to {len(made)}.")


def _checked(announcement: Announcement, words: Mapping[str, str]) -> dict[str, str]:
    words = {name: normalize_newlines(value).strip() for name, value in words.items()}
    changed = copy(announcement)
    vars(changed).update(words)
    try:
        changed.full_clean()
    except ValidationError as invalid:
        raise BadInput(error(found[0], name) for name, found in invalid.message_dict.items()) from None
    return words


def _lock(announcement: Announcement) -> Announcement:
    if (found := lock_benchmark(announcement.benchmark).announcements.filter(pk=announcement.pk).first()) is None:
        raise Http404("That announcement has been removed.")
    return found
