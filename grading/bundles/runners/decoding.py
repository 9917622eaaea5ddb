"""Greedy decoding, from tokens to tokens."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

import torch
import transformers

from grading.bundles.runners.models import Model, batches


def continuations(
    model: Model, prompts: Sequence[list[int]], settings: Mapping[str, Any], most: int, until: str = ""
) -> list[list[int]]:
    """What the model writes after each prompt: `most` tokens, or fewer if it ends or has written `until`."""
    causal, tokenizer, own = settings["head"] == "causal", model.tokenizer, model.network.generation_config
    ends = own.eos_token_id if isinstance(own.eos_token_id, list) else [own.eos_token_id]
    # A base model that was tuned to chat often has the end of a turn only in its tokenizer.
    ends = sorted({*ends, tokenizer.eos_token_id if settings["chat_template"] else None} - {None})
    # The checkpoint's own choices of sampling, beams and penalties would be settings that the entry does not show.
    kept = ("bos_token_id", "decoder_start_token_id", "forced_bos_token_id")
    model.network.generation_config = transformers.GenerationConfig(
        do_sample=False,
        max_new_tokens=most,
        pad_token_id=tokenizer.pad_token_id,
        eos_token_id=ends or None,
        **{name: getattr(own, name, None) for name in kept},
    )
    written: list[list[int]] = [[]] * len(prompts)
    for batch in batches(list(map(len, prompts)), settings["batch_size"]):
        inputs = model.pad([{"input_ids": prompts[at]} for at in batch], "left" if causal else "right")
        start = inputs["input_ids"].shape[1] if causal else 0
        stops = [_having_written(tokenizer, until, start)] if until else []
        rows = model.network.generate(**inputs, stopping_criteria=stops)[:, start:].tolist()
        for at, row in zip(batch, rows, strict=True):
            # A seq2seq model's output may start with the end token, so it is not cut there.
            written[at] = list(takewhile(lambda token: token not in ends, row)) if causal else row
    return written


def _having_written(tokenizer: Any, text: str, start: int) -> Any:
    def reached(tokens: Any, scores: Any, **_: Any) -> Any:
        tails = tokenizer.batch_decode(tokens[:, start:][:, -len(text) :])
        return torch.tensor([text in tail for tail in tails], device=tokens.device)

    return reached
