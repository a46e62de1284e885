"""int8 layers whose inputs have the same scales in every row.

oneDNN can then add the bias, apply GELU and round for the next layer within a product, which saves
a fifth of a small encoder's time. The price is half as much rounding error again.
"""

import torch
from torch import Tensor, nn

from coref.model.encoder.linear import Int8Linear, int8_products

# An input's range, in its deviations on the sample. Clipping the rare large values does more harm
# than coarse steps do. No range is over WIDEST times the usual one, or its weights would be coarse.
DEVIATIONS, WIDEST = 13.0, 4.0
# GELU's values are bytes that reach from its minimum, -0.17, to 7.8.
GELU_STEP, GELU_ZERO = 1 / 32, 6


class FixedInt8Linear(Int8Linear):
    """Each input has one scale, which the first call sets."""

    def _widths(self, sample: Tensor, centres: Tensor) -> Tensor:
        furthest = (sample - centres).abs().amax(dim=0)
        ranges = torch.maximum(DEVIATIONS * sample.std(dim=0), 1.1 * furthest)
        usual = ranges.median().clamp_min(1e-12)
        return ranges.clamp(usual, WIDEST * usual) / 127

    def _multiplied(self, rows: Tensor) -> Tensor:
        steps = torch.addcmul(self._shifts + self._rounding, rows, self._gains).clamp_(0, 255)
        return self._outputs(self._padded(steps.to(torch.int16)))[: len(rows)]

    def _outputs(self, rounded: Tensor) -> Tensor:
        return int8_products(rounded, self._weight, self._scales, self._zeros, self._bias)


class Widening(FixedInt8Linear):
    """Gives GELU of its outputs, as the bytes that ``Narrowing`` reads."""

    def _outputs(self, rounded: Tensor) -> Tensor:
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(
            *(rounded, 1.0, 128, self._weight, self._scales, self._zeros, self._bias),
            *(GELU_STEP, GELU_ZERO, torch.uint8, "gelu", [], "none"),
        )
        return outputs


class Narrowing(Int8Linear):
    def __init__(self, linear: nn.Linear | None) -> None:
        super().__init__(None)
        if linear is not None:
            steps = torch.full([linear.in_features], GELU_STEP)
            self._fit(linear, torch.zeros_like(steps), steps)

    def _multiplied(self, rows: Tensor) -> Tensor:
        held = self._weight, self._scales, self._zeros, self._bias
        return int8_products(self._padded(rows), *held, zero=GELU_ZERO)[: len(rows)]


# For the four products of a layer of BERT, in order.
FIXED_KINDS = (FixedInt8Linear, FixedInt8Linear, Widening, Narrowing)
