"""From scores to lists: the one place that filters, keeps to an area, breaks ties, fills and picks a reason.

This is plain Python that numba can compile (see `compiled`), so one answer needs no compiler and a million are quick.
Only candidates are scored: what a user's signals reach, then as much of the fill order as can still make the list.
"""

import math
from typing import NamedTuple

import numpy as np

DISCOVER, REORDER, ANY = range(3)
POPULAR, ONCE_POPULAR, ORDERED, REGULAR, CHOSEN, NEW, NEW_CUISINE, ALSO_ORDER, BASED_ON = range(9)

REGULAR_ORDERS = 3
REACH_KM, BORDER_KM = 20.0, 5.0
MOST_ANCHORS = 16
LEAST_AREA_WEIGHT = 1 / 3
SHORTEST_LIST_WITH_NEWCOMER = 5
LEAST_LIFT = 1.02


class Histories(NamedTuple):
    """User u's restaurants are `restaurants[starts[u]:starts[u + 1]]`, ascending. `recent` is decayed `counts`."""

    starts: np.ndarray
    restaurants: np.ndarray
    counts: np.ndarray
    recent: np.ndarray


class Signals(NamedTuple):
    """What a method knows of each user: weighted rows of its `Table`, and a score for each entry of `Histories`."""

    starts: np.ndarray
    rows: np.ndarray
    weights: np.ndarray
    own: np.ndarray


class Table(NamedTuple):
    """A sparse matrix from a method's rows (restaurants, neighbours or factors) to restaurants.

    `neutral` is a row's weight for a restaurant that it says nothing about; `vouched` marks the entries that enough
    people stand behind to be quoted. `prior` scores the restaurants that no signal reaches.
    """

    starts: np.ndarray
    restaurants: np.ndarray
    weights: np.ndarray
    neutral: np.ndarray
    vouched: np.ndarray
    prior: np.ndarray


class Catalogue(NamedTuple):
    """Facts by restaurant. An unknown `city` is -1, and an unknown `position` (x, y, z in km) is NaN.

    `vigour` multiplies scores. `newcomers` holds the restaurants with no orders, cuisine by cuisine.
    """

    closed: np.ndarray
    vigour: np.ndarray
    new: np.ndarray
    popularity: np.ndarray
    city: np.ndarray
    position: np.ndarray
    cuisine_starts: np.ndarray
    cuisines: np.ndarray
    cuisine_rarity: np.ndarray
    newcomer_starts: np.ndarray
    newcomers: np.ndarray


class Rules(NamedTuple):
    """How to read a method's scores, and how to fill its lists.

    With `chances`, a sum of signals is a log-lift on the prior and `own` holds log-odds against trying somewhere
    new; scores come out as chances. Without, the sum and `own` add up, and are a choice if above `floor`.
    `order` lists restaurants as they fill a list, and `place` is its inverse.
    """

    chances: bool
    floor: float
    fill: bool
    order: np.ndarray
    place: np.ndarray


def outranks(score: float, key: int, other_score: float, other_key: int) -> bool:
    return score > other_score or (score == other_score and key < other_key)


def insert(scores: np.ndarray, keys: np.ndarray, length: int, score: float, key: int) -> int:
    """Put an entry in its place in a sorted list, dropping the last if it is full. Returns the new length."""
    at = min(length, len(scores) - 1)
    while at > 0 and outranks(score, key, scores[at - 1], keys[at - 1]):
        scores[at], keys[at] = scores[at - 1], keys[at - 1]
        at -= 1
    scores[at], keys[at] = score, key
    return min(length + 1, len(scores))


def locate(values: np.ndarray, start: int, end: int, value: int) -> int:
    """The position of `value` in the ascending `values[start:end]`, or -1."""
    while end - start > 1:
        middle = (start + end) >> 1
        start, end = (middle, end) if values[middle] <= value else (start, middle)
    return start if start < end and values[start] == value else -1


def near(city: np.ndarray, position: np.ndarray, a: int, b: int) -> bool:
    """Whether two restaurants share an area, as far as is known: within reach in one city, or just across a border."""
    squared = 0.0
    for axis in range(3):
        squared += (position[a, axis] - position[b, axis]) ** 2
    if city[a] != city[b] and city[a] >= 0 and city[b] >= 0:
        return squared <= BORDER_KM**2
    return not squared > REACH_KM**2


def in_area(city: np.ndarray, position: np.ndarray, anchors: np.ndarray, restaurant: int) -> bool:
    for anchor in anchors:
        if near(city, position, anchor, restaurant):
            return True
    return len(anchors) == 0


