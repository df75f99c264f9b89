"""What a model holds, for someone who is looking around: its restaurants, its filters' choices and its dish map."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fiducia.dishes.families import is_ingredient
from fiducia.dishes.search import nearest
from fiducia.model.answers import Answers
from fiducia.model.catalogue import plain
from fiducia.model.dish_index import Row
from fiducia.model.filters import Filters
from fiducia.sides.communities import Communities
from fiducia.tables.lists import as_id

FEWEST_ON_MAP, MOST_ON_MAP = 24, 84
MAPPED_MENTIONS = 3
COST_STEPS = (0.25, 0.5, 0.75, 0.9)


class Directory:
    """The open restaurants, the best known first: by orders where the model has them, and then by verdicts.

    `regular` is a customer with a fuller history than most, to serve as an example.
    """

    def __init__(self, answers: Answers) -> None:
        self.answers, self.catalogue = answers, answers.catalogue
        catalogue = self.catalogue
        verdicts = orders = pd.Series(0, catalogue.ids)
        self.regular: str | None = None
        if answers.has_reviews:
            verdicts = answers.verdicts["restaurant"].value_counts().reindex(catalogue.ids, fill_value=0)
        if answers.has_orders:
            fitted = answers.recommendations.default
            orders = pd.Series(fitted.catalogue.popularity, fitted.restaurants).reindex(catalogue.ids, fill_value=0)
            places = np.diff(fitted.histories.starts)
            self.regular = fitted.users[int(np.argsort(places, kind="stable")[len(places) * 3 // 4])]
        self._verdicts: list[int] = verdicts.tolist()
        self._order = np.lexsort((-verdicts.to_numpy(), -orders.to_numpy()))
        self._names = list(map(plain, catalogue.names))
        self._namesakes = Counter(self._names)
        self.cities = sorted(str(catalogue.cities[at[0]]) for at in catalogue.by_city.values())
        self.cuisines = sorted(catalogue.by_cuisine)
        costs = catalogue.measures["cost"][~np.isnan(catalogue.measures["cost"])]
        self.costs = np.unique(np.quantile(costs, COST_STEPS, method="nearest")).tolist() if len(costs) else []

    def describe(self, restaurant: str) -> Row:
        position = self.catalogue.positions[restaurant]
        liked = self.answers.index.best_liked(position) if self.answers.has_reviews else []
        # Only its id tells a branch from another of the same name.
        branch = restaurant if self._namesakes[self._names[position]] > 1 else None
        known = {"verdicts": self._verdicts[position], "dishes": liked, "branch": branch}
        return self.catalogue.describe(position) | known

    def find(self, restaurant: str) -> Row:
        """From an id or a name."""
        return self.describe(self.catalogue.ids[self.catalogue.find(as_id(restaurant), self.catalogue.open)])

    def dish_at(self, dish: str, restaurant: str) -> Row | None:
        """The `where` row of one restaurant, if anyone has judged the dish there."""
        return next(iter(self.answers.where(dish, filters=Filters(allow=[restaurant]))), None)

    def search(self, typed: str, n: int, filters: Filters) -> list[Row]:
        """Those whose names hold `typed` or, failing that, are nearest to it."""
        allowed, wanted = self._order[filters.mask(self.catalogue)[self._order]].tolist(), plain(typed)
        found = [at for at in allowed if wanted in self._names[at]]
        found = found or [allowed[at] for at in nearest(typed, [self._names[at] for at in allowed])]
        return [self.describe(self.catalogue.ids[at]) for at in found[:n]]

    def favourite_dishes(self, n: int) -> list[Row]:
        """The most judged dishes, each with its best restaurant. `chicken` is no dish to go out for."""
        rows = (row for row in self.answers.dishes("", 3 * n) if not is_ingredient(row["dish"]))
        return [row | {"best": best[0]} for row in rows if (best := self.answers.where(row["dish"], n=1))][:n]


@dataclass(frozen=True)
class DishMap:
    """`dishes` have `dish, community, mentions, x, y`; `links` join their numbers. `size` is in label heights."""

    dishes: dict[Any, Any]
    links: list[tuple[int, int]]
    size: tuple[float, float]


def dish_map(answers: Answers) -> DishMap:
    groups = answers.side_finder.groups
    often = int((groups["dish"].value_counts() >= MAPPED_MENTIONS).sum())
    members, links = Communities(size=min(max(often, FEWEST_ON_MAP), MOST_ON_MAP)).fit(groups).layout(links=2)
    return DishMap(members.to_dict("index"), links, members.attrs["size"])
