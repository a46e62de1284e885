import pytest

from coref.entities.names import split_name
from tests.entities.made import described, things

PEOPLE = r"(?:(?:Mrs?\.|Miss|Dr\.) )?(?:(?:Ada|Tom|George|A\.) )?(?:Quill|Hale)(?: Jr\.| Sr\.)?|Ada"


def read(markup, parser, **names):
    return described(*things(markup, parser, **names)[:2])


def test_names_join_across_clusters_and_lone_names_appear(parser):
    found = read(
        "[Ada Quill|1] said [she|1] paints. [Dr. Quill|2] sold [her|2] van in Hull. A. Quill left.",
        parser,
        person=PEOPLE,
        place="Hull",
    )
    assert found == {
        "Ada Quill": ["Ada Quill", "she", "Dr. Quill", "her", "A. Quill"],
        "Hull": ["Hull"],
    }


@pytest.mark.parametrize(
    "pair",
    [
        ("Mr. Hale", "Mrs. Hale"),
        ("Mrs. Hale", "Miss Hale"),
        ("Tom Hale", "George Hale"),
        ("Tom Hale", "Ada Quill"),
        ("Tom Hale Jr.", "Tom Hale Sr."),
    ],
)
def test_two_people_stay_apart_even_in_one_cluster(parser, pair):
    found = read("[{}|1] came early, and [{}|1] came late.".format(*pair), parser, person=PEOPLE)
    assert list(found.values()) == [[name] for name in pair]


def test_a_shared_surname_goes_with_its_cluster_or_else_the_last_bearer(parser):
    text = "[Tom Hale|1] met George Hale. Hale smiled. Later [Hale|1] went home."
    assert read(text, parser, person=PEOPLE) == {
        "Tom Hale": ["Tom Hale", "Hale"],
        "George Hale": ["George Hale", "Hale"],
    }


def test_pronouns_and_not_first_names_keep_a_woman_from_a_mr(parser):
    text = "[Tom Hale|1] said that [she|1] was tired. Mr. Hale agreed."
    assert list(read(text, parser, person=PEOPLE)) == ["Tom Hale", "Mr. Hale"]


@pytest.mark.parametrize("longer", ["South Lune", "Gulf of Lune"])
def test_a_place_is_not_what_is_named_after_it_even_in_one_cluster(parser, longer):
    found = read(f"[{longer}|1] froze, and so did [Lune|1].", parser, place=f"{longer}|Lune")
    assert list(found) == [longer, "Lune"]


def test_a_state_may_go_by_its_short_name(parser):
    text = "[Republic of Lune|1] froze, and [Lune|1] starved."
    assert len(read(text, parser, place="Republic of Lune|Lune")) == 1


def test_a_place_and_a_person_of_one_name_stay_apart(parser):
    text = "George Hale rode out. Hale slept. The inn stands in Hale."
    document, found, _ = things(text, parser, place="(?<=in )Hale", person=PEOPLE)
    assert sorted((thing.type, len(thing.uses)) for thing in found) == [("person", 2), ("place", 1)]
    assert described(document, found)["Hale"] == ["Hale"]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("The Bank of Lune opened. The BL grew.", 1),
        ("The Bank of Lune opened. The B.L. grew.", 1),
        ('Norvik Ltd. (the "Supplier") sells oak. The Supplier pays.', 1),
        ('Norvik, a firm in the north (the "Supplier"), sells oak.', 1),
        ("Norvik, formerly known as Kestrel, sells oak.", 1),
        ("Norvik Music opened. Norvik grew.", 1),
        ("Norvik opened. It later founded Norvik Music.", 2),
        ("Norvik (BL) beat Kestrel (BL).", 3),
        ('Norvik (a "Supplier") and Kestrel (a "Supplier") agree.', 3),
        ("After leaving Norvik, she called Kestrel.", 2),
        ("Norvik (Source: Kestrel) sells oak.", 2),
        ("Norvik, unlike Kestrel, sells oak.", 2),
        ("Norvik (now Kestrel) sells oak.", 1),
        ("Norvik, short for Kestrel, sells oak.", 1),
        ("The Bank of Lune (BL) or Kestrel is a lender.", 1),
        ("Norvik (Kestrel) is a firm.", 1),
        ("Norvik or Kestrel will sell oak.", 2),
        ("We bought from Norvik (Kestrel) in May.", 2),
        ("In 1990, Norvik was renamed Kestrel.", 1),
        ("[Norvik|1] sells oak. [It|1] was formerly known as Kestrel.", 1),
        ("Norvik bought a mill, which was renamed Kestrel.", 2),
        ("Norvik was named after Kestrel.", 2),
        ("We met a firm in Norvik called Kestrel.", 2),
        ("[Norvik Music|1] said [it|1] grew. [Norvik|2] said [it|2] shrank.", 2),
    ],
)
def test_acronyms_defined_terms_and_short_forms(parser, text, count):
    names = r"Bank of Lune|B\.?L\.?|Norvik(?: Ltd\.| Music)?|Supplier|Kestrel"
    assert len(read(text, parser, organization=names)) == count


