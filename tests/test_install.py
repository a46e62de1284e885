"""The wheel, installed and run away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from coref.analysis.mistakes import KEY_MENTION

ROOT = Path(__file__).parent.parent

PROGRAM = """
import sys, spacy, coref
from coref.cli.main import main
assert coref.__file__.startswith(sys.argv[1]), coref.__file__
nlp = spacy.blank("en")
nlp.add_pipe("coref", config={"model": sys.argv[2]})
text = "Otto sold his piano. He never missed the noise."
assert len(nlp(text).spans["coref_clusters_1"]) == 3
resolve = ["resolve", "--text", text, "--model", sys.argv[2], "--to"]
assert main([*resolve, "html", "-o", "page.html"]) == 0
assert main([*resolve, "jsonl", "-o", "found.jsonl"]) == 0
for command in ("compare", "errors"):
    assert main([command, "found.jsonl", "found.jsonl", "--json"]) == 0
sys.exit(main(["models", sys.argv[2]]))
"""


def test_the_wheel_holds_every_asset_and_runs_its_commands(tiny_model, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT / "coref", source / "coref", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "NOTICE"):
        shutil.copy(ROOT / name, source)
    wanted = {path.relative_to(source) for path in source.glob("coref/**/*") if path.is_file()}
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index"]
    subprocess.run([*pip, "--no-build-isolation", "--target", site, source], check=True)
    shutil.rmtree(source)
    assert {path for path in wanted if not (site / path).is_file()} == set()

    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, site, tiny_model],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    found = json.loads((tmp_path / "found.jsonl").read_bytes())
    assert found["clusters"] == [[[0, 4], [10, 13], [21, 23]]]
    compared, errors, card = done.stdout.split("\n", 2)
    assert json.loads(compared)["first"]["runs"] == [100]
    assert sum(json.loads(errors)["type"][KEY_MENTION].values()) == 3
    assert "stories.jsonl (6 documents)" in card
    assert "Otto" in (tmp_path / "page.html").read_text("utf-8")
