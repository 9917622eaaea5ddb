"""What applying a spec changes, as plain data. Nothing here needs a site."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Plan:
    """`changes` are the lines that the log gets, each with `where`, `action` and `details`.

    `reports` are a draft's, for each new edition. `risks` say what would be lost or given away, under the keys by
    which to confirm that.
    """

    benchmark: str
    changes: list[dict[str, Any]] = field(default_factory=list)
    reports: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    risks: dict[str, str] = field(default_factory=dict)
    applied: bool = False

    @property
    def outline(self) -> set[tuple[str, str, str]]:
        """What changes, without the values: some of those are the present time."""
        return {
            (each["where"], each["action"], detail.partition(":")[0])
            for each in self.changes
            for detail in ("", *each["details"])
        }
