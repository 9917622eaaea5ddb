"""Importing the entries of an earlier board, with a preview in which its columns are chosen."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from grading.problems import BadInput, Problem
from leaderboard import files
from leaderboard.accounts.requests import SignedInRequest
from leaderboard.benchmarks.models import Edition
from leaderboard.catalogue.past_boards import Choices, PastBoard, is_past, past_board_in
from leaderboard.catalogue.past_columns import BOARD, PastTable, assign_roles, own_board, read_past_table, roles_in
from leaderboard.console.access import own_edition
from leaderboard.revising.regrading import update_preview
from leaderboard.submissions.reported import add_past_entries
from leaderboard.submissions.uploads import received

_WHICH_SET = "Say which test set the scores are from. Only those from this track's own are ranked with its entries."
_COLUMN = "column-"


class PastBoardForm(forms.Form):
    file = forms.FileField(label="CSV file", allow_empty_file=True)
    kept = forms.RegexField("^[0-9a-f]{64}$", required=False, widget=forms.HiddenInput)
    measured_on = forms.ChoiceField(label="The scores are from", widget=forms.RadioSelect)
    other_set = forms.CharField(
        label="Other test set", required=False, max_length=100, help_text="Its name, such as: the unreleased test set."
    )
    order = forms.ChoiceField(
        label="Dates like 03/04/2021",
        required=False,
        choices=[("", "Refuse them, unless the file shows the order"), ("day", "Day first"), ("month", "Month first")],
    )
    undated = forms.DateField(
        label="Day of the rows that have none",
        required=False,
        widget=forms.DateInput({"type": "date"}),
        help_text="Human performance and other reference rows need none.",
    )
    twins = forms.BooleanField(label="Number the rows that have the same day, team and name", required=False)

    def __init__(self, *args: Any, edition: Edition | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.table = PastTable([])
        self.fields["file"].required = not self.data.get("kept")
        if edition is None or edition.is_reported:
            del self.fields["measured_on"]
            self.fields["other_set"].help_text = "Only if it is not the board's own. They are then not ranked."
            return
        size = f", of {edition.version.test_size:,} questions" if edition.version.test_size else ""
        size += ", whose labels are public" if edition.version.labels_public else ""
        asked: Any = self.fields["measured_on"]
        asked.choices = [
            ("this", f"This track's own test set{size}. They are ranked with its entries."),
            ("other", "Another set, named below. They are cited beside the board, and not ranked."),
        ]
        asked.error_messages["required"] = _WHICH_SET
        # To name another set is an answer too.
        asked.required = not self.data.get("other_set", "").strip()

    def show(self, edition: Edition, table: PastTable, sha256: str) -> None:
        """Offer a role for each column of the table, which is kept under that hash. Call it before validating."""
        sent = {name.removeprefix(_COLUMN): role for name, role in self.data.items() if name.startswith(_COLUMN)}
        roles = assign_roles(edition, table, sent)
        self.table, self.data = table, dict(self.data.items()) | {"kept": sha256}
        self.fields["file"].required, self.fields["file"].label = False, "Another file"
        offered = [("", "Left out"), *((key, role.label) for key, role in roles_in(edition).items())]
        for column, role in roles.items():
            label = table.headings[column] or "(no heading)"
            self.fields[_COLUMN + column] = forms.ChoiceField(label=label, choices=offered, required=False)
            self.data[_COLUMN + column] = role
            if role == BOARD:
                self._offer_boards(edition, list(dict.fromkeys(table.cells(column))))

    def _offer_boards(self, edition: Edition, boards: list[str]) -> None:
        offered = [("", "Choose…"), *zip(boards, boards, strict=True)]
        self.fields["board"] = forms.ChoiceField(label="Take the rows of", choices=offered, required=False)
        if self.data.get("board") not in boards:
            self.data = {**self.data, "board": own_board(edition.track, boards)}

    def columns(self) -> Iterator[tuple[forms.BoundField, list[str]]]:
        """Each with its first cells."""
        for column in self.table.headings:
            yield self[_COLUMN + column], list(dict.fromkeys(self.table.cells(column)))[:2]

    def clean_undated(self) -> date | None:
        day: date | None = self.cleaned_data["undated"]
        if day and not is_past(day):
            raise forms.ValidationError("Give a day between 1990 and today.")
        return day

    def clean(self) -> None:
        answer, named = self.cleaned_data.get("measured_on"), self.cleaned_data.get("other_set")
        if answer == "other" and named == "":
            self.add_error("other_set", "Name the set.")
        if answer == "this" and named:
            self.add_error("other_set", "You chose this track's own set. Leave this empty, or choose another set.")

    def choices(self) -> Choices:
        data = self.cleaned_data
        columns = {column: data[_COLUMN + column] for column in self.table.headings}
        return Choices(data["order"], data["other_set"], columns, data["undated"], data.get("board", ""), data["twins"])


def past_entries(request: SignedInRequest, benchmark: str, track: str) -> HttpResponse:
    edition = own_edition(request, benchmark, track)
    form = PastBoardForm(request.POST or None, request.FILES or None, edition=edition)
    problems: tuple[Problem, ...] = ()
    rows = []
    try:
        _load(request, edition, form)
        if form.is_valid():
            read = past_board_in(edition, form.table, form.choices())
            if "preview" not in request.POST:
                _import(request, edition, read)
                files.delete(_kept_as(edition, form.cleaned_data["kept"]))
                return redirect("console:entries", *edition.track.address)
            problems = read.warnings
            rows = [
                (entry, [(each, entry.scores.get(each.key)) for each in edition.score_metrics])
                for entry in read.entries
            ]
    except BadInput as bad:
        problems = bad.problems
    context = {"track": edition.track, "edition": edition, "form": form, "problems": problems, "rows": rows}
    return render(request, "console/past_entries.html", context, status=422 if form.is_bound and not rows else 200)


def _kept_as(edition: Edition, sha256: str) -> str:
    """No row names it, so housekeeping removes it after a day."""
    return f"drafts/past-entries-{edition.track_id}-{sha256}"


def _load(request: SignedInRequest, edition: Edition, form: PastBoardForm) -> None:
    """Give the form its table: from the uploaded file, which is kept for the next try, or else from the kept one."""
    if sent := request.FILES.getlist("file"):
        upload = received(sent[-1])
        table, sha256 = read_past_table(upload.path), upload.sha256()
        with upload.path.open("rb") as content:
            files.save(_kept_as(edition, sha256), content)
        form.show(edition, table, sha256)
    elif request.POST.get("kept"):
        try:
            sha256 = form.fields["kept"].clean(request.POST["kept"])
            with files.local_path(_kept_as(edition, sha256), sha256) as path:
                form.show(edition, read_past_table(path), sha256)
        except (files.Damaged, forms.ValidationError):
            raise BadInput("That file was imported already, or is no longer kept. Choose it again.") from None


def _import(request: SignedInRequest, edition: Edition, read: PastBoard) -> None:
    add_past_entries(request.user, edition, read.entries)
    update_preview(edition.track)
    cited = sum(entry.is_cited for entry in read.entries)
    ranked = sum(edition.score_metrics[0].key in entry.scores for entry in read.entries if not entry.is_cited)
    messages.success(request, f"Imported: {ranked:,} ranked, {cited:,} as reference rows.")
    for warning in read.warnings:
        messages.warning(request, str(warning))
