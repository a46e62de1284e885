import ast
import subprocess
import sys
from pathlib import Path

import pytest

from coref.cli.main import COMMANDS

PACKAGE = Path(__file__).parent.parent / "coref"
# A part imports only from its own line and earlier ones.
ORDER = [
    "errors files document setting_values config",
    "formats scoring text output",
    "model",
    "windows",
    "resolver",
    "training component batch",
    "gap",
    "cli __init__ __main__",
]
LEVELS = {part: level for level, line in enumerate(ORDER) for part in line.split()}


def test_imports_point_only_to_earlier_parts():
    backwards = []
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            module = getattr(node, "module", None) or ""
            if module.startswith("coref.") and LEVELS[module.split(".")[1]] > LEVELS[part]:
                backwards.append(f"{path.name} imports {module}")
    assert not backwards


LIGHT = """
import contextlib, sys
import coref
from coref.cli.main import main
for line in sys.argv[1:]:
    with contextlib.suppress(SystemExit):
        assert main(line.split("|")) == 0, line
    assert not {"torch", "spacy", "transformers"} & sys.modules.keys(), line
"""


def test_help_scoring_and_converting_never_import_torch(tiny_corpus):
    lines = ["--help", "models", *(f"{command}|--help" for command in COMMANDS)]
    lines += [f"score|{tiny_corpus}|{tiny_corpus}", f"convert|{tiny_corpus}|--to|jsonl"]
    done = subprocess.run([sys.executable, "-c", LIGHT, *lines], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_every_public_name_exists():
    import coref

    assert all(getattr(coref, name) for name in coref.__all__)
    with pytest.raises(AttributeError):
        coref.no_such_name  # noqa: B018
