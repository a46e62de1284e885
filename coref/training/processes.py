"""The processes that train together: one, or however many torchrun started."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

from coref.errors import InputError
from coref.model.devices import choose_device

Item = TypeVar("Item")

# The others wait this long for one that is parsing, encoding or writing a checkpoint.
PATIENCE = timedelta(hours=6)


@dataclass(frozen=True)
class Processes:
    device: torch.device
    rank: int = 0
    count: int = 1

    @property
    def leads(self) -> bool:
        """Only the first process writes files and shows progress."""
        return self.rank == 0

    def share(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.rank :: self.count]

    def gather(self, share: Sequence[Item]) -> list[Item]:
        """Undo ``share``: every process's results, in the order of the items."""
        if self.count == 1:
            return list(share)
        shares: list[Any] = [None] * self.count
        distributed.all_gather_object(shares, list(share))
        return [shares[i % self.count][i // self.count] for i in range(sum(map(len, shares)))]

    def add_up(self, tensors: Sequence[Tensor]) -> None:
        """Replace each tensor by its sum over the processes."""
        if self.count > 1:
            for work in [distributed.all_reduce(tensor, async_op=True) for tensor in tensors]:
                work.wait()

    def wait(self) -> None:
        if self.count > 1:
            distributed.barrier()


@contextmanager
def join_processes(device_name: str | None) -> Iterator[Processes]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Processes(choose_device(device_name))
        return
    device = _own_device(device_name)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=PATIENCE)
    try:
        yield Processes(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()


def _own_device(name: str | None) -> torch.device:
    """This process's GPU, chosen before anything touches one.

    No process may fall back to the CPU alone, since the others could not talk to it.
    """
    name = name or ("cuda" if torch.cuda.is_available() else "cpu")
    if name.partition(":")[0] != "cuda":
        return choose_device(name)
    index, count = int(os.environ["LOCAL_RANK"]), torch.cuda.device_count()
    if index >= count:
        cause = f"this machine has {count} GPUs, and so none for its process {index}"
        raise InputError(f"{cause}; lower --nproc-per-node, or add --device cpu")
    torch.cuda.set_device(index)
    return choose_device(f"cuda:{index}")
