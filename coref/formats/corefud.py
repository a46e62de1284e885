"""CoNLL-U, with coreference in CorefUD's ``Entity`` attribute.

The ``conllu`` library parses ids, heads and comments and serialises new sentences. Rows are
split here and kept as read, because its tokens lose ``=`` in MISC values and runs of spaces.
"""

import hashlib
import re
import warnings
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from conllu.exceptions import ParseException
from conllu.models import Metadata, Token, TokenList
from conllu.parser import DEFAULT_FIELDS, parse_comment_line, parse_id_value, parse_int_value

from coref.document import Clusters, Document, Source, Span, Syntax, Turn
from coref.errors import CorefWarning, InputError
from coref.formats.conventions import NO_WORD, genre_of, sentences_around_mentions
from coref.formats.entities import DEFAULT_ENTITY_FIELDS, EntityReader, entity_attributes
from coref.formats.universal import nodes
from coref.io.reading import Line, TextInput, UnreadableLine

_NEWDOC = re.compile(r"#\s*newdoc\b")
_NO_PARSER = "none"  # the trees are placeholders
_OWN_LABEL = "ParserDeprel"  # a relation that Universal Dependencies does not have
# Ids, not blank lines, divide sentences: editors add blank lines and spreadsheets drop them.
_SENTENCE_START = re.compile(r"#|1[-\s]|0\.")
_EMPTY = re.compile(r"\d+\.\d")
_DECLARATION = re.compile(r"#\s*global\.Entity\s*=(.*)")
# Bridge and SplitAnte name entities by id, so they mean nothing beside other clusters.
_ENTITY_ATTRIBUTES = ("Entity=", "Bridge=", "SplitAnte=", "Split=")
_SPACES = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}
_SPACE_ESCAPES = {character: "\\" + letter for letter, character in _SPACES.items()}
_PARAGRAPH_BREAK = "\n\n"


@dataclass(frozen=True)
class Record:
    """A document's lines as read."""

    lines: list[str]
    rows: list[int]  # each word's index in lines
    entity_fields: str
    char_clusters: Clusters | None


@dataclass
class _Word:
    form: str
    tag: str
    head: int | None  # document-wide
    label: str
    misc: dict[str, str]  # a multiword token's spacing is moved onto its words
    row: int
    line: int


@dataclass
class _Sentence:
    comments: dict[str, str | None] = field(default_factory=dict)
    words: list[_Word] = field(default_factory=list)


def read(source: TextInput) -> Iterator[Document | InputError]:
    declared = None
    for count, block in enumerate(_blocks(source), 1):
        if isinstance(block, InputError):
            yield block
            continue
        for _, line in block:  # a declaration holds for the rest of the file
            if found := _DECLARATION.match(line):
                declared = found[1].strip()
        name = source.stem if count == 1 else f"{source.stem}-{count}"
        try:
            yield _parse(block, name, declared, source.path)
        except InputError as error:
            yield error


def _blocks(source: TextInput) -> Iterator[list[Line] | InputError]:
    """Each document's lines, with runs of blank lines as one."""
    lines: list[Line] = []
    error: InputError | None = None
    size, started = 0, False
    for number, line in source.lines():
        unreadable = line if isinstance(line, UnreadableLine) else None
        line = (line if isinstance(line, str) else line.text).strip(" \t")
        if _NEWDOC.match(line):
            if started:
                cut = len(lines)  # comments just above belong to the new document
                while cut and lines[cut - 1][1].startswith("#"):
                    cut -= 1
                if any(_NEWDOC.match(comment) for _, comment in lines[cut:]):
                    cut = len(lines)
                yield error or lines[:cut]
                lines, error, size = lines[cut:], None, 0
            started = True
        error, size = error or unreadable, size + len(line) + 1
        if size > source.options.max_document_size:
            first = lines[0][0] if lines else number
            raise source.options.exceeded("max_document_size", source.path, first)
        if line.strip():
            lines.append((number, line))
            started = started or not line.startswith("#")
        elif lines and lines[-1][1]:
            lines.append((number, ""))
    if started or error:
        yield error or lines


