"""A benchmark as plain data, ready to be put on a site."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grading.datasets import Dataset
from grading.problems import Problem

if TYPE_CHECKING:
    from leaderboard.catalogue.past_boards import Choices
    from leaderboard.catalogue.past_columns import PastTable

TEXTS = ("title", "summary", "description", "rules", "citation", "is_sample")
"""The fields of `Benchmark` that a `BenchmarkSpec` has under the same names."""


@dataclass(frozen=True)
class PublishedResult:
    """A paper's figures, in percent by metric key.

    `split` is "" if they were measured on the track's own items, and otherwise names the items that were used.
    `slices` maps a dimension's key to the ranking metric's figure for each of its slices, by display name.
    """

    system: str
    scores: Mapping[str, float]
    source: str
    url: str
    split: str = ""
    human: bool = False
    slices: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    test_digest: str = ""
    """Of the version that it was cited for, if that is not the track's present one."""


@dataclass(frozen=True)
class Link:
    label: str
    url: str


@dataclass(frozen=True)
class SampleEntry:
    """A predictions file, with what its submitter would declare."""

    name: str
    organisation: str
    filename: str
    content: bytes
    cohort: str = ""
    ensemble: bool = False
    trained_on_dev: bool = False
    days_ago: int = 0
    """How long before the demo was made it is dated."""


@dataclass(frozen=True)
class ProgramSpec:
    """`parts` are files or folders, named as in `drafts.PROGRAM_PARTS`. `request` is a draft's `program_request`."""

    parts: Mapping[str, Path]
    request: Mapping[str, Any]


@dataclass(frozen=True)
class PastSpec:
    """The entries of a board of reported scores, from the file `name`."""

    name: str
    table: "PastTable"
    choices: "Choices"


@dataclass(frozen=True)
class TrackSpec:
    """A track, or one of its phases. `description` is Markdown, `scorer` a scorer's name, and `settings` its options.

    With a blank `scorer`, its data stays as it is. `test` is empty where a program scores, or nothing does.
    """

    slug: str
    title: str
    description: str
    scorer: str
    settings: Mapping[str, Any]
    test: Dataset
    dev: Dataset | None = None
    labels_public: bool = False
    warnings: tuple[Problem, ...] = ()
    published: tuple[PublishedResult, ...] = ()
    entries: tuple[SampleEntry, ...] = ()
    file_to_try: SampleEntry | None = None
    phase: str = ""
    rules: Mapping[str, Any] = field(default_factory=dict)
    """Further fields of `Track`."""
    scoring: Mapping[str, Any] = field(default_factory=dict)
    """Further fields of `Draft`, such as the private share."""
    program: ProgramSpec | None = None
    keeps_test_set: bool = False
    readings: Mapping[str, Any] = field(default_factory=dict)
    """How its files were read, for the report."""
    past_entries: PastSpec | None = None
    test_path: Path | None = None
    """The file or folder that its labels were read from."""

    @property
    def segment(self) -> str:
        return f"{self.slug}@{self.phase}" if self.phase else self.slug


@dataclass(frozen=True)
class HostedSpec:
    """`opens_with` is blank, or the `segment` of a track or phase."""

    name: str
    path: Path
    description: str = ""
    admitted_only: bool = False
    opens_with: str = ""


@dataclass(frozen=True)
class BenchmarkSpec:
    """`summary` is one plain sentence, `description` and `rules` are Markdown, and `citation` is BibTeX."""

    slug: str
    title: str
    summary: str
    description: str
    rules: str
    citation: str
    links: tuple[Link, ...]
    is_sample: bool
    tracks: tuple[TrackSpec, ...]
    fields: Mapping[str, Any] = field(default_factory=dict)
    """Further fields of `Benchmark`."""
    pages: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """In order, by address: each one's title and text."""
    images: Mapping[str, Path] = field(default_factory=dict)
    files: tuple[HostedSpec, ...] = ()
    secret: str = ""
    imported: bool = False
    """An import only adds what the site lacks and renews test sets. Any other spec also removes what it lacks."""
