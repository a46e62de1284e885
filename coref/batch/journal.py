"""An output file that appears only when complete, and whose unfinished work can be resumed.

Output grows in ``OUT.partial``. A journal beside it has a header that identifies the run, then
one line for each stretch of output: how many records it answers, their digest, and its own size
and digest. Resuming trusts a stretch only if the digests still hold, so neither file has to
reach the disk in any order, and either may be cut anywhere.

A format that cannot be cut and continued grows in another form, and is converted at the end.
"""

import hashlib
import json
import os
import shutil
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self

from filelock import lock_descriptor

from coref import __version__
from coref.batch.digests import FIRST_BUNDLED, bundled_files, is_upgrade
from coref.batch.job import Job
from coref.batch.work import Outcome, Record, digest_of
from coref.errors import CorefWarning, InputError
from coref.io.versions import check_version
from coref.io.writing import replacing

VERSION = 2
_RELEASE = "version of rgat-coref"
_AFRESH = "or leave out --resume to start again"
UNIFORM = "for results that are all alike, start again without --resume"


class _Entry(NamedTuple):
    records: int
    skipped: int
    input: str
    size: int
    output: str
    arithmetic: str


def side_files(output: Path) -> tuple[Path, Path]:
    """Where an output's unfinished work and its journal go."""
    output = output.resolve() if output.is_symlink() else output
    name = output.name
    return output.with_name(f"{name}.partial"), output.with_name(f".{name}.journal")


