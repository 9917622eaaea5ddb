import secrets
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.validators import URLValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from grading.limits import MIB
from leaderboard.accounts.models import Team, User
from leaderboard.benchmarks.entry_fields import EntryField, definitions, validate_entry_fields

if TYPE_CHECKING:
    from leaderboard.benchmarks.models.editions import DatasetVersion

WEB_ADDRESS = URLValidator(schemes=["http", "https"])
RANGES = {
    "bundle_mib": (1, None),
    "run_minutes": (1, 7 * 24 * 60),
    "run_memory_mib": (128, 16 * MIB),
    "picks": (1, 100),
}
"""The least and the most that an organiser may give a track."""


def new_secret() -> str:
    return secrets.token_hex(32)


class Benchmark(models.Model):
    slug = models.SlugField("address", unique=True, help_text="The short name in links and commands, such as my-quiz.")
    title = models.CharField(max_length=200)
    summary = models.CharField(max_length=300, blank=True, help_text="One sentence for the home page.")
    description = models.TextField(blank=True, help_text="Markdown.")
    rules = models.TextField(blank=True, help_text="Markdown. Submitters must accept these.")
    citation = models.TextField(blank=True, help_text="BibTeX.")
    links = models.JSONField(default=list, blank=True, help_text="Training files and the like, as label and url.")
    logo = models.CharField(max_length=200, blank=True, help_text="The name of one of its images.")
    organisers = models.ManyToManyField(User, blank=True, related_name="benchmarks")
    is_sample = models.BooleanField(default=False)
    # The key from which the private share is drawn, in every track and version.
    secret = models.CharField(max_length=64, default=new_secret, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["is_sample", "title"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("benchmark", args=[self.slug])

    @property
    def logo_image(self) -> models.Model | None:
        return self.images.filter(name=self.logo).first() if self.logo else None

    @property
    def page_tabs(self) -> Iterable[models.Model]:
        return self.pages.defer("text")


class Track(models.Model):
    """One phase of a track, or the whole of one that has none. A track's phases share `benchmark` and `slug`."""

    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        CLOSED = "closed"

    class Listing(models.TextChoices):
        ALL = "all", "Every published entry"
        BEST = "best", "Each team's best"
        LAST = "last", "Each team's last"
        PICKED = "picked", "Those that each team picks"

    benchmark = models.ForeignKey(Benchmark, on_delete=models.CASCADE, related_name="tracks")
    slug = models.SlugField("address", help_text="The short name in links and commands.")
    title = models.CharField(max_length=200)
    description = models.TextField(blank=True, help_text="Markdown.")
    entry_fields = models.JSONField(default=list, blank=True, validators=[validate_entry_fields])
    edition = models.OneToOneField(
        "benchmarks.Edition", null=True, editable=False, on_delete=models.SET_NULL, related_name="+"
    )

    phase = models.SlugField("phase's address", blank=True, help_text="The short name in links, such as evaluation.")
    phase_title = models.CharField("phase's title", max_length=100, blank=True)
    phase_description = models.TextField("phase's description", blank=True, help_text="Markdown.")
    position = models.PositiveSmallIntegerField(default=0, editable=False)
    keeps_test_set = models.BooleanField(default=False, editable=False, help_text="That of the phase before it.")
    carries_bundles = models.BooleanField("run each team's chosen bundle from the phase before", default=False)
    releases_labels = models.BooleanField("release the test labels at the close", default=False)

    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    time_zone = models.CharField(max_length=64, default="UTC", help_text="In which organisers type the times.")
    opens_at = models.DateTimeField(null=True, blank=True)
    closes_at = models.DateTimeField(null=True, blank=True)
    needs_approval = models.BooleanField("teams need approval", default=False)
    needs_verified_email = models.BooleanField("entrants need a verified e-mail address", default=False)
    daily_quota = models.PositiveIntegerField(null=True, blank=True, default=5, help_text="Per team, in any 24 hours.")
    total_quota = models.PositiveIntegerField(null=True, blank=True, help_text="Per team.")

    accepts_files = models.BooleanField("accept prediction files", default=True)
    accepts_bundles = models.BooleanField("accept model bundles", default=False)
    bundle_mib = models.PositiveIntegerField("bundle size, unpacked (MiB)", default=8192)
    run_minutes = models.PositiveIntegerField("time for a run (minutes)", default=120)
    run_memory_mib = models.PositiveIntegerField("memory for a run (MiB)", default=8192)

    listing = models.CharField(max_length=10, choices=Listing, default=Listing.ALL)
    needs_review = models.BooleanField("review entries before they are published", default=False)
    scores_at_close = models.BooleanField("show scores only at the close", default=False)
    show_slices = models.BooleanField("show slices of hidden labels while open", default=False)
    picks = models.PositiveSmallIntegerField("entries that a team picks for the final ranking", default=2)
    revealed_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["benchmark", "slug", "phase"], name="one_phase_per_address")]

    def __str__(self) -> str:
        return f"{self.benchmark.title}: {self.full_title}"

    def get_absolute_url(self) -> str:
        return reverse("board", args=self.address)

    def refresh_from_db(self, *args: Any, **kwargs: Any) -> None:
        vars(self).pop("sisters", None)
        super().refresh_from_db(*args, **kwargs)

    @property
    def address(self) -> tuple[str, str]:
        return self.benchmark.slug, self.segment

    @property
    def segment(self) -> str:
        """The track's part of an address, with its phase. The bare `slug` would mean whichever phase is current."""
        return f"{self.slug}@{self.phase}" if self.phase else self.slug

    @property
    def phase_name(self) -> str:
        return self.phase_title or self.phase.capitalize()

    @property
    def full_title(self) -> str:
        return f"{self.title} ({self.phase_name})" if self.phase else self.title

    @property
    def phases(self) -> "models.QuerySet[Track]":
        """All of this track's phases, in order. For a track without phases, that is this row alone."""
        return Track.objects.filter(benchmark=self.benchmark_id, slug=self.slug).order_by("position")

    @property
    def previous_phase(self) -> "Track | None":
        return self.phases.filter(position__lt=self.position).last() if self.phase else None

    @property
    def next_phase(self) -> "Track | None":
        return self.phases.filter(position__gt=self.position).first() if self.phase else None

    @cached_property
    def sisters(self) -> list["Track"]:
        """The benchmark's other tracks and phases that have a test set."""
        others = Track.objects.filter(benchmark=self.benchmark_id, edition__isnull=False).exclude(pk=self.pk)
        return list(others.select_related("edition__version").order_by("position", "pk"))

    @property
    def earlier_phases(self) -> list["Track"]:
        """The track's earlier phases that have a test set, in order."""
        sisters = self.sisters if self.position else ()
        return [each for each in sisters if each.slug == self.slug and each.position < self.position]

    def phase_missed(self, version: "DatasetVersion") -> "Track | None":
        """The last phase before this one that had that test set. Entries here came too late for its ranking."""
        earlier = (each for each in reversed(self.earlier_phases) if each.state != self.State.DRAFT)
        return next((each for each in earlier if each.edition and each.edition.version.asks_as(version)), None)

    @property
    def all_admissions(self) -> "models.QuerySet[Admission]":
        """Of all its phases: an admission holds for the whole track, whichever phase it was asked for in."""
        return Admission.objects.filter(track__benchmark=self.benchmark_id, track__slug=self.slug)

    @property
    def asked_fields(self) -> tuple[EntryField, ...]:
        return definitions(self.entry_fields)

    @property
    def is_closed(self) -> bool:
        return self.state == self.State.CLOSED or (self.closes_at is not None and self.closes_at <= timezone.now())

    @property
    def is_upcoming(self) -> bool:
        return self.opens_at is not None and timezone.now() < self.opens_at

    @property
    def is_frozen(self) -> bool:
        """No team can move a closed phase's ranking."""
        return bool(self.phase) and self.is_closed

    @property
    def is_future_phase(self) -> bool:
        return bool(self.phase) and self.is_upcoming

    @property
    def has_ended(self) -> bool:
        """Neither it nor a later phase will take entries."""
        return self.is_closed and ((following := self.next_phase) is None or following.has_ended)

    @property
    def awaits_reveal(self) -> bool:
        """It has closed, and its private scores are not out. Meanwhile no team can change which entries count."""
        return bool(self.is_closed and not self.revealed_at and self.edition and self.edition.private_percent)

    @property
    def has_picks(self) -> bool:
        shared = self.edition is not None and bool(self.edition.private_percent)
        return self.listing == self.Listing.PICKED or (shared and self.listing != self.Listing.LAST)

    @property
    def status(self) -> str:
        """The state as the clock has it: draft, upcoming, open or closed."""
        if self.state == self.State.DRAFT:
            return "draft"
        return "closed" if self.is_closed else "upcoming" if self.is_upcoming else "open"

    @property
    def bundle_limit(self) -> int:
        return int(min(self.bundle_mib * MIB, settings.LIMITS.bundle_bytes))

    @property
    def upload_limit(self) -> int:
        return int(max(settings.LIMITS.predictions_bytes, self.bundle_limit if self.accepts_bundles else 0))


