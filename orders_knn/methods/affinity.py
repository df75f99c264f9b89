"""Which restaurants share customers, as pruned sparse matrices: nothing here grows as restaurants squared."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from orders_knn.arrays import starts_of
from orders_knn.log import Log

LONGEST_HISTORY = 300
FEWEST_NEIGHBOURS, MOST_LINKS = 100, 500_000
FEWEST_STEPPING_STONES, MOST_PATHS = 20, 10_000_000
BLOCK_ROWS = 1000
# A restaurant's customers are taken to have made this many visits in proportion to everyone's, besides those seen.
IMAGINED_VISITS = 2.0
# No restaurant is ruled out: this much of its usual chance stays, whatever the lift.
LIFT_FLOOR = 0.2
PEOPLE_TO_QUOTE = 5
EASE_RESTAURANTS, EASE_RIDGE = 500, 2.0


def by_user(log: Log, pair_values: np.ndarray) -> sparse.csr_array:
    """A value of each pair, as a matrix of users by restaurants."""
    starts, restaurants = log.histories[:2]
    return sparse.csr_array((pair_values, restaurants, starts.astype(np.int32)), (len(log.users), len(log.restaurants)))


def strongest(matrix: sparse.csr_array, most: int) -> sparse.csr_array:
    """Keep each row's `most` largest entries. Entries that tie at the edge go in order of column."""
    starts, lengths, kept = matrix.indptr, np.diff(matrix.indptr), np.ones(matrix.nnz, bool)
    for row in np.flatnonzero(lengths > most):
        span = slice(starts[row], starts[row + 1])
        values = matrix.data[span]
        edge = np.partition(values, -most)[-most]
        chosen = values >= edge
        if (surplus := np.count_nonzero(chosen) - most) > 0:
            tied = np.flatnonzero(values == edge)
            chosen[tied[matrix.indices[span][tied].argsort()[-surplus:]]] = False
        kept[span] = chosen
    new_starts = starts_of(lengths.clip(max=most)).astype(starts.dtype)
    return sparse.csr_array((matrix.data[kept], matrix.indices[kept], new_starts), matrix.shape)


def _product(
    left: sparse.csr_array, right: sparse.csr_array, prune: Callable[[sparse.csr_array], sparse.csr_array]
) -> sparse.csr_array:
    """A matrix product, pruned a block of rows at a time so that the whole is never held."""
    blocks = [prune(left[first : first + BLOCK_ROWS] @ right) for first in range(0, left.shape[0], BLOCK_ROWS)]
    return sparse.vstack(blocks, format="csr")


def _scaled(matrix: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    values = matrix.data * np.repeat(factors, np.diff(matrix.indptr))
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def _inverse(values: np.ndarray) -> np.ndarray:
    return 1 / np.maximum(values, 1e-30)


def _log_lift(visits: sparse.csr_array, totals: np.ndarray) -> sparse.csr_array:
    """The log of how much likelier a restaurant is for another's customers than for anyone.

    Each row is measured from the lift of the restaurants left out of it, which share what remains of its total.
    """
    usual = (totals + 0.01) / (totals + 0.01).sum()
    row = np.repeat(np.arange(len(totals)), np.diff(visits.indptr))
    kept_usual = usual[visits.indices]
    rest = (totals - visits.sum(axis=1)).clip(0) / (1 - np.bincount(row, kept_usual, len(totals))).clip(1e-6)
    cushion = IMAGINED_VISITS + LIFT_FLOOR * (totals + IMAGINED_VISITS)
    lift = (visits.data / kept_usual + cushion[row]) / (rest + cushion)[row]
    return sparse.csr_array((np.log(lift), visits.indices, visits.indptr), visits.shape)


def _ease(customers: sparse.csr_array, neighbours: int) -> sparse.csr_array:
    """EASE (Steck 2019) among the busiest restaurants: each regressed on the others, so look-alikes count once."""
    size, busy = customers.shape[0], customers.power(2).sum(axis=1)
    busiest = np.argsort(-busy, kind="stable")[: min(EASE_RESTAURANTS, np.count_nonzero(busy))]
    gram = (customers[busiest] @ customers[busiest].T).toarray()
    precision = np.linalg.inv(gram + EASE_RIDGE * busy[busiest].mean() * np.eye(len(gram)))
    # Ten brings the weights to the scale of the log-lifts. Rounding hides the last bits, which vary with BLAS threads.
    weights = (10 * (np.eye(len(gram)) - precision / precision.diagonal())).round(6)
    rows, columns = np.nonzero(weights)
    coords = busiest[rows].astype(np.int32), busiest[columns].astype(np.int32)
    matrix = sparse.csr_array((weights[rows, columns], coords), (size, size))
    return matrix * strongest(abs(matrix), neighbours).astype(bool)


def affinities(strength: sparse.csr_array) -> dict[str, sparse.csr_array]:
    """Log-lifts between restaurants, through one shared customer and through two in a row; and EASE.

    The second reaches places that have no customer in common yet but draw on the same neighbourhood or taste.
    """
    size = strength.shape[1]
    neighbours = max(FEWEST_NEIGHBOURS, MOST_LINKS // size)
    visits = strongest(strength, LONGEST_HISTORY)
    visits = _scaled(visits, np.sqrt(_inverse(visits.sum(axis=1))))
    customers = visits.T.tocsr()
    totals = (customers @ visits.sum(axis=1) - customers.power(2).sum(axis=1)).clip(0)

    shared = _product(customers, visits, lambda block: strongest(block, neighbours + 1))
    shared = shared - sparse.diags_array(shared.diagonal(), format="csr")
    stones = strongest(shared, max(FEWEST_STEPPING_STONES, MOST_PATHS // (size * neighbours)))
    stones = _scaled(stones, totals * _inverse(stones.sum(axis=1)))
    onward = _product(stones, _scaled(shared, _inverse(totals)), lambda block: strongest(block, neighbours))
    return {
        "shared customers": _log_lift(shared, totals),
        "two steps away": _log_lift(onward, totals),
        "ease": _ease(customers, neighbours),
    }


def well_shared(strength: sparse.csr_array) -> sparse.csr_array:
    """The pairs of restaurants that enough people ordered from for a reason to say so."""
    visits = strongest(strength, LONGEST_HISTORY).astype(bool).astype(np.int32)
    return _product(visits.T.tocsr(), visits, lambda block: block >= PEOPLE_TO_QUOTE)
