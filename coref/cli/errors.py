"""``coref errors``: count and list a response's errors."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from coref.analysis.mistakes import KEY_MENTION, find_errors, tally
from coref.cli.reading import add_reading_options, reading_options
from coref.cli.score import add_matching_options, scoring_options
from coref.formats import read_documents
from coref.scoring.report import columns


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", type=Path, metavar="KEY", help="gold clusters: a file or folder")
    parser.add_argument("response", type=Path, metavar="RESPONSE", help="predicted clusters")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print the counts as one JSON object")
    output.add_argument("--list", action="store_true", help="print each error as a line of JSON")
    add_reading_options(parser)
    add_matching_options(parser)


def run(args: argparse.Namespace) -> None:
    reading = reading_options(args)
    keys = read_documents([args.key], reading)
    responses = read_documents([args.response], replace(reading, response=True))
    findings = list(find_errors(keys, responses, scoring_options(args)))
    if args.list:
        for finding in findings:
            if finding.kind != KEY_MENTION:
                print(json.dumps(finding._asdict(), ensure_ascii=False))
    elif args.json:
        print(json.dumps(tally(findings)))
    else:
        blocks = []
        for field, table in tally(findings).items():
            rows = [[f"By {field}", "all", *table[KEY_MENTION]]]
            for kind, counts in table.items():
                rows.append([kind, *map(str, (sum(counts.values()), *counts.values()))])
            blocks.append(columns(rows))
        print("\n\n".join(blocks))
