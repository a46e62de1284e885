"""The best one-to-one pairing of two sets, where few pairs are worth anything."""

from collections.abc import Mapping

Pair = tuple[int, int]


def best_pairs(weights: Mapping[Pair, float]) -> list[Pair]:
    """The (row, column) pairs of greatest total weight that share no row and no column.

    Weights are positive; a pair without one is never chosen.
    """
    ranked = sorted(weights, key=weights.__getitem__)
    for side in (0, 1):
        # If no two rows (or columns) want the same partner, each can have its favourite.
        favourites = {pair[side]: pair for pair in ranked}.values()
        if len({pair[1 - side] for pair in favourites}) == len(favourites):
            return list(favourites)

    # Importing these takes longer than scoring a test set.
    from scipy.sparse import csr_matrix, hstack, identity
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    # Every row must be matched, so each gets a spare column. That is worth 1, as 0 is no edge.
    real = csr_matrix(([1.0 + w for w in weights.values()], tuple(zip(*weights, strict=True))))
    graph = hstack([real, identity(real.shape[0], format="csr")], format="csr")
    rows, columns = min_weight_full_bipartite_matching(graph, maximize=True)
    return [pair for pair in zip(rows.tolist(), columns.tolist(), strict=True) if pair in weights]
