"""Which arithmetic a frozen encoder gets, on this device and with this torch."""

import warnings

import torch

from coref.errors import CorefWarning, InputError
from coref.model.encoder.linear import Int8Linear, Kind, PackedLinear, has_avx2, runs
from coref.settings.config import Precision


def gets_int8(precision: Precision, device: torch.device) -> bool:
    wanted = precision in ("auto", "int8") and device.type == "cpu"
    return wanted and has_avx2() and runs(Int8Linear)


def arithmetic(precision: Precision, device: torch.device) -> tuple[Precision, Kind | None]:
    """What "auto" means here, and the kind of linear layer if it is not torch's plain one."""
    if gets_int8(precision, device):
        return "int8", Int8Linear
    if device.type != "cpu":
        if precision == "int8":
            remedy = "use precision auto or float16, or the device cpu"
            raise InputError(f"int8 runs only on a CPU, not on {device}; {remedy}")
        return "float16" if precision == "auto" else precision, None
    if precision == "float16":
        return precision, None
    if not has_avx2():
        if precision == "int8":
            raise InputError("int8 needs an x86 processor with AVX2; use precision auto or float32")
        return "float32", None
    packed = runs(PackedLinear)
    if precision != "float32" or not packed:
        warnings.warn(
            f"torch {torch.__version__} lacks oneDNN operators that the encoder's fast layers "
            "call, so it runs in plain float32, which is slower; torch 2.13 has them",
            CorefWarning,
            stacklevel=2,
        )
    return "float32", PackedLinear if packed else None