def _cells(line: str) -> list[str]:
    cells = line.split("\t")
    if len(cells) != len(DEFAULT_FIELDS) and len(spaced := line.split()) == len(DEFAULT_FIELDS):
        return spaced
    return cells


def _parse(lines: list[Line], name: str, declared: str | None, path: str) -> Document:
    entities = EntityReader(declared or DEFAULT_ENTITY_FIELDS, path)
    sentences = list(_sentences(lines, entities, path))
    comments: dict[str, str | None] = {}
    for sentence in reversed(sentences):
        comments |= sentence.comments
    name = comments.get("newdoc id") or comments.get("meta::id") or name
    sentences = [sentence for sentence in sentences if sentence.words]
    words = [word for sentence in sentences for word in sentence.words]
    document = _lay_out(name, sentences)
    clusters, heads = entities.finish()
    for loss in entities.losses():
        warnings.warn(f"{path}: document {name!r}: {loss}", CorefWarning, stacklevel=2)
    if clusters or declared:
        document = document.with_clusters(clusters)
    syntax = None
    parser = comments.get("meta::parser") or "gold"
    if words and parser != _NO_PARSER and all(word.head is not None for word in words):
        syntax = Syntax(
            tuple(word.head or 0 for word in words),
            tuple(word.label for word in words),
            tuple(word.tag for word in words),
            parser,
        )
    rows = [word.row for word in words]
    record = Record([line for _, line in lines], rows, entities.fields, document.char_clusters)
    return replace(
        document,
        genre=comments.get("meta::genre") or genre_of(name),
        scheme=comments.get("meta::scheme"),
        syntax=syntax,
        char_heads={document.char_span(s): document.word_chars[h] for s, h in heads.items()},
        source=Source("conllu", path, lines[0][0], record),
    )


def _sentences(lines: list[Line], entities: EntityReader, path: str) -> Iterator[_Sentence]:
    sentence, before = _Sentence(), 0
    tokens: list[tuple[int, int, str, dict[str, str], int]] = []  # multiword tokens
    for row, (number, line) in enumerate(lines):
        if sentence.words and _SENTENCE_START.match(line):
            _finish(sentence, tokens, before, path)
            yield sentence
            sentence, tokens, before = _Sentence(), [], before + len(sentence.words)
        if line.startswith("#"):
            sentence.comments.update(parse_comment_line(line))
        elif line:
            cells = _cells(line)
            if len(cells) != len(DEFAULT_FIELDS):
                cause = f"{len(cells)} columns, where CoNLL-U has 10, separated by tabs"
                raise InputError(cause, path, number)
            try:
                id, head = parse_id_value(cells[0]), parse_int_value(cells[6])
            except (ParseException, ValueError):
                cause = f"ID and HEAD should be numbers, not {cells[0][:20]!r}, {cells[6][:20]!r}"
                raise InputError(cause, path, number) from None
            misc = dict(attribute.partition("=")[::2] for attribute in cells[9].split("|"))
            if isinstance(id, tuple):
                if id[1] == ".":
                    entities.add(misc.get("Entity"), None, number)
                elif "Entity" in misc:
                    cause = "a multiword token has Entity=; move it onto the token's words"
                    raise InputError(cause, path, number)
                else:
                    tokens.append((id[0], id[2], cells[1], misc, number))
                continue
            if id != len(sentence.words) + 1:
                cause = f"word {len(sentence.words) + 1} should come next, not {cells[0][:20]}"
                raise InputError(cause, path, number)
            label = misc.get(_OWN_LABEL, cells[7])
            if head is not None:
                head = before + (id if not head or misc.get(_OWN_LABEL) == "root" else head) - 1
            form = cells[1].strip() or NO_WORD
            sentence.words.append(_Word(form, cells[4], head, label, misc, row, number))
            entities.add(misc.get("Entity"), before + id - 1, number)
    _finish(sentence, tokens, before, path)
    yield sentence


