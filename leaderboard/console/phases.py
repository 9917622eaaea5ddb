"""A track's phases at a glance, and adding and removing them. Each one's rules are under Rules."""

from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from leaderboard.accounts.models import User
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks import organising
from leaderboard.benchmarks.giveaways import cautions
from leaderboard.benchmarks.models import Track
from leaderboard.benchmarks.safeguards import Unconfirmed
from leaderboard.console.access import own_track
from leaderboard.console.forms import Confirmations, MomentField, time_zones
from leaderboard.revising.regrading import follow
from leaderboard.web import refusals
from leaderboard.web.confirming import confirmation
from leaderboard.web.formatting import in_utc


def _about_released(followed: Track | None) -> dict[str, str]:
    out = followed and followed.edition and followed.edition.disclosure.released
    return {"out": "The labels of that test set have been released, so teams may have them."} if out else {}


class NewPhaseForm(forms.Form):
    """It also asks for what the phase before the new one lacks: a name, and a closing time."""

    last_title = forms.CharField(
        label="The track so far becomes a phase called",
        max_length=100,
        initial="Evaluation",
        help_text="It keeps its entries, rules and links.",
    )
    last_closes_at = MomentField()
    phase_title = forms.CharField(label="The new phase's title", max_length=100, help_text="Such as Post-evaluation.")
    phase = forms.SlugField(label="Its address", max_length=50, required=False, help_text="By default, from the title.")
    opens_at = MomentField(required=False, help_text="Leave it empty to open when the phase before it closes.")
    closes_at = MomentField(required=False, help_text="The last phase needs none.")
    keeps_test_set = forms.BooleanField(
        label="Use the test set and scoring of the phase before",
        required=False,
        initial=True,
        help_text="Its entries are then marked as late. Otherwise you upload its test set next.",
    )
    confirmed = Confirmations(required=False)

    def __init__(self, last: Track, *args: Any) -> None:
        super().__init__(*args)
        self.last, zone = last, time_zones().get(last.time_zone, last.time_zone)
        self.fields["last_closes_at"].label = f"{last.phase_name or 'It'} closes at"
        self.fields["last_closes_at"].help_text = f"Times here are in {zone}."
        if last.phase:
            del self.fields["last_title"]
        if last.closes_at or last.is_closed:
            del self.fields["last_closes_at"]
            self.fields["opens_at"].help_text += f" Times here are in {zone}."

    def full_clean(self) -> None:
        with timezone.override(ZoneInfo(self.last.time_zone)):
            super().full_clean()

    @transaction.atomic
    def save(self, actor: User) -> Track:
        data, confirmed = self.cleaned_data, self.cleaned_data["confirmed"]
        earlier = {"closes_at": data["last_closes_at"]} if "last_closes_at" in data else {}
        warnings = _about_released(self.last) if data["keeps_test_set"] else {}
        if earlier and earlier["closes_at"] <= timezone.now():
            warnings["past"] = f"{in_utc(earlier['closes_at'])} has passed, so that phase closes at once."
        if warnings.keys() - set(confirmed):
            raise Unconfirmed(warnings)
        if title := data.get("last_title"):
            earlier |= {"phase_title": title, "phase": slugify(title)[:50] or "first"}
        organising.change_track(actor, self.last, earlier, confirmed)
        fields = {name: data[name] for name in ("phase_title", "opens_at", "closes_at")}
        fields["phase"] = data["phase"] or slugify(data["phase_title"])[:50]
        added = organising.add_phase(actor, self.last, fields, confirmed)
        if data["keeps_test_set"]:
            follow(actor, added)
        return added


def phases(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    found = own_track(request, benchmark, track)
    rows = list(found.phases.select_related("benchmark", "edition__version"))
    form, warnings = NewPhaseForm(rows[-1], request.POST or None), {}
    if form.is_valid():
        with refusals.in_form(form):
            try:
                added = form.save(request.user)
            except Unconfirmed as unconfirmed:
                warnings = dict(unconfirmed.disclosures)
            else:
                messages.success(request, f"{added.phase_name} is added. Its quotas and what it shows are under Rules.")
                page = "console:phases" if form.cleaned_data["keeps_test_set"] else "console:datasets"
                return redirect(page, *added.address)
    context = {
        "track": found,
        "rows": [(each, each.submissions.count()) for each in rows if each.phase],
        "cautions": [text for each in rows if each.phase for text in cautions(each)],
        "drafts": found.phase and _ready_drafts(found),
        "form": form,
        "warnings": warnings,
    }
    return render(request, "console/phases.html", context, status=422 if form.is_bound else 200)


def _ready_drafts(track: Track) -> list[Track]:
    return list(track.phases.filter(state=Track.State.DRAFT, edition__isnull=False))


@require_POST
def open_all(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    found = own_track(request, benchmark, track)
    with refusals.as_message(request, "The phases are public, and follow their dates."):
        if drafts := _ready_drafts(found):
            states = {each: {"state": Track.State.CLOSED if each.is_closed else Track.State.OPEN} for each in drafts}
            organising.change_phases(request.user, states)
    return redirect("console:phases", *found.address)


@require_POST
def keep_test_set(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    found = own_track(request, benchmark, track)
    back = reverse("console:phases", args=found.address)
    warning = "Its own test set and scoring are replaced. Entries that answer other questions leave its board."
    question = f"Give {found.phase_name} the test set of the phase before it?"
    warnings = _about_released(found.previous_phase) | ({"replace": warning} if found.edition else {})
    if asked := confirmation(request, question, warnings, "Use that test set", back):
        return asked
    with refusals.as_message(request, f"{found.phase_name} now follows the phase before it."):
        follow(request.user, found)
    return redirect(back)


@require_POST
def remove(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    found = own_track(request, benchmark, track)
    warnings = {"remove": "Its rules, test sets and reference rows go with it. The other phases keep their dates."}
    back = reverse("console:phases", args=found.address)
    if asked := confirmation(request, f"Remove the phase {found.phase_name}?", warnings, "Remove it", back):
        return asked
    with refusals.as_message(request, f"{found.phase_name} is removed."):
        organising.remove_phase(request.user, found)
    return redirect("console:phases", benchmark, found.slug)
