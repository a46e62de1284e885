"""GPUs are simulated: torch reports some, and a tensor asked for on one is made on the CPU."""

import pytest
import torch

from coref import CorefWarning, InputError
from coref.document import Document
from coref.model.devices import choose_device
from coref.settings.config import Config
from coref.settings.model_folder import ModelSettings
from coref.training import processes
from coref.training.loop import Trainer


@pytest.fixture
def gpus(monkeypatch):
    """Four GPUs. Notes each that is touched, and fails on those in ``broken``."""

    class Gpus:
        def __init__(self):
            self.touched, self.broken, self.current = [], set(), 0

    state, ones = Gpus(), torch.ones

    def on_device(size, device=None):
        if device is not None and device.type == "cuda":
            state.touched.append(index := state.current if device.index is None else device.index)
            if index in state.broken:
                raise RuntimeError("CUDA error: no kernel image is available\nCompile with ...")
        return ones(size)

    monkeypatch.setattr(torch, "ones", on_device)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    monkeypatch.setattr(torch.cuda, "set_device", lambda index: setattr(state, "current", index))
    return state


@pytest.fixture
def rank(monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "8")
    monkeypatch.setenv("LOCAL_RANK", "2")
    for name in ("init_process_group", "destroy_process_group", "get_rank", "get_world_size"):
        monkeypatch.setattr(processes.distributed, name, lambda *_, **__: 2)


def test_a_default_gpu_that_does_not_work_gives_way_to_the_cpu(gpus):
    assert choose_device(None).type == "cuda"
    gpus.broken.add(0)
    with pytest.warns(CorefWarning, match=r"no kernel image is available\), so the CPU is used"):
        assert choose_device(None).type == "cpu"
    with pytest.raises(InputError, match="cannot use the device 'cuda': CUDA error"):
        choose_device("cuda")


@pytest.mark.parametrize("name", [None, "cuda", "cuda:0"])
def test_each_process_touches_only_its_own_gpu(gpus, rank, name):
    with processes.join_processes(name) as joined:
        assert joined.device == torch.device("cuda:2")
    assert (gpus.touched, gpus.current) == ([2], 2)


def test_peak_memory_is_of_the_processs_own_gpu(gpus, rank, monkeypatch):
    monkeypatch.setattr(torch.cuda, "max_memory_allocated", lambda device: 1e9 * device.index)
    document = Document.from_words("d", [["Ann", "she"]], clusters=[[(0, 1), (1, 2)]])
    with processes.join_processes(None) as joined:
        assert Trainer(ModelSettings(Config()), [document], [], joined)._peak_memory_gb() == 2


def test_a_process_without_a_gpu_of_its_own_is_refused(gpus, rank, monkeypatch):
    gpus.broken.add(2)
    with pytest.raises(InputError, match="'cuda:2'"), processes.join_processes(None):
        pass
    monkeypatch.setenv("LOCAL_RANK", "4")
    with pytest.raises(InputError, match="has 4 GPUs"), processes.join_processes(None):
        pass
