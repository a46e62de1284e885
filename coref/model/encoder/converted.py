"""An encoder's int8 form, kept in the cache so that a later start neither converts it again nor
imports transformers. A cache that is damaged or cannot be written costs only time."""

import json
import os
import uuid
import zlib
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer
from torch import Tensor

from coref import __version__
from coref.io.tensors import write_tensors
from coref.model.encoder.arithmetic import gets_int8
from coref.model.encoder.cache import cache_folder, source_digest, text_digest
from coref.model.encoder.encoder import SAMPLE, Converted, Encoder, Vocabulary
from coref.model.encoder.files import folders, source_files
from coref.model.encoder.linear import weight_limit
from coref.model.encoder.unpadded import WORD_VECTORS, Shape, UnpaddedBert
from coref.settings.config import ModelConfig, Precision

# Raise this when the file's layout changes, or the same source would give other numbers.
CONVERTED_VERSION = 1
# Beyond this, the encoders that were used longest ago are deleted.
MOST_BYTES = 3 * 10**9
_LIBRARIES = ("torch", "transformers", "tokenizers", "peft")
# These choose among kernels, whose last bits differ.
_KERNEL_VARIABLES = (
    *("ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA", "ATEN_CPU_CAPABILITY"),
    *("ONEDNN_CPU_ISA_HINTS", "ONEDNN_DEFAULT_FPMATH_MODE", "MKL_ENABLE_INSTRUCTIONS", "MKL_CBWR"),
)


class ConvertedFile:
    """The cache's entry for one model's encoder, whose trained part, if any, is in ``weights``.

    The file is named after all that decides its numbers, and then after its own checksum.
    """

    def __init__(
        self,
        config: ModelConfig,
        weights: Path,
        device: torch.device,
        precision: Precision,
        fixed_scales: bool = False,
    ) -> None:
        self._config, self._sources = config, (config, weights, fixed_scales)
        self._folder = cache_folder() / "int8"
        self._key = ""
        if gets_int8(precision, device):
            with suppress(OSError):
                self._key = _key(*self._sources)

    def read(self) -> Encoder | None:
        """The encoder, already fixed, or None if it has to be converted."""
        with suppress(OSError):
            for path in self._folder.glob(f"{self._key}-*.safetensors") if self._key else ():
                with suppress(OSError, SafetensorError):  # another process may delete it
                    if path.name == self._name(path):
                        converted = _read(path)
                        with suppress(OSError):
                            os.utime(path)
                        return Encoder(self._config, converted)
                    path.unlink()
        return None

    def write(self, encoder: Encoder) -> None:
        """Keep an encoder that has just been fixed."""
        if not (self._key and (converted := encoder.converted())):
            return
        unnamed = self._folder / f"{uuid.uuid4().hex}.new"
        with suppress(OSError):
            if _key(*self._sources) != self._key:  # a source changed while it loaded
                return
            self._folder.mkdir(parents=True, exist_ok=True)
            try:
                _write(unnamed, converted)
                _trim(self._folder, unnamed.replace(self._folder / self._name(unnamed)))
            finally:
                unnamed.unlink(missing_ok=True)

    def _name(self, path: Path) -> str:
        # Read, not mapped, so that the word vectors which no text uses never become resident.
        checksum, buffer = 0, memoryview(bytearray(2**18))
        with path.open("rb", buffering=0) as file:
            while size := file.readinto(buffer):
                checksum = zlib.crc32(buffer[:size], checksum)
        return f"{self._key}-{checksum:08x}.safetensors"


def _key(config: ModelConfig, weights: Path, fixed_scales: bool) -> str:
    encoder, tokenizer = folders(config, checked=False)
    sources = [*source_files(encoder), *source_files(tokenizer, weights=False)]
    trained = config.encoder_training != "frozen"
    adapters = {key: value for key, value in asdict(config).items() if key.startswith("lora_")}
    processor = torch.cpu.get_capabilities()
    facts = [
        [(path.name, source_digest(path)) for path in sources],
        [max(config.encoder_layers, default=None), config.encoder_units, fixed_scales],
        trained and [config.encoder_training, adapters, source_digest(weights)],
        [CONVERTED_VERSION, __version__, SAMPLE, *map(version, _LIBRARIES)],
        [processor.get("cpu_name"), sorted(key for key, has in processor.items() if has is True)],
        [weight_limit(), *map(os.environ.get, _KERNEL_VARIABLES)],
        [torch.backends.mkldnn.enabled, torch.backends.mkldnn.matmul.fp32_precision],  # type: ignore[attr-defined]
    ]
    return text_digest(json.dumps(facts))


def _write(path: Path, converted: Converted) -> None:
    bert, (backend, *controls), trained_digest = converted
    # As a tensor, because the header is parsed whenever the file is opened.
    tokenizer = torch.frombuffer(bytearray(backend.to_str().encode()), dtype=torch.uint8)
    about = json.dumps([asdict(bert.shape), controls, trained_digest])
    write_tensors(path, bert.tensors() | {"tokenizer": tokenizer}, {"about": about})


def _read(path: Path) -> Converted:
    with safe_open(path, framework="pt") as whole:
        shape, controls, trained_digest = json.loads(whole.metadata()["about"])

        def read(name: str) -> Tensor:
            if name == WORD_VECTORS:
                return whole.get_tensor(name)
            if whole.get_slice(name).get_dtype() != "I8":
                return whole.get_tensor(name).clone()
            # oneDNN copies these. From a mapping of their own, they do not stay resident twice.
            with safe_open(path, framework="pt") as again:
                return again.get_tensor(name)

        backend = Tokenizer.from_buffer(read("tokenizer").numpy().tobytes())
        bert = UnpaddedBert.restored(Shape(**shape), read)
    return Converted(bert, Vocabulary(backend, *controls), trained_digest)


def _trim(folder: Path, spared: Path) -> None:
    """Whatever a killed writer left behind ages, and goes, like the rest."""
    others = [(path.stat(), path) for path in folder.iterdir() if path != spared]
    total = spared.stat().st_size
    for status, path in sorted(others, key=lambda entry: -entry[0].st_mtime_ns):
        total += status.st_size
        if total > MOST_BYTES:
            with suppress(OSError):  # Windows keeps a file that is in use
                path.unlink()
