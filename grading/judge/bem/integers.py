"""Linear layers in 8-bit integers, which a CPU with VNNI multiplies four times as fast as float32."""

from collections.abc import Sequence
from typing import Any

import torch

# A few of BERT's channels are far larger than the rest. Rounded with them, the rest would keep only a few bits.
CHANNELS_KEPT_EXACT = 16


def has_vnni() -> bool:
    # These operators are the ones that torch.compile emits. They are not public, so a later torch may lack them.
    there = all(hasattr(torch.ops.onednn, name) for name in ("qlinear_prepack", "qlinear_pointwise"))
    return there and torch.backends.mkldnn.is_available() and getattr(torch.cpu, "_is_vnni_supported", bool)()


class IntegerDense:
    """Linear layers side by side. The first rows that it is given show it how large each channel tends to be.

    Every later row is rounded on a scale of its own, so an unusual one loses precision and is never clipped.
    """

    def __init__(self, layers: Sequence[Any], *, gelu: bool = False) -> None:
        self.gelu = gelu
        self._layers = layers

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        if self._layers:
            self._round_weights(rows)
        evened = torch.addcmul(self._shift, rows, self._scale)
        low, high = evened.amin(1, keepdim=True), evened.amax(1, keepdim=True)
        step = (high - low).clamp_min(1e-12) / 255
        levels = evened.sub_(low - step / 2).mul_(1 / step).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, self._weight, self._steps, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        rest = torch.cat([rows[:, self._exact], low, torch.ones_like(low)], 1)
        product.mul_(step).addmm_(rest, self._rest_weight)
        return torch.ops.aten.gelu_(product) if self.gelu else product

    def _round_weights(self, rows: torch.Tensor) -> None:
        weight = torch.cat([layer.weight.detach() for layer in self._layers])
        bias = torch.cat([layer.bias.detach() for layer in self._layers])
        self._layers = ()
        mean = rows.mean(0)
        spread, size = (rows - mean).abs().amax(0).clamp_min(1e-6), weight.abs().amax(0).clamp_min(1e-6)
        self._exact = (spread * size).topk(min(CHANNELS_KEPT_EXACT, len(mean) // 8)).indices
        exact_weight = weight[:, self._exact].T
        weight[:, self._exact] = 0

        # As in SmoothQuant, half of the unevenness between channels moves from the rows to the weights.
        scale = (size / spread.clamp_min(spread.median())).sqrt()
        evened = weight / scale
        self._scale = scale.index_fill(0, self._exact, 0)
        self._shift = -mean * self._scale
        self._steps = evened.abs().amax(1).clamp_min(1e-12) / 127
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        levels = (evened / self._steps[:, None]).round()
        self._weight = torch.ops.onednn.qlinear_prepack(levels.to(torch.int8), [1024, len(mean)])
        # What the integers leave out: the exact channels, a row's lowest value, and the channels' means with the bias.
        self._rest_weight = torch.vstack([exact_weight, levels.sum(1) * self._steps, bias + weight @ mean])
