"""Every query, answered as plain rows. The command line, HTTP and DataFrames all wrap these."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from fiducia.dishes.aliases import Aliases
from fiducia.dishes.spelling import spell
from fiducia.errors import FiduciaError, NotFoundError
from fiducia.model.catalogue import Catalogue, plain
from fiducia.model.dish_index import DishIndex, Row
from fiducia.model.filters import Filters
from fiducia.model.generation import Generation
from fiducia.model.sides import Sides
from fiducia.tables.lists import as_id

if TYPE_CHECKING:
    import pandas as pd

    from fiducia.model.paper_rankings import PaperRankings
    from fiducia.model.recommending import Recommendations
    from fiducia.sides.communities import Communities

WHERE_METHODS = ("default", "baseline", "user-item", "item-item", "fm")
NO_FILTERS = Filters()
# Rarer names make poor suggestions, and slow ones.
SUGGESTED_FROM = 3000


class Answers:
    def __init__(self, generation: Generation) -> None:
        self.generation = generation
        self.catalogue = Catalogue(generation.document("restaurants"))
        self.aliases = Aliases(generation.document("aliases"))
        self.has_reviews, self.has_orders = generation.has("verdicts"), generation.has("orders")
        self._index = DishIndex(generation.arrays("dishes"), self.catalogue) if self.has_reviews else None
        self.side_finder = Sides(generation, self._index)

    @property
    def index(self) -> DishIndex:
        return self._require_reviews()

    def _require_reviews(self) -> DishIndex:
        if self._index is None:
            raise FiduciaError("This model has orders but no reviews. Build it with --reviews too.")
        return self._index

    @cached_property
    def recommendations(self) -> Recommendations:
        if not self.has_orders:
            raise FiduciaError("This model has reviews but no orders. Build it with --orders too.")
        from fiducia.model.recommending import Recommendations

        return Recommendations(self.generation, self.catalogue, self._index)

    @cached_property
    def _paper(self) -> PaperRankings:
        from fiducia.model.paper_rankings import PaperRankings

        return PaperRankings(self.generation, self.index)

    def where(
        self, dish: str, user: Any = None, n: int = 10, method: str = "default", filters: Filters = NO_FILTERS
    ) -> list[Row]:
        check_count(n)
        if method not in WHERE_METHODS:
            raise FiduciaError(f"There is no ranking method {method!r}. Choose {', '.join(WHERE_METHODS)}.")
        index, dish = self.index, self.dish_name(dish)
        user = None if user is None else as_id(user)
        cells = index.allowed_cells(dish, filters.mask(self.catalogue))
        if method != "default" and len(cells):
            return index.where(dish, n, *self._paper.rank(cells, method, user))
        if user is not None and (known := index.users.find(user)) is not None:
            return index.where(dish, n, *index.personalise(cells, known))
        return index.where(dish, n, cells)

    def menu(self, restaurant: Any, n: int = 10, filters: Filters = NO_FILTERS) -> list[Row]:
        check_count(n)
        index, allowed = self.index, filters.mask(self.catalogue)
        position = self.catalogue.find(as_id(restaurant), allowed)
        return index.menu(position, n) if allowed[position] else []

    def sides(
        self, dish: str, restaurant: Any = None, n: int = 5, method: str = "pairing", filters: Filters = NO_FILTERS
    ) -> list[Row]:
        check_count(n)
        if not self.has_reviews and not len(self.side_finder.names):
            raise FiduciaError("This model has no reviews, and its orders list no items. Build it with --reviews too.")
        allowed = filters.mask(self.catalogue)
        if restaurant is not None:
            allowed = allowed & (np.arange(len(allowed)) == self.catalogue.find(as_id(restaurant), allowed))
        return self.side_finder.rows(self.dish_name(dish), allowed, method, n)

    def why_no_sides(self, dish: str, restaurant: Any, filters: Filters) -> str:
        dish, allowed = self.dish_name(dish), filters.mask(self.catalogue)
        if restaurant is None:
            return f"No well-liked dish that suits {dish} comes up with it often enough at the restaurants allowed."
        position = self.catalogue.find(as_id(restaurant), allowed)
        name = self.catalogue.names[position]
        if not allowed[position]:
            return f"The filters leave out {name}."
        if self.has_reviews and not len(self.index.menus[position]):
            return f"{name} has too few reviews that praise a dish."
        return f"The reviews of {name} praise no dish that goes with {dish}."

    def communities(self) -> Communities:
        self._require_reviews()
        return self.side_finder.communities

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        self._require_reviews()
        return self.generation.table("verdicts").astype({"restaurant": "category", "dish": "category"})

    def dishes(self, typed: str = "", n: int = 10) -> list[Row]:
        """Completions of a dish's name, with how many verdicts each has."""
        from fiducia.dishes.search import complete

        check_count(n)
        names, votes = self.index.commonest
        return [{"dish": names[at], "verdicts": votes[at]} for at in complete(_in_latin(typed), names, n)]

    def dish_name(self, typed: str) -> str:
        """The model's name for a dish as a person types it."""
        index, paired = self._index, self.side_finder.names
        for name in self._readings(typed):
            if (index and index.number(name) is not None) or paired.find(name) is not None:
                return name
        from fiducia.dishes.search import nearest

        names = index.commonest[0][:SUGGESTED_FROM] if index else list(map(paired.text, range(len(paired))))
        near = tuple(names[at] for at in nearest(spell(_in_latin(typed)), names))
        raise NotFoundError(
            f"No verdict is about {typed!r}." + (f" The nearest dishes: {', '.join(near)}" if near else ""), near
        )

    def _readings(self, typed: str) -> Iterator[str]:
        yield plain(typed)
        yield self.aliases.rename(spell(_in_latin(typed)))


def _in_latin(typed: str) -> str:
    if typed.isascii():
        return typed
    from fiducia.text.gloss import gloss

    return gloss(typed).text


def check_count(n: int) -> None:
    if not isinstance(n, int | Integral) or n < 1:
        raise FiduciaError(f"n must be a whole number from 1 up, not {n!r}.")