def area_anchors(city: np.ndarray, position: np.ndarray, history: np.ndarray, recent: np.ndarray) -> np.ndarray:
    """The restaurants that mark out where a user orders. One order on a trip does not add its city."""
    weights, anchors, length = np.empty(MOST_ANCHORS), np.empty(MOST_ANCHORS, np.int64), 0
    for at, restaurant in enumerate(history):
        placed = city[restaurant] >= 0 or not math.isnan(position[restaurant, 0])
        if placed and (length < MOST_ANCHORS or recent[at] > weights[-1]):
            length = insert(weights, anchors, length, recent[at], int(restaurant))
    around, most = np.zeros(length), 0.0
    for a in range(length):
        for b in range(length):
            around[a] += weights[b] * near(city, position, anchors[a], anchors[b])
        most = max(most, around[a])
    kept = 0
    for a in range(length):
        anchors[kept] = anchors[a]
        kept += int(around[a] >= most * LEAST_AREA_WEIGHT)
    return anchors[:kept]


def best_newcomer(
    catalogue: Catalogue, allowed: np.ndarray, anchors: np.ndarray, history: np.ndarray, recent: np.ndarray
) -> tuple[int, int]:
    """A restaurant with no orders yet, in the user's area, and the best-liked cuisine that found one; or -1 twice."""
    liking, turn = np.zeros(len(catalogue.cuisine_rarity)), 0
    for at, restaurant in enumerate(history):
        turn += int(restaurant)
        for cuisine in catalogue.cuisines[
            catalogue.cuisine_starts[restaurant] : catalogue.cuisine_starts[restaurant + 1]
        ]:
            liking[cuisine] += recent[at] * catalogue.cuisine_rarity[cuisine]
    city, position = catalogue.city, catalogue.position
    best, best_cuisine, most = -1, -1, 0.0
    for cuisine in range(len(liking)):
        if liking[cuisine] > most:
            newcomers = catalogue.newcomers[catalogue.newcomer_starts[cuisine] : catalogue.newcomer_starts[cuisine + 1]]
            for step in range(len(newcomers)):
                # Histories start at different newcomers, so that each gets shown to someone.
                restaurant = int(newcomers[(turn + step) % len(newcomers)])
                fits = allowed[restaurant] and in_area(city, position, anchors, restaurant)
                if fits and locate(history, 0, len(history), restaurant) < 0:
                    best, best_cuisine, most = restaurant, cuisine, liking[cuisine]
                    break
    return best, best_cuisine


def gather(
    table: Table,
    rows: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
    reached: np.ndarray,
    candidates: np.ndarray,
    count: int,
) -> int:
    """Add up a user's weighted rows in `sums`, appending the restaurants newly reached to `candidates`."""
    starts, restaurants, values = table.starts, table.restaurants, table.weights
    for at in range(len(rows)):
        for entry in range(starts[rows[at]], starts[rows[at] + 1]):
            restaurant = restaurants[entry]
            sums[restaurant] += weights[at] * values[entry]
            candidates[count] = restaurant
            count += int(not reached[restaurant])
            reached[restaurant] = True
    return count


def to_chances(prior: np.ndarray, own: np.ndarray, candidates: np.ndarray, sums: np.ndarray) -> tuple[float, float]:
    """Turn `sums` into chances; the user's own restaurants lead `candidates`.

    Returns what the prior is multiplied by for the restaurants not reached, and for one that the signals leave as is.
    """
    odds, untried, lifted = 1.0, 1.0, 0.0
    for at in range(len(own)):
        sums[candidates[at]] = math.exp(own[at])
        odds += sums[candidates[at]]
        untried -= prior[candidates[at]]
    for restaurant in candidates[len(own) :]:
        sums[restaurant] = prior[restaurant] * math.exp(sums[restaurant])
        lifted += sums[restaurant] - prior[restaurant]
    scale = 1 / (odds * max(untried + lifted, 1e-12))
    for at in range(len(candidates)):
        sums[candidates[at]] *= 1 / odds if at < len(own) else scale
    return scale, 1 / (odds * max(untried, 1e-12))


def strongest_link(table: Table, rows: np.ndarray, weights: np.ndarray, restaurant: int) -> tuple[int, int]:
    """The reason that names the user's restaurant which did most to lift this one, and that restaurant."""
    reason, subject, most = POPULAR, 0, 0.0
    for at, row in enumerate(rows):
        entry = locate(table.restaurants, table.starts[row], table.starts[row + 1], restaurant)
        lift = weights[at] * ((table.weights[entry] if entry >= 0 else 0.0) - table.neutral[row])
        if lift > most:
            reason, subject, most = ALSO_ORDER if entry >= 0 and table.vouched[entry] else BASED_ON, int(row), lift
    return reason, subject


