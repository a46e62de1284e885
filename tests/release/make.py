"""Make ``stored/``, ``expected.json`` and ``commands.txt`` with the code of release 0.1.0.

    mkdir release && git archive 9356a87 | tar -x -C release
    cd release && PYTHONPATH=. python ../tests/release/make.py

Never make them with later code, and never edit them: they stand for what users have.
"""

import argparse
import json
import os
import pickle
import pkgutil
import shutil
import string
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from unittest import mock

import spacy
import torch
from huggingface_hub import constants
from spacy.tokens import DocBin
from transformers import BertConfig, BertModel, BertTokenizer

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE))

import program  # noqa: E402
from parsers import parser_of  # noqa: E402
from program import GATE, LETTER, PIANO, run  # noqa: E402

import coref  # noqa: E402
from coref.cli.main import COMMANDS  # noqa: E402
from coref.formats import read_documents  # noqa: E402
from tests import tiny  # noqa: E402
from tests.gap import rows  # noqa: E402

RELEASE = Path(coref.__file__).parent.parent
SETTINGS = {
    **dict.fromkeys(("token_size", "span_size", "ffnn_size"), 12),
    **dict.fromkeys(("rgat_size", "rgat_relation_size", "rgat_attention_size", "feature_size"), 4),
    "encoder_training": "lora",
    "lora_rank": 2,
    "lora_top_layers": 1,
    "bert_learning_rate": 0.002,
    "standardise": True,
    "word_distances": True,
    "schemes": ["ontonotes", "litbank"],
    "num_epochs": 60,
    "eval_frequency": 360,
    "window_words": 100,
}


def write_encoder(folder):
    words = sorted({w.strip(".,") for s in tiny.STORIES for w in tiny.record(s)["text"].split()})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *".,?'", *string.ascii_letters, *words]
    pieces = dict.fromkeys([*pieces, *(f"##{letter}" for letter in string.ascii_lowercase)])
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    shape |= {"num_hidden_layers": 2, "max_position_embeddings": 128}
    BertModel(BertConfig(vocab_size=len(pieces), **shape)).save_pretrained(folder)
    return folder


