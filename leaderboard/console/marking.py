"""An organiser's side of marking: the sample, the markers, their differences, and what the marks show."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Max, Prefetch
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from leaderboard.accounts.requests import SignedInRequest
from leaderboard.accounts.users import find_user
from leaderboard.benchmarks import markers
from leaderboard.benchmarks.models import Edition
from leaderboard.boards.exports.for_organisers import CSV, download
from leaderboard.boards.exports.spreadsheets import csv_lines
from leaderboard.console.access import own_edition, own_track
from leaderboard.marking import findings, marks, papers, planning, sheets
from leaderboard.marking.models import Mark
from leaderboard.web import refusals
from leaderboard.web.confirming import confirmation
from leaderboard.web.editing import SavesChanges

_SIZES = (100, 200, 400)
_VERDICTS = {"right": True, "wrong": False}


class PlanForm(SavesChanges, forms.Form):
    questions = forms.IntegerField(
        label="Questions to mark",
        help_text="They are drawn at random, and kept secret. The sample can grow later, but never shrink.",
    )
    twice = forms.IntegerField(label="Answers that go to two markers (%)", min_value=0, max_value=100)
    ranks = forms.BooleanField(
        label="Rank the board by the marked score",
        required=False,
        help_text="An entry is then listed without a rank until its answers are marked.",
    )

    def __init__(self, edition: Edition, data: Any) -> None:
        saved = {"twice": edition.marked_twice_percent, "ranks": edition.ranks_by_marks}
        super().__init__(data, initial=saved | {"questions": edition.sample_size or None})
        self.fields["questions"].widget.attrs["placeholder"] = "200"


class SettlementForm(forms.Form):
    answer = forms.SlugField()
    verdict = forms.ChoiceField(choices=[(each, each) for each in (*_VERDICTS, "open")])
    seen = forms.IntegerField()


def marking(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    edition = own_edition(request, benchmark, track)
    form, saving = PlanForm(edition, request.POST or None), "estimate" not in request.POST
    if form.is_valid() and saving:
        with refusals.in_form(form):
            planning.plan(request.user, edition.track, *map(form.edits.get, ("questions", "twice", "ranks")))
            messages.success(request, "The marking is saved.")
            return redirect("console:marking", benchmark, track)
    context = {"track": edition.track, "edition": edition, "form": form}
    if edition.can_be_marked:
        context |= _overview(edition, getattr(form, "cleaned_data", {}).get("questions", 0))
    return render(request, "console/marking.html", context, status=422 if form.errors else 200)


def _overview(edition: Edition, typed: int) -> dict[str, Any]:
    papers.collect(track := edition.track, in_request=True)
    judge = findings.judge_findings(edition)
    disagreement = planning.disagreement_to_expect(judge)
    forecasts, read = planning.forecasts(edition, [*_SIZES, edition.sample_size, typed], disagreement)
    return {
        "forecasts": forecasts,
        "chosen": min(typed or edition.sample_size, edition.version.test_size),
        "read": read,
        "seconds": planning.SECONDS_AN_ANSWER,
        "disagreement": 100 * disagreement,
        "progress": findings.progress_of(edition),
        "agreement": findings.agreement_of(track),
        "contributions": findings.contributions(track),
        "judge": judge,
        "markers": track.markers.select_related("user"),
    }


@require_POST
def invite(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    found = own_track(request, benchmark, track)
    with refusals.as_message(request, 'They are invited. It is under "Marking" when they next log in.'):
        markers.invite(request.user, found, find_user(request.POST.get("username", "")))
    return redirect("console:marking", benchmark, track)


@require_POST
def remove(request: SignedInRequest, benchmark: str, track: str, marker: int) -> HttpResponse:
    found = own_track(request, benchmark, track)
    leaving = get_object_or_404(found.markers, pk=marker).user
    markers.remove(request.user, found, leaving)
    messages.success(request, f"{leaving} no longer marks this track. Any marks that they gave stay.")
    return redirect("console:marking", benchmark, track)


@require_POST
def discard(request: SignedInRequest, benchmark: str, track: str, mark: int) -> HttpResponse:
    found, back = own_track(request, benchmark, track), reverse("console:marking", args=[benchmark, track])
    one = get_object_or_404(Mark, answer__track=found, pk=mark)
    question = f"Discard all marks by {one.on_behalf_of or one.user_name}?"
    warning = "Their answers are asked again, and entries lose their marked scores until then. The log keeps the marks."
    if asking := confirmation(request, question, {"discard": warning}, "Discard the marks", back):
        return asking
    with refusals.as_message(request, "The marks are discarded."):
        marks.discard(request.user, found, mark)
    return redirect(back)


def differences(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    found = own_edition(request, benchmark, track).track
    if request.method == "POST":
        if (form := SettlementForm(request.POST)).is_valid():
            key, verdict, seen = map(form.cleaned_data.__getitem__, ("answer", "verdict", "seen"))
            with refusals.as_message(request, f"Settled as {verdict}." if verdict in _VERDICTS else "Reopened."):
                marks.settle(request.user, found, key, _VERDICTS.get(verdict), seen)
        return redirect(request.get_full_path())
    answers = findings.differences(found).annotate(seen=Max("marks"))
    answers = answers.prefetch_related(Prefetch("marks", Mark.objects.filter(stands=True), to_attr="standing"))
    page = Paginator(answers, 50).get_page(request.GET.get("page"))
    return render(request, "console/differences.html", {"track": found, "page": page})


@require_safe
def log(request: SignedInRequest, benchmark: str, track: str) -> StreamingHttpResponse:
    rows = sheets.log_rows(own_track(request, benchmark, track))
    return download(csv_lines(rows), CSV, f"{benchmark}-{track}-marks.csv")


@require_safe
def labels(request: SignedInRequest, benchmark: str, track: str) -> StreamingHttpResponse:
    lines = sheets.labels(own_track(request, benchmark, track))
    return download(lines, "application/jsonl; charset=utf-8", f"{benchmark}-{track}-labels.jsonl")
