"""The images that a benchmark's texts show. The site hosts them all, and fetches none."""

import re
from pathlib import Path

from django.db import transaction

from grading.limits import MIB, describe_size
from grading.problems import BadInput
from grading.reading import quote
from leaderboard import files
from leaderboard.accounts.models import User
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.models import Benchmark, Image
from leaderboard.benchmarks.organising import lock_benchmark

IMAGE_BYTES = 10 * MIB
MOST_IMAGES = 200
TYPES = {"png": "image/png", "jpg": "image/jpeg", "gif": "image/gif", "webp": "image/webp", "svg": "image/svg+xml"}
_BEGINNINGS = {
    "png": rb"\x89PNG\r\n\x1a\n",
    "jpg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
    "svg": rb"(?:\xef\xbb\xbf)?(?>\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE svg[^>\[]*(?:\[.*?\])?\s*>)*+<svg[\s>]",
}


def check_image(name: str, path: Path) -> str:
    """Returns the image's kind, as a key of `TYPES`. Raises `BadInput`."""
    if len(name) > 200 or not name.isprintable() or "\\" in name or {"", ".", ".."} & set(name.split("/")):
        raise BadInput(f"{quote(name)} cannot be an image's name. Give a short relative path, such as images/plot.png.")
    if (size := path.stat().st_size) > IMAGE_BYTES:
        raise BadInput(f"{name} has {describe_size(size)}, and the limit for an image is {describe_size(IMAGE_BYTES)}.")
    with path.open("rb") as content:
        head = content.read(4096)
    for ending, beginning in _BEGINNINGS.items():
        if re.match(beginning, head, re.DOTALL):
            return ending
    raise BadInput(f"{name} is not a PNG, JPEG, GIF, WebP or SVG image.")


def put_image(actor: User | None, benchmark: Benchmark, name: str, path: Path) -> Image:
    """Adds it, or replaces the one of that name."""
    facts = {"ending": check_image(name, path), "size": path.stat().st_size}
    stored = files.keep("hosted/image", path)
    facts |= {"file": stored, "sha256": files.hash_in(stored)}
    with transaction.atomic():
        images = lock_benchmark(benchmark).images
        if images.exclude(name=name).count() >= MOST_IMAGES:
            raise BadInput(f"A benchmark has at most {MOST_IMAGES} images.")
        image, created = images.get_or_create(name=name, defaults=facts)
        if created or audit.apply(image, facts):
            audit.record(actor, benchmark, f"{'Added' if created else 'Replaced'} the image {name}.")
    return image


@transaction.atomic
def remove_image(actor: User | None, image: Image) -> None:
    Benchmark.objects.filter(pk=image.benchmark_id, logo=image.name).update(logo="")
    audit.record(actor, image.benchmark, f"Removed the image {image}.")
    image.delete()