def test_a_surname_may_come_first(parser):
    assert len(read("Ren Mori wrote. Mori Ren died.", parser, person="Ren Mori|Mori Ren")) == 1


def test_only_a_near_link_makes_a_mrs_of_someone_never_called_she(parser):
    texts = (f"[Ada Hale|1] left. {'Rain fell. ' * n}[Mrs. Hale|1 0.5] wept." for n in (1, 120))
    assert [len(read(text, parser, person=PEOPLE)) for text in texts] == [1, 2]


def test_a_pen_name_is_its_writers(parser):
    text = "[Ada Quill|1] taught. [She|1] wrote under the pen name George Hale."
    assert len(read(text, parser, person=PEOPLE)) == 1


def test_a_given_name_may_be_shortened_where_the_links_agree(parser):
    texts = "[Frederick Hale|1] left. [Fred Hale|1] wept.", "Frederick Hale left. Fred Hale wept."
    assert [len(read(text, parser, person=r"Fred\w* Hale")) for text in texts] == [1, 2]


def test_a_name_has_only_one_of_its_halves_for_short(parser):
    text = "The Norvik Kestrel is fast. The Kestrel sells. The Kestrel won. Norvik grew."
    found = read(text, parser, object="Norvik Kestrel|Norvik|Kestrel")
    assert found == {
        "Norvik Kestrel": ["Norvik Kestrel", "Kestrel", "Kestrel"],
        "Norvik": ["Norvik"],
    }


def test_numbers_tell_names_apart_even_in_one_cluster(parser):
    text = "[Kestrel 11|1] landed, but [Kestrel 13|1] did not. Kestrel ended."
    assert len(read(text, parser, object=r"Kestrel(?: \d+)?")) == 3


def test_a_sure_link_makes_an_alias_and_a_doubtful_one_does_not(parser):
    text = "[Norvik|1] sells oak. [Kestrel|1 {}] is rich."
    counts = [len(read(text.format(p), parser, organization="Norvik|Kestrel")) for p in (0.9, 0.4)]
    assert counts == [1, 2]


def test_the_narrator_is_one_entity(parser):
    text = '[I|1] lost [my|1] hat. "[I|2] like [my|2] hat," she said. Then [I|3] found [my|3] own.'
    _, found, _ = things(text, parser)
    assert sorted(len(thing.uses) for thing in found) == [2, 4]


@pytest.mark.parametrize(
    ("text", "person", "parts", "title"),
    [
        ("British Prime Minister Émile Roy", True, ("emile", "roy"), "minister"),
        ("Mrs. Dr. Roy", True, ("roy",), "mrs"),
        ("Messrs. Roy", True, ("roy",), "messrs"),
        ("Martha King", True, ("martha", "king"), ""),
        ("Omar Sultan Hale", True, ("omar", "sultan", "hale"), ""),
        ("The Norvik Co., Ltd.", False, ("norvik",), ""),
        ("Tom Roy Esquire", True, ("tom", "roy"), ""),
        ("Speaker Roy", True, ("roy",), "speaker"),
        ("Ada St. John", True, ("ada", "st", "john"), ""),
        ("the U.S.", False, ("united", "states"), ""),
        ("Kingdom of Lune", False, ("lune",), ""),
    ],
)
def test_a_name_is_split(text, person, parts, title):
    name = split_name(text, person)
    assert (name.parts, name.title) == (parts, title)
