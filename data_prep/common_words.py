"""List the words that are seldom names, by which "Budget:" is told from a speaker's label.

python -m data_prep.common_words PROSE.jsonl...
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterable

from coref.formats import read_documents
from coref.text.english.common import COMMON_WORDS

FEWEST_USES = 12
LOWER_TO_CAPITAL = 12
_LOWER = re.compile(r"\b[a-z]{2,}\b")
# Within a sentence, and not part of a longer name such as "Office of Management and Budget".
_CAPITAL = re.compile(r"(?<=[a-z,] )(?<! of )(?<! the )(?<! and )([A-Z][a-z]+)\b(?! [A-Z])")


def common_words(texts: Iterable[str]) -> list[str]:
    lower: Counter[str] = Counter()
    capital: Counter[str] = Counter()
    for text in texts:
        lower.update(_LOWER.findall(text))
        alone = re.sub(r"\b[A-Z]\w+(?: [A-Z]\w+)+", "", text)
        capital.update(word.lower() for word in _CAPITAL.findall(alone))
    least = {word: max(FEWEST_USES, LOWER_TO_CAPITAL * capital[word]) for word in lower}
    return sorted(word for word, uses in lower.items() if uses >= least[word])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prose", nargs="+")
    words = common_words(document.text for document in read_documents(parser.parse_args().prose))
    COMMON_WORDS.write_text("\n".join(words) + "\n", "utf-8")


if __name__ == "__main__":
    main()
