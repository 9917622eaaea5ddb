"""Writing a benchmark's further pages. Every change is logged."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Max

from grading.problems import BadInput
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.models import Benchmark, Page
from leaderboard.benchmarks.organising import check_no_lookalike, lock_benchmark
from leaderboard.web.refusals import check_row

MOST_PAGES = 50


@transaction.atomic
def put_page(actor: User | None, benchmark: Benchmark, slug: str, fields: Mapping[str, Any]) -> Page:
    """Adds it after the others, or changes those of its `title` and `text` that are given. Raises `BadInput`."""
    pages = lock_benchmark(benchmark).pages
    check_row(Page(slug=slug, **fields), ["slug", *fields])
    if page := pages.filter(slug=slug).first():
        if changes := audit.apply(page, fields):
            audit.record(actor, benchmark, f"Changed the page {page}.", changes)
        return page
    check_no_lookalike(pages.all(), slug)
    if pages.count() >= MOST_PAGES:
        raise BadInput(f"A benchmark has at most {MOST_PAGES} pages.")
    last = pages.aggregate(last=Max("position", default=0))["last"]
    page = Page(benchmark=benchmark, slug=slug, position=last + 1, **fields)
    check_row(page, ["title"])
    page.save()
    audit.record(actor, benchmark, f"Added the page {page}.")
    return page


@transaction.atomic
def order_pages(actor: User | None, benchmark: Benchmark, slugs: Sequence[str]) -> None:
    """Pages that are not named follow, as they were."""
    before = list(lock_benchmark(benchmark).pages.all())
    after = sorted(before, key=lambda page: slugs.index(page.slug) if page.slug in slugs else len(slugs))
    if after != before:
        for position, page in enumerate(after, 1):
            audit.apply(page, {"position": position})
        audit.record(actor, benchmark, f"Ordered the pages: {', '.join(map(str, after))}.")


@transaction.atomic
def remove_page(actor: User | None, page: Page) -> None:
    """The log keeps its text."""
    audit.record(actor, page.benchmark, f"Removed the page {page}.", {"text": (page.text, "")})
    page.delete()