class Admission(models.Model):
    """A team's request to enter, and the answer: for one track, or for every track that a benchmark has or gets."""

    class State(models.TextChoices):
        ASKED = "asked"
        APPROVED = "approved"
        DECLINED = "declined"

    track = models.ForeignKey(Track, null=True, on_delete=models.CASCADE, related_name="admissions")
    benchmark = models.ForeignKey(
        Benchmark, null=True, on_delete=models.CASCADE, related_name="admissions", help_text="Where no track is named."
    )
    team = models.ForeignKey(Team, on_delete=models.CASCADE, related_name="admissions")
    state = models.CharField(max_length=10, choices=State, default=State.ASKED)
    message = models.TextField(blank=True, max_length=2000)
    to_mail = models.BooleanField(default=False, editable=False, help_text="Its approval is still to be mailed.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["track", "team"], name="one_admission_per_team"),
            models.UniqueConstraint(fields=["benchmark", "team"], name="one_whole_admission_per_team"),
            models.CheckConstraint(condition=models.Q(track=None) ^ models.Q(benchmark=None), name="one_scope"),
        ]

    def __str__(self) -> str:
        return f"{self.team} in {self.track or self.benchmark}"

    @property
    def within(self) -> Benchmark:
        """The benchmark, whether the admission is to all of it or to one track."""
        benchmark = self.track.benchmark if self.track else self.benchmark
        assert benchmark
        return benchmark


class Marker(models.Model):
    """Someone who is invited to mark a track's answers. Once they accept the row stays, to keep them from entering."""

    track = models.ForeignKey(Track, on_delete=models.CASCADE, related_name="markers")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="markings")
    accepted_at = models.DateTimeField(null=True)
    removed = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["track", "user"], name="one_marker_per_user")]

    def __str__(self) -> str:
        return f"{self.user} marking {self.track}"
