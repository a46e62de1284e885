"""The error and the warning that the package raises about what it was given."""

from os import PathLike


class InputError(ValueError):
    """Bad input: a file, setting or model folder that cannot be used as it is.

    The message reads ``file:line: cause``. The command prints it and exits with status 2.
    """

    def __init__(
        self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause, path, line)
        self.cause = cause
        self.path = path
        self.line = line

    def __str__(self) -> str:
        if self.path is None:
            return self.cause
        place = f"{self.path}" if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.cause}"


class CorefWarning(UserWarning):
    """Input that was used, but perhaps not as its author meant."""