def _finish(
    sentence: _Sentence,
    tokens: list[tuple[int, int, str, dict[str, str], int]],
    before: int,
    path: str,
) -> None:
    """Check a whole sentence, and give its multiword tokens' spacing to their words."""
    words = sentence.words
    for word in words:
        if word.head is not None and not before <= word.head < before + len(words):
            cause = f"HEAD is outside this sentence of {len(words)} words"
            raise InputError(cause, path, word.line)
    for first, last, form, misc, line in tokens:
        if last > len(words):
            raise InputError(f"the range {first}-{last} runs past its sentence", path, line)
        parts = words[first - 1 : last]
        if "".join(part.form for part in parts) == form:  # don't, but not Spanish del
            for part in parts[:-1]:
                part.misc["SpaceAfter"] = "No"
        parts[-1].misc |= misc


def _lay_out(name: str, sentences: list[_Sentence]) -> Document:
    """The text that the words were cut from."""
    parts, chars, bounds, position = [], [], [], 0
    turns: list[Turn] = []
    speaker: str | None = None
    for index, sentence in enumerate(sentences):
        following = sentences[index + 1].comments if index + 1 < len(sentences) else None
        for word in sentence.words:
            last = word is sentence.words[-1]
            if "SpacesAfter" in word.misc:
                after = _unescape(word.misc["SpacesAfter"])
            elif last and following is None:
                after = ""
            elif last and following and ("newpar" in following or "newpar id" in following):
                after = _PARAGRAPH_BREAK
            else:
                after = "" if word.misc.get("SpaceAfter") == "No" else " "
            before = _unescape(word.misc["SpacesBefore"]) if "SpacesBefore" in word.misc else ""
            chars.append(Span(position + len(before), position + len(before) + len(word.form)))
            parts.append(before + word.form + after)
            position += len(parts[-1])
        bounds.append(Span(len(chars) - len(sentence.words), len(chars)))
        previous, speaker = speaker, sentence.comments.get("speaker")
        if speaker and speaker == previous:
            turns[-1] = turns[-1]._replace(char_end=chars[-1].end)
        elif speaker:
            turns.append(Turn(chars[bounds[-1].start].start, chars[-1].end, speaker))
    return Document(name, "".join(parts), tuple(chars), tuple(bounds), tuple(turns))


def _unescape(spaces: str) -> str:
    return re.sub(
        r"\\([strnp\\]|u(?![dD][89a-fA-F])[0-9a-fA-F]{4})",
        lambda found: _SPACES.get(found[1]) or chr(int(found[1][1:], 16)),
        spaces,
    )


def _escape(spaces: str) -> str:
    return "".join(
        _SPACE_ESCAPES.get(char) or (char if char.isprintable() else _code(char)) for char in spaces
    )


def _code(character: str) -> str:
    return f"\\u{ord(character):04X}" if ord(character) <= 0xFFFF else character


def write(document: Document, predicted: bool) -> str:
    source = document.source
    record = source.record if source and source.format == "conllu" else None
    if record is None or len(record.rows) != len(document.word_chars):
        return _new_text(document)
    lines, fields = list(record.lines), record.entity_fields
    if predicted or document.char_clusters != record.char_clusters:
        fields = DEFAULT_ENTITY_FIELDS
        empty = [bisect(record.rows, i) - 1 for i, row in enumerate(lines) if _EMPTY.match(row)]
        values = {record.rows[word]: value for word, value in _entities(document, empty).items()}
        for row, line in enumerate(lines):
            if _DECLARATION.match(line):
                lines[row] = f"# global.Entity = {fields}"
            elif line and not line.startswith("#"):
                lines[row] = _with_entity(line, values.get(row, []))
    # Each document must stand alone, wherever it ends up in the output.
    start = next((row for row, line in enumerate(lines) if _NEWDOC.match(line)), None)
    if start is None:
        start = int(lines[0].startswith("# global.columns"))
        lines.insert(start, f"# newdoc id = {_one_line(document.id)}")
    elif "=" not in lines[start] and not any(line.startswith("# meta::id") for line in lines):
        # A bare newdoc stays bare: the CorefUD scorer stops if it is not the same as the key's.
        lines.insert(start + 1, f"# meta::id = {_one_line(document.id)}")
    if document.char_clusters is not None and not any(map(_DECLARATION.match, lines)):
        lines.insert(start + 1, f"# global.Entity = {fields}")
    return "\n".join(lines).rstrip("\n") + "\n\n"


