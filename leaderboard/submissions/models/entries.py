import uuid

from django.db import models
from django.urls import reverse
from django.utils import timezone

from leaderboard.accounts.models import Team, User
from leaderboard.benchmarks.entry_fields import answers_in, plain
from leaderboard.benchmarks.models import DatasetVersion, Track
from leaderboard.benchmarks.models.tracks import WEB_ADDRESS
from leaderboard.files.fields import StoredName


class System(models.Model):
    """What a team declared of its model. Entries that declare the same share a row, so the site never edits one."""

    team = models.ForeignKey(Team, on_delete=models.CASCADE, related_name="systems")
    name = models.CharField("system name", max_length=100)
    organisation = models.CharField(max_length=100, blank=True)
    ensemble = models.BooleanField("an ensemble, not a single model", default=False)
    paper_url = models.URLField("paper", max_length=500, blank=True, validators=[WEB_ADDRESS])
    code_url = models.URLField("code", max_length=500, blank=True, validators=[WEB_ADDRESS])
    training_data = models.TextField(blank=True, max_length=2000)
    field_values = models.JSONField(default=dict, blank=True, help_text="Answers to a track's entry fields, by key.")

    def __str__(self) -> str:
        return self.name


class Submission(models.Model):
    """One system's entry in one track. Grading never changes it."""

    class Kind(models.TextChoices):
        PREDICTIONS = "predictions", "Predictions uploaded"
        BUNDLE = "bundle", "Model run here"
        API = "api", "Run through an API"
        REPORTED = "reported", "Scores reported"

    class Visibility(models.TextChoices):
        NAMED = "named", "On the board, with its name"
        ANONYMOUS = "anonymous", "On the board, anonymously"
        PRIVATE = "private", "Private to the team"

    class Standing(models.TextChoices):
        ACCEPTED = "accepted"
        IN_REVIEW = "in_review", "Awaiting review"
        HIDDEN = "hidden"
        DISQUALIFIED = "disqualified"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    track = models.ForeignKey(Track, on_delete=models.CASCADE, related_name="submissions")
    version = models.ForeignKey(
        DatasetVersion,
        on_delete=models.RESTRICT,
        related_name="submissions",
        help_text="The questions that it was made for.",
    )
    system = models.ForeignKey(System, on_delete=models.RESTRICT, related_name="submissions")
    team = models.ForeignKey(Team, on_delete=models.RESTRICT, related_name="submissions")
    submitted_by = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="submissions")
    on_behalf = models.BooleanField("uploaded by an organiser for the team", default=False)
    # The team's members at the time. The slot stays spent for each of them, whichever team they move to.
    charged_to = models.ManyToManyField(User, related_name="+")
    request_key = models.CharField(max_length=200, blank=True, help_text="Makes a retried upload the same upload.")

    kind = models.CharField(max_length=12, choices=Kind, default=Kind.PREDICTIONS)
    file = StoredName(max_length=200, blank=True)
    filename = models.CharField(max_length=255, blank=True)
    size = models.PositiveBigIntegerField(default=0)
    sha256 = models.CharField(max_length=64, blank=True)
    cohort = models.CharField(max_length=100, blank=True)
    chosen_fields = models.JSONField(default=list, blank=True, help_text="As its sender chose them: ROLE=PATH.")
    first_rules = models.BooleanField(default=False, help_text="Release 0.1 accepted it, and its rules read it.")
    doubt = models.TextField(null=True, blank=True, help_text="How today's rules differ. Null until tried.")  # noqa: DJ001

    trained_on_dev = models.BooleanField(default=False)
    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.NAMED)
    withdrawn = models.BooleanField(default=False)
    picked = models.BooleanField("picked for the final ranking", default=False)
    reserve = models.BooleanField(
        default=False, help_text="It was not picked, and its team still offered it when the ranking was revealed."
    )
    to_carry = models.BooleanField(default=False, help_text="Its team chose it to be run in the next phase.")
    carried = models.BooleanField(default=False, help_text="The site brought it from the phase before.")
    standing = models.CharField(max_length=12, choices=Standing, default=Standing.ACCEPTED)
    standing_reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["track", "submitted_by", "request_key"],
                condition=~models.Q(request_key=""),
                name="one_submission_per_request",
            )
        ]

    def __str__(self) -> str:
        return f"submission {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("submission", args=[self.pk])

    @property
    def field_answers(self) -> list[tuple[str, str]]:
        """For its team and the organisers. An answer to a field that the track has dropped goes by its key."""
        fields, values = self.track.asked_fields, self.system.field_values
        dropped = sorted(values.keys() - {each.key for each in fields})
        return answers_in(fields, values) + [(f"{key} (no longer asked)", plain(values[key])) for key in dropped]

    @property
    def is_late(self) -> bool:
        return self.track.phase_missed(self.version) is not None if self.track.position else False

    @property
    def is_model(self) -> bool:
        """Whether the site puts the questions to it, so that its predictions come from a run."""
        return self.kind in (self.Kind.BUNDLE, self.Kind.API)


BARRED = (Submission.Standing.HIDDEN, Submission.Standing.DISQUALIFIED)
