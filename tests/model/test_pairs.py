import numpy as np
import pytest
import torch

from coref.document import Document, Span, Syntax
from coref.model.inputs import traits
from coref.model.inputs.graph import LABEL_CODES, edge_labels, neighbours
from coref.model.network import Network
from coref.model.pairs import pair_codes
from coref.settings.presets import read_config

# Each word with its tag, head and label.
TREES = """Ada NNP 1 compound, Quill NNP 2 nsubj, saw VBD 2 root, him PRP 2 obj;
Ada NNP 7 nsubj, and CC 6 cc, Tom NNP 4 conj, fed VBD 7 root, their PRP$ 9 nmod:poss, cat NN 7 obj;
AQ NNP 11 nsubj, left VBD 11 root"""
SPANS = [(0, 2), (3, 4), (4, 5), (4, 7), (8, 9), (8, 10), (10, 11)]
QUILL, HIM, ADA, BOTH, THEIR, CAT, AQ = range(7)


@pytest.fixture(scope="module")
def codes(tiny_config):
    sentences = [[word.split() for word in line.split(",")] for line in TREES.split(";")]
    _, tags, heads, labels = zip(*(word for words in sentences for word in words), strict=True)
    words = [[word[0] for word in sentence] for sentence in sentences]
    plain = Document.from_words("d", words)
    syntax = Syntax(tuple(map(int, heads)), labels, tags)
    mentions = tuple(map(plain.char_span, SPANS))
    document = Document.from_words("d", words, syntax=syntax, char_mentions=mentions)
    network = Network(read_config(tiny_config).updated({"pair_features": True}, "test").model)
    inputs = network.input_builder(document)(list(network.encoder.segmenter(document)))
    found, _ = network.mentions(inputs, network.encoder(inputs.passages))
    return pair_codes(found, torch.arange(7)[:, None], torch.arange(7).expand(7, 7), True)


@pytest.mark.parametrize(
    ("first", "mentions", "longer"),
    [
        ("on", None, ["the big", "the big old cat", "big old", "big old cat", "old cat"]),
        (
            "On",
            None,
            [
                "On the",
                "On the big old cat",
                "the big",
                "the big old cat",
                "big old",
                "big old cat",
                "old cat",
            ],
        ),
        ("on", (Span(3, 14),), ["the big old"]),
    ],
)
def test_whole_phrases_leave_out_scraps_unless_they_are_given(tiny_config, first, mentions, longer):
    words, tags = [first, "the", "big", "old", "cat", "."], ("IN", "DT", "JJ", "JJ", "NN", ".")
    syntax = Syntax((4,) * 6, ("case", "det", "amod", "amod", "root", "punct"), tags)
    document = Document.from_words("d", [words], syntax=syntax, char_mentions=mentions)
    changes = {"whole_phrases": True, "span_unit": "word", "max_span_width": 6}
    network = Network(read_config(tiny_config).updated(changes, "test").model)
    inputs = network.input_builder(document)(list(network.encoder.segmenter(document)))
    single = [] if mentions else words
    found = [" ".join(words[start:end]) for start, end in inputs.spans.tolist()]
    assert sorted(found) == sorted(single + longer)


def test_a_list_of_names_is_plural(codes):
    assert codes[THEIR, BOTH, 0] % traits.KINDS == traits.PLURAL
    assert codes[THEIR, ADA, 0] % traits.KINDS == traits.NAME
    assert codes[CAT, ADA, 0] // traits.KINDS == traits.SINGULAR


def test_distances_and_ties_come_with_the_anaphor_s_form(codes):
    def slot(anaphor, antecedent, number):
        return divmod(codes[anaphor, antecedent, number].item(), traits.FORMS)

    assert [slot(span, QUILL, 1)[0] for span in (HIM, ADA, AQ)] == [0, 1, 2]
    assert slot(HIM, QUILL, 2) == (1, traits.PLAIN)
    assert slot(THEIR, ADA, 2) == (0, traits.POSSESSIVE)
    assert slot(CAT, THEIR, 2)[0] == 3


def test_first_names_and_initials_match(codes):
    assert [codes[span, QUILL, 3] for span in (HIM, ADA, AQ)] == [0, 3, 4]


def test_an_edge_has_its_dependent_s_label_both_ways():
    codes = edge_labels(neighbours(np.array([1, 1]), 0), ["nsubj:outer", "root"])
    subject, root = (3 * LABEL_CODES[label] for label in ("nsubj", "root"))
    assert codes.tolist() == [subject, subject + 1, 2, root, 1, subject + 2]
