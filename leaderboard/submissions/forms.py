"""What comes with an upload. The page and the API validate it with the same form."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.conf import settings

from grading.bundles.manifest import MANIFEST, hub_manifest
from grading.problems import Problem, error
from leaderboard import files
from leaderboard.accounts.models import User
from leaderboard.benchmarks.entry_fields import read_values
from leaderboard.benchmarks.models import Edition
from leaderboard.submissions.asking import form_field
from leaderboard.submissions.choosing import chosen_fields
from leaderboard.submissions.declarations import DECLARED
from leaderboard.submissions.intake import Declaration
from leaderboard.submissions.models import Submission, System
from leaderboard.submissions.uploads import Upload, received
from leaderboard.submissions.visibility import own_submissions
from leaderboard.web import refusals
from leaderboard.web.formatting import in_utc

_SOURCES = ("file", "hub_model", "earlier")


class EarlierBundleField(forms.ModelChoiceField[Submission]):
    def label_from_instance(self, obj: Submission) -> str:
        return f"{obj.system.name} ({obj.filename}), sent to {obj.track} on {in_utc(obj.created_at)}"


class ChosenFields(forms.Field):
    """ROLE=PATH, any number of times. The reader checks each."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[str]:
        return chosen_fields(value or ())


class SubmissionForm(forms.ModelForm[System]):
    field = ChosenFields(required=False)
    file = forms.FileField(allow_empty_file=True, error_messages={"required": "Choose a file to upload."})
    cohort = forms.CharField(required=False)
    trained_on_dev = forms.BooleanField(
        required=False, label="Trained on the dev set", help_text="The board marks this with an asterisk."
    )
    visibility = forms.ChoiceField(choices=Submission.Visibility.choices, required=False)
    accept_rules = forms.BooleanField(
        label="I accept the rules", error_messages={"required": "Accept the benchmark's rules to submit."}
    )
    share_contact = forms.BooleanField(required=False, widget=forms.HiddenInput)
    request_key = forms.CharField(required=False, max_length=200, widget=forms.HiddenInput)

    class Meta:
        model = System
        fields = DECLARED
        widgets = {"training_data": forms.Textarea({"rows": 2})}
        error_messages = {"name": {"required": "Give your system a name."}}

    def __init__(self, edition: Edition, *args: Any, user: User | None = None, **kwargs: Any) -> None:
        """Given a `user`, a track that takes bundles offers two more sources than a file."""
        super().__init__(*args, **kwargs)
        self.asked = edition.track.asked_fields
        self.fields |= {each.name: form_field(each, self.initial.get("field_values", {})) for each in self.asked}
        self.fields["accept_rules"] = self.fields.pop("accept_rules")
        if user and edition.track.accepts_bundles:
            self._offer_bundles(user, hub=settings.HUB_MODELS and not edition.ingestion)
        cohort = self.fields["cohort"]
        if edition.cohorts:
            choices = [("", "Choose…"), *((each.key, each.label) for each in edition.cohorts)]
            cohort.label, cohort.widget = edition.scorer.cohort_label, forms.Select({"required": True}, choices)
        else:
            cohort.widget = forms.HiddenInput()

    def _offer_bundles(self, user: User, *, hub: bool) -> None:
        if hub:
            hint = "A public checkpoint on Hugging Face: owner/name, or owner/name@revision."
            self.fields["hub_model"] = forms.CharField(
                required=False, max_length=400, label="Or a hub model", help_text=hint
            )
        sent = own_submissions(user).filter(kind=Submission.Kind.BUNDLE, on_behalf=False).exclude(file="")
        if sent.exists() or self.data.get("earlier"):
            self.fields["earlier"] = EarlierBundleField(
                sent.select_related("system", "track__benchmark"),
                required=False,
                label="Or a bundle sent before",
                empty_label="None",
            )
        self.fields["file"].required = False

    @property
    def entry_fields(self) -> list[forms.BoundField]:
        return [self[each.name] for each in self.asked]

    def clean(self) -> None:
        super().clean()
        with refusals.in_form(self):
            typed = {each.key: self.cleaned_data.get(each.name) for each in self.asked}
            self.cleaned_data["field_values"] = read_values(self.asked, typed)
        given = sum(bool(self.cleaned_data.get(source)) for source in _SOURCES)
        if given > 1:
            self.add_error("file", "Give only one of a file, a hub model and an earlier bundle.")
        elif not given and self.errors.keys().isdisjoint(_SOURCES):
            self.add_error("file", self.fields["file"].error_messages["required"])

    @contextmanager
    def upload(self) -> Iterator[Upload]:
        """What was submitted, as a file, whichever source it came from."""
        file, model, earlier = map(self.cleaned_data.get, _SOURCES)
        if model:
            name, _, revision = model.partition("@")
            with files.scratch_folder() as folder:
                (folder / MANIFEST).write_bytes(hub_manifest(name, revision))
                yield Upload(folder / MANIFEST, MANIFEST)
        elif earlier:
            with files.local_path(earlier.file, earlier.sha256) as path:
                yield Upload(path, earlier.filename)
        else:
            assert file
            yield received(file)

    def entry(self) -> Declaration:
        data = self.cleaned_data
        return Declaration(
            name=data["name"],
            cohort=data["cohort"],
            trained_on_dev=data["trained_on_dev"],
            visibility=data["visibility"] or Submission.Visibility.NAMED,
            system={name: data[name] for name in (*DECLARED, "field_values")},
            request_key=data["request_key"],
            fields=data["field"],
            share_contact=data["share_contact"],
        )


def form_problems(form: forms.BaseForm) -> list[Problem]:
    return [error(str(message), where=name) for name, messages in form.errors.items() for message in messages]
