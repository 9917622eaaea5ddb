"""A spec's pages, images and hosted files."""

from leaderboard.benchmarks import hosting, images, pages
from leaderboard.benchmarks.models import HostedFile, Track
from leaderboard.catalogue.applying.runs import Run, about
from leaderboard.catalogue.applying.staging import Stage, sha256_of
from leaderboard.catalogue.specs import HostedSpec


def settle(run: Run, rows: dict[str, Track], stage: Stage) -> None:
    actor, benchmark, spec = run.actor, run.benchmark, run.spec
    for page in benchmark.pages.exclude(slug__in=spec.pages):
        pages.remove_page(actor, page)
    for slug, fields in spec.pages.items():
        with about(f"page {slug}"):
            pages.put_page(actor, benchmark, slug, fields)
    pages.order_pages(actor, benchmark, list(spec.pages))

    for image in benchmark.images.exclude(name__in=spec.images):
        images.remove_image(actor, image)
    for name, path in spec.images.items():
        if not benchmark.images.filter(name=name, sha256=sha256_of(path)).exists():
            stage.if_used(images.put_image(actor, benchmark, name, path).file)

    for hosted in benchmark.hosted_files.exclude(name__in=stage.hosted):
        run.risk(hosted.name, {"removed": "This hosted file is not in the folder, so it is deleted."})
        hosting.remove_file(actor, hosted)
    for each in spec.files:
        _settle_file(run, each, rows.get(each.opens_with), stage.hosted[each.name])
    run.note()


def _settle_file(run: Run, spec: HostedSpec, opens_with: Track | None, stored: str) -> None:
    before: HostedFile | None = run.benchmark.hosted_files.filter(name=spec.name).first()
    if before and before.admitted_only and not spec.admitted_only:
        run.risk(spec.name, {"admitted": "Teams that were not admitted can download this file from now on."})
    if before and before.opens_with not in (None, opens_with) and before.opens_with and before.opens_with.is_upcoming:
        run.risk(spec.name, {"opens": f"This file no longer waits for {before.opens_with.full_title} to open."})
    fields = {"description": spec.description, "admitted_only": spec.admitted_only, "opens_with": opens_with}
    hosting.put_kept(run.actor, run.benchmark, spec.name, stored, spec.path.stat().st_size, fields)
