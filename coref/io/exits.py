"""Turning a program's errors and warnings into messages and an exit status."""

import errno
import io
import os
import re
import sys
import warnings
from collections.abc import Callable

from coref.errors import CorefWarning, InputError

# Control characters, those that break or reorder a line, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# torch, its kernels and the dynamic loader have no error class of their own for this.
_NO_MEMORY = re.compile(
    r"(can't|cannot|could not) allocate memory|out of memory|not enough memory|bad[_ ]alloc"
    r"|_ALLOC_FAILED|failed to map segment",
    re.IGNORECASE,
)


def guarded(program: Callable[[], int | None]) -> int:
    """Run a program and return its exit status; bad input is one message and status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    with warnings.catch_warnings():
        warnings.simplefilter("default", CorefWarning)
        warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
        try:
            status = program() or 0
            sys.stdout.flush()
            return status
        except KeyboardInterrupt:
            say("interrupted")
            return 130
        except BrokenPipeError:
            # The reader has gone; stop Python's own last flush from complaining too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
        except Exception as error:
            if out_of_memory(error):
                say("error: out of memory; free some, or use a smaller model or input")
                return 1
            if isinstance(error, InputError):
                say(f"error: {error}")
                return 2
            if isinstance(error, OSError):
                place = f"{error.filename}: " if error.filename else ""
                say(f"error: {place}{error.strerror or error}")
                return 1
            raise


def out_of_memory(error: BaseException | None) -> bool:
    """Whether an error is a failure to allocate, or was raised in answer to one."""
    if error is None:
        return False
    return (
        isinstance(error, MemoryError)
        or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
        or (isinstance(error, RuntimeError | ImportError) and bool(_NO_MEMORY.search(str(error))))
        or out_of_memory(error.__context__)
    )


def printable(text: object) -> str:
    """One line that a terminal shows and does not obey, whatever names or text it quotes."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(message: str) -> None:
    print(f"coref: {printable(message)}", file=sys.stderr)
