"""Files as people save them, and the limits on their size."""

import gzip
import io
import json
import tracemalloc
import zipfile

import pytest

from coref.document import Document
from coref.errors import CorefWarning, InputError
from coref.formats import OUTPUT_FORMATS, ReadOptions, format_document, read_documents, read_records
from coref.io.reading import open_text, read_text

DOCUMENTS = [
    Document.from_words(
        id, [["Renée", "said", "“no”"], ["She", "left"]], clusters=[[(0, 1), (3, 4)]]
    )
    for id in ("a_0", "b_0")
]
ENCODINGS = {
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "unmarked-le": lambda text: text.encode("utf-16-le"),
    "unmarked-be": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows-1252": lambda text: text.encode("windows-1252"),
    "gzip": lambda text: gzip.compress(text.encode("utf-16")),
}
LINE_FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "crcrlf": lambda text: text.replace("\n", "\r\r\n"),
    "blank-lines": lambda text: "\n \n" + text.replace("\n", "\n\n") + "\n\t\n",
    "many-blank-lines": lambda text: text.replace("\n", "\n" * 140_000, 1),
    "no-final-newline": lambda text: text.rstrip("\n"),
    "trailing-spaces": lambda text: text.replace("\n", " \n"),
}
TEXT = "Renée said “no”.\r\n\rShe\u00a0left.\n"


def clean(format):
    return "".join(format_document(document, format) for document in DOCUMENTS)


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@pytest.mark.parametrize("format", OUTPUT_FORMATS)
@pytest.mark.parametrize("form", [*ENCODINGS, *LINE_FORMS])
def test_each_form_gives_the_clean_files_result(read, format, form):
    assert read((ENCODINGS | LINE_FORMS)[form](clean(format))) == read(clean(format))


@pytest.mark.parametrize("format", OUTPUT_FORMATS)
def test_files_joined_with_their_marks(read, format):
    assert read(clean(format).encode("utf-8-sig") * 2) == read(clean(format)) * 2


@pytest.mark.parametrize("format", ["jsonl", "jsonlines"])
@pytest.mark.parametrize("indent", [None, 2])
def test_json_arrays_and_indented_objects(read, format, indent):
    records = [json.loads(line) for line in clean(format).splitlines()]
    assert read(json.dumps(records, indent=indent)) == DOCUMENTS
    assert read("\n".join(json.dumps(record, indent=indent) for record in records)) == DOCUMENTS


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@pytest.mark.parametrize("form", ENCODINGS)
def test_text_is_unchanged(read, save, form):
    assert read(ENCODINGS[form](TEXT))[0].text == TEXT
    assert read_text(save(ENCODINGS[form](TEXT))) == TEXT


def test_a_guessed_encoding_warns_and_a_named_one_settles_it(save):
    path = save(b"a" * 200_000 + "Привет".encode("cp1251"))
    with pytest.warns(CorefWarning, match="Windows-1252.*--encoding"):
        assert read_text(path).endswith("Ïðèâåò")
    assert read_text(path, "cp1251").endswith("Привет")
    assert read_text(save("Renée left".encode("utf-16-be")), "utf-16") == "Renée left"
    with pytest.raises(InputError, match="unknown encoding 'base64'"):
        read_text(path, "base64")


SHORT = ["£5", "José", "She said “café…” and left.", "It will invest €40 million.", "— — — • • •"]


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "windows-1252"])
def test_short_and_unusual_texts_are_not_misjudged(save, encoding):
    for text in [*SHORT, "| é | 1 |\n|---|---|\n" * 40, "½ × ¾ ± °"]:
        for end in ("", "\n"):  # an even number of bytes could be UTF-16
            assert read_text(save((text + end).encode(encoding))) == text + end


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("before", range(4))
def test_the_guess_never_sees_half_a_character(save, encoding, before):
    for word in ("他说", "Привет ", "🙂 a"):
        text = "a" * before + word * 40_000
        assert read_text(save(text.encode(encoding))) == text


def test_a_mark_outranks_a_named_encoding(save):
    for encoding in ("utf-8-sig", "utf-16", "utf-32"):
        assert read_text(save(TEXT.encode(encoding)), "cp1251") == TEXT


def test_standard_input_is_read_like_a_file(monkeypatch):
    content = gzip.compress(TEXT.encode("utf-16-le"))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert read_text("-") == TEXT


