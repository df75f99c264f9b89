"""Fits the default method by replaying the log: at earlier cutoffs, what would have predicted the next orders?

A user either goes back to one of their restaurants or tries somewhere new, and then picks where. Each of those two
choices is a conditional logit. Both are linear, so the fitted affinities collapse into one sparse table.
"""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from orders_knn.arrays import starts_of
from orders_knn.kernel import Signals, Table
from orders_knn.log import Log
from orders_knn.methods.affinity import by_user, well_shared
from orders_knn.methods.choice import Choices, fit_weights
from orders_knn.methods.default import Default
from orders_knn.methods.features import START, Snapshot

# A small log needs many cutoffs to yield enough cases; one of this many entries has them at a single cutoff.
MOST_REPLAYS, AMPLE_ENTRIES = 12, 2_000_000
# Shares of the log's entries: where cutoffs fall, and how far past each one to look.
EARLIEST_CUTOFF, LATEST_CUTOFF, HORIZON = 0.35, 0.95, 0.15
MOST_DISCOVERIES, MOST_RETURNS = 3000, 12_000
LIKELY_OPTIONS, RANDOM_OPTIONS = 48, 32
BATCH_CELLS = 500_000


def replays(log: Log, random: np.random.Generator) -> tuple[int, Iterator[tuple[Log, Log]]]:
    """How many pairs of past and future there are, and the pairs. With no dates, the future is a random part."""
    count = int(np.clip(np.sqrt(AMPLE_ENTRIES / len(log.day)), 1, MOST_REPLAYS))
    days = np.sort(log.day)
    shares = LATEST_CUTOFF - np.arange(count) * min(HORIZON, (LATEST_CUTOFF - EARLIEST_CUTOFF) / max(count - 1, 1))
    cutoffs = np.unique(days[(shares * len(days)).astype(int)])
    cutoffs = cutoffs[cutoffs > days[0]]

    def at(cutoff: float) -> tuple[Log, Log]:
        end = days[min(int(np.searchsorted(days, cutoff)) + int(HORIZON * len(days)), len(days) - 1)]
        return log.select(log.day < cutoff), log.select((log.day >= cutoff) & (log.day <= end))

    folds = round(2 / HORIZON)
    fold_of_pair = random.permutation(len(log.first) if not len(cutoffs) else 0) % folds

    def at_random(fold: int) -> tuple[Log, Log]:
        # Hiding single orders shows where people return; hiding whole pairs shows which places they take to.
        whole = fold_of_pair[log.pair] == fold
        hidden = np.where(whole, log.orders, random.binomial(log.orders, 1 / folds))
        return log.recounted(log.orders - hidden), log.recounted(hidden)

    return (len(cutoffs), map(at, cutoffs)) if len(cutoffs) else (count, map(at_random, range(count)))


def _weighted(features: Mapping[str, Any], weights: Mapping[str, float]) -> Any:
    return sum(weights.get(name, 0.0) * values for name, values in features.items())


def _sample(users: np.ndarray, most: int, random: np.random.Generator) -> np.ndarray:
    return users if len(users) <= most else np.sort(random.choice(users, most, replace=False))


