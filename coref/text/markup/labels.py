"""Speakers from the labels that open lines: "Ana: ...", "[00:12] Ana: ...", "Ana Quill  0:12"."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from coref.text.english.common import common_words
from coref.text.english.lexicon import word_set
from coref.text.english.titles import RANKS
from coref.text.english.words import PARTICLES
from coref.text.markup.prose import Builder, Prose

_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?:[^\S\n]?[AaPp][Mm]\b)?"
_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?[ T]"
_STAMP = rf"[\[(]?(?:{_DATE})?{_TIME}(?: ?(?:-|–|-->) ?{_TIME})?[\])]?"
_REST_OF_WORD = r"[\w\u0300-\u036f.'’-]{0,30}+"  # with any decomposed accents
_NAME = rf"@?(?P<name>[^\W\d]{_REST_OF_WORD}(?:,? [\w#]{_REST_OF_WORD}){{0,4}}?)"
_ASIDE = r" ?(?:\([^()\n]{1,60}\)|\[[^\[\]\n]{1,60}\])"
_LINE_END = r"[ \t]*+\r?$"
_LABEL = re.compile(
    rf"^[ \t]*+(?:(?:[-*]|>>) ?)?(?:{_STAMP}[ \t:|-]*+)?{_NAME}(?:{_ASIDE})?"
    rf"(?:[ \t-]++{_STAMP}(?::(?!\S)|{_LINE_END})| ?:(?!\S))[ \t]*",
    re.MULTILINE,
)
_LONE_STAMP = re.compile(rf"^[ \t]*+{_STAMP}(?::?{_LINE_END}|(?<=[\])]))", re.MULTILINE)
_UNSAID = re.compile(rf"\s*+(?:{_STAMP}\s*+\Z|\w+://\S++{_LINE_END})", re.MULTILINE)
_TALK = re.compile(r"\b(?:I|[Mm]y|me)\b|\?(?!\w)")
_PARAGRAPH_END = re.compile(r"\S[^\S\n]*+\n[^\S\n]*+\n")

_ROLES = word_set(
    """agent ai all announcer assistant attorney audience bot boy buyer byline caller candidate
    captain chair chairman child client clerk coach counsel court customer dad doctor dr driver
    facilitator father female girl guest host human instructor interviewee interviewer judge
    justice male man manager me miss moderator mom mother mr mrs ms narrator nurse officer
    operator participant patient person president professor reporter researcher respondent seller
    senator speaker student teacher therapist tutor unknown user voice waiter witness woman"""
)
# Everyday words that, as a label, are more often a person than a topic.
_GIVEN_NAMES = word_set(
    "angel brook chase chip cliff dawn don drew jade kit lance rich rod sandy sue violet will"
)
# A label that starts or ends with one of these is never a speaker.
_NEVER = word_set(
    """abstract act action agenda aside attachment attendees author bcc caution cc chapter con cons
    conclusion context danger date day dear debug definition description disclaimer e.g edit email
    error example examples faq fig figure fixme from fwd fyi hello hi hint http https id important
    info input item items keywords location n.b name nb note notes option output p.s part
    participants phone pro problem pros ps re reason reference references reminder result
    scene section sent solution source status step subject summary table tel time tip title tldr
    to todo topic update url usage version warn warning
    monday tuesday wednesday thursday friday saturday sunday today yesterday tomorrow
    january february march july september october november december"""
)
# These tell voices apart, but are no names to put in a pronoun's place.
_NAMELESS = word_set("q question answer all me unknown")


class Label(NamedTuple):
    start: int
    end: int
    name: str
    timed: bool


def find_labels(text: str, any_case: bool = False) -> list[Label]:
    """Whatever has the shape of a label, be it a speaker or a "Note:"."""
    labels = []
    for found in _LABEL.finditer(re.sub("[\xa0\u202f]", " ", text)):
        name, timed = found["name"], bool(re.search(_TIME, found[0]))
        words = name.split()
        capitals = all(not word[0].islower() or word in PARTICLES for word in words)
        handle = text.endswith("@", 0, found.start("name"))
        if capitals or (len(words) == 1 and (any_case or timed or handle or name in _ROLES)):
            labels.append(Label(*found.span(), name, timed))
    return labels


def is_conversation(text: str, labels: Sequence[Label]) -> bool:
    """Whether labels are surely speakers, and not the headwords of a list or a form."""
    names = {label.name for label in labels}
    people = set(filter(_is_personal, names))
    ends = [*(label.start for label in labels[1:]), len(text)]
    turns = [turn for turn in zip(labels, ends, strict=False) if _may_speak(turn[0].name)]
    speakers = [name for name, _ in groupby(label.name for label, _ in turns)]
    timed = all(label.timed for label, _ in turns)
    personal_turns = sum(label.name in people for label in labels)
    if not people or 2 * personal_turns < len(turns) or len(speakers if not timed else turns) < 2:
        return False
    if not timed and not any(_TALK.search(text, label.end, end) for label, end in turns):
        return False
    returning = Counter(name for name in speakers if name in people)
    returns, opens = returning.total() - len(returning), not text[: labels[0].start].strip()
    if returns >= 3 or (opens and 4 * returns >= len(speakers)):
        return True
    labelled = 0
    for label, end in turns:
        first = _PARAGRAPH_END.search(text, label.end, end)
        labelled += (first.end() if first else end) - label.start
    return 2 * labelled >= len(text)


def sure_speakers(labels: Sequence[Label]) -> list[Label]:
    """In a long talk, an everyday word that labels one line is a "Remember:" within a turn."""
    uses = Counter(label.name for label in labels if _may_speak(label.name))
    return [label for label in labels if uses[label.name] > 1 or _is_personal(label.name)]


def nameless(speakers: set[str]) -> list[str]:
    """Those of a conversation's speakers whose labels are not names."""
    asked = not speakers.isdisjoint(("Q", "q"))
    return sorted(s for s in speakers if s.lower() in _NAMELESS or (asked and s.lower() == "a"))


