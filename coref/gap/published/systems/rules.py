"""Two of the baselines in Webster et al., given the two names. Neither ever says NEITHER."""

from collections.abc import Iterable, Iterator

from coref.gap.answers import Answer
from coref.gap.published.parsed import PRONOUN, ParsedRow, RowParser
from coref.gap.rows import GapExample

NAMES = (0, 1)


def nearest(row: ParsedRow) -> int:
    """The name with fewer words between it and the pronoun; in a tie, the earlier."""
    return min(NAMES, key=lambda name: (row.word_distance(name), row.targets[name]))


def parallelism(row: ParsedRow) -> int:
    """The name that shares the pronoun's subject or object role, else the nearer in the tree."""
    role = row.role(PRONOUN)
    sharing = [name for name in NAMES if role != "other" and row.role(name) == role]
    return min(sharing or NAMES, key=lambda n: (row.tree_distance(n), row.word_distance(n)))


RULES = {"nearest": nearest, "parallelism": parallelism}


def rule_answers(rule: str, examples: Iterable[GapExample], parse: RowParser) -> Iterator[Answer]:
    for example in examples:
        name = RULES[rule](parse(example))
        yield Answer(example.id, (name == 0, name == 1))
