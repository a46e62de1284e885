"""Entities in results, in stored forms and in every output."""

import json
import pickle
import shutil
from dataclasses import replace

import pytest
import spacy
import torch
from spacy.tokens import DocBin

import coref
from coref import Entity, InputError, Quotation, Resolution
from coref.batch.rendering import Rendering
from coref.cli.main import main
from coref.document import Document, Span
from coref.entities import finder
from coref.entities.heads import Heads, write_heads
from coref.io.tensors import read_tensors, write_tensors
from coref.result.edits import Guess
from tests.marked import marked

TEXT = 'Noor met Felix. "We are <late>," he said. They left.'
ENTITIES = (
    Entity("Noor", "person", ("Noor",), (Span(0, 4),)),
    Entity("Felix Roy", "person", ("Felix", "Felix Roy"), (Span(9, 14), Span(33, 35))),
    Entity("Noor and Felix", "person", (), (Span(17, 19), Span(42, 46)), (0, 1)),
)


@pytest.fixture
def result(parser):
    return marked(TEXT, parser).with_entities(ENTITIES, [Quotation(16, 32, 1, 0.97)])


@pytest.fixture(scope="module")
def headed(tiny_model, resolver, tmp_path_factory):
    """The tiny model, with heads that have random weights."""
    folder = tmp_path_factory.mktemp("headed")
    resolver.save(folder)
    [decoded] = resolver.decoded(["Rain fell."], keep_vectors=True)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        write_heads(folder, Heads(decoded.vectors[0].shape[1]).state_dict())
    return folder


def test_entities_survive_json_and_pickle(result):
    for copy in (Resolution.from_json(result.to_json()), pickle.loads(pickle.dumps(result))):
        assert (copy.entities, copy.quotations) == (ENTITIES, result.quotations)
    assert json.loads(result.to_json())["entities"][2] == {
        "name": "Noor and Felix",
        "type": "person",
        "aliases": [],
        "mentions": [[17, 19], [42, 46]],
        "members": [0, 1],
    }


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"members": [7]}, "positions in"),
        ({"mentions": [[0, 99]]}, "outside"),
        ({"type": "x"}, "0.type"),
    ],
)
def test_damaged_entities_are_refused_only_when_read(result, change, cause):
    record = json.loads(result.to_json())
    record["entities"][0] |= change
    stored = Resolution.from_json(record)
    with pytest.raises(InputError, match=cause):
        stored.entities  # noqa: B018


def test_the_listing_and_the_page_show_them(result):
    listing, page = (Rendering(to).part(result.document, result) for to in ("listing", "html"))
    assert "Felix Roy: person, 2 mentions; also Felix\n" in listing
    assert "members Noor, Felix Roy" in listing and 'Felix Roy: "We are <late>,"' in listing
    assert "<summary>Speakers (1)</summary>" in page and "<late>" not in page


def test_corefud_has_types_and_split_antecedents(result):
    written = Rendering("conllu", add_entities=True).part(result.document, result)
    [we] = (line for line in written.splitlines() if "\tWe\t" in line)
    eid = we.partition("Entity=(")[2].partition("3-person-1)")[0]
    assert f"|SplitAnte={eid}1<{eid}3,{eid}2<{eid}3" in we
    assert written.count("-person-") == 5 and written.count("SplitAnte") == 1


@pytest.mark.parametrize(
    ("chance", "said"), [(0.9, "Felix has lost Felix's"), (0.3, "I have lost my")]
)
def test_i_in_a_quotation_is_its_speaker_on_request(parser, chance, said):
    text = '"I have lost my hat," said Felix.'
    felix = Entity("Felix", "person", ("Felix",), (Span(1, 2), Span(13, 15), Span(27, 32)))
    result = marked(text, parser).with_entities([felix], [Quotation(0, 21, 0, chance)])
    assert result.resolved_text() == text
    assert result.resolved_text(quoted_speakers=True) == f'"{said} hat," said Felix.'


