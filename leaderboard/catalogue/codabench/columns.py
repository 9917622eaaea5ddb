"""A competition's leaderboard and fact sheet."""

from typing import Any

from django.utils.text import slugify

from grading.problems import BadInput
from grading.reading.report import examples, quote
from grading.scorers.program import COMPUTATIONS
from grading.scorers.program.scores import in_order
from leaderboard.benchmarks.entry_fields import definitions
from leaderboard.catalogue.codabench.bundle import Bundle
from leaderboard.catalogue.codabench.keys import Keys, by_index

MOST_COLUMNS = 200
_RULES: dict[str, dict[str, Any]] = {
    "Add": {"listing": "picked", "picks": 1},
    "Add_And_Delete": {"listing": "picked", "picks": 1},
    "Add_And_Delete_Multiple": {"listing": "picked", "picks": 100},
    "Force_Last": {"listing": "last"},
    "Force_Latest_Multiple": {"listing": "all"},
    "Force_Best": {"listing": "best"},
}
_TYPES = {"text": "text", "checkbox": "boolean", "select": "choice"}


def listing_of(bundle: Bundle, board: Keys) -> dict[str, Any]:
    if (rule := board.text("submission_rule", "Add")) not in _RULES:
        raise board.fault("submission_rule", f"{quote(rule)} is not one of {', '.join(_RULES)}.")
    if _RULES[rule]["listing"] == "picked":
        bundle.notes.append(
            f"Under the rule {rule}, each team picks what is ranked, and may change that until the close."
        )
    return _RULES[rule]


def metrics_of(bundle: Bundle, board: Keys) -> dict[str, Any]:
    """Keys of benchmark.toml."""
    columns = by_index(board.parts("columns", MOST_COLUMNS, required=True), required=False)
    keys = {index: column.text("key") for index, column in columns.items()}
    if len(set(keys.values())) < len(keys):
        raise board.fault("columns", "Two columns have the same key.")
    metrics = [_metric(bundle, column) for column in columns.values()]
    hidden = [keys[index] for index, column in columns.items() if column.flag("hidden")]
    if not (shown := [each for each in metrics if each["key"] not in hidden]):
        raise board.fault("columns", "Every column is hidden, so nothing could rank.")
    if (primary := board.number("primary_index", min(keys))) not in keys:
        raise board.fault("primary_index", f"No column has the index {primary}.")
    if (ranking := keys[primary]) in hidden:
        bundle.notes.append(f"{quote(ranking)} is hidden and cannot rank, so {quote(shown[0]['key'])} does.")
        ranking = shown[0]["key"]
    if hidden:
        bundle.notes.append(f"Only organisers see the hidden columns, on each entry's page: {examples(hidden)}.")
    computed = {keys[index]: _formula(column, keys) for index, column in columns.items() if "computation" in column}
    in_order(computed)
    found = {"rank_by": ranking, "metrics": shown, "computed": computed, "hidden_scores": hidden}
    return {key: value for key, value in found.items() if value}


def _metric(bundle: Bundle, column: Keys) -> dict[str, Any]:
    if (sorting := column.text("sorting", "desc").lower()) not in ("asc", "desc"):
        raise column.fault("sorting", f"{quote(sorting)} must be asc or desc.")
    if (digits := column.number("precision", 2)) > 9:
        bundle.notes.append(f"{column.where('precision')}: at most 9 digits are shown.")
    label = column.line("title", 100, column.text("key"))
    return {"key": column.text("key"), "label": label, "lower_is_better": sorting == "asc", "digits": min(digits, 9)}


def _formula(column: Keys, keys: dict[int, str]) -> dict[str, list[str]]:
    if (name := column.text("computation")) not in COMPUTATIONS:
        raise column.fault("computation", f"{quote(name)} is not one of {', '.join(COMPUTATIONS)}.")
    if odd := set(indexes := column.numbers("computation_indexes")) - keys.keys():
        raise column.fault("computation_indexes", f"No column has the index {min(odd)}.")
    return {name: [keys[index] for index in dict.fromkeys(indexes)]}


def entry_fields_of(bundle: Bundle, sheet: Keys) -> list[dict[str, Any]]:
    fields: list[dict[str, Any]] = []
    for name in sheet:
        question = sheet.part(name)
        key = slugify(question.text("key", name))
        field: dict[str, Any] = {"key": (key if key[:1].isalpha() else f"field_{key}")[:40]}
        field |= {"label": question.line("title", 60, name), "required": question.flag("is_required")}
        field |= {"help": question.line("title", 300, name)} if field["label"].endswith("…") else {}
        field["type"] = _TYPES.get(kind := question.text("type", "text"), kind)
        selection, public = question.take("selection", []), question.flag("is_on_leaderboard")
        if field["type"] == "choice" and isinstance(selection, list):
            field["choices"] = [str(each) for each in selection if str(each).strip()]
        try:
            definitions([*fields, field])
        except BadInput as bad:
            bundle.left_out.append(f"{question.place}: {bad.problems[0].message}")
            continue
        fields.append(field)
        if not public:
            bundle.notes.append(f"Answers to {quote(field['label'])} were off the leaderboard, and are public here.")
    return fields
