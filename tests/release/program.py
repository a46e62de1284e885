"""A user's program, written against release 0.1.0. Do not bring it up to date.

Each step runs in a copy of ``stored/`` and returns what it saw. ``make.py`` stored what each
returned under the release, and the tests ask for the same today.
"""

import contextlib
import gzip
import io
import json
import pickle
import re
import runpy
import shlex
import shutil
import sys
import warnings
from itertools import chain
from pathlib import Path
from unittest import mock

import spacy
from safetensors.numpy import load_file
from spacy.tokens import DocBin

import coref
from coref.cli.main import main
from coref.component import add_extensions

ENCODER = "release/tiny"
PARSER = Path(coref.__file__).parent / "assets/parser"
GATE = "Mira fixed the gate. She painted it red."
PIANO = "Otto sold his piano. He never missed the noise."
GOAT = "When he woke, Bruno fed the goat. The goat ignored him."
LETTER = "Hana wrote a letter to Pavel. He read it twice and called her."

READING = (
    "--encoding utf-8 --max-document-size 1M --max-line-length 1M --max-json-depth 20 "
    "--max-decompressed-size 1G"
)
RUNTIME = f"--device cpu --parser {shlex.quote(str(PARSER))}"
LOADING = f"--model model {RUNTIME} --precision float32 --scheme ontonotes"
DATA = "--train stories.jsonl --dev stories.jsonl"
SHORT = "--set num_epochs=4 --set eval_frequency=6 --set task_learning_rate=0.002"
# make.py stopped each of these half way.
TRAINING = f"coref train tiny.toml {DATA} --out training {SHORT}"
TUNING = f"coref finetune --model model {DATA} --out tuning {SHORT}"
CORPUS = "coref resolve formats stories.jsonl --model model --to jsonl -o corpus.jsonl"
SKIPPING = (
    "coref resolve flawed.jsonl --model model --to jsonl -o skipping.jsonl.gz --on-error skip"
)

STEPS = {}
RUN = []  # every command line so far


def step(function):
    STEPS[function.__name__] = function
    return function


