"""Results decoded from invented scores.

In ``[Lena|1] met [Mira|2]. [She|3 1=.6 2=.3] left.``, each mention has a number and then its
chances of each antecedent. What they leave over is the chance that it has none. A bare number is
an antecedent that is all but certain.
"""

from coref.document import Document
from coref.linking.clustering import Choices, Link, Links
from coref.linking.decoding import decode
from coref.settings.config import PredictConfig
from tests.marked import unmarked

AS_REACHED = {"name.reach": 1.0}  # a name's probability is the chance that the chain reaches it


def decoded(markup, parser, grammar_rules=True, **fields):
    text, mentions = unmarked(markup)
    marks = {number: (chars, options) for chars, number, options in mentions}
    [document] = parser.parse([Document("note", text, **fields)])
    spans = {number: document.word_span(chars) for number, (chars, _) in marks.items()}
    found = Links(mention_scores=dict.fromkeys(spans.values(), 1.0))
    for number, (_, options) in marks.items():
        pairs = (option.partition("=") for option in options)
        chances = [(spans[other], float(chance or 0.99)) for other, _, chance in pairs]
        chances.sort(key=lambda pair: -pair[1])
        none = 1 - sum(chance for _, chance in chances)
        if chances:
            found.choices[spans[number]] = Choices(none, tuple(chances))
        if chances and chances[0][1] > none:
            found.links.append(Link(spans[number], *chances[0]))
    return decode(document, found, PredictConfig(grammar_rules=grammar_rules))


def scored(markup, parser, threshold=0.7, **options):
    return decoded(markup, parser, **options).resolution(AS_REACHED, threshold)
