"""Train the bundled spaCy tagger and parser on EWT and GUM train, and score it on their dev sets.

python -m experiments.parser --ewt UD_English-EWT --gum gum --work runs/parser
"""

import argparse
import operator
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import spacy
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.tokens import Doc, DocBin
from spacy.training.converters import conllu_to_docs

from coref.document import Document, Span
from coref.formats import read_documents
from coref.io.exits import guarded
from coref.text.parse import BUNDLED_PARSER, Parser
from data_prep.gum import split_files

# Sentences are joined into passages so that the parser learns where they end.
SENTENCES_PER_PASSAGE = 8


def passages(paths: list[Path]) -> Iterator[Doc]:
    for path in paths:
        yield from conllu_to_docs(
            path.read_text("utf-8"), n_sents=SENTENCES_PER_PASSAGE, no_print=True
        )


def fit(work: Path, steps: int) -> None:
    config = init_config(lang="en", pipeline=["tagger", "parser"], optimize="efficiency")
    config["paths"].update(train=str(work / "train.spacy"), dev=str(work / "dev.spacy"))
    config["components"]["parser"]["model"]["hidden_width"] = 96
    config["components"]["parser"]["min_action_freq"] = 10
    config["training"].update(max_steps=steps, eval_frequency=500, patience=0)
    config["training"]["batcher"]["size"] = 1000
    config["training"]["optimizer"]["learn_rate"] = {
        "@schedules": "warmup_linear.v1",
        "initial_rate": 0.003,
        "warmup_steps": 100,
        "total_steps": steps,
    }
    config.to_disk(work / "config.cfg")
    train(work / "config.cfg", work)


def export(work: Path, out: Path) -> None:
    nlp = spacy.load(work / "model-best")
    nlp.config["paths"].update(train=None, dev=None)
    nlp.meta.update(name="coref_syntax", version="1.0.0", license="CC BY-SA 4.0")
    shutil.rmtree(out, ignore_errors=True)
    nlp.to_disk(out)


def measure(parser: Parser, paths: list[Path]) -> dict[str, float]:
    """LAS and tag accuracy on given words and sentences; word and sentence F1 on raw text."""
    gold = list(read_documents(paths))
    words = attached = tagged = 0
    for key, found in zip(gold, parser.parse(gold), strict=True):
        assert key.syntax and found.syntax
        ours, theirs = (zip(s.heads, s.labels, strict=True) for s in (found.syntax, key.syntax))
        words += len(key.words)
        attached += sum(map(operator.eq, ours, theirs))
        tagged += sum(map(operator.eq, found.syntax.tags, key.syntax.tags))
    raw = list(parser.parse(Document(key.id, key.text) for key in gold))

    def f1(spans: Callable[[Document], Iterable[Span]]) -> float:
        key, found = (
            {(i, s) for i, d in enumerate(side) for s in spans(d)} for side in (gold, raw)
        )
        return 200 * len(key & found) / (len(key) + len(found))

    return {
        "LAS": 100 * attached / words,
        "tags": 100 * tagged / words,
        "word F1": f1(lambda document: document.word_chars),
        "sentence F1": f1(lambda document: map(document.char_span, document.sentences)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ewt", type=Path, required=True)
    parser.add_argument("--gum", type=Path, required=True)
    parser.add_argument("--work", type=Path, help="train, in this folder; without it, only score")
    parser.add_argument("--out", type=Path, default=BUNDLED_PARSER)
    parser.add_argument("--steps", type=int, default=4500)
    args = parser.parse_args()

    def corpora(split: str) -> dict[str, list[Path]]:
        ewt = [args.ewt / f"en_ewt-ud-{split}.conllu"]
        return {"EWT": ewt, "GUM": split_files(args.gum, split, "dep")}

    if args.work:
        args.work.mkdir(parents=True, exist_ok=True)
        for split in ("train", "dev"):
            paths = [path for files in corpora(split).values() for path in files]
            DocBin(docs=passages(paths)).to_disk(args.work / f"{split}.spacy")
        fit(args.work, args.steps)
        export(args.work, args.out)
    for name, paths in corpora("dev").items():
        scores = measure(Parser(args.out), paths)
        print(f"{name} dev:", ", ".join(f"{key} {value:.1f}" for key, value in scores.items()))


if __name__ == "__main__":
    raise SystemExit(guarded(main))
