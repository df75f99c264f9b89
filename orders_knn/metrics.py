"""How good a method's lists are: the paper's Algorithm 2, and the usual measures on orders placed later."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from orders_knn.fitting import fit
from orders_knn.log import Log
from orders_knn.methods.knn import KnnConfig, preferred
from orders_knn.recommender import Recommender

PMIN = KnnConfig.pmin
SWEEPS = {"pmin": (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35), "k": (3, 4, 5, 6, 7, 8)}
FOLDS = 10
RESAMPLES = 1000
MEASURES = ("recall", "precision", "ndcg")


def pair_table(log: Log) -> pd.DataFrame:
    """One row per user and restaurant, with the `orders` between them."""
    _, restaurants, counts, _ = log.histories
    return pd.DataFrame(
        {"user": log.users[log.pair_user], "restaurant": log.restaurants[restaurants], "orders": counts}
    )


def hidden_cases(orders: pd.DataFrame, pmin: float = PMIN, users: pd.Index | None = None) -> pd.DataFrame:
    """Algorithm 2, steps 2 to 5, for every preferred restaurant rather than one drawn at random.

    Each row has a `user`, the `restaurant` to hide, and the `history` that remains.
    """
    log = Log.of(orders)
    pairs = pair_table(log).assign(liked=preferred(log.histories, pmin))
    if users is not None:
        pairs = pairs[pairs["user"].isin(users)]
    histories: dict[str, dict[str, int]] = {}
    for user, restaurant, count, _ in pairs.itertuples(index=False):
        histories.setdefault(user, {})[restaurant] = count
    cases = pairs.loc[pairs["liked"], ["user", "restaurant"]].reset_index(drop=True)
    remains = [
        {other: count for other, count in histories[user].items() if other != restaurant}
        for user, restaurant in cases.itertuples(index=False)
    ]
    return cases.assign(history=remains)


def algorithm_2(model: Recommender, cases: pd.DataFrame, mode: str = "discover") -> pd.DataFrame:
    """Steps 6 to 11: add to each case whether its list has a `hit`, and the list's `length`.

    Lists are as long as the model makes them, so fit it with `paper=True`. Lengths already in `cases` cut them.
    """
    lengths = cases["length"] if "length" in cases else [len(model.restaurants)] * len(cases)
    lists = [
        [row["restaurant"] for row in model.recommend(user, history, n=length, mode=mode)] if length else []
        for user, history, length in zip(cases["user"], cases["history"], lengths, strict=True)
    ]
    hits = [hidden in listed for hidden, listed in zip(cases["restaurant"], lists, strict=True)]
    return cases.assign(hit=np.array(hits, bool), length=np.array([len(listed) for listed in lists], int))


def algorithm_2_refitted(orders: pd.DataFrame, cases: pd.DataFrame, folds: int = FOLDS, **options: Any) -> pd.DataFrame:
    """Algorithm 2 for a method that learns from all users at once, refitted without each fold's hidden orders.

    `cases` comes from `algorithm_2`, whose list lengths are kept. `options` go to `fit`.
    """
    turn = cases.groupby("user").cumcount()
    # A fold hides at most one restaurant of each user.
    fold_of = (cases.groupby("user").ngroup() + turn) % max(folds, turn.to_numpy().max(initial=0) + 1)
    pairs = pd.MultiIndex.from_frame(orders[["user", "restaurant"]].astype("str"))
    scored = []
    for _, fold in cases.groupby(fold_of):
        rest = orders[~pairs.isin(pd.MultiIndex.from_frame(fold[["user", "restaurant"]]))]
        if rest.empty:
            scored.append(fold.assign(hit=False))
        else:
            scored.append(algorithm_2(fit(rest, **options), fold))
    return pd.concat(scored).sort_index() if scored else cases


def per_user(cases: pd.DataFrame, users: pd.Index) -> pd.DataFrame:
    """Each user's mean `hit` and `length`. As in the paper, one with no preferred restaurant counts as 0."""
    return cases.groupby("user")[["hit", "length"]].mean().reindex(users, fill_value=0.0)


