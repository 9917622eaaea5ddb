import csv
import json
import re

import pytest

from grading.judge.bem import judging
from grading.judge.bem.judging import THRESHOLD, Judge
from grading.judge.cases import Case
from tests.tiny_judge import WORDS

QUESTION = "What is the capital?"
GRID = [Case(QUESTION, (right,), f"It is {said.title()}.") for right in WORDS for said in WORDS]
TRUTH = [right == said for right in WORDS for said in WORDS]


class Store(dict):
    def get(self, keys):
        return {key: self[key] for key in keys if key in self}

    def put(self, verdicts):
        self.update(verdicts)


class Counting:
    def __init__(self, classifier):
        self.classifier, self.pairs = classifier, 0

    def accepts(self, batch):
        self.pairs += len(batch)
        return self.classifier.accepts(batch)


@pytest.fixture
def counted(tiny):
    return Judge(tiny.signature, tiny.encoder, Counting(tiny.classifier))


def test_the_model_decides(tiny):
    assert tiny.verdicts(GRID) == TRUTH


def test_any_reference_will_do(tiny):
    cases = [Case(QUESTION, ("rome", "oslo", "paris"), said) for said in ("rome", "paris", "cairo")]
    assert tiny.verdicts(cases) == [True, True, False]


@pytest.mark.parametrize("blank", ["", " \n", "\u200b"])
def test_a_blank_answer_is_wrong_without_asking(counted, blank):
    assert counted.verdicts([Case(QUESTION, (blank, "paris"), blank), Case(QUESTION, (), "paris")]) == [False, False]
    assert counted.classifier.pairs == 0


def test_an_exact_match_is_still_put_to_the_model(counted):
    counted.verdicts([Case(QUESTION, ("paris",), "paris")])
    assert counted.classifier.pairs == 1


def test_a_repeated_case_and_the_references_after_the_likeliest_cost_nothing(counted):
    assert counted.verdicts([Case(QUESTION, ("rome", "oslo", "Paris"), "paris")] * 3) == [True] * 3
    assert counted.classifier.pairs == 1


def test_stored_verdicts_are_not_judged_again(counted):
    store = Store()
    counted.verdicts(GRID[:40], store)
    assert counted.verdicts(GRID, store) == TRUTH
    assert counted.classifier.pairs == len(store) == len(GRID)
    assert all(re.fullmatch("[0-9a-f]{32}", key) for key in store)


def test_another_judge_shares_no_verdicts(tiny):
    store = Store()
    tiny.verdicts(GRID, store)
    Judge("another", tiny.encoder, tiny.classifier).verdicts(GRID, store)
    assert len(store) == 2 * len(GRID)


def test_an_interrupted_judging_resumes(counted, monkeypatch):
    monkeypatch.setattr(judging, "TOKENS_PER_BATCH", 100)
    store, heard = Store(), []

    def interrupt(done, total):
        if done > 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        counted.verdicts(GRID, store, interrupt)
    kept = len(store)
    assert 20 < kept < len(GRID)
    assert counted.verdicts(GRID, store, lambda *told: heard.append(told)) == TRUTH
    assert counted.classifier.pairs == len(GRID)
    assert (heard[0], heard[-1]) == ((kept, 64), (64, 64))
    assert heard == sorted(heard)


def test_the_rule_gives_the_original_verdicts_from_the_original_probabilities(reference_data):
    with (reference_data / "open-qa/labels/NQ301_BEM.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    cases = [Case(row["id"], tuple(row["Gold answers"].split(" | ")), row["Model answer"]) for row in rows]
    recorded = {
        (case.question, reference, case.candidate): probability
        for case, row in zip(cases, rows, strict=True)
        for reference, (_, probability) in zip(
            case.references, json.loads(row["BEM probs per gold answer"]), strict=True
        )
    }

    class Replay:
        def encode(self, pairs):
            return pairs

        def accepts(self, batch):
            return [recorded[pair] > THRESHOLD for pair in batch]

    assert len(cases) == 1490
    assert Judge("replay", Replay(), Replay()).verdicts(cases) == [row["Acceptable?"] == "Yes" for row in rows]
