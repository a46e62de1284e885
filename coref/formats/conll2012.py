"""CoNLL-2012 columns, and the dialects of LitBank, GUM, SemEval-2010 and the scorer's tests."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, groupby, islice, pairwise, repeat, starmap

from coref.document import Clusters, Document, Source, Span, Turn
from coref.errors import CorefWarning, InputError
from coref.formats.brackets import brackets_by_word
from coref.formats.conventions import ESCAPES, NO_WORD, genre_of, sentences_around_mentions
from coref.io.reading import TextInput

_BEGIN = re.compile(r"\s*#\s*begin\s+document\b(.*)", re.IGNORECASE)
_END = re.compile(r"\s*#\s*end\s+document\b", re.IGNORECASE)
_PART = re.compile(r";\s*part\s+0*([0-9]+)$", re.IGNORECASE)
_BRACKET = re.compile(r"(\(?)([0-9]+|[A-Za-z_]+-?[0-9]+(?:-[^()|\s]*)?)(\)?)\|?")
_GUM_LABEL = re.compile(r"[a-z]+-([0-9]+)")
_STANDARD_CELL = re.compile(r"(\(\d+\)?|\d+\))(\|(\(\d+\)?|\d+\)))*")
_SEPARATOR = re.compile(r"[ \t]+")
_NO_VALUE = frozenset(["-", "_", ""])
# The word's column, by the number of columns; five or more is the shared task's layout, as a rule.
_WORD_COLUMN = {1: 0, 2: 0, 3: 1, 4: 2, 5: 3}
_SPEAKER = 9
_NO_TAG = "XX"  # as in OntoNotes


@dataclass(frozen=True)
class Record:
    """A document's lines as read."""

    header: str
    lines: list[str]
    rows: list[int]  # each word's index in lines
    cells: list[str]  # each word's coreference cell
    clusters: Clusters = ()


def read(source: TextInput) -> Iterator[Document | InputError]:
    unnamed = 0
    for block in _blocks(source):
        if isinstance(block, InputError):
            yield block
            continue
        first, header, lines, ended = block
        name = document_id(header)
        if not name:
            unnamed += 1
            name = source.stem if unnamed == 1 else f"{source.stem}-{unnamed}"
            header = f"#begin document ({_one_cell(name)})"  # or joined files would be one
        try:
            document = parse(name, header, lines, source.path, first)
        except InputError as error:
            yield error
            continue
        if not ended:
            cause = f"document {name!r} has no '#end document' line; the file may be cut short"
            warnings.warn(f"{source.path}:{first}: {cause}", CorefWarning, stacklevel=2)
        yield document


def _blocks(source: TextInput) -> Iterator[tuple[int, str, list[str], bool] | InputError]:
    """Each document's first line number, header and lines, and whether it was ended."""
    limit = source.options.max_document_size
    first, header, size = 0, "", 0
    lines: list[str] | None = None  # None between documents
    failed = False  # an error was reported: pass over the rest of its document
    for number, line in source.lines():
        if not isinstance(line, str):
            if not failed or _BEGIN.match(line.text):
                yield line
            lines, failed = None, True
        elif (comment := line.lstrip()[:1] == "#") and _BEGIN.match(line):
            if lines is not None:
                yield first, header, lines, False
            first, header, lines, size, failed = number, line, [], 0, False
        elif lines is None:
            if not (failed or comment) and line.strip():
                cause = "this line is outside any document; '#begin document (NAME); part 000'"
                yield InputError(f"{cause} must come before it", source.path, number)
                failed = True
        elif comment and _END.match(line):
            yield first, header, lines, True
            lines = None
        else:
            size += len(line)
            if size + number - first > limit:
                raise source.options.exceeded("max_document_size", source.path, first)
            if first + len(lines) + 1 < number:  # a long run of blank lines came as one
                lines += [""] * (number - first - 1 - len(lines))
            lines.append(line)
    if lines is not None:
        yield first, header, lines, False


