"""The lists of entries, of a track or of a whole benchmark, in which many are ticked and moderated at once."""

from collections.abc import Sequence
from typing import Any, get_args
from uuid import UUID

from django import forms
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render

from grading.problems import BadInput
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks.models import Benchmark, Track
from leaderboard.console.access import own_benchmark, own_track
from leaderboard.console.ticking import Ticked, cleaned, report_batch
from leaderboard.submissions.batches import Action, moderate_many
from leaderboard.submissions.finding import FILTERS, find_entries, flagged
from leaderboard.submissions.models import Submission
from leaderboard.submissions.outcomes import outcome_of, with_evaluations

_DONE = {
    "accept": "Accepted",
    "hide": "Hidden",
    "disqualify": "Disqualified",
    "rerun": "Queued again",
    "cancel": "Cancelled",
    "remove": "Removed",
}


class FilterForm(forms.Form):
    show = forms.ChoiceField(required=False, choices=[(key, label) for key, (label, _) in FILTERS.items()])
    q = forms.CharField(required=False, max_length=200, label="System, team or organisation")

    def entries(self, *tracks: Track) -> QuerySet[Submission]:
        if not self.is_valid():
            return Submission.objects.none()
        return find_entries(tracks, self.cleaned_data["show"], self.cleaned_data["q"])


class BatchForm(forms.Form):
    ticked = Ticked(UUID)
    do = forms.ChoiceField(choices=[(each, each) for each in get_args(Action)])
    reason = forms.CharField(required=False, max_length=2000)


def entries(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    found = own_track(request, benchmark, track)
    return _listing(request, found.benchmark, [found], 50, {"track": found})


def all_entries(request: SignedInRequest, benchmark: str) -> HttpResponse:
    found = own_benchmark(request, benchmark)
    return _listing(request, found, list(found.tracks.all()), 200, {"benchmark": found})


def _listing(
    request: SignedInRequest, benchmark: Benchmark, tracks: Sequence[Track], size: int, context: dict[str, Any]
) -> HttpResponse:
    if request.method == "POST":
        try:
            data = cleaned(BatchForm(request.POST))
            batch = moderate_many(request.user, benchmark, data["do"], data["ticked"], data["reason"])
            skipped = ((each.name, each.reason) for each in batch.skipped)
            report_batch(request, _DONE[data["do"]], len(batch.done), skipped)
            return redirect(request.get_full_path())
        except BadInput as refusal:
            context["refusal"] = " ".join(problem.message for problem in refusal.problems)
    form = FilterForm(request.GET)
    page = Paginator(with_evaluations(form.entries(*tracks)), size).get_page(request.GET.get("page"))
    context |= {
        "form": form,
        "page": page,
        "outcomes": [outcome_of(each, organiser=True) for each in page],
        "ticked": request.POST.getlist("ticked"),
        "any_reported": any(each.kind == Submission.Kind.REPORTED for each in page),
        "copied": flagged(page, "copies"),
        "doubted": flagged(page, "doubted"),
        "unreviewed": find_entries(tracks, "review").count(),
    }
    template = "console/entries.html" if "track" in context else "console/all_entries.html"
    return render(request, template, context, status=422 if "refusal" in context else 200)
