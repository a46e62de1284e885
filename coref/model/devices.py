"""Choosing the device that a network runs on."""

import torch

from coref.errors import InputError


def choose_device(name: str | None) -> torch.device:
    """The named device, or a CUDA GPU if there is one, ready for use."""
    # If two threads share MKL's first call of a function, one can get a less exact kernel
    # (pytorch/pytorch#188792), and the run cannot be repeated.
    torch.ones(1).tanh().exp().log().sqrt()
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"cannot use the device {name!r}: {cause}") from None
    return device
