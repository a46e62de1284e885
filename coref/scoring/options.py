"""The choices that change a score, all of which its signature records."""

from dataclasses import dataclass

from coref.errors import InputError

MATCHES = ("words", "head", "characters")


@dataclass(frozen=True)
class ScoreOptions:
    """How to score. The defaults are the reference scorer's.

    ``match`` says when two mentions are the same: they cover the same ``words``, have the same
    ``head``, or cover the same ``characters``. ``words`` gives way to ``characters`` in a
    document whose two sides are not split into the same words.
    """

    singletons: bool = True  # False: drop one-mention clusters from both sides first
    match: str = "words"
    notes: tuple[str, ...] = ()  # for the signature, such as "mentions:predicted"

    def __post_init__(self) -> None:
        if self.match not in MATCHES:
            raise InputError(f"unknown match {self.match!r}; choose from {', '.join(MATCHES)}")
