"""Choosing the device that a network runs on."""

import warnings

import torch

from coref.errors import CorefWarning, InputError


def choose_device(name: str | None) -> torch.device:
    """The named device, or a CUDA GPU if there is one that works, ready for use."""
    # If two threads share MKL's first call of a function, one can get a less exact kernel
    # (pytorch/pytorch#188792), and the run cannot be repeated.
    torch.ones(1).tanh().exp().log().sqrt()
    # Once it has freed a block this large, glibc keeps smaller ones for the next layer, and does
    # not take fresh pages from the system for each.
    torch.empty(32_000_000, dtype=torch.uint8)
    wanted = name or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(wanted)
        # A GPU that torch has no kernels for still allocates, so compute something.
        torch.ones(1, device=device).add(1).item()
        return device
    except (RuntimeError, AssertionError, ImportError, torch.cuda.DeferredCudaCallError) as error:
        cause = str(error).strip().partition("\n")[0]
    if name:
        raise InputError(f"cannot use the device {name!r}: {cause}")
    warnings.warn(f"cannot use the GPU ({cause}), so the CPU is used", CorefWarning, stacklevel=2)
    return torch.device("cpu")