def document_id(header: str) -> str:
    """``name_0`` for part 000 of ``name``, as in jsonlines."""
    name = _BEGIN.sub(r"\1", header).strip()
    part = _PART.search(name)
    name = (name[: part.start()] if part else name).rstrip("; \t")
    if name.startswith("(") and name.endswith(")"):
        name = name[1:-1]
    return f"{name}_{part[1]}" if part else name


def _split_row(line: str, width: int = 0) -> list[str]:
    """A row's cells. ``width`` is the number in the row before."""
    if not line.strip():
        return []
    if "\t" not in line:
        return [cell for cell in line.split(" ") if cell]
    cells = line.split("\t")
    if " " in line:
        cells = [cell.strip(" ") for cell in cells]
    elif "" not in cells:
        return cells
    if len(cells) == 3 and cells[0].isdigit() and " " not in cells[2]:
        return cells  # GUM, where a word may be empty
    filled = [cell for cell in cells if cell]
    if len(cells) == width > 4 and cells[2].isdigit() and not cells[3] and cells[4]:
        filled.insert(3, "")  # an empty word, not a run of tabs
    numbered = len(filled) > 3 and filled[1].isdigit() and filled[2].isdigit()
    if " " in filled[-1] or not numbered or any("  " in cell for cell in filled):
        filled = _SEPARATOR.split(line.strip(" \t"))  # tabs and spaces both separate
    if not cells[-1] and len(filled) > 3:
        last = filled[-1]
        if len(filled) == 4 or not (last == "-" or _STANDARD_CELL.fullmatch(last)):
            filled.append("")  # LitBank's empty last column, not a stray tab
    return filled


def parse(name: str, header: str, lines: list[str], path: str, first: int) -> Document:
    """A document from the lines after its header, which is line ``first`` of ``path``."""
    rows, numbers, words, speakers, marks = [], [], [], [], []
    width = layout = column = 0
    other_column = _other_word_column(lines)
    standard = False
    for index, line in enumerate(lines):
        if "\t" not in line:
            cells = line.split() if line.isascii() else _split_row(line, width)
        elif " " in line or "\t\t" in line or line[0] == "\t":
            cells = _split_row(line, width)
        else:
            cells = line.split("\t")
            if not cells[-1] and cells[-2] != "_":
                cells = _split_row(line, width)
        if not cells or (cells[0][0] == "#" and not _is_row(cells, width)):
            continue
        if len(cells) != width:
            if layout and layout != min(len(cells), 5):
                cause = f"{len(cells)} columns, where the row before has {width}; mend the row"
                raise InputError(cause, path, first + 1 + index)
            width, layout = len(cells), min(len(cells), 5)
            column = _WORD_COLUMN[layout] if other_column is None or layout < 4 else other_column
            standard = column == _WORD_COLUMN[5]
        if standard:
            if not cells[2].isdigit():
                cause = f"the third column should be a word number, not {cells[2][:40]!r}"
                raise InputError(cause, path, first + 1 + index)
            numbers.append(cells[2])
        rows.append(index)
        words.append(cells[column])
        speakers.append(cells[_SPEAKER] if standard and width > _SPEAKER + 1 else "")
        marks.append(cells[-1])
    words = [NO_WORD] * len(words) if layout == 1 else list(map(ESCAPES.get, words, words))
    starts = _sentence_starts(lines, rows, numbers)
    # GUM's three columns mark no sentences, so a parser has to find them.
    edges = [0, *starts, len(words)] if starts or (words and layout != 3) else []
    chars = _word_chars(words)
    clusters = _clusters(marks, rows, path, first + 1)
    return Document(
        name,
        " ".join(words),
        chars,
        tuple(starmap(Span, pairwise(edges))),
        tuple(_turns(speakers, chars)),
        genre=genre_of(name),
        char_clusters=tuple(
            tuple(Span(chars[start][0], chars[end - 1][1]) for start, end in cluster)
            for cluster in clusters
        ),
        source=Source("conll", path, first, Record(header, lines, rows, marks, clusters)),
    )


