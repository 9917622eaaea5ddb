"""Changing an entry after its upload, and asking to be let into a track."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from grading.problems import BadInput
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks import admissions, contacts
from leaderboard.benchmarks.access import find_edition
from leaderboard.submissions import carrying, managing, picks
from leaderboard.submissions.asking import form_field
from leaderboard.submissions.declarations import DECLARED
from leaderboard.submissions.forms import SubmissionForm
from leaderboard.submissions.models import Submission, System
from leaderboard.submissions.visibility import own_submissions
from leaderboard.web import refusals
from leaderboard.web.editing import SavesChanges


class EntryForm(SavesChanges, forms.ModelForm[System]):
    visibility = forms.ChoiceField(choices=Submission.Visibility.choices)
    trained_on_dev = SubmissionForm.base_fields["trained_on_dev"]
    field_order = ["visibility", "trained_on_dev"]

    class Meta:
        model = System
        fields = DECLARED
        widgets = {"training_data": forms.Textarea({"rows": 3})}


class RequestForm(forms.Form):
    message = forms.CharField(required=False, max_length=2000)
    whole = forms.BooleanField(required=False)
    share_contact = forms.BooleanField(required=False)


def _own(request: SignedInRequest, submission: UUID) -> Submission:
    return get_object_or_404(own_submissions(request.user).select_related("system", "track__benchmark"), pk=submission)


@login_required
def edit(request: SignedInRequest, submission: UUID) -> HttpResponse:
    found = _own(request, submission)
    initial = {"visibility": found.visibility, "trained_on_dev": found.trained_on_dev}
    form = EntryForm(request.POST or None, instance=System.objects.get(pk=found.system_id), initial=initial)
    asked = found.track.asked_fields
    form.fields |= {each.name: form_field(each, found.system.field_values, insisting=False) for each in asked}
    if form.is_valid():
        edits = form.edits
        with refusals.in_form(form):
            system = {name: edits.pop(name) for name in DECLARED if name in edits}
            answers = {each.key: edits.pop(each.name) for each in asked if each.name in edits}
            managing.change_entry(request.user, found, system=system, answers=answers, **edits)
            messages.success(request, "The entry is saved." if form.has_changed() else "You changed nothing.")
            return redirect(found)
    context = {"submission": found, "form": form}
    return render(request, "submissions/edit.html", context, status=422 if form.is_bound else 200)


@login_required
def withdraw(request: SignedInRequest, submission: UUID) -> HttpResponse:
    found = _own(request, submission)
    if request.method != "POST":
        return render(request, "submissions/withdraw.html", {"submission": found})
    with refusals.as_message(request, "The entry is withdrawn."):
        managing.withdraw(request.user, found)
    return redirect(found)


@require_POST
@login_required
def cancel(request: SignedInRequest, submission: UUID) -> HttpResponse:
    found = _own(request, submission)
    with refusals.as_message(request, "The grading is cancelled."):
        managing.cancel(request.user, found)
    return redirect(found)


@require_POST
@login_required
def pick(request: SignedInRequest, submission: UUID, picked: bool) -> HttpResponse:
    found = _own(request, submission)
    with refusals.as_message(
        request, "The entry is picked for the final ranking." if picked else "The pick is dropped."
    ):
        picks.set_pick(request.user, found, picked)
    return redirect(found)


@require_POST
@login_required
def carry(request: SignedInRequest, submission: UUID) -> HttpResponse:
    found = _own(request, submission)
    with refusals.as_message(request, "This bundle will be run in the next phase."):
        carrying.choose(request.user, found)
    return redirect(found)


@require_POST
@login_required
def ask(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    found, form = find_edition(request.user, benchmark, track).track, RequestForm(request.POST)
    with refusals.as_message(request, "Your request is with the organisers."):
        if not form.is_valid():
            raise BadInput(" ".join(map(str, form.errors["message"])))
        admissions.ask(request.user, found, form.cleaned_data["message"], form.cleaned_data["whole"])
        if form.cleaned_data["share_contact"]:
            contacts.agree(request.user, found.benchmark)
    return redirect("submit", benchmark, track)
