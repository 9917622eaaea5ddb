"""The fields that a track asks of every entry."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks import field_changes
from leaderboard.benchmarks.entry_fields import KEY, TYPES, EntryField
from leaderboard.benchmarks.models import Track
from leaderboard.console.access import own_track
from leaderboard.console.forms import Prose
from leaderboard.web import refusals
from leaderboard.web.editing import SavesChanges


class FieldForm(SavesChanges, forms.Form):
    label = forms.CharField(max_length=60, help_text="Its name in forms and on the board, such as Parameters.")
    key = forms.RegexField(
        KEY,
        max_length=40,
        required=False,
        help_text="Its name in the API and in exports. Left empty, it is made from the label.",
        error_messages={"invalid": "Use small letters, digits, _ and -, and begin with a letter."},
    )
    type = forms.ChoiceField(choices=list(TYPES.items()))
    choices = Prose(required=False, widget=forms.Textarea({"rows": 3}), help_text="For a choice: one on each line.")
    help = forms.CharField(label="Hint", required=False, max_length=300, help_text="Shown under the field.")
    required = forms.BooleanField(label="Every new entry must give it", required=False)

    def __init__(self, data: Any, edited: EntryField | None) -> None:
        super().__init__(data, initial=edited.model_dump() | {"choices": "\n".join(edited.choices)} if edited else {})
        if edited:
            del self.fields["key"]

    def clean_key(self) -> str:
        label = self.cleaned_data.get("label", "")
        key = self.cleaned_data["key"] or slugify(label).replace("-", "_")[:40]
        if label and not key[:1].isalpha():
            raise forms.ValidationError("None can be made from this label, so give one, such as parameters.")
        return key

    def definition(self) -> dict[str, Any]:
        data = self.merged
        listed = data["choices"].splitlines() if data["type"] == "choice" else []
        return data | {"choices": [each for each in listed if each.strip()]}


def edit(request: SignedInRequest, benchmark: str, track: str, field: str = "") -> HttpResponse:
    found = own_track(request, benchmark, track)
    edited = _find(found, field) if field else None
    form = FieldForm(request.POST or None, edited)
    if form.is_valid():
        with refusals.in_form(form):
            if edited:
                field_changes.change_field(request.user, found, field, form.definition())
            else:
                field_changes.add_field(request.user, found, form.definition() | {"key": form.cleaned_data["key"]})
            messages.success(request, "The entry field is saved.")
            return redirect("console:entry-fields", *found.address)
    rows = [(each, TYPES[each.type]) for each in found.asked_fields]
    context = {"track": found, "form": form, "edited": edited, "rows": rows}
    return render(request, "console/entry_fields.html", context, status=422 if form.is_bound else 200)


@require_POST
def remove(request: SignedInRequest, benchmark: str, track: str, field: str) -> HttpResponse:
    found = own_track(request, benchmark, track)
    said = f"The field is removed. Its answers are kept, and a field with the key {field} shows them again."
    with refusals.as_message(request, said):
        field_changes.remove_field(request.user, found, field)
    return redirect("console:entry-fields", *found.address)


@require_POST
def move_up(request: SignedInRequest, benchmark: str, track: str, field: str) -> HttpResponse:
    found = own_track(request, benchmark, track)
    field_changes.move_field_up(request.user, found, field)
    return redirect("console:entry-fields", *found.address)


def _find(track: Track, key: str) -> EntryField:
    if found := next((each for each in track.asked_fields if each.key == key), None):
        return found
    raise Http404("This track has no such entry field.")
