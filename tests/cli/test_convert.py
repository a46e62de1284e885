import json
import subprocess
import sys

import pytest

from coref.cli.main import main
from coref.document import Document
from coref.formats import format_document, read_documents

DOCUMENT = Document.from_words(
    "d_0", [["Ines", "lost", "her", "badge"]], clusters=[[(0, 1), (2, 3)]]
)


def convert(source, format, *options):
    output = source.with_name(f"{source.name}.{format}")
    assert main(["convert", str(source), "--to", format, "-o", str(output), *options]) == 0
    return output


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "source"
    path.write_text(format_document(DOCUMENT, "jsonl"))
    return path


def test_a_chain_through_every_format(source):
    for format in ("conll", "conllu", "jsonlines", "jsonl"):
        source = convert(source, format)
    assert list(read_documents([source])) == [DOCUMENT]


def test_raw_text_is_split_at_mentions_that_end_inside_words(source):
    source.write_text('{"text": "A proUK vote. It passed.", "clusters": [[[5, 7], [14, 16]]]}')
    [document] = read_documents([convert(source, "conll")])
    assert [document.text[slice(*span)] for span in document.char_clusters[0]] == ["UK", "It"]


def test_a_mention_that_has_to_move_is_counted(source, capsys):
    source.write_text('{"text": "Ines ran.", "clusters": [[[0, 5], [4, 5]]]}')
    [document] = read_documents([convert(source, "jsonlines")])
    assert document.clusters == (((0, 1),),)
    assert "touch none: 2" in capsys.readouterr().err


def test_clusters_under_an_unknown_key_are_not_dropped_in_silence(source, capsys):
    source.write_text('{"sentences": [["It", "is", "it"]], "coref_chains": [[[0, 0], [2, 2]]]}')
    convert(source, "conll")
    assert '"coref_chains" is not read as clusters' in capsys.readouterr().err


def test_gold_or_predicted_clusters(source, capsys):
    record = json.loads(format_document(DOCUMENT, "jsonlines"))
    source.write_text(json.dumps(record | {"predicted_clusters": [[[2, 3]]]}))
    assert next(read_documents([convert(source, "conll")])).clusters == DOCUMENT.clusters
    assert "add --predicted" in capsys.readouterr().err
    assert next(read_documents([convert(source, "conll", "--predicted")])).clusters == (((2, 4),),)
    assert capsys.readouterr().err == ""


def test_a_failed_run_leaves_the_output_as_it_was(source, capsys):
    output = convert(source, "conll")
    before = output.read_text()
    source.write_text(source.read_text() * 2 + "{oops\n")
    assert main(["convert", str(source), "--to", "conll", "-o", str(output)]) == 2
    assert f"{source}:3: invalid JSON" in capsys.readouterr().err
    assert output.read_text() == before


def test_the_input_is_never_overwritten(source, capsys):
    assert main(["convert", str(source.parent), "--to", "conll", "-o", str(source)]) == 2
    assert "both input and output" in capsys.readouterr().err


def test_reading_options(source, capsys):
    source.write_bytes('{"text": "Привет"}'.encode("cp1251") + b" " * 2000)
    output = convert(source, "jsonl", "--from", "text", "--encoding", "cp1251")
    assert next(read_documents([output])).text.startswith('{"text": "Привет"}')
    assert main(["convert", str(source), "--to", "jsonl", "--max-line-length", "2k"]) == 2
    assert "limit of 2,000 characters" in capsys.readouterr().err


def test_a_pipe_needs_no_heavy_library(source):
    program = (
        "import sys; from coref.cli.main import main; main(['convert', '-', '--to', 'conllu']);"
        "sys.exit('torch' in sys.modules or 'spacy' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], input=source.read_bytes(), capture_output=True, check=True
    )
    assert done.stdout.decode() == format_document(DOCUMENT, "conllu")
