"""A benchmark's own pages: its tracks, texts, organisers and log."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from grading.reading import as_text
from leaderboard.accounts.models import User
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks import audit, organising, phases
from leaderboard.benchmarks.access import organised_by, organises
from leaderboard.benchmarks.models import Admission, Track
from leaderboard.catalogue.copying import copy_track
from leaderboard.catalogue.misimports import wrong_test_sets
from leaderboard.console.access import own_benchmark, own_track
from leaderboard.console.forms import BenchmarkForm, NewBenchmarkForm, NewTrackForm
from leaderboard.submissions.picks import in_review
from leaderboard.web import refusals


class OrganiserForm(forms.Form):
    username = forms.CharField(
        label="Add an organiser",
        help_text="A username. Organisers see the hidden labels, private scores and anonymous names.",
    )

    def clean_username(self) -> User:
        if user := User.objects.filter(username__iexact=self.cleaned_data["username"], is_active=True).first():
            return user
        raise forms.ValidationError("Nobody has that username. They need an account here first.")


class CopyForm(forms.ModelForm[Track]):
    class Meta:
        model = Track
        fields = ["title", "slug"]


@require_safe
def index(request: SignedInRequest) -> HttpResponse:
    context = {"benchmarks": organised_by(request.user), "unapplied": request.user.applications.exclude(archive="")}
    return render(request, "console/index.html", context)


def _as_typed(form: forms.BaseForm) -> Q:
    """Matches the row that this very form has made already, as after a double click. Otherwise it matches none."""
    if list(form.errors) != ["slug"]:
        return Q(pk=None)
    return Q(**form.cleaned_data | {"slug": as_text(form.data.get("slug", ""))})


def new_benchmark(request: SignedInRequest) -> HttpResponse:
    organising.check_may_create(request.user)
    form = NewBenchmarkForm(request.POST or None)
    if form.is_valid():
        with refusals.in_form(form):
            return redirect("console:benchmark", organising.create_benchmark(request.user, form.cleaned_data).slug)
    if made := request.user.benchmarks.filter(_as_typed(form)).first():
        return redirect("console:benchmark", made.slug)
    return render(request, "console/form.html", {"form": form, "title": "New benchmark", "action": "Create benchmark"})


@require_safe
def benchmark(request: SignedInRequest, benchmark: str) -> HttpResponse:
    found = own_benchmark(request, benchmark)
    rows = [
        (
            track,
            sum(each.submissions.count() for each in track.phases),
            sum(in_review(each).count() for each in track.phases),
            track.all_admissions.filter(state=Admission.State.ASKED).count(),
        )
        for track in phases.each_once(found.tracks.all())
    ]
    context = {"benchmark": found, "rows": rows, "wrong_test_sets": wrong_test_sets(found.tracks.all())}
    context["asking_for_all"] = found.admissions.filter(state=Admission.State.ASKED).count()
    return render(request, "console/tracks.html", context)


def new_track(request: SignedInRequest, benchmark: str) -> HttpResponse:
    parent = own_benchmark(request, benchmark)
    form = NewTrackForm(request.POST or None, instance=Track(benchmark=parent))
    if form.is_valid():
        with refusals.in_form(form):
            made = organising.create_track(request.user, parent, form.cleaned_data)
            return redirect("console:datasets", *made.address)
    if earlier := parent.tracks.filter(_as_typed(form)).first():
        return redirect("console:datasets", *earlier.address)
    return render(request, "console/form.html", {"form": form, "title": "New track", "action": "Create track"})


def copy(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    found, form = own_track(request, benchmark, track), CopyForm(request.POST or None)
    if form.is_valid():
        with refusals.in_form(form):
            made = copy_track(request.user, found, **form.cleaned_data)
            messages.success(request, f"This is a draft, with the rules and data of {found.title} and no entries.")
            return redirect("console:track", *made.address)
    context = {"form": form, "title": f"Copy {found.title}", "action": "Copy track"}
    return render(request, "console/form.html", context, status=422 if form.is_bound else 200)


def texts(request: SignedInRequest, benchmark: str) -> HttpResponse:
    found = own_benchmark(request, benchmark)
    form = BenchmarkForm(request.POST or None, instance=own_benchmark(request, benchmark))
    if form.is_valid():
        organising.change_benchmark(request.user, found, form.edits)
        messages.success(request, "The benchmark's texts are saved.")
        return redirect("console:texts", benchmark)
    return render(request, "console/texts.html", {"benchmark": found, "form": form})


def organisers(request: SignedInRequest, benchmark: str) -> HttpResponse:
    found, form = own_benchmark(request, benchmark), OrganiserForm(request.POST or None)
    if form.is_valid():
        organising.add_organiser(request.user, found, form.cleaned_data["username"])
        return redirect("console:organisers", benchmark)
    return render(request, "console/organisers.html", {"benchmark": found, "form": form})


@require_POST
def remove_organiser(request: SignedInRequest, benchmark: str, user: int) -> HttpResponse:
    found = own_benchmark(request, benchmark)
    leaving = get_object_or_404(found.organisers, pk=user)
    with refusals.as_message(request, f"{leaving.username} is no longer an organiser."):
        organising.remove_organiser(request.user, found, leaving)
    return redirect("console:organisers", benchmark) if organises(request.user, found) else redirect("home")


@require_safe
def log(request: SignedInRequest, benchmark: str) -> HttpResponse:
    found, sought = own_benchmark(request, benchmark), as_text(request.GET.get("q", "")).strip()[:200]
    page = Paginator(audit.search(found, sought), 50).get_page(request.GET.get("page"))
    return render(request, "console/log.html", {"benchmark": found, "page": page, "sought": sought})
