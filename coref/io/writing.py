"""Writing files so that a failure or a kill leaves the old content in place."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from coref.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, and move what the block wrote there onto ``path`` if it succeeds."""
    path = path.resolve()  # write through a symbolic link, not over it
    # Containers share process ids, and the name may already be as long as names can be.
    scratch = path.with_name(f".{path.name[:50]}.{secrets.token_hex(8)}.partial")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if path.exists():
            shutil.copymode(path, scratch)
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


@contextmanager
def open_output(path: Path | None) -> Iterator[TextIO]:
    """A command's output: standard output, or a file that appears only when complete."""
    if path is None or str(path) == "-":
        yield sys.stdout
    elif path.is_dir():
        raise InputError("is a folder; name a file to write", path)
    elif not path.parent.is_dir():
        raise InputError("cannot be written: its folder does not exist", path)
    elif path.exists() and not path.is_file():  # a device or a named pipe
        with path.open("w", encoding="utf-8", newline="") as stream:
            yield stream
    else:
        with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
            yield stream
