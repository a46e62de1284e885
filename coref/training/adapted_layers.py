"""Training a BERT's LoRA adapters quickly on a CPU.

Passages are laid end to end, so that short ones share a pass over the weights; the frozen
weights run in int8 or bfloat16; and the layers below the adapters can be read from a cache.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from coref.errors import InputError
from coref.model.dropout import Dropout
from coref.model.encoder.encoder import Encoder
from coref.model.encoder.linear import Int8Linear, packing_supported, plain_linear
from coref.model.encoder.states import FeatureCache
from coref.model.encoder.unpadded import BERT_KINDS
from coref.model.inputs.runs import runs
from coref.model.inputs.segments import Pieces
from coref.settings.config import Config
from coref.training.arithmetic import TwoWayInt8Linear, mixed_type

# Pieces in one pass on a CPU. More no longer fit its cache.
PASS_PIECES = 600


class AdaptedLayers:
    """Stands in for an encoder with adapters, and takes its layers from it."""

    def __init__(self, encoder: Encoder, config: Config) -> None:
        model, kind = config.model, encoder.transformer.config.model_type
        top = max(encoder.layers)
        self._edge = max(0, top - (model.lora_top_layers or top))  # the highest frozen layer
        cached = config.train.cache_lower_layers
        name = "cache_lower_layers" if cached else "packed_layers"
        if model.encoder_training != "lora" or (cached and not self._edge):
            where = " in some top layers, but not in all" * cached
            raise InputError(f"{name} needs LoRA{where}")
        if kind not in BERT_KINDS:
            raise InputError(f"{name} works with {', '.join(BERT_KINDS)}, not {kind}")
        self._encoder, self._device = encoder, encoder.device
        self._type = mixed_type(config.train, self._device)
        self._lower = (*sorted({n for n in encoder.layers if n < self._edge}), self._edge)
        self.cache = None
        if self._edge:
            lower = Encoder(replace(model, encoder_training="frozen", encoder_layers=self._lower))
            lower.to(self._device).fix(config.predict.precision)
            self.cache = FeatureCache(lower)

        can_round = self._device.type == "cpu" and packing_supported()
        may_round = config.train.mixed_precision in ("off", "auto")
        int8 = config.predict.precision in ("auto", "int8") and can_round and may_round
        dropout = Dropout(config.train.layer_dropout_rate)
        stack = encoder.transformer.encoder
        self._layers = nn.ModuleList()
        for number, layer in enumerate(stack.layer):
            if number >= self._edge:
                self._layers.append(_Layer(layer, dropout, torch.int8 if int8 else self._type))
            stack.layer[number] = nn.Identity()
        with torch.no_grad():  # int8 layers fit themselves to the first text that they read
            self._states([encoder.sample], training=False)
        for module in self._layers.modules():
            if isinstance(module, Int8Linear):
                module.pack()

    def __call__(self, passages: Sequence[Pieces]) -> list[Tensor]:
        """Each passage's states, [pieces, layers, width]."""
        training = self._encoder.training
        passes = runs(passages, len, PASS_PIECES)
        return [state for run in passes for state in self._states(run, training)]

    def _states(self, passages: Sequence[Pieces], training: bool) -> Sequence[Tensor]:
        if self.cache:
            below = torch.cat(
                [part.to(self._device, torch.float32) for part in self.cache(passages)]
            )
            states = dict(zip(self._lower, below.unbind(dim=1), strict=True))
        else:
            embed = self._encoder.transformer.embeddings.eval()
            rows = (torch.tensor([passage], device=self._device) for passage in passages)
            states = {0: torch.cat([embed(row)[0] for row in rows])}
        lengths = [len(passage) for passage in passages]
        with torch.autocast(self._device.type, self._type, enabled=self._type is not None):
            for number, layer in enumerate(self._layers.train(training), self._edge + 1):
                states[number] = layer(states[number - 1], lengths)
        return torch.stack([states[n] for n in self._encoder.layers], dim=1).split(lengths)


class _Adapted(nn.Module):
    """Layers with adapters that read one input, joined so that it is rounded only once."""

    def __init__(self, parts: Sequence[Any], kind: torch.dtype | None) -> None:
        super().__init__()
        weight = torch.cat([part.base_layer.weight for part in parts])
        base = plain_linear(weight, torch.cat([part.base_layer.bias for part in parts]))
        self.base = TwoWayInt8Linear(base) if kind is torch.int8 else base.to(kind or torch.float32)
        self._down = [part.lora_A["default"].weight for part in parts]
        self._up = [part.lora_B["default"].weight for part in parts]
        self._scale: float = parts[0].scaling["default"]

    def forward(self, inputs: Tensor) -> Tensor:
        narrow = functional.linear(inputs, torch.cat(self._down))
        outputs = self.base(inputs).to(narrow.dtype)
        up = torch.block_diag(*self._up).to(outputs.dtype)  # type: ignore[no-untyped-call]
        summed: Tensor = outputs.addmm_(narrow, up.T, alpha=self._scale)
        return summed


class _Layer(nn.Module):
    """BERT's layer, without dropout in its attention."""

    def __init__(self, layer: Any, dropout: nn.Module, kind: torch.dtype | None) -> None:
        super().__init__()
        attention, self.dropout = layer.attention.self, dropout
        self._heads: int = attention.num_attention_heads
        self.project = _Adapted([attention.query, attention.key, attention.value], kind)
        self.attended = _Adapted([layer.attention.output.dense], kind)
        self.widen = _Adapted([layer.intermediate.dense], kind)
        self.narrow = _Adapted([layer.output.dense], kind)
        self.activate = layer.intermediate.intermediate_act_fn
        self.norms = nn.ModuleList([layer.attention.output.LayerNorm, layer.output.LayerNorm])

    def forward(self, states: Tensor, lengths: Sequence[int]) -> Tensor:
        """[pieces, width] to the same."""
        attended = [self._attend(passage) for passage in self.project(states).split(lengths)]
        states = self.norms[0](states + self.dropout(self.attended(torch.cat(attended))))
        update = self.narrow(self.activate(self.widen(states)))
        above: Tensor = self.norms[1](states + self.dropout(update))
        return above

    def _attend(self, projected: Tensor) -> Tensor:
        pieces = len(projected)
        parts = projected.view(pieces, 3, self._heads, -1).permute(1, 2, 0, 3)
        if projected.is_cpu and torch.is_autocast_enabled("cpu"):
            # In half precision, the fused kernel takes twice as long as these products.
            query, key, value = parts.contiguous()
            heads = ((query * query.shape[-1] ** -0.5) @ key.mT).softmax(dim=-1) @ value
        else:
            heads = functional.scaled_dot_product_attention(*parts[:, None])[0]
        return heads.transpose(0, 1).reshape(pieces, -1)
