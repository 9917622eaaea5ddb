import re
import uuid

from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from leaderboard.accounts.models import User
from leaderboard.benchmarks.models import Benchmark

UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
"""What a feed's XML or a database cannot hold."""
LONGEST_TEXT = 20_000


class Announcement(models.Model):
    benchmark = models.ForeignKey(Benchmark, on_delete=models.CASCADE, related_name="announcements")
    title = models.CharField(max_length=200)
    text = models.TextField(blank=True, max_length=LONGEST_TEXT, help_text="Markdown.")
    created_at = models.DateTimeField(default=timezone.now)
    edited_at = models.DateTimeField(null=True, blank=True)
    mailed_from = models.TextField(blank=True, help_text="The site's address, for links. Blank until it is mailed.")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return f"{self.benchmark.get_absolute_url()}#announcement-{self.pk}"

    def clean(self) -> None:
        for name in ("title", "text"):
            if found := UNPRINTABLE.search(getattr(self, name)):
                raise ValidationError({name: f"This has a character that is not text, U+{ord(found[0]):04X}."})
        if self.title.splitlines()[1:]:
            raise ValidationError({"title": "A title is one line."})
        if len(self.text) > LONGEST_TEXT:
            raise ValidationError({"text": f"An announcement has at most {LONGEST_TEXT:,} characters."})


class Subscription(models.Model):
    """Whether someone wants a benchmark's announcements by mail."""

    benchmark = models.ForeignKey(Benchmark, on_delete=models.CASCADE, related_name="subscriptions")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="subscriptions")
    wanted = models.BooleanField(null=True, help_text="Null until they choose: they are mailed while they take part.")
    # Stored rather than signed, so that the link in a message outlives a change of the site's secret key.
    key = models.UUIDField(default=uuid.uuid4, unique=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["benchmark", "user"], name="one_subscription_per_user")]

    def __str__(self) -> str:
        return f"{self.user} to {self.benchmark}"


class Delivery(models.Model):
    """One announcement's message to one person."""

    class State(models.TextChoices):
        WAITING = "waiting"
        DELAYED = "delayed"
        # It stays so if the process dies or the server never answers, since nobody knows then whether it went.
        SENDING = "sending"
        SENT = "sent"
        REFUSED = "refused"

    announcement = models.ForeignKey(Announcement, on_delete=models.CASCADE, related_name="deliveries")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    due_at = models.DateTimeField(default=timezone.now, help_text="Of the next try, or of the end of the present one.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["announcement", "user"], name="one_delivery_per_user")]

    def __str__(self) -> str:
        return f"message {self.pk}"
