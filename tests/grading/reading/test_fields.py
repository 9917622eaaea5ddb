"""One plain meaning, or a question that says how to answer it."""

import json
import zipfile
from functools import partial

import pytest

from grading.reading.records import as_number
from grading.reading.rules import first_rules
from grading.scorers import stored_scorer
from grading.scorers.files import predictions_in
from tests.grading.reading.runs import GIVEN, KEYS, log, offered
from tests.grading.samples import (
    EXAMS,
    OPEN_QA,
    OPEN_ROWS,
    exams_row,
    exams_set,
    lines,
    read_dataset,
    read_exams,
    read_open,
    read_predictions,
    read_spans,
    refusal,
    said,
    saved,
    zipped,
)


@pytest.mark.parametrize("reference", ["answer", "answerKey", "label", "output"])
@pytest.mark.parametrize(
    ("name", "path", "make"),
    [
        ("response", "response", GIVEN.get),
        ("Our Model", "Our Model", GIVEN.get),
        ("text", "text", lambda key: f"Let me think. The answer is ({GIVEN[key]})."),
        ("picked", "picked", lambda key: f"choice {GIVEN[key]}"),
        ("at", "at", lambda key: "ABCDE".index(GIVEN[key]) + 1),
        ("ll", "ll", lambda key: [float(each == GIVEN[key]) for each in "ABCDE"]),
        ("resps", "resps", lambda key: [GIVEN[key]]),
        ("resps", "resps[*][0]", lambda key: [[str(float(each == GIVEN[key])), "False"] for each in "ABCDE"]),
        ("choices", "choices[0].message.content", lambda key: [{"message": {"content": GIVEN[key]}}]),
        ("chat", "chat[-1].content", lambda key: [{"content": "Hello"}, {"content": GIVEN[key]}]),
    ],
)
def test_a_key_beside_the_models_answer_is_never_scored(reference, name, path, make):
    content = lines(log(**{reference: KEYS.get, name: make}))
    assert offered(read_exams, content) == [f"answer={reference}", f"answer={path}"]
    assert read_exams(content, fields=[f"answer={path}"]).answers == GIVEN


@pytest.mark.parametrize("make", [lambda key: "A", lambda key: "A" if key == "q4" else None])
def test_a_model_that_always_or_seldom_answers_is_still_noticed(make):
    assert "answer=ours" in offered(read_exams, log(answer=KEYS.get, ours=make))


@pytest.mark.parametrize("reply", [None, "", "Sorry", 0])
def test_a_model_that_never_names_a_choice_does_not_get_the_keys_score(reply):
    assert "answer=response" in offered(read_exams, log(answer=KEYS.get, response=lambda key: reply))


@pytest.mark.parametrize("reply", [None, "", "Sorry", "N/A", "I cannot help with that.", "Error 429: slow down", []])
@pytest.mark.parametrize("name", ["txt", "llm says"])
def test_one_unusable_reply_under_any_name_does_not_get_the_keys_score(name, reply):
    assert offered(read_exams, log(answer=KEYS.get, **{name: lambda key: reply})) == ["answer=answer", f"answer={name}"]
    rows = [{"question": row["question"], "answer": row["answer"][0], name: reply} for row in OPEN_ROWS]
    assert offered(read_open, rows) == ["answer=answer", f"answer={name}"]


@pytest.mark.parametrize(
    "nest", [lambda scores: {"ll": scores}, lambda scores: {f"ll_{k}": v for k, v in scores.items()}]
)
def test_scores_under_unknown_names_beside_a_key_are_asked_about(nest):
    rows = [row | nest({each: float(each == GIVEN[row["id"]]) / 2 for each in "ABCDE"}) for row in log(answer=KEYS.get)]
    assert read_exams(rows, fields=offered(read_exams, rows)[1:]).answers == GIVEN


@pytest.mark.parametrize(
    "extra",
    [
        {"prediction": GIVEN.get, "answer": KEYS.get, "response": lambda key: "D"},
        {"answer": GIVEN.get, "gold": KEYS.get, "correct_answer": KEYS.get},
        {"answer": GIVEN.get, "response": lambda key: f"The answer is {GIVEN[key]}."},
        {"answer": GIVEN.get, "row": list(KEYS).index, "epoch": lambda key: 1, "model": lambda key: "ours"},
        {"answer": GIVEN.get, "engine": lambda key: "gpt-4o-mini", "Notes": lambda key: "", "seed": lambda key: 0},
        {"answer": GIVEN.get, "seconds": lambda key: len(key) / 3, "stem": lambda key: f"Въпрос {key}?"},
    ],
)
def test_a_file_with_one_plain_meaning_is_read(extra):
    assert read_exams(log(**extra)).answers == GIVEN


