"""The nearest-neighbour method of Sánchez, Domínguez-Soberanes, Arreola and Graff (2023)."""

from dataclasses import dataclass

import numpy as np

from orders_knn.arrays import starts_of
from orders_knn.errors import OrdersError
from orders_knn.kernel import Histories, Signals
from orders_knn.log import Log
from orders_knn.methods.base import Method, plain_table
from orders_knn.methods.search import Queries, build_index, nearest


def normalise(histories: Histories) -> np.ndarray:
    """Equation 3: each entry's share of its user's orders."""
    totals = np.diff(starts_of(histories.counts)[histories.starts])
    return histories.counts / np.repeat(totals, np.diff(histories.starts))


def preferred(histories: Histories, pmin: float) -> np.ndarray:
    """Section 4.2: the entries whose share is strictly above `pmin`."""
    return normalise(histories) > pmin


def distance(x: np.ndarray, other: np.ndarray, pmin: float) -> float:
    """Equation 4: the mean gap between two normalised vectors at x's preferred restaurants, or at all if it has none.

    `search` finds the nearest users under this distance without computing it for every one.

    >>> round(distance(np.array([0.19, 0.01, 0.8, 0]), np.array([0.03, 0.03, 0.91, 0.03]), pmin=0.1), 3)
    0.135
    """
    gaps, mask = np.abs(x - other), x > pmin
    return float(gaps[mask].mean() if mask.any() else gaps.mean())


def check_pmin(pmin: float) -> None:
    if not 0 <= pmin < 1:
        raise OrdersError(f"pmin is {pmin}. Give a share of orders from 0 up to 1, such as 0.1.")


@dataclass(frozen=True)
class KnnConfig:
    """`k` neighbours, whose preferred restaurants are those above the share `pmin`.

    The paper's tables leave out all that the user has ordered from, which is the mode `discover`. In the other modes
    the user's own preferred restaurants lead, with k extra votes. `skip_preferred` leaves them out instead, which in
    the mode `any` is Algorithm 1 to the letter.
    """

    k: int = 5
    pmin: float = 0.1
    skip_preferred: bool = False

    def __post_init__(self) -> None:
        check_pmin(self.pmin)
        if self.k < 1:
            raise OrdersError(f"k is {self.k}. Ask for at least 1 neighbour.")

    def fit(self, window: Log, log: Log) -> "Knn":
        return Knn(self, window, log)


class Knn(Method):
    """Algorithm 1. A restaurant's score is its support: how many of the neighbours prefer it."""

    reason = "A favourite of the customers whose orders are most like yours"

    def __init__(self, config: KnnConfig, window: Log, log: Log) -> None:
        self.config, self.histories, self.index = config, window.histories, build_index(window)
        liked = preferred(self.histories, config.pmin)
        starts, restaurants = starts_of(liked)[self.histories.starts], self.histories.restaurants[liked]
        self.table = plain_table(starts, restaurants, np.ones(len(restaurants)), np.zeros(len(log.restaurants)))
        self._own = np.zeros(len(log.first))
        self._own_vote = -np.inf if config.skip_preferred else float(config.k)
        pairs = [part.pair_user * len(log.restaurants) + part.histories.restaurants for part in (log, window)]
        self._own[np.searchsorted(pairs[0], pairs[1][liked])] = self._own_vote

    def neighbours(self, histories: Histories, users: np.ndarray) -> np.ndarray:
        """Steps 2 to 4: the k nearest users to each history, other than its own user; -1 where there are too few."""
        owner = np.repeat(np.arange(len(users)), np.diff(histories.starts))
        liked = preferred(histories, self.config.pmin)
        whole = np.bincount(owner, liked, len(users)) == 0
        entries = np.flatnonzero(liked | whole[owner])
        restaurants, customer_starts = histories.restaurants[entries], self.index.customer_starts
        entries = entries[np.lexsort((customer_starts[restaurants + 1] - customer_starts[restaurants], owner[entries]))]
        queries = Queries(
            starts=np.searchsorted(owner[entries], np.arange(len(users) + 1)),
            restaurants=histories.restaurants[entries],
            counts=histories.counts[entries],
            totals=np.diff(starts_of(histories.counts)[histories.starts]),
            whole=whole,
        )
        k = min(int(self.config.k), len(self.index.totals))
        found = nearest(self.index, queries, k + 1)
        past_self = np.logical_or.accumulate(found == users[:, None], axis=1)[:, :k]
        return np.where(past_self, found[:, 1:], found[:, :k])

    def signals(self, first: int, end: int) -> Signals:
        starts, *entries = self.histories
        span = slice(starts[first], starts[end])
        histories = Histories(starts[first : end + 1] - starts[first], *(values[span] for values in entries))
        return _votes(self.neighbours(histories, np.arange(first, end)), self._own)

    def signals_for(self, history: Histories, user: int) -> Signals:
        own = np.where(preferred(history, self.config.pmin), self._own_vote, 0.0)
        return _votes(self.neighbours(history, np.array([user])), own)


def _votes(neighbours: np.ndarray, own: np.ndarray) -> Signals:
    """Step 5: each neighbour's preferred restaurants get one vote."""
    found = neighbours >= 0
    return Signals(starts_of(found.sum(axis=1)), neighbours[found].astype(np.int32), np.ones(found.sum()), own)