def encoder_cache(encoder, cache):
    """Lay the stored encoder out as a downloaded one is in the Hugging Face cache."""
    repository, commit = cache / f"models--{ENCODER.replace('/', '--')}", "5" * 40
    shutil.copytree(encoder, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(commit)
    return str(cache)


def streams(line, status=0):
    """A command's standard output and error. Other programs than coref are run as by -m."""
    name, *arguments = shlex.split(line)
    RUN.append([name, *arguments])
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            if name == "coref":
                sys.exit(main(arguments))
            with mock.patch("sys.argv", [name, *arguments]), warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*found in sys.modules")
                runpy.run_module(name, run_name="__main__")
            sys.exit(0)
        except SystemExit as exit:
            assert (exit.code or 0) == status, f"{line}\n{err.getvalue()}"
    return out.getvalue(), err.getvalue()


def run(line, status=0):
    return streams(line, status)[0]


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def fields(thing, names):
    return {name: getattr(thing, name) for name in names.split()}


def spans(result):
    return [[(m.start, m.end) for m in cluster] for cluster in result.clusters]


def described(clusters):
    return [
        fields(c, "name naming")
        | {
            "size": len(c),
            "mentions": [fields(m, "text start end probability") for m in c.mentions],
        }
        for c in clusters
    ]


def seen(result):
    return fields(result, "id text threshold") | {
        "clusters": described(result.clusters),
        "resolved": result.resolved_text(min_probability=0),
    }


def seen_rewrite(rewrite):
    names = "start end original replacement kind mention naming_mention probability"
    return fields(rewrite, "text source") | {
        "edits": [fields(edit, names) for edit in rewrite.edits],
        "to_source": rewrite.to_source(start=12, end=30),
        "from_source": rewrite.from_source(start=11, end=30),
    }


def seen_doc(doc):
    groups = {
        key: [span.text for span in doc.spans[key]] for key in doc.spans if "clusters_" in key
    }
    return [groups, described(doc._.coref_clusters), doc._.resolved_text]


def results(text):
    return [{k: v for k, v in line.items() if k != "rgat_coref"} for line in lines(text)]


def clusters_in(path, options=""):
    found = lines(run(f"coref convert {path} --to jsonl {options}"))
    return [[[d["text"][a:b] for a, b in cluster] for cluster in d["clusters"]] for d in found]


def unsigned(text):
    """JSON scores without their signature, which names the version."""
    scores = json.loads(text)
    assert scores.pop("signature").startswith("rgat-coref:")
    return scores


def numbers(text):
    return re.findall(r"\d+\.\d\d\b", text)


def probabilities(text):
    rows = [line.split(",") for line in text.splitlines()]
    return [rows[0], *([id, *map(float, cells)] for id, *cells in rows[1:])]


# What the release stored


@step
def model_folder():
    resolver = coref.load("model")
    unseen = "Zoe sold the ferry to Otto, and he painted it. She never missed it."
    long = " ".join([GATE, PIANO, GOAT, LETTER] * 3)  # read in windows
    short, windowed = resolver.pipe([unseen, long])
    return [
        *(seen(resolver(text)) for text in (GATE, LETTER)),
        spans(short),
        # Links whose strengths round to 1 tie, and the processor decides which of them the rules
        # for names refuse. So only the mentions, and the number of clusters, are the same on all.
        [len(windowed.clusters), sorted(chain(*spans(windowed)))],
    ]


@step
def long_texts():
    """Whole clusters across windows, wherever no rule for names has a tie to break."""
    resolver = coref.load("model")
    one_name = " ".join([GATE, PIANO, *[GATE] * 8, GOAT, GATE, LETTER, GATE])
    many_names = " ".join([GATE, PIANO, GOAT, LETTER] * 3)
    first, second = resolver.pipe([one_name, many_names])
    return [spans(first), [cluster for cluster in spans(second) if (11, 19) in cluster]]


@step
def model_folder_that_holds_its_encoder():
    shutil.copytree("encoder", "model/encoder")
    settings = Path("model/settings.json")
    settings.write_text(settings.read_text().replace(ENCODER, "encoder"))
    return seen(coref.load("model")(PIANO))


def resumed_training(line, folder):
    log = streams(f"{line} --resume")[1]
    assert re.search(r"step 24\b", log) and not re.search(r"step 6\b", log), log
    record = json.loads(Path(folder, "run.json").read_text())["progress"]
    state = load_file(f"{folder}/checkpoint.safetensors")
    return {
        "steps": [scores["step"] for scores in record["scores"]],
        "sizes": {
            k: float((w**2).sum() ** 0.5) for k, w in state.items() if k.startswith("weight/")
        },
        "text": coref.load(folder)(GATE).text,
    }


@step
def stopped_training():
    return resumed_training(TRAINING, "training")


@step
def stopped_fine_tuning():
    return resumed_training(TUNING, "tuning")


@step
def stopped_corpus_run():
    kept = Path("corpus.jsonl.partial").read_bytes()
    log = streams(f"{CORPUS} --resume")[1]
    assert "after 6 documents" in log and Path("corpus.jsonl").read_bytes().startswith(kept), log
    return results(Path("corpus.jsonl").read_text())


@step
def stopped_corpus_run_that_skipped_a_record():
    log = streams(f"{SKIPPING} --resume")[1]
    assert "after 1 document" in log, log
    return results(gzip.decompress(Path("skipping.jsonl.gz").read_bytes()).decode())


@step
def gap_classifier():
    return probabilities(run("coref gap predict rows.tsv --model classifier --kaggle"))


@step
def jsonl_results():
    stored = [
        *Path("to_json.jsonl").read_text().splitlines(),
        *lines(Path("result.jsonl").read_text()),
    ]
    return [seen(coref.Resolution.from_json(line)) for line in stored]


@step
def pickled_results():
    found = {}
    for name, result in pickle.loads(Path("results.pickle").read_bytes()).items():
        assert isinstance(result, coref.Resolution) and result.id in result.to_html()
        assert coref.Resolution.from_json(result.to_json()) == result
        assert pickle.loads(pickle.dumps(result)) == result
        found[name] = seen(result) | {"above": spans(result.above(1))}
    return found


@step
def pickled_records():
    """Not public, but the only way to see that what a format kept of its file is still whole."""
    from coref.formats import format_document

    stored = pickle.loads(Path("results.pickle").read_bytes())
    written = {
        name: format_document(stored[name].document, name, predicted=True)
        for name in ("jsonl", "jsonlines", "conll", "conllu")
    }
    return {name: lines(text) if "json" in name else text for name, text in written.items()}


@step
def pickled_parts():
    rewrite, cluster, error, component = pickle.loads(Path("parts.pickle").read_bytes())
    assert isinstance(rewrite, coref.Rewrite) and isinstance(rewrite.edits[0], coref.Edit)
    assert isinstance(cluster, coref.Cluster) and isinstance(cluster.mentions[0], coref.Mention)
    doc = component(spacy.blank("en")(GATE))
    return [seen_rewrite(rewrite), described([cluster]), str(error), seen_doc(doc)]


@step
def stored_documents():
    add_extensions()
    docs = DocBin().from_disk("documents.spacy").get_docs(spacy.blank("en").vocab)
    return [seen_doc(doc) for doc in docs]


@step
def saved_pipeline():
    shutil.rmtree("model")
    return seen_doc(spacy.load("pipeline")(LETTER))


# The Python interface


@step
def loading():
    options = {"device": "cpu", "parser": PARSER, "scheme": "litbank", "singletons": True}
    resolver = coref.load(model=Path("model"), precision="float32", **options)
    resolver.save(folder="copy")
    copy = coref.Resolver(model="copy", precision="float32", **options)
    quick = coref.load("model", precision="auto")
    assert isinstance(resolver, coref.Resolver) and copy(GOAT) == resolver(GOAT)
    assert quick.precision in ("int8", "float16", "float32")
    return [resolver.precision, seen(copy(GOAT)), spans(quick(PIANO))]


@step
def inputs():
    resolver = coref.load("model")
    words = [["Mira", "fixed", "the", "gate", "."], ["She", "painted", "it", "red", "."]]
    chat = "I fixed my gate. Did you paint it?"
    given = {
        "id": "note",
        "text": PIANO,
        "speakers": [[0, 20, "Zoe"]],
        "mentions": [[0, 4], [10, 13]],
    }
    texts = iter([GATE, words, spacy.blank("en")(GOAT), given, ""])
    return [
        *map(seen, resolver.pipe(texts=texts, batch_words=10, min_probability=0.1)),
        spans(resolver(text=chat, speakers=[(0, 16, "Mira"), (17, 34, "Otto")])),
        spans(resolver(words, speakers=["Zoe", None])),
        spans(resolver(LETTER, mentions=[(0, 4), (23, 28), (30, 32)], min_probability=1)),
    ]


@step
def result_and_rewrite():
    result = coref.load("model")(PIANO)
    options = {"min_probability": 0.1, "noun_phrases": True, "protect": [(10, 13)]}
    assert result.resolved_text(**options) == result.rewrite(**options).text
    assert coref.Resolution.from_json(line=result.to_json()) == result in {result}
    assert "Otto" in result.to_html(gold=[[(0, 4), (10, 13)]]) and "Otto" in result._repr_html_()
    return [
        result.resolved_text(),
        seen_rewrite(result.rewrite(**options)),
        spans(result.above(min_probability=1)),
        json.loads(result.to_json()),
    ]


@step
def constructors():
    mention = coref.Mention("Otto", 0, 4, 1.0)
    assert mention == coref.Mention(text="Otto", start=0, end=4, probability=1.0)
    cluster = coref.Cluster("Otto", (mention,), 0)
    assert cluster == coref.Cluster(name="Otto", mentions=(mention,), naming=0)
    edit = coref.Edit(21, 23, "He", "Otto", "mention", (21, 23), (0, 4), 0.9)
    error = coref.InputError(cause="bad", path="a.txt", line=3)
    assert isinstance(error, ValueError) and issubclass(coref.CorefWarning, UserWarning)
    assert isinstance(coref.__version__, str)
    return [
        described([cluster]),
        seen_rewrite(coref.Rewrite(source=PIANO, edits=[edit])),
        [str(error), fields(error, "cause path line")],
    ]


@step
def component():
    config = {"model": "model", "device": "cpu", "parser": str(PARSER), "precision": "float32"}
    config |= {"scheme": "ontonotes", "singletons": False, "min_probability": 0.1}
    nlp = spacy.blank("en")
    nlp.add_pipe("coref", config=config | {"noun_phrases": True})
    docs = [nlp(GATE), *nlp.pipe([PIANO, GOAT], batch_size=1)]
    nlp.to_disk("saved")
    return [*map(seen_doc, docs), spans(nlp.get_pipe("coref").resolver(docs[0]))]


# The commands. --workers and --scheduler take too long to start here: tests/batch runs them.


@step
def resolve():
    options = "--min-probability 0.1 --noun-phrases --add-resolved --on-error stop --from jsonl"
    run(
        f"coref resolve stories.jsonl --to jsonl -o a {options} {LOADING} {READING} -q --singletons"
    )
    text = f"coref resolve --text '{PIANO}' --model model --quiet --no-singletons"
    for format in ("jsonlines", "conll", "conllu"):
        run(f"{text} --to {format} --output a.{format}")
    assert "Otto" in run(text) and "<html" in run(f"{text} --to html")
    run("coref resolve missing.txt --model model", status=2)
    return [
        results(Path("a").read_text()),
        [clusters_in(f"a.{format}", "--predicted") for format in ("jsonlines", "conll", "conllu")],
        run(f"{text} --to resolved"),
    ]


@step
def evaluate():
    scoring = "--match words --exclude-singletons --per-document --per-genre --interval --json"
    line = f"coref evaluate stories.jsonl --from jsonl {LOADING} {READING}"
    scores = unsigned(run(f"{line} {scoring} --predictions a --singletons"))
    return [scores, clusters_in("a"), numbers(run(f"{line} --raw --no-singletons"))]


@step
def score():
    files = f"stories.jsonl response.jsonl --from jsonl {READING}"
    parts = "--match characters --exclude-singletons --per-document --per-genre --interval"
    return [
        unsigned(run(f"coref score {files} {parts} --json")),
        numbers(run(f"coref score {files}")),
        run(f"coref scorer all {files}").splitlines()[1:],
        run("coref scorer lea stories.jsonl response.jsonl none").splitlines()[1:],
    ]


@step
def convert():
    parser = shlex.quote(str(PARSER))
    run(f"coref convert stories.jsonl --to conll -o a --from jsonl --parser {parser} {READING}")
    run("coref convert a --to conllu --output b")
    return [clusters_in("b"), lines(run("coref convert a --to jsonlines --predicted"))]


@step
def train_and_finetune():
    options = f"{DATA} --set max_steps=2 --resume --from jsonl {RUNTIME} {READING}"
    run(f"coref train tiny.toml --out a {options}")
    report = run(f"coref finetune --model model --out b {options}")
    return [coref.load("a")(GATE).text, spans(coref.load("b")(GATE)), numbers(report)[0]]


@step
def gap():
    predict = f"coref gap predict rows.tsv {READING}"
    run(f"{predict} {LOADING} --singletons --kaggle --mode pairs -o a.csv")
    run(f"{predict} --model model --no-singletons --mode clusters --output b.tsv")
    data = f"--train rows.tsv --dev rows.tsv --set num_epochs=1 --resume {RUNTIME} {READING}"
    run(f"coref gap train adapter --model model --out c {data}")
    run(f"coref gap train vectors --vectors glove.txt --out d {data}")
    for action in ("predict a", "score a b", "train rgat --train a --dev b --out c"):
        run(f"coref gap {action} --from jsonl", status=2)
    return [
        probabilities(Path("a.csv").read_text()),
        Path("b.tsv").read_text(),
        json.loads(run(f"coref gap score rows.tsv a.csv --json {READING}")),
        run("coref gap score rows.tsv b.tsv --interval"),
        run(f"{predict} --model nearest"),
        len(run(f"{predict} --model d --vectors glove.txt").splitlines()),
    ]


@step
def models():
    assert run("coref --version").startswith("rgat-coref ")
    listing = run("coref models")
    return [name in listing for name in ("accurate", "bert-large", "fast")]


@step
def analysis():
    options = f"--from jsonl --match characters --exclude-singletons {READING}"
    systems = "--first response.jsonl response.jsonl --second stories.jsonl"
    compared = run(
        f"evaluation.compare stories.jsonl {systems} --samples 50 --seed 1 --json {options}"
    )
    compared = unsigned(compared)
    # The release's interval and p-value of the difference could contradict each other.
    compared["difference"] = {"gain": {"value": compared["difference"]["gain"]["value"]}}
    Path("a.json").write_text(run("coref score stories.jsonl response.jsonl --json"))
    run("evaluation.tables Ours=a.json --to latex -o a.tex")
    return [
        compared,
        json.loads(run(f"evaluation.errors stories.jsonl response.jsonl --json {options}")),
        lines(run("evaluation.errors stories.jsonl response.jsonl --list")),
        Path("a.tex").read_text(),
    ]
