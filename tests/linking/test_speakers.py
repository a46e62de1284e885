from coref.document import Document, Span
from coref.linking.clustering import Link, Links
from coref.linking.decoding import decode
from coref.settings.config import PredictConfig


def clusters(parser, turns, links=(), mentions=()):
    """Decode (speaker, words) turns, given the network's links between word indices."""
    sentences = [words.split() for _, words in turns]
    speakers = [speaker for speaker, words in turns for _ in words.split()]
    [document] = parser.parse([Document.from_words("d", sentences, speakers=speakers)])
    found = Links(
        [Link(Span(i, i + 1), Span(j, j + 1), 0.9) for i, j in links],
        {Span(i, i + 1): 1.0 for i in mentions},
    )
    decoded = decode(document, found, PredictConfig(speaker_rules=True))
    return [[span.start for span in cluster] for cluster in decoded.document.clusters]


def test_each_speaker_has_their_own_i_whatever_the_network_says(parser):
    turns = [("Ana", "I lost my key ."), ("Ben", "I found mine ."), ("Cy", "Ask me .")]
    assert clusters(parser, turns, links=[(5, 2), (10, 7)]) == [[0, 2], [5, 7]]


def test_between_two_speakers_you_is_the_other(parser):
    turns = [("Ana", "I sent it ."), ("Ben", "I never got it , you know . Did you sign ?")]
    assert clusters(parser, turns, links=[(13, 4)]) == [[0, 13]]


def test_a_quoted_i_is_somebody_else(parser):
    turns = [("Ana", 'I heard Tom say " I quit " to me .')]
    assert clusters(parser, turns, links=[(5, 2)]) == [[0, 9], [2, 5]]


def test_a_speakers_name_joins_their_i_but_not_from_inside_another_name(parser):
    turns = [("Ben", "Thanks , Ana ."), ("Ana", "I live in Santa Ana ."), ("Cy", "Oh .")]
    assert clusters(parser, turns, mentions=[2, 8]) == [[2, 4]]
