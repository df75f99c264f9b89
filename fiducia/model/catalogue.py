"""The restaurants that a model knows, numbered in the order of their ids."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from fiducia.errors import FiduciaError, NotFoundError

FIELDS = ("restaurant", "name", "city", "cuisines", "cost", "latitude", "longitude", "closed", "chain")


def plain(name: str) -> str:
    return " ".join(name.casefold().replace("’", "'").split())


class Catalogue:
    def __init__(self, columns: dict[str, list[Any]]) -> None:
        self.columns = columns
        self.ids: list[str] = columns["restaurant"]
        self.names: list[str] = columns["name"]
        self.cities: list[str | None] = columns["city"]
        self.open = ~np.array(columns["closed"], bool)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {restaurant: position for position, restaurant in enumerate(self.ids)}

    @cached_property
    def chains(self) -> np.ndarray:
        """A number shared by the branches of a chain: those with one `chain` or, failing that, one name."""
        numbers: dict[str, int] = {}
        labels = (plain(chain or name) for chain, name in zip(self.columns["chain"], self.names, strict=True))
        return np.array([numbers.setdefault(label, len(numbers)) for label in labels], int)

    @cached_property
    def measures(self) -> dict[str, np.ndarray]:
        return {field: np.array(self.columns[field], float) for field in ("cost", "latitude", "longitude")}

    @cached_property
    def by_city(self) -> dict[str, list[int]]:
        return _index([[city] if city else [] for city in self.cities])

    @cached_property
    def by_cuisine(self) -> dict[str, list[int]]:
        return _index(self.columns["cuisines"])

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        return _index([[name] for name in self.names])

    def called(self, restaurant: str) -> list[int]:
        """The restaurant with this id or, failing that, all with this name."""
        return (
            [self.positions[restaurant]] if restaurant in self.positions else self._by_name.get(plain(restaurant), [])
        )

    def describe(self, position: int) -> dict[str, Any]:
        return {field: self.columns[field][position] for field in FIELDS}

    def label(self, position: int) -> str:
        """A restaurant's id, with what tells it from others."""
        details = [
            each for each in (self.names[position], self.cities[position]) if each and each != self.ids[position]
        ]
        return f"{self.ids[position]} ({', '.join(details)})" if details else self.ids[position]

    def find(self, restaurant: str, preferred: np.ndarray) -> int:
        """The position of an open restaurant, from its id or its name. Filters can settle which branch is meant."""
        named = self.called(restaurant)
        if not named:
            from fiducia.dishes.search import nearest

            near = [position for position in nearest(restaurant, self.names) if self.open[position]]
            raise self._choose_from(f"There is no restaurant {restaurant!r}. The nearest", near)
        branches = [at for at in named if preferred[at]] or [at for at in named if self.open[at]]
        if not branches:
            raise FiduciaError(f"{self.label(named[0])} is closed. Choose another restaurant.")
        if len(branches) > 1:
            raise self._choose_from(f"{restaurant!r} has {len(branches)} branches. Give one's id", branches)
        return branches[0]

    def _choose_from(self, message: str, positions: list[int]) -> NotFoundError:
        return NotFoundError(
            f"{message}: {'; '.join(map(self.label, positions))}", tuple(self.ids[at] for at in positions)
        )


def _index(labels: list[list[str]]) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for position, own in enumerate(labels):
        for label in own:
            positions.setdefault(plain(label), []).append(position)
    return positions
