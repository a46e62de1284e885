"""A headline or a sentence's start gives a word a capital, so other uses say if it is a name."""

from collections.abc import Iterator, Sequence

from coref.document import Document, Span
from coref.text.english.common import common_words
from coref.text.english.lexicon import word_set
from coref.text.english.words import is_capitalised, opens_sentence, spelling

SHORTEST_HEADLINE = 3  # in capitalised words
_LOWER_IN_HEADLINES = word_set(
    "a an the and but or as at by for from in into of off on over to up with after s"
)


def without_common_words(document: Document, names: Sequence[Span]) -> Iterator[Span]:
    """Less the "Police" of "Police said", and the "Dies" of the headline "Ada Quill Dies"."""
    headlines = {word: line for line in _headlines(document) for word in range(*line)}
    below = {name for name in names if name.start not in headlines}
    lower = set(filter(str.islower, document.words)) & common_words()
    doubted = {
        name
        for name in below
        if name.end - name.start == 1
        and opens_sentence(document, name.start)
        and document.words[name.start].istitle()
        and spelling(document, name.start) in lower
    }
    known = {spelling(document, word) for name in below - doubted for word in range(*name)}
    for name in names:
        if name in doubted:
            if spelling(document, name.start) in known:
                yield name
        elif name in below or not below:
            yield name
        elif kept := _in_headline(document, name, headlines[name.start], known):
            yield kept


def _headlines(document: Document) -> Iterator[Span]:
    """The parser often cuts one into several sentences, so those of one line are taken together."""
    runs: list[Span] = []
    for sentence in document.sentences:
        if document.words[sentence.end - 1] == "." or not all(_capitals(document, sentence)):
            continue
        joint = Span(sentence.start - 1, sentence.start + 1)
        follows = runs and runs[-1].end == sentence.start
        if follows and "\n" not in document.text[slice(*document.char_span(joint))]:
            runs[-1] = Span(runs[-1].start, sentence.end)
        else:
            runs.append(sentence)
    return (run for run in runs if len(_capitals(document, run)) >= SHORTEST_HEADLINE)


def _capitals(document: Document, span: Span) -> list[bool]:
    """For each word that title case would give a capital, whether it has one."""
    words = document.words[slice(*span)]
    return [is_capitalised(w) for w in words if w.isalpha() and w not in _LOWER_IN_HEADLINES]


def _in_headline(document: Document, name: Span, line: Span, known: set[str]) -> Span | None:
    """The part that the text's own names bear out; all of a name that it does not know."""
    words = {word: spelling(document, word) for word in range(*name)}
    firm = [word for word, text in words.items() if text in known or text not in common_words()]
    if firm and all(words[word] in known for word in firm):
        return Span(firm[0], firm[-1] + 1)
    rest = (document.words[word] for word in range(*line) if word not in words)
    fills_line = not any(map(is_capitalised, rest))  # as in a list or a letterhead
    return name if firm or fills_line else None
