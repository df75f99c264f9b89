"""What the default method sees of a log at one moment, and the weights that it starts from."""

from functools import cached_property

import numpy as np

from orders_knn.log import Log
from orders_knn.methods.affinity import affinities, by_user
from orders_knn.methods.default import taste

HALF_LIVES = (7, 30, 120, 480)

# Untuned, a restaurant's chance is in proportion to the customers that it wins, times the lifts' geometric mean,
# and a user goes back in proportion to their own orders. All other weights start at 0.
START = {
    **{f"first orders, {days} days": 1 / len(HALF_LIVES) for days in HALF_LIVES},
    **{f"own orders, {days} days": 1 / (len(HALF_LIVES) + 1) for days in HALF_LIVES},
    "own orders": 1.0,
    "shared customers": 0.5,
    "two steps away": 0.5,
}


def _weeks(days: np.ndarray) -> np.ndarray:
    return np.log1p(days / 7)


class Snapshot:
    """Features by name: of each restaurant, of each pair of user and restaurant, and between restaurants."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.decayed = {days: log.decayed(days) for days in HALF_LIVES}
        strength = np.log1p(self.decayed[HALF_LIVES[-1]]).clip(1e-9)
        self.strength = by_user(log, strength)
        self.taste = by_user(log, taste(strength, log.per_user(strength)[log.pair_user]))
        self.affinities = affinities(self.strength)
        self.trading = log.per_restaurant() > 0

    @cached_property
    def restaurants(self) -> dict[str, np.ndarray]:
        log, features = self.log, {}
        for days, decayed in self.decayed.items():
            features[f"orders, {days} days"] = np.log(log.per_restaurant(decayed) + 0.5)
            features[f"first orders, {days} days"] = np.log(
                log.per_restaurant(np.exp2(log.age[log.first] / -days)) + 0.5
            )
        oldest, newest = log.lifetimes()
        return features | {"age": _weeks(oldest), "silence": _weeks(newest)}

    @cached_property
    def loyalty(self) -> dict[str, np.ndarray]:
        """What a restaurant itself says about whether a customer comes back."""
        log = self.log
        repeats = np.log((log.per_restaurant(log.histories.counts) + 2) / (log.per_restaurant() + 1))
        trend = self.restaurants["orders, 30 days"] - self.restaurants["orders, 120 days"]
        return {
            "constant": np.ones(len(repeats)),
            "orders per customer": repeats,
            "trend": trend,
            "silence": self.restaurants["silence"],
        }

    def undated_pairs(self, pairs: np.ndarray | slice) -> dict[str, np.ndarray]:
        """The features that a history of bare counts has too."""
        log = self.log
        return {
            "own orders": np.log1p(log.histories.counts[pairs]),
            "user's restaurants": np.log(log.per_user()[log.pair_user[pairs]]),
            **{name: values[log.histories.restaurants[pairs]] for name, values in self.loyalty.items()},
        }

    def pairs(self, pairs: np.ndarray | slice) -> dict[str, np.ndarray]:
        log = self.log
        user, user_silence = log.pair_user[pairs], np.full(len(log.users), np.inf)
        np.minimum.at(user_silence, log.pair_user, log.age[log.last])
        return {
            **self.undated_pairs(pairs),
            **{f"own orders, {days} days": np.log1p(decayed[pairs]) for days, decayed in self.decayed.items()},
            "since last order": _weeks(log.age[log.last[pairs]]),
            "since first order": _weeks(log.age[log.first[pairs]]),
            "user's orders": np.log(log.per_user(log.histories.counts)[user]),
            "user's silence": _weeks(user_silence[user]),
        }
