"""The pretrained encoder: passages of pieces in, the chosen layers' states out."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from coref.errors import InputError
from coref.model.encoder.arithmetic import arithmetic
from coref.model.encoder.cache import source_digest
from coref.model.encoder.files import WEIGHT_SUFFIXES, folders, source_files
from coref.model.encoder.linear import has_bfloat16, replace_linears, weight_limit
from coref.model.encoder.pretrained import load_tokenizer, load_transformer
from coref.model.encoder.units import keep_units
from coref.model.encoder.unpadded import UnpaddedBert, is_bert
from coref.model.inputs.runs import runs
from coref.model.inputs.segments import Pieces, Segmenter
from coref.settings.config import ModelConfig, Precision

Encode = Callable[[Sequence[Pieces]], list[Tensor]]

# Pieces in one forward pass. A CPU reads the weights from memory for each, so a narrow encoder
# gains from more; a wide one's states would then no longer fit the cache.
CPU_BATCH_PIECES, NARROW_BATCH_PIECES, NARROW_WIDTH = 512, 1800, 768
GPU_BATCH_PIECES = 16_384
# int8 layers fit themselves to this text, so no user's text has a say in another's result.
SAMPLE = (
    "When the ferry docked on 4 May, its captain told reporters that she had never seen such fog. "
    '"We could not find the harbour," she said, and laughed. Why had nobody warned them? The '
    "council (which owns the boats) will meet next week, although Mr Ortega thinks it is too late."
)


def halved(states: Tensor) -> Tensor:
    limit = torch.finfo(torch.float16).max
    return states.to(torch.float16, copy=True).clamp_(-limit, limit)


def _digest(weights: Iterable[Tensor]) -> str:
    digest = hashlib.sha256()
    for weight in weights:
        digest.update(weight.detach().cpu().contiguous().numpy().data)
    return digest.hexdigest()


class Vocabulary(NamedTuple):
    """What is used of a transformers tokenizer, under the same names."""

    backend_tokenizer: Any
    all_special_ids: list[int]
    unk_token_id: int | None
    pad_token_id: int | None
    longest: int  # the most pieces that the encoder can read


class Converted(NamedTuple):
    """What an encoder that was fixed in int8 is made of."""

    transformer: UnpaddedBert
    vocabulary: Vocabulary
    trained_digest: str


class Encoder(nn.Module):
    """Any Hugging Face encoder, frozen, fine-tuned or adapted by LoRA."""

    def __init__(self, config: ModelConfig, converted: Converted | None = None) -> None:
        """``converted`` is what an earlier encoder with these settings became."""
        super().__init__()
        self._folder, tokenizer_folder = folders(config, checked=converted is None)
        self.frozen = converted is not None or config.encoder_training == "frozen"
        self.precision: Precision = "int8" if converted else "float32"
        self._units = config.encoder_units
        self.transformer: Any
        if converted:
            self.transformer, self._vocabulary, self._trained_digest = converted
            depth, width = self.transformer.shape.depth, self.transformer.width
        else:
            tokenizer = load_tokenizer(tokenizer_folder)
            highest = max(config.encoder_layers, default=None)
            self.transformer = load_transformer(self._folder, highest)
            if config.encoder_units:
                keep_units(self.transformer, config.encoder_units)
            shape = self.transformer.config
            depth, width = shape.num_hidden_layers, shape.hidden_size
            self._vocabulary, self._trained_digest = _vocabulary(tokenizer, shape), ""
            self.transformer.requires_grad_(config.encoder_training == "full")
        self.layers: tuple[int, ...] = config.encoder_layers or (depth,)
        self.width: int = width
        if config.max_segment_len > (longest := self._vocabulary.longest):
            raise InputError(
                f"max_segment_len is over the encoder's limit, {longest}", config.encoder
            )
        self.segmenter = Segmenter(self._vocabulary, config.max_segment_len, config.natural_spacing)
        # The segmenter shares these two settings, and stored models were trained under them.
        backend = self._vocabulary.backend_tokenizer
        backend.enable_truncation(longest)
        backend.encode_special_tokens = False
        self.sample: Pieces = tuple(backend.encode(SAMPLE).ids)
        self._padding = self._vocabulary.pad_token_id or 0
        if config.encoder_training == "lora" and not converted:
            self._add_adapters(config)

    @property
    def device(self) -> torch.device:
        return torch.device("cpu") if self._unpadded else next(self.transformer.parameters()).device

    @property
    def _unpadded(self) -> bool:
        return isinstance(self.transformer, UnpaddedBert)

    def train(self, mode: bool = True) -> "Encoder":
        return super().train(mode and not self.frozen)

    def fix(self, precision: Precision, fixed_scales: bool = False) -> None:
        """Freeze for good, computing in ``precision``; "auto" is the fastest for the device."""
        precision, kind = arithmetic(precision, self.device)
        if not self.frozen:
            self._trained_digest = _digest(p for p in self.parameters() if p.requires_grad)
        if hasattr(self.transformer, "merge_and_unload"):
            self.transformer = self.transformer.merge_and_unload()
        self.frozen, self.precision = True, precision
        self.requires_grad_(False).eval()
        if precision == "float16":
            self.transformer.half()
        elif kind and is_bert(self.transformer):
            self.transformer = UnpaddedBert.converted(
                self.transformer, kind, self.sample, fixed_scales
            )
        elif kind:
            replace_linears(self.transformer, kind)
            self._encode([self.sample])

    def round_attention(self) -> None:
        """Let a fixed BERT attend in bfloat16, if the processor has that."""
        if self._unpadded:
            self.transformer.bfloat16_attention = has_bfloat16()

    def converted(self) -> Converted | None:
        """Its parts, if it is of a kind that can be put together again without transformers."""
        if self._unpadded and self.precision == "int8":
            return Converted(self.transformer, self._vocabulary, self._trained_digest)
        return None

    def fingerprint(self) -> str:
        """All that decides a frozen encoder's states, apart from the pieces themselves."""
        files = hashlib.sha256()
        for path in source_files(self._folder):
            if path.name == "config.json" or path.suffix in WEIGHT_SUFFIXES:
                files.update(bytes.fromhex(source_digest(path)))
        files.update(" ".join(self._units).encode())
        weights = files.hexdigest() + self._trained_digest
        precision = f"int8/{weight_limit()}" if self.precision == "int8" else self.precision
        precision += "+bfloat16" * (self._unpadded and self.transformer.bfloat16_attention)
        precision += "+fixed" * (self._unpadded and self.transformer.shape.fixed_scales)
        return f"{weights} {self.layers} {precision} {self.device.type}"

    def forward(self, passages: Sequence[Pieces]) -> list[Tensor]:
        """Each passage's states, [pieces, layers, width]."""
        states: dict[int, Tensor] = {}
        for batch in self._batches(passages):
            encoded = self._encode([passages[index] for index in batch])
            for index, state in zip(batch, encoded, strict=True):
                # Halved so that cached states are these very numbers.
                states[index] = state if self.precision == "float32" else halved(state)
        return [states[index] for index in range(len(passages))]

    def _encode(self, passages: Sequence[Pieces]) -> Sequence[Tensor]:
        if self._unpadded:
            return list(self.transformer(passages, self.layers))
        rows = [torch.tensor(passage) for passage in passages]
        ids = pad_sequence(rows, batch_first=True, padding_value=self._padding)
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
        hidden = self.transformer(
            input_ids=ids.to(self.device),
            attention_mask=mask.to(self.device),
            output_hidden_states=True,
        ).hidden_states
        chosen = torch.stack([hidden[layer] for layer in self.layers], dim=2)
        return [state[: len(row)] for state, row in zip(chosen, rows, strict=True)]

    def _batches(self, passages: Sequence[Pieces]) -> Iterator[list[int]]:
        """Passages of like length. On a CPU none is padded: padding shifts the last bits of a
        state, and rounding to int8 would magnify that into another result."""
        on_cpu = self.device.type == "cpu"
        room = NARROW_BATCH_PIECES if self.width <= NARROW_WIDTH else CPU_BATCH_PIECES
        room = room if on_cpu else GPU_BATCH_PIECES
        if self._unpadded:
            yield from runs(range(len(passages)), lambda index: len(passages[index]), room)
            return
        batch: list[int] = []
        for index in sorted(range(len(passages)), key=lambda index: len(passages[index])):
            length = len(passages[index])
            padded = batch and length != len(passages[batch[0]])
            if (padded and on_cpu) or (batch and (len(batch) + 1) * length > room):
                yield batch
                batch = []
            batch.append(index)
        if batch:
            yield batch

    def _add_adapters(self, config: ModelConfig) -> None:
        from peft import LoraConfig, get_peft_model

        lowest = max(self.layers) - config.lora_top_layers if config.lora_top_layers else 0
        targets = [
            name
            for name, module in self.transformer.named_modules()
            if isinstance(module, nn.Linear)
            and (layer := re.search(r"\.(\d+)\.", name))
            and int(layer[1]) >= lowest
        ]
        adapters = LoraConfig(
            r=config.lora_rank, lora_alpha=config.lora_alpha, target_modules=targets
        )
        self.transformer = get_peft_model(self.transformer, adapters)
        for number in range(max(0, lowest), min(len(config.encoder_units), max(self.layers))):
            # It is stored with the adapters, since it makes up for the units that are gone.
            self.transformer.encoder.layer[number].output.dense.base_layer.bias.requires_grad_()


def _vocabulary(tokenizer: Any, shape: Any) -> Vocabulary:
    longest = min(tokenizer.model_max_length, getattr(shape, "max_position_embeddings", 1e9))
    controls = tokenizer.all_special_ids, tokenizer.unk_token_id, tokenizer.pad_token_id
    return Vocabulary(tokenizer.backend_tokenizer, *controls, int(longest))