def test_blank_evidence_is_plain_beside_a_constant():
    rows = [{"id": key, "answer": key * 2, "evidence": "", "model": "ours"} for key in ("s1", "s2")]
    assert read_spans(rows).answers["s1"] == {"answer": "s1s1", "evidence": ""}


def test_two_predictions_that_disagree_are_asked_about():
    assert offered(read_exams, log(prediction=GIVEN.get, pred=KEYS.get)) == ["answer=prediction", "answer=pred"]


def test_answers_by_id_beside_others_by_id_are_asked_about():
    content = {"answer": KEYS, "generations": GIVEN}
    assert offered(read_exams, content) == ["answer=answer", "answer=generations"]
    assert read_exams(content, fields=["answer=generations"]).answers == GIVEN
    assert "answer=generations" in offered(read_exams, {"answers": KEYS, "generations": GIVEN})


def test_a_log_in_an_archive_does_not_give_way_to_a_copy_of_the_keys():
    assert offered(read_exams, zipped({"keys": KEYS, "log": log(answer=KEYS.get, response=GIVEN.get)}))


def test_a_record_without_its_prediction_is_not_scored_on_its_reference():
    rows = [{"id": "s1", "prediction": "x", "evidence": ""}, {"id": "s2", "answer": "北京", "evidence": ""}]
    assert 'Record 2: The record has no "answer"' in refusal(read_spans, rows)


def test_text_of_an_unknown_name_beside_an_answer_is_asked_about():
    rows = [
        {"question": row["question"], "answer": row["answer"][0], "gen": f"guess {at}"}
        for at, row in enumerate(OPEN_ROWS)
    ]
    assert offered(read_open, rows) == ["answer=answer", "answer=gen"]
    assert not read_open(rows, fields=["answer=answer"]).warnings
    beside_references = [row | {"response": "rome", "model": "ours"} for row in OPEN_ROWS]
    assert set(read_open(beside_references).answers.values()) == {"rome"}


@pytest.mark.parametrize(
    ("content", "path"),
    [
        (lines({"key": key, "prediction": answer} for key, answer in GIVEN.items()), "key"),
        (lines({"meta": {"n": key}, "prediction": answer} for key, answer in GIVEN.items()), "meta.n"),
        (",prediction\n" + "".join(f"{key},{answer}\n" for key, answer in GIVEN.items()), '""'),
        ("Item No;prediction\n" + "".join(f"{key};{answer}\n" for key, answer in GIVEN.items()), "Item No"),
    ],
)
def test_an_id_of_an_unknown_name_is_offered(content, path):
    assert offered(read_exams, content) == [f"id={path}"]
    assert read_exams(content, fields=[f"id={path}"]).answers == GIVEN


def numbered(first, count=3):
    rows = ({"id": at, "question": f"why {at}", "answer": ["x"]} for at in range(first, first + count))
    return read_dataset(OPEN_QA, lines(rows)).dataset


def test_two_ids_that_disagree_are_asked_about():
    rows = [{"id": at, "question_id": 2 - at, "prediction": str(at)} for at in range(3)]
    assert offered(lambda content: read_predictions(OPEN_QA, numbered(0), content), rows) == ["id=id", "id=question_id"]


@pytest.mark.parametrize(("ids", "rows"), [(1, 0), (0, 1), (2, 0)])
def test_row_numbers_are_not_matched_to_other_numbers(ids, rows):
    content = dict.fromkeys(range(rows, rows + 3), "x")
    assert f"from {rows}, by position" in refusal(read_predictions, OPEN_QA, numbered(ids), content)


def with_ids(*ids):
    return read_dataset(EXAMS, lines(exams_row(str(key), "A", "Italian", "History") for key in ids)).dataset


