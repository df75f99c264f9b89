"""The exact nearest users under Equation 4, without scanning them all.

Take the query's restaurants from the rarest to the busiest. A user first met at one of them has none of those before
it, which already costs their shares. Walk that restaurant's customers outward from the query's share, and stop when
this cost passes the worst distance kept. A 64-bit sketch of each customer's restaurants rules out most without a look
at their orders. Floats only prune, with slack: distances are compared as fractions of integers.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from orders_knn.arrays import frozen, starts_of
from orders_knn.log import Log

SLACK = 1e-9
SKETCH_BITS, UNSHARED_BITS = 64, 24


class Index(NamedTuple):
    """Users' orders, and each restaurant's customers by ascending share, with their sketches."""

    starts: np.ndarray
    restaurants: np.ndarray
    counts: np.ndarray
    totals: np.ndarray
    bits: np.ndarray
    customer_starts: np.ndarray
    customers: np.ndarray
    shares: np.ndarray
    sketches: np.ndarray


class Queries(NamedTuple):
    """The restaurants over which each query measures distance, rarest first, with its orders there and in all.

    A `whole` query has no preferred restaurant and measures over all. Both vectors add up to 1, so that distance is
    twice what the other user falls short by at the query's own restaurants, and only those need listing.
    """

    starts: np.ndarray
    restaurants: np.ndarray
    counts: np.ndarray
    totals: np.ndarray
    whole: np.ndarray


def build_index(log: Log) -> Index:
    starts, restaurants, counts, _ = log.histories
    totals, customers = log.per_user(counts).astype(np.int64), log.per_restaurant()
    rank = np.argsort(-customers, kind="stable").argsort()
    bit = np.where(rank < UNSHARED_BITS, rank, UNSHARED_BITS + rank % (SKETCH_BITS - UNSHARED_BITS))
    bits, sketches = np.left_shift(1, bit), np.zeros(len(totals), np.int64)
    np.bitwise_or.at(sketches, log.pair_user, bits[restaurants])
    shares = counts / totals[log.pair_user]
    order = np.lexsort((shares, restaurants))
    users = log.pair_user[order]
    return frozen(
        Index(starts, restaurants, counts, totals, bits, starts_of(customers), users, shares[order], sketches[users])
    )


def nearest(index: Index, queries: Queries, k: int) -> np.ndarray:
    """Each query's `k` nearest users, nearest first and ties to the lower number; -1 where there are too few."""
    owner = np.repeat(np.arange(len(queries.totals)), np.diff(queries.starts))
    # Many users have the same shares. Side by side, they need one search.
    mixed = np.sin(queries.restaurants + 1.0) * np.sqrt(queries.counts / queries.totals[owner])
    return _search_all(index, frozen(queries), np.bincount(owner, mixed, len(queries.totals)).argsort(), k)


@njit(cache=True, nogil=True)
def _search_all(index: Index, queries: Queries, order: np.ndarray, k: int) -> np.ndarray:
    found = np.full((len(order), k), -1)
    for at, query in enumerate(order):
        if at and _same(queries, query, order[at - 1]):
            for place in range(k):
                found[query, place] = found[order[at - 1], place]
        elif queries.totals[query]:
            start, end = queries.starts[query], queries.starts[query + 1]
            wanted, counts = queries.restaurants[start:end], queries.counts[start:end]
            _search(index, wanted, counts, queries.totals[query], queries.whole[query], found[query])
    return found


@njit
def _same(queries: Queries, a: int, b: int) -> bool:
    starts, restaurants, counts, totals, whole = queries
    if starts[a + 1] - starts[a] != starts[b + 1] - starts[b] or whole[a] != whole[b]:
        return False
    for step in range(starts[a + 1] - starts[a]):
        i, j = starts[a] + step, starts[b] + step
        if restaurants[i] != restaurants[j] or counts[i] * totals[b] != counts[j] * totals[a]:
            return False
    return True


@njit
def _search(index: Index, wanted: np.ndarray, counts: np.ndarray, total: int, whole: bool, found: np.ndarray) -> None:
    starts, restaurants, orders, totals, bits, customer_starts, customers, shares, sketches = index
    size, k = len(wanted), len(found)
    own_shares, own_bits, gaps = np.empty(size), np.empty(size, np.int64), np.empty(k, np.int64)
    for at in range(size):
        own_shares[at], own_bits[at] = counts[at] / total, bits[wanted[at]]

    def consider(user: int, stage: int) -> bool:
        """Keep `user` if near enough, unless an earlier stage had them. Their distance is gap / (both totals)."""
        gap = 0
        for at in range(size):
            low, high = starts[user], starts[user + 1]
            while high - low > 1:
                middle = (low + high) >> 1
                low, high = (middle, high) if restaurants[middle] <= wanted[at] else (low, middle)
            theirs = orders[low] if restaurants[low] == wanted[at] else 0
            if theirs and at < stage:
                return False
            short = counts[at] * totals[user] - theirs * total
            gap += max(short, 0) if whole else abs(short)
        place = k
        while place and (
            found[place - 1] < 0
            or _nearer(gap, totals[user], user, gaps[place - 1], totals[found[place - 1]], found[place - 1])
        ):
            place -= 1
            if place + 1 < k:
                found[place + 1], gaps[place + 1] = found[place], gaps[place]
        if place < k:
            found[place], gaps[place] = user, gap
        return True

    missed, worst = 0.0, np.inf
    for stage in range(size):
        first, end, share = customer_starts[wanted[stage]], customer_starts[wanted[stage] + 1], own_shares[stage]
        up, high = first, end
        while up < high:
            middle = (up + high) >> 1
            up, high = (middle + 1, high) if shares[middle] < share else (up, middle)
        down = up - 1
        while up < end or down >= first:
            above = np.inf if up == end else 0.0 if whole else shares[up] - share
            below = np.inf if down < first else share - shares[down]
            entry, bound = (up, missed + above) if above <= below else (down, missed + below)
            if bound > worst:
                break
            up, down = (up + 1, down) if above <= below else (up, down - 1)
            for later in range(stage + 1, size):
                bound += own_shares[later] * (sketches[entry] & own_bits[later] == 0)
            if bound <= worst and consider(customers[entry], stage) and found[-1] >= 0:
                worst = gaps[-1] / (total * totals[found[-1]]) + SLACK
        missed += share

    # Those with none of the restaurants all tie, so the first k will do.
    if missed <= worst:
        strangers = 0
        for user in range(len(totals)):
            if totals[user] and consider(user, size):
                strangers += 1
                if strangers == k:
                    break


@njit
def _nearer(gap: int, total: int, user: int, other_gap: int, other_total: int, other: int) -> bool:
    distance, other_distance = gap / total, other_gap / other_total
    if distance != other_distance:
        return distance < other_distance
    # The products may wrap around, but their difference is small here, and so comes out right.
    difference = gap * other_total - other_gap * total
    return difference < 0 or (difference == 0 and user < other)
