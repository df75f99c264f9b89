"""Which restaurants a query may answer with. Every query takes the same filters, as one mask."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from fiducia.errors import FiduciaError, NotFoundError
from fiducia.model.catalogue import Catalogue, plain
from fiducia.tables.lists import as_id, read_list

EARTH_RADIUS_KM = 6371.0
DEFAULT_WITHIN_KM = 5.0


@dataclass(frozen=True)
class Filters:
    """A restaurant must pass every filter given; one whose city, cost or place is unknown fails that filter.

    `city` and `cuisine` take one value or several. `near` is a latitude and longitude. An empty `allow` allows none.
    """

    city: str | Iterable[str] | None = None
    cuisine: str | Iterable[str] | None = None
    min_cost: float | None = None
    max_cost: float | None = None
    near: tuple[float, float] | None = None
    within_km: float | None = None
    allow: Iterable[Any] | None = None
    deny: Iterable[Any] | None = None

    def mask(self, catalogue: Catalogue) -> np.ndarray:
        allowed = catalogue.open
        if cities := _several(self.city):
            allowed = allowed & _labelled(catalogue, catalogue.by_city, "city", cities)
        if cuisines := _several(self.cuisine):
            allowed = allowed & _labelled(catalogue, catalogue.by_cuisine, "cuisine", cuisines)
        if self.min_cost is not None:
            allowed = allowed & (_measure(catalogue, "cost") >= self.min_cost)
        if self.max_cost is not None:
            allowed = allowed & (_measure(catalogue, "cost") <= self.max_cost)
        if self.near is not None or self.within_km is not None:
            allowed = allowed & self._nearby(catalogue)
        if self.allow is not None:
            allowed = allowed & _listed(catalogue, self.allow)
        if self.deny is not None:
            allowed = allowed & ~_listed(catalogue, self.deny)
        return allowed

    def _nearby(self, catalogue: Catalogue) -> np.ndarray:
        near, radius = self.near, DEFAULT_WITHIN_KM if self.within_km is None else self.within_km
        if near is None or len(near) != 2 or not (abs(near[0]) <= 90 and abs(near[1]) <= 180 and radius >= 0):
            raise FiduciaError("Give near as a latitude (-90 to 90) and a longitude (-180 to 180), and 0 or more km.")
        latitude, longitude = np.radians(near)
        latitudes, longitudes = (np.radians(_measure(catalogue, field)) for field in ("latitude", "longitude"))
        haversine = np.sin((latitudes - latitude) / 2) ** 2
        haversine += np.cos(latitudes) * np.cos(latitude) * np.sin((longitudes - longitude) / 2) ** 2
        return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1))) <= radius


def parse_point(text: str | None) -> tuple[float, float] | None:
    if not text:
        return None
    try:
        latitude, longitude = map(float, text.split(","))
    except ValueError:
        raise FiduciaError(f"near is {text!r}. Give a latitude and a longitude, as in 17.44,78.35.") from None
    return latitude, longitude


def _several(values: Any) -> list[Any]:
    if values is None or isinstance(values, str):
        return [values] if values else []
    return list(values) if isinstance(values, Iterable) and not hasattr(values, "columns") else [values]


def _lacking(field: str) -> FiduciaError:
    return FiduciaError(f"The model knows no restaurant's {field}. Build it with --restaurants and a {field} column.")


def _measure(catalogue: Catalogue, field: str) -> np.ndarray:
    if np.isnan(catalogue.measures[field]).all():
        raise _lacking(field)
    return catalogue.measures[field]


def _labelled(catalogue: Catalogue, index: dict[str, list[int]], field: str, wanted: list[str]) -> np.ndarray:
    if not index:
        raise _lacking(field)
    mask = np.zeros(len(catalogue.ids), bool)
    for label in wanted:
        if plain(label) not in index:
            from fiducia.dishes.search import nearest

            known = sorted(index)
            near = tuple(known[at] for at in nearest(label, known))
            raise NotFoundError(f"No restaurant has the {field} {label!r}. The nearest: {', '.join(near)}", near)
        mask[index[plain(label)]] = True
    return mask


def _listed(catalogue: Catalogue, entries: Any) -> np.ndarray:
    """Entries are ids, names, or paths and DataFrames that list them. A platform's list may hold ids unknown here."""
    positions = []
    for entry in _several(entries):
        for restaurant in read_list(entry) if isinstance(entry, PathLike) or hasattr(entry, "columns") else [entry]:
            positions += catalogue.called(as_id(restaurant))
    mask = np.zeros(len(catalogue.ids), bool)
    mask[positions] = True
    return mask
