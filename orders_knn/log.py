"""An order log as numbered, sorted arrays, so that nothing depends on the order of the input's rows."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from orders_knn.errors import OrdersError
from orders_knn.kernel import Histories

LONGEST_PAUSE_DAYS = 31
RECENT_HALF_LIFE_DAYS = 120


@dataclass(frozen=True)
class Log:
    """One entry per user, restaurant and time, in that order. Users and restaurants are numbered in text order.

    `day` is the log's own clock. A stretch with no order at all counts for a month at most, so that a shutdown or
    one mistyped year does not make all else look ancient. Undated orders count as the oldest.
    """

    users: pd.Index
    restaurants: pd.Index
    user: np.ndarray
    restaurant: np.ndarray
    time: np.ndarray
    day: np.ndarray
    orders: np.ndarray
    _decayed: dict[float, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, orders: pd.DataFrame, listed: pd.Series | None = None) -> "Log":
        """Read `user`, `restaurant` and, if present, `time` and `orders`. `listed` adds restaurants with no orders."""
        for column in ("user", "restaurant"):
            if column not in orders or orders[column].isna().any():
                raise OrdersError(f"Every order needs a {column}. Add the column '{column}' or fill its blanks.")
        if "orders" in orders:
            orders = orders[orders["orders"] > 0]
        if orders.empty:
            raise OrdersError("There are no orders to learn from. Give a log with at least one.")
        time = orders["time"].to_numpy("datetime64[s]") if "time" in orders else np.full(len(orders), "NaT", "M8[s]")
        with ThreadPoolExecutor(1) as beside:
            # As an integer, NaT sorts first.
            by_time = beside.submit(time.view(np.int64).argsort)
            user, users = _numbered(orders["user"])
            restaurant, restaurants = _numbered(orders["restaurant"], listed)
        rows = by_time.result()
        time, pair = time[rows], (user * len(restaurants) + restaurant)[rows]
        pauses = np.diff(time, prepend=time[0]) / np.timedelta64(1, "D")
        day = np.fmax(pauses, 0, out=pauses).clip(max=LONGEST_PAUSE_DAYS, out=pauses).cumsum(out=pauses)
        order = _stable_order(pair)
        pair, seconds = pair[order], time.view(np.int64)[order]
        firsts = np.flatnonzero(np.append(True, (pair[1:] != pair[:-1]) | (seconds[1:] != seconds[:-1])))
        if "orders" in orders:
            counts = np.add.reduceat(orders["orders"].to_numpy(np.int64)[rows[order]], firsts)
        else:
            counts = np.diff(firsts, append=len(order))
        user, restaurant = np.divmod(pair[firsts], len(restaurants))
        order = order[firsts]
        return cls(users, restaurants, user, restaurant.astype(np.int32), time[order], day[order], counts)

    def recounted(self, orders: np.ndarray) -> "Log":
        """The same numbering with other counts. Entries left with no orders are dropped."""
        kept = np.flatnonzero(orders > 0)
        columns = {name: getattr(self, name)[kept] for name in ("user", "restaurant", "time", "day")}
        return replace(self, orders=orders[kept], **columns)

    def select(self, kept: np.ndarray) -> "Log":
        return self.recounted(self.orders * kept)

    def window(self, since: str | None, until: str | None) -> "Log":
        """The orders from the start of `since` to the end of `until`: each a year, month or day such as 2020-07."""
        if since is None and until is None:
            return self
        try:
            if not all(re.fullmatch(r"\d{4}(-\d\d){0,2}", str(end)) for end in (since, until) if end):
                raise ValueError
            start, end = np.datetime64(str(since or "0001")), np.datetime64(str(until or "9999")) + 1
        except ValueError:
            raise OrdersError("Write the time window's ends like 2020, 2020-07 or 2020-07-31.") from None
        kept = (self.time >= start) & (self.time < end)
        if not kept.any():
            raise OrdersError("No dated order falls in the time window. Widen it, or leave it out.")
        return self.select(kept)

    @cached_property
    def age(self) -> np.ndarray:
        """Days from each entry to the last."""
        return self.day.max() - self.day

    @cached_property
    def first(self) -> np.ndarray:
        """The first entry of each pair of user and restaurant."""
        return np.flatnonzero(np.diff(self.user * len(self.restaurants) + self.restaurant, prepend=-1))

    @cached_property
    def pair(self) -> np.ndarray:
        """The pair of each entry."""
        return np.repeat(np.arange(len(self.first)), np.diff(self.first, append=len(self.user)))

    @cached_property
    def last(self) -> np.ndarray:
        """The last entry of each pair."""
        return np.append(self.first[1:], len(self.user)) - 1

    def decayed(self, half_life: float) -> np.ndarray:
        """Each pair's orders, an order counting half as much every `half_life` days."""
        if half_life not in self._decayed:
            self._decayed[half_life] = np.bincount(self.pair, self.orders * np.exp2(self.age / -half_life))
        return self._decayed[half_life]

    @cached_property
    def pair_user(self) -> np.ndarray:
        return self.user[self.first]

    @cached_property
    def histories(self) -> Histories:
        """The pairs, user by user."""
        return Histories(
            starts=np.searchsorted(self.pair_user, np.arange(len(self.users) + 1)),
            restaurants=self.restaurant[self.first],
            counts=np.add.reduceat(self.orders, self.first),
            recent=self.decayed(RECENT_HALF_LIFE_DAYS),
        )

    def per_restaurant(self, pair_values: np.ndarray | None = None) -> np.ndarray:
        """Sum a value of each pair by restaurant, or count the pairs."""
        return np.bincount(self.histories.restaurants, pair_values, len(self.restaurants))

    def per_user(self, pair_values: np.ndarray | None = None) -> np.ndarray:
        """Sum a value of each pair by user, or count the pairs."""
        return np.bincount(self.pair_user, pair_values, len(self.users))

    def lifetimes(self) -> tuple[np.ndarray, np.ndarray]:
        """Days since each restaurant's first order and since its last; 0 and the log's length if it has none."""
        oldest, newest = np.zeros(len(self.restaurants)), np.full(len(self.restaurants), self.age.max())
        np.maximum.at(oldest, self.histories.restaurants, self.age[self.first])
        np.minimum.at(newest, self.histories.restaurants, self.age[self.last])
        return oldest, newest


def _stable_order(keys: np.ndarray) -> np.ndarray:
    """A stable argsort. Where each key has room for its position, sorting plain values is several times as fast."""
    bits = len(keys).bit_length()
    if int(keys.max()).bit_length() + bits > 63:
        return keys.argsort(kind="stable")
    packed = keys << bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << bits) - 1
    return packed


def _numbered(ids: pd.Series, more: pd.Series | None = None) -> tuple[np.ndarray, pd.Index]:
    codes, found = pd.factorize(ids)
    texts = pd.Series(found).astype("str")
    if more is not None:
        texts = pd.concat([texts, more.dropna().astype("str")])
    ranks, ordered = pd.factorize(texts, sort=True)
    return ranks.astype(np.int64)[codes], ordered