def discoveries(
    past: Snapshot, tried: sparse.csr_array, users: np.ndarray, random: np.random.Generator
) -> Iterator[Choices]:
    """Which new restaurants `users` tried, among a sample of those that they could have.

    Likely options are sampled more often, and an offset undoes that, as in McFadden's sampling of alternatives.
    """
    size = len(past.trading)
    general = np.column_stack(list(past.restaurants.values()))
    prior = np.exp(_weighted(past.restaurants, START)) * past.trading
    for batch in np.array_split(users, 1 + len(users) * size // BATCH_CELLS):
        taste = past.taste[batch]
        lifts = {name: (taste @ affinity).toarray() for name, affinity in past.affinities.items()}
        odds = prior * np.exp(_weighted(lifts, START))
        odds[taste.nonzero()] = 0
        sampled = (LIKELY_OPTIONS / odds.sum(axis=1, keepdims=True) * odds + RANDOM_OPTIONS / size).clip(max=1)
        chosen = tried[batch].toarray()
        case, option = np.nonzero((odds > 0) & ((chosen > 0) | (random.random(odds.shape) < sampled)))
        features = np.column_stack([general[option], *(lift[case, option] for lift in lifts.values())])
        yield Choices(np.bincount(case), features, -np.log(sampled[case, option]), chosen[case, option])


def returns(past: Snapshot, ordered: sparse.csr_array, users: np.ndarray, dated: bool) -> Choices:
    """Which of their own restaurants `users` went back to. Each case ends with an option of zeros: somewhere new."""
    log = past.log
    pairs = np.flatnonzero(np.isin(log.pair_user, users, kind="table"))
    features = np.column_stack(list((past.pairs if dated else past.undated_pairs)(pairs).values()))
    chosen = ordered[log.pair_user[pairs], log.histories.restaurants[pairs]]
    sizes = log.per_user()[users]
    starts = starts_of(sizes)
    elsewhere = np.diff(ordered.indptr)[users] - np.add.reduceat(chosen, starts[:-1])
    features, chosen = np.insert(features, starts[1:], 0, axis=0), np.insert(chosen, starts[1:], elsewhere)
    return Choices(sizes + 1, features, np.zeros(len(chosen)), chosen)


def rehearse(log: Log, seed: int) -> dict[str, list[Choices]]:
    """The choices that users went on to make at each replay, with the features as they stood then."""
    random = np.random.default_rng(seed)
    choices: dict[str, list[Choices]] = {"discover": [], "reorder": [], "undated_reorder": []}
    count, splits = replays(log, random)
    for earlier, later in splits:
        if not (len(earlier.user) and len(later.user)):
            continue
        known = earlier.per_user() > 0
        active = _sample(np.flatnonzero(known & (later.per_user() > 0)), MOST_RETURNS // count, random)
        if not len(active):
            continue
        past, ordered = Snapshot(earlier), by_user(later, np.ones(len(later.first)))
        choices["reorder"].append(returns(past, ordered, active, dated=True))
        choices["undated_reorder"].append(returns(past, ordered, active, dated=False))
        # Without dates nothing says what is next, so the aim is the places that a user would order from most.
        found = ordered if earlier.day.max() < later.day.min() else by_user(later, later.histories.counts.astype(float))
        tried = found - found * past.strength.astype(bool)
        explorers = _sample(np.flatnonzero(known & (tried @ past.trading > 0)), MOST_DISCOVERIES // count, random)
        if len(explorers):
            choices["discover"].extend(discoveries(past, tried, explorers, random))
    return choices


def learn(choices: Mapping[str, list[Choices]], now: Snapshot) -> dict[str, Any]:
    """The weights of each choice by feature, and how many cases they were learned from."""
    names = {
        "discover": [*now.restaurants, *now.affinities],
        "reorder": list(now.pairs(slice(0))),
        "undated_reorder": list(now.undated_pairs(slice(0))),
    }
    learned: dict[str, Any] = {"cases": {name: sum(len(part.sizes) for part in choices[name]) for name in names}}
    for name, features in names.items():
        weights = fit_weights(choices[name], np.array([START.get(feature, 0.0) for feature in features]))
        learned[name] = dict(zip(features, weights.tolist(), strict=True))
    return learned


@dataclass(frozen=True)
class DefaultConfig:
    """The default tunes itself. `seed` draws the cases that it learns from."""

    seed: int = 0

    def fit(self, window: Log, log: Log) -> Default:
        with ThreadPoolExecutor(1) as pool:
            choices = pool.submit(rehearse, window, self.seed)
            now = Snapshot(window)
            quotable = well_shared(now.strength)
            # A user's own restaurants are all that they ever ordered from, whatever the window.
            pairs = (now if window is log else Snapshot(log)).pairs(slice(None))
        learned = learn(choices.result(), now)

        standing = _weighted(now.restaurants, learned["discover"])
        prior = np.exp(standing - standing.max()) * np.where(now.trading, 1, 1e-9) * (log.per_restaurant() > 0)
        prior /= prior.sum()
        links = _weighted(now.affinities, learned["discover"]).sorted_indices()
        entries = links.indptr.astype(np.int64), links.indices.astype(np.int32), links.data.astype(np.float32)
        vouched = np.isin(*(np.ravel_multi_index(part.tocoo().coords, links.shape) for part in (links, quotable)))
        table = Table(*entries, neutral=links @ prior, vouched=vouched, prior=prior)

        own = _weighted(pairs, learned["reorder"])
        everyone = Signals(*window.histories[:2], now.taste.data, own)
        return Default(table, everyone, _weighted(now.loyalty, learned["undated_reorder"]), learned)
