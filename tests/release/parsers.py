"""Getting at a program's argument parser without running the program."""

import argparse
import runpy
import warnings
from unittest import mock


class _Found(BaseException):
    pass


def parser_of(module, arguments):
    """The parser that ``python -m module arguments`` would use."""

    def found(parser, *_):
        raise _Found(parser)

    with (
        mock.patch.object(argparse.ArgumentParser, "parse_args", found),
        mock.patch("sys.argv", [module, *arguments]),
        warnings.catch_warnings(action="ignore"),
    ):
        try:
            if module == "coref":
                from coref.cli.main import main

                main(arguments)
            else:
                runpy.run_module(module, run_name="__main__")
        except _Found as stop:
            return stop.args[0]
    raise AssertionError(f"{module} parsed no arguments")
