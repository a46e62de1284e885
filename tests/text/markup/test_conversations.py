from functools import partial

import pytest

from coref import CorefWarning
from coref.text.markup.reading import read_prose


def turns(source, markup="auto"):
    prose = read_prose(source, markup)[1]
    said = (" ".join(prose.text[start:end].split()) for start, end in prose.covered("turn"))
    return [(mark.label, words) for mark, words in zip(prose.marked("turn"), said, strict=True)]


TWO = [("Ana Quill", "I sent it."), ("Ben", "I never got it.")]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "form",
    [
        "{}: {}\n",
        "[00:01:15] {}: {}\n",
        "10:15 AM {}: {}\n\n",
        "{} (00:15): {}\n",
        "{} [00:15]:\n{}\n\n",
        "{}  0:15\n{}\n\n",
        "00:15\n{}: {}\n",
        "12/03/21, 10:15 - {}: {}\n",
        "**{}:** {}\n\n",
        "- **{}**: {}\n",
        "@{}: {}\n",
        "<p><b>{}:</b> {}</p>\n",
        "1\n00:00:01,000 --> 00:00:02,000\n{}: <i>{}</i>\n\n",
    ],
)
def test_labels_give_speakers(form, line_end):
    assert turns("".join(form.format(*turn) for turn in TWO).replace("\n", line_end)) == TWO


def test_a_turn_runs_over_paragraphs_and_ends_at_any_label():
    text = (
        "Subject: The lease\nAna: I sent it.\n\nI did.\nNote: I am no one.\nBen: I see.\nAna: No."
    )
    assert turns(text) == [("Ana", "I sent it. I did."), ("Ben", "I see."), ("Ana", "No.")]


def test_labels_may_have_decomposed_accents_and_no_break_spaces():
    text = "[10:15\u202fAM]\xa0Zoe\u0308\xa0Quill:\xa0I sent it.\n[10:16\u202fAM] Ben: No."
    assert turns(text) == [("Zoe\u0308 Quill", "I sent it."), ("Ben", "No.")]


def test_a_given_name_may_be_an_everyday_word():
    assert turns("Will: I left.\nSue: Why?") == [("Will", "I left."), ("Sue", "Why?")]


def test_a_handle_needs_no_capital():
    assert turns("@aquill: I left.\n@ben-2: Why?") == [("aquill", "I left."), ("ben-2", "Why?")]


@pytest.mark.parametrize("form", ["{}: I see.\n", "00:01.000 --> 00:02.000\n<v {}>I see.\n\n"])
@pytest.mark.parametrize(
    ("labels", "speakers"),
    [
        ("Ana Quill|Ben Roe|Ana|ROE", "Ana Quill|Ben Roe|Ana Quill|Ben Roe"),
        ("ANA QUILL, HOST|Ben|QUILL|BEN", "ANA QUILL|Ben|ANA QUILL|Ben"),
        ("Ana Quill|Ana Roe|Ben|Ana", None),
        ("Ana Quill|Ana|Ben", None),
        ("Ana Quill|Ben|Ana|Ana Quill", None),
        ("Mrs Quill|Ben|Quill", None),
        ("Ana 2|Ben|Ana", None),
        ("Quill, Ana|Ben", None),
    ],
)
def test_a_later_short_label_is_the_one_speaker_whom_it_fits(form, labels, speakers):
    found = turns("".join(map(form.format, labels.split("|"))))
    assert "|".join(speaker for speaker, _ in found) == (speakers or labels)


def test_a_label_that_says_nothing_is_no_speaker():
    talk = "Ana Quill: (00:01)\nI sent it.\nBreak: [00:05]\nBen: I never got it.\nBreak: [00:09]\n"
    assert turns(f"Zoom Link: https://example.org/a\n{talk}") == TWO


def test_one_returning_headword_makes_no_conversation():
    names = ["Oslo", "Lima", "Quito", "Oslo", "Minsk", "Accra"]
    text = "".join(f"{name}: Why go?\n\n{'The town is old. ' * 9}\n\n" for name in names)
    assert read_prose(text, "auto") is None


def test_a_stated_transcript_needs_no_evidence():
    text = "will: Fine.\nNote: Late."
    assert (read_prose(text, "auto"), turns(text, "transcript")) == (None, [("will", "Fine.")])


VTT = """WEBVTT

NOTE I am a comment

first
00:01.000 --> 00:02.000 align:left
<v Ana Quill>I sent

00:02.000 --> 00:03.000
it. [DOOR SLAMS]

00:03.000 --> 00:04.000
<v.loud Ben>I never got <i>it</i>.</v>

00:05.000 --> 00:06.000
I am someone else.
"""


def test_a_voice_lasts_until_its_sentence_ends():
    assert turns(VTT) == TWO
    assert read_prose(VTT, "auto")[1].text.split()[-4:] == ["I", "am", "someone", "else."]


