"""The shapes that several routes share."""

from typing import Literal

from ninja import Field, Schema
from pydantic import ValidationInfo, field_validator
from pydantic_core import PydanticUseDefault

BENCHMARK = "/benchmarks/{benchmark}"
TRACK = BENCHMARK + "/tracks/{track}"
A_FILE = {"description": "The file", "content": {"application/octet-stream": {}}}


class Parameters(Schema):
    """Of a query or a form, where a blank is how a script leaves one out."""

    @field_validator("*", mode="before")
    @classmethod
    def _blank_is_default(cls, value: object, info: ValidationInfo) -> object:
        if value == "" and info.field_name and not cls.model_fields[info.field_name].is_required():
            raise PydanticUseDefault
        return value


class Score(Schema):
    """With its 95% interval, in percent unless the metric is a plain number. A reported score has no interval."""

    value: float
    low: float | None
    high: float | None


class Problem(Schema):
    severity: Literal["error", "warning"]
    message: str
    where: str


class Candidate(Schema):
    role: str
    path: str
    sample: str


class Reading(Schema):
    fields: dict[str, str] = Field({}, description="Each role's field. Empty for an object that maps ids to answers.")
    first: list[list[str]] = Field([], description="The first three ids, each with its answer as it was understood.")
    candidates: list[Candidate] = Field([], description="If the file has no plain meaning: what `field` could choose.")


FIELD = "ROLE=PATH: where the file keeps `id`, `answer` or `evidence`. It may be repeated."


class Refusal(Schema):
    problems: list[Problem]
    candidates: list[Candidate] = Field(
        [], description="Only if a file has no plain meaning: what `field` could choose."
    )


JobStatus = Literal["queued", "running", "waiting", "scored", "failed", "cancelled"]


def refusals(*statuses: int) -> dict[int, type[Refusal]]:
    """A route that lists 401 is documented as needing a token."""
    return dict.fromkeys(statuses, Refusal)
