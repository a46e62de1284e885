"""The prose and speakers of WebVTT and SRT subtitles. A sentence may run over several cues."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import pairwise
from typing import NamedTuple

from coref.text.markup.labels import find_labels, sure_speakers, with_one_name_each
from coref.text.markup.prose import Builder, Prose

_TIMING = r"[ \t]*+[\d:]++[.,]\d+[ \t]*-->[ \t]*[\d:]++[.,]\d+"
_START = re.compile(rf"\ufeff?\s*+(?:(WEBVTT)\b|\d++[ \t]*\r?\n{_TIMING}|{_TIMING}[ \t]*\r?\n)")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_NOT_SPEECH = re.compile(
    r"<v(?:\.[^\s<>]*)?\s+(?P<voice>[^<>]+)>|</?[A-Za-z\d][^<>]*>|\{\\[^{}]*\}"
    r"|\[[^\[\]]*\](?!:)|[♪♫]|(?P<entity>&#?\w{1,32};)"
)
_WORD_TIME = re.compile(r"<\d[\d:.]+>")
_NEW_VOICE = re.compile(r"\s*(?:>>+|[-–](?!-))\s*")
_SENTENCE_END = re.compile(r"""[.!?]["'”’)]*+\s*+$""")


class _Line(NamedTuple):
    start: int
    end: int
    speaker: str | None  # if this line names one
    sign: str  # the dash or ">>" of a new voice that it does not name
    fresh: bool  # it is the first in a cue, and the last cue ended a sentence


def is_subtitles(source: str) -> bool:
    return bool(_START.match(source))


def subtitle_prose(source: str) -> Prose:
    builder = Builder(source)
    builder.mark("rendered", 0, len(source))
    voices: dict[int, str] = {}  # by where their lines start in the source
    cues = set()
    # Captions that are timed word by word roll: each cue repeats the line before.
    rolling, previous = bool(_WORD_TIME.search(source)), ""
    for cue_start, start, end in _lines(source):
        place = start if cue_start is None else cue_start
        builder.put(place, place, "\n")
        if cue_start is not None:
            cues.add(place)
        words = _NOT_SPEECH.sub("", source[start:end]).strip()
        if rolling and words == previous:
            continue
        previous = words
        for found in _NOT_SPEECH.finditer(source, start, end):
            builder.keep(start, found.start())
            start = found.end()
            if found["entity"]:
                builder.put(*found.span(), unescape(found[0]))
            elif found["voice"]:
                place = found.start()
                builder.put(place, place, "\n")
                voices[place] = " ".join(unescape(found["voice"]).split())
        builder.keep(start, end)
    if source.lstrip("\ufeff \r\n").startswith("WEBVTT"):
        builder.mark("html", 0, len(source))
    return with_one_name_each(_with_turns(builder.prose(), voices, cues, "</v>" in source))


def _lines(source: str) -> Iterator[tuple[int | None, int, int]]:
    """Each line of a cue's text and, with the first, where that cue starts."""
    block, cue_start, in_cue = 0, None, False
    for line in _LINE.finditer(source):
        if re.match(_TIMING, line[1]):
            cue_start, in_cue = line.start() if in_cue else block, True
        elif not line[1].strip():
            in_cue = in_cue and cue_start is not None and bool(line[1])
            block = line.end()
        elif in_cue:
            yield cue_start, *line.span(1)
            cue_start = None


def _with_turns(lines: Prose, voices: dict[int, str], cues: set[int], closed: bool) -> Prose:
    """``closed`` says that voices have end tags, so that none outlasts its cue's sentence."""
    builder = Builder(lines.text)
    found = list(_spoken(lines, voices, cues))
    lasting = not closed and _names_every_change(found)
    said: list[tuple[str | None, int, int]] = []
    speaker, done = None, 0
    for line in found:
        if line.speaker or line.sign or (line.fresh and not lasting):
            speaker = line.speaker
        if line.start < line.end:
            line_break = lines.text.index("\n", done)
            builder.keep(line_break, line_break + 1)
            builder.keep(line.start, line.end)
            said.append((speaker, line.start, line.end))
            done = line.end
    builder.mark_turns(said)
    return builder.prose().through(lines)


def _spoken(lines: Prose, voices: dict[int, str], cues: set[int]) -> Iterator[_Line]:
    text, ended = lines.text, False
    labels = {label.start: label for label in sure_speakers(find_labels(text))}
    for line in re.finditer(r"\n[^\S\n]*+([^\n]*)", text):
        place, (start, end) = int(lines.starts[line.start()]), line.span(1)
        speaker, sign = voices.get(place), ""
        if label := labels.get(line.start() + 1):
            speaker, start = label.name, label.end
        elif dash := _NEW_VOICE.match(text, start, end):
            # In mid-sentence, a dash may open a line only because the line was wrapped there.
            wrapped = not ended and ">" not in dash[0] and text[dash.end() : end][:1].islower()
            if not wrapped:
                sign, start = "" if speaker else dash[0].strip(), dash.end()
        yield _Line(start, end, speaker, sign, ended and place in cues)
        ended = bool(_SENTENCE_END.search(text, start, end)) or (ended and start >= end)


def _names_every_change(lines: list[_Line]) -> bool:
    """As an interview's captions do: from the first words on, and only when the voice changes.

    A film's name a speaker only now and then, and part other voices with a dash or not at all.
    """
    first = next((line for line in lines if line.speaker or line.start < line.end), None)
    if not first or not first.speaker or any(line.sign.strip(">") for line in lines):
        return False
    changes = [line.speaker for line in lines if line.speaker or line.sign]
    named = len(set(changes) - {None})
    return named > 1 and not any(one and one == other for one, other in pairwise(changes))
