import random

import pytest

from grading.judge.bem.encoding import Encoded
from tests.needs import need_models

SIZES = {"vocab_size": 50, "hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4}
SIZES |= {"intermediate_size": 64, "initializer_range": 0.2}


@pytest.fixture
def torch():
    need_models()
    import torch

    return torch


def random_model(torch, kind="bert", **settings):
    from transformers import AutoConfig, AutoModelForSequenceClassification

    torch.manual_seed(0)
    model = AutoModelForSequenceClassification.from_config(AutoConfig.for_model(kind, **SIZES, **settings))
    for name, weight in model.named_parameters():
        if name.endswith("bias"):
            weight.data.normal_(0, 0.1)
    return model.eval()


def random_pairs(count):
    chance = random.Random(0)
    lengths = sorted(chance.randint(5, 12) for _ in range(count))
    return [Encoded(tuple(chance.choices(range(3, 50), k=length)), chance.randint(2, 4)) for length in lengths]


def plain_logits(torch, model, pairs):
    def one(pair):
        segments = {"token_type_ids": torch.tensor([pair.segments])} if model.config.type_vocab_size > 1 else {}
        return model(input_ids=torch.tensor([pair.ids]), **segments).logits

    with torch.inference_mode():
        return torch.cat([one(pair) for pair in pairs])


@pytest.mark.parametrize(
    ("kind", "settings", "onednn", "packed"),
    [
        ("bert", {}, True, True),
        ("bert", {}, False, True),
        ("bert", {"hidden_act": "relu"}, True, False),
        ("roberta", {"type_vocab_size": 1}, True, False),
    ],
)
def test_a_batch_gets_the_logits_of_a_plain_loop(torch, monkeypatch, kind, settings, onednn, packed):
    from grading.judge.bem.classifier import forward_pass
    from grading.judge.bem.packed import PackedBert

    if not onednn:
        monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: False)
    model, pairs = random_model(torch, kind, **settings), random_pairs(20)
    expected = plain_logits(torch, model, pairs)
    forward = forward_pass(model, torch.float32)
    assert isinstance(forward, PackedBert) == packed
    with torch.inference_mode():
        torch.testing.assert_close(forward(pairs), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize(("activation", "untrained"), [("gelu", ("embeddings", "layer.0")), ("relu", ("word_emb",))])
def test_a_training_step_gets_the_gradients_of_a_plain_loop(torch, activation, untrained):
    from grading.judge.training.passes import training_pass

    model, plain = (random_model(torch, hidden_act=activation) for _ in range(2))
    pairs = random_pairs(20)
    training_pass(model, torch.float32)(pairs).square().sum().backward()
    for pair in pairs:
        inputs = {"input_ids": torch.tensor([pair.ids]), "token_type_ids": torch.tensor([pair.segments])}
        plain(**inputs).logits.square().sum().backward()
    for (name, weight), expected in zip(model.named_parameters(), plain.parameters(), strict=True):
        if any(part in name for part in untrained):
            assert weight.grad is None
        else:
            torch.testing.assert_close(weight.grad, expected.grad, atol=1e-3, rtol=1e-3)


def need_vnni():
    from grading.judge.bem.integers import has_vnni

    if not has_vnni():
        pytest.skip("this CPU has no VNNI")


def test_integers_stay_close_beside_a_huge_channel_and_on_rows_unlike_the_first(torch):
    from grading.judge.bem.integers import IntegerDense

    need_vnni()
    torch.manual_seed(0)
    layer, sizes = torch.nn.Linear(128, 48), torch.ones(128).index_fill(0, torch.tensor([5]), 300)
    with torch.inference_mode():
        layer.weight[:, 5] /= 30
        dense = IntegerDense([layer])
        dense(torch.randn(50, 128) * sizes + 3)
        for scale in (1, 20):
            rows = torch.randn(50, 128) * sizes * scale + 3
            torch.testing.assert_close(dense(rows), layer(rows), atol=0.03 * scale, rtol=0)


@pytest.mark.parametrize(("activation", "rough"), [("gelu", "integers"), ("gelu", "bfloat16"), ("relu", "bfloat16")])
def test_verdicts_that_the_rough_pass_gets_wrong_are_put_right(torch, activation, rough):
    from grading.judge.bem.classifier import TorchClassifier, margins
    from grading.judge.bem.integers import IntegerDense

    model, pairs = random_model(torch, hidden_act=activation), random_pairs(2000)
    if rough == "integers":
        need_vnni()
        classifier = TorchClassifier(model, bfloat16=False, sample=pairs[::200])
        assert isinstance(classifier.rough.layers[0].project, IntegerDense)
    else:
        classifier = TorchClassifier(model, bfloat16=True)
    with torch.inference_mode():
        # With the threshold in the thick of the pairs, rounding is sure to carry some across it.
        model.classifier.bias[1] -= margins(classifier.exact(pairs)).quantile(0.5)
        expected = (margins(classifier.exact(pairs)) > 0).tolist()
        assert (margins(classifier.rough(pairs)) > 0).tolist() != expected
    exact, asked = classifier.exact, []
    classifier.exact = lambda batch: asked.extend(batch) or exact(batch)
    assert [verdict for at in range(0, 2000, 50) for verdict in classifier.accepts(pairs[at : at + 50])] == expected
    assert len(asked) < len(pairs) / 2