@pytest.mark.parametrize(
    "content",
    [
        {"prediction": {"0": "A", "1": "B", "2": "C"}},
        {"0": {"prediction": "A"}, "1": {"prediction": "B"}, "2": {"prediction": "C"}},
        {"columns": ["prediction"], "index": [0, 1, 2], "data": [["A"], ["B"], ["C"]]},
        "0,A\n1,B\n2,C\n",
    ],
)
def test_a_tables_row_numbers_are_not_taken_for_shuffled_ids(content):
    read, answers = partial(read_predictions, EXAMS, with_ids(2, 0, 1)), {"0": "A", "1": "B", "2": "C"}
    assert offered(read, content) == ["id=id"]
    assert read(content, fields=["id=id"]).answers == answers
    in_order = read_predictions(EXAMS, with_ids(0, 1, 2), content)
    assert (in_order.answers, in_order.warnings) == (answers, ())


@pytest.mark.parametrize("content", [{"0": "A", "1": "B", "2": "C"}, "id,prediction\n0,A\n1,B\n2,C\n"])
def test_ids_that_could_be_row_numbers_are_read_as_ids_with_a_warning(content):
    assert "as row numbers do" in said(read_predictions(EXAMS, with_ids(2, 0, 1), content))
    assert not read_predictions(EXAMS, with_ids(2, 0, 1), {"2": "C", "0": "A", "1": "B"}).warnings


@pytest.mark.parametrize(
    ("content", "field"), [({"1": "A", "2": "B", "3": "C"}, "id=id"), ("qid,pred\n2,B\n1,A\n3,C\n", "id=qid")]
)
def test_a_partial_run_numbered_from_1_is_not_scored_on_rows_numbered_from_0(content, field):
    read = partial(read_predictions, EXAMS, with_ids(*range(6)))
    assert offered(read, content) == [field]
    assert "counts from 1" in refusal(read, content)
    assert read(content, fields=[field]).answers == {"1": "A", "2": "B", "3": "C"}
    assert "counts from 1" in said(read_predictions(EXAMS, with_ids(*range(4)), content))
    assert "counts from" not in said(read_predictions(EXAMS, with_ids(*range(1, 7)), content))


def test_an_unnamed_column_is_called_so():
    assert "It could be: the unnamed column." in refusal(read_exams, ",prediction\nq1,A\nq2,B\n")


@pytest.mark.parametrize(
    ("cell", "path"),
    [
        ("{{'score': 0.9, 'start': 3, 'end': 8, 'answer': '{}'}}", "prediction.answer"),
        ("[{{'generated_text': '{}'}}]", "prediction[0].generated_text"),
    ],
)
def test_a_part_of_a_printed_object_is_offered(cell, path):
    answers = {"capital of france": "Paris", "capital of italy": "Rome"}
    table = "question,prediction\n" + "".join(f'{key},"{cell.format(text)}"\n' for key, text in answers.items())
    for content in (table, lines({"question": key, "prediction": cell.format(text)} for key, text in answers.items())):
        assert offered(read_open, content)[0] == f"answer={path}"
        assert read_open(content, fields=[f"answer={path}"]).answers == answers


def test_the_first_of_a_ranked_list_is_offered_and_its_sorted_scores_are_not():
    ranked = log(prediction=lambda key: {"labels": [f"choice {GIVEN[key]}", "other"], "scores": [0.5, 0.2, 0.1, 0, 0]})
    assert offered(read_exams, ranked) == ["answer=prediction.labels[0]"]
    assert read_exams(ranked, fields=["answer=prediction.labels[0]"]).answers == GIVEN


@pytest.mark.parametrize("key", ["1,000", "1.000"])
def test_a_thousand_is_not_question_one(key):
    assert read_predictions(OPEN_QA, numbered(1), {key: "a", "2.0": "b"}).answers == {"2": "b"}


@pytest.mark.parametrize(("text", "number"), [("12,500", None), ("12,5", 12.5), ("0,125", 0.125), ("1234,500", 1234.5)])
def test_a_comma_that_could_mark_thousands_makes_no_number(text, number):
    assert as_number(text) == number


def test_scores_with_three_decimals_after_a_comma_are_read():
    assert read_exams("id;A;B;C\nq2;-2,125;-1,500;-3,250\n").answers == {"q2": "B"}


def test_a_whole_float_is_read_as_the_whole_number_and_says_so():
    predictions = read_open({"capital of france": 1871.0, "capital of italy": 2.5})
    assert list(predictions.answers.values()) == ["1871", "2.5"]
    assert "1871.0 is read as 1871" in said(predictions)
    for other, first in (("", "1871"), ("rome", "1871.0")):
        table = f"question,prediction\ncapital of france,1871.0\ncapital of italy,{other}\n"
        assert list(read_open(table).answers.values()) == [first, other]


