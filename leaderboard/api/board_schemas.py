"""The shapes of the board routes' questions and answers."""

from datetime import datetime
from uuid import UUID

from ninja import Field, Schema

from leaderboard.api.schemas import Parameters, Score
from leaderboard.benchmarks.entry_fields import EntryField, Value


class Paging(Parameters):
    limit: int = Field(100, ge=0)
    offset: int = Field(0, ge=0)

    @property
    def window(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


class WhichEdition(Parameters):
    edition: int | None = Field(None, ge=1, lt=10**9, description="An earlier edition's number.")


class WhichBoard(WhichEdition):
    source_language: str = Field("", description="The cohort, where a track has several. By default the first.")
    share: str = Field("", pattern="^(public)?$", description='"public" for that share, once there is a final ranking.')
    sub_track: str = Field("", description="The board of this sub-track, such as Italian. By default the overall one.")


class BoardQuery(WhichBoard, Paging):
    q: str = Field("", description="Words in a system's name, team or organisation.")
    kind: str = Field("", description="predictions, bundle, api or reported.")
    sort: str = Field("", description='rank, name, organisation, date, a metric\'s key or declared.KEY. "-" reverses.')
    per: str = Field("", description='"team" for only the best entry of each.')


class ShortPaging(Paging):
    """For entries that come with many figures each."""

    limit: int = Field(100, ge=0, le=200)


class SlicesQuery(WhichEdition, ShortPaging):
    source_language: str = ""
    by: str = Field("", description="A dimension's key, such as language. By default the first.")
    slice: str = Field("", description="Rank by this slice, such as Arabic.")


class PairQuery(WhichBoard):
    first: UUID
    second: UUID


class EntryOut(Schema):
    rank: int | None
    submission: UUID
    name: str
    team: str
    organisation: str
    paper_url: str
    code_url: str
    ensemble: bool
    trained_on_dev: bool
    kind: str
    on_behalf: bool
    anonymous: bool
    late: bool = Field(description="It came after an earlier phase had closed on the same test set.")
    date: datetime
    scores: dict[str, Score]
    notes: dict[str, float]
    entered_only: list[str] = Field(description="Its sub-tracks, if it has not entered all. It has no overall scores.")
    declared: dict[str, Value] = Field(description="Its answers to the entry fields. An anonymous entry has none.")


class RankedOut(EntryOut):
    rank_range: tuple[int, int] | None = Field(
        description="Null for an entry with no rank, or on a board with no item scores."
    )


class MetricOut(Schema):
    key: str
    label: str
    kind: str
    lower_is_better: bool
    digits: int


class ReferenceOut(Schema):
    system: str
    source: str
    url: str
    human: bool
    split: str = Field(description="Blank if it was measured on this board's test set.")
    scores: dict[str, float]
    slices: dict[str, dict[str, float]]


class BoardOut(Schema):
    count: int
    ranked_by: str
    metrics: list[MetricOut]
    entry_fields: list[EntryField]
    edition: int
    dataset_version: int
    signature: str
    source_language: str
    final: bool = Field(description="Whether the scores are those of the private share.")
    sub_track: str = Field(description="Blank on the overall board.")
    sub_tracks: list[str]
    macro_average: str = Field(description="The dimension whose slices weigh equally in these scores, or blank.")
    phase: str = Field(description="Blank where the track has no phases.")
    frozen: bool = Field(description="The phase has closed, and no team can move its ranking.")
    marked_questions: int = Field(0, description="Only where people mark: how many questions `scores.marked` rests on.")
    headline: str = Field(description="Whether the first entry is significantly ahead, or who its rivals are.")
    entries: list[RankedOut]
    references: list[ReferenceOut]


class SliceScore(Score):
    questions: int


class SlicedOut(EntryOut):
    slices: dict[str, SliceScore]


class SlicesOut(Schema):
    count: int
    by: str
    entries: list[SlicedOut]


class CohortOut(SlicedOut):
    source_language: str


class AgreementOut(Schema):
    same: SliceScore
    by_chance: float
    questions: int
    always_right: int
    mixed: int
    always_wrong: int


class ShowingOut(Schema):
    rank: int | None
    scores: dict[str, Score]
    final: bool


class ProfileOut(RankedOut):
    sub_tracks: dict[str, ShowingOut | None] = Field(description="Null for one that it has not entered.")
    would_have_ranked: int | None = Field(description="For a late entry, its place in the ranking that it missed.")
    rivals: list[UUID] = Field(description="The best 200 of the entries that cannot be told from it.")
    final: bool
    training_data: str
    runner: dict[str, str]
    slices: dict[str, dict[str, SliceScore]]
    grid: dict[str, dict[str, SliceScore]]
    agreement: AgreementOut | None


class GapOut(Schema):
    """The first entry's score less the second's. The interval and p are null where scores were only reported."""

    first: float
    second: float
    value: float
    low: float | None
    high: float | None
    p: float | None
    questions: int | None
    winner: str = Field(description='"first" or "second" if the difference is significant, and otherwise blank.')


class DecisionOut(Schema):
    """The board's decision on a pair, from which its rank ranges come."""

    winner: str = Field(description='"first", "second" or blank.')
    level: float = Field(description="What p must be below.")
    paired: bool = Field(description="False if it rests on the two totals alone, which is more cautious.")


class ComparisonOut(Schema):
    first: EntryOut
    second: EntryOut
    metrics: dict[str, GapOut]
    slices: dict[str, dict[str, GapOut]]
    on_board: DecisionOut | None


class AcrossOut(Schema):
    rank: int
    name: str
    mean: Score
    tracks: dict[str, EntryOut]


class OverviewOut(Schema):
    count: int
    tracks: list[str]
    entries: list[AcrossOut]
