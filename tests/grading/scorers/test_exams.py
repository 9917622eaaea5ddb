from collections import Counter

import pytest

from grading.datasets import Dataset
from grading.scorers.exams import LANGUAGE_CODES, ExamsScorer, link_translations
from tests.grading.samples import (
    EXAMS,
    EXAMS_ROWS,
    exams_row,
    exams_set,
    lines,
    read_dataset,
    read_predictions,
    refusal,
    said,
    saved,
)

CROSS = ExamsScorer({"cross_lingual": True})


def test_slices_have_the_papers_names():
    assert [list(item.slices.values()) for item in exams_set.items[:3]] == [
        ["Bulgarian", "Balto-Slavic", "Biology", "Natural science"],
        ["Macedonian", "Balto-Slavic", "Business", "Social science"],
        ["Italian", "Romance", "Agriculture", "Other"],
    ]


def test_the_real_test_set_has_the_papers_shape(reference_data):
    reading = EXAMS.read_dataset(reference_data / "exams/multilingual/test.jsonl.tar.gz")
    items = link_translations(reading.dataset, reference_data / "exams/parallel_questions.jsonl").items
    assert {item.slices["language"] for item in items} == set(LANGUAGE_CODES)
    assert [len({item.slices[key] for item in items}) for key in ("subject", "family", "group")] == [24, 8, 3]
    assert "There are 3 like this" in said(reading)
    sizes = Counter(item.cluster for item in items).values()
    assert sum(size for size in sizes if size > 1) == 6346


def test_paragraphs_are_context(reference_data):
    path = reference_data / "exams/cross-lingual/with_paragraphs/dev_it_with_para.jsonl.tar.gz"
    dataset = EXAMS.read_dataset(path).dataset
    assert len(dataset.items[0].context["paragraphs"]) == len(dataset.items[0].question["choices"])
    assert dataset.without_context() == EXAMS.read_dataset(path.parent.parent / "dev_it.jsonl.tar.gz").dataset


def test_the_hubs_rows_and_a_spreadsheet_give_the_official_files_dataset():
    hub, sheet = [], "ID;Question;A;B;C;D;E;Answer key;Grade;Subject;Language\r\n"
    for row in EXAMS_ROWS:
        stem, choices = row["question"].values()
        lists = {name: [choice.get(name, "") for choice in choices] for name in ("text", "label", "para")}
        hub.append(row | {"question": {"stem": stem, "choices": lists}})
        cells = [row["id"], stem, *[*lists["text"], "", ""][:5], row["answerKey"].lower(), *row["info"].values()]
        sheet += ";".join(map(str, cells)) + "\r\n"
    assert read_dataset(EXAMS, lines(hub)).dataset == exams_set
    assert read_dataset(EXAMS, sheet).dataset == exams_set


def test_a_key_that_matches_no_choice_is_wrong_for_everyone():
    reading = read_dataset(EXAMS, lines([exams_row("q", "@", "Polish", "Law")]))
    assert 'The key "@" matches no choice' in said(reading)
    answers = read_predictions(EXAMS, reading.dataset, {"q": "@"}).answers
    assert EXAMS.score(reading.dataset, answers)["accuracy"].tolist() == [0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (exams_row("q1", "A", "Polish", "Law"), 'The id "q1" is repeated with different content'),
        (exams_row("", "A", "Polish", "Law"), 'The question has no "id"'),
        (exams_row("x", 1, "Polish", "Law"), 'The key "1" could count from 0 or from 1'),
        (exams_row("x", "A", "Polish", "Law", "A"), "The question needs 2 to 26 choices"),
        (exams_row("x", "A", "Polish", "Law", "AA"), "Each choice needs a label of its own"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(row, message):
    assert f"Line 5: {message}" in refusal(read_dataset, EXAMS, lines([*EXAMS_ROWS, row]))


def test_a_row_given_twice_counts_once():
    reading = read_dataset(EXAMS, lines(EXAMS_ROWS + EXAMS_ROWS[:1]))
    assert reading.dataset == exams_set
    assert "counts once" in said(reading)


def test_only_a_cross_lingual_track_has_cohorts_and_leaves_a_language_out():
    assert [cohort.key for cohort in CROSS.cohorts(exams_set)] == ["none", "bg", "it", "mk"]
    assert CROSS.counted(exams_set, "bg").tolist() == [False, True, True, False]
    assert CROSS.counted(exams_set, "none").all()
    assert not EXAMS.cohorts(exams_set)
    assert CROSS.signature() != EXAMS.signature()


def test_questions_in_the_source_language_are_not_missed():
    assert not read_predictions(CROSS, exams_set, {"q2": "A", "3": "A"}, cohort="bg").warnings
    assert "do not count" in refusal(read_predictions, CROSS, exams_set, {"q1": "A"}, cohort="bg")


def test_a_cluster_of_translations_has_one_name_whatever_else_is_in_the_set():
    with saved(lines([{"q4": ["elsewhere"]}, {"elsewhere": ["q2"]}])) as path:
        assert [item.cluster for item in link_translations(exams_set, path).items] == [
            "q1",
            "elsewhere",
            "3",
            "elsewhere",
        ]
        assert link_translations(Dataset(exams_set.items[3:]), path).items[0].cluster == "elsewhere"


def test_an_organiser_can_name_clusters():
    dataset = read_dataset(EXAMS, lines(row | {"cluster": 1} for row in EXAMS_ROWS)).dataset
    assert {item.cluster for item in dataset.items} == {"1"}


def test_a_name_typed_in_another_way_is_the_same_slice():
    sheet = "id,question,A,B,key,grade,subject,language\n1,?,x,y,A,12.0,BIOLOGY.,ｂｇ\n"
    (item,) = read_dataset(EXAMS, sheet).dataset.items
    assert (item.slices, item.question["grade"]) == (exams_set.items[0].slices, 12)
