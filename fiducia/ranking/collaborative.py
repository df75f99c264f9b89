"""The Fiducia paper's four recommenders (section 2, part iv). An item is a dish at a restaurant.

Each is fitted on verdicts, with the columns `user` (missing when anonymous), `restaurant`, `dish`, `verdict` (-1 to 1)
and optionally `time`. Each predicts for rows of `user`, `restaurant` and `dish`, and answers on their index with:

- `score`: the predicted verdict, from -1 to 1
- `order`: what to rank by, highest first
- `fallback`: whether the method had nothing to go on, and used the fallback that its class states
"""

from collections.abc import Callable
from typing import Protocol, Self

import numpy as np
import pandas as pd
from scipy import sparse

from fiducia.errors import FiduciaError
from fiducia.ranking.factorisation import FactorisationMachine

_ITEM = ["restaurant", "dish"]
_PAIRS_AT_ONCE = 2048  # Bounds the similarities held in memory.
_ROUNDING = 1e-12  # Similarities that cancel exactly leave less than this.


class Recommender(Protocol):
    """What the four methods share."""

    def fit(self, verdicts: pd.DataFrame) -> Self: ...

    def predict(self, pairs: pd.DataFrame) -> pd.DataFrame: ...


def cosine(vectors: sparse.csr_array) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """sim(m, n) = (m . n) / (|m| |n|), as a function of two arrays of row numbers. A row of zeros is like no other."""
    lengths = np.sqrt(vectors.multiply(vectors).sum(axis=1))
    units = (sparse.diags_array(1 / np.where(lengths > 0, lengths, 1)) @ vectors).tocsr()
    transposed = units.T.tocsr()

    def similarity(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        rows, places = np.unique(first, return_inverse=True)
        products = units[rows] @ transposed
        products.sum_duplicates()  # Sorts each row, so that the look-ups are binary searches.
        return products[places, second]

    return similarity


class _Neighbours:
    """The fraction in both equations: sum(sim * value) / sum(|sim|), over the other rows that have the column."""

    def __init__(self, ratings: sparse.csr_array, values: sparse.csr_array) -> None:
        self._similarity = cosine(ratings)
        self._by_column = values.T.tocsr()

    def average(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """NaN where the row or column is unknown (-1), or no similar row has the column."""
        averages = np.full(len(rows), np.nan)
        known = np.flatnonzero((rows >= 0) & (columns >= 0))
        known = known[np.argsort(rows[known], kind="stable")]
        for start in range(0, len(known), _PAIRS_AT_ONCE):
            pairs = known[start : start + _PAIRS_AT_ONCE]
            found = self._by_column[columns[pairs]].tocoo()
            own = rows[pairs][found.row]
            weights = self._similarity(own, found.col) * (own != found.col)
            above = np.bincount(found.row, weights * found.data, len(pairs))
            below = np.bincount(found.row, np.abs(weights), len(pairs))
            averages[pairs] = above / np.where(below > _ROUNDING, below, np.nan)
        return averages


class MostPositive:
    """The paper's baseline: rank by the number of positive verdicts, the same for every user.

    The paper gives it no predicted rating; here that is the item's mean verdict. For an item without verdicts it falls
    back on the restaurant's mean verdict, and failing that on the mean of all.
    """

    def fit(self, verdicts: pd.DataFrame) -> Self:
        verdicts = _standing(verdicts)
        self._items = (
            verdicts.assign(positive=verdicts["verdict"] > 0)
            .groupby(_ITEM)
            .agg(mean=("verdict", "mean"), positives=("positive", "sum"))
        )
        self._restaurants = verdicts.groupby("restaurant")["verdict"].mean()
        self._overall = verdicts["verdict"].mean()
        return self

    def predict(self, pairs: pd.DataFrame) -> pd.DataFrame:
        pairs = _named(pairs)
        items = self._items.reindex(_items(pairs))
        restaurants = self._restaurants.reindex(pairs["restaurant"], fill_value=self._overall).to_numpy()
        unknown = items["mean"].isna().to_numpy()
        answer = _answer(pairs, np.where(unknown, restaurants, items["mean"]), unknown)
        return answer.assign(order=items["positives"].fillna(0).to_numpy(float))


class _MemoryBased:
    """What Equations 1 and 2 share: a sparse matrix of users by items, and the baseline's score to fall back on."""

    def fit(self, verdicts: pd.DataFrame) -> Self:
        self._baseline = MostPositive().fit(verdicts)
        named = _standing(verdicts).dropna(subset="user")
        users, self._users = pd.factorize(named["user"], sort=True)
        by_item = named.groupby(_ITEM)
        self._items = by_item.size().index
        # A mixed verdict is a stored 0: unlike an empty cell, it counts in the means and the sums.
        cells = named["verdict"].to_numpy(float), (users, by_item.ngroup().to_numpy())
        self._prepare(sparse.csr_array(cells, shape=(len(self._users), len(self._items))))
        return self

    def predict(self, pairs: pd.DataFrame) -> pd.DataFrame:
        pairs = _named(pairs)
        scores = self._equation(self._users.get_indexer(pairs["user"]), self._items.get_indexer(_items(pairs)))
        unknown = np.isnan(scores)
        return _answer(pairs, np.where(unknown, self._baseline.predict(pairs)["score"], scores), unknown)

    def _prepare(self, ratings: sparse.csr_array) -> None:
        raise NotImplementedError

    def _equation(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class UserItem(_MemoryBased):
    """The paper's Model 1. Where no similar user has judged the item, it falls back on the baseline's score."""

    def _prepare(self, ratings: sparse.csr_array) -> None:
        counts = np.diff(ratings.indptr)
        means = ratings.sum(axis=1) / counts
        deviations = ratings.copy()
        deviations.data -= np.repeat(means, counts)
        self._means = np.append(means, np.nan)  # An unknown user is number -1.
        self._similar_users = _Neighbours(ratings, deviations)

    def _equation(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Equation 1: the user's mean, plus how far similar users put the item above their own means."""
        return self._means[users] + self._similar_users.average(users, items)


class ItemItem(_MemoryBased):
    """The paper's Model 2. Where the user has judged no similar item, it falls back on the baseline's score."""

    def _prepare(self, ratings: sparse.csr_array) -> None:
        by_item = ratings.T.tocsr()
        self._similar_items = _Neighbours(by_item, by_item)

    def _equation(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Equation 2: the user's own verdicts, weighted by how similar their items are to this one."""
        return self._similar_items.average(items, users)


class DishFactorisation:
    """The paper's factorisation machine, on the user, the restaurant, the dish and the item.

    With `sides`, it also uses the columns `side` (the dish's best side there) and `side_quality`, where the frames have
    them. For an unknown user it falls back on the other features alone.
    """

    def __init__(self, sides: bool = True, machine: FactorisationMachine | None = None) -> None:
        self.sides = sides
        self.machine = machine or FactorisationMachine(refit=True)

    def fit(self, verdicts: pd.DataFrame) -> Self:
        verdicts = _standing(verdicts)
        self._users = pd.Index(verdicts["user"].dropna().unique())
        self.machine.fit(self._features(verdicts), verdicts["verdict"])
        return self

    def predict(self, pairs: pd.DataFrame) -> pd.DataFrame:
        pairs = _named(pairs)
        unknown = self._users.get_indexer(pairs["user"]) < 0
        return _answer(pairs, self.machine.predict(self._features(pairs)), unknown)

    def _features(self, rows: pd.DataFrame) -> pd.DataFrame:
        features = rows[["user", *_ITEM]]
        features["item"] = features["restaurant"] + "\x1f" + features["dish"]
        if self.sides:
            sides = rows.reindex(columns=["side", "side_quality"])
            features["side"] = sides["side"].astype("str").array
            features["side_quality"] = sides["side_quality"].astype(float).array
        return features


METHODS: dict[str, Callable[[], Recommender]] = {
    "baseline": MostPositive,
    "user-item": UserItem,
    "item-item": ItemItem,
    "fm": DishFactorisation,
}


def _named(rows: pd.DataFrame, *others: str) -> pd.DataFrame:
    """The rows, with their ids as text."""
    ids = ["user", *_ITEM]
    if missing := [name for name in (*ids, *others) if name not in rows]:
        raise FiduciaError(f"There is no column {missing[0]!r}. Give the columns {', '.join([*ids, *others])}.")
    return rows.astype(dict.fromkeys(ids, "str"))


def _standing(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Each user's latest verdict on each item, and every anonymous one, whatever the order of the rows."""
    verdicts = _named(verdicts, "verdict")
    if verdicts.empty:
        raise FiduciaError("There are no verdicts to learn from. Give reviews that praise or criticise dishes.")
    if not verdicts["verdict"].between(-1, 1).all() or verdicts[_ITEM].isna().any(axis=None):
        raise FiduciaError("Every verdict needs a restaurant, a dish and a value from -1 to 1.")
    verdicts = verdicts.sort_values([name for name in ("time", "verdict") if name in verdicts], na_position="first")
    return verdicts[verdicts["user"].isna() | ~verdicts.duplicated(["user", *_ITEM], keep="last")]


def _items(rows: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(rows[_ITEM])


def _answer(pairs: pd.DataFrame, scores: np.ndarray, fallback: np.ndarray) -> pd.DataFrame:
    scores = scores.clip(-1, 1)
    return pd.DataFrame({"score": scores, "order": scores, "fallback": fallback}, index=pairs.index)