def test_lines_can_keep_their_ends(save):
    lines = ["a" * 65_535 + "\r\n", "\n", "\n", "b\x85c\r", "d"]
    path = save("".join(lines))
    with open_text(path) as source:
        assert list(source.lines(keep_ends=True)) == list(enumerate(lines, 1))
        assert source.bytes_read == path.stat().st_size


@pytest.mark.parametrize("padding", range(65_533, 65_537))
def test_characters_and_line_ends_across_blocks(save, padding):
    text = "a" * padding + "🙂é"
    assert read_text(save(text)) == text
    line = '{"text": "' + "a" * (padding - 12) + '"}\r\n'
    assert [d.source.line for d in read_documents([save(line * 2)])] == [1, 2]


def test_mixed_encodings_are_refused_at_their_line(save):
    lines = ['{"text": "é"}\n'.encode(), b'{"text": "\xe9"}\n', b'{"text": "z"}\n']
    path = save(b"".join(lines))
    with pytest.raises(InputError, match=r"input:2: byte 0xE9 is not valid utf-8.*--encoding"):
        read_text(path)
    first, error, last = read_records([path])
    assert (first.text, error.line, last.text) == ("é", 2, "z")


def archive(member):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as packed:
        packed.writestr(zipfile.ZipInfo(member), "<xml/>")
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param(content, cause, id=cause)
        for content, cause in [
            (b"%PDF-1.7\n1 0 obj", "is a PDF file"),
            (archive("word/document.xml"), "is a Word document"),
            (archive("xl/workbook.xml"), "is an Excel workbook"),
            (archive("a.txt"), "is a ZIP archive"),
            (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Word or other"),
            (b"{\\rtf1\\ansi Hello}", "RTF"),
            (bytes(range(256)), "is binary data"),
            (b"Some text\nand a \0 in it", "input:2: holds a NUL"),
            (gzip.compress(b"text " * 100, mtime=0)[:-9], "incomplete gzip"),
            ("cut short".encode("utf-16")[:-1], "input:1: .* not valid .*UTF-16"),
            (("long " * 999).encode("utf-16")[:-1], "is not valid utf-16"),
            ("Fine\n\nこれは、本です".encode("shift_jis"), "input:3: .* not valid .*--encoding"),
        ]
    ],
)
def test_other_files_are_named(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize("format", OUTPUT_FORMATS)
def test_the_size_limit_is_for_each_document(read, format):
    size = len(clean(format)) // 2
    assert len(read(clean(format) * 3, max_document_size=size + 10)) == 6
    with pytest.raises(InputError, match=r"input:1: a document .* --max-document-size"):
        read(clean(format), max_document_size=size // 2)


@pytest.mark.parametrize(
    ("start", "filler", "limit"),
    [
        (b"", b"word ", "max_document_size"),
        (b'{"text": "', b"a", "max_line_length"),
        (b'[{"text": "', b"a", "max_document_size"),
        (b'[{"text": "a"},', b" ", "max_document_size"),
        (b'{"text": "a"}', b"\n", "max_document_size"),
        (b"#begin document (a)\n", b"a 0 0 " + b"w" * 90 + b" -\n", "max_document_size"),
        (b"# newdoc\n", b"# " + b"w" * 90 + b"\n", "max_document_size"),
        (b"", b"word ", "max_decompressed_size"),
    ],
)
def test_input_past_a_limit_is_never_loaded(save, start, filler, limit):
    # Many members, so that the trailer understates the 20 MB.
    member = gzip.compress(filler * (100_000 // len(filler)))
    path = save(gzip.compress(start) + member * 200)
    list(read_documents([save("# newdoc", "imports-the-reader")]))
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=limit.replace("_", "-")):
            list(read_documents([path], ReadOptions(**{limit: 200_000})))
        assert tracemalloc.get_traced_memory()[1] < 3_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("wrap", ["{}", "[{}]"])
def test_json_nesting(read, wrap):
    def nested(depth):
        return wrap.format(f'{{"text": "{"[" * 500}\\"", "x": {"[" * depth}{"]" * depth}}}')

    assert len(read(nested(99))) == len(read(nested(150), max_json_depth=151)) == 1
    for depth in (100, 100_000):
        with pytest.raises(InputError, match="--max-json-depth"):
            read(nested(depth))
    with pytest.raises(InputError, match="nested too deeply"):
        read(nested(100_000), max_json_depth=10**6)
