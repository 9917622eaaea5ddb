import pytest

from grading.judge.bem.encoding import Pair
from grading.judge.bem.pinning import as_pinned
from grading.judge.cases import Case
from grading.judge.loading import load_judge
from grading.problems import Unavailable
from tests.tiny_judge import WORDS, with_three_segment_types

TRAINED_BY_0_1 = {"judge_name": "mine", "id2label": {0: "not equivalent", 1: "equivalent"}}


@pytest.fixture(scope="module")
def three(tiny_judge_folder, tmp_path_factory):
    return load_judge(with_three_segment_types(tiny_judge_folder, tmp_path_factory.mktemp("three")))


def test_the_question_has_a_segment_of_its_own_as_in_the_original_bem(three, tokenizer):
    [encoded] = three.encoder.encode([Pair("What city?", "in Paris", "It is Rome.")])
    assert tokenizer.decode(encoded.ids[6:]).startswith("in paris [SEP] what city")
    assert encoded.segments == (0,) * 6 + (1,) * 3 + (2,) * 4
    assert three.signature.endswith("|encoding:2")


def test_a_signature_of_release_0_1_keeps_its_two_segments_and_its_verdicts(three, tiny):
    cases = [Case(f"is it {asked}", ("oslo",), said) for asked in WORDS for said in WORDS]
    signature = three.signature.replace("encoding:2", "encoding:1")
    earlier = as_pinned(three, signature)
    assert earlier.signature == signature
    assert earlier.verdicts(cases) == tiny.verdicts(cases) != three.verdicts(cases)
    assert as_pinned(three, tiny.signature) is as_pinned(three, three.signature) is three


@pytest.mark.parametrize(
    ("settings", "version"),
    [
        ({"judge_name": "bem"}, 2),
        ({"judge_encoding": 1}, 1),
        (TRAINED_BY_0_1, 1),
        (TRAINED_BY_0_1 | {"judge_encoding": 2}, 2),
    ],
)
def test_a_checkpoint_is_encoded_as_it_was_trained(tiny_judge_folder, tmp_path, settings, version):
    judge = load_judge(with_three_segment_types(tiny_judge_folder, tmp_path, **settings))
    assert judge.signature.endswith(f"|encoding:{version}")


def test_an_unknown_encoding_is_refused(tiny_judge_folder, tmp_path):
    with pytest.raises(Unavailable, match="judge_encoding"):
        load_judge(with_three_segment_types(tiny_judge_folder, tmp_path, judge_encoding=3))
