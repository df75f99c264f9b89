"""What every method provides."""

from abc import ABC, abstractmethod

import numpy as np

from orders_knn.kernel import Histories, Signals, Table


class Method(ABC):
    """A method scores a restaurant by a weighted sum of rows of its `table`. `kernel.Rules` explains the settings."""

    table: Table
    chances = False
    floor = 0.0
    reason = ""

    @abstractmethod
    def signals(self, first: int, end: int) -> Signals:
        """The signals of the log's users numbered `first` up to `end`."""

    @abstractmethod
    def signals_for(self, history: Histories, user: int) -> Signals:
        """The signals of one history that is not in the log. It stands in for `user`, or for nobody if that is -1."""


def plain_table(starts: np.ndarray, restaurants: np.ndarray, weights: np.ndarray, prior: np.ndarray) -> Table:
    """The table of a method whose rows are never named in a reason."""
    entries = starts.astype(np.int64), restaurants.astype(np.int32), weights.astype(np.float32)
    return Table(*entries, neutral=np.zeros(0), vouched=np.zeros(0, bool), prior=prior)
