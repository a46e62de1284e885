"""``coref resolve``: find the clusters in files, folders, ``--text`` or standard input."""

import argparse
import sys
from itertools import chain, islice, tee
from pathlib import Path

from coref.batch.rendering import FORMATS, Rendering
from coref.cli.loading import add_loading_options, load_resolver
from coref.cli.reading import add_reading_options, reading_options, refuse_overwrite
from coref.document import Document
from coref.errors import InputError
from coref.files import open_output
from coref.formats import input_files, read_documents
from coref.output.listing import wants_colour


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files, folders, or - for stdin")
    parser.add_argument("--text", help="resolve this text")
    parser.add_argument("--to", choices=FORMATS, default="listing", help="the format to write")
    parser.add_argument("-o", "--output", type=Path, help="the file to write (default: stdout)")
    parser.add_argument("--min-probability", type=float, metavar="P", help="drop weaker links")
    parser.add_argument("--noun-phrases", action="store_true", help="replace noun phrases too")
    add_loading_options(parser)
    add_reading_options(parser)


def run(args: argparse.Namespace) -> None:
    if args.text is not None and args.paths:
        raise InputError("give either --text or paths, not both")
    files = [] if args.text is not None else input_files(args.paths or ["-"])
    refuse_overwrite(files, args.output)
    documents = (
        read_documents(files, reading_options(args))
        if files
        else iter([Document("text", args.text)])
    )
    colour = args.output is None and wants_colour(sys.stdout)
    rendering = Rendering(
        args.to, args.min_probability, args.noun_phrases, False, colour, len(files) == 1
    )
    with open_output(args.output) as stream:
        given, fed = tee(chain(list(islice(documents, 1)), documents))
        results = load_resolver(args).pipe(fed)
        stream.write(rendering.head())
        for result in results:
            stream.write(rendering.part(next(given), result))
        stream.write(rendering.tail())