def sweep(
    orders: pd.DataFrame, users: pd.Index, option: str, method: str = "knn", restaurants: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Tables 3 to 6: at each value of `k` or `pmin`, the mean preferred restaurants, hit rate and list length."""
    rows = []
    for value in SWEEPS[option]:
        cases = hidden_cases(orders, value if option == "pmin" else PMIN, users)
        options: dict[str, Any] = {option: value}
        means = per_user(algorithm_2(fit(orders, restaurants, method, paper=True, **options), cases), users).mean()
        rows.append({option: value, "preferred": len(cases) / len(users), **means})
    return pd.DataFrame(rows)


def later_periods(
    orders: pd.DataFrame, count: int = 3, share: float = 0.1
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """The log's last `count` periods, each with about `share` of its dated rows, and all that came before each."""
    time = orders["time"]
    times = time.dropna()
    if times.empty:
        return
    cutoffs = times.quantile(1 - share * np.arange(count, 0, -1), interpolation="lower").unique()
    cutoffs = list(cutoffs[cutoffs > times.min()])
    for start, end in zip(cutoffs, [*cutoffs[1:], times.max() + pd.Timedelta(days=1)], strict=False):
        yield orders[~(time >= start)], orders[(time >= start) & (time < end)]


def wanted_later(past: pd.DataFrame, future: pd.DataFrame) -> dict[str, dict[str, set[str]]]:
    """By mode, the restaurants that each known user went on to order from. Ones that opened later count too."""
    before, after = (part[["user", "restaurant"]].astype("str").drop_duplicates() for part in (past, future))
    after = after[after["user"].isin(before["user"].unique())].merge(before, how="left", indicator="found")
    wanted: dict[str, dict[str, set[str]]] = {"discover": {}, "reorder": {}, "any": {}}
    for user, restaurant, found in after.sort_values("user").itertuples(index=False):
        for mode in ("reorder" if found == "both" else "discover", "any"):
            wanted[mode].setdefault(user, set()).add(restaurant)
    return wanted


def measure(listed: list[str], wanted: set[str], n: int) -> tuple[float, float, float]:
    """Recall, precision and NDCG of a list with room for `n`.

    >>> [round(value, 2) for value in measure(["a", "b"], {"b", "c"}, n=4)]
    [0.5, 0.25, 0.39]
    """
    gains = 1 / np.log2(np.arange(n) + 2)
    hits = [rank for rank, restaurant in enumerate(listed[:n]) if restaurant in wanted]
    return len(hits) / len(wanted), len(hits) / n, float(gains[hits].sum() / gains[: len(wanted)].sum())


def recall_after(
    orders: pd.DataFrame, cutoffs: list[str], months: dict[str, int], n: int = 10, **options: Any
) -> dict[str, float]:
    """Mean recall by mode, fitting before each cutoff and looking that mode's `months` ahead. `options` go to `fit`."""
    time = orders["time"]
    recalls: dict[str, list[float]] = {mode: [] for mode in months}
    for cutoff in pd.to_datetime(cutoffs):
        model = fit(past := orders[time < cutoff], **options)
        for mode, horizon in months.items():
            future = orders[(time >= cutoff) & (time < cutoff + pd.DateOffset(months=horizon))]
            for user, wanted in wanted_later(past, future)[mode].items():
                listed = [row["restaurant"] for row in model.recommend(user, n=n, mode=mode)]
                recalls[mode].append(measure(listed, wanted, n)[0])
    return {mode: float(np.mean(values)) for mode, values in recalls.items()}


def interval(values: pd.Series, seed: int = 0) -> dict[str, float]:
    """The mean, and a 95% bootstrap interval that resamples users (the index), since one user's cases go together."""
    users = values.groupby(level=0).agg(["sum", "size"]).to_numpy(float)
    random = np.random.default_rng(seed)
    sums = np.array(
        [
            np.bincount(random.integers(len(users), size=len(users)), minlength=len(users)) @ users
            for _ in range(RESAMPLES)
        ]
    )
    low, high = np.quantile(sums[:, 0] / sums[:, 1], [0.025, 0.975])
    return {"mean": float(values.mean()), "low": float(low), "high": float(high)}
