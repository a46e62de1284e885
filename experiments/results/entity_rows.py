"""The rows of the table of entities."""

_SHARE = "{0[right]:.1f} ({0[baseline]:.1f})"
_ERRORS = "{{0[{0}][link_errors]:.1f}} ({{0[{0}][exact_errors]:.1f}})".format
# A row's title, its target, its measure and its cell.
ENTITIES = (
    (
        "Re-DocRED, F1 on pairs of names (clusters)",
        "90",
        "articles",
        "{0[nouns]:.1f} ({0[nouns_clusters]:.1f})",
    ),
    (
        'Likewise, with adjectives such as "German"',
        "",
        "articles",
        "{0[all]:.1f} ({0[all_clusters]:.1f})",
    ),
    (
        "PDNC, main characters with 90% of their names in one entity (in one cluster)",
        "All",
        "characters",
        "{0[whole]} of {0[characters]} ({0[whole_clusters]})",
    ),
    ("Those who share an entity", "0", "characters", "{0[shared]}"),
    (
        "GUM, types of named people, places and organisations (always person)",
        "90",
        "types",
        "{0[named]:.1f} ({0[named_baseline]:.1f})",
    ),
    ("Types of all mentions", "75", "types", "{0[all]:.1f} ({0[all_baseline]:.1f})"),
    ("Members of 200 model-labelled groups (the nearest two people)", "60", "groups", _SHARE),
    ("Plain plurals in such passages that are given members", "", "groups", "{0[false]:.1f}"),
    (
        "Groups that resolved text names rightly there",
        "90%",
        "groups",
        "{0[right_edits]} of {0[edits]}",
    ),
    ("Members of GUM's 15 groups", "", "groups-gum", _SHARE),
    ("Members of MASC's 225", "", "groups-masc", _SHARE),
    ("Speakers of LitBank's quotations (the nearest person)", "80", "speakers", _SHARE),
    ("Speakers in PDNC's whole novels", "65", "speakers-novels", _SHARE),
    (
        "B³ errors across GUM's documents (exact names)",
        "A third fewer",
        "across",
        _ERRORS("GUM dev, after train"),
    ),
    ("Across ECB+'s", "A third fewer", "across", _ERRORS("ECB+ dev")),
    (
        "Time added on articles, and on a novel",
        "15%",
        "cost",
        "{0[articles]:.0f}%, {0[novel]:.0f}%",
    ),
    ("Their time for five times the text", "Linear", "cost", "{0[growth]:.1f} times"),
)
