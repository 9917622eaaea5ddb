"""Files as other tools write them. `written/README.md` says which tool wrote each."""

import io
import json
import re
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from grading.limits import MIB, Limits
from grading.reading.conversion import converting_once
from grading.reading.fields import Undecided
from tests.grading.reading.runs import GIVEN, offered
from tests.grading.samples import (
    EXAMS,
    EXPMRC,
    exams_set,
    lines,
    read_dataset,
    read_exams,
    read_predictions,
    refusal,
    said,
    zipped,
)

WRITTEN = {path.name: path.read_bytes() for path in Path(__file__).with_name("written").iterdir()}
LAYOUTS = json.loads(WRITTEN["pandas.json"])
QUESTION = {"id": "q", "question": "When?", "answers": [{"text": "1899"}], "evidences": ["It opened."]}


@pytest.mark.parametrize("name", ["inspect.eval", "inspect.json.gz", "pandas.xlsx", "pandas.parquet"])
@converting_once()
def test_a_tools_file_is_read_as_it_stands(name):
    predictions = read_exams(WRITTEN[name], limits=Limits(archive_files=10))
    assert (predictions.answers, predictions.warnings) == (GIVEN, ())
    assert read_exams(zipped({name: WRITTEN[name]})).answers == GIVEN


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_of_pandas_layouts_is_read(name):
    assert read_exams(LAYOUTS[name]).answers == GIVEN


@pytest.mark.parametrize(
    ("name", "runs"),
    [
        ("harness.jsonl", [GIVEN | {"q2": "", "3": ""}, GIVEN]),
        ("inspect-epochs.eval", [GIVEN, dict.fromkeys(GIVEN, "A")]),
    ],
)
def test_of_several_filters_or_epochs_the_sender_picks_one(name, runs):
    assert [read_exams(WRITTEN[name], fields=[each]).answers for each in offered(read_exams, WRITTEN[name])] == runs


def test_letters_for_shuffled_choices_are_refused():
    assert "were shuffled" in refusal(read_exams, WRITTEN["inspect-shuffled.eval"])


def test_a_damaged_sample_of_an_inspect_log_is_refused():
    content = bytearray(WRITTEN["inspect.eval"])
    content[content.index(b"samples/q1") + 300] ^= 1
    assert "damaged" in refusal(read_exams, bytes(content))


@pytest.mark.parametrize(
    "body",
    [
        lambda text: {"choices": [{"index": 0, "message": {"role": "assistant", "content": text}}]},
        lambda text: {"output": [{"type": "reasoning"}, {"type": "message", "content": [{"text": text}]}]},
    ],
)
def test_a_batch_of_openai_is_read_and_a_failed_request_is_wrong(body):
    rows = [
        {"id": f"batch_req_{at}", "custom_id": key, "response": {"status_code": 200, "body": body(text)}, "error": None}
        for at, (key, text) in enumerate(GIVEN.items())
    ]
    rows[0] |= {"response": None, "error": {"code": "batch_expired"}}
    predictions = read_exams(lines(rows))
    assert predictions.answers == GIVEN | {"q1": ""}
    assert "Line 1: The record has nothing at" in said(predictions)


@pytest.mark.parametrize("name", ["hub.parquet", "hub.csv"])
def test_the_hubs_exports_give_the_official_questions(name):
    def essentials(dataset):
        return [(item.id, item.question["stem"], item.question["choices"], item.label) for item in dataset.items]

    assert essentials(read_dataset(EXAMS, WRITTEN[name]).dataset) == essentials(exams_set)


def test_a_workbook_beside_the_predictions_is_passed_over():
    assert read_exams(zipped({"a.xlsx": WRITTEN["pandas.xlsx"], "b": {"q1": "A"}})).answers == {"q1": "A"}


def test_parquet_that_expands_past_the_limit_is_refused():
    out = io.BytesIO()
    pq.write_table(pa.table({"id": pa.DictionaryArray.from_arrays([0] * 200, ["x" * 50_000])}), out)
    assert "expands past the limits" in refusal(read_exams, out.getvalue(), limits=Limits(predictions_bytes=MIB))


def test_a_sheet_with_one_very_distant_cell_is_refused():
    with zipfile.ZipFile(io.BytesIO(WRITTEN["pandas.xlsx"])) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    distant = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace(b"</sheetData>", distant)
    assert "This xlsx file" in refusal(read_exams, zipped(parts))


def test_two_sheets_are_called_sheets():
    with zipfile.ZipFile(io.BytesIO(WRITTEN["pandas.xlsx"])) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    second = rb"\1\2\3\1Again\3"
    parts["xl/workbook.xml"] = re.sub(rb'(<sheet [^>]*?name=")([^"]*)("[^>]*>)', second, parts["xl/workbook.xml"])
    assert re.match(
        r'The workbook holds 2 sheets that could be meant: ".+", "Again"', refusal(read_exams, zipped(parts))
    )
    unrelated = refusal(read_dataset, EXPMRC, zipped(parts))
    assert "None of the 2 sheets in the workbook" in unrelated and 'Sheet "Again": ' in unrelated


def test_a_model_is_called_a_model():
    assert "This is a GGUF model" in refusal(read_exams, b"GGUF\3\0\0\0\xff")


@pytest.mark.parametrize(
    ("reply", "fields", "evidence"),
    [
        ("1901", ["answer=filtered_resps[0]", "evidence=''"], ""),
        (
            '{"answer": "1901", "evidence": "It opened."}',
            ["answer=reply.answer", "evidence=reply.evidence"],
            "It opened.",
        ),
    ],
)
def test_a_harness_log_for_expmrc_is_offered_its_replies_and_never_its_targets(reply, fields, evidence):
    articles = [{"paragraphs": [{"context": "It opened.", "qas": [QUESTION]}]}]
    dataset = read_dataset(EXPMRC, {"version": "expmrc-squad-dev", "data": articles}).dataset
    log = lines([{"doc_id": 0, "doc": {"id": "q"}, "target": "1899", "filtered_resps": [reply], "doc_hash": "18ad"}])
    with pytest.raises(Undecided) as asked:
        read_predictions(EXPMRC, dataset, log)
    choices = {f"{each.role}={each.path}" for each in asked.value.candidates}
    assert choices >= set(fields)
    assert not re.search("target|doc", " ".join(choices))
    assert read_predictions(EXPMRC, dataset, log, fields=fields).answers == {
        "q": {"answer": "1901", "evidence": evidence}
    }


def test_without_the_tables_extra_parquet_is_refused_with_a_way_out(monkeypatch):
    monkeypatch.setattr("grading.reading.conversion.find_spec", lambda name: None)
    assert "save the file as CSV or JSON" in refusal(read_exams, WRITTEN["pandas.parquet"])
