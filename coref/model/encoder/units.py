"""Narrowing a BERT to some of the units in its feed-forward layers.

A layer's units are stored as a hexadecimal number, in which bit n is set if it keeps unit n.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from coref.errors import InputError
from coref.model.encoder.linear import plain_linear
from coref.model.encoder.unpadded import BERT_KINDS, is_bert


def unit_mask(units: Iterable[int]) -> str:
    return f"{sum(1 << unit for unit in units):x}"


def masked_units(mask: str) -> list[int]:
    bits = int(mask, 16)
    return [unit for unit in range(bits.bit_length()) if bits >> unit & 1]


def keep_units(transformer: Any, masks: Sequence[str]) -> None:
    """The masks are for the lowest layers; any above them stay whole."""
    if not is_bert(transformer):
        kind = transformer.config.model_type
        raise InputError(f"encoder_units works with {', '.join(BERT_KINDS)}, not {kind}")
    for number, (layer, mask) in enumerate(zip(transformer.encoder.layer, masks, strict=False), 1):
        widen, narrow = layer.intermediate.dense, layer.output.dense
        units = masked_units(mask) if re.fullmatch("[0-9a-fA-F]+", mask) else []
        if not units or units[-1] >= widen.out_features:
            wanted = f"a hexadecimal mask of some of its {widen.out_features} units"
            raise InputError(f"encoder_units must give layer {number} {wanted}")
        layer.intermediate.dense = plain_linear(widen.weight[units], widen.bias[units])
        layer.output.dense = plain_linear(narrow.weight[:, units], narrow.bias)
