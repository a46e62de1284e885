"""Our CoNLL-U through the UD validator and the CorefUD scorer, which both need udapi.

COREF_UD_TOOLS names a clone of UniversalDependencies/tools, and COREF_COREFUD_SCORER one of
ufal/corefud-scorer. Without them these tests skip; test_corefud.py checks the same rules itself.
"""

import os
import random
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from coref.batch.rendering import Rendering
from coref.document import Document
from coref.formats import format_document
from coref.scoring import ScoreOptions, score_documents
from coref.scoring.heads import head_word

TEXTS = [
    "She saw Help! The Musical, and it ran (twice) for #1 fans :) who didn't leave.\n\nIt closed.",
    "  Zero\u200bwidth,\ttabs\u00a0and a | bar = fine.\r\nThey're “quoted”.  ",
]


def run(variable, script, *arguments):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    command = [sys.executable, Path(os.environ[variable], script), *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def at_random(document, seed, for_heads=False):
    """Distinct mentions that nest and cross, though not within a cluster.

    ``for_heads`` keeps them within sentences and gives each its own head: two scorers may
    break a tie between mentions of one head differently.
    """
    chance = random.Random(seed)
    bounds = document.sentences if for_heads else [(0, len(document.words))]
    spans = [
        (i, j) for a, b in bounds for i in range(a, b) for j in range(i + 1, min(i + 5, b + 1))
    ]
    spans = chance.sample(spans, len(spans) // 4)
    if for_heads:
        spans = {head_word(document, document.char_span(span)): span for span in spans}.values()
    clusters = [[], [], [], []]
    for span in spans:
        cluster = chance.choice(clusters)
        if all(span[1] <= start or end <= span[0] for start, end in cluster):
            cluster.append(span)
    return document.with_clusters(sorted(cluster) for cluster in clusters if cluster)


def test_new_files_pass_the_validator(parser, save):
    documents = []
    for parsed in parser.parse(Document("", text) for text in TEXTS):
        labels = tuple({"obj": "dobj", "case": "prep"}.get(x, x) for x in parsed.syntax.labels)
        for syntax in (parsed.syntax, None, replace(parsed.syntax, labels=labels)):
            documents += [at_random(replace(parsed, syntax=syntax), seed) for seed in range(20)]
            documents.append(replace(parsed, syntax=syntax))
    named = (replace(d, id=f"a folder/{number}.txt") for number, d in enumerate(documents))
    path = save("".join(format_document(document, "conllu") for document in named))
    options = ["--lang", "en", "--level", "2", "--coref"]
    assert "PASSED" in run("COREF_UD_TOOLS", "validate.py", *options, path)


def test_types_and_split_antecedents_pass_the_validator(bundled, save):
    text = "Ada Quill met Tom Hale in Hull. They left. Noor and Felix saw them, and they waved."
    result = bundled("fast")(text)
    written = Rendering("conllu", add_entities=True).part(result.document, result)
    assert "SplitAnte" in written and "-place-" in written
    options = ["--lang", "en", "--level", "2", "--coref"]
    assert "PASSED" in run("COREF_UD_TOOLS", "validate.py", *options, save(written))


@pytest.mark.parametrize("newdoc", ["# newdoc id = d\n", "# newdoc\n"])
def test_the_corefud_scorer_gives_our_scores(parser, read, save, newdoc):
    [parsed] = parser.parse([Document("d", TEXTS[0] * 4)])
    text = format_document(parsed, "conllu").replace("# newdoc id = d\n", newdoc)
    text = re.sub(r"(?m)^([2-5])\t.*\n", r"\g<0>\1.1" + "\t_" * 9 + "\n", text)  # empty nodes
    [bare] = read(text)
    key, response = (
        save(format_document(at_random(bare, seed, True), "conllu", predicted=True), f"{seed}.txt")
        for seed in (1, 2)
    )
    printed = run("COREF_COREFUD_SCORER", "corefud-scorer.py", key, response)
    options = ScoreOptions(singletons=False, match="head")
    ours = score_documents(read(key.read_bytes()), read(response.read_bytes()), options).conll
    assert 0 < ours < 100
    assert f"CoNLL score: {ours:.2f}" in printed
