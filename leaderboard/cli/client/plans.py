"""A plan as text."""

from collections.abc import Iterator

from grading.problems import BadInput, error
from grading.terminal import tell
from leaderboard.cli.client.showing import Answer, plain, problems_in


def show_plan(plan: Answer) -> None:
    sections: dict[str, list[str]] = {}
    for change in plan["changes"]:
        lines = [change["action"], *(f"  {each}" for each in change["details"])]
        sections.setdefault(change["where"], []).extend(lines)
    for each in plan["reports"]:
        sections.setdefault(each["where"], []).extend(_report(each))
    if sections and not plan["applied"]:
        print("Nothing is changed yet. Applying it would log this:")
    for where, lines in sections.items():
        print("/".join(filter(None, [plan["benchmark"], where])), *(f"  {plain(line)}" for line in lines), sep="\n")
    for warning in plan["warnings"]:
        tell(f"warning: {plain(warning)}")
    for each in plan["reports"]:
        warnings = [*map(str, problems_in(each)), *(plain(one["message"]) for one in each["report"]["overlaps"])]
        for warning in warnings:
            if f"{each['where']}: {warning}" not in plan["risks"].values():
                tell(f"warning: {each['where']}: {warning}")


def conclude(plan: Answer, dry_run: bool) -> None:
    """Raises `BadInput` if the plan was not applied for want of --yes."""
    risks = list(map(plain, plan["risks"].values()))
    if not (plan["applied"] or dry_run):
        raise BadInput(
            map(error, [*risks, "Nothing was changed, since that cannot be taken back. To go on, add --yes."])
        )
    for risk in risks:
        tell(f"{'needs --yes' if dry_run else 'confirmed'}: {risk}")
    if not plan["changes"]:
        print(f"{plan['benchmark']} is up to date. No changes.")
    else:
        print("This was a dry run, and nothing was changed." if dry_run else f"{plan['benchmark']} is ready.")


def _report(told: Answer) -> Iterator[str]:
    report = told["report"]
    if told["changes"]:
        yield f"Test items: {told['changes']}."
    for item in report["relabelled"]:
        yield f"  {item['id']}: {' · '.join(item['earlier'])} → {' · '.join(item['label'])}"
    if not any(each["earlier"] for each in report["settings"]) and not told["changes"]:
        yield "; ".join(
            f"{each['name']}: {each['value']}" for each in report["settings"] if each["value"] not in ("no", "none")
        )
    if scores := report.get("trial", {}).get("scores"):
        yield "The example scores " + ", ".join(f"{each['label']} {each['text']}" for each in scores) + "."
