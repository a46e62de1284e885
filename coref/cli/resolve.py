"""``coref resolve``: find the clusters in files, folders, ``--text`` or standard input."""

import argparse
import sys
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from coref.batch.job import Job
from coref.batch.progress import Progress
from coref.batch.rendering import FORMATS, TABLE_FORMATS, Rendering
from coref.batch.run import Engine, run_to_file, run_to_stream
from coref.batch.tables import input_columns
from coref.batch.work import Record, in_process
from coref.cli.loading import add_loading_options, loading_options
from coref.cli.overwriting import is_standard_output, protect_input
from coref.cli.reading import add_reading_options, reading_options
from coref.document import MARKUPS, Document
from coref.errors import CorefWarning, InputError
from coref.formats import input_files, read_records
from coref.formats.detection import ending_of
from coref.io.extras import require_extra
from coref.io.writing import open_output
from coref.result.chunk import CHUNK_WORDS
from coref.result.resolution import checked_probability
from coref.settings.locating import model_folder
from coref.settings.model_folder import ModelSettings, has_entities, without_entities
from coref.views.listing import wants_colour


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files and folders (default, or -: standard input)"
    )
    parser.add_argument("--text", help="resolve this text")

    parser.add_argument(
        "--markup",
        choices=MARKUPS,
        default="auto",
        help="how the texts are written (default: told from each file's ending, or its content)",
    )

    output = parser.add_argument_group("output")
    output.add_argument(
        "--to", choices=FORMATS, help="the format to write (default: a listing to read)"
    )
    output.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help="the file to write, gzipped if it ends in .gz (default: standard output)",
    )
    output.add_argument(
        "--min-probability",
        type=float,
        metavar="P",
        help="drop links less likely than this (default: keep all, but replace in resolved text "
        "only above the model's threshold)",
    )
    output.add_argument(
        "--noun-phrases",
        action="store_true",
        help="in resolved text, replace noun phrases as well as pronouns",
    )
    output.add_argument(
        "--full-names",
        action="store_true",
        help="in resolved text, paste whole names (default: the shortest that is unambiguous)",
    )
    output.add_argument(
        "--quoted-speakers",
        action="store_true",
        help='in resolved text, replace "I" in a quotation by its speaker',
    )
    output.add_argument(
        "--add-resolved",
        action="store_true",
        help="with --to jsonl, add the resolved text and its edits to each line",
    )
    output.add_argument(
        "--add-entities",
        action="store_true",
        help="with --to jsonl, add entities and quotations; with conllu, write them as clusters",
    )
    output.add_argument(
        "--chunk-words",
        type=int,
        metavar="N",
        help=f"with --to chunks, the words in a passage (default: {CHUNK_WORDS})",
    )
    output.add_argument("-q", "--quiet", action="store_true", help="no progress or summary")

    runs = parser.add_argument_group("large runs")
    runs.add_argument(
        "--resume", action="store_true", help="go on from where an earlier run into OUT stopped"
    )
    runs.add_argument(
        "--on-error",
        choices=("stop", "skip"),
        default="stop",
        help="at a bad record, stop (the default), or note it in the output and go on",
    )
    where = runs.add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, metavar="N", help="use N processes on this machine")
    where.add_argument("--scheduler", metavar="ADDRESS", help="use a running Dask cluster")

    add_loading_options(parser)
    add_reading_options(parser)


