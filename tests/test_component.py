import pickle
import shutil
import subprocess
import sys

import pytest
import spacy
from spacy.pipeline.functions import merge_entities
from spacy.tokens import Doc, DocBin, Span

from coref import InputError
from coref.text.parse import BUNDLED_PARSER
from tests import tiny

TEXTS = [tiny.record(story)["text"] for story in tiny.STORIES]
TEXT, RESOLVED = TEXTS[1], "Otto sold Otto's piano. Otto never missed the noise."


def pipeline(model, base=None, **config):
    nlp = base or spacy.blank("en")
    nlp.add_pipe("coref", config={"model": str(model), **config})
    return nlp


@pytest.fixture(scope="module")
def nlp(tiny_model):
    return pipeline(tiny_model)


def annotation(doc):
    spans = {key: [(s.start, s.end) for s in group] for key, group in doc.spans.items()}
    return spans, doc._.coref_clusters, doc._.resolved_text


def reread(doc):
    return Doc(doc.vocab).from_bytes(doc.to_bytes())


def run_python(program, *arguments):
    command = [sys.executable, "-c", program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_a_blank_pipeline(nlp, resolver):
    doc = nlp(TEXT)
    assert [span.text for span in doc.spans["coref_clusters_1"]] == ["Otto", "his", "He"]
    assert doc._.coref_clusters == resolver(TEXT).clusters
    assert doc._.resolved_text == RESOLVED


def test_a_full_pipeline_keeps_its_annotation(tiny_model):
    nlp = spacy.load(BUNDLED_PARSER)
    before = nlp(TEXT).to_json()
    doc = pipeline(tiny_model, nlp)(TEXT)
    assert doc._.resolved_text == RESOLVED
    assert {key: value for key, value in doc.to_json().items() if key != "spans"} == before


def test_the_users_tokens_are_kept(nlp):
    words = ["\n", "Otto", "sold", "his", "piano", ".", " ", "He", "never missed", "the noise."]
    doc = nlp(Doc(nlp.vocab, words=words))
    assert [token.text for token in doc] == words
    assert [span.start for span in doc.spans["coref_clusters_1"]][:2] == [1, 3]


def test_pipe_is_lazy_and_ordered(nlp):
    texts = [TEXTS[0], "", *TEXTS[1:], " \n"]
    docs = list(nlp.pipe(texts))
    assert [doc._.resolved_text for doc in docs] == [nlp(text)._.resolved_text for text in texts]
    assert annotation(docs[1]) == ({}, (), "")
    stream = iter([TEXT] * 5000)
    assert next(nlp.pipe(stream))._.resolved_text == RESOLVED
    assert len(list(stream)) > 4000


@pytest.mark.parametrize(
    "restore",
    [
        lambda doc: next(
            DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)
        ),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        reread,
        Doc.copy,
    ],
)
def test_clusters_survive_storage(nlp, restore):
    doc = nlp(TEXT)
    restored = restore(doc)
    assert annotation(restored) == annotation(doc)
    assert restored._.resolved_text == RESOLVED


@pytest.mark.parametrize("restore", [lambda doc: doc, Doc.copy, reread])
@pytest.mark.parametrize(
    ("merged", "expected"),
    [
        (slice(2, 4), [["Mira", "She"], ["the gate", "it"]]),
        (slice(0, 2), [["Mira fixed", "She"], ["the gate", "it"]]),
    ],
)
def test_mentions_survive_merged_tokens(nlp, merged, expected, restore):
    doc = nlp(TEXTS[0])
    before = annotation(doc)[1:]
    doc.ents = [Span(doc, merged.start, merged.stop, "THING")]
    doc = restore(merge_entities(doc))
    assert annotation(doc)[1:] == before
    assert [[span.text for span in group] for group in doc.spans.values()] == expected


def test_groups_stored_without_offsets_survive_merged_tokens(nlp):
    doc = reread(nlp(TEXTS[0]))
    before = doc._.coref_clusters
    for group in doc.spans.values():
        del group.attrs["offsets"]
    doc.ents = [Span(doc, 2, 4, "THING")]
    assert merge_entities(doc)._.coref_clusters == before


def test_a_second_run_replaces_the_first(nlp, tiny_model):
    doc = nlp(TEXT)
    doc.spans["mine"] = [doc[:2]]
    doc = pipeline(tiny_model, min_probability=1.0)(doc)
    assert (list(doc.spans), doc._.resolved_text) == (["mine"], TEXT)


def test_another_tools_span_groups_are_refused(nlp):
    doc = nlp.make_doc(TEXT)
    doc.spans["coref_clusters_1"] = [doc[:1]]
    with pytest.raises(InputError, match="another tool or version"):
        _ = doc._.coref_clusters


def test_a_saved_pipeline_holds_its_model(tiny_model, tmp_path):
    model = shutil.copytree(tiny_model, tmp_path / "model")
    pipeline(model).to_disk(tmp_path / "pipeline")
    shutil.rmtree(model)
    spacy.load(tmp_path / "pipeline").to_disk(tmp_path / "pipeline")
    assert spacy.load(tmp_path / "pipeline")(TEXT)._.resolved_text == RESOLVED


def test_a_pickled_pipeline(nlp):
    assert annotation(pickle.loads(pickle.dumps(nlp))(TEXT)) == annotation(nlp(TEXT))


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere: no such model folder"):
        pipeline(tmp_path / "nowhere")(TEXT)


def test_the_entry_point_is_light_and_workers_survive_a_used_thread_pool(tiny_model):
    program = """
import sys, spacy, torch
nlp = spacy.blank("en")
print("coref.component" in sys.modules, "coref.resolver" in sys.modules)
print(spacy.tokens.Doc.has_extension("resolved_text"))
nlp.add_pipe("coref", config={"model": sys.argv[1], "device": "cpu"})
torch.set_num_threads(2)
torch.ones(1000, 1000).exp().sum()
nlp(sys.argv[2])
for doc in nlp.pipe([sys.argv[2]] * 4, n_process=2, batch_size=1):
    print(doc._.resolved_text, len(doc.spans["coref_clusters_1"]))
print(torch.get_num_threads())
"""
    lines = run_python(program, tiny_model, TEXT)
    assert lines == ["True False", "False", *[f"{RESOLVED} 3"] * 4, "2"]
