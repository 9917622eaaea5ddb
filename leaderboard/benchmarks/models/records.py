from django.db import models

from leaderboard.accounts.models import User
from leaderboard.benchmarks.models.tracks import WEB_ADDRESS, Benchmark, Track


class ReferenceRow(models.Model):
    """A published result: cited beside a board, and never ranked."""

    track = models.ForeignKey(Track, on_delete=models.CASCADE, related_name="references")
    system = models.CharField(max_length=200)
    scores = models.JSONField(help_text="Percent, by metric key.")
    slices = models.JSONField(default=dict, help_text="The ranking metric, by dimension and slice.")
    source = models.CharField(max_length=200)
    url = models.URLField(max_length=500, blank=True, validators=[WEB_ADDRESS])
    split = models.CharField(max_length=100, blank=True, help_text="Named if it is not the track's own test set.")
    human = models.BooleanField(default=False)
    test_digest = models.CharField(max_length=64, help_text="The test set that it was cited for.")
    imported = models.BooleanField(default=False, help_text="It came with an import, and a later one may replace it.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.system


class Contact(models.Model):
    """One person's agreement that a benchmark's organisers may have their e-mail address."""

    benchmark = models.ForeignKey(Benchmark, on_delete=models.CASCADE, related_name="contacts")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="contacts")
    agreed_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["benchmark", "user"], name="one_contact_per_user")]

    def __str__(self) -> str:
        return f"{self.user} for {self.benchmark}"


class AuditEvent(models.Model):
    # Null for a change to the site itself, such as to an account.
    benchmark = models.ForeignKey(Benchmark, null=True, on_delete=models.CASCADE, related_name="events")
    actor = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")
    # Outlives the account. Blank for what a command or a worker did.
    actor_name = models.CharField(max_length=150, blank=True)
    action = models.TextField()
    changes = models.JSONField(default=dict, help_text="Each field's name, to its values before and after.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.action
