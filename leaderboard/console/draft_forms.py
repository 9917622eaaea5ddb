"""The forms that begin a draft: an upload, a change of scoring, and a corrected label."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django import forms
from django.conf import settings

from grading.datasets import Item
from grading.hub_datasets import HubAddress
from grading.problems import BadInput
from grading.scorers import scorer_classes
from grading.scorers.base import Option, Scorer
from grading.scorers.program import ProgramScorer
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.revising.judge_names import checked_options, shown_options
from leaderboard.revising.sources import sources_of
from leaderboard.web.editing import SavesChanges

_ROLES = ("id", "question", "context", "choices", "answer", "cluster")
_OPENNESS = ("labels_public", "questions_public")
_DIVISIONS = ("sub_tracks", "macro_average")


def _note_field() -> forms.CharField:
    return forms.CharField(required=False, max_length=2000, help_text="What changed and why, for the list of versions.")


class ScoringForm(SavesChanges, forms.Form):
    """Starts from the settings of `base`, and offers the options of its scorer."""

    chosen_metric = forms.ChoiceField(
        label="Rank by", required=False, help_text="It also decides the slices, the comparisons and the final ranking."
    )
    sub_tracks = forms.ChoiceField(
        label="Sub-tracks",
        required=False,
        help_text="Each slice gets a board, with scores while the track is open. A team may enter only some.",
    )
    macro_average = forms.ChoiceField(
        label="Macro average", required=False, help_text="In the overall scores, each slice weighs the same."
    )
    private_percent = forms.IntegerField(
        label="Private share (%)",
        required=False,
        min_value=0,
        max_value=99,
        help_text="Scores on this share of the test set stay hidden, and decide the final ranking. 0 for none.",
    )
    labels_public = forms.BooleanField(
        label="The test labels are public",
        required=False,
        help_text="The board then says so, and shows every slice. Tick it only if anyone can get the labels.",
    )
    questions_public = forms.BooleanField(
        label="The test questions are public",
        required=False,
        help_text="Anyone may download them. Otherwise only teams that may upload prediction files can.",
    )

    def __init__(self, track: Track, base: Edition | None, *args: Any) -> None:
        super().__init__(*args)
        self.track, self.base = track, base
        if base:
            version = base.version
            self.initial = {
                "scorer": version.scorer_name,
                "private_percent": base.private_percent,
                "chosen_metric": base.chosen_metric,
                **{name: getattr(base, name) for name in _DIVISIONS},
                "labels_public": version.labels_public,
                "questions_public": version.questions_public,
                **{f"{version.scorer_name}-{key}": value for key, value in shown_options(base.scorer).items()},
            }
        if base and len(base.score_metrics) > 1 and "chosen_metric" in self.fields:
            own = "The task's own choice" + ("" if base.chosen_metric else f" ({base.metrics[0].label})")
            choices = [("", own), *((each.key, each.label) for each in base.score_metrics)]
            self.fields["chosen_metric"].choices = choices  # type: ignore[attr-defined]
        else:
            self.fields.pop("chosen_metric", None)
        slices = [(each.key, f"By {each.label.lower()}") for each in base.dimensions] if base else []
        for name in self.fields.keys() & _DIVISIONS:
            self.fields[name].choices = [("", "None"), *slices]  # type: ignore[attr-defined]
            if not slices:
                del self.fields[name]
        for scorer in self.scorers():
            self.fields |= {f"{scorer.name}-{option.key}": _option_field(option) for option in scorer.options}

    def scorers(self) -> list[type[Scorer]]:
        return [type(self.base.scorer)] if self.base else []

    def tasks(self) -> Iterator[tuple[type[Scorer], list[forms.BoundField]]]:
        """Each scorer with the fields of its options."""
        for scorer in self.scorers():
            yield scorer, [self[f"{scorer.name}-{option.key}"] for option in scorer.options]

    def request(self) -> dict[str, Any]:
        """Fields of a `Draft`. Raises `BadInput`."""
        data = {name: value for name, value in self.merged.items() if value is not None}
        scorer = scorer_classes()[self.cleaned_data["scorer"]] if "scorer" in self.fields else self.scorers()[0]
        typed = {option.key: data[f"{scorer.name}-{option.key}"] for option in scorer.options}
        asked = {
            "scorer_name": scorer.name,
            "options": checked_options(self.track, scorer.name, typed),
            "private_percent": data.get("private_percent", 0),
            **{name: data[name] for name in (*_OPENNESS, "note", "drop_dev") if name in data},
        }
        asked |= {name: self.edits.get(name) for name in ("chosen_metric", *_DIVISIONS)}
        return asked | dict.fromkeys(self._left_alone(scorer))

    def _left_alone(self, scorer: type[Scorer]) -> Iterator[str]:
        """The settings that were not edited. The draft leaves them null, so it undoes nothing that others save."""
        if self.base is None:
            return
        new_set = self.cleaned_data.get("test") or self.cleaned_data.get("hub_test")
        yield from {"private_percent", *(() if new_set else _OPENNESS)}.difference(self.changed_data)
        options = {f"{scorer.name}-{option.key}" for option in scorer.options}
        if not new_set and scorer.name == self.base.version.scorer_name and options.isdisjoint(self.changed_data):
            yield "options"


def _option_field(option: Option) -> forms.Field:
    common: dict[str, Any] = {"label": option.label, "initial": option.default, "help_text": option.help}
    if isinstance(option.default, bool):
        return forms.BooleanField(required=False, **common)
    return forms.CharField(required=False, max_length=200, **common)


def _offered_tasks() -> list[type[Scorer]]:
    """All but the scoring program, which has a form of its own."""
    return [each for each in scorer_classes().values() if not issubclass(each, ProgramScorer)]


class UploadForm(ScoringForm):
    chosen_metric = sub_tracks = macro_average = None  # type: ignore[assignment]
    scorer = forms.ChoiceField(
        label="Task",
        choices=lambda: [("", "Choose one"), *((each.name, each.title) for each in _offered_tasks())],
        help_text="Look at its formats and options on this page too. A judge, or none, is chosen there.",
    )
    test = forms.FileField(label="Test set, with its labels", required=False, allow_empty_file=True)
    dev = forms.FileField(
        label="Dev set", required=False, allow_empty_file=True, help_text="Optional. It is public, labels and all."
    )
    hub_test = forms.CharField(
        label="Or a test set on the Hugging Face hub",
        required=False,
        max_length=300,
        help_text="owner/name, and perhaps @revision and /folder or /file. It is pinned to a commit.",
    )
    hub_dev = forms.CharField(label="Or a dev set on the hub", required=False, max_length=300)
    drop_dev = forms.BooleanField(label="Stop offering the present dev set", required=False)
    same_fields = forms.BooleanField(label="Read the same fields as last time", required=False, initial=True)
    note = _note_field()

    def __init__(self, track: Track, base: Edition | None, *args: Any) -> None:
        super().__init__(track, base, *args)
        # A new test set must not inherit the openness of the one that it replaces.
        self.initial = {**self.initial, **dict.fromkeys(_OPENNESS, False)}
        if base:
            self.fields["test"].help_text = "Leave it out to keep the present one, as public or hidden as it is."
            self.fields["dev"].help_text += " Leave it out to keep the present one."
        if not (base and base.version.dev_digest):
            del self.fields["drop_dev"]
        self.last_fields = next((list(each.fields) for each in sources_of(track)), [])
        self.fields["same_fields"].help_text = f"{', '.join(self.last_fields)}. Untick it if the columns have changed."
        if not self.last_fields:
            del self.fields["same_fields"]
        if not settings.HUB_MODELS:
            del self.fields["hub_test"], self.fields["hub_dev"]

    def scorers(self) -> list[type[Scorer]]:
        return _offered_tasks()

    def request(self) -> dict[str, Any]:
        data = self.cleaned_data
        named = {
            f"hub_{part}": str(HubAddress.of(name)) for part in ("test", "dev") if (name := data.get(f"hub_{part}"))
        }
        if any(data[name.removeprefix("hub_")] for name in named):
            raise BadInput("Give each set as a file or by its name on the hub, and not both.")
        asked = super().request() | named
        if data.get("same_fields") and data["scorer"] == self.initial.get("scorer"):
            asked["chosen_fields"] = self.last_fields
        if not (data["test"] or "hub_test" in named):
            asked |= dict.fromkeys(_OPENNESS)
        return asked


class FieldsForm(forms.Form):
    """Which field of a draft's files plays which role."""

    def __init__(self, chosen: Sequence[str], data: Mapping[str, Any] | None = None) -> None:
        super().__init__(data)
        pairs = [each.partition("=")[::2] for each in chosen]
        slices = [path for role, path in pairs if role == "slice"]
        initial = {role: dict(pairs).get(role, "") for role in _ROLES}
        initial |= {f"slice-{number}": path for number, path in enumerate([*slices, "", ""], 1)}
        for name, path in initial.items():
            label, widget = name.replace("-", " ").capitalize(), forms.TextInput({"list": "paths"})
            self.fields[name] = forms.CharField(
                label=label, initial=path, required=False, max_length=200, widget=widget
            )

    def chosen(self) -> list[str]:
        return [f"{name.partition('-')[0]}={path}" for name, path in self.cleaned_data.items() if path]


