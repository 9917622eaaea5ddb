"""Predictions that an organiser uploads for a team."""

import uuid
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from grading.problems import BadInput, error
from leaderboard.accounts.models import Team, User
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.accounts.teams import team_of
from leaderboard.benchmarks.models import Benchmark
from leaderboard.console.access import own_edition
from leaderboard.submissions.forms import SubmissionForm
from leaderboard.submissions.intake import submit
from leaderboard.submissions.reported import outside_team
from leaderboard.submissions.uploads import received
from leaderboard.web import refusals


class ForTeamForm(SubmissionForm):
    team = forms.CharField(max_length=150, help_text="The username of one of its members.")
    outside = forms.BooleanField(required=False, label="The team has no account here, and that is its name")
    field_order = ["team", "outside", "file"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["accept_rules"].label = "The team has accepted the rules"

    def chosen_team(self, benchmark: Benchmark) -> Team:
        name = self.cleaned_data["team"]
        if self.cleaned_data["outside"]:
            return outside_team(benchmark, name)
        if member := User.objects.filter(username__iexact=name, is_active=True).first():
            return team_of(member)
        raise BadInput(error("Nobody has that username. If the team has no account here, tick the box below.", "team"))


def for_team(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    edition = own_edition(request, benchmark, track)
    if request.method == "POST":
        form = ForTeamForm(edition, request.POST, request.FILES)
    else:
        form = ForTeamForm(edition, initial={"request_key": uuid.uuid4().hex})
    if form.is_valid():
        with refusals.in_form(form):
            upload, team = received(form.cleaned_data["file"]), form.chosen_team(edition.track.benchmark)
            try:
                return redirect(submit(request.user, edition, upload, form.entry(), for_team=team))
            except BadInput:
                if form.cleaned_data["outside"] and not team.systems.exists():
                    team.delete()
                raise
    context = {"track": edition.track, "form": form}
    return render(request, "console/for_team.html", context, status=422 if form.is_bound else 200)
