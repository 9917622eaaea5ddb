"""The logs of evaluation tools, each known by its shape. Any other tool's fields are chosen by the sender."""

from collections.abc import Sequence
from dataclasses import dataclass

from grading.reading.records import Record, field_name, first_in, unpacked
from grading.reading.report import Fault

HARNESS_RESPONSES = "filtered_resps"
# These are never a system's output, so they are not offered as fields to choose.
_HARNESS_NOTES = {"doc_id", "target", "arguments", "metrics", "doc_hash", "prompt_hash", "target_hash"}


@dataclass(frozen=True)
class Log:
    """A record is this tool's if it has all the `marks`, and an object or null at `reply`. `fields` then read it."""

    marks: Sequence[str]
    reply: str
    fields: Sequence[str]


INSPECT = Log(("epoch", "target"), "output", ("answer=output.completion || output.choices[0].message.content",))
OPENAI_BATCH = Log(
    ("custom_id",),
    "response",
    (
        "id=custom_id",
        "answer=response.body.choices[0].message.content || response.body.choices[0].text"
        " || response.body.output[?type=='message'].content[].text",
    ),
)


def log_fields(record: Record) -> Sequence[str]:
    for log in (INSPECT, OPENAI_BATCH):
        if all(map(record.has, log.marks)) and isinstance(record.fields.get(log.reply, ""), dict | None):
            return log.fields
    return ()


def from_harness(record: Record, keys: Sequence[str]) -> Record:
    """A line of lm-evaluation-harness's samples. Its `doc_id` is a row number, and its `doc` holds the labels."""
    doc = record.child(record.get("doc"), '"doc"')
    fields = {field_name(name): doc.get(name) for name in keys if doc.has(name)}
    if not fields:
        advice = "Use a harness task that keeps the ids, or add --field id=doc_id if they are the rows' numbers."
        raise Fault("no doc id", f'The sample\'s "doc" has no "id". {advice}')
    fields[field_name(HARNESS_RESPONSES)] = record.get(HARNESS_RESPONSES)
    source = {name: value for name, value in record.spelt().items() if name not in _HARNESS_NOTES}
    if isinstance(text := first_in(record.get(HARNESS_RESPONSES)), str) and isinstance(reply := unpacked(text), dict):
        source["reply"] = reply
    return Record(fields, record.place, source=source)
