"""The forms for a benchmark's texts and a track's rules. The console and the operator's admin share them."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django import forms
from django.conf import settings
from django.utils import timezone
from django.utils.functional import cached_property

from grading.limits import MIB
from grading.reading import quote
from leaderboard.benchmarks.models import Benchmark, Track
from leaderboard.benchmarks.models.tracks import RANGES, WEB_ADDRESS
from leaderboard.benchmarks.phases import WHOLE_TRACK
from leaderboard.benchmarks.safeguards import Unconfirmed, check_change
from leaderboard.web import refusals
from leaderboard.web.editing import SavesChanges
from leaderboard.web.formatting import in_utc

RULES = {
    "": ["title", "description"],
    "This phase": ["phase_title", "phase", "phase_description", "carries_bundles"],
    "When": ["state", "time_zone", "opens_at", "closes_at"],
    "Who, and how often": ["needs_approval", "needs_verified_email", "daily_quota", "total_quota"],
    "What may be submitted": ["accepts_files", "accepts_bundles", "bundle_mib", "run_minutes", "run_memory_mib"],
    "What is shown": ["listing", "needs_review", "scores_at_close", "show_slices", "picks", "releases_labels"],
}
RULE_FIELDS = [name for names in RULES.values() for name in names]


class Prose(forms.CharField):
    """Browsers send CR LF, which would make every save look like a change."""

    def to_python(self, value: Any) -> str | None:
        return super().to_python(value.replace("\r\n", "\n") if value else value)


class LinksField(forms.CharField):
    widget = forms.Textarea({"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(f"{link['label']} {link['url']}" for link in value) if isinstance(value, list) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return (self.prepare_value(initial) or "").split() != (data or "").split()

    def clean(self, value: Any) -> list[dict[str, str]]:
        lines = enumerate(super().clean(value).splitlines(), 1)
        return [self._link(number, line) for number, line in lines if line.strip()]

    def _link(self, number: int, line: str) -> dict[str, str]:
        *label, url = line.split()
        try:
            WEB_ADDRESS(url)
        except forms.ValidationError:
            message = f"Line {number} must end in an address that starts with https:// or http://, not in {quote(url)}."
            raise forms.ValidationError(message) from None
        return {"label": " ".join(label).rstrip(":| ") or url, "url": url}


class MomentField(forms.DateTimeField):
    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    default_error_messages = {"invalid": "Give a date and a time, such as 2031-03-01 23:59."}

    def validate(self, value: datetime | None) -> None:
        if value and not 2000 <= value.year < 2200:
            raise forms.ValidationError(f"The year {value.year} looks like a slip.")


class Confirmations(forms.MultipleChoiceField):
    """The keys of the warnings that were accepted. Any key is valid, since the warnings depend on the other fields."""

    widget = forms.MultipleHiddenInput

    def valid_value(self, value: str) -> bool:
        return True


class AsksToConfirm(forms.BaseForm):
    """A form that comes back with a box to tick for each thing that saving it would give away.

    It needs a field `confirmed`, of the class `Confirmations`.
    """

    disclosures: Mapping[str, str] = {}

    def hold_until_confirmed(self, disclosures: Mapping[str, str]) -> None:
        """Call it from `clean`."""
        if self.errors or disclosures.keys() <= set(self.cleaned_data["confirmed"]):
            return
        self.disclosures = disclosures
        self.fields["confirmed"].widget = forms.CheckboxSelectMultiple(choices=list(disclosures.items()))
        again = " Choose the file again." if self.files else ""
        self.add_error(None, f"Nothing is saved yet: this change does something that cannot be taken back.{again}")


class NewBenchmarkForm(forms.ModelForm[Benchmark]):
    class Meta:
        model = Benchmark
        fields = ["title", "slug", "summary", "description", "rules"]
        field_classes = {"description": Prose, "rules": Prose}


class BenchmarkForm(SavesChanges, forms.ModelForm[Benchmark]):
    """Without the address, which other people's links and scripts rely on."""

    links = LinksField(
        required=False, help_text="Training files and the like. One on each line: a label, then its address."
    )

    class Meta:
        model = Benchmark
        fields = ["title", "summary", "description", "rules", "links", "citation"]
        field_classes = {"description": Prose, "rules": Prose, "citation": Prose}
        widgets = {"citation": forms.Textarea({"rows": 5})}


class NewTrackForm(forms.ModelForm[Track]):
    class Meta:
        model = Track
        fields = ["title", "slug", "description"]
        field_classes = {"description": Prose}

    def clean_slug(self) -> str:
        slug: str = self.cleaned_data["slug"]
        if self.instance.benchmark.tracks.filter(slug=slug).exists():
            raise forms.ValidationError("This benchmark already has a track at that address.")
        return slug


