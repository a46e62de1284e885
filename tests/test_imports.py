import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from coref.cli.main import COMMANDS

PACKAGE = Path(__file__).parent.parent / "coref"
# A part imports only from itself and from earlier ones.
PARTS = """errors document io settings scoring formats text analysis model result linking rewriting
entities views resolver output training component batch server gap cli __init__ __main__"""
# The result's methods call on later stages, so they alone may defer an import to break the order.
DEFERS = "coref.result.resolution"
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def imports(module):
    """The package's modules that one imports, also in functions and for type checking."""
    tree = ast.parse(MODULES[module].read_text("utf-8"))
    found = set()
    for node in tree.body if module == DEFERS else ast.walk(tree):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {name if name in MODULES else node.module for name in inner}
    return found & MODULES.keys() - {"coref"}  # which is lazy, and gives only the version


def test_imports_point_only_to_earlier_parts():
    def level(module):
        return PARTS.split().index([*module.split("."), "__init__"][1])

    assert not [(a, b) for a in MODULES for b in imports(a) if level(b) > level(a)]


def test_imports_form_no_circle():
    graph = {module: imports(module) for module in MODULES}
    assert set(TopologicalSorter(graph).static_order()) == set(MODULES)  # or a CycleError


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
