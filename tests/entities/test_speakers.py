import math
from itertools import product

import numpy as np
import pytest
import torch

from coref.document import Document
from coref.entities.reporting import quotes_in
from coref.entities.scenes import SLOTS
from coref.entities.speakers import NEVER, SpeakerHead, attributed, log_total
from coref.entities.tagging import uses_of
from coref.entities.things import Thing
from coref.result.entity import TYPES
from coref.text.english.quotations import paragraph_breaks
from data_prep.spoken import litbank_quotations
from tests.marked import marked

WIDTH = 4


@pytest.fixture
def head():
    """One that knows only that people take turns, and that an unknown speaker is rare."""
    head = SpeakerHead(WIDTH).eval().requires_grad_(False)
    for weights in head.parameters():
        weights.zero_()
    head.moves.bias[:] = torch.tensor([3.0, 4.0, 0.0, -1.0])
    head.things.weight[:, 0] = -3
    return head


def read(markup, parser, head):
    """Each quotation with its speaker's first mention, and each thing's mentions."""
    result = marked(markup, parser)
    document, uses = result.document, uses_of(result.document, result.probabilities, [])
    numbers = range(len(document.char_clusters))
    things = [Thing([use for use in uses if use.cluster == n], "person") for n in numbers]
    types = np.zeros((len(document.words), len(TYPES)), np.float32)
    types[:, TYPES.index("organization")] = 1
    with torch.inference_mode():
        said = attributed(document, things, torch.zeros(len(types), WIDTH), types, head)
    assert all(0 <= chance <= 1 and (thing is None) == (chance == 0) for _, thing, chance in said)
    texts = {thing: [document.text[slice(*use.chars)] for use in thing.uses] for thing in things}
    return [thing and texts[thing][0] for _, thing, _ in said], list(texts.values())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"We are late," said the old man.', [(True, "man")]),
        ("‘We are late,’ she told Felix, ‘and cold.’", [(True, "she"), (True, "she")]),
        ('Noor turned to Felix and said:\n\n"We are late."', [(True, "Noor")]),
        ('He replied "I cannot do that".', [(True, "He")]),
        ('"Prices rose", according to the bank.', [(True, "bank")]),
        ('"Come in," called her mother\'s voice.', [(True, "mother")]),
        ('"Are we late?" Noor said that they were.', [(True, None)]),
        ('The minister said the plan was "a disaster".', [(False, "minister")]),
        ('She said she had read "Bleak House".', [(False, None)]),
        ('The so-called "experts" left.', [(False, None)]),
    ],
)
def test_tags(parser, text, expected):
    [document] = parser.parse([Document("note", text)])
    quotes = quotes_in(document, paragraph_breaks(text))
    found = [(q.speech, None if q.subject is None else document.words[q.subject]) for q in quotes]
    assert found == expected


def test_a_pronoun_speaks_for_its_thing(parser, head):
    markup = '[Noor|1] met [Felix|2]. "We are late," [he|2] said. They read "Emma".'
    assert read(markup, parser, head)[0] == ["Felix", None]


def test_a_speaker_who_is_mentioned_once_becomes_a_thing(parser, head):
    assert read('"Sales rose," the bank said.', parser, head) == (["the bank"], [["the bank"]])


def test_turns_alternate_by_paragraph_on_both_sides_of_a_tag(parser, head):
    markup = (
        '"Who is it?"\n\n"A friend," said [Noor|1]. "Open up!"\n\n"Why?" asked [Felix|2].\n\n'
        '"It is cold."\n\n"Is it?"'
    )
    assert read(markup, parser, head)[0] == ["Felix", "Noor", "Noor", "Felix", "Noor", "Felix"]


def test_in_a_report_the_last_speaker_goes_on(parser, head):
    words = "The river has risen by a metre since the storm began on Monday"
    markup = f'"{words}," said [Noor|1].\n\n"{words}," said [Felix|2].\n\n"{words}."'
    assert read(markup, parser, head)[0] == ["Noor", "Felix", "Felix"]


def test_i_moves_to_the_speaker_unless_it_is_quoted_again(parser, head):
    markup = "[Noor|1] left. \"[I|1] lost my key, and she said, '[I|1] know,'\" said [Felix|2]."
    assert read(markup, parser, head)[1] == [["Noor", "I"], ["I", "my", "Felix"]]


@pytest.mark.parametrize(("text", "expected"), [("It rained.", []), ('"It rained."', [None])])
def test_nobody_speaks(parser, head, text, expected):
    assert read(text, parser, head) == (expected, [])


def test_the_chain_sums_every_path():
    generator = torch.Generator().manual_seed(0)
    roles, moves = (torch.randn(3, *shape, generator=generator) for shape in ((SLOTS, 2), (4,)))
    roles[:, 3:] = NEVER
    carried = torch.zeros(3, SLOTS, dtype=torch.long)
    carried[1:, 1:3] = torch.tensor([[2, 1], [0, 1]])
    states = [(s, o) for s, o in product(range(3), repeat=2) if s != o or not s]
    total = 0.0
    for path in product(states, repeat=3):
        weight, previous = 1.0, (0, 0)
        for n, (speaker, listener) in enumerate(path):
            spoke, heard = (int(carried[n, slot]) for slot in previous)
            stay, swap = ((speaker, listener) == pair for pair in ((spoke, heard), (heard, spoke)))
            allowed = [stay, swap, listener == spoke and speaker != heard, 1 / SLOTS]
            weight *= float(moves[n].exp() @ torch.tensor(allowed))
            weight *= math.exp(roles[n, speaker, 0] + roles[n, listener, 1])
            previous = speaker, listener
        total += weight
    found = log_total(roles[None], moves[None], carried[None]).sum()
    assert float(found) == pytest.approx(math.log(total), abs=1e-5)


def test_litbank_counts_words_within_sentences(tmp_path):
    (folder := tmp_path / "quotations/tsv").mkdir(parents=True)
    (folder / "book.ann").write_text("QUOTE\tQ1\t1\t0\t2\t1\t“ Go ! Now ”\nATTRIB\tQ1\tNoor-0\n")
    document = Document.from_words("book_0", [["Noor", "rose"], ["“", "Go", "!"], ["Now", "”"]])
    assert litbank_quotations(tmp_path, document) == [((2, 7), "Noor-0")]
