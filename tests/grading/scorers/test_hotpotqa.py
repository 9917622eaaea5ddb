import pytest

from tests.grading.samples import (
    HOTPOT_ROW,
    HOTPOTQA,
    hotpot_set,
    lines,
    read_dataset,
    read_predictions,
    refusal,
    said,
    scored,
)

FACTS = [["Vel", 1], ["Vel", 0], ["Vel", 1]]


def item_scores(content, dataset=hotpot_set):
    return {key: value for key, (value,) in scored(HOTPOTQA, dataset, content).items()}


@pytest.mark.parametrize(
    "content",
    [
        {"answer": {"h1": "Orn"}, "sp": {"h1": FACTS}},
        {"h1": {"answer": "Orn", "sp": FACTS}},
        [{"_id": "h1", "prediction": "Orn", "sp": {"title": ["Vel", "Vel"], "sent_id": [0, 1]}}],
        f'id,answer,sp\nh1,Orn,"{FACTS}"\n',
    ],
)
def test_joint_scores_come_from_the_products_of_precisions_and_recalls(content):
    found = item_scores(content)
    assert (found["f1"], found["support_f1"], found["joint_f1"]) == pytest.approx((2 / 3, 1 / 2, 1 / 3))


def test_a_missing_part_scores_nothing_and_gets_a_warning():
    content = {"answer": {"h1": "mount orn"}, "sp": {}}
    assert {key for key, value in item_scores(content).items() if value} == {"f1", "exact_match"}
    assert 'has no "sp"' in said(read_predictions(HOTPOTQA, hotpot_set, content))
    found = item_scores({"answer": {}, "sp": {"h1": HOTPOT_ROW["supporting_facts"]}})
    assert {key for key, value in found.items() if value} == {"support_f1", "support_exact_match"}


@pytest.mark.parametrize(
    ("reference", "answer", "f1"), [("yes", "Yes.", 1), ("yes", "yes it is", 0), ("no way", "no", 0)]
)
def test_yes_and_no_get_no_partial_credit(reference, answer, f1):
    dataset = read_dataset(HOTPOTQA, [HOTPOT_ROW | {"answer": reference}]).dataset
    assert item_scores({"h1": answer}, dataset)["f1"] == f1


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ([["Vel", "first"]], "needs a sentence's number"),
        *((each, "list of pairs") for each in (["Vel", 1], [["Vel", 1, 2]], [[["Vel"], 1]], "Vel")),
    ],
)
def test_facts_of_another_shape_are_refused(facts, message):
    assert message in refusal(item_scores, [{"id": "h1", "answer": "Orn", "sp": facts}])


def test_the_hubs_parallel_lists_give_the_same_set():
    def columns(name, part):
        return dict(zip(("title", part), zip(*HOTPOT_ROW[name], strict=True), strict=True))

    row = HOTPOT_ROW | {
        "context": columns("context", "sentences"),
        "supporting_facts": columns("supporting_facts", "sent_id"),
    }
    assert read_dataset(HOTPOTQA, lines([row])).dataset == hotpot_set


def test_facts_are_explained_by_their_sentences():
    told = HOTPOTQA.explain(hotpot_set.items[0], {"answer": "Orn", "sp": [["Vel", 0], ["Vel", 9]]})
    assert told.evidence == "The Vel is a river.\nVel, sentence 9"
    assert told.expected_evidence == ("It rises in Lake Tay.\nTay lies on Mount Orn.",)
