"""Acting on the ticked rows of a list."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest

from grading.problems import BadInput


class Ticked(forms.Field):
    """Each box's value is a row's id, a colon, and what the page showed of that row."""

    widget = forms.MultipleHiddenInput
    default_error_messages = {"required": "Tick at least one row first."}

    def __init__(self, kind: type) -> None:
        super().__init__()
        self.kind = kind

    def to_python(self, value: Any) -> dict[Any, str]:
        try:
            return {self.kind(key): seen for key, _, seen in (each.partition(":") for each in value or ())}
        except ValueError:
            raise forms.ValidationError("Those rows are not of this page. Open it again.") from None


def cleaned(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        raise BadInput(" ".join(str(message) for each in form.errors.values() for message in each))
    return form.cleaned_data


def report_batch(request: HttpRequest, did: str, count: int, skipped: Iterable[tuple[str, str]]) -> None:
    """Say how many rows were done. `skipped` has each other row's name, and the reason."""
    if count:
        messages.success(request, f"{did}: {count:,}.")
    names = defaultdict(list)
    for name, reason in skipped:
        names[reason].append(name)
    for reason, each in names.items():
        messages.warning(request, f"Skipped {'; '.join(each)}. {reason}")
