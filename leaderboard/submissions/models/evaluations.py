from django.db import models

from leaderboard.benchmarks.models import Edition
from leaderboard.files.fields import StoredName
from leaderboard.queue.models import Job
from leaderboard.submissions.models.entries import Submission


class Evaluation(Job):
    """One submission graded in one edition. Totals map a metric's key to its `value`, `low` and `high`."""

    submission = models.ForeignKey(Submission, on_delete=models.CASCADE, related_name="evaluations")
    edition = models.ForeignKey(Edition, on_delete=models.CASCADE, related_name="evaluations")

    scores = models.JSONField(default=dict, help_text="Totals on the public share, which is usually every item.")
    private_scores = models.JSONField(default=dict)
    notes = models.JSONField(default=dict, help_text="The mean of each note, such as the length of an answer.")
    entered = models.JSONField(default=list, help_text="Its sub-tracks. Unless that is all, it has no totals above.")
    answered = models.PositiveIntegerField(null=True)
    total = models.PositiveIntegerField(null=True)
    items_file = StoredName(max_length=200, blank=True)
    answers_file = StoredName(may_be_gone=True, max_length=200, blank=True)
    reading = models.JSONField(default=dict, help_text="Which fields were read, or which could have been meant.")
    equals_references = models.BooleanField(default=False)
    answers_digest = models.CharField(max_length=64, blank=True, help_text="Equal for identical predictions.")
    reached_hidden = models.BooleanField(
        default=False, help_text="It has met the test set, so it uses quota unless it fails by the site's fault."
    )

    loaded_with = ("submission", "edition__version")

    class Meta(Job.Meta):
        constraints = [models.UniqueConstraint(fields=["edition", "submission"], name="one_evaluation_per_edition")]

    def __str__(self) -> str:
        return f"submission {self.submission_id}"

    @property
    def not_entered(self) -> list[str]:
        """Empty until it is graded."""
        every = self.edition.sub_tracks_of(self.submission.cohort) if self.entered else []
        return [name for name in every if name not in self.entered]

    @property
    def same_sender(self) -> models.Q:
        return models.Q(submission__team=self.submission.team_id)


UNGRADED = models.Q(scores={}, entered=[])
"""An evaluation with no scores, overall or in any sub-track."""
PARTIAL = models.Q(scores={}) & ~models.Q(entered=[])
"""One with scores in some sub-tracks only."""


class SubTrackTotal(models.Model):
    """An evaluation's totals in one sub-track that it has entered."""

    evaluation = models.ForeignKey(Evaluation, on_delete=models.CASCADE, related_name="sub_tracks")
    name = models.TextField()
    scores = models.JSONField()
    private_scores = models.JSONField()
    notes = models.JSONField()

    def __str__(self) -> str:
        return self.name


class SliceTotal(models.Model):
    """The first metric on one slice of the public share, such as one language."""

    evaluation = models.ForeignKey(Evaluation, on_delete=models.CASCADE, related_name="slices")
    dimension = models.CharField(max_length=100)
    name = models.TextField()
    value = models.FloatField()
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    items = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.dimension} {self.name}"
