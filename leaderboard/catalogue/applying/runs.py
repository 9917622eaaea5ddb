"""One pass over a spec, which gathers its plan as the changes are made."""

from collections.abc import Callable, Collection, Mapping
from difflib import SequenceMatcher

from django.db.models import Max

from grading.reading.report import counted
from leaderboard.accounts.models import User
from leaderboard.benchmarks.models import Benchmark
from leaderboard.benchmarks.safeguards import Unconfirmed
from leaderboard.catalogue.plans import Plan
from leaderboard.catalogue.specs import BenchmarkSpec

_LONGEST_VALUE = 100


class Run:
    def __init__(self, spec: BenchmarkSpec, actor: User | None, benchmark: Benchmark, is_new: bool) -> None:
        self.spec, self.actor, self.benchmark, self.is_new = spec, actor, benchmark, is_new
        self.plan = Plan(spec.slug)
        self._first_with: dict[tuple[str, ...], str] = {}
        self._noted = benchmark.events.aggregate(last=Max("pk", default=0))["last"]

    def note(self, where: str = "", most: int | None = None) -> None:
        """Add to the plan what has been logged since the last call, or the first `most` lines of that."""
        events = list(self.benchmark.events.filter(pk__gt=self._noted).order_by("pk"))
        self._noted = events[-1].pk if events else self._noted
        for event in events[:most]:
            details = [_detail(name, *values) for name, values in event.changes.items()]
            # Tracks that share their defaults would otherwise repeat the same rules dozens of times.
            if len(details) > 1 and (first := self._first_with.setdefault(tuple(details), where)) != where:
                details = [f"as for {first or self.spec.slug}"]
            self.plan.changes.append({"where": where, "action": event.action, "details": details})

    def risk(self, where: str, risks: Mapping[str, str]) -> None:
        for key, text in risks.items():
            self.plan.risks.setdefault(f"{where}:{key}", f"{where}: {text}")

    def confirming(self, where: str, change: Callable[[Collection[str]], None]) -> None:
        """Make a change whatever it gives away, and put that among the risks."""
        try:
            change(())
        except Unconfirmed as unconfirmed:
            self.risk(where, unconfirmed.disclosures)
            change(unconfirmed.disclosures)


def _detail(name: str, before: str, after: str) -> str:
    if max(len(before), len(after)) <= _LONGEST_VALUE and "\n" not in before + after:
        return f"{name}: {before} → {after or 'none'}" if before else f"{name}: {after or 'none'}"
    old, new = before.splitlines(), after.splitlines()
    kept = sum(block.size for block in SequenceMatcher(None, old, new).get_matching_blocks())
    return f"{name}: {counted(len(new) - kept, 'line')} added, {len(old) - kept:,} removed"
