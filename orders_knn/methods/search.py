"""The exact nearest users under Equation 4, without scanning them all.

Take the query's restaurants from the rarest to the busiest. A user first met at one of them has none of those before
it, which already costs their shares. Walk that restaurant's customers outward from the query's share, a block at a
time, and stop when this cost passes the worst distance kept. Each customer's other shares lie beside them, rounded to
bytes, so vector instructions rule out most of a block unseen. Rounded shares only prune: distances are compared
as fractions of integers.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import register_jitable

from orders_knn.arrays import frozen, starts_of
from orders_knn.log import Log

SLACK = 1e-9
BLOCK = 128
LEVELS = 240
# The busiest restaurants have a row of the sketch each, and the others share the remaining rows.
SKETCH_ROWS, UNSHARED_ROWS = 96, 32


class Index(NamedTuple):
    """Users' orders, and each restaurant's customers by ascending share.

    `sketch[rows[r], c]` is at least customer c's share at restaurant r, in `LEVELS`.
    The last row holds the share by which the customers are sorted.
    """

    starts: np.ndarray
    restaurants: np.ndarray
    counts: np.ndarray
    totals: np.ndarray
    customer_starts: np.ndarray
    customers: np.ndarray
    customer_totals: np.ndarray
    rows: np.ndarray
    sketch: np.ndarray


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
    rows = np.where(rank < UNSHARED_ROWS, rank, UNSHARED_ROWS + rank % (SKETCH_ROWS - UNSHARED_ROWS))
    levels = -(-counts * LEVELS // totals[log.pair_user])
    by_user = np.zeros((SKETCH_ROWS + 1, len(totals)), np.uint8)
    np.maximum.at(by_user.ravel(), rows[restaurants] * len(totals) + log.pair_user, levels.astype(np.uint8))
    shape = len(customers), LEVELS + 1, len(totals)
    _, levels, users = np.unravel_index(
        np.sort(np.ravel_multi_index((restaurants, levels, log.pair_user), shape)), shape
    )
    sketch = by_user.take(users, axis=1)
    sketch[-1] = levels
    return frozen(
        Index(
            starts,
            restaurants,
            counts,
            totals,
            starts_of(customers),
            users.astype(np.int32),
            totals[users],
            rows,
            sketch,
        )
    )


def nearest(index: Index, queries: Queries, k: int) -> np.ndarray:
    """Each query's `k` nearest users, nearest first and ties to the lower number; -1 where there are too few."""
    owner = np.repeat(np.arange(len(queries.totals)), np.diff(queries.starts))
    # Users with the same shares, side by side, need one search; those with the same restaurants share the cache.
    mixed = np.sqrt(queries.restaurants + 2.0) * (1e6 + np.sqrt(queries.counts / queries.totals[owner]))
    return _search_all(index, frozen(queries), np.bincount(owner, mixed, len(queries.totals)).argsort(), k)


@njit(cache=True, nogil=True)
def _search_all(index: Index, queries: Queries, order: np.ndarray, k: int) -> np.ndarray:
    found = np.full((len(order), k), -1)
    # A block's hopeful entries are marked a byte each, and read back eight to a word.
    marks = np.zeros(BLOCK, np.uint8)
    scratch = np.empty(k, np.int64), np.empty(k, np.int64), np.empty(BLOCK, np.int16), marks, marks.view(np.int64)
    for at, query in enumerate(order):
        if at and _same(queries, query, order[at - 1]):
            for place in range(k):
                found[query, place] = found[order[at - 1], place]
        elif queries.totals[query]:
            start, end = queries.starts[query], queries.starts[query + 1]
            wanted, counts = queries.restaurants[start:end], queries.counts[start:end]
            _search(index, wanted, counts, queries.totals[query], queries.whole[query], found[query], scratch)
    return found


@register_jitable(_nrt=False)
def _same(queries: Queries, a: int, b: int) -> bool:
    starts, restaurants, counts, totals, whole = queries
    if starts[a + 1] - starts[a] != starts[b + 1] - starts[b] or whole[a] != whole[b]:
        return False
    for step in range(starts[a + 1] - starts[a]):
        i, j = starts[a] + step, starts[b] + step
        if restaurants[i] != restaurants[j] or counts[i] * totals[b] != counts[j] * totals[a]:
            return False
    return True


