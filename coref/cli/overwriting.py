"""Refusing an output that would overwrite the input, or be read as input now or next time."""

import os
import stat
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from coref.batch.journal import side_files
from coref.cli.reading import refuse_overwrite
from coref.errors import InputError

_BOTH = "is both input and output; write to another file"


def protect_input(paths: Sequence[str], files: Sequence[Path], output: Path | None) -> None:
    """``files`` are those that ``paths`` name. An ``output`` of None is standard output."""
    redirected = _file_behind(sys.stdin) if Path("-") in files else None
    if output is None:
        if target := _file_behind(sys.stdout):
            if redirected and os.path.samestat(redirected, target):
                raise InputError(_BOTH, "<stdin>")
            for path in files:
                if _is(path, target):
                    raise InputError(_BOTH, path)
    elif output.is_dir():
        raise InputError("is a folder; name a file to write", output)
    else:
        for written in (output, *side_files(output)):
            refuse_overwrite(files, written)
            if redirected and _is(written, redirected):
                raise InputError(_BOTH, written)
        _refuse_inside(paths, files, output)


def is_standard_output(path: Path) -> bool:
    """Whether it is ``-``, or a name such as /dev/stdout for the file that the shell opened."""
    target = _file_behind(sys.stdout)
    return str(path) == "-" or (target is not None and _is(path, target))


def _refuse_inside(paths: Sequence[str], files: Sequence[Path], output: Path) -> None:
    given = {Path(path) for path in paths} | {Path("-")}
    # The files' own folders too, since a link may have led out of the one that was named.
    folders = {path for path in given if path.is_dir()} | {f.parent for f in set(files) - given}
    above = set(Path(os.path.realpath(output)).parents)
    for folder in sorted(folders):
        if folder.resolve() in above:
            cause = f"is inside the input folder {folder}, so it would be read as input"
            raise InputError(f"{cause}; write it elsewhere", output)


def _is(path: Path, file: os.stat_result) -> bool:
    return path.exists() and os.path.samestat(path.stat(), file)


def _file_behind(stream: IO[Any]) -> os.stat_result | None:
    try:
        status = os.fstat(stream.fileno())
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None
