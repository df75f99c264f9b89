"""Where a dish is best, and what to order at a restaurant: look-ups in the arrays that a build laid out."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
import orjson

from fiducia.model.catalogue import Catalogue
from fiducia.model.packed import Packed

Row = dict[str, Any]
ADVICE = ("order", "maybe", "divided", "skip")
CELL = np.dtype(
    [
        ("name", "<i4"),
        ("restaurant", "<i4"),
        ("score", "<f8"),
        ("margin", "<f8"),
        ("praise", "<i4"),
        ("mixed", "<i4"),
        ("complaints", "<i4"),
        ("thin", "?"),
        ("advice", "i1"),
    ]
)
STRONG_VOTES = 10
NAMES_KEPT = 100_000
_FACTS = ("evidence", "margin", "praise", "mixed", "complaints", "dishes", "sides", "quotes")
WHERE_COLUMNS = ("rank", "restaurant", "score", "name", "city", "source", "dish", "branches", *_FACTS)
MENU_COLUMNS = ("rank", "dish", "score", "advice", "restaurant", "name", *_FACTS)


class DishIndex:
    """A cell is a dish or family at a restaurant. `rankings` has each name's cells and `menus` each restaurant's."""

    def __init__(self, arrays: Mapping[str, np.ndarray], catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.cells, self.name_votes = arrays["cells"], arrays["name_votes"]
        self.names, self.rankings, self.menus = (Packed(arrays, name) for name in ("names", "rankings", "menus"))
        self._members, self._sides = Packed(arrays, "members"), Packed(arrays, "sides")
        self._quotes, self._cell_quotes = Packed(arrays, "quotes"), Packed(arrays, "cell_quotes")
        self.users, self._visits = Packed(arrays, "users"), Packed(arrays, "visits")
        self._generosity, self._affinity = arrays["generosity"], arrays["affinity"]
        # A table of names and numbers that fills as it is used: a command needs a few, and a server needs them fast.
        self._name, self.number = cache(self.names.text), lru_cache(NAMES_KEPT)(self.names.find)

    @cached_property
    def restaurant_of(self) -> np.ndarray:
        return np.ascontiguousarray(self.cells["restaurant"])

    @cached_property
    def commonest(self) -> tuple[list[str], list[int]]:
        """All names and their votes, the commonest first."""
        order = np.argsort(-self.name_votes, kind="stable")
        return list(map(self.names.text, order.tolist())), self.name_votes[order].tolist()

    def allowed_cells(self, dish: str, allowed: np.ndarray) -> np.ndarray:
        """A dish's cells at allowed restaurants, best first."""
        name = self.number(dish)
        cells = np.empty(0, int) if name is None else np.asarray(self.rankings[name])
        return cells[allowed.take(self.restaurant_of.take(cells))]

    def personalise(self, cells: np.ndarray, user: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The cells in one user's order, that user's scores, and which of those are personal: all."""
        shifts = np.full(len(self.catalogue.ids), self._generosity[user])
        shifts[np.asarray(self._visits[user])] += self._affinity[
            self._visits.starts[user] : self._visits.starts[user + 1]
        ]
        scores = self.cells["score"][cells] + shifts[self.restaurant_of[cells]]
        order = np.lexsort((-scores, self.cells["thin"][cells]))
        return cells[order], scores[order].clip(-1, 1).round(4), np.ones(len(cells), bool)

    def where(
        self, dish: str, n: int, cells: np.ndarray, scores: np.ndarray | None = None, personal: np.ndarray | None = None
    ) -> list[Row]:
        """Rows for the first `n` chains among ranked cells."""
        catalogue = self.catalogue
        chains = catalogue.chains.take(self.restaurant_of.take(cells))
        branches = np.bincount(chains)
        rows: list[Row] = []
        seen = set()
        for at, chain in enumerate(chains.data):
            if chain in seen:
                continue
            seen.add(chain)
            cell = cells.item(at)
            _, restaurant, score, margin, praise, mixed, complaints, thin, _ = self.cells.item(cell)
            row = {
                "rank": len(seen),
                "restaurant": catalogue.ids[restaurant],
                "score": score if scores is None else scores.item(at),
                "name": catalogue.names[restaurant],
                "city": catalogue.cities[restaurant],
                "source": "personal" if personal is not None and personal[at] else "popular",
                "dish": dish,
                "branches": branches.item(chain),
            }
            rows.append(self._with_facts(row, cell, thin, margin, praise, mixed, complaints))
            if len(rows) == n:
                break
        return rows

    def menu(self, restaurant: int, n: int) -> list[Row]:
        """Up to `n` dishes to consider, then up to `n` to skip."""
        cells = np.asarray(self.menus[restaurant])
        skipped = self.cells["advice"][cells] == ADVICE.index("skip")
        rows = []
        for rank, cell in enumerate([*cells[~skipped][:n].tolist(), *cells[skipped][:n].tolist()], 1):
            name, _, score, *facts, _, advice = self.cells.item(cell)
            row = {
                "rank": rank,
                "dish": self.names.text(name),
                "score": score,
                "advice": ADVICE[advice],
                "restaurant": self.catalogue.ids[restaurant],
                "name": self.catalogue.names[restaurant],
            }
            rows.append(self._with_facts(row, cell, ADVICE[advice] == "maybe", *facts))
        return rows

    def members(self, cell: int) -> list[str]:
        """The dishes that a cell covers, the most judged first."""
        return list(map(self._name, self._members[cell]))

    def best_liked(self, restaurant: int, n: int = 3) -> list[str]:
        lines = (self.cells.item(cell) for cell in self.menus[restaurant][:n])
        return [self.names.text(line[0]) for line in lines if ADVICE[line[-1]] == "order"]

    def _with_facts(
        self, row: Row, cell: int, thin: bool, margin: float, praise: int, mixed: int, complaints: int
    ) -> Row:
        row["evidence"] = "thin" if thin else "strong" if praise + mixed + complaints >= STRONG_VOTES else "fair"
        row["margin"] = margin
        row["praise"] = praise
        row["mixed"] = mixed
        row["complaints"] = complaints
        row["dishes"] = self.members(cell)
        row["sides"] = list(map(self._name, self._sides[cell]))
        quotes, starts = self._quotes.values, self._quotes.starts
        row["quotes"] = [orjson.loads(quotes[starts[at] : starts[at + 1]]) for at in self._cell_quotes[cell]]
        return row
