"""A user's own names for dishes."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from fiducia.dishes.spelling import spell

if TYPE_CHECKING:
    import pandas as pd


class Aliases:
    """Renames a dish, also inside a longer name.

    >>> Aliases({"Puchkas": "pani puri"}).rename("dahi puchka")
    'dahi pani puri'
    """

    def __init__(self, given: Mapping[str, str]) -> None:
        self.given = dict(given)
        wanted = {alias: " ".join(dish.casefold().split()) for alias, dish in given.items()}
        # Each target maps to itself: it keeps the user's spelling, and no alias is applied inside it.
        self._names = {spell(dish): dish for dish in wanted.values()} | {spell(a): dish for a, dish in wanted.items()}
        longest_first = sorted(filter(None, self._names), key=len, reverse=True)
        self._pattern = re.compile(rf"(?<!\S)(?:{'|'.join(map(re.escape, longest_first))})(?!\S)")

    def rename(self, dish: str) -> str:
        return self._pattern.sub(lambda found: self._names.get(found[0], found[0]), dish) if self._names else dish

    def rename_all(self, dishes: pd.Series, spelling: Callable[[str], str] = str) -> pd.Series:
        return dishes.map({dish: self.rename(spelling(dish)) for dish in dishes.unique()}).astype("str")
