"""Why a download from Hugging Face failed, and what to do about it."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager

from coref.errors import InputError

_FULL = (errno.ENOSPC, errno.EDQUOT)
_UNWRITABLE = (errno.EROFS, errno.EACCES, errno.EPERM, errno.ENOTDIR)


@contextmanager
def downloading(what: str) -> Iterator[None]:
    """Turn a failure of the Hub's client into "cannot download ``what``", cause and remedy."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # the client raises its HTTP library's own errors too
        raise InputError(f"cannot download {what}: {_explained(error)}") from error


def _explained(error: BaseException) -> str:
    from huggingface_hub import constants, errors

    while error.__cause__ and isinstance(error, errors.LocalEntryNotFoundError | ValueError):
        error = error.__cause__
    cache, log_in = constants.HF_HUB_CACHE, "log in with `hf auth login` or set HF_TOKEN"

    def among(codes: tuple[int, ...]) -> bool:  # Xet's errors give the code only in words
        return any(os.strerror(code) in str(error) for code in codes)

    if isinstance(error, errors.GatedRepoError):
        return f"it is gated. Accept its terms on its page, then {log_in}."
    if isinstance(error, errors.RevisionNotFoundError):
        return "it has no such revision. Check the branch, tag or commit."
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return f"there is no such folder or repository. Check its name; if it is private, {log_in}."
    if among(_FULL):
        return (
            f"the disk that holds {cache} is full. Free some space, or set HF_HOME to a folder "
            "with room, and run again."
        )
    if among(_UNWRITABLE):
        return f"{cache} cannot be written. Set HF_HOME to a folder that can."
    if isinstance(error, errors.HfHubHTTPError):
        status = error.response.status_code
        remedy = f"Check your access, and {log_in}" if status in (401, 403) else "Run again later"
        return f"the Hub answered with status {status}. {remedy}; finished files are kept."
    return (
        f"the Hub was not reached, or stopped answering ({type(error).__name__}). Check the "
        "connection and run again; finished files are kept. To work offline, run once where there "
        "is a connection and copy that machine's Hugging Face cache (HF_HOME) here."
    )
