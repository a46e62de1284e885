"""The ranker's products, once its weights are fixed."""

import torch

from coref.model.products import Products


def both(use):
    plain, fixed = Products(), Products()
    fixed.int8 = True
    with torch.no_grad():
        return use(plain), use(fixed)


def test_looking_features_up_gives_the_product_with_their_vectors():
    torch.manual_seed(0)
    shared, own, weight = torch.nn.Embedding(7, 4), torch.nn.Embedding(3, 4), torch.randn(5, 12)
    tables = own, shared, shared
    coded = [(table, torch.randint(table.num_embeddings, [6, 2])) for table in tables]
    plain, fixed = both(
        lambda p: p.of_features("f", p.features(coded, torch.nn.Identity()), weight)
    )
    torch.testing.assert_close(fixed, plain)


def test_a_single_output_is_exact_and_blind_to_the_other_rows():
    torch.manual_seed(0)
    layer, rows = torch.nn.Linear(256, 1), torch.randn(300, 256)
    plain, fixed = both(lambda products: products(layer, rows))
    torch.testing.assert_close(fixed, plain)
    assert torch.equal(both(lambda products: products(layer, rows[7:8]))[1], fixed[7:8])
