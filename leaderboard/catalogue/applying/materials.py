"""A spec's pages, images and hosted files."""

from leaderboard.benchmarks import hosting, images, pages
from leaderboard.benchmarks.models import Track
from leaderboard.catalogue.applying.runs import Run
from leaderboard.catalogue.applying.staging import Stage, sha256_of
from leaderboard.catalogue.specs import HostedSpec
from leaderboard.catalogue.text_flaws import flaws_in
from leaderboard.revising.places import about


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
            stage.delete_if_unused(images.put_image(actor, benchmark, name, path).file)

    for hosted in benchmark.hosted_files.exclude(name__in=stage.hosted):
        run.risk(hosted.name, {"removed": "This hosted file is not in the folder, so it is deleted."})
        hosting.remove_file(actor, hosted)
    for each in spec.files:
        _settle_file(run, each, rows.get(each.opens_with), stage)
    run.note()
    texts = {"description": spec.description, "rules": spec.rules}
    texts |= {f"page {slug}": fields["text"] for slug, fields in spec.pages.items()}
    run.plan.warnings += [f"{where}: {flaw}" for where, text in texts.items() for flaw in flaws_in(text, benchmark)]


def _settle_file(run: Run, spec: HostedSpec, opens_with: Track | None, stage: Stage) -> None:
    fields = {"description": spec.description, "admitted_only": spec.admitted_only, "opens_with": opens_with}
    if before := run.benchmark.hosted_files.filter(name=spec.name).first():
        run.risk(spec.name, hosting.given_away(before, fields))
    copies = stage.copies.get(spec.name, {})
    # A new benchmark has hidden nothing yet, and many hand out the labels of a first phase on purpose.
    if run.is_new:
        run.plan.warnings += [f"{spec.name}: {warning}" for warning in copies.values()]
    else:
        run.risk(spec.name, copies)
    hosting.put_kept(run.actor, run.benchmark, spec.name, stage.hosted[spec.name], spec.path.stat().st_size, fields)
