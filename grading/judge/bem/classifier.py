"""Running a two-class model on encoded pairs."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch

from grading.judge.bem.encoding import Encoded
from grading.judge.bem.integers import has_vnni
from grading.judge.bem.judging import THRESHOLD
from grading.judge.bem.packed import PackedBert, can_pack

# How far a rough pass strays depends on the model, so "near the threshold" is measured: it is the larger of a share of
# the widest margin and a multiple of the worst error so far. The first pairs are judged both ways to start that off.
SHARE_OF_RANGE = 0.03
TIMES_THE_ERROR = 4
FIRST_COMPARED = 32


def padded_inputs(model: Any, batch: Sequence[Encoded]) -> dict[str, torch.Tensor]:
    """The arguments that any BERT-like model of transformers takes."""
    width = max(map(len, batch))

    def padded(rows: Sequence[tuple[int, ...]], filler: int) -> torch.Tensor:
        return torch.tensor([row + (filler,) * (width - len(row)) for row in rows], device=model.device)

    inputs = {
        "input_ids": padded([pair.ids for pair in batch], model.config.pad_token_id or 0),
        "attention_mask": padded([(1,) * len(pair) for pair in batch], 0),
    }
    # DistilBERT and RoBERTa have no second segment.
    if getattr(model.config, "type_vocab_size", 0) > 1:
        inputs["token_type_ids"] = padded([pair.segments for pair in batch], 0)
    return inputs


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def has_bfloat16(device: str) -> bool:
    """In hardware. Emulated, it is slower than float32."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()


def suits_integers(model: Any) -> bool:
    return model.device.type == "cpu" and can_pack(model) and has_vnni()


def forward_pass(model: Any, dtype: torch.dtype) -> Callable[[Sequence[Encoded]], torch.Tensor]:
    """The quickest way to the model's logits."""
    if can_pack(model):
        return PackedBert(model, dtype)

    def general(batch: Sequence[Encoded]) -> torch.Tensor:
        with torch.autocast(model.device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
            return model(**padded_inputs(model, batch)).logits.float()

    return general


class TorchClassifier:
    """Gives float32's verdicts. A rough pass goes first where one is quicker, and float32 decides the close pairs.

    The rough pass is in bfloat16 where the hardware has that. Otherwise it is in integers, given a `sample` of ordinary
    pairs to set their scales by. Integers multiply faster still, but stray further and so leave float32 more to do.
    """

    def __init__(self, model: Any, *, bfloat16: bool | None = None, sample: Sequence[Encoded] = ()) -> None:
        model = model.to(best_device())
        if bfloat16 is None:
            bfloat16 = has_bfloat16(best_device())
        self.exact = forward_pass(model, torch.float32)
        self.rough = forward_pass(model, torch.bfloat16) if bfloat16 else None
        if not bfloat16 and sample and suits_integers(model):
            self.rough = forward_pass(model, torch.int8)
            with torch.inference_mode():
                self.rough(sample)
        self.near = 0.0
        self._compared = 0

    @torch.inference_mode()
    def accepts(self, batch: Sequence[Encoded]) -> list[bool]:
        if self.rough is None:
            return (margins(self.exact(batch)) > 0).tolist()
        found = margins(self.rough(batch))
        self.near = max(self.near, SHARE_OF_RANGE * float(found.nan_to_num(0, 0, 0).abs().max()))
        unchecked = torch.ones(len(batch), dtype=torch.bool)
        while doubtful := (unchecked & ~self._is_clear(found)).nonzero().flatten().tolist():
            exact = margins(self.exact([batch[index] for index in doubtful]))
            self.near = max(self.near, TIMES_THE_ERROR * float((exact - found[doubtful]).nan_to_num().abs().max()))
            self._compared += len(doubtful)
            found[doubtful], unchecked[doubtful] = exact, False
        return (found > 0).tolist()

    def _is_clear(self, found: torch.Tensor) -> torch.Tensor:
        return found.isfinite() & (found.abs() > self.near) & (self._compared >= FIRST_COMPARED)


def margins(logits: torch.Tensor) -> torch.Tensor:
    """The log-odds of "equivalent", less those of the threshold."""
    return (logits[:, 1] - logits[:, 0]).cpu() - math.log(THRESHOLD / (1 - THRESHOLD))
