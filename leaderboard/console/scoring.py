"""Changing how a track is scored without touching its data, and its judge's audits."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from grading.judge.audit.audits import read_audit
from grading.problems import BadInput, Problem
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks import judge_audits
from leaderboard.console.access import own_track
from leaderboard.console.draft_forms import ScoringForm
from leaderboard.revising import drafts
from leaderboard.revising.judge_names import offered_judges
from leaderboard.submissions.uploads import received


class AuditForm(forms.Form):
    audit = forms.FileField(label="Audit", help_text='The output of "proctor judge audit --json". It becomes public.')


def scoring(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    found = own_track(request, benchmark, track)
    base = drafts.latest_edition(found)
    if base and base.is_reported:
        return redirect("console:reported-board", *found.address)
    form = ScoringForm(found, base, request.POST or None)
    problems: tuple[Problem, ...] = ()
    if base and form.is_valid():
        try:
            return redirect(drafts.begin(request.user, found, **form.request()))
        except BadInput as bad:
            problems = bad.problems
    context = {"track": found, "base": base, "form": form, "problems": problems}
    judged = {"judges": offered_judges(found), "audits": found.judge_audits.all(), "audit_form": AuditForm()}
    return render(request, "console/scoring.html", context | judged)


@require_POST
def attach_audit(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    found, form = own_track(request, benchmark, track), AuditForm(request.POST, request.FILES)
    try:
        if not form.is_valid():
            raise BadInput("Choose the audit's file. It must not be empty.")
        judge_audits.attach(request.user, found, read_audit(received(form.cleaned_data["audit"]).path))
        messages.success(request, "The audit is attached.")
    except BadInput as bad:
        messages.error(request, str(bad))
    return redirect("console:scoring", benchmark, track)


@require_POST
def remove_audit(request: SignedInRequest, benchmark: str, track: str, audit: int) -> HttpResponse:
    judge_audits.remove(request.user, get_object_or_404(own_track(request, benchmark, track).judge_audits, pk=audit))
    messages.success(request, "The audit is removed.")
    return redirect("console:scoring", benchmark, track)
