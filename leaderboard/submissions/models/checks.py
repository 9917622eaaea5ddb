"""A file that is read, or scored on the dev set, without being submitted."""

from django.db import models
from django.urls import reverse
from django.utils.text import get_text_list

from leaderboard.accounts.models import User
from leaderboard.benchmarks.models import Edition
from leaderboard.files.fields import StoredName
from leaderboard.queue.models import Fault, Job, State


class Check(Job):
    """It is saved only if a worker has to do it. One that is answered within its request leaves nothing behind."""

    class Against(models.TextChoices):
        TEST = "test", "the test set"
        DEV = "dev", "the dev set"

    user = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="checks")
    edition = models.ForeignKey(Edition, on_delete=models.CASCADE, related_name="checks")
    against = models.CharField(max_length=4, choices=Against)
    wants_scores = models.BooleanField(default=False)
    cohort = models.CharField(max_length=100, blank=True)
    file = StoredName(may_be_gone=True, max_length=200, blank=True)
    filename = models.CharField(max_length=255, blank=True)
    chosen_fields = models.JSONField(default=list)

    reading = models.JSONField(default=dict)
    is_bundle = models.BooleanField(default=False)
    entered = models.JSONField(default=list, help_text="The sub-tracks in which it has answers.")
    answered = models.PositiveIntegerField(null=True)
    total = models.PositiveIntegerField()
    scores = models.JSONField(default=dict)

    class Meta(Job.Meta):
        constraints = [
            models.CheckConstraint(
                condition=models.Q(wants_scores=False) | models.Q(against="dev"), name="checks_score_only_dev_sets"
            )
        ]

    def __str__(self) -> str:
        return f"check {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("check-result", args=[self.pk])

    @property
    def same_sender(self) -> models.Q:
        return models.Q(user=self.user_id)

    @property
    def ok(self) -> bool | None:
        return None if self.is_pending else self.state == State.SCORED

    @property
    def digest(self) -> str:
        version = self.edition.version
        return version.dev_digest if self.against == self.Against.DEV else version.test_digest

    @property
    def summary(self) -> str:
        if self.is_pending:
            return "The file is with a worker."
        if self.fault == Fault.SITE:
            return "The site could not finish this check, which says nothing of the file. Try again."
        if not self.ok:
            return "The file cannot be used as it is. No quota was used."
        if self.is_bundle:
            return (
                "This is a model bundle, and nothing is wrong that shows without unpacking it. It was not run: "
                "the command proctor bundle run does that on your own machine. No quota was used."
            )
        if self.edition.program_file:
            done = "scored it on the dev set" if self.wants_scores else "was not run, so only names were checked"
            later = " It finds which sub-tracks are entered when it grades an entry." * bool(self.edition.sub_tracks)
            return f"The file can be opened. The organisers' scoring program {done}.{later} No quota was used."
        counts = f"{self.answered:,} of the {self.total:,} questions of {self.get_against_display()}"
        return f"The file can be read, and answers {counts}{self._entering}. No quota was used."

    @property
    def _entering(self) -> str:
        if not (names := [name for name in self.entered if name]):
            return ""
        if set(names).issuperset(self.edition.sub_tracks_of(self.cohort)):
            return ". It enters every sub-track"
        if self.against == self.Against.DEV:
            return f" in {get_text_list(names, 'and')}"
        return f" in {get_text_list(names, 'and')}. It enters no other sub-track, and gets no overall score or rank"
