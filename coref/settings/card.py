"""A model's card: its base, data, scores and licence, each a line for people to read."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from coref.io.exits import printable
from coref.settings.config import ModelConfig

Card = Mapping[str, Any]

LINES = ("base", "data", "scores", "licence")
UNSTATED = "not stated"


def new_card(base: str, data: str, licence: str | None, inherited: Card | None = None) -> Card:
    """The card of a run that has no scores yet. ``inherited`` is the starting model's."""
    inherited = inherited or {}
    if "data" in inherited:
        data = f"{data}, after {inherited['data']}"
    if not licence and inherited.get("licence", UNSTATED) != UNSTATED:
        note = " (the base model's; the new data's terms may apply too)"
        licence = str(inherited["licence"]).removesuffix(note) + note
    card = {"base": base, "data": data, "licence": licence or UNSTATED}
    return card | {key: inherited[key] for key in ("download",) if key in inherited}


def encoder_name(config: ModelConfig) -> str:
    """A repository at its revision, or a folder's own name."""
    if Path(config.encoder).is_absolute():
        return Path(config.encoder).name
    return f"{config.encoder}@{config.encoder_revision}"


def data_name(paths: Sequence[str], count: int, unit: str = "document") -> str:
    """Files by their own names alone, since a card is shared and its author's folders are not."""
    names = [Path(path).absolute().name for path in paths]
    shown = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
    return f"{shown} ({count:,} {unit}{'s' * (count != 1)})"


def format_card(title: str, card: Card) -> str:
    """Anyone may have written the card, so nothing in it reaches a terminal as it is."""
    complete = dict(card) | {key: card.get(key, UNSTATED) for key in LINES}
    lines = [title, *(f"  {key + ':':<10} {value}" for key, value in complete.items())]
    return "\n".join(map(printable, lines))
