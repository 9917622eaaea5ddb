"""Tracks to which release 0.1's `import exams --with-paragraphs` gave the other track's test set."""

from django.db.models import F, QuerySet

from grading.problems import Finding
from leaderboard.benchmarks.models import DatasetVersion, Track
from leaderboard.catalogue.official.exams import SLUG, TEST_SIZES

_REMEDY = (
    "Run `proctor import exams`, which gives the official sets without paragraphs. If the dataset was changed here, "
    "upload the official test file instead. "
    "Entries are then graded again, and those sent as files will lack some answers."
)


def wrong_test_sets(tracks: QuerySet[Track]) -> list[Finding]:
    """The two sets differ in size. A version with corrected labels has the size of the import that it came from."""
    imported = tracks.filter(
        benchmark__slug=SLUG,
        slug__in=TEST_SIZES,
        versions__origin=DatasetVersion.Origin.IMPORT,
        versions__test_size=F("edition__version__test_size"),
    )
    return [
        Finding(
            "warning",
            f"{SLUG}/{slug} has the wrong test set: {size:,} questions, where the official one has "
            f"{TEST_SIZES[slug]:,}. It was imported with paragraphs, from a file that the authors give for both "
            "tracks. Its scores cannot be compared with published ones.",
            _REMEDY,
        )
        for slug, size in imported.values_list("slug", "edition__version__test_size").distinct()
        if size != TEST_SIZES[slug]
    ]
