"""The corpora that train the bundled models, each built and parsed when it is first asked for."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from coref.document import Document
from coref.formats import read_documents


class Corpus(NamedTuple):
    title: str  # on a model's card
    source: str  # its folder among the corpora
    options: tuple[str, ...] = ()
    derived: bool = False  # the source is another of these corpora, once it is built
    builder: str = ""  # in data_prep, if it has another name than the corpus


def _taught(source: str, options: str = "") -> Corpus:
    title = "prose model-labelled by accurate"
    return Corpus(title, source, tuple(options.split()), builder="taught")


_NOVELS, _ARTICLES = "prose/fiction.jsonl", "prose/wikipedia.jsonl"
CORPORA = {
    "gum": Corpus("OntoGUM train", "gum", ("--singletons",)),
    "excerpts": Corpus("OntoGUM train", "gum", derived=True),
    "litbank": Corpus("LitBank fold 0 train", "litbank", ("--folds", "{corpora}/litbank-folds")),
    "gap": Corpus("GAP development", "gap"),
    "craft": Corpus("CRAFT train", "craft"),
    "tne": Corpus("TNE train", "tne", ("--given",)),
    "winogrande": Corpus("WinoGrande train", "winogrande"),
    "constructions": Corpus("generated constructions", "prose"),
    "repeated_names": Corpus("pronouns made from repeated names", "prose"),
    "openings": Corpus("Wikipedia openings labelled by rule", "prose"),
    "doubtful": Corpus("model-labelled doubtful cases", "prose"),
    "taught": _taught("prose"),
    # Parts of that prose, none of which shares a text with another.
    "taught_sample": _taught("prose", "--words 200000"),
    "taught_more": _taught("prose", "--skip 200000 --words 451000"),
    "taught_fiction": _taught(_NOVELS, "--scheme litbank --skip 700000 --words 200000"),
    "taught_more_fiction": _taught(_NOVELS, "--scheme litbank --skip 900000 --words 300000"),
    "taught_last_fiction": _taught(_NOVELS, "--scheme litbank --skip 1220000 --words 280000"),
    "taught_stories": _taught(_NOVELS, "--skip 150000 --words 260000"),
    "taught_genres": _taught("prose/oanc.jsonl", "--skip 170000 --words 420000"),
    "taught_lives": _taught(_ARTICLES, "--he-she 0.03 --skip 360000 --words 500000"),
    "taught_more_lives": _taught(_ARTICLES, "--he-she 0.03 --skip 1770000 --words 400000"),
}


@dataclass(frozen=True)
class Corpora:
    sources: Path
    work: Path

    def file(self, name: str, split: str = "train") -> Path:
        out, corpus = self.work / name, CORPORA[name]
        if not (out / "train.jsonl").exists():
            options = [option.format(corpora=self.sources) for option in corpus.options]
            builder = import_module(f"data_prep.{corpus.builder or name}")
            source = self.file(corpus.source) if corpus.derived else self.sources / corpus.source
            builder.main([str(source), "--out", str(out), *options])
        return out / f"{split}.jsonl"

    def read(self, name: str, split: str = "train") -> list[Document]:
        return list(read_documents([self.file(name, split)]))
