"""The files that a benchmark hosts, and who has accepted the rules that they are behind."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from grading.limits import describe_size
from grading.problems import BadInput, error
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks import hosting, terms
from leaderboard.benchmarks.models import Benchmark, HostedFile, Track
from leaderboard.catalogue.hosted_copies import copies_in, hidden_in
from leaderboard.console.access import own_benchmark
from leaderboard.console.forms import AsksToConfirm, Confirmations
from leaderboard.submissions.uploads import received
from leaderboard.web import refusals
from leaderboard.web.confirming import confirmation
from leaderboard.web.editing import SavesChanges


class PhaseField(forms.ModelChoiceField[Track]):
    def label_from_instance(self, obj: Track) -> str:
        return f"Once {obj.full_title} has opened"


class FileForm(AsksToConfirm, SavesChanges, forms.Form):
    file = forms.FileField()
    description = forms.CharField(required=False, max_length=300)
    opens_with = PhaseField(Track.objects.none(), label="Offered", required=False, empty_label="At once")
    admitted_only = forms.BooleanField(
        label="Only for admitted teams", required=False, help_text="Those let into a track that needs approval."
    )
    confirmed = Confirmations(required=False, label="Tick to confirm")

    def __init__(self, benchmark: Benchmark, edited: HostedFile | None, data: Any = None, files: Any = None) -> None:
        super().__init__(data, files, initial=forms.model_to_dict(edited, exclude=["file"]) if edited else {})
        file, limit = self.fields["file"], describe_size(settings.LIMITS.hosted_bytes)
        file.required = not edited
        file.help_text = f"Up to {limit}. It replaces the present one." if edited else f"Up to {limit}."
        self.fields["opens_with"].queryset = benchmark.tracks.order_by("slug", "position")  # type: ignore[attr-defined]
        self.benchmark, self.edited = benchmark, edited

    @property
    def changes(self) -> dict[str, Any]:
        return {name: value for name, value in self.edits.items() if name != "confirmed"}

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        disclosures = hosting.given_away(self.edited, self.changes) if self.edited else {}
        if file := self.cleaned_data["file"]:
            with refusals.in_form(self):
                disclosures |= copies_in(received(file).path, file.name, hidden_in(self.benchmark))
        self.hold_until_confirmed(disclosures)


def edit(request: SignedInRequest, benchmark: str, hosted: int | None = None) -> HttpResponse:
    found = own_benchmark(request, benchmark)
    edited = None if hosted is None else get_object_or_404(found.hosted_files, pk=hosted)
    form = FileForm(found, edited, request.POST, request.FILES) if request.method == "POST" else FileForm(found, edited)
    if form.is_valid():
        with refusals.in_form(form):
            _save(request, found, edited, form.changes)
            messages.success(request, "The file is saved.")
            return redirect("console:hosted-files", benchmark)
    context = {
        "benchmark": found,
        "form": form,
        "edited": edited,
        "rows": found.hosted_files.select_related("opens_with"),
        "admits": found.tracks.filter(needs_approval=True).exists(),
        "digest": terms.digest_of(found),
        "page": Paginator(found.acceptances.select_related("user"), 50).get_page(request.GET.get("page")),
    }
    return render(request, "console/hosted.html", context, status=422 if form.is_bound else 200)


def _save(request: SignedInRequest, benchmark: Benchmark, edited: HostedFile | None, edits: dict[str, Any]) -> None:
    if edited and "file" not in edits:
        hosting.change_file(request.user, edited, edits)
        return
    sent = received(edits.pop("file"))
    # An identical file is taken for a double click.
    if not edited and (same := benchmark.hosted_files.filter(name=sent.name).first()) and same.sha256 != sent.sha256():
        raise BadInput(error(f"{sent.name} is here already. To replace it, open it in the list.", "file"))
    hosting.put_file(request.user, benchmark, edited.name if edited else sent.name, sent.path, edits)


@require_POST
def remove(request: SignedInRequest, benchmark: str, hosted: int) -> HttpResponse:
    back = reverse("console:hosted-files", args=[benchmark])
    if found := own_benchmark(request, benchmark).hosted_files.filter(pk=hosted).first():
        if asked := confirmation(request, f"Remove {found}?", {"file": "The site keeps no copy."}, "Remove", back):
            return asked
        hosting.remove_file(request.user, found)
    return redirect(back)
