"""A reference is never scored in place of a model's output, in whatever shape that output lies beside it."""

from functools import partial

import pytest

from tests.grading.reading.runs import GIVEN, KEYS, log, offered
from tests.grading.samples import (
    CLASSIFICATION,
    EXAMS,
    OPEN_ROWS,
    exams_set,
    lines,
    read_dataset,
    read_exams,
    read_open,
    read_predictions,
    read_spans,
    refusal,
    said,
)

CLASSES = ["neg", "pos"]
TRUTH, GUESS = [0, 1, 1, 0, 1, 0, 0, 1], [0, 1, 0, 0, 1, 1, 0, 1]
GUESSED = {str(at): CLASSES[each] for at, each in enumerate(GUESS)}
reviews = read_dataset(CLASSIFICATION, [{"text": f"Review {at}", "label": CLASSES[n]} for at, n in enumerate(TRUTH)])
classify = partial(read_predictions, CLASSIFICATION, reviews.dataset)


def beside_label(make, labels=TRUTH):
    return [
        {"id": at, "label": CLASSES[labels[at]], **make(n, 0.8 - at / 50 if n else 0.1 + at / 50)}
        for at, n in enumerate(GUESS)
    ]


@pytest.mark.parametrize(
    "make",
    [
        lambda n, p: {"proba": [1 - p, p]},
        lambda n, p: {"probability": p},
        lambda n, p: {"margin": 4 * p - 2},
        lambda n, p: {"score": round(100 * p)},
        lambda n, p: {"positivity": 100.1 * p},
        lambda n, p: {"similarity": 0.55 + 0.4 * p},
        lambda n, p: {"y_hat": n},
        lambda n, p: {"top": f"LABEL_{n}"},
        lambda n, p: {"top": f"__label__{CLASSES[n]}"},
    ],
)
def test_a_label_beside_output_that_names_no_class_is_asked_about(make):
    assert offered(classify, beside_label(make)) == ["answer=label", f"answer={next(iter(make(0, 0)))}"]


@pytest.mark.parametrize(
    ("make", "path"),
    [
        (lambda n, p: {"prob_neg": 1 - p, "prob_pos": p}, "{neg: prob_neg, pos: prob_pos}"),
        (lambda n, p: {"P(neg)": 1 - p, "P(pos)": p}, '{neg: "P(neg)", pos: "P(pos)"}'),
        (lambda n, p: {"samples": [CLASSES[n], "pos", "neg"]}, "samples[0]"),
        (
            lambda n, p: {"all": [{"label": "neg", "score": 1 - p}, {"label": "pos", "score": p}]},
            "max_by(all, &score).label",
        ),
    ],
)
def test_scores_and_samples_of_classes_are_offered_whole(make, path):
    rows = beside_label(make)
    assert offered(classify, rows)[:2] == ["answer=label", f"answer={path}"]
    assert classify(rows, fields=[f"answer={path}"]).answers == GUESSED


@pytest.mark.parametrize(
    "make",
    [
        lambda n, p: {"score": max(p, 1 - p), "text": f"Review of {p}"},
        lambda n, p: {"confidence": round(100 * max(p, 1 - p)), "temperature": 0.2},
        lambda n, p: {"label_id": n, "proba": [1 - p, p]},
        lambda n, p: {"prob_neg": 1 - p, "prob_pos": p},
        lambda n, p: {"candidates": CLASSES, "seconds": 3 * p},
    ],
)
def test_a_label_that_is_the_models_own_is_read(make):
    assert classify(beside_label(make, GUESS)).answers == GUESSED


@pytest.mark.parametrize(
    ("name", "path", "make"),
    [
        ("choices", "choices[0].text", lambda text: [{"text": text, "index": 0}]),
        ("choices", "choices[0].text", lambda text: [{"text": text}] * 5),
        ("choices", "choices[0].turns", lambda text: [{"index": 0, "turns": [text]}]),
        ("answers", "answers", lambda text: [text]),
    ],
)
def test_a_reply_under_a_name_that_questions_use_too_is_noticed(name, path, make):
    rows = log(answer=KEYS.get, **{name: lambda key: make(GIVEN[key])})
    assert offered(read_exams, rows)[:2] == ["answer=answer", f"answer={path}"]
    assert read_exams(rows, fields=[f"answer={path}"]).answers == GIVEN
    rows = [{"question": row["question"], "answer": row["answer"][0], name: make(f"maybe {row}")} for row in OPEN_ROWS]
    assert offered(read_open, rows)[:2] == ["answer=answer", f"answer={path}"]


