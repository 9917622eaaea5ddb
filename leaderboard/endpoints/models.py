from functools import cached_property

from django.db import models
from django.utils import timezone

from grading.judge.rulings import Ruling, read_ruling
from leaderboard.benchmarks.models import Track
from leaderboard.submissions.models import Submission


class Consent(models.Model):
    """An organiser's word that one test set may be sent to one model at one address. The key is a hash of those."""

    key = models.CharField(max_length=32, primary_key=True)
    track = models.ForeignKey(Track, on_delete=models.CASCADE, related_name="consents")
    summary = models.TextField()
    given_by = models.CharField(max_length=150)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return self.summary


class EndpointUsage(models.Model):
    """What all workers together have asked of an endpoint."""

    name = models.CharField(max_length=40, primary_key=True)
    usage = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.name


class Exchange(models.Model):
    """What a judge or a baseline was asked, and its last reply. Either may quote labels, so it is for organisers."""

    key = models.CharField(max_length=32, primary_key=True)
    track = models.ForeignKey(Track, on_delete=models.CASCADE, related_name="exchanges")
    baseline = models.ForeignKey(Submission, null=True, on_delete=models.CASCADE, related_name="+")
    signature = models.TextField()
    question = models.TextField()
    references = models.JSONField(default=list)
    answer = models.TextField(blank=True)

    reply = models.TextField(blank=True)
    problem = models.TextField(blank=True, help_text="Why the reply is of no use. Blank once there is one that is.")
    tries = models.PositiveSmallIntegerField(default=0)
    settled_by = models.CharField(max_length=150, blank=True, help_text="The organiser who replied in its place.")
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["track"], condition=~models.Q(problem=""), name="exchange_failed")]

    def __str__(self) -> str:
        return self.key

    @cached_property
    def ruling(self) -> Ruling | None:
        return read_ruling(self.reply)