@pytest.mark.parametrize(
    ("between", "pasted"), [("It rained.", "Ada Quill"), ("Tom Quill left.", "Quill")]
)
def test_a_full_name_may_come_from_the_entity(parser, between, pasted):
    text = f"Ada Quill came. {between} Quill sat down. She yawned."
    quill, she = (Span(text.index(s), text.index(s) + n) for s, n in (("Quill sat", 5), ("She", 3)))
    [document] = parser.parse([Document("note", text)])
    document = replace(document, char_clusters=((quill, she),))
    linked = Resolution(document, [[1.0, 0.9]], 0.5, guesses=[Guess(she, quill, 0.9)])
    ada = Entity("Ada Quill", "person", ("Ada Quill", "Quill"), (Span(0, 9), quill, she))
    result = linked.with_entities([ada])
    assert result.resolved_text(full_names=True) == text.replace("She", pasted)
    short = text.replace("She", "Quill")
    assert result.resolved_text() == linked.resolved_text(full_names=True) == short


def test_a_model_without_heads_says_so(resolver, tiny_model, capsys):
    result = resolver(TEXT)
    assert not result.has_entities and result.resolved_text()
    with pytest.raises(InputError, match="cannot find entities"):
        result.entities  # noqa: B018
    command = ["resolve", "--text", TEXT, "--model", str(tiny_model), "--to=jsonl"]
    assert main([*command, "--add-entities"]) == 2
    assert "cannot find entities" in capsys.readouterr().err


def test_heads_of_other_weights_are_refused(headed, tmp_path):
    folder = shutil.copytree(headed, tmp_path / "model")
    weights = read_tensors(folder / "weights.safetensors")[0]
    write_tensors(folder / "weights.safetensors", {k: w * 0.5 for k, w in weights.items()})
    with pytest.raises(InputError, match="other weights"):
        coref.load(folder)(TEXT).entities  # noqa: B018


def test_a_saved_model_leaves_no_heads_of_another(headed, resolver, tmp_path):
    coref.load(headed).save(tmp_path)
    resolver.save(tmp_path)
    assert not coref.load(tmp_path).finds_entities


def test_stored_results_have_them_but_an_inputs_own_key_stays(headed):
    resolver = coref.load(headed)
    for store in (
        lambda r: Resolution.from_json(r.to_json()),
        lambda r: pickle.loads(pickle.dumps(r)),
    ):
        assert store(resolver(TEXT)).entities == resolver(TEXT).entities
    result = resolver({"text": TEXT, "entities": ["mine"], "quotations": []})
    assert "<summary>Entities" in result.to_html()
    assert json.loads(result.to_json())["entities"] == ["mine"]
    assert "<summary>" not in Resolution.from_json(result.to_json()).to_html()


def test_clusters_alone_never_run_the_heads(headed, monkeypatch):
    resolver = coref.load(headed)
    expected = resolver(TEXT).entities
    with monkeypatch.context() as patch:
        patch.delattr(finder, "find")
        results = list(resolver.pipe(["", TEXT, "Rain fell."], min_probability=0.1))
        assert [len(result.clusters) for result in results][::2] == [0, 0]
    assert results[0].entities == () and results[1].entities == expected != ()


def test_offsets_are_the_sources_and_a_saved_model_keeps_its_heads(headed, tmp_path):
    coref.load(headed).save(tmp_path)
    resolver, plain = coref.load(tmp_path), "Noor met Felix. They left."
    source = f"<p class='long enough to shift every offset'>{plain}</p>"
    shown = [
        [[result.text[slice(*span)] for span in entity.mentions] for entity in result.entities]
        for result in (resolver(plain), resolver(source))
    ]
    assert shown[0] == shown[1] != []


def test_the_command_adds_them_only_on_request(headed, capsys):
    command = ["resolve", "--text", TEXT, "--model", str(headed), "--to=jsonl"]
    assert main(command) == main([*command, "--add-entities"]) == 0
    without, added = capsys.readouterr().out.splitlines()
    assert "entities" not in json.loads(without)
    assert Resolution.from_json(added).entities == coref.load(headed)(TEXT).entities


def test_spacy_keeps_them_in_a_docbin(headed):
    nlp = spacy.blank("en")
    nlp.add_pipe("coref", config={"model": str(headed), "entities": True})
    doc = nlp(TEXT)
    [copy] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    expected = nlp.get_pipe("coref").resolver(doc)
    assert copy._.coref_entities == expected.entities != ()
    assert copy._.coref_quotations == expected.quotations != ()
    assert copy._.resolved_text == expected.resolved_text()
    assert {span.label_ for span in copy.spans["coref_entities"]} == {
        entity.type for entity in expected.entities
    }
