"""From a step's pairs to logits that can be differentiated."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import torch
from torch.nn import functional

from grading.judge.bem.classifier import padded_inputs
from grading.judge.bem.encoding import Encoded, batches
from grading.judge.bem.packed import Layer, can_pack, embed

TOKENS_PER_BATCH = 512
FROZEN_SHARE = 1 / 3

Pass = Callable[[Sequence[Encoded]], torch.Tensor]
Runs = Sequence[tuple[int, int]]
"""For each run of sequences of one length: how many there are, and that length."""


def training_pass(model: Any, dtype: torch.dtype) -> Pass:
    """Freezes what is not to be trained. The pass takes pairs in order of length."""
    # Most words never occur in the labels, and should keep their place beside those that do.
    model.get_input_embeddings().requires_grad_(False)
    if can_pack(model):
        return _packed_pass(model, dtype)

    def padded(pairs: Sequence[Encoded]) -> torch.Tensor:
        groups = batches([len(pair) for pair in pairs], TOKENS_PER_BATCH)
        return torch.cat([model(**padded_inputs(model, [pairs[i] for i in group])).logits for group in groups])

    return padded


def _packed_pass(model: Any, dtype: torch.dtype) -> Pass:
    """BERT with no padding. Its lowest layers stay as they are, which spares their backward pass."""
    bert, layers = model.bert, model.bert.encoder.layer
    count = int(len(layers) * FROZEN_SHARE)
    if count:
        bert.embeddings.requires_grad_(False)
    frozen = [Layer(layer.requires_grad_(False), model.config.num_attention_heads, dtype) for layer in layers[:count]]

    def packed(pairs: Sequence[Encoded]) -> torch.Tensor:
        hidden, runs = embed(bert.embeddings, pairs)
        for fixed in frozen:
            hidden = fixed(hidden, runs, cls_only=False)
        for layer in layers[count:-1]:
            hidden = _through(layer, hidden, runs, hidden, runs)
        cls = hidden[[0, *accumulate(map(len, pairs[:-1]))]]
        cls = _through(layers[-1], hidden, runs, cls, [(number, 1) for number, _ in runs])
        return model.classifier(bert.pooler(cls[:, None]))

    return packed


def _through(layer: Any, hidden: torch.Tensor, runs: Runs, wanted: torch.Tensor, wanted_runs: Runs) -> torch.Tensor:
    """A layer's output for the `wanted` rows of `hidden`, by its own modules: `Layer` keeps no gradients."""
    own = layer.attention.self

    def by_head(rows: torch.Tensor, shapes: Runs) -> list[torch.Tensor]:
        parts = zip(rows.split([number * length for number, length in shapes]), shapes, strict=True)
        return [part.view(*shape, own.num_attention_heads, -1).transpose(1, 2) for part, shape in parts]

    inputs = by_head(own.query(wanted), wanted_runs), by_head(own.key(hidden), runs), by_head(own.value(hidden), runs)
    attended = [
        found.transpose(1, 2).flatten(2).flatten(0, 1)
        for found in map(functional.scaled_dot_product_attention, *inputs)
    ]
    return layer.feed_forward_chunk(layer.attention.output(torch.cat(attended), wanted))
