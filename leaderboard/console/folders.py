"""A benchmark as a folder: uploading one, confirming its plan, and downloading one."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from grading.problems import Problem
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.catalogue import applications
from leaderboard.catalogue.models import Application
from leaderboard.catalogue.readiness import readiness_of
from leaderboard.console.access import own_benchmark
from leaderboard.submissions.uploads import received
from leaderboard.web import refusals


class FolderForm(forms.Form):
    file = forms.FileField(label="Folder", help_text="A zip or tar of a folder with a benchmark.toml.")


def upload(request: SignedInRequest) -> HttpResponse:
    applications.check_may_send(request.user)
    form = FolderForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals.in_form(form):
            sent = received(form.cleaned_data["file"])
            return redirect(applications.begin(request.user, sent, dry_run=True, keeps_archive=True))
    return render(request, "console/apply.html", {"form": form}, status=422 if form.is_bound else 200)


def plan(request: SignedInRequest, application: int) -> HttpResponse:
    found = applications.find(request.user, application)
    if request.method == "POST":
        applications.confirm(found, request.POST.getlist("confirmed"))
        return redirect(found)
    context: dict[str, Any] = {"application": found, "plan": found.finished_plan, "readiness": readiness_of(found)}
    reports = (found.finished_plan or {}).get("reports", ())
    context["reports"] = [each | {"problems": [Problem(**one) for one in each["problems"]]} for each in reports]
    return render(request, "console/plan.html", context)


@require_POST
def drop(request: SignedInRequest, application: int) -> HttpResponse:
    # After a double click it is gone already, which is no error.
    if Application.objects.filter(pk=application).exists():
        applications.drop(get_object_or_404(request.user.applications, pk=application))
    messages.success(request, "The upload is deleted.")
    return redirect("console:apply")


@require_safe
def download(request: SignedInRequest, benchmark: str) -> StreamingHttpResponse:
    return applications.download(request.user, own_benchmark(request, benchmark))
