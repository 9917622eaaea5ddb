"""Forms that may stay open while someone else saves."""

from typing import Any

from django import forms
from django.utils.functional import cached_property
from django.utils.text import normalize_newlines

from grading.reading import quote


class SavesChanges(forms.BaseForm):
    """The page carries the value that each field was drawn with, so `changed_data` is what its user changed.

    If someone else has changed the same field meanwhile, the form says so once. A script that sends no such values
    is compared with what is saved now.
    """

    def __getitem__(self, name: str) -> forms.BoundField:
        bound = super().__getitem__(name)
        from_page = not self.is_bound or any(key.startswith("initial-") for key in self.data)
        unsent = bound.field.disabled or isinstance(bound.field.widget, forms.FileInput | forms.PasswordInput)
        bound.field.show_hidden_initial = from_page and not unsent
        return bound

    @cached_property
    def changed_data(self) -> list[str]:
        """Includes the fields that site.js lists as `touched`: after Back, a field's initial value is out of date."""
        touched = self.data.get("touched", "").split()
        changed = super().changed_data
        return [name for name in self.fields if name in changed or name in touched]

    @property
    def edits(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}

    @property
    def merged(self) -> dict[str, Any]:
        """Every field: as it was typed if it was changed, and otherwise as it is saved now."""
        saved = {each.name: each.field.to_python(None) if each.initial is None else each.initial for each in self}
        return saved | self.edits

    def clean(self) -> dict[str, Any] | None:
        for field in map(self.__getitem__, self.changed_data):
            if field.name not in self.errors and field.html_initial_name in self.data:
                self._check_unchanged(field)
        return super().clean()

    def _check_unchanged(self, bound: forms.BoundField) -> None:
        field = bound.field
        if isinstance(field, forms.MultipleChoiceField | forms.ModelMultipleChoiceField):
            return
        # The saved value, spelled as a browser would send it.
        drawn = field.hidden_widget().format_value(field.prepare_value(bound.initial)) or ""
        saved = normalize_newlines(drawn).replace("\n", "\r\n")
        if all(
            field.has_changed(field.to_python(saved), each) for each in (self.data[bound.html_initial_name], bound.data)
        ):
            shown = dict(getattr(field, "choices", [("True", "yes"), ("False", "no")])).get(saved, saved)
            now = f"to {quote(str(shown))}" if shown else "and left it empty"
            self.add_error(bound.name, f"This has been changed meanwhile, {now}. Save again to replace that.")
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data[bound.html_initial_name] = saved
