"""Downloading an encoder from a stand-in for the Hub, and what becomes of damaged files."""

import errno
import hashlib
import os
import shutil
from dataclasses import replace
from threading import Event

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel

from coref.errors import CorefWarning, InputError
from coref.model.encoder import cache
from coref.model.encoder.encoder import Encoder
from coref.model.encoder.files import locate, pinned
from coref.settings.config import ModelConfig
from tests.hub import serving

NAME = "lab/encoder"
CONFIG = ModelConfig(encoder=NAME, encoder_training="frozen", max_segment_len=64)


def states(config=CONFIG):
    return Encoder(config).eval()([(2, 10, 11, 3)])[0]


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def zeroed(path):
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))


DAMAGE = [(cut, "model.safetensors"), (zeroed, "model.safetensors"), (cut, "tokenizer.json")]


@pytest.fixture
def hub(monkeypatch, tmp_path, tiny_encoder):
    monkeypatch.setenv("COREF_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "LARGE_BYTES", 50_000)
    with serving(monkeypatch, tmp_path / "hub") as hub:
        hub.publish(NAME, tiny_encoder)
        yield hub


def test_pinned_settings_outlast_a_move_of_main(hub, tiny_encoder, tmp_path):
    words = hub.publish("lab/words", tiny_encoder)
    loose = replace(CONFIG, tokenizer="lab/words")
    config = pinned(loose)
    assert (config.encoder_revision, config.tokenizer_revision) == (
        hub.branches[NAME, "main"],
        words,
    )
    before, sample = states(config), Encoder(config).sample

    moved = shutil.copytree(tiny_encoder, tmp_path / "moved")
    weights = load_file(moved / "model.safetensors")
    save_file({name: 2 * weight for name, weight in weights.items()}, moved / "model.safetensors")
    vocabulary = (moved / "tokenizer.json").read_text().replace('"the":', '"thy":')
    (moved / "tokenizer.json").write_text(vocabulary)
    for name in (NAME, "lab/words"):
        hub.publish(name, moved)
    shutil.rmtree(tmp_path / "hub")  # as on another machine
    assert not torch.equal(states(loose), before) and Encoder(loose).sample != sample
    assert torch.equal(states(config), before) and Encoder(config).sample == sample
    assert pinned(config) == config


def test_a_folder_has_no_commit_to_pin(tiny_encoder):
    config = replace(CONFIG, encoder=str(tiny_encoder), tokenizer=str(tiny_encoder))
    assert pinned(config) == config


def test_a_whole_download_is_read_once_and_needs_no_network_again(hub, monkeypatch):
    digest, read = hashlib.file_digest, []
    monkeypatch.setattr(hashlib, "file_digest", lambda *given: read.append(1) or digest(*given))
    folder = locate(NAME)
    hub.asked.clear()
    assert locate(NAME) == folder and not hub.asked and len(read) == 1


@pytest.mark.parametrize(("damage", "file"), [*DAMAGE, (zeroed, "config.json")])
def test_a_damaged_download_is_refused_until_it_can_be_mended(hub, monkeypatch, damage, file):
    before = states()
    damage(locate(NAME) / file)
    with monkeypatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        with pytest.raises(InputError, match=rf"{file}: is cut short or damaged.*connection"):
            states()
    hub.sent.clear()
    with pytest.warns(CorefWarning, match=rf"{file} was damaged"):
        assert torch.equal(states(), before)
    assert hub.sent == [file]


@pytest.mark.parametrize(("damage", "file"), DAMAGE)
def test_a_damaged_file_with_no_checksum_is_named(tiny_encoder, tmp_path, damage, file):
    damage(shutil.copytree(tiny_encoder, tmp_path / "copy") / file)
    with pytest.raises(InputError, match=rf"{file}: is cut short or damaged .* another copy"):
        states(replace(CONFIG, encoder=str(tmp_path / "copy")))


def test_with_no_cache_for_digests_zeros_are_still_found(hub, tmp_path):
    (tmp_path / "cache").touch()
    before, path = states(), locate(NAME) / "model.safetensors"
    zeroed(path)
    with pytest.raises(InputError, match=r"all zeros.*delete it") as raised:
        states()
    assert str(path.resolve()) in str(raised.value)
    path.resolve().unlink()
    path.unlink()
    assert torch.equal(states(), before)


@pytest.mark.parametrize(
    "file", ["model-00002-of-00002.safetensors", "model.safetensors.index.json"]
)
def test_a_stopped_sharded_download_goes_on(hub, tiny_encoder, tmp_path, file):
    sharded = shutil.copytree(tiny_encoder, tmp_path / "sharded")
    size = (sharded / "model.safetensors").stat().st_size
    (sharded / "model.safetensors").unlink()
    AutoModel.from_pretrained(tiny_encoder).save_pretrained(sharded, max_shard_size=size * 2 // 3)
    hub.publish(NAME, sharded)
    hub.refused[file] = 410
    # The client cancels the downloads that have not begun when one fails.
    hub.awaited = {path.name: Event() for path in sharded.glob("model*") if path.name != file}
    with pytest.raises(InputError, match=rf"{file}: cannot download .* status 410\. Run again"):
        locate(NAME)
    hub.refused.clear()
    hub.sent.clear()
    assert torch.equal(states(), states(replace(CONFIG, encoder=str(tiny_encoder))))
    assert hub.sent == [file]


def test_an_encoder_published_only_as_a_torch_archive(hub, tiny_encoder, tmp_path):
    old = shutil.copytree(tiny_encoder, tmp_path / "old")
    torch.save(load_file(tiny_encoder / "model.safetensors"), old / "pytorch_model.bin")
    (old / "model.safetensors").unlink()
    hub.publish(NAME, old)
    assert torch.equal(states(), states(replace(CONFIG, encoder=str(tiny_encoder))))
    (old / "pytorch_model.bin").unlink()
    hub.publish("lab/empty", old)
    with pytest.raises(InputError, match=r"lab/empty has no model\.safetensors"):
        locate("lab/empty")


@pytest.mark.parametrize(
    ("code", "message"), [(errno.ENOSPC, "is full. Free"), (errno.EROFS, "cannot be written")]
)
def test_a_disk_that_takes_no_more(hub, monkeypatch, code, message):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    locate(NAME, weights=False)
    with monkeypatch.context() as patch:
        patch.setattr("huggingface_hub.file_download.http_get", fail)
        with pytest.raises(InputError, match=rf"model\.safetensors.*hub {message}.*HF_HOME"):
            locate(NAME)
    assert (locate(NAME) / "model.safetensors").exists()


def test_each_refusal_has_its_own_remedy(hub):
    with pytest.raises(InputError, match="lab/other: there is no such folder or repository"):
        locate("lab/other")
    with pytest.raises(InputError, match="no such revision"):
        locate(NAME, "v2")
    hub.refuse = 403
    with pytest.raises(InputError, match=r"is gated\. Accept its terms.*HF_TOKEN"):
        locate(NAME)
    hub.refuse, hub.refused = None, {"config.json": 403}  # the real Hub lists a gated model's files
    with pytest.raises(InputError, match="is gated"):
        locate(NAME)
    hub.refused.clear()
    assert (locate(NAME) / "model.safetensors").exists()
