from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from coref import InputError
from coref.io.tensors import read_tensors, write_tensors

TENSORS = {
    "half": torch.arange(1, 400).half(),
    "turned": torch.arange(6.0).view(2, 3).T,
    "column": torch.arange(6.0).view(1, 6)[:, 2],
    "brain": torch.ones(3, dtype=torch.bfloat16),
    "flags": torch.tensor([True, False]),
    "step": torch.tensor(7),
    "none": torch.empty(0, 4),
}


@pytest.fixture
def path(tmp_path):
    write_tensors(path := tmp_path / "t.safetensors", TENSORS, {"run": "step 12"})
    return path


def test_what_is_written_reads_back_here_and_in_safetensors(path):
    tensors, metadata = read_tensors(path)
    assert metadata == {"run": "step 12"}
    for found in (tensors, load_file(path)):
        torch.testing.assert_close(found, TENSORS, atol=0, rtol=0)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[:-300] + bytes(300),
        lambda content: content[:-1] + bytes([content[-1] ^ 1]),
        lambda content: content.replace(b"step 12", b"step 13"),
        lambda content: content.replace(b"[3,2]", b"[2,3]"),
    ],
    ids=["zeros", "bit", "metadata", "shape"],
)
def test_damage_that_keeps_the_size_is_refused(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"t\.safetensors: is damaged.*checksum"):
        read_tensors(path)


def test_a_file_without_a_checksum_reads(path):
    save_file({"a": torch.ones(2)}, path)
    assert read_tensors(path)[0]["a"].tolist() == [1, 1]


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux's list of mappings")
def test_no_mapping_outlives_the_reading(path):
    tensors, _ = read_tensors(path)
    assert tensors and str(path) not in Path("/proc/self/maps").read_text()