def run(args: argparse.Namespace) -> None:
    _check_usage(args)
    files = _files(args)
    output = args.output
    if output is not None and is_standard_output(output):
        output = None
    protect_input(args.paths, files, output)
    ModelSettings.read(folder := model_folder(args.model))  # fail before the slow imports
    if (args.add_entities or args.quoted_speakers) and not has_entities(folder):
        raise without_entities(folder)
    rendering = Rendering(
        args.to or "listing",
        args.min_probability,
        args.noun_phrases,
        args.add_resolved,
        colour=output is None and wants_colour(sys.stdout),
        one_file=len(files) == 1,
        full_names=args.full_names,
        chunk_words=args.chunk_words or CHUNK_WORDS,
        error_column=args.to in TABLE_FORMATS and args.on_error == "skip",
        add_entities=args.add_entities,
        quoted_speakers=args.quoted_speakers,
    )
    progress = Progress(files, quiet=args.quiet or not files)
    engine, records = _engine(args), _records(args, files, progress)
    if Path("-") in files and sys.stdin.isatty():
        progress.say("reading standard input; end it with Ctrl-D, or give files or --text")
    if args.to == "csv":
        columns, records = input_columns(files, reading_options(args), records)
        rendering = replace(rendering, columns=columns)
    job = Job(loading_options(args), rendering, args.on_error == "skip", args.markup)

    if output is not None and output.parent.is_dir() and (output.is_file() or not output.exists()):
        if args.to is None and (suffix := _named_format(output)):
            cause = f"{output} will hold the listing; for {suffix}, add --to {suffix}"
            warnings.warn(cause, CorefWarning, stacklevel=1)
        run_to_file(job, engine, records, output, args.resume, progress)
    elif (args.resume or args.to == "parquet") and (output is None or output.exists()):
        option = "--resume" if args.resume else "--to parquet"
        raise InputError(f"{option} needs a file to write; name one with -o")
    else:
        with open_output(output) as stream:
            run_to_stream(job, engine, records, stream, progress)


def _check_usage(args: argparse.Namespace) -> None:
    if args.text is not None and args.paths:
        raise InputError("give either --text or paths, not both")
    if args.text is not None and args.input_format not in (None, "text"):
        raise InputError(f"--text is plain text; give {args.input_format} in a file or a pipe")
    if args.min_probability is not None:
        checked_probability(args.min_probability, "--min-probability")
    if args.text is not None and (args.text_column or args.id_column):
        raise InputError("--text has no columns; give a table in a file or a pipe")
    if args.add_resolved and args.to not in ("jsonl", *TABLE_FORMATS):
        raise InputError("--add-resolved needs --to jsonl")
    if args.add_entities and args.to not in (None, "listing", "html", "jsonl", "conllu"):
        raise InputError("--add-entities needs --to jsonl or conllu")
    rewrites = args.add_resolved or args.to in ("resolved", *TABLE_FORMATS)
    for name in ("noun_phrases", "full_names", "quoted_speakers"):
        if getattr(args, name) and not rewrites:
            option = f"--{name.replace('_', '-')}"
            raise InputError(f"{option} needs --to resolved, csv or parquet, or --add-resolved")
    if args.chunk_words is not None and args.to != "chunks":
        raise InputError("--chunk-words needs --to chunks")
    if args.chunk_words is not None and args.chunk_words < 1:
        raise InputError("--chunk-words must be at least 1")
    if args.to == "parquet":
        require_extra("parquet", "--to parquet")
        if args.output is not None and args.output.suffix.lower() == ".gz":
            raise InputError("Parquet compresses itself; leave out .gz", args.output)
    if args.workers is not None and args.workers < 1:
        raise InputError("--workers must be at least 1")
    if args.scheduler == "":
        raise InputError("--scheduler is empty; give an address such as tcp://HOST:8786")


def _files(args: argparse.Namespace) -> list[Path]:
    if args.text is not None:
        return []
    try:
        return input_files(args.paths or ["-"])
    except InputError as error:
        if any(error.path == Path(path) for path in args.paths) and str(error.path).count(" ") > 1:
            cause = f"{error.cause}; to resolve these words, use --text"
            raise InputError(cause, error.path) from None
        raise


def _records(
    args: argparse.Namespace, files: Sequence[Path], progress: Progress
) -> Iterator[Record]:
    options = reading_options(args)
    if args.text is None:
        return read_records(files, options, progress.note_read)
    try:
        args.text.encode()
    except UnicodeEncodeError:
        cause = f"--text is not valid {sys.getfilesystemencoding()}; give it in a file instead"
        raise InputError(cause) from None
    text = args.text.removeprefix("\ufeff")
    if len(text) > options.max_document_size:
        raise options.exceeded("max_document_size", "--text")
    return iter([Document("text", text)])


def _engine(args: argparse.Namespace) -> Engine:
    if args.workers is None and args.scheduler is None:
        return in_process
    require_extra("cluster", "--workers" if args.workers else "--scheduler")
    from coref.batch.cluster import Cluster

    return Cluster(args.workers, args.scheduler)


def _named_format(output: Path) -> str | None:
    ending = ending_of(output)[1:]
    return ending if ending in FORMATS else None
