"""What known speakers settle: who "I" is, and in a dialogue of two, who "you" is."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

from coref.document import Document, Span
from coref.linking.clustering import Identity, Link
from coref.text.english.lexicon import FIRST_PERSON, SECOND_PERSON
from coref.text.english.words import is_pronoun, spelling

# After "you", these make it a filler or a plural.
NOT_ADDRESSING = {"know", "guys", "all", "both", "two", "people"}
SURE, LIKELY = 1.0, 0.8


@dataclass(frozen=True)
class Role:
    """Being a speaker, or being addressed by one."""

    speaker: str
    speaks: bool

    def excludes(self, other: Identity) -> bool:
        if not isinstance(other, Role) or not self.speaks:
            return False
        return other.speaks == (other.speaker != self.speaker)


def speaker_links(
    document: Document, mentions: Collection[Span]
) -> tuple[list[Link], dict[Span, Identity]]:
    """The links that the turns imply, and the roles that no link may confuse.

    ``mentions`` are the network's kept spans. A pronoun need not be among them, unless the
    mentions were given.
    """
    if not document.turns:
        return [], {}
    roles: dict[Span, Identity] = {}
    selves: dict[str, list[Span]] = defaultdict(list)
    listeners: dict[str, list[Span]] = defaultdict(list)
    for word, speaker in _unquoted(document):
        span, form = Span(word, word + 1), spelling(document, word)
        if document.char_mentions is not None and span not in mentions:
            continue
        if form in FIRST_PERSON and is_pronoun(document, word):
            roles[span] = Role(speaker, speaks=True)
            selves[speaker].append(span)
        elif form in SECOND_PERSON and spelling(document, word + 1) not in NOT_ADDRESSING:
            roles[span] = Role(speaker, speaks=False)
            listeners[speaker].append(span)

    speakers = list(dict.fromkeys(turn.speaker for turn in document.turns))
    names = {_squeezed(speaker): speaker for speaker in speakers if len(speaker) > 1}
    for span in sorted(mentions):
        start, end = document.char_span(span)
        named = names.get(_squeezed(document.text[start:end]))
        if named and document.text[start].isupper() and _is_whole_name(document, span):
            selves[named].append(span)
            roles.setdefault(span, Role(named, speaks=True))

    links = [Link(*pair, SURE) for spans in selves.values() for pair in pairwise(sorted(spans))]
    if len(speakers) == 2:
        for speaker, other in (speakers, speakers[::-1]):
            if addressed := selves[other] or listeners[speaker]:
                links += [Link(you, addressed[0], LIKELY) for you in listeners[speaker]]
    return links, roles


def _squeezed(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _is_whole_name(document: Document, span: Span) -> bool:
    """Unlike "Ana" in "Santa Ana" or "Ana Street", or a span that has punctuation at an end."""
    words, syntax = document.words, document.syntax
    beside = [word for word in (span.start - 1, span.end) if 0 <= word < len(words)]
    if syntax and any(
        syntax.tags[word] == "NNP" and _joined(document, span, word) for word in beside
    ):
        return False
    return words[span.start][0].isalnum() and words[span.end - 1][0].isalnum()


def _joined(document: Document, span: Span, word: int) -> bool:
    return document.speakers[word] == document.speakers[span.start]


def _unquoted(document: Document) -> Iterator[tuple[int, str]]:
    """The words that a speaker says in their own voice, with that speaker."""
    quoted, previous = False, None
    for index, (word, speaker) in enumerate(zip(document.words, document.speakers, strict=True)):
        quoted, previous = quoted and speaker == previous, speaker
        if word in ('"', "“", "”", "``", "''"):
            quoted = not quoted if word == '"' else word in ("“", "``")
        elif speaker is not None and not quoted:
            yield index, speaker
