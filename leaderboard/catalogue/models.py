from typing import Any

from django.db import models
from django.urls import reverse

from leaderboard.accounts.models import User
from leaderboard.files.fields import StoredName
from leaderboard.queue.models import Job, State


class Application(Job):
    """A benchmark's folder that was sent to the site. A worker makes its plan, and perhaps applies it."""

    made_by = models.ForeignKey(User, null=True, on_delete=models.CASCADE, related_name="applications")
    archive = StoredName(max_length=200, blank=True)
    slug = models.SlugField(blank=True, help_text="Of the benchmark that it is meant for, if the sender said.")
    dry_run = models.BooleanField(default=False)
    yes = models.BooleanField(default=False)
    confirmed = models.JSONField(default=list, help_text="The keys of the risks that its sender has accepted.")
    keeps_archive = models.BooleanField(
        default=False, help_text="Until it is applied, so that a plan can be confirmed."
    )
    codabench_packages = models.JSONField(null=True, help_text="A list, if the archive is a Codabench bundle.")

    step = models.CharField(max_length=100, blank=True)
    report = models.JSONField(default=dict, help_text="Of the program that is being tried.")
    plan = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"application {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("console:application", args=[self.pk])

    @property
    def upload_url(self) -> str:
        return reverse("console:apply" if self.codabench_packages is None else "console:codabench")

    @property
    def finished_plan(self) -> dict[str, Any] | None:
        return self.plan if self.state == State.SCORED else None