class LabelForm(SavesChanges, forms.Form):
    """A field for each text of an item's label. A list gets one more, for a new reference."""

    def __init__(self, item: Item, data: Mapping[str, Any] | None) -> None:
        super().__init__(data)
        # A typed number is read as one from a file would be.
        shown = {key: str(value) if type(value) in (int, float) else value for key, value in item.label.items()}
        self.label = {key: value for key, value in shown.items() if _is_text(value)}
        for key, value in self.label.items():
            if isinstance(value, str):
                self.fields[f"label-{key}"] = forms.CharField(label=key.capitalize(), initial=value)
                continue
            for number, text in enumerate(self._slots(key, value), 1):
                self.fields[f"label-{key}-{number}"] = forms.CharField(
                    label=f"{key.capitalize()}: {number if number <= len(value) else 'add one'}",
                    initial=text,
                    required=False,
                    widget=forms.Textarea({"rows": 1 + min(len(text) // 60, 5)}),
                )
        self.fields["note"] = _note_field()

    def changes(self) -> dict[str, Any]:
        """The label's fields that now differ. A reference that was emptied is left out."""
        typed = {key: self._typed(key, value) for key, value in self.label.items()}
        return {key: value for key, value in typed.items() if value != self.label[key]}

    def _slots(self, key: str, texts: list[str]) -> list[str]:
        """The page that sends the form may have been drawn when the list was longer."""
        sent = sum(name.startswith(f"label-{key}-") for name in self.data)
        return [*texts, *[""] * max(sent - len(texts), 1)]

    def _typed(self, key: str, value: str | list[str]) -> str | list[str]:
        if isinstance(value, str):
            return self._text(f"label-{key}", value)
        texts = (self._text(f"label-{key}-{number}", old) for number, old in enumerate(self._slots(key, value), 1))
        return list(filter(None, texts))

    def _text(self, name: str, old: str) -> str:
        """Browsers rewrite line ends and Django strips spaces, which must not count as an edit."""
        text: str = self.cleaned_data[name].replace("\r\n", "\n")
        return old if name not in self.changed_data or text == "\n".join(old.strip().splitlines()) else text


def _is_text(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(each, str) for each in value))