@pytest.mark.parametrize(
    "cell", ["tensor(2)", "np.str_('B')", "[np.float32(0.1), np.float32(0.9)]", "array([0.1, 0.9])"]
)
def test_a_printed_value_is_refused_as_printed(cell):
    assert "is a printed Python or NumPy value" in refusal(read_exams, {"q1": cell})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (["answer"], "ROLE=PATH"),
        (["evidence=x"], "The roles: id, answer"),
        (["answer=a", "answer=b"], "chosen twice"),
        (["answer=nothing"], 'No record has "nothing"'),
        (["answer=a[["], 'No record has "a[["'),
        (["answer=abs(id)"], 'No record has "abs(id)"'),
        (["answer=[@,@]|[@,@]|[@,@]|to_string(@)"], "No record has"),
    ],
)
def test_a_choice_that_cannot_be_followed_is_refused(fields, message):
    assert message in refusal(read_exams, log(prediction=GIVEN.get), fields=fields)


def test_a_choice_is_not_ignored_in_a_file_without_fields():
    assert 'No record has "response"' in refusal(read_exams, GIVEN, fields=["answer=response"])


def test_what_was_read_is_told():
    with saved("Question ID,Pred\nq1,(b)\nq2,A\n3,E\nq4,C\n") as path:
        reading = predictions_in(EXAMS, path, exams_set.questions).reading
    assert reading.fields == {"id": "Question ID", "answer": "Pred"}
    assert reading.first == [["q1", "B"], ["q2", "A"], ["3", "E"]]


def test_the_first_rules_read_as_the_first_release_did():
    old = stored_scorer("exams", {"cross_lingual": False})
    assert (old.signature(), EXAMS.signature()) == ("exams:1|mode:multilingual", "exams:2|mode:multilingual")
    with first_rules():
        assert read_predictions(old, exams_set, log(answer=KEYS.get, response=GIVEN.get)).answers == KEYS
        assert read_predictions(old, exams_set, {"q1": "tensor(1)", "q2": "Answer: C"}).answers == {"q1": "", "q2": ""}
        assert read_predictions(OPEN_QA, numbered(1), {"0": "a", "1,000": 7.0}).answers == {"1": "7.0"}
        assert as_number("12,500") == 12.5
    assert as_number("12,500") is None


def test_evidence_far_beyond_any_passage_is_refused_and_one_runaway_answer_is_not():
    runaway = {"answer": "! " * 20_000, "evidence": "! " * 20_000}
    assert read_spans({"s1": runaway}).answers
    assert "far longer than any passage" in refusal(read_spans, dict.fromkeys(["s1", "s2"], runaway))
    with first_rules():
        assert len(read_spans(dict.fromkeys(["s1", "s2"], runaway)).answers) == 2


def test_a_real_log_without_its_prediction_is_asked_about(reference_data):
    with zipfile.ZipFile(reference_data / "mmlu-pro/gemini-1.5-pro.zip") as archive:
        rows = json.loads(archive.read(archive.namelist()[0]))[::10]
    dataset = read_dataset(EXAMS, lines(rows)).dataset
    right = sum(row["pred"] == row["answer"] for row in rows)
    assert EXAMS.score(dataset, read_predictions(EXAMS, dataset, rows).answers)["accuracy"].sum() == right
    bare = [{name: value for name, value in row.items() if name != "pred"} for row in rows]
    assert offered(lambda content: read_predictions(EXAMS, dataset, content), bare) == [
        "answer=answer",
        "answer=model_outputs",
    ]


@pytest.mark.parametrize(
    "names",
    [[f"ll{n}" for n in range(5)], [f"ll{n}" for n in range(1, 6)], [f"choice{each}_probs" for each in "ABCDE"]],
)
def test_a_column_for_each_choice_is_a_rival_however_they_are_numbered(names):
    scores = {name: lambda key, at=at: 0.1 + (at == GIVEN[key]) / 2 for name, at in zip(names, "ABCDE", strict=True)}
    assert offered(read_exams, lines(log(answer=KEYS.get, **scores))) == [
        "answer=answer",
        f"answer=[{', '.join(names)}]",
    ]


@pytest.mark.parametrize("cell", ["('Paris', 0.9)", "b'Paris'"])
def test_a_printed_tuple_or_bytes_is_not_scored_as_text(cell):
    assert "is a printed Python" in refusal(
        read_open, lines([{"question": OPEN_ROWS[0]["question"], "prediction": cell}])
    )