@register_jitable(_nrt=False, error_model="numpy")  # it allocates nothing, so it need not count references
def _search(
    index: Index, wanted: np.ndarray, counts: np.ndarray, total: int, whole: bool, found: np.ndarray, scratch: tuple
) -> None:
    starts, restaurants, orders, totals, customer_starts, customers, customer_totals, rows, sketch = index
    size, k = len(wanted), len(found)
    # A kept user's distance is their gap over the product of both totals.
    gaps, their_totals, bounds, marks, words = scratch

    def orders_of(user: int, restaurant: int) -> int:
        low, high = starts[user], starts[user + 1]
        while high - low > 1:
            middle = (low + high) >> 1
            low, high = (middle, high) if restaurants[middle] <= restaurant else (low, middle)
        return orders[low] if restaurants[low] == restaurant else 0

    def gap_to(entry: int, stage: int) -> int:
        """The gap to one of a restaurant's customers, or -1 if an earlier stage had them."""
        gap, their_total = 0, customer_totals[entry]
        for at in range(size):
            row = SKETCH_ROWS if at == stage else rows[wanted[at]]
            level = np.int64(sketch[row, entry])
            # With no more orders than there are levels, a level gives the count back exactly.
            theirs = level * their_total // LEVELS
            if level and (their_total > LEVELS or UNSHARED_ROWS <= row < SKETCH_ROWS):
                theirs = orders_of(customers[entry], wanted[at])
            if at < stage and theirs:
                return -1
            short = counts[at] * their_total - theirs * total
            gap += max(short, 0) if whole else abs(short)
        return gap

    def keep(user: int, gap: int, their_total: int) -> bool:
        place = k
        while place and (
            found[place - 1] < 0
            or _nearer(gap, their_total, user, gaps[place - 1], their_totals[place - 1], found[place - 1])
        ):
            place -= 1
            if place + 1 < k:
                found[place + 1], gaps[place + 1], their_totals[place + 1] = (
                    found[place],
                    gaps[place],
                    their_totals[place],
                )
        if place < k:
            found[place], gaps[place], their_totals[place] = user, gap, their_total
        return place < k

    missed, worst, grain = 0.0, np.inf, np.inf
    for stage in range(size):
        first, end = customer_starts[wanted[stage]], customer_starts[wanted[stage] + 1]
        own_level, levels = counts[stage] * LEVELS // total, sketch[SKETCH_ROWS]
        up, high = first, end
        while up < high:
            middle = (up + high) >> 1
            up, high = (middle + 1, high) if levels[middle] < own_level else (up, middle)
        down = up
        while up < end or down > first:
            above = np.inf if up == end else 0.0 if whole else max(levels[up] - own_level - 2.0, 0.0)
            below = np.inf if down == first else float(own_level - levels[down - 1])
            if missed + min(above, below) / LEVELS > worst:
                break
            low, high = (up, min(up + BLOCK, end)) if above <= below else (max(down - BLOCK, first), down)
            up, down = max(up, high), min(down, low)
            for at in range(BLOCK):
                bounds[at] = 0
            least = 0
            for later in range(stage, size):
                row = SKETCH_ROWS if later == stage else rows[wanted[later]]
                exact = not whole and (later == stage or row < UNSHARED_ROWS)
                level = counts[later] * LEVELS // total
                least = _add_gaps(bounds, sketch[row, low:high], level, level + 2 if exact else LEVELS)
            limit = int(min(worst - missed, 2.0) * LEVELS)
            if least > limit:
                continue
            for at in range(BLOCK):
                marks[at] = bounds[at] <= np.int16(limit)
            for word in range((high - low + 7) >> 3):
                marked = words[word]
                while marked:
                    at, marked = 8 * word + (trailing_zeros(marked) >> 3), marked & (marked - 1)
                    entry = low + at
                    if entry >= high or bounds[at] > limit:
                        continue
                    # Two distances that differ do so by at least one over the three totals. Closer is a tie.
                    tied = (limit + 1 - bounds[at]) * grain * customer_totals[entry] < LEVELS
                    if tied and customers[entry] > found[-1]:
                        continue
                    gap = gap_to(entry, stage)
                    if gap >= 0 and keep(customers[entry], gap, customer_totals[entry]) and found[-1] >= 0:
                        grain = float(total) * their_totals[-1]
                        worst = gaps[-1] / grain + SLACK
                        limit = int((worst - missed) * LEVELS)
        missed += counts[stage] / total

    # Those with none of the restaurants all tie, so the first to miss the list ends the search.
    for user in range(len(totals) if missed <= worst else 0):
        if totals[user]:
            shared, gap = 0, 0
            for at in range(size):
                shared += orders_of(user, wanted[at])
                gap += counts[at] * totals[user]
            if not shared and not keep(user, gap, totals[user]):
                break


@njit
def _add_gaps(bounds: np.ndarray, levels: np.ndarray, low: int, high: int) -> int:
    """Add to each bound how far its level lies outside `low` to `high`, and return the least bound."""
    narrow = np.int16  # numba widens all arithmetic unless told, and wide lanes are slow
    floor, ceiling, least = narrow(low), narrow(high), narrow(4 * LEVELS)
    for at in range(len(levels)):
        level = narrow(levels[at])
        bounds[at] += max(narrow(floor - level), narrow(level - ceiling), narrow(0))
        least = min(least, bounds[at])
    return int(least)


@njit
def _nearer(gap: int, total: int, user: int, other_gap: int, other_total: int, other: int) -> bool:
    rough = float(gap) * other_total - float(other_gap) * total
    if abs(rough) > 1e18:
        return rough < 0
    # The products may wrap around, but their difference fits, and so comes out right.
    difference = gap * other_total - other_gap * total
    return difference < (user < other)
