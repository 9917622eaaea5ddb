"""An announcement as a message to one person."""

from email.header import Header
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.crypto import salted_hmac

from leaderboard.accounts.models import User
from leaderboard.announcements.models import Announcement
from leaderboard.benchmarks.models import Benchmark
from leaderboard.benchmarks.prose import places_for
from leaderboard.web.markup import links_in


def links_of(text: str, benchmark: Benchmark) -> list[tuple[str, str]]:
    """Each relative link as it is written, with its path on this site."""
    return list(links_in(text, places_for(text, benchmark)).items())


def letter(announcement: Announcement, user: User, links: list[tuple[str, str]]) -> EmailMessage:
    benchmark, site = announcement.benchmark, announcement.mailed_from
    subscription, _ = benchmark.subscriptions.get_or_create(user=user)
    stop = site + reverse("unsubscribe", args=[subscription.key])
    # The same on every try, so that an inbox shows a message once even if an organiser has it sent again.
    name = salted_hmac("announcement", f"{announcement.pk} {subscription.key}", algorithm="sha256").hexdigest()[:24]
    headers = {
        "Message-ID": f"<{name}@{urlsplit(site).hostname}>",
        "List-Unsubscribe": f"<{stop}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
        "Auto-Submitted": "auto-generated",
    }
    context = {"announcement": announcement, "site": site, "stop": stop, "links": links}
    body = render_to_string("announcements/letter.txt", context)
    return EmailMessage(
        subject_line(f"{benchmark.title}: {announcement.title}"), body, to=[user.email], headers=headers
    )


def subject_line(text: str) -> str:
    line = " ".join(f"{settings.EMAIL_SUBJECT_PREFIX}{text}".split())
    # A mail reader would decode what looks like an encoded word, and so show other words than were written.
    return " ".join(Header(line, "utf-8").encode().split()) if "=?" in line else line
