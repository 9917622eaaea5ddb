"""The page that makes a track a board of reported scores, and names its metrics."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify

from grading.problems import BadInput
from grading.scorers.program import declared
from grading.scorers.reported import LONGEST_NAME, MOST_METRICS, tasks_with_metrics
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.console.access import own_track
from leaderboard.revising.reported_boards import check_may_report, set_reported_board
from leaderboard.web import refusals

SPARE_ROWS = 4


class BoardForm(forms.Form):
    test_set = forms.CharField(
        label="The scores were measured on", max_length=LONGEST_NAME, help_text="Such as: the unreleased test set."
    )
    metrics_of = forms.ChoiceField(
        label="Take the metrics of a task",
        required=False,
        choices=lambda: [
            ("", "No, as below"),
            *((key, task.title) for key, task in tasks_with_metrics().items()),
        ],
    )
    ranks = forms.IntegerField(required=False, min_value=0)
    edition = forms.IntegerField(required=False, widget=forms.HiddenInput)


class MetricForm(forms.Form):
    """Scores are stored under the key, so it stays when the name changes."""

    key = forms.CharField(required=False, widget=forms.HiddenInput)
    label = forms.CharField(label="Name", required=False, max_length=LONGEST_NAME)
    lower_is_better = forms.BooleanField(
        label="Better", required=False, widget=forms.Select(choices=[(False, "Higher"), (True, "Lower")])
    )
    digits = forms.IntegerField(min_value=0, max_value=9, initial=3)
    percent = forms.BooleanField(required=False, initial=True)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.visible_fields():
            field.field.widget.attrs["aria-label"] = field.label

    def metric(self) -> dict[str, Any] | None:
        """None for a row with no name."""
        if not (label := self.cleaned_data.get("label")):
            return None
        key = self.cleaned_data["key"] or slugify(label.replace("+", " plus"), allow_unicode=True).replace("-", "_")
        return declared(**self.cleaned_data | {"key": key or label})


MetricRows = forms.formset_factory(MetricForm, extra=SPARE_ROWS, max_num=MOST_METRICS, absolute_max=MOST_METRICS)


def metrics(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    found = own_track(request, benchmark, track)
    try:
        check_may_report(found)
    except BadInput as refusal:
        messages.error(request, str(refusal))
        return redirect("console:datasets", *found.address)
    now, number = (found.edition.settings, found.edition.number) if found.edition else ({}, None)
    form = BoardForm(request.POST or None, initial={"test_set": now.get("test_set"), "ranks": 0, "edition": number})
    rows = MetricRows(request.POST or None, initial=now.get("metrics"))
    if found.edition:
        del form.fields["metrics_of"]
    if form.is_valid() and rows.is_valid():
        with refusals.in_form(form):
            if form.cleaned_data["edition"] != number:
                raise BadInput("The metrics were saved after you opened this page. Open it again to see them.")
            set_reported_board(request.user, found, _settings(form.cleaned_data, [row.metric() for row in rows]))
            messages.success(request, "The board's metrics are saved.")
            return redirect("console:reported-board" if number else "console:past-entries", *found.address)
    context = {"track": found, "form": form, "rows": rows}
    return render(request, "console/reported_board.html", context, status=422 if form.is_bound else 200)


def _settings(data: dict[str, Any], rows: list[dict[str, Any] | None]) -> dict[str, Any]:
    named = {number: metric for number, metric in enumerate(rows) if metric}
    if named and (ranks := data["ranks"] or 0) not in named:
        raise BadInput("Choose a metric to rank by, in a row that has a name.")
    listed = [named[number] for number in sorted(named, key=lambda number: number != ranks)]
    return {"test_set": data["test_set"], "metrics": listed, "metrics_of": data.get("metrics_of")}
