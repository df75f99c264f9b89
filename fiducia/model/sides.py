"""What goes with a dish, by each method."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np
import orjson

from fiducia.dishes.families import families, root
from fiducia.errors import FiduciaError
from fiducia.model.dish_index import DishIndex, Row
from fiducia.model.generation import Generation
from fiducia.model.packed import Packed
from fiducia.sides.complements import fit_as_side

if TYPE_CHECKING:
    import pandas as pd

    from fiducia.sides.communities import Communities

SIDES_METHODS = ("pairing", "lda", "louvain")
SIDES_COLUMNS = ("rank", "side", "score", "source", "dish", "together", "praise", "complaints")
# With no restaurant named, LDA is fitted for this many of the dish's best places.
LDA_RESTAURANTS = 8


class Sides:
    def __init__(self, generation: Generation, index: DishIndex | None) -> None:
        self.generation, self.index = generation, index
        arrays = generation.arrays("pairs")
        self.names, self._sides = Packed(arrays, "names"), Packed(arrays, "sides")
        self._sold, self._sellers = Packed(arrays, "sold"), Packed(arrays, "sellers")
        self.topics = lru_cache(256)(self._topics)

    def rows(self, dish: str, allowed: np.ndarray, method: str, n: int) -> list[Row]:
        """Sides that are liked at the `allowed` restaurants. One that nobody has judged will do if they sell it."""
        rows = []
        for side, strength, together in self._offers(dish, allowed, method):
            praise, complaints = self._votes(side, allowed)
            if praise > complaints or (not complaints and self._is_sold(side, allowed)):
                score = round(strength * (praise + 1) / (praise + complaints + 2), 4)
                rows.append((-score, side, together, praise, complaints))
        best: dict[str, tuple] = {}
        for loss, side, *counts in sorted(rows):
            best.setdefault(root(side), (side, -loss, method, dish, *counts))
        return [dict(zip(SIDES_COLUMNS, (rank, *row), strict=True)) for rank, row in enumerate(best.values(), 1)][:n]

    def _offers(self, dish: str, allowed: np.ndarray, method: str) -> list[tuple[str, float, int | None]]:
        if method == "pairing":
            at = self.names.find(dish)
            return [] if at is None else orjson.loads(self._sides[at])
        if method not in SIDES_METHODS:
            raise FiduciaError(f"There is no sides method {method!r}. Choose {', '.join(SIDES_METHODS)}.")
        if self.index is None:
            raise FiduciaError(f"--method {method} needs reviews. Build the model with --reviews, or use pairing.")
        if method == "louvain":
            found = next(filter(None, map(self.communities.companions, (dish, *families(dish)))), {})
        else:
            found = self._share_topics(dish, self.index, allowed)
        total = sum(found.values())
        return [(side, weight / total, None) for side, weight in found.items() if fit_as_side(dish, side)]

    def _share_topics(self, dish: str, index: DishIndex, allowed: np.ndarray) -> dict[str, float]:
        from fiducia.sides.topics import companions

        found: dict[str, float] = {}
        for position in index.restaurant_of[index.allowed_cells(dish, allowed)[:LDA_RESTAURANTS]]:
            for side, weight in companions(self.topics(index.catalogue.ids[position]), dish).items():
                found[side] = found.get(side, 0) + weight
        return found

    def _is_sold(self, side: str, allowed: np.ndarray) -> bool:
        at = self._sold.find(side)
        return at is not None and allowed[np.asarray(self._sellers[at])].any()

    def _votes(self, side: str, allowed: np.ndarray) -> tuple[int, int]:
        if self.index is None:
            return 0, 0
        cells = self.index.allowed_cells(side, allowed)
        return int(self.index.cells["praise"][cells].sum()), int(self.index.cells["complaints"][cells].sum())

    @cached_property
    def groups(self) -> pd.DataFrame:
        from fiducia.sides.pairing import mention_groups

        return mention_groups(self.generation.table("mentions", ["review_id", "dish"]))

    @cached_property
    def communities(self) -> Communities:
        from fiducia.sides.communities import Communities

        return Communities().fit(self.groups)

    def _topics(self, restaurant: str) -> pd.DataFrame:
        from fiducia.sides.topics import topics

        reviews = self.generation.table("reviews", restaurants=[restaurant])
        reviews["text"] = reviews["translation"].fillna(reviews["text"])
        return topics(reviews, self.generation.table("mentions", restaurants=[restaurant]))
