"""Where a customer should order next: `orders_knn`, joined to the model's filters and best-liked dishes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

import orders_knn
from fiducia.errors import FiduciaError
from fiducia.model.catalogue import Catalogue
from fiducia.model.dish_index import DishIndex, Row
from fiducia.model.filters import Filters
from fiducia.model.generation import Generation
from fiducia.tables.lists import as_id
from orders_knn import OrdersError, Recommender

if TYPE_CHECKING:
    import pandas as pd

RECOMMEND_COLUMNS = (*orders_knn.COLUMNS, "dishes")
History = Mapping[Any, int] | Iterable[Any]


@dataclass(frozen=True)
class Method:
    """A method of `orders_knn` and its options. Only the default is stored; others are fitted when first used."""

    method: str = "default"
    k: int | None = None
    pmin: float | None = None
    since: str | None = None
    until: str | None = None
    paper: bool = False


DEFAULT = Method()


def fit_orders(
    orders: pd.DataFrame, catalogue: Catalogue, offered: Iterable[int], method: Method = DEFAULT
) -> Recommender:
    """Fit for the restaurants at the `offered` positions: those that are listed or ordered from."""
    import pandas as pd

    restaurants = pd.DataFrame(catalogue.columns).iloc[list(offered)]
    return _mendable(orders_knn.fit, orders, restaurants, **asdict(method))


def count_history(history: History) -> Counter[str]:
    counts: Counter[str] = Counter()
    items = (
        history.items()
        if hasattr(history, "items")
        else ((each, 1) for each in ([history] if isinstance(history, str) else history))
    )
    for restaurant, count in items:
        counts[as_id(restaurant)] += count
    return counts


class Recommendations:
    def __init__(self, generation: Generation, catalogue: Catalogue, index: DishIndex | None) -> None:
        self.generation, self.catalogue = generation, catalogue
        self.default = Recommender.restore(generation.arrays("orders"), generation.document("orders"))
        self._positions = np.array([catalogue.positions[restaurant] for restaurant in self.default.restaurants])
        self._fitted = lru_cache(4)(self._fit)
        self._best_liked = cache(lambda restaurant: index.best_liked(catalogue.positions[restaurant]) if index else [])

    def rows(
        self, user: Any, history: History | None, n: int, mode: str, method: Method, filters: Filters
    ) -> list[Row]:
        if user is None and history is None:
            raise FiduciaError("Say whom to recommend for: give a user or a history.")
        rows = _mendable(
            self._recommender(method).recommend,
            None if user is None else as_id(user),
            None if history is None else self._by_id(history),
            n=n,
            mode=mode,
            allowed=filters.mask(self.catalogue)[self._positions],
        )
        for row in rows:
            row["dishes"] = list(self._best_liked(row["restaurant"]))
        return rows

    def everyone(self, n: int, mode: str, method: Method, filters: Filters) -> Iterator[pd.DataFrame]:
        """Every user's rows, in chunks."""
        import pandas as pd
        import pyarrow as pa

        recommender, allowed = self._recommender(method), filters.mask(self.catalogue)[self._positions]
        liked = pa.array(map(self._best_liked, recommender.restaurants), pa.list_(pa.string()))
        for chunk in _mendable(recommender.recommend_all, n=n, mode=mode, allowed=allowed):
            dishes = pa.DictionaryArray.from_arrays(chunk["restaurant"].cat.codes.to_numpy(), liked)
            yield chunk.assign(dishes=pd.arrays.ArrowExtensionArray(dishes))

    def everyone_at_once(self, n: int, mode: str, method: Method, filters: Filters) -> pd.DataFrame:
        import pandas as pd
        import pyarrow as pa

        decoded = (
            chunk.assign(dishes=pd.arrays.ArrowExtensionArray(pa.array(chunk["dishes"]).dictionary_decode()))
            for chunk in self.everyone(n, mode, method, filters)
        )
        return pd.concat(decoded, ignore_index=True)

    def knows(self, user: Any) -> bool:
        return self.default.knows(as_id(user))

    def unknown(self, history: History | None) -> list[str]:
        return self.default.unknown(self._by_id(history or {}))

    def _by_id(self, history: History) -> Counter[str]:
        """A name will do for an id, unless branches share it."""
        counts: Counter[str] = Counter()
        for restaurant, count in count_history(history).items():
            named = self.catalogue.called(restaurant)
            counts[self.catalogue.ids[named[0]] if len(named) == 1 else restaurant] += count
        return counts

    def _recommender(self, method: Method) -> Recommender:
        return self.default if method is DEFAULT or method == DEFAULT else self._fitted(method)

    def _fit(self, method: Method) -> Recommender:
        return fit_orders(self.generation.table("orders"), self.catalogue, self._positions, method)


def _mendable(call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """Callers have one kind of error to catch."""
    try:
        return call(*arguments, **options)
    except OrdersError as error:
        raise FiduciaError(str(error)) from None
