"""Showing on a page why a change was refused."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Model
from django.http import HttpRequest

from grading.problems import BadInput, error


def check_row(row: Model, names: Collection[str]) -> None:
    """Validates the named fields by the model's rules. Raises `BadInput`, with each field's name as `where`."""
    if nulls := [name for name in names if "\0" in str(getattr(row, name))]:
        raise BadInput(error("This holds a null character, so it is not text.", name) for name in nulls)
    try:
        row.clean_fields(exclude={field.name for field in row._meta.fields} - set(names))
    except ValidationError as refusal:
        faults = refusal.message_dict.items()
        raise BadInput(error(message, name) for name, messages in faults for message in messages) from None


@contextmanager
def in_form(form: forms.BaseForm) -> Iterator[None]:
    """A problem goes beside the field that its `where` names, or else above the form."""
    try:
        yield
    except BadInput as refusal:
        for problem in refusal.problems:
            if problem.where in form.fields:
                form.add_error(problem.where, problem.message)
            else:
                form.add_error(None, str(problem))


@contextmanager
def as_message(request: HttpRequest, success: str) -> Iterator[None]:
    """For a button, after which the page is loaded again."""
    try:
        yield
    except BadInput as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, success)