@cache
def time_zones() -> dict[str, str]:
    # The sign in the names of the Etc zones is the reverse of the usual one, so only this one is offered.
    places = sorted(name for name in available_timezones() if "/" in name and not name.startswith(("Etc/", "SystemV/")))
    return {"UTC": "UTC", "Etc/GMT+12": "Anywhere on Earth (UTC−12)"} | {
        name: name.replace("_", " ") for name in places
    }


def _ranged(name: str, label: str, hint: str = "") -> forms.IntegerField:
    return forms.IntegerField(label=label, help_text=hint, min_value=RANGES[name][0], max_value=RANGES[name][1])


class TrackForm(AsksToConfirm, SavesChanges, forms.ModelForm[Track]):
    time_zone = forms.ChoiceField(
        choices=time_zones, help_text="Of the two times below. Readers see them in their own."
    )
    opens_at = MomentField(required=False, help_text="Leave it empty to take entries as soon as the track is open.")
    closes_at = MomentField(
        required=False, help_text="An upload counts if it has arrived by then, whenever it is graded."
    )
    bundle_mib = _ranged("bundle_mib", "Bundle size, unpacked (MiB)")
    run_minutes = _ranged("run_minutes", "Time for a run (minutes)")
    run_memory_mib = _ranged("run_memory_mib", "Memory for a run (MiB)")
    picks = _ranged(
        "picks",
        "Picks for the final ranking",
        "Per team. Only where picks count, or the test set has a private share.",
    )
    confirmed = Confirmations(required=False, label="Tick to confirm")

    class Meta:
        model = Track
        fields = RULE_FIELDS
        field_classes = {"description": Prose, "phase_description": Prose}
        widgets = {"description": forms.Textarea({"rows": 4}), "phase_description": forms.Textarea({"rows": 3})}
        labels = {"listing": "Which entries count"}
        help_texts = {
            "state": "Only organisers see a draft. An open track follows the times below.",
            "daily_quota": "Per team, in any 24 hours. Empty for no limit.",
            "total_quota": "Per team. Empty for no limit.",
            "accepts_files": "Teams can then download the test questions.",
            "show_slices": "Scores on slices give hidden labels away much faster than overall scores do.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._fit_to_phase()
        if not (
            settings.SENDS_MAIL or self.instance.needs_verified_email or self.data.get("needs_verified_email") == "on"
        ):
            self.fields["needs_verified_email"].widget = forms.HiddenInput()
        for name in ("opens_at", "closes_at"):
            if when := self.initial.get(name):
                local = timezone.make_naive(when, ZoneInfo(self.instance.time_zone))
                self.initial[name] = local.replace(second=0, microsecond=0)

    def _fit_to_phase(self) -> None:
        track = self.instance
        if not track.phase:
            for name in RULES["This phase"]:
                self.fields.pop(name, None)
            if not track.releases_labels:
                self.fields.pop("releases_labels", None)
            return
        self.fields["phase"].required = True
        for name in self.fields.keys() & WHOLE_TRACK:
            self.fields[name].help_text = f"{self.fields[name].help_text} For all phases.".strip()
        if track.position:
            self.fields["opens_at"].help_text = "Leave it empty to open when the phase before it closes."
        else:
            self.fields.pop("carries_bundles", None)

    @property
    def rules(self) -> dict[str, Any]:
        return {name: value for name, value in self.edits.items() if name in RULE_FIELDS}

    @cached_property
    def changed_data(self) -> list[str]:
        """In another zone the same times are other moments, so the three change together."""
        changed, times = super().changed_data, ["time_zone", "opens_at", "closes_at"]
        return list(dict.fromkeys([*changed, *times])) if set(changed) & set(times) else changed

    def sections(self) -> Iterator[tuple[str, list[forms.BoundField]]]:
        sections = ((legend, [self[name] for name in names if name in self.fields]) for legend, names in RULES.items())
        return (section for section in sections if section[1])

    def full_clean(self) -> None:
        zone = self.data.get("time_zone")
        with timezone.override(zone if zone in time_zones() else "UTC"):
            super().full_clean()

    def clean_bundle_mib(self) -> int:
        size: int = self.cleaned_data["bundle_mib"]
        if size != self.instance.bundle_mib and size > (most := settings.LIMITS.bundle_bytes // MIB):
            raise forms.ValidationError(f"This site takes bundles of at most {most:,} MiB.")
        return size

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        disclosures, closes = {}, self.rules.get("closes_at")
        if closes and closes <= timezone.now() and not self.instance.is_closed:
            disclosures["past"] = f"{in_utc(closes)} has passed, so the track closes as soon as you save."
        with refusals.in_form(self):
            try:
                check_change(self.instance, self.rules)
            except Unconfirmed as unconfirmed:
                disclosures |= unconfirmed.disclosures
        self.hold_until_confirmed(disclosures)
