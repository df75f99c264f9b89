"""The default method once fitted (see `tuning`): a few arrays, which need only numpy."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from orders_knn.arrays import named, regrouped
from orders_knn.kernel import Histories, Signals, Table
from orders_knn.methods.base import Method

# A longer history is better evidence, though not in proportion: its weights add up to its size to this power.
EVIDENCE_POWER = 1 / 3


def taste(strength: np.ndarray, total: Any) -> np.ndarray:
    """How much each of a user's restaurants speaks for them, from log(1 + orders) and the user's total of that."""
    return strength * total ** (EVIDENCE_POWER - 1)


class Default(Method):
    """`everyone` holds the signals of the log's users. `loyalty` and `learned` score a history that has no dates."""

    chances = True
    floor = -1.0

    def __init__(self, table: Table, everyone: Signals, loyalty: np.ndarray, learned: dict[str, Any]) -> None:
        self.table, self.everyone, self.loyalty, self.learned = table, everyone, loyalty, learned

    def signals(self, first: int, end: int) -> Signals:
        starts, *entries = self.everyone
        return Signals(starts[first : end + 1], *entries)

    def signals_for(self, history: Histories, user: int) -> Signals:
        weights, strength = self.learned["undated_reorder"], np.log1p(history.recent)
        offset = weights["user's restaurants"] * math.log(len(strength))
        own = weights["own orders"] * strength + self.loyalty[history.restaurants] + offset
        return Signals(history.starts, history.restaurants, taste(strength, sum(strength.tolist())), own)

    def state(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        return named("table", self.table) | named("signals", self.everyone) | {"loyalty": self.loyalty}, self.learned

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray], learned: dict[str, Any]) -> "Default":
        return cls(regrouped("table", Table, arrays), regrouped("signals", Signals, arrays), arrays["loyalty"], learned)
