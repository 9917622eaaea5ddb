"""Reviewing and managing one entry."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from leaderboard.accounts.models import User
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.console.access import own_track
from leaderboard.evaluating.models import ProgramLog
from leaderboard.submissions import managing, moderating, reported
from leaderboard.submissions.declarations import fingerprint
from leaderboard.submissions.models import Submission
from leaderboard.submissions.outcomes import outcome_of, with_evaluations
from leaderboard.web import refusals
from leaderboard.web.editing import SavesChanges

Standing = Submission.Standing


class StandingForm(SavesChanges, forms.ModelForm[Submission]):
    """The operator's admin uses it too."""

    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    class Meta:
        model = Submission
        fields = ["standing", "standing_reason"]
        labels = {"standing_reason": "Reason"}
        help_texts = {"standing_reason": "Needed to hide or disqualify. The team sees it, and the public does not."}
        widgets = {"standing_reason": forms.Textarea({"rows": 2})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["seen"] = fingerprint(self.instance)

    def apply(self, actor: User) -> None:
        data, seen = self.merged, self.cleaned_data["seen"]
        moderating.set_standing(actor, self.instance, data["standing"], reason=data["standing_reason"], seen=seen)


def _entry(request: SignedInRequest, benchmark: str, track: str, submission: UUID) -> Submission:
    return get_object_or_404(with_evaluations(own_track(request, benchmark, track).submissions.all()), pk=submission)


def entry(request: SignedInRequest, benchmark: str, track: str, submission: UUID) -> HttpResponse:
    found = _entry(request, benchmark, track, submission)
    form = StandingForm(request.POST or None, instance=_entry(request, benchmark, track, submission))
    if form.is_valid():
        with refusals.as_message(request, f"The entry is {Standing(form.merged['standing']).label.lower()}."):
            form.apply(request.user)
        return redirect(request.path)
    context = {
        "track": found.track,
        "submission": found,
        "outcome": outcome_of(found, organiser=True),
        "form": form,
        "copies": moderating.copies_of(found)[:20],
        "program_logs": ProgramLog.objects.filter(evaluation__submission=found).order_by("-pk")[:3],
        "may_cancel": managing.may_cancel(found),
    }
    return render(request, "console/entry.html", context)


@require_POST
def act(
    request: SignedInRequest,
    benchmark: str,
    track: str,
    submission: UUID,
    action: Callable[[User, Submission], None],
    success: str,
) -> HttpResponse:
    found = _entry(request, benchmark, track, submission)
    with refusals.as_message(request, success):
        action(request.user, found)
    if found.pk is None:
        return redirect("console:entries", benchmark, track)
    return redirect("console:entry", benchmark, track, submission)


ACTIONS = {
    "rerun": {"action": moderating.rerun, "success": "The entry is in the queue again."},
    "cancel": {"action": managing.cancel, "success": "The grading is cancelled."},
    "remove": {"action": reported.remove, "success": "The reported entry is removed."},
}