@pytest.mark.parametrize("name", ["samples", "answers", "responses", "our votes"])
def test_the_first_of_several_samples_is_offered(name):
    rows = log(answer=KEYS.get, **{name: lambda key: [GIVEN[key], "A", "A"]})
    choices = offered(read_exams, rows)
    assert len(choices) == 2
    assert read_exams(rows, fields=choices[1:]).answers == GIVEN


@pytest.mark.parametrize(
    "copy",
    [
        lambda labels, texts: texts,
        lambda labels, texts: {"label": labels, "text": texts},
        lambda labels, texts: [{"label": a, "text": b} for a, b in zip(labels, texts, strict=True)],
    ],
)
def test_a_copy_of_the_choices_is_no_rival(copy):
    asked = {item.id: copy(item.question["labels"], item.question["choices"]) for item in exams_set.items}
    assert read_exams(log(answer=GIVEN.get, choices=asked.get)).answers == GIVEN


def one_hot(answers):
    return lambda key: [0.1 + (each == answers[key]) / 2 for each in "ABCDE"]


@pytest.mark.parametrize(
    ("rows", "choices"),
    [
        (log(response=GIVEN.get, logprobs=lambda key: [-0.1, -0.2, -0.3, -0.4, -0.5]), ["logprobs", "response"]),
        (log(answer=GIVEN.get, logprobs=lambda key: [-0.1] * 9), ["logprobs", "answer"]),
        (log(labels=lambda key: [GIVEN[key], "D"], scores=one_hot(dict.fromkeys(KEYS, "A"))), ["scores", "labels[0]"]),
        (log(response=GIVEN.get, A=lambda key: 1, B=lambda key: 0), ["[A, B]", "response"]),
        (log(answer=GIVEN.get, scores=lambda key: {"accuracy": len(key) - 1}), ["answer", "scores.accuracy"]),
    ],
)
def test_numbers_named_as_scores_do_not_silence_a_reply(rows, choices):
    assert offered(read_exams, rows) == [f"answer={each}" for each in choices]


@pytest.mark.parametrize("other", [{"answer": KEYS.get}, {"label": KEYS.get}, {"response": GIVEN.get}])
def test_sound_scores_are_read_beside_a_key_or_a_reply_that_agrees(other):
    assert read_exams(log(probs=one_hot(GIVEN), **other)).answers == GIVEN


@pytest.mark.parametrize("nest", [lambda text: {"question": text}, lambda text: {"doc": {"query": text}}])
def test_rows_numbered_in_another_order_are_known_by_their_questions(nest):
    texts = [f"Which is number {at}?" for at in range(4)]
    quiz = read_dataset(
        EXAMS, lines({"question": text, "choices": ["x", "y"], "answer": "A"} for text in texts)
    ).dataset

    def rows(order):
        return [{"id": at, "prediction": "B", **nest(text)} for at, text in enumerate(order)]

    assert len(read_predictions(EXAMS, quiz, rows(texts)).answers) == 4
    assert len(read_predictions(EXAMS, quiz, rows([*texts[:3], "A question since reworded"])).answers) == 4
    assert 'id "0" has the' in refusal(read_predictions, EXAMS, quiz, rows(texts[::-1]))


@pytest.mark.parametrize("content", [{"q1": [2, 0, 1, 3]}, [{"id": "q1", "prediction": [3, 1, 2, 4]}]])
def test_a_ranking_is_read_as_scores_with_a_warning(content):
    assert "If it ranks them" in said(read_exams(content))
    assert "ranks" not in said(read_exams({"q1": [0, 0, 1, 0]}))


def test_answers_that_all_look_like_scores_get_a_warning():
    assert "and not scores" in said(read_open({"capital of france": -3.25, "capital of italy": 0.5}))
    assert "and not scores" not in said(read_open({"capital of france": "Paris", "capital of italy": 0.5}))


def test_a_questions_text_under_another_name_is_offered_as_its_id():
    rows = [{"query": row["question"], "prediction": "x"} for row in OPEN_ROWS]
    assert offered(read_open, rows) == ["id=query"]


