from tests import tiny


def test_the_saved_model_has_overfitted_its_corpus(resolver):
    for record in map(tiny.record, tiny.STORIES):
        found = [[[m.start, m.end] for m in c.mentions] for c in resolver(record["text"]).clusters]
        assert found == record["clusters"]
