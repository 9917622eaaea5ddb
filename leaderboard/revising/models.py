from django.db import models
from django.urls import reverse

from leaderboard.accounts.models import User
from leaderboard.benchmarks.models import Edition, Track
from leaderboard.files.fields import StoredName
from leaderboard.queue.models import Job


class Draft(Job):
    """A change to a track's data or scoring. A worker reads it and reports, and the organiser then saves or drops it.

    What is blank or null in the request stays as it is in `base`.
    """

    track = models.ForeignKey(Track, on_delete=models.CASCADE, related_name="drafts")
    made_by = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")
    base = models.ForeignKey(Edition, null=True, on_delete=models.CASCADE, related_name="+")

    scorer_name = models.CharField(max_length=100, blank=True)
    options = models.JSONField(null=True)
    private_percent = models.PositiveSmallIntegerField(null=True)
    chosen_metric = models.JSONField(null=True, help_text="The key of the metric that is to rank, or blank.")
    sub_tracks = models.JSONField(null=True, help_text="The key of a dimension, or blank.")
    macro_average = models.JSONField(null=True, help_text="The key of a dimension, or blank.")
    labels_public = models.BooleanField(null=True)
    questions_public = models.BooleanField(null=True)
    note = models.TextField(blank=True)
    test_file = StoredName(max_length=200, blank=True)
    dev_file = StoredName(max_length=200, blank=True)
    hub_test = models.CharField(max_length=400, blank=True, help_text="In place of a file. Pinned once it is fetched.")
    hub_dev = models.CharField(max_length=400, blank=True)
    program_file = StoredName(max_length=200, blank=True)
    example_file = StoredName(max_length=200, blank=True)
    public_file = StoredName(max_length=200, blank=True)
    ingestion_file = StoredName(max_length=200, blank=True)
    input_file = StoredName(max_length=200, blank=True)
    program_request = models.JSONField(default=dict, help_text="Metrics, minutes and files' names, if one is tried.")
    chosen_fields = models.JSONField(default=list, help_text="For both sets: ROLE=PATH.")
    drop_dev = models.BooleanField(default=False)
    corrections = models.JSONField(
        default=dict, help_text="An item's id, to its label's new fields or null to drop it."
    )

    step = models.CharField(max_length=100, blank=True)
    test_digest = StoredName(folder="datasets", may_be_gone=True, max_length=64, blank=True)
    dev_digest = StoredName(folder="datasets", may_be_gone=True, max_length=64, blank=True)
    plan = models.JSONField(default=dict, help_text="All that saving needs, so that it opens no dataset.")
    report = models.JSONField(default=dict)

    class Meta(Job.Meta):
        app_label = "workflows"

    def __str__(self) -> str:
        return f"draft {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("console:draft", args=[*self.track.address, self.pk])