def with_speakers(prose: Prose, labels: Sequence[Label]) -> Prose:
    """The prose without its speakers' labels and times. A turn lasts until a label or a heading."""
    text, builder, done = prose.text, Builder(prose.text), 0
    headings = (span.start for span in prose.covered("heading"))
    following = dict(pairwise(sorted({*(label.start for label in labels), *headings, len(text)})))
    # "Break: [01:44]" and "Agenda Doc: https://..." say nothing.
    heard = {one.name for one in labels if not _UNSAID.match(text, one.end, following[one.start])}
    speakers = [label for label in labels if label.name in heard and _may_speak(label.name)]
    if max(Counter(label.name for label in speakers).values(), default=0) > 2:
        speakers = sure_speakers(speakers)
    for start, end, name, _ in speakers:
        builder.keep(done, start)
        builder.add_break(start)
        said = text[end : following[start]]
        if said.strip():
            first = following[start] - len(said.lstrip())
            builder.mark("turn", first, end + len(said.rstrip()), name)
        done = end
    builder.keep(done, len(text))
    spoken = with_one_name_each(builder.prose().through(prose))
    return spoken.without(stamp.span() for stamp in _LONE_STAMP.finditer(spoken.text))


def with_one_name_each(prose: Prose) -> Prose:
    """Transcripts bring in "Ana Quill" or "ANA QUILL, HOST", and go on with "Ana" or "QUILL"."""
    labels = [mark.label for mark in prose.marked("turn")]
    last = {label: turn for turn, label in enumerate(labels)}
    names: dict[str, str] = {}  # by the label in lower case
    owners: dict[str, list[str]] = {}  # the full names so far that start or end with a word
    for turn, label in enumerate(labels):
        if (key := label.casefold()) in names:
            continue
        name, _, role = label.partition(", ")
        names[key] = name = name if _ROLES.intersection(_words(role)[-1:]) else label
        words = name.casefold().split()
        # Whoever is answered by the short label, or speaks again after it, is someone else.
        if len(full := owners.get(key, [])) == 1 and last[full[0]] < turn - 1:
            names[key] = names[full[0].casefold()]
        elif len(words) > 1 and not any(map(_is_no_name, words)):
            for word in {words[0], words[-1]}:
                owners.setdefault(word, []).append(label)
    marks = (
        mark._replace(label=names[mark.label.casefold()]) if mark.kind == "turn" else mark
        for mark in prose.marks
    )
    return replace(prose, marks=tuple(marks))


def _is_no_name(word: str) -> bool:
    """Such as "Mrs", or the "2" of "Guest 2", which sets its speaker apart from a namesake."""
    word = word.rstrip(".")
    return word in _ROLES or word in RANKS or not word.replace("-", "").isalpha()


def _may_speak(name: str) -> bool:
    words = _words(name)
    return bool(words) and words[0] not in _NEVER and words[-1] not in _NEVER


def _is_personal(name: str) -> bool:
    """Whether a label is a role or a given name, or has a word that is seldom in lower case."""
    words = _words(name)
    if not _may_speak(name) or name.lower() in _NAMELESS:
        return False
    known = words[0] in _GIVEN_NAMES or not _ROLES.isdisjoint((words[0], words[-1]))
    return known or not common_words().issuperset(words)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+(?:\.[^\W\d_]\b)*", name.lower())
