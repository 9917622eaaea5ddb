"""A track's dataset versions: uploading one, correcting a label, and downloading the labelled files."""

from itertools import islice

from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from grading.problems import BadInput, Problem, error
from grading.scorers import get_scorer
from leaderboard import files
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks import audit
from leaderboard.benchmarks.datasets import load_items, open_set
from leaderboard.benchmarks.differences import describe_changes
from leaderboard.catalogue.misimports import wrong_test_sets
from leaderboard.console.access import own_track
from leaderboard.console.draft_forms import LabelForm, UploadForm
from leaderboard.revising import drafts
from leaderboard.submissions.uploads import received

MATCHES_SHOWN = 20


def datasets(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    found = own_track(request, benchmark, track)
    form = UploadForm(found, drafts.latest_edition(found), request.POST or None, request.FILES or None)
    problems: tuple[Problem, ...] = ()
    if form.is_valid():
        try:
            test, dev = (form.cleaned_data[name] and received(form.cleaned_data[name]) for name in ("test", "dev"))
            return redirect(drafts.begin(request.user, found, test, dev, **form.request()))
        except BadInput as bad:
            problems = bad.problems
    versions = [
        (version, describe_changes(version.changes)) for version in found.versions.reverse() if not version.is_reported
    ]
    unsaved = found.drafts.select_related("made_by").defer("report", "plan").order_by("-pk")
    context = {"track": found, "form": form, "problems": problems, "versions": versions, "drafts": unsaved}
    context["wrong_test_sets"] = wrong_test_sets(found.benchmark.tracks.filter(pk=found.pk))
    return render(request, "console/datasets.html", context)


def labels(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    """Finds a question by its id or its words, and takes a correction of its label."""
    found = own_track(request, benchmark, track)
    base = drafts.latest_edition(found)
    if base is None or base.program_file or base.is_reported:
        return redirect("console:datasets", *found.address)
    dataset, wanted = load_items(base.version.test_digest), request.GET.get("q", "").strip()
    context = {"track": found, "version": base.version, "wanted": wanted}
    item = dataset.by_id.get(wanted)
    if item is None:
        shown = ((each.id, base.scorer.explain(each, None)) for each in dataset.items)
        matches = (pair for pair in shown if wanted.casefold() in f"{pair[0]} {pair[1].question}".casefold())
        return render(request, "console/labels.html", context | {"matches": list(islice(matches, MATCHES_SHOWN))})

    form, problems = LabelForm(item, request.POST or None), []
    if form.is_valid():
        label = None if "remove" in request.POST else form.changes()
        if label != {}:
            note = form.cleaned_data["note"]
            return redirect(drafts.begin(request.user, found, corrections={item.id: label}, note=note))
        problems = [error("The label is as it was. Change it, or remove the question.")]
    editing = {"item": item, "shown": base.scorer.explain(item, None), "form": form, "problems": problems}
    return render(request, "console/labels.html", context | editing)


@require_safe
def download(request: SignedInRequest, benchmark: str, track: str, number: int, part: str) -> HttpResponseBase:
    found = own_track(request, benchmark, track)
    version = get_object_or_404(found.versions, number=number)
    digest = version.test_digest if part == "test" else version.dev_digest
    if not digest:
        raise Http404("This version has no dev set.")
    if part == "test" and not version.labels_public:
        audit.record(request.user, found.benchmark, f"Downloaded the hidden labels of {found.full_title}, {version}.")
    name = f"{'-'.join(found.address)}-v{number}-{part}{get_scorer(version.scorer_name).suffix}"
    return files.attachment(open_set(version.scorer_name, digest, labelled=True), name)
