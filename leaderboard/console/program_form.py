"""The form that gives a track a scoring program, or changes it."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from django import forms

from grading.scorers.program import DEFAULT_MINUTES, declared
from leaderboard.benchmarks.models import Edition
from leaderboard.revising.drafts import PROGRAM_PARTS
from leaderboard.revising.models import Draft
from leaderboard.web.editing import SavesChanges

SPARE_ROWS, FEWEST_ROWS, MOST_ROWS = 3, 8, 60
_NEEDED = ("program", "test")
_COLUMNS = ("key", "label", "direction", "digits", "percent")


def _file(label: str, hint: str) -> forms.FileField:
    return forms.FileField(label=label, help_text=hint, allow_empty_file=True, required=False)


class ProgramForm(SavesChanges, forms.Form):
    """Starts from `base`, if a program scores that, and from a `draft` that is being mended."""

    program = _file("Scoring program", "A zip or tar, with its metadata.yaml and perhaps a requirements.txt.")
    test = _file("Reference files", "One file or an archive. They stay hidden.")
    example = _file(
        "Example submission",
        "The program is tried on it, if you give one. Participants are shown only its files' names.",
    )
    public = _file("Files for participants", "Optional: the questions, a sample submission, a starter kit.")
    dev = _file("Dev set", "Optional reference files that are public. Scoring on them is free.")
    ingestion = _file("Ingestion program", "A zip or tar, with its metadata.yaml. It runs each bundle's code.")
    input = _file(
        "Input data",
        "What the ingestion program reads. It stays hidden, unless it is among the files for participants.",
    )
    drop_ingestion = forms.BooleanField(label="Stop using the present ingestion program", required=False)
    drop_public = forms.BooleanField(label="Stop offering the present files for participants", required=False)
    drop_dev = forms.BooleanField(label="Stop offering the present dev set", required=False)
    minutes = forms.IntegerField(label="Time for the program (minutes)", min_value=1, max_value=120)
    note = forms.CharField(required=False, max_length=2000, help_text="What changed and why.")
    ranks = forms.IntegerField(required=False, min_value=0)

    def __init__(self, base: Edition | None, draft: Draft | None, *args: Any) -> None:
        super().__init__(*args)
        base = base if base and base.program_file else None
        now: dict[str, Any] = {"minutes": DEFAULT_MINUTES, "metrics": []} | (base.settings if base else {})
        ranking = base.metrics[0].key if base else ""
        if draft:
            now |= draft.program_request
            now["metrics"] = now["metrics"] or draft.report.get("trial", {}).get("scores", [])
            ranking = draft.chosen_metric or ranking
            self.initial = {"note": draft.note, "drop_dev": draft.drop_dev, "drop_public": now.get("drop_public")}
            self.initial["drop_ingestion"] = now.get("drop_ingestion")
        metrics = self._in_drawn_order(now["metrics"])
        keys = [each["key"] for each in metrics]
        self.initial = {
            **self.initial,
            "minutes": now["minutes"],
            "ranks": keys.index(ranking) if ranking and ranking in keys else 0,
        }
        for part in PROGRAM_PARTS:
            if base or (draft and getattr(draft, f"{part}_file")):
                self.fields[part].help_text += " Leave it out to keep what is there."
            else:
                self.fields[part].required = part in _NEEDED
        if not (base and base.version.dev_digest):
            del self.fields["drop_dev"]
        if not (base and base.settings["public_files"]):
            del self.fields["drop_public"]
        if not (base and base.ingestion):
            del self.fields["drop_ingestion"]
        sent = sum(name.startswith("key-") for name in self.data)
        self.row_count = min(max(len(now["metrics"]) + SPARE_ROWS, len(keys), FEWEST_ROWS, sent), MOST_ROWS)
        for number, metric in enumerate([*metrics, *[declared("")] * MOST_ROWS][: self.row_count]):
            self._add_row(number, metric)

    def _drawn_key(self, number: int) -> str | None:
        return self.data.get(f"initial-key-{number}")

    def _in_drawn_order(self, metrics: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """In the order of the page that was sent, so that each edit goes to its metric even if the list has changed."""
        rest = {each["key"]: each for each in metrics}
        drawn = takewhile(lambda key: key is not None, map(self._drawn_key, range(MOST_ROWS)))
        return [*[rest.pop(key, declared("")) for key in drawn], *rest.values()]

    def _add_row(self, number: int, metric: dict[str, Any]) -> None:
        directions = [("higher", "Higher"), ("lower", "Lower")]
        row = {
            "key": forms.CharField(max_length=100, initial=metric["key"], required=False),
            "label": forms.CharField(max_length=100, initial=metric["label"], required=False),
            "direction": forms.ChoiceField(
                choices=directions, initial=directions[metric["lower_is_better"]][0], required=False
            ),
            "digits": forms.IntegerField(min_value=0, max_value=9, initial=metric["digits"], required=False),
            "percent": forms.BooleanField(initial=metric["percent"], required=False),
        }
        for name, field in row.items():
            field.widget.attrs |= {"aria-label": f"{name.capitalize()} of metric {number + 1}"}
            self.fields[f"{name}-{number}"] = field

    def rows(self) -> Iterator[list[forms.BoundField]]:
        return ([self[f"{name}-{number}"] for name in _COLUMNS] for number in range(self.row_count))

    def clean(self) -> dict[str, Any] | None:
        cleaned = super().clean()
        if not self.errors:
            data, seen = self.merged, set[str]()
            for number in range(self.row_count):
                key = data[name := f"key-{number}"]
                if key in seen - {""}:
                    self.add_error(name, "Another row has this key.")
                elif not key and name not in self.changed_data and self._drawn_key(number) and self._is_edited(number):
                    self.add_error(name, "This metric has been removed meanwhile. Open the page again.")
                elif not key and data[f"label-{number}"] and f"label-{number}" in self.changed_data:
                    self.add_error(name, "Give the key that the program writes.")
                seen.add(key)
            if any(seen) and not data.get(f"key-{data['ranks']}"):
                self.add_error("ranks", "Choose a metric to rank by, in a row that has a key.")
        return cleaned

    def _is_edited(self, number: int) -> bool:
        return any(f"{name}-{number}" in self.changed_data for name in _COLUMNS)

    def request(self) -> dict[str, Any]:
        """Fields of a `Draft`."""
        data = self.merged
        rows = ([data[f"{name}-{number}"] for name in _COLUMNS] for number in range(self.row_count))
        metrics = [
            declared(key, label, direction == "lower", 3 if digits is None else digits, percent)
            for key, label, direction, digits, percent in rows
            if key
        ]
        drops = {name: data.get(name) for name in ("drop_public", "drop_ingestion")}
        return {
            "program_request": {"metrics": metrics, "minutes": data["minutes"], **drops},
            "chosen_metric": data.get(f"key-{data['ranks']}", ""),
            "drop_dev": bool(data.get("drop_dev")),
            "note": data["note"],
        }
