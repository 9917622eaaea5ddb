"""A track's entry fields in a form. They are plain text there, since `read_values` does all the checking."""

from collections.abc import Mapping

from django import forms

from leaderboard.benchmarks.entry_fields import TEXT_CHARACTERS, EntryField, Value, plain


def form_field(field: EntryField, values: Mapping[str, Value], *, insisting: bool = True) -> forms.CharField:
    """Unless `insisting`, a browser sends the form though a required field is blank."""
    given, marks = plain(field.held(values)), {"required": field.required and insisting}
    widget: forms.Widget = forms.TextInput(marks | {"maxlength": TEXT_CHARACTERS, "dir": "auto"})
    if field.options:
        # An answer that is no longer among the choices stays until its team picks another.
        offered = dict.fromkeys(filter(None, [*field.options, given]))
        widget = forms.Select(marks, [("", "Choose…"), *zip(offered, offered, strict=True)])
    return forms.CharField(
        required=False,
        label=field.label + " (optional)" * (not field.required),
        help_text=field.help or "A number, such as 5, 0.7, 350M or 7B." * (field.type == "number"),
        initial=given,
        widget=widget,
    )
