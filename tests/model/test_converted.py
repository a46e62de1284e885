"""The cache of int8 encoders."""

import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file, save_file

import coref
from coref.document import Document
from coref.model.encoder import converted
from coref.model.encoder.converted import ConvertedFile
from coref.model.encoder.encoder import Encoder
from coref.model.encoder.unpadded import BERT_KINDS
from coref.settings.config import ModelConfig
from tests import tiny
from tests.model.test_encoder import PASSAGES, encoder_of_kind, needs_avx2
from tests.model.test_encoder_files import cut, zeroed

pytestmark = needs_avx2
CPU = torch.device("cpu")
TEXT = tiny.record(tiny.STORIES[5])["text"]


@pytest.fixture(autouse=True)
def kept(tmp_path, monkeypatch, tiny_model):
    monkeypatch.setenv("COREF_CACHE", str(tmp_path / "cache"))
    return lambda: sorted((tmp_path / "cache" / "int8").iterdir())


@pytest.fixture
def weights(tmp_path):
    (tmp_path / "weights").write_text("one run's")
    return tmp_path / "weights"


def settings(folder, **changes):
    config = ModelConfig(encoder=str(folder), encoder_training="lora", max_segment_len=64)
    return replace(config, **changes)


def keep(config, weights):
    entry, made = ConvertedFile(config, weights, CPU, "auto"), Encoder(config)
    for weight in (p for p in made.parameters() if p.requires_grad):
        torch.nn.init.normal_(weight, std=0.1)
    made.fix("auto")
    entry.write(made)
    return made


def found(config, weights, precision="int8"):
    return ConvertedFile(config, weights, CPU, precision).read()


@pytest.mark.parametrize("kind", BERT_KINDS)
def test_a_kept_encoder_is_the_converted_one_bit_for_bit(tiny_encoder, tmp_path, weights, kind):
    config = settings(encoder_of_kind(kind, tiny_encoder, tmp_path), encoder_layers=(2, 1))
    made, read = keep(config, weights), found(config, weights)
    assert all(map(torch.equal, made(PASSAGES), read(PASSAGES)))
    document = Document.from_words("d", [["Mira", "[SEP]", "é", "x," * 400, "painted"]])
    assert list(made.segmenter(document)) == list(read.segmenter(document))
    for name in ("sample", "layers", "width", "precision", "frozen", "device"):
        assert getattr(made, name) == getattr(read, name)
    assert made.fingerprint() == read.fingerprint()


def test_whatever_decides_the_numbers_is_in_the_key(tiny_encoder, tmp_path, weights, monkeypatch):
    folder = shutil.copytree(tiny_encoder, tmp_path / "copy")
    keep(config := settings(folder), weights)
    assert found(replace(config, encoder=str(tiny_encoder), ffnn_size=7), weights)
    assert not found(config, weights, "float32")
    for change in ({"lora_alpha": 3.0}, {"encoder_layers": (2,)}, {"encoder_training": "frozen"}):
        assert not found(replace(config, **change), weights)
    assert not found(replace(config, encoder_units=("ff",)), weights)
    for path in (weights, *folder.iterdir()):
        content = path.read_bytes()
        path.write_bytes(content + b" ")
        assert not found(config, weights), path
        path.write_bytes(content)
    for change in (
        lambda patch: patch.setenv("ONEDNN_MAX_CPU_ISA", "another"),
        lambda patch: patch.setattr(converted, "weight_limit", lambda: 100),
        lambda patch: patch.setattr(converted, "version", lambda _: "99"),
    ):
        with monkeypatch.context() as patch:
            change(patch)
            assert not found(config, weights)
    assert found(config, weights)


def test_models_on_one_frozen_encoder_share_it(tiny_encoder, weights):
    keep(config := settings(tiny_encoder, encoder_training="frozen"), weights)
    weights.write_text("another run's")
    assert found(config, weights)


def test_weights_that_change_while_they_load_are_not_kept(tiny_encoder, weights, tmp_path):
    entry = ConvertedFile(settings(tiny_encoder), weights, CPU, "auto")
    weights.write_text("a later step's")
    (made := Encoder(settings(tiny_encoder))).fix("auto")
    entry.write(made)
    assert not (tmp_path / "cache" / "int8").exists()


def test_the_longest_unused_make_room(tiny_encoder, weights, kept, monkeypatch):
    first, second, third = (settings(tiny_encoder, lora_alpha=alpha) for alpha in (1.0, 2.0, 3.0))
    keep(first, weights)
    monkeypatch.setattr(converted, "MOST_BYTES", kept()[0].stat().st_size * 2.5)
    keep(second, weights)
    Encoder(first)  # longer than a tick of the file system's clock
    assert found(first, weights)
    keep(third, weights)
    assert [bool(found(config, weights)) for config in (first, second, third)] == [
        True,
        False,
        True,
    ]
    assert len(kept()) == 2


def flipped(path):
    tensors = load_file(path)
    tensors["0.mixing.weight"][0, 0] ^= 1
    save_file({name: tensor.clone() for name, tensor in tensors.items()}, path)


@pytest.mark.parametrize("damage", [cut, zeroed, flipped])
def test_a_damaged_entry_is_made_again(tiny_model, kept, damage):
    wanted = coref.load(tiny_model, precision="int8")(TEXT)
    [path] = kept()
    damage(path)
    damaged = path.read_bytes()
    assert coref.load(tiny_model, precision="int8")(TEXT) == wanted
    [path] = kept()
    assert path.read_bytes() != damaged


def test_a_cache_that_cannot_be_written_changes_nothing(tiny_model, tmp_path, kept, monkeypatch):
    def fill_the_disk(path, *_):
        path.touch()
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(converted, "write_tensors", fill_the_disk)
        wanted = coref.load(tiny_model, precision="int8")(TEXT)
    assert wanted.clusters and not kept()
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").touch()
    assert coref.load(tiny_model, precision="int8")(TEXT) == wanted


LATER_START = """
import sys, coref
print(coref.load(sys.argv[1], precision="int8")(sys.argv[2]).clusters)
assert not {"transformers", "peft"} & sys.modules.keys()
"""


def test_a_later_start_does_not_import_transformers(tiny_model):
    wanted = coref.load(tiny_model, precision="int8")(TEXT).clusters
    command = [sys.executable, "-c", LATER_START, tiny_model, TEXT]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, f"{wanted}\n"), done.stderr
