"""The links that English rules out, as traits that a cluster may not mix.

Gender comes only from pronouns, titles and nouns such as "aunt", never from a first name, and
"they" goes with anything.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from coref.document import Document, Span
from coref.linking.clustering import Link, Traits
from coref.scoring.heads import head_word
from coref.text.english.forms import Form, form_of
from coref.text.english.lexicon import FEMALE_NOUNS, MALE_NOUNS, PRONOUNS, word_set
from coref.text.english.phrases import Kind, Phrase
from coref.text.english.quotations import quoted
from coref.text.english.words import is_possessor, is_pronoun, relation, spelling, tag

# The pronouns that go with a name are settled by this many links, if this share of them agree.
LEAST_VOTES, LEAST_SHARE = 3, 0.75

_REFUSES = {
    "he": {"she", "it", "impersonal", "plural"},
    "she": {"he", "it", "impersonal", "plural"},
    "it": {"he", "she", "speaker"},
    "i": {"we"},
    "we": {"he", "she"},
    "male": {"she", "female"},  # but a baby boy may be "it"
    "female": {"he"},
}
_ACTIVITY_ENDINGS = ("ing", "tion", "sion", "ment", "ism")
_PLURAL = re.compile(r"(?:[^sui]s|men|people|children)$")
_NOT_ACTIVITIES = word_set("king darling sibling being thing")
_DOCUMENTS = word_set(
    """agreement article bill book chapter contract document email essay file form law letter
    manuscript memo message note page paper poem report statement story study text"""
)
_SUBJECTS = ("nsubj", "nsubjpass", "csubj", "expl")
_SAYING = word_set("say says said saying")
# The object of one of these may be its subject: "He remains Tom".
_LINKING_VERBS = word_set(
    """is are was were be been being 's 're 'm am become becomes became becoming remain remains
    remained play plays played playing mean means meant"""
)


def traits_of(
    document: Document,
    phrases: Mapping[Span, Phrase],
    links: Iterable[Link],
    apart: Mapping[Span, Sequence[Span]],
) -> dict[Span, Traits]:
    """What grammar says of the analysed word spans. ``links`` are the network's best."""
    traits: dict[Span, Traits] = defaultdict(Traits)
    forms = {span: name_form(document, phrase) for span, phrase in phrases.items()}
    settled = _settled(document, phrases, forms, links)
    in_quotes = quoted(document.text)
    for span, phrase in phrases.items():
        form, family = forms[span], family_of(document, phrase)
        called = (form.title or settled.get(form)) if form else family
        if kind := called if called in _REFUSES else _noun_class(document, phrase):
            traits[span].has.add(kind)
            traits[span].refuses.update(_REFUSES.get(kind, ()))
        if family in ("i", "he", "she") and not in_quotes[document.word_chars[span.start].start]:
            voice = document.speakers[span.start]
            if family == "i":
                traits[span].has |= {"speaker", ("says I", voice)}
            else:
                traits[span].refuses.add(("says I", voice))
    for span, others in apart.items():
        traits[span].has.add(span)
        traits[span].refuses.update(others)
    return dict(traits)


def disjoint_pairs(document: Document, phrases: Mapping[Span, Phrase]) -> dict[Span, list[Span]]:
    """For each span, those that it cannot be: its subject or object, or its owner or owned."""
    apart = defaultdict(list)
    for one, other in _disjoint(document, phrases):
        apart[one].append(other)
        apart[other].append(one)
    return dict(apart)


def one_for_each_head(
    document: Document, cluster: Sequence[Span], scores: Mapping[Span, float]
) -> list[Span]:
    """Without the second readings of a mention, such as "Ada" within "Ada Quill"."""
    best: dict[Span, Span] = {}
    for span in sorted(cluster, key=lambda span: -scores.get(span, 0.0)):
        chars = document.char_span(span)
        best.setdefault(head_word(document, chars) or chars, span)
    return sorted(best.values())


def family_of(document: Document, phrase: Phrase) -> str | None:
    """The subject form of a mention that is one personal pronoun."""
    if len(range(*phrase.words)) == 1 and is_pronoun(document, phrase.head):
        return PRONOUNS[spelling(document, phrase.head)].family
    return None


def name_form(document: Document, phrase: Phrase) -> Form | None:
    """The form of a mention that is one proper name."""
    if phrase.kind is not Kind.NAME or phrase.coordinated:
        return None
    return form_of(document.text[slice(*document.char_span(phrase.core))])


