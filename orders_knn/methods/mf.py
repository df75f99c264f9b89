"""The matrix factorisation that the paper compares with (section 5.3). It is close to chance, there and here."""

from dataclasses import dataclass

import numpy as np

from orders_knn.errors import OrdersError
from orders_knn.kernel import Histories, Signals
from orders_knn.log import Log
from orders_knn.methods.affinity import by_user
from orders_knn.methods.base import Method, plain_table
from orders_knn.methods.knn import check_pmin, normalise

# The loss is a mean, so on fewer entries than this the paper's rate would overshoot without end.
FEWEST_ENTRIES = 100
# The factors of this many entries stay in the processor's cache.
BLOCK = 4096


def predict(users: np.ndarray, restaurants: np.ndarray) -> np.ndarray:
    """Equation 1, for rows of factors side by side."""
    return np.einsum("ij,ij->i", users, restaurants)


@dataclass(frozen=True)
class MfConfig:
    """`factors` and `rate` are the paper's. It gives no `steps` or starting `spread`; these give its error, 0.03."""

    pmin: float = 0.1
    factors: int = 20
    rate: float = 1.0
    steps: int = 100
    spread: float = 0.25
    seed: int = 0

    def __post_init__(self) -> None:
        check_pmin(self.pmin)
        if min(self.factors, self.steps) < 1 or not (0 < self.rate <= 1 and 0 < self.spread <= 1):
            raise OrdersError("Give at least 1 for factors and steps, and above 0 up to 1 for rate and spread.")

    def fit(self, window: Log, log: Log) -> "Mf":
        return Mf(self, window, log)


class Mf(Method):
    """Gradient descent on the squared error of the shares that are not zero. It picks those predicted above `pmin`."""

    reason = "Fits the pattern of your orders"

    def __init__(self, config: MfConfig, window: Log, log: Log) -> None:
        self.config, self.floor = config, float(config.pmin)
        random, size = np.random.default_rng(config.seed), len(log.restaurants)
        # The last row of users is where a stranger's history starts from.
        self._start = random.normal(0, config.spread, (len(log.users) + 1, config.factors)).astype(np.float32)
        users, restaurants = (
            self._start[:-1],
            random.normal(0, config.spread, (size, config.factors)).astype(np.float32),
        )
        shares = normalise(window.histories).astype(np.float32)
        self._step = 2 * config.rate / max(len(shares), FEWEST_ENTRIES)
        errors = by_user(window, shares)
        blocks = [slice(first, first + BLOCK) for first in range(0, len(shares), BLOCK)]
        rows, columns = window.pair_user, errors.indices
        for _ in range(config.steps):
            predicted = [predict(users.take(rows[at], 0), restaurants.take(columns[at], 0)) for at in blocks]
            errors.data = np.concatenate(predicted) - shares
            users, restaurants = (
                users - self._step * (errors @ restaurants),
                restaurants - self._step * (errors.T @ users),
            )
        self.users, self.restaurants = users * (window.per_user() > 0)[:, None], restaurants
        starts, columns = np.arange(config.factors + 1) * size, np.tile(np.arange(size), config.factors)
        self.table = plain_table(starts, columns, restaurants.T.ravel(), np.zeros(size))
        self._own = np.zeros(len(log.first))

    def signals(self, first: int, end: int) -> Signals:
        return _factors(self.users[first:end], self._own)

    def signals_for(self, history: Histories, user: int) -> Signals:
        restaurants, shares, factors = self.restaurants[history.restaurants], normalise(history), self._start[user]
        step = min(self._step, 1 / np.linalg.norm(restaurants, 2) ** 2)
        for _ in range(self.config.steps):
            factors = factors - step * (restaurants @ factors - shares) @ restaurants
        return _factors(factors[None], np.zeros(len(shares)))


def _factors(users: np.ndarray, own: np.ndarray) -> Signals:
    count, factors = users.shape
    rows = np.tile(np.arange(factors, dtype=np.int32), count)
    return Signals(np.arange(count + 1) * factors, rows, users.ravel().astype(float), own)
