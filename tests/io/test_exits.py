import errno
import warnings

import numpy as np
import pytest
import torch

from coref import CorefWarning, InputError
from coref.cli.main import main
from coref.io.exits import guarded, printable


def raising(error):
    def program():
        raise error

    return program


def blamed_on_the_input():
    try:
        torch.empty(2**60, dtype=torch.uint8)
    except RuntimeError:
        raise InputError("cannot load the encoder") from None


@pytest.mark.parametrize(
    "program",
    [
        lambda: bytearray(2**60),
        lambda: np.empty(2**60, dtype=np.uint8),
        lambda: torch.empty(2**60, dtype=torch.uint8),
        raising(torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB\nMore")),
        raising(OSError(errno.ENOMEM, "Cannot allocate memory")),
        raising(ImportError("libtorch_cpu.so: failed to map segment from shared object")),
        blamed_on_the_input,
    ],
)
def test_running_out_of_memory_is_one_line_and_status_1(program, capsys):
    assert guarded(program) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("coref: error: out of memory")


def test_other_errors_are_not_taken_for_it(capsys):
    assert guarded(raising(InputError("no such file", "out of memory.txt"))) == 2
    assert capsys.readouterr().err == "coref: error: out of memory.txt: no such file\n"
    with pytest.raises(RuntimeError, match="shapes"):
        guarded(raising(RuntimeError("shapes differ")))


NAME, SHOWN = "a\x1b[2J\r\n\x9b\u202e\udcff.txt", r"a\x1b[2J\r\n\x9b\u202e\udcff.txt"


@pytest.mark.parametrize(
    "program",
    [
        raising(InputError("is empty", NAME, 3)),
        raising(OSError(errno.EACCES, "Permission denied", NAME)),
        lambda: warnings.warn(f"{NAME} was passed over", CorefWarning, stacklevel=1),
        lambda: main(["convert", NAME, "--to", "jsonl"]),
        lambda: main(["models", NAME]),
    ],
)
def test_a_file_name_cannot_drive_the_terminal(program, capsys):
    guarded(program)
    said = capsys.readouterr().err
    assert SHOWN in said and said.removesuffix("\n").isprintable()


def test_ordinary_names_stay_as_they_are():
    name = "C:\\Zoë’s 文書\u00a0\u200d.txt"
    assert printable(name) == name