def _settled(
    document: Document,
    phrases: Mapping[Span, Phrase],
    forms: Mapping[Span, Form | None],
    links: Iterable[Link],
) -> dict[Form, str]:
    """The pronoun that the document uses for a name.

    Otherwise one strong wrong link from "he" would shut every "she" out of a heroine's cluster.
    """
    votes: dict[Form, Counter[str]] = defaultdict(Counter)
    nearest: dict[Span, Form | None] = {}
    for anaphor, antecedent, _ in sorted(links):
        form = nearest[anaphor] = forms.get(antecedent) or nearest.get(antecedent)
        family = family_of(document, phrases[anaphor]) if anaphor in phrases else None
        if form and family in ("he", "she", "it"):
            votes[form][family] += 1
    return {
        form: family
        for form, counts in votes.items()
        for family, count in counts.items()
        if count >= max(LEAST_VOTES, LEAST_SHARE * counts.total())
    }


def _noun_class(document: Document, phrase: Phrase) -> str | None:
    head = document.words[phrase.head]
    if phrase.kind is Kind.VERB:  # the tagger also takes rare nouns for verbs, but not by ending
        inflected = head.islower() and head.endswith(("ed", "ing")) and head not in _NOT_ACTIVITIES
        return "impersonal" if inflected else None
    if phrase.kind is not Kind.NOUN or not head.islower() or phrase.coordinated:
        return None
    if head in MALE_NOUNS or head in FEMALE_NOUNS:
        return "male" if head in MALE_NOUNS else "female"
    bare = phrase.head == phrase.words.start and head not in _NOT_ACTIVITIES
    if head in _DOCUMENTS or (bare and head.endswith(_ACTIVITY_ENDINGS)):
        return "impersonal"
    plural = tag(document, phrase.head) == "NNS" and _PLURAL.search(head)
    return "plural" if plural else None


def _disjoint(document: Document, phrases: Mapping[Span, Phrase]) -> Iterator[tuple[Span, Span]]:
    if document.syntax is None:
        return
    heads = document.syntax.heads
    headed: dict[int, list[Span]] = defaultdict(list)
    for span, phrase in phrases.items():
        if phrase.kind in (Kind.PRONOUN, Kind.NAME, Kind.NOUN):
            headed[phrase.head].append(span)
    subjects = {heads[word]: word for word in headed if relation(document, word) == "nsubj"}
    subjects |= _shared_subjects(document, subjects)
    for word, spans in headed.items():
        head = heads[word]
        if is_possessor(document, word) and head > word:
            if document.words[head].istitle() and is_pronoun(document, word):
                continue  # "Your Ladyship" is "you"
            for owner, whole in product(spans, headed.get(head, ())):
                if whole.start <= owner.start and owner.end <= head < whole.end:
                    yield owner, whole
        elif head in subjects and _is_plain_object(document, word, subjects[head]):
            for one, other in product(spans, headed[subjects[head]]):
                if other.end <= head < one.start:
                    yield one, other


def _shared_subjects(document: Document, subjects: Mapping[int, int]) -> dict[int, int]:
    """The subjects of verbs with none of their own: "she came and left", "she tried to go"."""
    assert document.syntax is not None
    heads, shared = document.syntax.heads, dict(subjects)
    roles = {(head, relation(document, word)) for word, head in enumerate(heads)}
    for verb, head in enumerate(heads):
        if head >= verb or head not in shared or any((verb, role) in roles for role in _SUBJECTS):
            continue
        # In "she asked Tom to help her", and "she said to help her", somebody else helps.
        controlled = relation(document, verb) == "xcomp" and verb == head + 2
        controlled = controlled and spelling(document, head + 1) == "to"
        joined = relation(document, verb) == "conj" and tag(document, verb) == tag(document, head)
        if joined or (controlled and spelling(document, head) not in _SAYING):
            shared[verb] = shared[head]
    return shared


def _is_plain_object(document: Document, word: int, subject: int) -> bool:
    """Whether this object would have to be a reflexive to mean its clause's subject."""
    assert document.syntax is not None
    verb = document.syntax.heads[word]
    if relation(document, word) not in ("obj", "dobj", "iobj", "dative"):
        return False
    if spelling(document, verb) in _LINKING_VERBS or not tag(document, verb).startswith("VB"):
        return False
    if not is_pronoun(document, word):
        return is_pronoun(document, subject) and tag(document, word) == "NNP"
    pronoun = PRONOUNS[spelling(document, word)]
    # What follows may show that the pronoun is a possessor, or the next clause's subject.
    before_verb = tag(document, word + 1) in ("VBZ", "VBD", "VBP", "MD")
    owns = spelling(document, word) == "her" and tag(document, word + 1)[:2] in ("NN", "JJ")
    plain = pronoun.person == 3 and pronoun.form in ("object", "plain")
    return plain and word == verb + 1 and not (before_verb or owns)