def test_a_printed_value_is_named_by_its_own_field():
    assert '"Output" is a printed' in refusal(read_open, [{"question": "capital of france", "Output": "tensor(3)"}])


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("probs", lambda n, p: [1 - p, p]),
        ("output", lambda n, p: n),
        ("response", lambda n, p: f"I would not say, at {p}"),
        ("pred_label", lambda n, p: -1),
        ("predicted_category", lambda n, p: n),
        ("text_out", lambda n, p: f"Classify review {p}.\nLabel: {CLASSES[n]}"),
        ("raw", lambda n, p: f"tensor([{1 - p}, {p}])"),
        ("raw", lambda n, p: f"[{1 - p} {p}]"),
    ],
)
def test_a_label_is_not_read_beside_output_of_any_name(name, make):
    assert offered(classify, beside_label(lambda n, p: {name: make(n, p)})) == ["answer=label", f"answer={name}"]


def test_a_label_is_read_beside_what_describes_the_run_and_beside_its_own_probability():
    rows = beside_label(
        lambda n, p: {"probability": p, "latency": p / 3, "lang": "en" if p % 0.2 < 0.1 else "de"}, GUESS
    )
    assert classify(rows).answers == GUESSED


plums = read_dataset(
    EXAMS,
    lines({"question": f"{at}?", "choices": [f"{each}{at}" for each in "wxyz"], "answer": "A"} for at in range(24)),
).dataset
read_plums = partial(read_predictions, EXAMS, plums)


def beside_answer(make):
    return [{"id": at, "answer": "ABC"[at % 3], **make(at)} for at in range(24)]


@pytest.mark.parametrize(
    ("path", "make"),
    [
        ("ours", lambda at: {"ours": at % 4 if at else -1}),
        ("ours", lambda at: {"ours": at % 4 if at else "invalid"}),
        ("ours", lambda at: {"ours": f"LABEL_{at % 4}"}),
        ("ours[0]", lambda at: {"ours": [[0.1, 0.2, 0.3, 0.4]]}),
        ("ours[0][0]", lambda at: {"ours": [["D", 0.6], ["A", 0.4]]}),
        ("ours", lambda at: {"ours": {"D": 4, "A": 1}}),
        ("response.answer", lambda at: {"response": '{"answer": "D"}'}),
        ("[llA, llB, llC, llD, llE]", lambda at: {f"ll{each}": 0.2 for each in "ABCDE"[: 4 + (at == 0)]}),
    ],
)
def test_a_column_of_choices_is_noticed_whatever_its_form_or_flaws(path, make):
    assert offered(read_plums, beside_answer(make))[:2] == ["answer=answer", f"answer={path}"]


@pytest.mark.parametrize(
    "make",
    [
        lambda at: {"dataset": "plums", "finish_reason": "stop", "error": None, "checkpoint": "best"},
        lambda at: {"question": {"stem": f"{at}?", "answer": "D"}, "gold": {"output": "ABCD"[at % 4]}},
        lambda at: {"gt": "ABCD"[at % 4], "prompt": [{"role": "system"}, {"role": "user", "content": f"A. w{at}"}]},
        lambda at: {"system_prompt": "You are helpful.", "acc": at % 2, "usage": {"completion_tokens": 1 + at % 3}},
        lambda at: {f"option_{letter}": f"{each}{at}" for letter, each in zip("abcd", "wxyz", strict=True)},
    ],
)
def test_what_describes_the_run_or_copies_the_question_is_no_rival(make):
    assert list(read_plums(beside_answer(make)).answers.values()) == list("ABC" * 8)


def scored_choices(at):
    return [
        {"label": label, "text": f"{text}{at}", "score": 0.1 + (place == at % 4) / 2}
        for place, (label, text) in enumerate(zip("ABCD", "wxyz", strict=True))
    ]


def by_text(at):
    return {each["text"]: each["score"] for each in reversed(scored_choices(at))}


@pytest.mark.parametrize(
    ("path", "make"),
    [
        ("ours", lambda at: {"ours": by_text(at)}),
        ("ours", lambda at: {"ours": str(by_text(at))}),
        ("max_by(choices, &score).label", lambda at: {"choices": scored_choices(at)}),
        ("max_by(question.choices, &score).label", lambda at: {"question": {"choices": scored_choices(at)}}),
        ("ours[*][0][0]", lambda at: {"ours": [[[str(each["score"]), "False"]] for each in scored_choices(at)]}),
        (
            "prompt[-1].content",
            lambda at: {"prompt": [{"role": "user", "content": "?"}, {"role": "assistant", "content": "ABCD"[at % 4]}]},
        ),
        ("prompt.completion", lambda at: {"prompt": {"text": f"{at}?", "completion": "ABCD"[at % 4]}}),
    ],
)
def test_output_that_lies_among_the_questions_own_words_is_offered(path, make):
    rows = beside_answer(make)
    assert offered(read_plums, rows)[:2] == ["answer=answer", f"answer={path}"]
    assert list(read_plums(rows, fields=[f"answer={path}"]).answers.values()) == list("ABCD" * 6)


