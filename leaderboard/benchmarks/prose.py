"""A benchmark's texts, in which relative names lead to its images, pages and files. Every template has the filter."""

from django import template
from django.utils.safestring import SafeString

from leaderboard.benchmarks.models import Benchmark
from leaderboard.web import markup
from leaderboard.web.formatting import markdown

register = template.Library()


@register.filter
def prose(text: str, benchmark: Benchmark) -> SafeString:
    return markdown(text, places_for(text, benchmark))


def places_for(text: str, benchmark: Benchmark) -> markup.Places:
    """Most texts name nothing, and are spared three queries."""
    return places_of(benchmark) if "[" in text else markup.NOWHERE


def places_of(benchmark: Benchmark) -> markup.Places:
    images = tuple((each.name, each.get_absolute_url()) for each in benchmark.images.all())
    pages = benchmark.pages.only("benchmark", "slug")
    links = [(each.slug + ending, each.get_absolute_url()) for each in pages for ending in ("", ".md", ".html")]
    links += [(each.name, each.get_absolute_url()) for each in benchmark.hosted_files.all()]
    return markup.Places(images, (*links, *images))


def missing_images(text: str, benchmark: Benchmark) -> list[str]:
    """The images that a text names and the site does not host."""
    images = places_for(text, benchmark).images
    return [name for name in markup.images_in(text) if "//" in name or not markup.find(name, images)]
