"""The object that answers: it maps ids, and hands a method's signals to the listing kernel."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from orders_knn import kernel
from orders_knn.arrays import frozen, named, regrouped
from orders_knn.errors import OrdersError
from orders_knn.kernel import Catalogue, Histories, Rules, Table
from orders_knn.methods.base import Method
from orders_knn.methods.baselines import Popular
from orders_knn.methods.default import Default
from orders_knn.reasons import REASONS, SOURCES, Wording
from orders_knn.texts import Texts

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("user", "rank", "restaurant", "score", "source", "reason", "name")
MODES = {"discover": kernel.DISCOVER, "reorder": kernel.REORDER, "any": kernel.ANY}
TEXTS = ("users", "restaurants", "names", "cuisines")
CHUNK_ROWS = 250_000
MOST_ORDERS = 10**7


class Recommender:
    """A fitted method, with everything needed to turn its scores into lists. `orders_knn.fit` makes one."""

    def __init__(
        self, texts: dict[str, Texts], catalogue: Catalogue, histories: Histories, method: Method, fill: bool = True
    ) -> None:
        self.method, self.histories, self.catalogue = method, frozen(histories), frozen(catalogue)
        self._texts, self._fill = texts, fill
        self._open = frozen((~catalogue.closed,))[0]
        self._rank_lists: Any = None
        self._asked = False

    @property
    def restaurants(self) -> list[str]:
        """Every restaurant's id, sorted as text. An `allowed` mask lines up with this."""
        return self._texts["restaurants"].decoded

    @property
    def users(self) -> list[str]:
        """Every user's id, sorted as text."""
        return self._texts["users"].decoded

    def knows(self, user: str) -> bool:
        return self._texts["users"].find(str(user)) >= 0

    def unknown(self, restaurants: Iterable[str]) -> list[str]:
        """Those of `restaurants` that `recommend` would ignore in a history."""
        return [str(restaurant) for restaurant in restaurants if str(restaurant) not in self._numbers]

    def recommend(
        self,
        user: str | None = None,
        history: Mapping[str, int] | None = None,
        *,
        n: int = 10,
        mode: str = "discover",
        allowed: np.ndarray | None = None,
    ) -> list[dict[str, Any]]:
        """Up to `n` rows of `COLUMNS` for a user, or for a `history` of order counts, which replaces the user's own.

        With no known restaurant to go on, the list is the popular one.
        """
        user = None if user is None else str(user)
        number = -1 if user is None else self._texts["users"].find(user)
        request = self._request(n, mode, allowed)
        if history is None and number >= 0:
            histories, signals = self._stored(number, number + 1)
        else:
            histories = self._history(history or {})
            signals = self.method.signals_for(histories, number) if len(histories.counts) else None
        if signals is None:
            scoring, signals = self._popular_scoring, self._popular.signals_for(histories, -1)
            request = self._request(n, "any", allowed)
        else:
            scoring = self._scoring
        # Loading the compiled kernel takes far longer than one interpreted call, and a command makes only one.
        rank_lists: Any = self._compiled() if self._asked else kernel.rank_lists
        self._asked = True
        rows, scores = rank_lists(self.catalogue, *scoring, histories, frozen(signals), *request)
        ids, names, wording = self.restaurants, self._texts["names"].decoded, self._wording
        return [
            {
                "user": user,
                "rank": rank,
                "restaurant": ids[restaurant],
                "score": score,
                "source": REASONS[reason][0],
                "reason": wording(reason, subject),
                "name": names[restaurant],
            }
            for (_, rank, restaurant, reason, subject), score in zip(rows.tolist(), scores.tolist(), strict=True)
        ]

    def recommend_all(
        self, *, n: int = 10, mode: str = "discover", allowed: np.ndarray | None = None
    ) -> Iterator["pd.DataFrame"]:
        """Every user's rows, in order, as one or more frames of `COLUMNS`. All text but `user` is categorical."""
        import pandas as pd
        import pyarrow as pa

        from orders_knn.compiled import in_threads

        request, scoring, rank_lists = self._request(n, mode, allowed), self._scoring, self._compiled()
        texts = self._texts["users"]
        users = pa.LargeStringArray.from_buffers(len(texts), pa.py_buffer(texts.starts), pa.py_buffer(texts.data))
        restaurants = pd.Categorical(self.restaurants, self.restaurants)
        names = pd.Categorical(self._texts["names"].decoded)
        sources = pd.Categorical([source for source, _ in REASONS.values()], SOURCES)
        subjects = [len(part[2]) for part in self._wording.parts]
        reasons = pd.Categorical(
            [self._wording(kind, at) for kind, count in enumerate(subjects) for at in range(count)]
        )
        first_reason = np.cumsum([0, *subjects])
        step = max(1, CHUNK_ROWS // request[-1])

        def chunk(first: int) -> pd.DataFrame:
            histories, signals = self._stored(first, min(first + step, len(texts)))
            rows, scores = rank_lists(self.catalogue, *scoring, histories, frozen(signals), *request)
            user, rank, restaurant, reason, subject = rows.T
            columns = (
                pd.array(users.take(first + user), dtype="str"),
                rank,
                restaurants.take(restaurant),
                scores,
                sources.take(reason),
                reasons.take(first_reason[reason] + subject),
                names.take(restaurant),
            )
            return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))

        return in_threads(chunk, range(0, len(texts), step))

    def warm(self) -> "Recommender":
        """Load the compiled kernel now, so that no request waits for it."""
        self._asked = True
        self.recommend(history={self.restaurants[0]: 1})
        self.recommend()
        return self

    def state(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """The default method as plain arrays and JSON settings, for `restore`."""
        if not isinstance(self.method, Default):
            raise OrdersError("Only the default method is stored. Fit the others from the orders.")
        arrays, settings = self.method.state()
        arrays |= named("catalogue", self.catalogue) | named("histories", self.histories)
        for name, texts in self._texts.items():
            arrays |= {f"{name}_text": texts.data, f"{name}_starts": texts.starts}
        return arrays, {"fill": self._fill, "method": settings}

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray], settings: Mapping[str, Any]) -> "Recommender":
        """Rebuild from `state`. The arrays may be memory-mapped: none is copied."""
        arrays = {name: np.asarray(array) for name, array in arrays.items()}
        texts = {name: Texts(arrays[f"{name}_text"], arrays[f"{name}_starts"]) for name in TEXTS}
        catalogue, histories = regrouped("catalogue", Catalogue, arrays), regrouped("histories", Histories, arrays)
        return cls(texts, catalogue, histories, Default.restore(arrays, settings["method"]), settings["fill"])

    def _compiled(self) -> Any:
        if self._rank_lists is None:
            from orders_knn.compiled import rank_lists

            self._rank_lists = rank_lists
        return self._rank_lists

    def _request(self, n: int, mode: str, allowed: np.ndarray | None) -> tuple[np.ndarray, int, int]:
        if mode not in MODES:
            raise OrdersError(f"There is no mode {mode!r}. Choose from: {', '.join(MODES)}.")
        if n < 1:
            raise OrdersError(f"A list can't have {n} rows. Ask for at least 1.")
        if allowed is None:
            allowed = self._open
        elif np.shape(allowed) == self._open.shape:
            (allowed,) = frozen((np.logical_and(allowed, self._open),))
        else:
            raise OrdersError(f"The allowed mask needs one value for each of the {len(self._open)} restaurants.")
        return allowed, MODES[mode], min(int(n), len(allowed))

    def _stored(self, first: int, end: int) -> tuple[Histories, Any]:
        starts, *entries = self.histories
        return Histories(starts[first : end + 1], *entries), self.method.signals(first, end)

    def _history(self, history: Mapping[str, int]) -> Histories:
        counts: dict[int, int] = {}
        for restaurant, count in history.items():
            if not 1 <= count <= MOST_ORDERS:
                raise OrdersError(f"The history has {count} orders from {restaurant!r}. Give 1 to {MOST_ORDERS:,}.")
            if (number := self._numbers.get(str(restaurant))) is not None:
                counts[number] = counts.get(number, 0) + count
        numbers = sorted(counts)
        orders = np.array([counts[number] for number in numbers], np.int64)
        return frozen(Histories(np.array([0, len(numbers)]), np.array(numbers, np.int32), orders, orders.astype(float)))

    def _scoring_of(self, method: Method) -> tuple[Table, Rules]:
        catalogue = self.catalogue
        standing = (catalogue.popularity * catalogue.vigour, method.table.prior * catalogue.vigour)
        order = np.lexsort((-standing[0], catalogue.new, -standing[1]))
        return frozen(method.table), Rules(method.chances, method.floor, self._fill, *frozen((order, order.argsort())))

    @cached_property
    def _scoring(self) -> tuple[Table, Rules]:
        return self._scoring_of(self.method)

    @cached_property
    def _popular(self) -> Popular:
        return Popular(self.histories, self.catalogue.popularity)

    @cached_property
    def _popular_scoring(self) -> tuple[Table, Rules]:
        return self._scoring_of(self._popular)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {restaurant: number for number, restaurant in enumerate(self.restaurants)}

    @cached_property
    def _wording(self) -> Wording:
        return Wording(self._texts["names"].decoded, self._texts["cuisines"].decoded, self.method.reason)