def _entities(document: Document, empty: Sequence[int] = ()) -> dict[int, list[str]]:
    # An eid holds across a whole corpus, so each document needs its own.
    digest = hashlib.blake2b(document.id.encode(errors="replace"), digest_size=5).hexdigest()
    return entity_attributes(document, f"d{digest}e", empty)


def _with_entity(line: str, attributes: list[str]) -> str:
    *cells, misc = _cells(line)
    kept = [] if misc == "_" else misc.split("|")
    kept = [attribute for attribute in kept if not attribute.startswith(_ENTITY_ATTRIBUTES)]
    for new in attributes:
        kept.insert(
            next((i for i, attribute in enumerate(kept) if attribute > new), len(kept)), new
        )
    return "\t".join([*cells, "|".join(kept) or "_"])


def _new_text(document: Document) -> str:
    syntax, values = document.syntax, _entities(document)
    parser = syntax.parser if syntax else _NO_PARSER
    comments = {
        "newdoc id": document.id or "_",
        "global.Entity": None if document.char_clusters is None else DEFAULT_ENTITY_FIELDS,
        "meta::genre": document.genre,
        "meta::scheme": document.scheme,
        "meta::parser": None if parser == "gold" else parser,
    }
    parts = []
    for number, sentence in enumerate(sentences_around_mentions(document), 1):
        tokens, text = [], []
        for word, node in enumerate(nodes(syntax, sentence), sentence.start):
            form, spacing = _one_line(document.words[word]) or NO_WORD, _spacing(document, word)
            misc = [*values.get(word, ())]
            misc += [f"{_OWN_LABEL}={_one_line(node.own_label)}"] if node.own_label else []
            token = Token(dict.fromkeys(DEFAULT_FIELDS))
            token.update(id=word - sentence.start + 1, form=form, upos=node.upos, head=node.head)
            token.update(xpos=_one_line(node.xpos) or None, deprel=_one_line(node.deprel))
            token["misc"] = "|".join(misc + spacing) or None
            tokens.append(token)
            text.append(form if "SpaceAfter=No" in spacing else f"{form} ")
        comments |= {
            "sent_id": re.sub(r"[\s/]", "_", f"{document.id}-{number}"),
            "speaker": document.speakers[sentence.start],
            "text": "".join(text),
        }
        parts.append(TokenList(tokens, _metadata(comments)).serialize())
        comments = {}
    return "".join(parts) or TokenList([], _metadata(comments)).serialize()


def _metadata(comments: dict[str, str | None]) -> Metadata:
    return Metadata({key: _one_line(value) or "_" for key, value in comments.items() if value})


def _spacing(document: Document, word: int) -> list[str]:
    """The MISC attributes from which a reader rebuilds the text around a word."""
    chars, last = document.word_chars, word + 1 == len(document.word_chars)
    after = document.text[chars[word].end : None if last else chars[word + 1].start]
    attributes = []
    if after != ("" if last else " "):
        attributes.append(f"SpacesAfter={_escape(after)}" if after else "SpaceAfter=No")
    if word == 0 and chars[0].start:
        attributes.append(f"SpacesBefore={_escape(document.text[: chars[0].start])}")
    return attributes


def _one_line(text: str) -> str:
    return " ".join(text.replace("\0", "_").split())
