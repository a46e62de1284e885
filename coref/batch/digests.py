"""Telling one model from another by its files, wherever they lie."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from coref.settings.locating import DEFAULT_MODEL, is_bundled, model_folder
from coref.settings.model_folder import SETTINGS_FILE, WEIGHTS_FILE, ModelSettings

# What ``bundled_files`` would have given in 0.1.0, whose journals do not record it.
FIRST_BUNDLED = {
    "accurate": [
        "FacebookAI/roberta-large",
        "84b57b9ed0bb6aa7d5e61996e494be291fd82d8d53dfdcc4fa3b0ef27cfd73bd",
        "79af54445578f6604454c275b4bb45146190d70ae74e32e565f7b6dcb09a7809",
    ],
    "bert-large": [
        "google-bert/bert-large-cased",
        "94ab30607fa2c353b0547b634d4eeef07f40a1cd4c9ffffc4ec2fad254e8c818",
        "38f0f0967ead751c607f9ff2d5d9978c6a656717b92039cbbcafffa4bb3e7b70",
    ],
    "fast": [
        "distilbert/distilroberta-base",
        "cc597944e024bf5eac629b866ef32bb63784e654c3a38b47e0344c55e38b11b7",
        "e84fc4c11a9defe160ab5a2cb99c99deba9f62eb7105e0d9d329269f97f8dbaf",
    ],
}


def model_digest(loading: Mapping[str, Any]) -> str:
    """Covers the model and the parser. What is downloaded counts by its name."""
    return _digest(_files(model_folder(loading.get("model"))), loading.get("parser"))


def bundled_files(loading: Mapping[str, Any]) -> dict[str, list[str]]:
    """For a bundled model, what ``is_upgrade`` needs to know it again in a later release."""
    name = loading.get("model") or DEFAULT_MODEL
    return {name: _files(model_folder(name))} if is_bundled(name) else {}


def is_upgrade(loading: Mapping[str, Any], digest: object, bundled: Any) -> bool:
    """Whether an earlier digest was of this parser, and of the model then bundled by this name."""
    name = loading.get("model") or DEFAULT_MODEL
    match is_bundled(name) and isinstance(bundled, dict) and bundled.get(name):
        case [str(), str(), str()] as files:
            return _digest(files, loading.get("parser")) == digest
    return False


def _files(folder: Path) -> list[str]:
    """The encoder's name, then the checksums of the folder's own files."""
    paths = [folder / SETTINGS_FILE, folder / WEIGHTS_FILE]
    encoder = ModelSettings.read(folder).config.model.encoder
    return [encoder, *map(_checksum, filter(Path.is_file, paths))]


def _digest(files: Sequence[str], parser: str | None) -> str:
    encoder, *checksums = files
    digest = hashlib.sha256()
    for name in (encoder, parser):
        if name and Path(name).is_dir():
            inside = sorted(path.relative_to(name) for path in Path(name).rglob("*"))
            paths = [name / path for path in inside if not str(path).startswith(".")]
            checksums += map(_checksum, filter(Path.is_file, paths))
        else:
            digest.update(ascii(name).encode())
    digest.update(bytes.fromhex("".join(checksums)))
    return digest.hexdigest()


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