def rank_lists(
    catalogue: Catalogue,
    table: Table,
    rules: Rules,
    histories: Histories,
    signals: Signals,
    allowed: np.ndarray,
    mode: int,
    n: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The best `n` restaurants of each user: rows of (user, rank, restaurant, reason, subject), and their scores."""
    users, size = len(histories.starts) - 1, len(allowed)
    listed, listed_scores, total = np.empty((users * n, 5), np.int64), np.empty(users * n), 0
    sums, reached, candidates = np.zeros(size), np.zeros(size, np.bool_), np.empty(size + 1, np.int64)
    # A key breaks ties and names the restaurant: its number for a choice, and `size` + its place for a filler.
    scores, keys = np.empty(n), np.empty(n, np.int64)
    city, position, vigour, new, prior = (
        catalogue.city,
        catalogue.position,
        catalogue.vigour,
        catalogue.new,
        table.prior,
    )
    order, place = rules.order, rules.place
    for user in range(users):
        start, end = histories.starts[user], histories.starts[user + 1]
        history, recent, own = histories.restaurants[start:end], histories.recent[start:end], signals.own[start:end]
        rows = signals.rows[signals.starts[user] : signals.starts[user + 1]]
        weights = signals.weights[signals.starts[user] : signals.starts[user + 1]]
        anchors = area_anchors(city, position, history, recent)

        for at, restaurant in enumerate(history):
            candidates[at], reached[restaurant], sums[restaurant] = restaurant, True, own[at]
        count = gather(table, rows, weights, sums, reached, candidates, len(history))
        scale, unlifted = to_chances(prior, own, candidates[:count], sums) if rules.chances else (1.0, 1.0)

        length = 0
        for at in range(len(history) if mode == DISCOVER else 0, len(history) if mode == REORDER else count):
            restaurant = candidates[at]
            score, key = sums[restaurant], restaurant
            if score <= rules.floor or (new[restaurant] and at >= len(history)):
                if not rules.fill or score == -math.inf:
                    continue
                score, key = prior[restaurant] * scale, size + place[restaurant]
            score *= vigour[restaurant]
            if length == n and not outranks(score, key, scores[-1], keys[-1]):
                continue
            if allowed[restaurant] and in_area(city, position, anchors, restaurant):
                length = insert(scores, keys, length, score, key)

        newcomer, cuisine = -1, -1
        if rules.fill and mode != REORDER:
            for at in range(size):
                restaurant = order[at]
                score = prior[restaurant] * vigour[restaurant] * scale
                if length == n and not outranks(score, size + at, scores[-1], keys[-1]):
                    break
                if allowed[restaurant] and not reached[restaurant] and in_area(city, position, anchors, restaurant):
                    length = insert(scores, keys, length, score, size + at)
            if len(catalogue.newcomers):
                newcomer, cuisine = best_newcomer(catalogue, allowed, anchors, history, recent)
                if newcomer >= 0:
                    seat_newcomer(rules, new, scores[:length], keys[:length], newcomer)

        for rank in range(length):
            restaurant = keys[rank] if keys[rank] < size else order[keys[rank] - size]
            at = locate(history, 0, len(history), restaurant)
            reason, subject = POPULAR, 0
            if keys[rank] >= size:
                if new[restaurant]:
                    reason, subject = (NEW_CUISINE, cuisine) if restaurant == newcomer else (NEW, 0)
            elif at >= 0 and (rules.chances or own[at] > 0):
                reason = REGULAR if histories.counts[start + at] >= REGULAR_ORDERS else ORDERED
            elif not rules.chances:
                reason = CHOSEN
            elif sums[restaurant] > LEAST_LIFT * unlifted * prior[restaurant]:
                reason, subject = strongest_link(table, rows, weights, restaurant)
            if reason == POPULAR and vigour[restaurant] < 1:
                reason = ONCE_POPULAR
            row = listed[total]
            row[0], row[1], row[2], row[3], row[4] = user, rank + 1, restaurant, reason, subject
            listed_scores[total] = scores[rank]
            total += 1

        for restaurant in candidates[:count]:
            sums[restaurant], reached[restaurant] = 0.0, False
    return listed[:total], listed_scores[:total]


def seat_newcomer(rules: Rules, new: np.ndarray, scores: np.ndarray, keys: np.ndarray, newcomer: int) -> None:
    """Put a newcomer ahead of the others in a list. With none there it takes the last row, unless that is a choice."""
    size = len(new)
    key, seat = size + rules.place[newcomer], len(keys)
    while seat > 0 and keys[seat - 1] >= size and new[rules.order[keys[seat - 1] - size]]:
        seat -= 1
    if seat == len(keys):
        if seat < SHORTEST_LIST_WITH_NEWCOMER or (keys[-1] < size and not rules.chances):
            return
        seat -= 1
    for at in range(seat, len(keys)):
        if keys[at] == key:
            keys[at] = keys[seat]
    scores[seat], keys[seat] = 0.0, key
