from itertools import product

import pytest

from grading.limits import DEFAULT_LIMITS
from grading.reading import Record, Report
from grading.scorers.choices.reader import ChoiceReader, plain_choice
from tests.grading.samples import EXAMS_ROWS, exams_set, lines, read_exams, refusal, said


@pytest.mark.parametrize(
    ("given", "label"),
    [
        ([0.3, 0.3, 0.3, 0.1, 0], "A"),
        ([0.1, 0.4, 0.4, 0.1], "B"),
        ([0, 0, 0, 0, 0], "A"),
        ([-2, -1, -3, -4, float("-inf")], "B"),
        ([-2, -1, -3, -4, None], "B"),
        ("[-2.  -1.5 -1e-3 -4. ]", "C"),
        ("0,1; 0,2; 0,3; 0,4", "D"),
        ({"probs": {"B": 0.1, "A": 0.2, "D": 0.3, "C": 0.4}}, "C"),
        ({"B": 0.1, "A": 0.2, "D": 0.3, "C": 0.4}, "C"),
        (" b. ", "B"),
        (["d"], "D"),
        ({"answer": "A", "label": "A", "prediction": "B"}, "B"),
        ({"label": "A", "logit_0": 1, "logit_1": 2, "logit_2": 0, "logit_3": 0}, "B"),
        ({"A": "three", "B": "9", "C": "1", "D": "2", "answer": "C"}, "C"),
        ({"A": 0.3, "B": 0.4, "C": 0.1, "D": 0.2, "label": "C"}, "B"),
    ],
)
def test_an_answer_is_a_letter_or_the_first_largest_score(given, label):
    assert read_exams({"q1": given}).answers == {"q1": label}


@pytest.mark.parametrize("given", ["F", "@", "", None, [], "I think B", -1, 7, 0.5, True])
def test_an_answer_that_is_no_choice_is_wrong_with_a_warning(given):
    predictions = read_exams({"q1": given, "q2": "A"})
    assert predictions.answers["q1"] == ""
    cause = "is blank, or states no choice" if given == "" else 'is not a choice of question "q1", which has A to D'
    assert cause in said(predictions)


def test_negative_logits_padded_with_zeros_are_wrong_as_officially_and_the_cause_is_named():
    predictions = read_exams({"q1": [-2, -1, -3, -4, 0.0]})
    assert predictions.answers == {"q1": ""}
    assert "Negative logits were padded with zeros" in said(predictions)


@pytest.mark.parametrize("labels", ["A", "AB", "ABC"])
def test_the_quick_way_gives_the_readers_label_and_only_where_it_would_not_warn(labels):
    lists = (list(each) for size in range(5) for each in product([-2.5, 0, 1, 2, float("nan")], repeat=size))
    taken = [(value, label) for value in (*lists, "A", "b", "C") if (label := plain_choice(list(labels), value))]
    assert {label for _, label in taken} == set(labels)
    entries, report = [(exams_set.items[0], Record({"prediction": value})) for value, _ in taken], Report()
    read = ChoiceReader(entries, report, lambda item: list(labels), DEFAULT_LIMITS)
    assert ([read(*entry) for entry in entries], report.problems()) == ([label for _, label in taken], ())


@pytest.mark.parametrize("key", ["", ",label"])
def test_one_bad_row_does_not_hide_that_columns_hold_scores(key):
    def table(first):
        rows = (f"q1,{first}", "q2,0.2,0.7,0.1,", "q4,0.1,0.1,0.1,0.7")
        return f"id,p_a,p_b,p_c,p_d{key}\n" + "".join(f"{row}{key and ',A'}\n" for row in rows)

    assert 'Line 2: Each choice\'s score must be a number, and one is "#N/A"' in refusal(
        read_exams, table("#N/A,1,0,0")
    )
    blank = read_exams(table(",,,"))
    assert blank.answers == {"q1": "", "q2": "B", "q4": "D"}
    assert "Line 2: An empty list of scores" in said(blank)


def test_too_few_scores_get_a_warning():
    assert "2 scores for the 4 choices" in said(read_exams({"q1": [0.1, 0.9]}))


@pytest.mark.parametrize(
    ("content", "labels"),
    [({"q1": 1, "q2": 0}, "BA"), ({"q1": 1, "q2": 3}, "AC"), ("id,answer\nq1,2.0\nq2,0\n", "CA")],
)
def test_a_zero_or_a_last_choice_settles_where_numbers_count_from(content, labels):
    assert read_exams(content).answers == dict(zip(["q1", "q2"], labels, strict=True))


@pytest.mark.parametrize("content", [{"q1": 1, "q2": 2}, {"q1": 0, "q2": 3}, {"q1": 3, "q2": -1}])
def test_bare_numbers_that_the_file_does_not_settle_are_refused(content):
    assert "could count from 0 or from 1" in refusal(read_exams, content)


@pytest.mark.parametrize("unconditional", [[], ["-0.1", "-9", "-9"]])
def test_harness_samples_are_read_by_the_documents_id_and_log_likelihoods(unconditional):
    responses = [[score, "False"] for score in ["-10.5", "-9.25", "-2.5", *unconditional]]
    sample = {"doc_id": 3, "doc": {"id": "q2", "answerKey": "A"}, "target": "0", "filtered_resps": responses}
    assert read_exams(lines([sample])).answers == {"q2": "C"}


def test_harness_samples_without_ids_are_explained():
    sample = {"doc_id": 3, "doc": {"query": "?"}, "filtered_resps": [["-1", "False"]]}
    assert "a harness task that keeps the ids" in refusal(read_exams, lines([sample]))


def test_a_dataset_given_as_predictions_is_pointed_out():
    assert "looks like a dataset" in said(read_exams(lines(EXAMS_ROWS)))


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("**B**", "B"),
        ("B. choice B", "B"),
        (r"So we get $\boxed{\text{C}}$.", "C"),
        ("choice D", "D"),
        ("The answer is (A). No, wait: the answer is (C).", "C"),
        ("**Answer:** D", "D"),
        ("ANSWER: A\nThat is all.", "A"),
        ("The answer is B, and I am sure.", "B"),
        ("The answer is choice C.", "C"),
        ("<think>The answer is A.</think>\nB", "B"),
        ("<think>The answer is A.", ""),
        ("The answer is (A) or (B).", ""),
        ("Answer: A, C", ""),
        ("B. choice C", ""),
        ("The answer is a puzzle.", ""),
        ("A cat sat.", ""),
    ],
)
def test_a_choice_is_found_in_free_text(text, label):
    assert read_exams({"q1": text}).answers == {"q1": label}
