"""What a benchmark offers besides its tracks: pages, their images, and files."""

from django.core.validators import MaxLengthValidator
from django.db import models
from django.urls import reverse

from leaderboard.accounts.models import User
from leaderboard.benchmarks.models.tracks import Benchmark, Track
from leaderboard.files.fields import StoredName

PAGE_CHARACTERS = 300_000


class Page(models.Model):
    benchmark = models.ForeignKey(Benchmark, on_delete=models.CASCADE, related_name="pages")
    slug = models.SlugField("address", help_text="The short name in links, such as data.")
    title = models.CharField(max_length=100)
    text = models.TextField(blank=True, validators=[MaxLengthValidator(PAGE_CHARACTERS)], help_text="Markdown.")
    position = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["benchmark", "slug"], name="one_page_per_address")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("page", args=[self.benchmark.slug, self.slug])


class Image(models.Model):
    """`name` is the relative path by which texts refer to it. `ending` is its kind, as its content has it."""

    benchmark = models.ForeignKey(Benchmark, on_delete=models.CASCADE, related_name="images")
    name = models.CharField(max_length=200)
    ending = models.CharField(max_length=4)
    file = StoredName(max_length=200)
    size = models.PositiveIntegerField()
    sha256 = models.CharField(max_length=64)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["benchmark", "name"], name="one_image_per_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("image", args=[self.benchmark.slug, self.sha256, self.ending])


class HostedFile(models.Model):
    """Training data, a starter kit or the like, for those who have accepted the benchmark's rules."""

    benchmark = models.ForeignKey(Benchmark, on_delete=models.CASCADE, related_name="hosted_files")
    name = models.CharField(max_length=200)
    description = models.CharField(max_length=300, blank=True)
    admitted_only = models.BooleanField("only for admitted teams", default=False)
    # Deleted with its phase. With the key set to null instead, the file would be open to everyone at once.
    opens_with = models.ForeignKey(Track, null=True, blank=True, on_delete=models.CASCADE, related_name="hosted_files")
    file = StoredName(max_length=200)
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["benchmark", "name"], name="one_hosted_file_per_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("hosted-file", args=[self.benchmark.slug, self.name])


class Acceptance(models.Model):
    """Someone accepted the benchmark's rules, as they were worded when they had this digest."""

    benchmark = models.ForeignKey(Benchmark, on_delete=models.CASCADE, related_name="acceptances")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="acceptances")
    digest = models.CharField(max_length=64)
    accepted_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["benchmark", "user", "digest"], name="one_acceptance_per_text")]

    def __str__(self) -> str:
        return f"{self.user} accepting the rules of {self.benchmark}"
