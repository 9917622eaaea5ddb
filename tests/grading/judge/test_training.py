import math
import random
import re

import pytest

from grading.judge.audit.labels import Labels, question_key
from grading.judge.cases import Case, Labelled
from grading.judge.loading import load_judge
from grading.judge.training.examples import draw_examples
from grading.judge.training.recipes import Recipe
from grading.judge.training.trainer import split_labels, train_judge
from grading.problems import BadInput
from tests.tiny_judge import WORDS


def cities(*, same_is_right=True):
    cases = [Case(f"What city {n}?", (WORDS[n % len(WORDS)],), word) for n in range(40) for word in WORDS]
    return Labels("cities.csv", tuple(Labelled(c, (c.candidate in c.references) == same_is_right) for c in cases))


LABELS = cities()


def questions(answers):
    return {answer.case.question for answer in answers}


def train(base, output, labels=LABELS, **settings):
    recipe = Recipe(str(base), learning_rate=0.003, **settings)
    return train_judge(split_labels([labels], (), recipe), recipe, output, lambda done, total: None)


def test_the_split_is_by_question_and_seeded_and_leaves_out_what_is_excluded():
    split = split_labels([LABELS], {question_key("what city 7")}, Recipe("base"))
    assert (len(questions(split.training)), len(questions(split.held_out))) == (35, 4)
    assert questions(split.training) | questions(split.held_out) == questions(LABELS.answers) - {"What city 7?"}
    assert split.shares[0].excluded == len(WORDS)
    assert split == split_labels([LABELS], {question_key("what city 7")}, Recipe("base"))
    assert split != split_labels([LABELS], {question_key("what city 7")}, Recipe("base", seed=1))


@pytest.mark.parametrize(
    ("answers", "reason"),
    [(LABELS.answers[:16], "2 are left"), ([a for a in LABELS.answers if a.correct], "both right and wrong")],
)
def test_labels_that_can_teach_nothing_are_refused(answers, reason):
    with pytest.raises(BadInput, match=reason):
        split_labels([Labels("few.csv", answers)], (), Recipe("base"))


def test_an_answer_is_paired_with_its_closest_reference_and_rare_right_ones_weigh_more():
    said = {"Bobbie Scot": True, "Jon Russel": False, "Jan Russo": False}
    answers = [Labelled(Case("who", ("Jo Russell", "Bobby Scott"), text), right) for text, right in said.items()]
    drawn = [(example.pair.reference, example.weight) for example in draw_examples(answers, random.Random(0))]
    assert drawn == [("Bobby Scott", 2), ("Jo Russell", 1), ("Jo Russell", 1)]


# The same new head learns a rule and its opposite, so neither can be luck.
@pytest.mark.parametrize("same_is_right", [True, False])
def test_an_encoder_without_a_head_becomes_a_judge_with_a_card(tiny_judge_folder, tokenizer, tmp_path, same_is_right):
    from transformers import AutoModel

    AutoModel.from_pretrained(tiny_judge_folder).save_pretrained(tmp_path / "encoder")
    tokenizer.save_pretrained(tmp_path / "encoder")
    audit = train(
        tmp_path / "encoder", tmp_path / "new/judge", cities(same_is_right=same_is_right), epochs=10, tricks=False
    )
    judge = load_judge(tmp_path / "new/judge")
    assert judge.verdicts([Case("What city 99?", ("oslo",), "oslo")]) == [same_is_right]
    assert (audit.agreement, audit.total, audit.signature) == (100, 32, judge.signature)
    assert judge.signature.startswith("judge:encoder-fine-tuned|")
    card = (tmp_path / "new/judge/README.md").read_text(encoding="utf-8")
    assert all(
        fact in card for fact in ("cities.csv", "288 distinct answers", "no generated", "100.0", judge.signature)
    )
    assert str(tmp_path) not in card


def test_generated_examples_are_trained_on_and_the_card_counts_them(tiny_judge_folder, tmp_path):
    steps = {}
    for tricks in (True, False):
        recipe, heard = Recipe(str(tiny_judge_folder), epochs=1, tricks=tricks), []
        train_judge(
            split_labels([LABELS], (), recipe), recipe, tmp_path / str(tricks), lambda *at, to=heard: to.append(at)
        )
        steps[tricks] = len(heard)
    card = (tmp_path / "True/README.md").read_text(encoding="utf-8")
    wrong, right = map(int, re.findall(r"added (\d+) wrong and (\d+) right examples that were generated", card)[0])
    assert wrong > right > 0
    assert steps[True] - steps[False] == math.ceil((wrong + right) / 32)


def test_a_seed_gives_the_same_judge_again(tiny_judge_folder, tmp_path):
    audits = (train(tiny_judge_folder, tmp_path / str(n), seed=seed, epochs=1) for n, seed in enumerate((0, 0, 1)))
    first, again, other = audits
    assert first.signature == again.signature != other.signature


def test_a_folder_in_use_is_not_overwritten(tiny_judge_folder):
    with pytest.raises(BadInput, match="already exists"):
        train(tiny_judge_folder, tiny_judge_folder)


def test_an_interrupted_training_leaves_nothing(tiny_judge_folder, tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    recipe = Recipe(str(tiny_judge_folder))
    with pytest.raises(KeyboardInterrupt):
        train_judge(split_labels([LABELS], (), recipe), recipe, tmp_path / "judge", interrupt)
    assert not list(tmp_path.iterdir())


def test_references_that_hold_one_another_are_added_as_right():
    answers = [Labelled(Case(f"who {n}", ("Ann", "Ann Lee", "Bo"), "Cy"), False) for n in range(20)]
    added = [example for example in draw_examples(answers, random.Random(0)) if example.pair.candidate != "Cy"]
    assert [set(example.pair[1:]) for example in added] == [{"Ann", "Ann Lee"}] * 20
    assert all(example.correct for example in added)
