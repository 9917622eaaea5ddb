"""A benchmark's announcements as an Atom feed."""

from datetime import datetime

from django.urls import reverse
from django.utils.feedgenerator import Atom1Feed

from leaderboard.announcements.models import UNPRINTABLE
from leaderboard.benchmarks.models import Benchmark
from leaderboard.benchmarks.prose import prose

LATEST = 50


def atom(benchmark: Benchmark, site: str) -> str:
    name = UNPRINTABLE.sub("", benchmark.title)
    feed = _Feed(
        title=f"{name}: announcements",
        link=site + benchmark.get_absolute_url(),
        description="",
        author_name=f"The organisers of {name}",
        feed_url=site + reverse("announcements-feed", args=[benchmark.slug]),
        created_at=benchmark.created_at,
    )
    for each in benchmark.announcements.all()[:LATEST]:
        # Markdown can spell any character as an entity.
        html, link = UNPRINTABLE.sub("", prose(each.text, benchmark)), site + each.get_absolute_url()
        feed.add_item(
            each.title,
            link,
            html,
            unique_id=link,
            pubdate=each.created_at,
            updateddate=each.edited_at or each.created_at,
        )
    return feed.writeString("utf-8")


class _Feed(Atom1Feed):
    def latest_post_date(self) -> datetime:
        """Django would date an empty feed to the present, and a reader would find it changed each time."""
        return super().latest_post_date() if self.items else self.feed["created_at"]
