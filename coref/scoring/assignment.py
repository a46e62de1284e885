"""The best one-to-one pairing of two sets, where few pairs are worth anything."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

Pair = tuple[int, int]


def best_pairs(weights: Mapping[Pair, float]) -> list[Pair]:
    """The (row, column) pairs of greatest total weight that share no row and no column.

    Weights are positive; a pair without one is never chosen. Each connected component is solved
    alone, which keeps a book's matrices small and leaves most with nothing to solve.
    """
    return [pair for component in _components(weights) for pair in _solve(component)]


def _components(weights: Mapping[Pair, float]) -> Iterator[dict[Pair, float]]:
    columns_of, rows_of = defaultdict(list), defaultdict(list)
    for row, column in weights:
        columns_of[row].append(column)
        rows_of[column].append(row)
    for first in list(columns_of):
        if first not in columns_of:
            continue
        component = {}
        waiting = [first]
        while waiting:
            row = waiting.pop()
            for column in columns_of.pop(row, ()):
                component[row, column] = weights[row, column]
                waiting.extend(rows_of.pop(column, ()))
        yield component


def _solve(weights: dict[Pair, float]) -> list[Pair]:
    ranked = sorted(weights, key=weights.__getitem__)
    for side in (0, 1):
        # If no two rows (or columns) want the same partner, each can have its favourite.
        favourites = {pair[side]: pair for pair in ranked}.values()
        if len({pair[1 - side] for pair in favourites}) == len(favourites):
            return list(favourites)

    # Importing these takes longer than scoring a test set.
    import numpy as np
    from scipy.optimize import linear_sum_assignment

    pairs = np.array(list(weights))
    rows, row_places = np.unique(pairs[:, 0], return_inverse=True)
    columns, column_places = np.unique(pairs[:, 1], return_inverse=True)
    matrix = np.zeros((len(rows), len(columns)))
    matrix[row_places, column_places] = list(weights.values())
    best_rows, best_columns = linear_sum_assignment(matrix, maximize=True)
    chosen = zip(rows[best_rows].tolist(), columns[best_columns].tolist(), strict=True)
    return [pair for pair in chosen if pair in weights]