def _other_word_column(lines: list[str]) -> int | None:
    """The words' column if the first two rows are not in the shared task's layout.

    The reference scorer reads only the last column, so any layout must be scored.
    """
    filled = (cells for line in lines if (cells := line.split()) and cells[0][0] != "#")
    rows = list(islice(filled, 2))
    if not rows or min(map(len, rows)) < 4:
        return None
    first, second = rows[0], rows[-1]
    numbered = [all(row[column].isdigit() for row in rows) for column in range(2)]
    if numbered[0] and (first[0] != second[0] or not numbered[1]):  # SemEval-2010
        return 1
    if first[2].isdigit() or (second[2].isdigit() and first[1] == second[1]):  # one may be damaged
        return None
    return 2 if numbered[1] else 0


def _word_chars(words: list[str]) -> tuple[Span, ...]:
    """What ``Document.from_words`` gives, without its loop, which would dominate scoring."""
    starts = list(accumulate([len(word) + 1 for word in words], initial=0))
    ends = [start - 1 for start in starts[1:]]
    return tuple(map(tuple.__new__, repeat(Span), zip(starts, ends, strict=False)))


def _turns(speakers: list[str], chars: tuple[Span, ...]) -> Iterator[Turn]:
    end = 0
    for speaker, words in groupby(speakers):
        start, end = end, end + len(list(words))
        if speaker not in _NO_VALUE:
            yield Turn(chars[start].start, chars[end - 1].end, speaker)


def _sentence_starts(lines: list[str], rows: list[int], numbers: list[str]) -> list[int]:
    """The words, after the first, that start a sentence.

    Word numbers that restart outrank blank lines, which editors add and spreadsheets drop.
    """
    after_blank = [
        word
        for word, (before, row) in enumerate(pairwise(rows), 1)
        if row > before + 1 and not all(map(str.strip, lines[before + 1 : row]))
    ]
    if len(set(numbers)) < 2:
        return after_blank
    restarts = [word for word, number in enumerate(numbers) if word and number == "0"]
    return restarts if restarts or len(after_blank) == len(rows) - 1 else after_blank


def _is_row(cells: list[str], width: int) -> bool:
    """Whether a line that starts with ``#`` is a word's row, not a comment."""
    if len(cells) > 4:
        return cells[0] != "#" and cells[1].isdigit() and cells[2].isdigit()
    return len(cells) == width == 2 and (cells[1] in _NO_VALUE or bool(_brackets(cells[1])))


@lru_cache(maxsize=4096)
def _brackets(cell: str) -> tuple[tuple[str, bool, bool], ...] | None:
    """Each bracket's label and whether it opens and closes; None for a malformed cell."""
    brackets, position = [], 0
    while position < len(cell):
        found = _BRACKET.match(cell, position)
        if not found or not (found[1] or found[3]):
            return None
        gum = _GUM_LABEL.match(found[2])  # person-3-Lord_Byron is cluster 3
        brackets.append((gum[1] if gum else found[2], bool(found[1]), bool(found[3])))
        position = found.end()
    return tuple(brackets)


