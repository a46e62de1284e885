import pytest

from coref.entities.across.evidence import bundled_weights
from data_prep.identities import Labelled, ecb
from experiments.entities.across import aligned, measure
from experiments.entities.across_fit import fit


def labelled(*pairs):
    """A document from ``(name, identity)`` pairs."""
    text, entities = "", []
    for name, _ in pairs:
        span = [len(text), len(text) + len(name)]
        entities.append({"name": name, "type": "place", "aliases": [name], "mentions": [span]})
        text += f"{name}. "
    return Labelled({"id": text, "text": text, "entities": entities}, [i for _, i in pairs])


def test_errors_are_those_of_b_cubed():
    first, second = labelled(("Yucatán", "y"), ("Hull", "h")), labelled(("Yucatan", "y"))
    result = measure([first, second])
    assert (result["exact_errors"], result["link_errors"]) == (20, 0)  # recall is 2/3
    result = measure([second], [first])
    assert (result["entities"], result["exact_errors"]) == (1, pytest.approx(33.33))


def test_predicted_entities_take_the_identity_of_their_mentions():
    gold = labelled(("Hull", "h"), ("York", "y"))
    predicted = {"entities": [{"mentions": [span]} for span in ([5, 10], [0, 4], [4, 5])]}
    assert aligned(predicted, gold) == ["y", "h", None]


def test_fitting_learns_from_identities():
    documents = [
        labelled(("Hull", "h"), (f"{side} Low York", side)) for side in ("East", "West") * 3
    ]
    weights = fit(documents, []).weights
    assert weights["word"] > 0 > weights["overlap"]
    assert weights.keys() <= bundled_weights().weights.keys()


def test_ecb_names_lose_prepositions_and_common_words_are_no_names(tmp_path):
    (tmp_path / "dev.jsonl").write_text(
        '{"id": "a", "text": "Sailor in Hull", "entity_mentions": ['
        '{"span": [0, 6], "type": "HUMAN_PART_PER", "entity": "s"},'
        '{"span": [7, 14], "type": "LOC_GEO", "entity": "h"}]}'
    )
    [(line, identities)] = ecb(tmp_path, "dev")
    found = [(entity["type"], entity["aliases"]) for entity in line["entities"]]
    assert (found, identities) == ([("person", []), ("place", ["Hull"])], ["s", "h"])
