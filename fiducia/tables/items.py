"""The names of the items in an order."""

import json
import re
from collections.abc import Iterable
from itertools import chain

import numpy as np
import pandas as pd

from fiducia.tables.cells import NO_VALUE, distinct
from fiducia.tables.names import squash
from fiducia.tables.privacy import mask_contacts

_COUNT_FIRST = r"\d{1,3}(?: ?[x×*] | ?× ?)"
_COUNT = re.compile(rf"^{_COUNT_FIRST}| (?:[x×] ?\d{{1,3}}|\([x×] ?\d{{1,3}}\))$", re.IGNORECASE)
_STARTS_COUNTED = re.compile(_COUNT_FIRST, re.IGNORECASE)
_BEFORE_COUNT = re.compile(rf"[,;|\n] ?(?={_COUNT_FIRST})", re.IGNORECASE)
_ENTRY = re.compile(r"(?:\([^()]{0,200}\)|\[[^\[\]]{0,200}\]|[^,;|\n])+")
_PRODUCT_ID = re.compile(r"[a-z]{0,4}[-_#]?[\d._-]+|(?=.*\d)[0-9a-f-]{6,}", re.IGNORECASE)
_NAME_KEYS = ("name", "itemname", "item", "productname", "dish", "title")


def item_names(cell: str, is_list: bool) -> list[str]:
    """The items that one cell names. Counts mark a list in any column; bare commas only in a column of lists.

    >>> item_names("2 x Butter Naan, 1 x Rice, Dal and Papad", is_list=False)
    ['Butter Naan', 'Rice, Dal and Papad']
    >>> item_names("Thali (rice, dal); Lassi x2; 10442", is_list=True)
    ['Thali (rice, dal)', 'Lassi']
    """
    if cell.startswith(('["', "[{", "[]")):
        try:
            return _tidied(_names_in(json.loads(cell)))
        except (ValueError, RecursionError):
            pass
    if cell.startswith("['") and cell.endswith("]"):
        return _tidied(single or double for single, double in re.findall(r"'([^']*)'|\"([^\"]*)\"", cell))
    if _STARTS_COUNTED.match(cell):
        return _tidied(_BEFORE_COUNT.split(cell))
    return _tidied(_ENTRY.findall(cell) if is_list else [cell])


def _names_in(entries: Iterable[object]) -> list[str]:
    names = []
    for entry in entries:
        if isinstance(entry, dict):
            fields = {squash(key): value for key, value in entry.items()}
            entry = next((fields[key] for key in _NAME_KEYS if key in fields), None)
        if isinstance(entry, str):
            names.append(entry)
    return names


def _tidied(entries: Iterable[str]) -> list[str]:
    names = (_COUNT.sub("", " ".join(entry.split())).strip(" ,;") for entry in entries)
    return [mask_contacts(name) for name in names if name.lower() not in NO_VALUE and not _PRODUCT_ID.fullmatch(name)]


def spell_lists(cells: pd.Series) -> pd.Series:
    """Nested cells from JSON or Parquet, as the JSON text of the names in them."""
    if cells.dtype != object:
        return cells
    return cells.map(
        lambda cell: (
            json.dumps(_names_in(cell), ensure_ascii=False) if isinstance(cell, (list, tuple, np.ndarray)) else cell
        )
    )


def read_items(cells: pd.Series, is_list: bool) -> tuple[np.ndarray, pd.Categorical]:
    """For each item, the position of its row and its name."""
    codes, values = distinct(spell_lists(cells))
    lists = [item_names(value, is_list) for value in values.tolist()]
    names = pd.Categorical(pd.array(list(chain.from_iterable(lists)), dtype="str"))
    sizes = np.array([*map(len, lists), 0])
    starts, counts = (sizes.cumsum() - sizes)[codes], sizes[codes]
    rows = np.repeat(np.arange(len(codes)), counts)
    return rows, names[np.arange(len(rows)) + (starts - (counts.cumsum() - counts))[rows]]
