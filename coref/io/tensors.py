"""Tensors on disk, always as safetensors, with a checksum in the file's own metadata."""

import hashlib
import json
import zlib
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from coref.errors import InputError
from coref.io.writing import replacing

CHECKSUM = "crc32"


def write_tensors(
    path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None
) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    metadata = metadata or {}
    with replacing(path) as scratch:
        scratch.touch()
        mode = scratch.stat().st_mode
        try:
            save_file(plain, scratch, metadata | {CHECKSUM: _checksum(plain, metadata)})
        except SafetensorError as error:  # a full disk, for one
            raise OSError(f"{path}: {error}") from None
        scratch.chmod(mode)  # safetensors makes files that only their owner can read


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    """A file's tensors and metadata. A file that states no checksum is taken on trust.

    The tensors are copies: safetensors' own keep the file mapped, and Windows can neither replace
    nor delete a mapped file.
    """
    if not path.is_file():
        raise InputError("is missing", path)
    try:
        with safe_open(path, framework="pt") as file:
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            metadata = file.metadata() or {}
    except SafetensorError as error:
        raise InputError(f"is cut short or damaged ({error})", path) from None
    if CHECKSUM in metadata and metadata.pop(CHECKSUM) != _checksum(tensors, metadata):
        raise InputError("is damaged: it does not match its checksum; get another copy", path)
    return tensors, metadata


def _checksum(tensors: Mapping[str, Tensor], metadata: Mapping[str, str]) -> str:
    """Of the metadata, and of each tensor's name, shape and bytes in the order of the names."""
    total = zlib.crc32(json.dumps(metadata, sort_keys=True).encode())
    for name, tensor in sorted(tensors.items()):
        total = zlib.crc32(json.dumps([name, *tensor.shape]).encode(), total)
        if tensor.numel():
            flat = tensor.as_strided([tensor.numel()], [1])
            total = zlib.crc32(flat.view(torch.uint8).numpy().data, total)
    return f"{total:08x}"


def tensors_digest(path: Path) -> str:
    """Of a file's tensors alone, without its header."""
    data = path.read_bytes()
    return hashlib.sha256(data[8 + int.from_bytes(data[:8], "little") :]).hexdigest()[:16]
