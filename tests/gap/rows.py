"""Invented GAP rows, model-labelled."""

import random
from itertools import permutations

HEADER = "ID Text Pronoun Pronoun-offset A A-offset A-coref B B-offset B-coref URL"
COLUMNS = HEADER.split()
PATTERNS = [
    ("{a} met {b} at noon, and {p} sold the piano.", "A"),
    ("When {p} woke, {a} wrote a letter to {b}.", "A"),
    ("{a} called twice. {b} said {p} missed the ferry.", "B"),
    ("The doctor saw {a} and {b}, and then {p} left.", "NEITHER"),
]
NAMES = {"she": ("Mira", "Zoe", "Hana"), "he": ("Otto", "Bruno", "Pavel")}


def row(id, pattern, answer, a, b, pronoun):
    def offset(key):
        return len(pattern[: pattern.index(key)].format(a=a, b=b, p=pronoun))

    text = pattern.format(a=a, b=b, p=pronoun)
    labels = [str(answer == name).upper() for name in "AB"]
    names = [a, offset("{a}"), labels[0], b, offset("{b}"), labels[1]]
    return [str(cell) for cell in (id, text, pronoun, offset("{p}"), *names, "-")]


def vectors(path):
    chance = random.Random(0)
    words = {word.strip(".,").lower() for cells in ROWS for word in cells[1].split()}
    lines = (" ".join([w, *(f"{chance.gauss():.3f}" for _ in range(40))]) for w in sorted(words))
    path.write_text("\n".join(lines))
    return path


def write_rows(path, rows, columns=COLUMNS):
    path.write_text("".join("\t".join(cells) + "\n" for cells in [columns, *rows]))
    return path


ROWS = [
    row(f"{pronoun}-{a}-{b}-{number}", *pattern, a, b, pronoun)
    for pronoun, names in NAMES.items()
    for a, b in permutations(names, 2)
    for number, pattern in enumerate(PATTERNS)
]
