"""Uploading a Codabench bundle. From there on it is planned and applied as a folder is."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks.access import organises
from leaderboard.benchmarks.models import Benchmark
from leaderboard.catalogue import applications
from leaderboard.catalogue.codabench import checked_packages
from leaderboard.submissions.uploads import received
from leaderboard.web import refusals


class BundleForm(forms.Form):
    file = forms.FileField(label="Bundle", help_text="A zip with a competition.yaml, from Codabench or CodaLab.")
    slug = Benchmark._meta.get_field("slug").formfield()
    packages = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="A docker_image cannot be used, so name what the programs need, one to a line: sacrebleu==2.4.3. "
        "NumPy, SciPy, scikit-learn, pandas, matplotlib, Pillow, numba and psutil need no naming.",
    )


def upload(request: SignedInRequest) -> HttpResponse:
    applications.check_may_send(request.user)
    form = BundleForm(request.POST or None, request.FILES or None)
    taken = form.is_valid() and Benchmark.objects.filter(slug=form.cleaned_data["slug"]).first()
    if taken and not organises(request.user, taken):
        form.add_error("slug", "A benchmark that you do not organise has this address.")
    if form.is_valid():
        with refusals.in_form(form):
            given, sent = form.cleaned_data, received(form.cleaned_data["file"])
            asked = {"slug": given["slug"], "codabench_packages": checked_packages(given["packages"].splitlines())}
            return redirect(applications.begin(request.user, sent, dry_run=True, keeps_archive=True, **asked))
    return render(request, "console/codabench.html", {"form": form}, status=422 if form.is_bound else 200)
