"""Two editions' settings side by side, in words for a page or the audit log."""

from dataclasses import dataclass

from grading.reading.report import counted
from leaderboard.benchmarks.models import Edition
from leaderboard.revising.judge_names import shown_options


@dataclass(frozen=True)
class Setting:
    """`earlier` is empty unless it differs."""

    name: str
    value: str
    earlier: str


def compare_settings(before: Edition | None, after: Edition) -> list[Setting]:
    old = _settings(before) if before else {}
    return [
        Setting(name, value, old[name] if old.get(name, value) != value else "")
        for name, value in _settings(after).items()
    ]


def _settings(edition: Edition) -> dict[str, str]:
    version, scorer = edition.version, edition.scorer
    if edition.is_reported:
        return {"Task": scorer.title, "Measured on": edition.settings["test_set"], "Metrics": _metrics(edition)}
    options = shown_options(scorer)
    return {
        "Task": scorer.title,
        "Test items": _count(version.test_size),
        "Dev items": _count(version.dev_size) if version.dev_digest else "none",
        "Labels public": _word(version.labels_public),
        "Questions public": _word(version.questions_public),
        "Private share": f"{edition.private_percent}%" if edition.private_percent else "none",
        **{option.label: _word(options[option.key]) for option in scorer.options},
        **(_of_program(edition) if edition.program_file else {}),
        "Ranked by": edition.metrics[0].label,
        **_of_division(edition),
        "Signature": edition.scorer_signature,
    }


def _of_division(edition: Edition) -> dict[str, str]:
    labels = {each.key: f"by {each.label.lower()}" for each in edition.dimensions}
    chosen = {"Sub-tracks": edition.sub_tracks, "Macro average": edition.macro_average}
    return {name: labels.get(key, "none") for name, key in chosen.items()} if labels else {}


def _of_program(edition: Edition) -> dict[str, str]:
    return {"Metrics": _metrics(edition), "Time for the program": f"{edition.settings['minutes']} min"}


def _metrics(edition: Edition) -> str:
    return ", ".join(
        f"{each.label} ({'lower' if each.lower_is_better else 'higher'} is better, "
        f"{'percent, ' * each.in_percent}{counted(each.digits, 'digit')})"
        for each in edition.metrics
    )


def _count(items: int) -> str:
    return f"{items:,}" if items else "not counted"


def _word(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value) or "none"
