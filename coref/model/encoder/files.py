"""Finding an encoder's files, downloading them and checking that they are whole."""

import hashlib
import json
import re
import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from coref.errors import CorefWarning, InputError
from coref.io.hub import downloading
from coref.model.encoder.cache import file_digest, stated_digest
from coref.settings.config import ModelConfig

WEIGHT_SUFFIXES = (".safetensors", ".bin")
_DESCRIPTIONS = ["config.json", "tokenizer*", "special_tokens*", "vocab*", "merges.txt", "*.model"]
_SAFETENSORS = "model*.safetensors*"
# Some encoders, SpanBERT among them, were published only in this form. transformers reads it
# with torch's weights-only loader, which runs no code.
_TORCH_ARCHIVE = "pytorch_model.bin"


def folders(config: ModelConfig, *, checked: bool = True) -> tuple[Path, Path]:
    """The folders of the encoder and of its tokenizer."""
    encoder = locate(config.encoder, config.encoder_revision, checked=checked)
    if not config.tokenizer:
        return encoder, encoder
    revision = config.tokenizer_revision
    return encoder, locate(config.tokenizer, revision, weights=False, checked=checked)


def pinned(config: ModelConfig) -> ModelConfig:
    """The settings with the commits that are in use, in place of branches that may move."""
    encoder, tokenizer = folders(config, checked=False)
    if not Path(config.encoder).is_dir():
        config = replace(config, encoder_revision=encoder.name)
    if config.tokenizer and not Path(config.tokenizer).is_dir():
        config = replace(config, tokenizer_revision=tokenizer.name)
    return config


def locate(
    name: str, revision: str = "main", *, weights: bool = True, checked: bool = True
) -> Path:
    """The folder that holds an encoder. The network is used only for what is not whole on disk."""
    if Path(name).is_dir():
        return Path(name)
    if Path(name).is_absolute():
        raise InputError("the encoder's folder does not exist", name)
    folder = _snapshot(name, revision, weights)
    for path in source_files(folder, weights) if checked else ():
        if not _as_stated(path):
            _mend(name, path)
    return folder


def source_files(folder: Path, weights: bool = True) -> list[Path]:
    """The files that loading may read."""
    suffixes = (".json", ".txt", ".model", *(WEIGHT_SUFFIXES if weights else ()))
    return sorted(path for path in folder.iterdir() if path.suffix in suffixes and path.is_file())


def unreadable(folder: Path) -> InputError | None:
    """The error for a file that does not parse, if there is one."""
    for path in source_files(folder):
        try:
            if path.suffix == ".json":
                json.loads(path.read_bytes())
            elif path.suffix == ".safetensors":
                safe_open(path, framework="pt")
        except (ValueError, SafetensorError) as error:
            return damaged(path, str(error))
    return None


def damaged(path: Path, sign: str) -> InputError:
    blob = f" and {path.resolve()}" if stated_digest(path) else ""
    downloaded = path.parent.parent.name == "snapshots"
    remedy = f"delete it{blob}, and the next run downloads it" if downloaded else "get another copy"
    return InputError(f"is cut short or damaged ({sign}); {remedy}", path)


def _snapshot(name: str, revision: str, weights: bool) -> Path:
    from huggingface_hub import snapshot_download

    def fetch(patterns: list[str], **options: Any) -> Path:
        return Path(snapshot_download(name, revision=revision, allow_patterns=patterns, **options))

    lacking = None
    with suppress(OSError, ValueError):  # not downloaded yet
        folder = fetch(_DESCRIPTIONS, local_files_only=True)
        if not (lacking := _lacking(folder, weights)):
            return folder
    with downloading(f"{lacking} of the encoder {name}" if lacking else f"the encoder {name}"):
        folder = fetch(_DESCRIPTIONS)
    revision = folder.name  # the branch may move meanwhile
    for pattern in (_SAFETENSORS, _TORCH_ARCHIVE) if weights else ():
        if _lacking(folder, weights):
            try:
                with downloading(f"the encoder {name}"):
                    fetch([pattern])
            except InputError as error:
                path = folder / (_lacking_weights(folder) if pattern == _SAFETENSORS else pattern)
                raise InputError(error.cause, path) from error
    if lacking := _lacking(folder, weights):
        raise InputError(f"the repository {name} has no {lacking}; is it an encoder?")
    return folder


def _lacking(folder: Path, weights: bool) -> str:
    """The name of a file that is needed and not there, if any."""
    if not (folder / "config.json").exists():
        return "config.json"
    if not any(any(folder.glob(pattern)) for pattern in ("tokenizer.json", "vocab*", "*.model")):
        return "tokenizer.json"
    return _lacking_weights(folder) if weights else ""


def _lacking_weights(folder: Path) -> str:
    present = {path.name for path in folder.iterdir() if path.exists()}
    index = "model.safetensors.index.json"
    needed = {"model.safetensors"}
    if needed <= present:
        return ""
    if index in present:
        with suppress(ValueError, LookupError):  # checking the index will mend it
            needed = set(json.loads((folder / index).read_bytes())["weight_map"].values())
            return min(needed - present, default="")
        return ""
    if any(re.fullmatch(r"model-\d+-of-\d+\.safetensors", name) for name in present):
        return index
    return "" if _TORCH_ARCHIVE in present else "model.safetensors"


def _as_stated(path: Path) -> bool:
    stated = stated_digest(path)
    if len(stated) == 40:  # kept in git
        content = path.read_bytes()
        blob = b"blob %d\0" % len(content) + content
        return hashlib.sha1(blob, usedforsecurity=False).hexdigest() == stated
    try:
        return not stated or file_digest(path) == stated
    except OSError:  # no cache to remember it in; loading still finds cuts and runs of zeros
        return True


def _mend(name: str, path: Path) -> None:
    from huggingface_hub import hf_hub_download

    fault = "is cut short or damaged (it does not match the Hub's checksum)"
    try:
        with downloading("it again"):
            hf_hub_download(name, path.name, revision=path.parent.name, force_download=True)
    except InputError as error:
        raise InputError(f"{fault}; {error.cause}", path) from error
    if not _as_stated(path):
        remedy = "check the disk and any proxy, or name a folder that holds the encoder"
        raise InputError(f"{fault}, even when downloaded again; {remedy}", path)
    warnings.warn(f"{path} was damaged, and has been downloaded again", CorefWarning, stacklevel=2)