@pytest.mark.parametrize(
    ("cues", "anas"),
    [
        ("Ana: One.|Two.|Ben: Three.", "One. Two."),
        ("<v Ana>One.|Two.|<v Ben>Three.", "One. Two."),
        (">> Ana: One.|Two.|>> Three.|Four.|>> Ben: Five.", "One. Two."),
        ("Ana: One\n- two.|Three.|Ben: Four.", "One - two. Three."),
        ("Zero.|Ana: One.|Two.|Ben: Three.", "One."),
        ("Ana: One.|Two.|Ben: Three.|- Four.", "One."),
        ("Ana: One.|Two.|Ben: Three.|Four.|Ben: Five.", "One."),
        ("Ana: One.|Two.", "One."),
    ],
)
def test_a_voice_lasts_on_only_where_every_change_is_named(cues, anas):
    text = "".join(f"00:01,000 --> 00:02,000\n{cue}\n\n" for cue in cues.split("|"))
    assert turns(text)[0] == ("Ana", anas)


def test_rolling_captions_are_read_once():
    cues = ["I<00:01.500> sent", "I sent\nthe<00:02.500> lease", "the lease"]
    text = "WEBVTT\n\n" + "".join(f"00:01.000 --> 00:02.000\n{cue}\n\n" for cue in cues)
    assert read_prose(text, "auto")[1].text.split() == ["I", "sent", "the", "lease"]


HEAD = 'From: "Quill, Ana" <ana@example.org>\nTo: ben@example.org\nSubject: Re: I\n'
WROTE = "On Mon, 3 Jan 2022 at 10:15 AM, Ben <ben@example.org>"
HTML = f"<p>I sent it.</p><div>{WROTE.replace('<', '&lt;')} wrote:</div><blockquote>I never got it."
PARTS = """Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/plain
Content-Disposition: attachment

I am a file.
--b
Content-Type: text/plain; charset=utf-8
Content-Transfer-Encoding: quoted-printable

I se=
nt=C2=A0it.

{} wrote:
> I never got it.
--b--
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "rest",
    [
        f"\nI sent it.\n\n{WROTE} wrote:\n> I never\n> got it.\n",
        f"\nI sent it.\n\n{WROTE}\nwrote:\n\n> I never got it.\n",
        f"\nI sent it.\n> {WROTE} wrote:\n>\n> I never got it.\n",
        "\nI sent it.\n-----Original Message-----\nFrom: Ben\nSent: Monday\n\nI never got it.\n",
        f"Content-Type: text/html\n\n{HTML}",
        PARTS.format(WROTE),
    ],
    ids=range(6),
)
def test_mail_gives_its_sender_and_those_it_quotes(rest, line_end):
    assert turns((HEAD + rest).replace("\n", line_end)) == TWO


def test_replies_between_quotations_are_the_senders():
    body = f"\n{WROTE} wrote:\n> On 2 Jan 2022, ana@example.org wrote:\n>> I will.\n> Do.\nI did."
    assert turns(HEAD + body) == [("Ana Quill", "I will."), ("Ben", "Do."), ("Ana Quill", "I did.")]


def test_a_body_in_base64_gives_way_to_its_alternative():
    plain = "Content-Type: text/plain\nContent-Transfer-Encoding: base64\n\nSGku"
    parts = f"--b\n{plain}\n--b\nContent-Type: text/html\n\n{HTML}\n--b--\n"
    assert turns(f"{HEAD}Content-Type: multipart/alternative; boundary=b\n\n{parts}") == TWO


def test_an_encoded_body_is_left_with_a_warning(resolver):
    text = HEAD + "Content-Transfer-Encoding: base64\n\nSSBzZW50IGl0Lg==\n"
    with pytest.warns(CorefWarning, match="decode it first"):
        assert resolver(text).resolved_text() == text


@pytest.fixture
def unlinked(resolver):
    """Speakers need no link, and the tiny model's links in new text differ by processor."""
    return partial(resolver, min_probability=1.0)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Myles: I took it.\nRich: I agree.", "Myles: Myles took it.\nRich: Rich agrees."),
        ("Ana: I left.\nBen: Did you sign?", "Ana: Ana left.\nBen: Did Ana sign?"),
        ("Ana: I wanna hear it.\nBen: I ran.", "Ana: I wanna hear it.\nBen: Ben ran."),
        ("Q: Can I go?\nA: I left.\nAna: I ran.", "Q: Can I go?\nA: I left.\nAna: Ana ran."),
        ("Ana: I ran.\nNote: I hid.\nBen: No.", "Ana: Ana ran.\nNote: I hid.\nBen: No."),
    ],
)
def test_only_named_speakers_are_pasted(unlinked, text, expected):
    assert unlinked(text, markup="transcript").resolved_text() == expected


def test_an_address_keeps_its_spelling_at_the_start_of_a_sentence(unlinked):
    head = "From: ana@example.org\nSubject: Keys\n\n"
    assert unlinked(head + "I left.").resolved_text() == head + "ana@example.org left."


def test_a_passage_lists_the_speaker_whom_a_question_asks(unlinked):
    (chunk,) = unlinked("Ana: Why are you late?\nBen: No idea.").chunks()
    assert (chunk.text, chunk.entities) == ("Ana: Why is Ben late?\nBen: No idea.", ["Ben"])


def test_given_speakers_come_first(resolver):
    result = resolver("Ana: I left.\nBen: I ran.", speakers=[(0, 24, "Mira")])
    assert result.document.turns == ((0, 24, "Mira"),)
