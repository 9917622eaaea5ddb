from datetime import timedelta

from django import template
from django.conf import settings
from django.utils import timezone

from leaderboard.accounts.models import User
from leaderboard.accounts.requests import Viewer
from leaderboard.announcements import audience
from leaderboard.announcements.models import Announcement
from leaderboard.benchmarks.editions import asks_same_questions
from leaderboard.benchmarks.models import Benchmark, Edition, Track

register = template.Library()

NEWS_FOR = timedelta(days=30)


@register.simple_tag
def news_of(benchmark: Benchmark) -> Announcement | None:
    return benchmark.announcements.filter(created_at__gt=timezone.now() - NEWS_FOR).defer("text").first()


@register.simple_tag
def following(viewer: Viewer, benchmark: Benchmark) -> bool | None:
    """None where there is no choice to offer."""
    return audience.follows(viewer, benchmark) if settings.SENDS_MAIL and isinstance(viewer, User) else None


@register.simple_tag
def followed_by(user: User) -> list[tuple[Benchmark, bool]]:
    return [(each, audience.follows(user, each)) for each in audience.benchmarks_of(user)]


@register.simple_tag
def has_unannounced_questions(track: Track) -> bool:
    """Whether it has lately moved to other questions, and nothing has been announced since."""
    current = track.edition
    if track.status in ("draft", "closed") or not (current and current.published_at):
        return False
    told = track.benchmark.announcements.filter(created_at__gte=current.published_at)
    if current.published_at < timezone.now() - NEWS_FOR or told.exists():
        return False
    earlier = track.editions.filter(state=Edition.State.PUBLISHED, number__lt=current.number).order_by("number").last()
    return earlier is not None and not asks_same_questions(earlier.version, current.version)