def test_choices_that_are_letters_are_keyed_as_the_files_other_choices_are():
    asked = [{"question": "?" * len(each[0]), "choices": each, "answer": "A"} for each in (["B", "A"], ["one", "two"])]
    read = partial(read_predictions, EXAMS, read_dataset(EXAMS, lines(asked)).dataset)
    for second, first in (({"one": 0.1, "two": 0.9}, "B"), ({"A": 0.1, "B": 0.9}, "A")):
        rows = [{"id": 0, "probs": {"A": 0.8, "B": 0.2}}, {"id": 1, "probs": second}]
        assert read(rows).answers == {"0": first, "1": "B"}


def test_evidence_in_a_copied_row_gets_a_warning():
    row = {"id": "s1", "prediction": "x", "evidence": "y"}
    assert "If it is the reference too" in said(read_spans([row | {"answer": "z"}]))
    assert "reference" not in said(read_spans([row]))


def test_a_column_for_a_choice_that_one_question_has_is_not_taken_for_a_blank_reply():
    asked = [{"question": f"{at}?", "choices": ["x", "y", "z"][: 2 + (at == 1)], "answer": "A"} for at in range(300)]
    table = "id,answer,C\n" + "".join(f"{at},B,{'z' * (at == 1)}\n" for at in range(300))
    assert len(read_predictions(EXAMS, read_dataset(EXAMS, lines(asked)).dataset, table).answers) == 300


def test_the_samples_of_fields_that_begin_alike_show_where_they_differ():
    said = refusal(read_plums, beside_answer(lambda at: {"ours": "D" if at == 20 else "ABC"[at % 3]}))
    assert 'For "C", "A", "B", add --field answer=answer' in said
    assert 'For "D", "A", "B", add --field answer=ours' in said


def test_a_target_is_offered_only_where_nothing_else_is_named_as_the_answer():
    rows = [{"id": at, "target": name} for at, name in GUESSED.items()]
    assert offered(classify, rows) == ["answer=target"]
    assert classify(beside_label(lambda n, p: {"target": "pos" if p > 0.7 else "neg"}, GUESS)).answers == GUESSED


@pytest.mark.parametrize(
    "make",
    [
        lambda rows: rows,
        lambda rows: lines(row | {"answers": ["pos", "neg"]} for row in rows),
        lambda rows: {"seed": "none", "outputs": rows},
        lambda rows: "Q,prediction\n" + "".join(f"{row['Q']},{row['prediction']}\n" for row in rows),
    ],
)
def test_a_log_with_no_ids_is_matched_by_its_questions_in_any_task(make):
    log = make([{"Q": f"Review {at}", "prediction": name} for at, name in reversed(GUESSED.items())])
    assert offered(classify, log) == ["id=Q"]
    assert classify(log, fields=["id=Q"]).answers == GUESSED


def test_a_text_that_two_questions_share_is_no_id():
    asked = lines({"question": "Which is true?", "choices": [each, "z"], "answer": "A"} for each in "xy")
    read = partial(read_predictions, EXAMS, read_dataset(EXAMS, asked).dataset)
    assert "fits 2 questions" in refusal(read, [{"id": "Which is true?", "prediction": "A"}])


def test_a_row_with_a_cell_named_like_a_column_is_not_the_header():
    table = "Number,Ours\n" + "".join(f"{at},{'BA'[at % 2]}\n" for at in range(24))
    assert offered(read_plums, table) == ["id=Number"]


def test_a_columns_name_may_have_a_line_break():
    table = 'id,"Our\nguess",note\n' + "".join(f"{at},{name},\n" for at, name in GUESSED.items())
    assert classify(table, fields=["answer=Our guess"]).answers == GUESSED


def test_a_list_of_names_that_need_quotes_gets_that_advice():
    assert "put double quotes" in refusal(partial(read_plums, fields=["answer=[P 1, P 2]"]), [{"id": 0, "P 1": 1}])


def test_a_blank_column_of_ids_is_called_blank():
    assert 'The column "id" is blank' in refusal(read_plums, "id,prediction\n,A\n,B\n")
