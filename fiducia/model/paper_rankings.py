"""`where` by the Fiducia paper's methods, each fitted on the stored verdicts when first asked for."""

from functools import cached_property

import numpy as np
import pandas as pd

from fiducia.model.dish_index import DishIndex
from fiducia.model.generation import Generation
from fiducia.ranking.collaborative import METHODS, Recommender
from fiducia.ranking.evidence import Evidence
from fiducia.ranking.with_sides import with_sides
from fiducia.sides.pairing import Pairing, mention_groups


class PaperRankings:
    def __init__(self, generation: Generation, index: DishIndex) -> None:
        self.generation, self.index = generation, index
        self.verdicts = generation.table("verdicts")
        self._fitted: dict[str, Recommender] = {}

    @cached_property
    def evidence(self) -> Evidence:
        groups = mention_groups(self.generation.table("mentions", ["review_id", "dish"]))
        reviews = self.generation.table("reviews", ["review_id", "restaurant", "user", "stars", "time"])
        return Evidence(self.verdicts, reviews, Pairing().fit(groups).pairs)

    def rank(self, cells: np.ndarray, method: str, user: str | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The cells in the method's order, their scores, and which of those are personal.

        The paper's item is one dish, so a family at a restaurant scores as its most judged member there.
        """
        index = self.index
        restaurants = [index.catalogue.ids[position] for position in index.restaurant_of[cells]]
        dishes = [index.members(cell)[0] for cell in cells.tolist()]
        items = pd.DataFrame({"user": user, "restaurant": restaurants, "dish": dishes}, dtype="str")
        if method not in self._fitted:
            self._fitted[method] = METHODS[method]().fit(self._featured(self.verdicts, method))
        items = items.join(self._fitted[method].predict(self._featured(items, method)))
        if method == "baseline":
            items["order"] = index.cells["praise"][cells]
        best = items.sort_values("order", ascending=False, kind="stable")
        personal = (
            ~best["fallback"] & (method != "baseline") & (user is not None and index.users.find(user) is not None)
        )
        return cells[best.index], best["score"].round(4).to_numpy(), personal.to_numpy()

    def _featured(self, rows: pd.DataFrame, method: str) -> pd.DataFrame:
        return with_sides(rows, self.evidence) if method == "fm" else rows
