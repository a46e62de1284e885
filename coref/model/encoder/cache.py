"""The package's cache folder, and the digests by which its entries name their sources."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from coref.errors import InputError

# A file of this size or more is read only once, and its digest is remembered.
LARGE_BYTES = 2**22


def cache_folder() -> Path:
    if chosen := os.environ.get("COREF_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "rgat-coref"


@contextmanager
def writing_cache() -> Iterator[None]:
    """For work that cannot go on without the cache."""
    try:
        yield
    except OSError as error:
        cause = f"cannot write the encoder's states here ({error.strerror or error})"
        remedy = "set COREF_CACHE to a folder that can be written and has room"
        raise InputError(f"{cause}; {remedy}", cache_folder()) from error


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:32]


def file_digest(path: Path) -> str:
    """A file's SHA-256. A large one's is remembered for as long as the file is not touched.

    If it cannot be remembered, this raises OSError rather than read the file at every start.
    """
    status = path.stat()
    if status.st_size < LARGE_BYTES:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    state = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    note = cache_folder() / "digests" / text_digest(str(path.resolve()))
    with suppress(OSError, ValueError):
        digest, seal = note.read_text("ascii").split()
        if seal == text_digest(f"{digest} {state}"):
            return digest
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_text("unread", "ascii")
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    note.write_text(f"{digest} {text_digest(f'{digest} {state}')}", "ascii")
    return digest


def stated_digest(path: Path) -> str:
    """The digest that the Hub gave for a file in its client's cache, which names files so."""
    target = path.readlink() if path.is_symlink() else path
    named = target.parent.name == "blobs" and re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", target.name)
    return target.name if named else ""


def source_digest(path: Path) -> str:
    """The SHA-256 that a file has when it is whole. A large one from the Hub is not read."""
    return stated if len(stated := stated_digest(path)) == 64 else file_digest(path)
