"""Training LoRA adapters in an encoder's top layers, over cached states of the layers below."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from coref.errors import InputError
from coref.model.encoder.encoder import Encoder
from coref.model.encoder.states import FeatureCache
from coref.model.encoder.unpadded import BERT_KINDS
from coref.model.inputs.segments import Pieces
from coref.settings.config import Config
from coref.training.int8 import TwoWayInt8Linear


class TopLayers:
    """Stands in for an encoder whose lower layers are frozen, and takes those layers from it."""

    def __init__(self, encoder: Encoder, config: Config) -> None:
        model, kind = config.model, encoder.transformer.config.model_type
        self._edge = max(encoder.layers) - model.lora_top_layers  # the highest frozen layer
        if model.encoder_training != "lora" or not 0 < self._edge < max(encoder.layers):
            raise InputError("cache_lower_layers needs LoRA in some top layers, but not in all")
        if kind not in BERT_KINDS:
            raise InputError(f"cache_lower_layers works with {', '.join(BERT_KINDS)}, not {kind}")
        self._layers, self._device = encoder.layers, encoder.device
        self._cached = (*sorted({n for n in self._layers if n < self._edge}), self._edge)
        lower = Encoder(replace(model, encoder_training="frozen", encoder_layers=self._cached))
        lower.to(self._device).fix(config.predict.precision)
        self.cache = FeatureCache(lower)

        stack = encoder.transformer.encoder
        self._top = list(stack.layer)[self._edge :]
        for number in range(self._edge):
            stack.layer[number] = torch.nn.Identity()
        mixed = config.train.mixed_precision
        self._kind = None if mixed == "off" else getattr(torch, mixed)
        for module in stack.modules() if self._kind else ():
            if isinstance(module, torch.nn.Linear) and not module.weight.requires_grad:
                module.to(self._kind)  # or autocast would convert it for every passage
            if hasattr(module, "cast_input_dtype_enabled"):
                module.cast_input_dtype_enabled = False
        if lower.precision == "int8" and not self._kind:
            for module in list(stack.modules()):
                if hasattr(module, "base_layer"):  # a layer with an adapter
                    module.base_layer = TwoWayInt8Linear(module.base_layer)
            with torch.no_grad():
                self([encoder.sample])

    def __call__(self, passages: Sequence[Pieces]) -> list[Tensor]:
        """Each passage's states, [pieces, layers, width]."""
        with torch.autocast(self._device.type, self._kind, enabled=self._kind is not None):
            return [self._above(below.to(self._device).float()) for below in self.cache(passages)]

    def _above(self, below: Tensor) -> Tensor:
        states = dict(zip(self._cached, below.unbind(dim=1), strict=True))
        for number, layer in enumerate(self._top, self._edge + 1):
            # Without dropout, attention has a fused kernel on a CPU.
            states[number] = layer.eval()(states[number - 1][None])[0]
        return torch.stack([states[number] for number in self._layers], dim=1)
