"""Reading an organiser's test and dev files."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from django.conf import settings

from grading.collector import collector_paused
from grading.datasets import Dataset
from grading.problems import BadInput, Problem, warning
from grading.reading.fields import Fields, Reading, Undecided
from grading.reading.items import in_a_form
from grading.reading.report import quote
from grading.scorers.base import Scorer
from grading.scorers.files import dataset_in
from leaderboard.revising.places import placed


@dataclass
class Reader:
    """Gathers the problems of both files, so that one upload finds them all."""

    scorer: Scorer
    problems: list[Problem] = field(default_factory=list)
    readings: dict[str, Reading] = field(default_factory=dict)
    paths: list[str] = field(default_factory=list)
    reworded: Callable[[str], str] = in_a_form

    def told(self) -> dict[str, Any]:
        """For the report: how each file was read, and the `paths` to suggest to an organiser who chooses fields."""
        return {"readings": [(what, asdict(each)) for what, each in self.readings.items()], "paths": self.paths}

    @collector_paused()
    def read(self, path: Path, what: str, fields: Fields = ()) -> Dataset | None:
        dataset = None
        try:
            read = dataset_in(self.scorer, path, fields, settings.LIMITS)
            dataset, found, self.readings[what] = read.dataset, read.warnings, read.reading
            self.paths += read.reading.left_out
        except BadInput as bad:
            found = bad.problems
            self.paths += [each.path for each in bad.candidates] if isinstance(bad, Undecided) else []
        self.problems += placed(what, (replace(each, message=self.reworded(each.message)) for each in found))
        return dataset

    def read_noting_rest(self, path: Path, what: str, fields: Fields) -> Dataset | None:
        """`read`, with a warning if the file has fields that nothing uses."""
        dataset = self.read(path, what, fields)
        if left_out := dataset and self.readings[what].left_out:
            self.problems.append(warning(f"These fields are left out: {', '.join(map(quote, left_out))}.", what))
        return dataset