def _clusters(cells: list[str], rows: list[int], path: str, offset: int) -> Clusters:
    clusters: dict[str, list[Span]] = {}
    opened: dict[str, list[int]] = {}
    spellings: dict[str, str] = {}
    for word, cell in enumerate(cells):
        if cell in _NO_VALUE:
            continue
        line = offset + rows[word]
        brackets = _brackets(cell)
        if brackets is None:
            cause = f"the last column should be like (1), (1, 1) or -, not {cell[:40]!r}"
            raise InputError(cause, path, line)
        # The reference scorer meets one-word mentions first. Its order of clusters decides
        # which of them keeps a repeated mention.
        met = sorted(brackets, key=lambda bracket: not bracket[2]) if brackets[1:] else brackets
        for label, opens, _ in met:
            if opens and label not in clusters:
                other = spellings.setdefault(label.lstrip("0"), label)
                if other != label:
                    cause = f"clusters {other} and {label} may or may not be one; renumber them"
                    raise InputError(cause, path, line)
                clusters[label], opened[label] = [], []
        for label, opens, closes in brackets:
            if opens:
                opened[label].append(word)
            if closes:
                if not opened.get(label):
                    cause = f"'{label})' closes a mention that no '({label}' opened"
                    raise InputError(cause, path, line)
                clusters[label].append(Span(opened[label].pop(), word + 1))
    if unclosed := [(words[0], label) for label, words in opened.items() if words]:
        word, label = min(unclosed)
        cause = f"'({label}' is never closed; add '{label})' on the mention's last word"
        raise InputError(cause, path, offset + rows[word])
    return tuple(tuple(sorted(spans)) for spans in clusters.values())


def write(document: Document, predicted: bool) -> str:
    source = document.source
    record = source.record if source and source.format == "conll" else None
    if record is None or len(record.rows) != len(document.word_chars):
        header, lines = _new_lines(document)
    else:
        header, lines = record.header, _updated_lines(document, record)
    return "\n".join([header, *lines, "#end document\n"])


def _cells(document: Document) -> dict[int, str]:
    return {
        word: "|".join(f"{'(' * b.opens}{b.cluster}{')' * b.closes}" for b in brackets)
        for word, brackets in brackets_by_word(document).items()
    }


def _updated_lines(document: Document, record: Record) -> list[str]:
    if document.clusters == record.clusters and all(
        cell in _NO_VALUE or _STANDARD_CELL.fullmatch(cell) for cell in record.cells
    ):
        return record.lines
    blanks = Counter(cell for cell in record.cells if cell in _NO_VALUE)
    blank = max(blanks, key=blanks.__getitem__, default="-")
    cells, lines = _cells(document), list(record.lines)
    for word, (row, old) in enumerate(zip(record.rows, record.cells, strict=True)):
        before = lines[row].rstrip(" \t" if old else " ").removesuffix(old)
        new = cells.get(word, old if old in _NO_VALUE else blank)
        lines[row] = before + (new or ("" if before.endswith("\t") else "-"))
    return lines


def _new_lines(document: Document) -> tuple[str, list[str]]:
    numbered = re.fullmatch(r"(.+)_(0|[1-9][0-9]{0,2})", document.id, re.DOTALL)
    name, part = (numbered[1], int(numbered[2])) if numbered else (document.id, 0)
    name = re.sub(r"[^\S ]|\0", "_", name)
    column = re.sub("^#", "_", _one_cell(name))  # not a comment
    cells, lines = _cells(document), []
    tags = document.syntax.tags if document.syntax else (_NO_TAG,) * len(document.words)
    for start, end in sentences_around_mentions(document):
        for word in range(start, end):
            form, tag = _one_cell(document.words[word]), _one_cell(tags[word])
            # Readers build a tree from these cells, unless a tag says that there is none to build.
            if tag == NO_WORD or (len(form) > 1 and not set("()").isdisjoint(form)):
                tag = _NO_TAG
            tree = f"{'(TOP' * (word == start)}*{')' * (word + 1 == end)}"
            speaker = _one_cell(document.speakers[word] or "-")
            row = [column, str(part), str(word - start), form, tag, tree, "-", "-", "-", speaker]
            lines.append("\t".join([*row, "*", cells.get(word, "-")]))
        lines.append("")
    return f"#begin document ({name}); part {part:03d}", lines


def _one_cell(text: str) -> str:
    """Other programs split rows at any white space."""
    return re.sub(r"[\s\0\ufeff]", "_", text) or NO_WORD
