"""The two lists that any method has to beat: what is popular, and what the user has ordered before."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from orders_knn.errors import OrdersError
from orders_knn.kernel import Histories, Signals
from orders_knn.methods.base import Method, plain_table

if TYPE_CHECKING:
    from orders_knn.log import Log

POPULARITY_HALF_LIFE_DAYS = 60


class Popular(Method):
    """Each restaurant's share of orders, the same for everyone."""

    def __init__(self, histories: Histories, shares: np.ndarray) -> None:
        self.table = plain_table(np.zeros(1), np.zeros(0), np.zeros(0), shares)
        self._own = self.own(histories)

    def own(self, histories: Histories) -> np.ndarray:
        return np.zeros(len(histories.counts))

    def signals(self, first: int, end: int) -> Signals:
        return _only_own(end - first, self._own)

    def signals_for(self, history: Histories, user: int) -> Signals:
        return _only_own(1, self.own(history))


class OwnHistory(Popular):
    """A user's own restaurants by their recent orders; popular ones fill the rest."""

    def own(self, histories: Histories) -> np.ndarray:
        return histories.recent


def _only_own(users: int, own: np.ndarray) -> Signals:
    return Signals(np.zeros(users + 1, np.int64), np.zeros(0, np.int32), np.zeros(0), own)


def popularity(log: "Log", half_life: float = POPULARITY_HALF_LIFE_DAYS) -> np.ndarray:
    """Each restaurant's share of decayed orders."""
    orders = log.per_restaurant(log.decayed(half_life))
    return orders / orders.sum()


@dataclass(frozen=True)
class PopularConfig:
    """An order counts half as much every `half_life` days; `math.inf` counts all alike."""

    half_life: float = POPULARITY_HALF_LIFE_DAYS

    def __post_init__(self) -> None:
        if not self.half_life > 0:
            raise OrdersError(f"half_life is {self.half_life}. Give a number of days above 0.")

    def fit(self, window: "Log", log: "Log") -> Popular:
        return Popular(log.histories, popularity(window, self.half_life))


@dataclass(frozen=True)
class OwnHistoryConfig:
    def fit(self, window: "Log", log: "Log") -> OwnHistory:
        return OwnHistory(log.histories, np.zeros(len(log.restaurants)))
