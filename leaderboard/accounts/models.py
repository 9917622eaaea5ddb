from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.functions import Lower


class Team(models.Model):
    """Every entry belongs to a team. A user who joins none has a personal team, which nobody else can join."""

    name = models.CharField(max_length=150)
    personal_of = models.OneToOneField(
        "accounts.User", null=True, blank=True, on_delete=models.SET_NULL, related_name="personal_team"
    )
    captain = models.ForeignKey(
        "accounts.User",
        null=True,
        blank=True,
        on_delete=models.SET_NULL,
        related_name="+",
        help_text="The member who invites and removes the others.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(Lower("name"), condition=~models.Q(captain=None), name="one_team_per_name")
        ]

    def __str__(self) -> str:
        return self.name


class User(AbstractUser):
    is_organiser = models.BooleanField(default=False, help_text="May create benchmarks.")
    joined_team = models.ForeignKey(
        Team,
        null=True,
        blank=True,
        on_delete=models.SET_NULL,
        related_name="joined_members",
        help_text="The team that this user submits for. With none, it is their personal team.",
    )
    wants_mail = models.BooleanField("e-mail me when a long job ends", default=True)


class Invitation(models.Model):
    """An open offer of a place in a team. It is deleted once it is answered."""

    team = models.ForeignKey(Team, on_delete=models.CASCADE, related_name="invitations")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="invitations")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["team", "user"], name="one_invitation_per_user")]

    def __str__(self) -> str:
        return f"{self.user} to {self.team}"


class Token(models.Model):
    """An API token. Only its hash is kept, and enough of its start to tell it from the others."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    start = models.CharField(max_length=16)
    created_at = models.DateTimeField(auto_now_add=True)
    used_on = models.DateField(null=True, editable=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Tally(models.Model):
    """How often someone has done something in the present period of its rate limit."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.PositiveIntegerField(default=0)
    ends_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.key
