"""BERT's forward pass with no padding, and with the last layer computed for `[CLS]` alone."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, groupby
from typing import Any

import torch
from torch.nn import functional

from grading.judge.bem.encoding import Encoded
from grading.judge.bem.integers import IntegerDense


def can_pack(model: Any) -> bool:
    config = model.config
    return (
        config.model_type == "bert"
        and config.hidden_act == "gelu"
        and config.type_vocab_size > 1
        and not config.is_decoder
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
    )


class Dense:
    """Linear layers side by side. On a CPU, oneDNN lays the weights out once and applies GELU as it multiplies."""

    def __init__(self, layers: Sequence[Any], dtype: torch.dtype, *, gelu: bool = False) -> None:
        self.gelu = gelu
        self.weight = torch.cat([layer.weight.detach() for layer in layers]).to(dtype)
        self.bias = torch.cat([layer.bias.detach() for layer in layers]).to(dtype)
        if self.weight.is_cpu and _has_onednn(dtype):
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, 1024)

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        rows = rows.to(self.bias.dtype)
        if self.weight.is_mkldnn:
            activation, approximation = ("gelu", "none") if self.gelu else ("none", "")
            return torch.ops.mkldnn._linear_pointwise(rows, self.weight, self.bias, activation, [], approximation)
        rows = functional.linear(rows, self.weight, self.bias)
        return functional.gelu(rows) if self.gelu else rows


def _has_onednn(dtype: torch.dtype) -> bool:
    # These operators are the ones that torch.compile emits. They are not public, so a later torch may lack them.
    operators = ("_reorder_linear_weight", "_linear_pointwise", "_is_mkldnn_bf16_supported")
    x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    there = x86 and torch.backends.mkldnn.is_available() and all(hasattr(torch.ops.mkldnn, name) for name in operators)
    return there and (dtype != torch.bfloat16 or torch.ops.mkldnn._is_mkldnn_bf16_supported())


class Layer:
    def __init__(self, layer: Any, heads: int, dtype: torch.dtype) -> None:
        attention = layer.attention.self
        self.heads = heads
        dense: Any = IntegerDense if dtype == torch.int8 else partial(Dense, dtype=dtype)
        self.project = dense([attention.query, attention.key, attention.value])
        self.mix = dense([layer.attention.output.dense])
        self.expand = dense([layer.intermediate.dense], gelu=True)
        self.contract = dense([layer.output.dense])
        self.first_norm, self.second_norm = layer.attention.output.LayerNorm, layer.output.LayerNorm

    def __call__(self, hidden: torch.Tensor, runs: Sequence[tuple[int, int]], *, cls_only: bool) -> torch.Tensor:
        """`hidden` has a row for each token and stays float32. A run is a count of pairs, and the length of each."""
        sizes = [count * length for count, length in runs]
        attended = []
        for rows, (count, length) in zip(self.project(hidden).split(sizes), runs, strict=True):
            query, key, value = rows.view(count, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
            found = functional.scaled_dot_product_attention(query[:, :, :1] if cls_only else query, key, value)
            attended.append(found.transpose(1, 2).reshape(-1, hidden.shape[1]))
        if cls_only:
            hidden = torch.cat([rows[::length] for rows, (_, length) in zip(hidden.split(sizes), runs, strict=True)])
        hidden = self.first_norm(hidden.add_(self.mix(torch.cat(attended))))
        return self.second_norm(hidden.add_(self.contract(self.expand(hidden))))


def embed(embeddings: Any, batch: Sequence[Encoded]) -> tuple[torch.Tensor, list[tuple[int, int]]]:
    """A row for each token of the batch, and its runs of pairs of one length."""

    def row(parts: Any) -> torch.Tensor:
        return torch.tensor([list(chain.from_iterable(parts))], device=embeddings.word_embeddings.weight.device)

    hidden = embeddings(
        input_ids=row(pair.ids for pair in batch),
        token_type_ids=row(pair.segments for pair in batch),
        position_ids=row(range(len(pair)) for pair in batch),
    )[0]
    return hidden, [(len(list(pairs)), length) for length, pairs in groupby(batch, len)]


class PackedBert:
    """Gives the logits of a `BertForSequenceClassification`, with its large products done in `dtype`."""

    def __init__(self, model: Any, dtype: torch.dtype) -> None:
        self.embeddings, self.pooler, self.head = model.bert.embeddings, model.bert.pooler, model.classifier
        self.layers = [Layer(layer, model.config.num_attention_heads, dtype) for layer in model.bert.encoder.layer]

    def __call__(self, batch: Sequence[Encoded]) -> torch.Tensor:
        hidden, runs = embed(self.embeddings, batch)
        for layer in self.layers:
            hidden = layer(hidden, runs, cls_only=layer is self.layers[-1])
        return self.head(self.pooler(hidden[:, None]))
