"""A factorisation machine for regression, learned by SGD with adaptive regularisation (Rendle, WSDM 2012)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fiducia.errors import FiduciaError

_ABSENT = 0  # The feature that stands for a missing or unseen value. Its parameters stay 0.


def model_equation(bias: float, weights: np.ndarray, factors: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The model equation, w0 + sum_i w_i x_i + sum_{i<j} <v_i, v_j> x_i x_j, in its linear-time form.

    `weights` and `values` are rows by fields; `factors` is rows by fields by factors.
    """
    terms = factors * values[:, :, None]
    pairs = (terms.sum(axis=1) ** 2 - (terms**2).sum(axis=1)).sum(axis=1) / 2
    return bias + (weights * values).sum(axis=1) + pairs


@dataclass
class FactorisationMachine:
    """Predicts a number from the columns of a frame and from every pair of them.

    A column of floats is one real feature; any other column has a feature for each of its values. Missing and unseen
    values add nothing. Each column has its own penalties, learned on a `validation` share of the rows. With `refit`,
    the parameters are then learned afresh from all rows under those penalties, so that every row counts.

    >>> meals = pd.DataFrame({"user": ["asha", "ben"] * 50, "place": ["dhaba"] * 100})
    >>> machine = FactorisationMachine().fit(meals, [5, 1] * 50)
    >>> machine.predict(meals.head(2)).round().tolist()
    [5.0, 1.0]
    """

    factors: int = 8
    rate: float = 0.001
    passes: int = 100
    validation: float = 0.1
    spread: float = 0.1
    refit: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if self.factors < 1 or self.passes < 1 or not self.rate > 0 or not 0 <= self.validation < 1:
            raise FiduciaError("factors, passes and rate must be above 0, and validation at least 0 and below 1.")

    def fit(self, rows: pd.DataFrame, targets: ArrayLike) -> Self:
        """Learn to predict `targets`. The order of the rows makes no difference."""
        targets = np.asarray(targets, dtype=np.float32)
        if rows.empty or targets.shape != (len(rows),) or not np.isfinite(targets).all():
            raise FiduciaError("A factorisation machine needs at least one row, and a finite target for each.")
        self._levels = {
            name: None if column.dtype.kind == "f" else pd.Index(column.dropna().unique()).sort_values()
            for name, column in rows.items()
        }
        features, values = self._encode(rows)
        random = np.random.default_rng(self.seed)
        order = random.permutation(np.lexsort((targets, *values.T, *features.T)))
        data = features[order], values[order], targets[order]

        self._range = targets.min(), targets.max()
        self.weight_penalties = np.zeros(rows.shape[1], np.float32)
        self.factor_penalties = np.zeros((rows.shape[1], self.factors), np.float32)
        self._learn(*data, len(rows) - int(len(rows) * self.validation), random)
        if self.refit:
            self._learn(*data, len(rows), random)
        return self

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        """A prediction for each row, within the range of the training targets."""
        features, values = self._encode(rows)
        predictions = model_equation(self.bias, self.weights[features], self.vectors[features], values)
        return predictions.clip(*self._range).astype(float)

    def _encode(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each row's feature and its value, for each column."""
        features = np.empty((len(rows), len(self._levels)), np.uint32)
        values = np.empty(features.shape, np.float32)
        first = _ABSENT + 1
        for field, (name, levels) in enumerate(self._levels.items()):
            if levels is None:
                value = rows[name].to_numpy(np.float32, na_value=np.nan)
                level = np.where(np.isfinite(value), 0, -1)
            else:
                codes, found = pd.factorize(rows[name])
                value, level = np.ones(len(rows), np.float32), np.append(levels.get_indexer(found), -1)[codes]
            features[:, field] = np.where(level < 0, _ABSENT, first + level)
            values[:, field] = np.where(level < 0, 0, value)
            first += 1 if levels is None else len(levels)
        return features, values

    def _learn(
        self, features: np.ndarray, values: np.ndarray, targets: np.ndarray, training: int, random: np.random.Generator
    ) -> None:
        from fiducia.ranking.factorisation_kernel import LANES, descend

        count, padding = int(features.max()) + 1, ((0, 0), (0, -self.factors % LANES))
        # A feature that training never meets would keep its random start, and add noise.
        met = np.bincount(features[:training].ravel(), minlength=count) > 0
        met[_ABSENT] = False
        start = random.standard_normal((count, self.factors), np.float32) * np.float32(self.spread) * met[:, None]
        vectors, penalties = np.pad(start, padding), np.pad(self.factor_penalties, padding)
        self.weights = np.zeros(count, np.float32)
        self.bias = descend(
            features,
            values,
            targets,
            training,
            targets[:training].mean(),
            self.weights,
            vectors,
            self.weight_penalties,
            penalties,
            np.float32(self.rate),
            self.passes,
            (0,) * features.shape[1],
            (0,) * (vectors.shape[1] // LANES),
        )
        self.vectors, self.factor_penalties = vectors[:, : self.factors], penalties[:, : self.factors]
        if not (np.isfinite(self.vectors).all() and np.isfinite(self.weights).all()):
            raise FiduciaError(f"Learning diverged at rate {self.rate}. Lower the rate, or scale the numbers down.")
