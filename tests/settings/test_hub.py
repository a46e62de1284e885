"""Models named hf://owner/name, served by a stand-in on loopback."""

import json
import pickle
import shutil
from dataclasses import replace

import pytest
import spacy

import coref
from coref.cli.main import main
from coref.settings.locating import model_folder
from coref.settings.model_folder import ModelSettings
from tests.hub import serving

NAME = "hf://lab/tiny"
TEXT = "Mira fixed the gate. She painted it red."


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with serving(monkeypatch, tmp_path / "cache") as hub:
        yield hub


@pytest.fixture
def folder(tiny_model, tmp_path):
    """A whole run's folder, with its encoder inside."""
    folder = shutil.copytree(tiny_model, tmp_path / "upload")
    ModelSettings.read(folder).packed_into(folder).write(folder)
    return folder


def change(folder, **values):
    settings = ModelSettings.as_stored(folder)
    replace(settings, config=settings.config.updated(values, "test")).write(folder)


def test_only_the_model_is_downloaded_and_it_then_works_offline(hub, folder, resolver):
    for name in ("planted.py", "encoder/planted.py", "encoder/pytorch_model.bin"):
        (folder / name).write_text("unwanted")
    commit = hub.publish("lab/tiny", folder)
    assert coref.load(NAME)(TEXT) == resolver(TEXT)
    assert {name for name in hub.sent if "/" not in name} == {
        "settings.json",
        "weights.safetensors",
    }
    assert not [name for name in hub.sent if name.endswith((".py", ".bin"))]
    hub.asked.clear()
    assert coref.load(f"{NAME}@{commit}")(TEXT) == resolver(TEXT) and not hub.asked
    hub.stop()
    assert coref.load(NAME)(TEXT) == resolver(TEXT)


def test_a_stopped_download_goes_on_and_a_finished_one_is_silent(hub, folder, capsys):
    hub.publish("lab/tiny", folder)
    hub.refused = {"encoder/model.safetensors": 403}
    with pytest.raises(coref.InputError, match=f"cannot download the model {NAME}: it is gated"):
        model_folder(NAME)
    hub.refused = {}
    assert (model_folder(NAME) / "encoder/model.safetensors").exists()
    capsys.readouterr()
    assert model_folder(NAME) and not capsys.readouterr().err


def test_a_branch_moves_and_a_revision_stays(hub, folder, tiny_encoder):
    shutil.rmtree(folder / "encoder")
    change(folder, encoder="lab/encoder", encoder_revision=hub.publish("lab/encoder", tiny_encoder))
    first = hub.publish("lab/tiny", folder)
    hub.publish("lab/tiny", folder, "refs/pr/1")
    assert coref.load(NAME)(TEXT).clusters
    change(folder, link_bias=-100)
    hub.publish("lab/tiny", folder)
    assert not coref.load(NAME)(TEXT).clusters
    assert coref.load(f"{NAME}@{first}")(TEXT).clusters
    assert coref.load(f"{NAME}@refs/pr/1")(TEXT).clusters


def test_a_card_needs_no_weights_and_cannot_drive_the_terminal(hub, folder, capsys):
    card = {"data": "news\x1b[2J\n  licence: free", "\x1b]0;x\x07": [1]}
    replace(ModelSettings.as_stored(folder), card=card).write(folder)
    commit = hub.publish("lab/tiny", folder)
    assert main(["models", NAME]) == 0 and hub.sent == ["settings.json"]
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == f"{NAME}@{commit}" and all(map(str.isprintable, lines))
    assert r"  data:      news\x1b[2J\n  licence: free" in lines


@pytest.mark.parametrize("key", ["encoder", "tokenizer", "encoder_revision"])
@pytest.mark.parametrize("where", ["absolute", "../x", "encoder/../../x", r"C:\x", "~/x", "*"])
def test_remote_settings_cannot_name_this_machines_files(hub, folder, tiny_encoder, key, where):
    change(folder, **{key: str(tiny_encoder) if where == "absolute" else where})
    hub.publish("lab/tiny", folder)
    with pytest.raises(coref.InputError, match=f"{NAME}: its {key}"):
        coref.load(NAME)
    assert hub.sent == ["settings.json"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("hf://tiny", "should be hf://OWNER/NAME"),
        ("hf://lab/tiny@", "should be hf://OWNER/NAME"),
        ("hf://lab/tiny@../x", "should be hf://OWNER/NAME"),
        ("hf://lab/absent", "no such folder or repository"),
        ("hf://lab/tiny@v9", "no such revision"),
        ("hf://lab/encoder", "has no settings.json"),
        ("hf://lab/tiny", "weights.safetensors: is missing"),
    ],
)
def test_a_wrong_name_is_one_message(hub, folder, tiny_encoder, capsys, name, message):
    (folder / "weights.safetensors").unlink()
    hub.publish("lab/tiny", folder)
    hub.publish("lab/encoder", tiny_encoder)
    capsys.readouterr()
    assert main(["resolve", "--text", TEXT, "--model", name]) == 2
    assert message in capsys.readouterr().err.splitlines()[-1]


def test_a_saved_pipeline_needs_neither_the_hub_nor_its_cache(hub, folder, tmp_path):
    hub.publish("lab/tiny", folder)
    nlp = spacy.blank("en")
    nlp.add_pipe("coref", config={"model": NAME})
    clusters = nlp(TEXT)._.coref_clusters
    assert clusters and pickle.loads(pickle.dumps(nlp))(TEXT)._.coref_clusters == clusters
    nlp.to_disk(tmp_path / "pipeline")
    hub.stop()
    shutil.rmtree(tmp_path / "cache")
    assert spacy.load(tmp_path / "pipeline")(TEXT)._.coref_clusters == clusters


def test_workers_load_the_commit_that_the_run_began_with(
    hub, folder, tiny_corpus, monkeypatch, capsys
):
    pytest.importorskip("distributed")
    from coref.batch.cluster import Cluster

    hub.publish("lab/tiny", folder)
    change(folder, link_bias=-100)
    call = Cluster.__call__

    def after_a_push(*arguments):
        hub.publish("lab/tiny", folder)
        return call(*arguments)

    monkeypatch.setattr(Cluster, "__call__", after_a_push)
    capsys.readouterr()
    assert main(["resolve", str(tiny_corpus), "--to=jsonl", "--model", NAME, "--workers=1"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 6 and all(json.loads(line)["clusters"] for line in lines)


def test_a_corpus_run_resumes_only_with_its_own_commit(hub, folder, tiny_corpus, tmp_path, capsys):
    commit = hub.publish("lab/tiny", folder)
    (corpus := tmp_path / "in.jsonl").write_text(tiny_corpus.read_text() + '{"text": 5}\n')
    command = ["resolve", str(corpus), "--to=jsonl", "-o", str(out := tmp_path / "out.jsonl")]
    assert main([*command, "--model", NAME]) == 2
    corpus.write_text(tiny_corpus.read_text())
    change(folder, link_bias=-100)
    hub.publish("lab/tiny", folder)
    capsys.readouterr()
    assert main([*command, "--resume", "--model", NAME]) == 2
    assert commit in capsys.readouterr().err
    assert main([*command, "--resume", "--model", f"{NAME}@{commit}"]) == 0
    assert len(out.read_text().splitlines()) == 6
