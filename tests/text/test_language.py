import pytest

from coref.document import Document
from coref.errors import CorefWarning
from coref.text.language import looks_foreign, warn_unless_english


@pytest.mark.parametrize(
    "text",
    [
        "Marie a perdu son badge dans le train et elle est rentrée chez elle.",
        "Der Hund ist nicht im Haus, und er hat auch keinen Hunger.",
        "La niña perdió su libro en el parque y no lo encontró.",
        "Мария потеряла свой пропуск.",
        "玛丽丢了她的证件，所以她回家了。",
    ],
)
def test_other_languages_warn(text):
    with pytest.warns(CorefWarning, match="'note' does not look like English"):
        warn_unless_english(Document("note", text))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Rain fell.",
        "12 34 🙂",
        "Émile de la Tour met Ludwig van der Rohe in Los Angeles.",
        "She said “je ne sais pas” and he left the room with her.",
        "Tokyo (東京) is the capital, and it is large.",
        "Flour, sugar, eggs, butter, milk, salt, vanilla, cocoa, cream, almonds",
    ],
)
def test_english_and_doubtful_texts_do_not(text):
    assert not looks_foreign(text)