def write_inputs():
    tiny.write_corpus(Path("stories.jsonl"))
    flawed = [s.replace("[it|2]", "it").replace("[him|1]", "[him|2]") for s in tiny.STORIES]
    tiny.write_corpus(Path("response.jsonl"), flawed)
    tiny.write_corpus(Path("dev.jsonl"), [*tiny.STORIES * 4, *flawed] * 3)  # enough to calibrate
    tiny.write_config(Path("tiny.toml"), program.ENCODER, **SETTINGS)
    rows.write_rows(Path("rows.tsv"), rows.ROWS[:4] + rows.ROWS[-4:])
    rows.vectors(Path("glove.txt"))
    records = [{"text": GATE}, {"body": PIANO}, {"text": LETTER}]
    Path("flawed.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))

    Path("formats").mkdir()
    Path("formats/a.text").write_text(PIANO + "\n")
    line = {"id": 7, "text": GATE, "speakers": [[0, 20, "Zoe"]], "shelf": "B"}
    Path("formats/b.jsonl").write_text(json.dumps(line) + "\n")
    for name, index in (("c.jsonlines", 2), ("d.conll", 3), ("e.conllu", 5)):
        Path("one").write_text(json.dumps(tiny.record(tiny.STORIES[index], name[0])))
        run(f"coref convert one --to {name[2:]} -o formats/{name}")
    os.remove("one")


def stopped(line, target, calls):
    """Run a command, and press Ctrl-C once a function has been called so many times."""
    function, left = pkgutil.resolve_name(target), iter(range(calls))

    def counted(*arguments):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return function(*arguments)

    with mock.patch(target, counted):
        run(line, status=130)


def write_runs():
    run("coref train tiny.toml --train stories.jsonl --dev dev.jsonl --out trained")
    os.remove("dev.jsonl")
    coref.load("trained").save("model")
    shutil.rmtree("trained")
    assert json.loads(Path("model/settings.json").read_text())["calibration"]
    for line in (program.TRAINING, program.TUNING):
        stopped(line, "coref.training.loop.Trainer._step", 14)
    for events in Path().glob("*/tensorboard/*"):  # which is named after the machine
        events.rename(events.with_name("events.out.tfevents.0"))
    with mock.patch("coref.batch.work.BATCH_DOCUMENTS", 3):
        stopped(program.CORPUS, "coref.batch.journal.JournalledFile.write", 2)
    stopped(program.SKIPPING, "coref.batch.journal.JournalledFile.write", 2)
    data = "--train rows.tsv --dev rows.tsv --set num_epochs=20 --set batch_size=4"
    run(f"coref gap train features {data} --out classifier")


def write_results():
    run("coref resolve formats --model model --to jsonl --add-resolved -o result.jsonl")
    resolver = coref.load("model")
    Path("to_json.jsonl").write_text(resolver(LETTER).to_json() + "\n")
    results = {d.source.format: resolver(d) for d in read_documents(["formats"])}
    results["string"], results["used"] = resolver(LETTER), resolver(PIANO)
    rewrite = results["used"].rewrite(min_probability=0)  # which fills its cached properties
    Path("results.pickle").write_bytes(pickle.dumps(results))

    nlp = spacy.blank("en")
    component = nlp.add_pipe("coref", config={"model": "model"})
    error = coref.InputError("bad", "a.txt", 3)
    parts = (rewrite, results["used"].clusters[0], error, component)
    Path("parts.pickle").write_bytes(pickle.dumps(parts))
    DocBin(docs=nlp.pipe([GATE, PIANO, ""])).to_disk("documents.spacy")
    nlp.to_disk("pipeline")


def command_lines(words, parser):
    """Lines that between them use every flag, spelling and choice. The first is the shortest."""

    def uses(action):
        if action.nargs == 0:
            return [[flag] for flag in action.option_strings]
        count = (
            2 if action.nargs in ("+", "*") else action.nargs if type(action.nargs) is int else 1
        )
        values = [[str(c)] for c in action.choices] if action.choices else [["1"] * count]
        return [
            [*flag, *v] for flag in [[f] for f in action.option_strings] or [[]] for v in values
        ]

    skipped = (argparse._HelpAction, argparse._VersionAction)
    actions = [a for a in parser._actions if not isinstance(a, skipped)]
    for action in actions:
        if isinstance(action, argparse._SubParsersAction):
            for name in action.choices:
                yield from command_lines([*words, name], action.choices[name])
            return
    actions.sort(key=lambda action: bool(action.option_strings))
    needed = [a for a in actions if a.required and a.nargs != "*"]
    yield [*words, *(word for action in needed for word in uses(action)[0])]
    groups = [group._group_actions for group in parser._mutually_exclusive_groups]
    choices = [uses(a) for a in actions if not any(a in group for group in groups)]
    choices += [[use for action in group for use in uses(action)] for group in groups]
    for turn in range(max(map(len, choices), default=0)):
        used = [c[turn % len(c)] for c in choices if turn < len(c) or c in map(uses, needed)]
        yield [*words, *(word for use in used for word in use)]


def all_command_lines():
    for command in COMMANDS:
        commands = parser_of("coref", [command])._subparsers._group_actions[0]
        yield from command_lines(["coref", command], commands.choices[command])
    for folder in ("data_prep", "evaluation", "experiments"):
        for path in sorted(RELEASE.glob(f"{folder}/**/*.py")):
            if "__main__" in (code := path.read_text()) and "parse_args" in code:
                parts = path.relative_to(RELEASE).with_suffix("").parts
                module = ".".join(parts).removesuffix(".__main__")
                yield from command_lines([module], parser_of(module, []))


def flags(lines):
    return {
        (*words[1 : 3 if words[1] == "gap" else 2], word)
        for words in lines
        for word in words
        if words[0] == "coref" and word.startswith("-")
    }


def main():
    assert (RELEASE / "coref/output/naming.py").exists(), f"{RELEASE} is not the release"
    stored, expected = HERE / "stored", {}
    shutil.rmtree(stored, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["COREF_CACHE"] = f"{scratch}/states"
        encoder = write_encoder(stored / "encoder")
        constants.HF_HUB_CACHE = program.encoder_cache(encoder, Path(scratch, "hub"))
        constants.HF_HUB_OFFLINE = True
        with chdir(stored):
            write_inputs()
            write_runs()
            write_results()
        program.RUN.clear()
        for name, step in program.STEPS.items():
            with chdir(shutil.copytree(stored, Path(scratch, name))):
                expected[name] = step()
    entries = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in expected.items())
    (HERE / "expected.json").write_text("{\n" + ",\n".join(entries) + "\n}\n")
    lines = list(all_command_lines())
    (HERE / "commands.txt").write_text("".join(" ".join(words) + "\n" for words in lines))
    unused = flags(lines) - flags(program.RUN)
    assert unused == {("resolve", "--workers"), ("resolve", "--scheduler")}, unused


if __name__ == "__main__":
    main()
