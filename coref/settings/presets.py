"""Settings from TOML files and presets."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from coref.errors import InputError
from coref.io.reading import read_text
from coref.settings.config import ASSETS, Config

PRESETS = ASSETS / "presets"


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def read_config(name: str | Path, _children: Sequence[Path] = ()) -> Config:
    """Read a TOML file or a preset. A file's ``base`` names another, which it amends."""
    path = PRESETS / f"{name}.toml" if str(name) in preset_names() else Path(name)
    if not path.is_file():
        raise InputError(f"no such file or preset (presets: {', '.join(preset_names())})", name)
    if path.resolve() in _children:
        raise InputError("is its own base", path)
    text = re.sub(r"\r\n?", "\n", read_text(path))
    try:
        values = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        raise InputError(f"not valid TOML: {error}", path, int(line[1]) if line else None) from None
    config = Config()
    if base := str(values.pop("base", "")):
        parent = base if base in preset_names() else path.parent / base
        config = read_config(parent, [*_children, path.resolve()])
    return config.updated(values, path, text)