class JournalledFile:
    """Nothing that an earlier run left is changed until there is something to write."""

    def __init__(
        self, output: Path, job: Job, convert: Callable[[Path, Path], None] | None = None
    ) -> None:
        """``convert`` writes the output, at its second path, from all that was written here."""
        self._output, self._identity, self._convert = output, job.identity, convert
        self._loading, self._model = job.loading, str(job.loading.get("model") or "")
        self.partial, self._journal_path = side_files(output)
        self._unconverted = self._journal_path.with_suffix(".rows")
        self._finished = output if convert is None else self._unconverted
        self.arithmetic: list[str] = []  # each kind that the output was computed in
        self.records = self.skipped = 0  # that the output answers so far
        self._size = self._journal_size = 0
        self._file: BinaryIO | None = None
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        if os.path.lexists(self.partial) and not self._journal_path.exists():
            raise InputError("is in the way, and has no journal; move or delete it", self.partial)
        try:
            self._journal = self._stack.enter_context(_locked(self._journal_path))
        except BlockingIOError:
            raise InputError("another run is writing this file", self._output) from None
        except PermissionError as error:
            raise InputError(f"cannot be written: {error.strerror}", self._output) from None
        return self

    def __exit__(self, *_: object) -> None:
        with self._stack:
            if self._journal.closed:
                return
            if self._file is not None and not self.records:
                self._file.close()
                self.partial.unlink(missing_ok=True)
                self._remove_journal()
            elif not (os.fstat(self._journal.fileno()).st_size or self.partial.exists()):
                self._remove_journal()

    def warn_of_unfinished_work(self) -> None:
        if self.partial.exists():
            cause = "holds an unfinished run, which this one replaces; --resume would continue it"
            warnings.warn(f"{self.partial} {cause}", CorefWarning, stacklevel=2)

    def pass_over_done(self, records: Iterator[Record]) -> None:
        """Take from ``records`` those that earlier runs answered, checking that they are the same.

        A finished output counts too, so resuming it again resolves only what was appended.
        """
        source = self.partial if self.partial.exists() else self._finished
        if not source.exists():
            return
        self._journal.seek(0)  # on Windows, the lock would keep out a second handle
        with (
            open(self._journal.fileno(), "rb", closefd=False) as journal,
            source.open("rb") as written,
        ):
            if not (first := journal.readline()).endswith(b"\n"):
                return
            header = self._header(first)
            made_by = (header["format_version"], header["run"].get(_RELEASE))
            left = source.stat().st_size
            for line in journal:
                entry = _entry(line)
                if entry is None or entry.size > left - self._size:
                    break
                if _digest(written.read(entry.size)) != entry.output:
                    break
                if not self.records:
                    self._check_identity(header, source)
                self._check_input(entry, records, source, made_by != (VERSION, __version__))
                self._count(entry)
                self._journal_size = journal.tell()

    def write(self, data: bytes, outcome: Outcome) -> None:
        counts = (len(outcome.parts), outcome.skipped)
        entry = _Entry(*counts, outcome.digest, len(data), _digest(data), outcome.arithmetic)
        _append(self._opened(), data)
        _append(self._journal, _line(entry._asdict()))
        self._count(entry)

    def finish(self, tail: bytes, keep_journal: bool) -> None:
        file = self._opened()
        _append(file, tail)
        os.fsync(file.fileno())
        file.close()
        if self._convert is not None:
            with replacing(self._output) as scratch:
                self._convert(self.partial, scratch)
        if self._output.exists():
            shutil.copymode(self._output, self.partial)
        os.replace(self.partial, self._finished.resolve())
        if not keep_journal:
            self._remove_journal()

    def _opened(self) -> BinaryIO:
        """The partial file, with it and the journal cut back to what was found sound."""
        if self._file is None:
            fresh = not self.partial.exists()
            self._file = self._stack.enter_context(self.partial.open("ab", buffering=0))
            if fresh and self._output.exists():  # as private as the file that it will replace
                with suppress(OSError):
                    self.partial.chmod(self._output.stat().st_mode | 0o600)
            if fresh and self._size:
                shutil.copyfile(self._finished, self.partial)
            self._file.truncate(self._size)
            self._journal.truncate(self._journal_size)
            if not self._journal_size:
                run = {_RELEASE: __version__, **self._identity}
                header = {"format_version": VERSION, "run": run, "model": self._model}
                _append(self._journal, _line(header | {"bundled": bundled_files(self._loading)}))
        return self._file

    def _count(self, entry: _Entry) -> None:
        self.records += entry.records
        self.skipped += entry.skipped
        self._size += entry.size
        if entry.arithmetic and entry.arithmetic not in self.arithmetic:
            self.arithmetic.append(entry.arithmetic)

    def _header(self, line: bytes) -> dict[str, Any]:
        record = _object(line)
        if "format_version" in record:
            check_version(record["format_version"], VERSION, self._journal_path)
        if "format_version" not in record or not isinstance(record.get("run"), dict):
            raise InputError(f"is damaged; restore it, {_AFRESH}", self._journal_path)
        return record

    def _check_identity(self, header: Mapping[str, Any], source: Path) -> None:
        earlier = header["run"]
        changed = [name for name, now in self._identity.items() if earlier.get(name) != now]
        bundled = header.get("bundled", FIRST_BUNDLED)
        if changed == ["model"] and is_upgrade(self._loading, earlier.get("model"), bundled):
            cause = "was begun with an earlier release of this model, and the newer does the rest"
            warnings.warn(f"{source} {cause}; {UNIFORM}", CorefWarning, stacklevel=1)
        elif changed:
            named = "model" in changed and header.get("model", "") not in ("", self._model)
            same = f"use the same (--model {header['model']})" if named else "use the same"
            cause = f"was made with another {' and '.join(changed)}; {same}, {_AFRESH}"
            raise InputError(cause, source)
        elif (release := earlier.get(_RELEASE)) != __version__:
            cause = (
                f"was begun by rgat-coref {release}, whose results may differ from {__version__}'s"
            )
            warnings.warn(f"{source} {cause}; {UNIFORM}", CorefWarning, stacklevel=1)

    def _check_input(
        self, entry: _Entry, records: Iterator[Record], source: Path, upgraded: bool
    ) -> None:
        first = next(records, None)
        if first is None:
            cause = f"the input has changed: it ends after {self.records:,} of the records in"
            raise InputError(f"{cause} {source}; restore it, {_AFRESH}")
        if upgraded and isinstance(first, InputError) and entry.records == entry.skipped == 1:
            return  # still a bad record, though its message may have been reworded
        if digest_of(chain([first], islice(records, entry.records - 1))) != entry.input:
            place = first if isinstance(first, InputError) else first.source
            near = "here" if entry.records == 1 else f"within {entry.records} records of here"
            cause = f"the input has changed {near} since {source} was written"
            where = (place.path, place.line) if place else ()
            raise InputError(f"{cause}; restore it, {_AFRESH}", *where)

    def _remove_journal(self) -> None:
        if sys.platform == "win32":  # which cannot delete an open file
            self._journal.close()
        self._unconverted.unlink(missing_ok=True)
        self._journal_path.unlink(missing_ok=True)
        self._journal.close()


def _locked(path: Path) -> BinaryIO:
    """Open for appending, alone. The system lifts the lock when the process ends in any way."""
    file, free = path.open("a+b", buffering=0), True
    with suppress(OSError):  # some cluster file systems have no locks
        free = lock_descriptor(file.fileno(), blocking=False)
    if free and os.fstat(file.fileno()).st_nlink:
        return file
    file.close()
    if not free:
        raise BlockingIOError
    return _locked(path)  # the run that held it has just finished, and removed it


def _append(file: BinaryIO, data: bytes) -> None:
    rest = memoryview(data)
    try:
        while rest:
            rest = rest[file.write(rest) :]
    except OSError as error:
        raise OSError(error.errno, error.strerror, file.name) from None


def _entry(line: bytes) -> _Entry | None:
    record = _object(line) if line.endswith(b"\n") else {}
    record.setdefault("arithmetic", "")  # version 1 did not record it
    if {key: type(value) for key, value in record.items()} != _Entry.__annotations__:
        return None
    entry = _Entry(**record)
    return entry if entry.records > 0 and entry.size >= 0 else None


def _object(line: bytes) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def _line(record: Mapping[str, Any]) -> bytes:
    return json.dumps(record).encode() + b"\n"


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=16).hexdigest()
