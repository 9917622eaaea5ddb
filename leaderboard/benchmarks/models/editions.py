from functools import cached_property, partial
from typing import Any

from django.db import models

from grading.judge.audit.audits import Audit, parse_audit
from grading.scorers import REPORTED, scorer_classes, stored_scorer
from grading.scorers.base import Cohort, Dimension, Metric, Scorer
from grading.scorers.program import ProgramScorer
from grading.statistics import Floats
from grading.statistics.marked import MARKED, SIMULATED
from leaderboard.benchmarks.datasets import load_items
from leaderboard.benchmarks.disclosure import Disclosure
from leaderboard.benchmarks.models.tracks import Track
from leaderboard.files.fields import StoredName


class DatasetVersion(models.Model):
    """Immutable. The digests address the items in storage."""

    class Origin(models.TextChoices):
        IMPORT = "import", "Imported"
        UPLOAD = "upload", "Uploaded"

    track = models.ForeignKey(Track, on_delete=models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    scorer_name = models.CharField(max_length=100)
    test_digest = StoredName(folder="datasets", max_length=64)
    test_size = models.PositiveIntegerField()
    questions_digest = models.CharField(max_length=64, help_text="Of the test items without their labels.")
    dev_digest = StoredName(folder="datasets", max_length=64, blank=True)
    dev_size = models.PositiveIntegerField(default=0)
    labels_public = models.BooleanField(default=False)
    questions_public = models.BooleanField(default=False)
    origin = models.CharField(max_length=10, choices=Origin)
    note = models.TextField(blank=True)
    changes = models.JSONField(default=dict, help_text="How many test items differ from the version it followed.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["track", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"version {self.number}"

    def asks_as(self, other: "DatasetVersion") -> bool:
        """Whether the two test sets differ at most in their labels. Sets with no items must be identical."""
        same_questions = bool(self.test_size) and self.questions_digest == other.questions_digest
        return same_questions or self.test_digest == other.test_digest

    @property
    def is_reported(self) -> bool:
        """It has no items: the board's scores were measured elsewhere."""
        return self.scorer_name == REPORTED


class Edition(models.Model):
    """All that can change a score. It is fixed, with two exceptions: the judge is pinned when it first loads, and
    people may mark answers until the track moves to another edition."""

    class State(models.TextChoices):
        PREPARING = "preparing"
        PUBLISHED = "published", "Published, now or earlier"
        DISCARDED = "discarded"

    track = models.ForeignKey(Track, on_delete=models.CASCADE, related_name="editions")
    number = models.PositiveIntegerField()
    version = models.ForeignKey(DatasetVersion, on_delete=models.RESTRICT, related_name="editions")
    settings = models.JSONField()
    scorer_signature = models.TextField()
    program_file = StoredName(max_length=200, blank=True, help_text="The organiser's scoring program, if it has one.")
    example_file = StoredName(max_length=200, blank=True, help_text="The submission that the program was tried on.")
    private_percent = models.PositiveSmallIntegerField(default=0)
    chosen_metric = models.CharField(max_length=200, blank=True, help_text="Blank where the task's own choice ranks.")
    sub_tracks = models.CharField(max_length=200, blank=True, help_text="The dimension whose slices are entered apart.")
    macro_average = models.CharField(max_length=200, blank=True, help_text="The dimension whose slices weigh equally.")
    # What the scorer declares, kept here so that pages need not open the dataset. The ranking metric is first.
    declared_metrics = models.JSONField()
    chosen_slices = models.JSONField(default=list, help_text="The columns that the organiser chose to slice by.")
    declared_cohorts = models.JSONField()
    declared_sub_tracks = models.JSONField(default=dict, help_text="By cohort, their names.")

    judge_signature = models.TextField(blank=True)
    judge_problem = models.TextField(blank=True)

    sample_size = models.PositiveIntegerField(default=0, help_text="How many questions people mark.")
    sample_counts = models.JSONField(default=dict, help_text="By cohort, how many of them are public and private.")
    marked_twice_percent = models.PositiveSmallIntegerField(default=10)
    ranks_by_marks = models.BooleanField(default=False)

    state = models.CharField(max_length=10, choices=State, default=State.PREPARING)
    published_at = models.DateTimeField(null=True)
    departures = models.PositiveIntegerField(default=0, help_text="How often an entry was taken off its board.")
    departed_at = models.DateTimeField(null=True)
    switch_when_ready = models.BooleanField(default=False)
    may_leave = models.PositiveIntegerField(null=True, help_text="The most entries that such a switch leaves behind.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["track", "number"], name="one_edition_per_number")]

    def __str__(self) -> str:
        return f"edition {self.number}"

    @cached_property
    def scorer(self) -> Scorer:
        return stored_scorer(self.version.scorer_name, self.settings)

    @property
    def is_reported(self) -> bool:
        return self.version.is_reported

    @property
    def dimensions(self) -> tuple[Dimension, ...]:
        """Empty if the ranking metric has no per-item scores, since slices are of that metric."""
        return self.scorer.dimensions_with(self.chosen_slices) if self.scored_by_item(self.metrics[0]) else ()

    @property
    def divided_by(self) -> str:
        """The key of the dimension that gives the sub-tracks, the macro average or both."""
        return self.sub_tracks or self.macro_average

    @property
    def division_label(self) -> str:
        return next((each.label for each in self.dimensions if each.key == self.divided_by), "")

    def sub_tracks_of(self, cohort: str = "") -> list[str]:
        """With no cohort named, the sub-tracks of all cohorts."""
        declared = self.declared_sub_tracks
        return declared.get(cohort, []) if cohort else sorted({name for names in declared.values() for name in names})

    def shown_sub_tracks(self, cohort: str = "") -> list[str]:
        return self.sub_tracks_of(cohort) if self.sub_tracks and self.disclosure.sub_tracks else []

    def scored_by_item(self, metric: Metric) -> bool:
        """False for a bare total, as of a scoring program, which has no interval, test or slices."""
        if self.is_reported:
            return False
        return not self.program_file or metric.key in ProgramScorer(self.settings).itemised

    @property
    def ingestion(self) -> dict[str, Any]:
        """Empty unless the organiser's ingestion program runs the bundles. See `ProgramScorer`."""
        return ProgramScorer(self.settings).ingestion if self.program_file else {}

    @property
    def hides_runs(self) -> bool:
        """Whether a run on the test set is given anything that participants cannot have."""
        return self.disclosure.questions_hidden or not self.ingestion.get("input_public", True)

    @property
    def signature(self) -> str:
        macro = self.macro_average and f"macro:{self.macro_average}"
        return "|".join(filter(None, [self.scorer_signature, self.judge_signature, macro]))

    @property
    def disclosure(self) -> Disclosure:
        return Disclosure.of(self.track, self.version).with_sub_tracks(self.track, self.sub_tracks)

    @property
    def late_for(self) -> Track | None:
        return self.track.phase_missed(self.version)

    @cached_property
    def metrics(self) -> tuple[Metric, ...]:
        """Scores and notes alike. A formula cannot be stored, so it is asked of the scorer when it is used."""
        return tuple(
            Metric(**each | {"formula": partial(self._pooled, each["key"]) if each.get("formula") else None})
            for each in self.declared_metrics
        )

    def _pooled(self, key: str, sums: Floats) -> Any:
        return self._formulas[key](sums)

    @cached_property
    def _formulas(self) -> dict[str, Any]:
        return {each.key: each.formula for each in self.scorer.metrics(load_items(self.version.test_digest))}

    @cached_property
    def score_metrics(self) -> tuple[Metric, ...]:
        return tuple(metric for metric in self.metrics if metric.kind != "note")

    @property
    def shown_scores(self) -> tuple[Metric, ...]:
        """The scorer's metrics, and the marked score if people mark this edition."""
        own, place = self.score_metrics, 0 if self.ranks_by_marks else 1
        return (*own[:place], self.marked_metric, *own[place:]) if self.sample_size else own

    @property
    def marked_metric(self) -> Metric:
        return SIMULATED if self.track.benchmark.is_sample else MARKED

    @property
    def can_be_marked(self) -> bool:
        """People can mark whatever a judge could be asked."""
        return scorer_classes().get(self.version.scorer_name, Scorer).judge_cases is not Scorer.judge_cases

    @property
    def in_percent(self) -> bool:
        return all(metric.in_percent for metric in self.score_metrics)

    @cached_property
    def cohorts(self) -> tuple[Cohort, ...]:
        return tuple(Cohort(each["key"], each["label"], tuple(each["aliases"])) for each in self.declared_cohorts)

    @property
    def judged_metric(self) -> Metric | None:
        return next((metric for metric in self.metrics if metric.judged), None)

    @property
    def cohort_keys(self) -> list[str]:
        """One for each board. A track without cohorts has one board, whose key is empty."""
        return [cohort.key for cohort in self.cohorts] or [""]

    @property
    def awaits_judge(self) -> bool:
        return self.judged_metric is not None and not self.judge_signature

    @property
    def ranking_awaits_judge(self) -> bool:
        return not self.ranks_by_marks and self.ranked_by != self.metrics[0]

    @property
    def judge_audits(self) -> list["JudgeAudit"]:
        """The track's audits of the very weights that judge this edition."""
        return list(self.track.judge_audits.filter(signature=self.judge_signature)) if self.judge_signature else []

    @property
    def ranked_by(self) -> Metric:
        return self.marked_metric if self.ranks_by_marks else self.automatic_metric

    @property
    def automatic_metric(self) -> Metric:
        """What ranks, unless people's marks do."""
        usable = (metric for metric in self.score_metrics if not (metric.judged and self.awaits_judge))
        return next(usable, self.metrics[0])


class JudgeAudit(models.Model):
    """How well a judge agrees with labelled answers. A board links to it only while that judge scores it."""

    track = models.ForeignKey(Track, on_delete=models.CASCADE, related_name="judge_audits")
    signature = models.TextField()
    text = models.TextField(help_text="The audit's JSON.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"audit of {self.signature}"

    @cached_property
    def findings(self) -> Audit:
        return parse_audit(self.text)
