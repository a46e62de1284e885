"""Noticing text that is plainly not English."""

import re
import warnings

from coref.document import Document
from coref.errors import CorefWarning, InputError
from coref.text.markup.anchoring import Anchored

_SAMPLE = 20_000  # characters
_ENGLISH = """the of and to that it with for you he she they his her him their them this from not
but are were have has had be been at by on or as we i my our your who which what will would can
there is was in"""
# Common words of the larger Latin-script languages that are rare in English, even in names.
_FOREIGN = """le les des une et est dans que qui pour pas sur avec elle il au du ce ses nous vous
der das und ist nicht ein eine mit sich auf für dem sie zu auch ihr ihre ich wir wurde
el los las una por con para su sus es pero como más ella se lo fue muy y en de la un
che di non della sono gli è nel suo sua ha não uma com os ao foi seu ela em um
het een van niet zijn dat ze voor haar och att det är på som og ikke jeg til har
się nie że jest na w z je ve bir bu için ile yang dan untuk dengan ini itu ja ei oli että hän
și în cu este az egy hogy và của là không"""
_NAME_PARTICLES = re.compile(r"\b(?:(?:de|der|di|du|el|la|le|van) ){1,2}(?=[A-Z])")


def looks_foreign(text: str) -> bool:
    """Whether the text is plainly in another language. A short or doubtful one is not."""
    words = re.findall(r"[^\W\d_]+", _NAME_PARTICLES.sub("", text[:_SAMPLE]))
    letters = "".join(words)
    other_script = sum("\u036f" < char < "\u1e00" or char > "\u1eff" for char in letters)
    if other_script >= 8 and 2 * other_script > len(letters):
        return True
    english_words, foreign_words = set(_ENGLISH.split()), set(_FOREIGN.split())
    english = sum(word.lower() in english_words for word in words)
    foreign = [word for word in words if word in foreign_words]  # lower case: not Los or Van
    if len(set(foreign)) >= 3 and len(foreign) > max(2 * english, 0.1 * len(words)):
        return True
    # A language without a list above: running text with next to no English function words.
    running = [word for word in words if word.islower()]
    return len(set(running)) >= 50 and english < 0.02 * len(running)


def warn_unless_english(document: Document) -> None:
    try:
        anchored = Anchored.read(document)
    except InputError:  # which resolving it reports
        return
    if looks_foreign(anchored.prose.text if anchored else document.text):
        cause = "does not look like English, the only language that the models know"
        warnings.warn(f"document {document.id!r} {cause}", CorefWarning, stacklevel=2)
