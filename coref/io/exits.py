"""Turning a program's errors and warnings into messages and an exit status."""

import io
import os
import sys
import warnings
from collections.abc import Callable

from coref.errors import CorefWarning, InputError


def guarded(program: Callable[[], int | None]) -> int:
    """Run a program and return its exit status; bad input is one message and status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    with warnings.catch_warnings():
        warnings.simplefilter("default", CorefWarning)
        warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
        try:
            status = program() or 0
            sys.stdout.flush()
            return status
        except InputError as error:
            _say(f"error: {error}")
            return 2
        except KeyboardInterrupt:
            _say("interrupted")
            return 130
        except BrokenPipeError:
            # The reader has gone; stop Python's own last flush from complaining too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            _say(f"error: {place}{error.strerror or error}")
            return 1


def _say(message: str) -> None:
    print(f"coref: {message}", file=sys.stderr)
