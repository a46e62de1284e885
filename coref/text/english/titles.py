"""The words that stand before a person's name, and what each of them tells."""

from coref.text.english.lexicon import word_set

# Two people whose titles lie in different groups are two people.
_TITLE_GROUPS = {
    "man": "mr mister sir lord monsieur herr signor senor uncle king prince duke count baron earl "
    "emperor tsar czar father brother master messrs mistah",
    "wife": "mrs missus madame madam mme lady dame frau signora senora duchess countess baroness "
    "missis mis miz",
    "miss": "miss mademoiselle mlle fraulein signorina senorita",
    "woman": "ms aunt queen princess empress mother sister",
    "": "dr doctor prof professor president vice senator sen rep representative governor gov mayor "
    "midshipman ensign corporal private commodore brigadier marshal viscount sultan "
    "judge justice general gen colonel col captain capt major lieutenant lt sergeant sgt admiral "
    "commander inspector detective officer rev reverend bishop archbishop cardinal pope rabbi "
    "commissioner premier director congressman congresswoman councillor alderman sheriff deputy "
    "constable superintendent principal sheikh imam pastor deacon abbot doge "
    "speaker saint st "
    "minister prime secretary chancellor ambassador chairman coach marquis cousin old young",
}
TITLES = {title: group for group, titles in _TITLE_GROUPS.items() for title in titles.split()}
# The titles that say which pronoun their bearer takes.
HE_TITLES = word_set("mr mister sir lord monsieur uncle")
SHE_TITLES = word_set("mrs ms miss lady madame madam mme mademoiselle dame aunt")
# These are nobody's first name, and a full name can do without them.
OFFICES = word_set(
    """admiral agent ambassador archbishop capt captain cardinal ceo chairman chairwoman
    chancellor chef chief coach col colonel commander commissioner congressman congresswoman
    constable corporal councillor deputy detective director doctor dr gen general gov governor
    inspector judge justice lieutenant lt mayor minister nurse officer pastor premier
    president prime principal private prof professor rabbi rep representative rev reverend
    secretary sen senator sergeant sgt sheriff speaker vice"""
)
# Every word that is no part of the name itself.
RANKS = OFFICES.union(
    TITLES,
    word_set(
        """dean don elder grandfather grandma grandmother grandpa little marchioness marquess
        squire viscountess widow"""
    ),
)
