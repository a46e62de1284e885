"""The parser's matrix products through oneDNN, which is four times as fast as spaCy's BLIS."""

from typing import Any

import torch
from thinc.api import NumpyOps
from torch.nn import functional

from coref.model.encoder.linear import PackedLinear, plain_linear, usual_rows

BLOCK_ROWS = 512  # whose products are still in the cache when they are copied


class PackedOps(NumpyOps):  # type: ignore[misc]
    """As with BLIS, and unlike NumPy, no word's result depends on the words that it comes with."""

    def __init__(self) -> None:
        super().__init__()
        # By the address of their weights, which are held so that no other array can have it.
        self._layers: dict[tuple[Any, ...], tuple[PackedLinear, Any]] = {}

    def gemm(
        self, x: Any, y: Any, out: Any = None, trans1: bool = False, trans2: bool = False
    ) -> Any:
        """``y`` must be weights that never change."""
        rows, weight = torch.from_numpy(x.T if trans1 else x), y if trans2 else y.T
        if (key := (weight.ctypes.data, weight.shape, weight.strides)) not in self._layers:
            self._layers[key] = PackedLinear(plain_linear(torch.tensor(weight))), weight
        layer = self._layers[key][0]
        out = self.alloc2f(len(rows), len(weight), zeros=False) if out is None else out
        places = torch.from_numpy(out).split(BLOCK_ROWS) if len(rows) else ()
        for block, place in zip(rows.split(BLOCK_ROWS), places, strict=False):
            if spare := usual_rows(len(block), 1) - len(block):
                block = functional.pad(block, (0, 0, 0, spare))
            place.copy_(layer(block)[: len(place)])
        return out
