"""What is known of each restaurant."""

import re

import pandas as pd

from fiducia.tables.cells import (
    NO_VALUE,
    convert,
    is_filled,
    parse_amounts,
    read_flags,
    read_ids,
    read_labels,
    read_numbers,
)
from fiducia.tables.items import spell_lists
from fiducia.tables.options import ReadOptions
from fiducia.tables.summary import Summary
from fiducia.tables.table import Source, Table, column

_SHUT = r"^closed$|permanent|inactive|disabled|delisted|deleted|suspended|shut|temporarily[ _]closed|closed[ _]temp"
_ONE_AMOUNT = r"^[^\d-]*(\d(?:[\d,.'’\s]*\d)?)(?:\D*|\D*for 2\D*)$"


def read_restaurants(source: Source, options: ReadOptions | None = None) -> tuple[pd.DataFrame, Summary]:
    """One row for each id: `restaurant, name, city, cuisines, cost, latitude, longitude, closed, chain`.

    >>> places, _ = read_restaurants(pd.DataFrame({"Name": ["Rumi"], "Cost": ["₹1,300"], "Cuisines": ["Thai, Cafe"]}))
    >>> places[["restaurant", "cuisines", "cost"]].to_dict("records")
    [{'restaurant': 'Rumi', 'cuisines': ['thai', 'cafe'], 'cost': 1300.0}]
    """
    table = Table(source, "restaurants", ("restaurant",), options)
    raw = table.read()
    ids = read_ids(table, raw["restaurant"])
    raw = table.leave_out(raw, ids.isna(), "no restaurant")
    places = pd.DataFrame(
        {
            "restaurant": ids,
            "name": read_labels(column(raw, "name")).fillna(ids),
            "city": _known(column(raw, "city")),
            "cuisines": _known(spell_lists(column(raw, "cuisines"))),
            "cost": _costs(table, column(raw, "cost")),
            "latitude": _degrees(table, column(raw, "latitude"), 90),
            "longitude": _degrees(table, column(raw, "longitude"), 180),
            "closed": _is_closed(table, raw),
            "chain": read_ids(table, column(raw, "chain")).where(is_filled(column(raw, "chain"))),
        },
        raw.index,
    )
    nowhere = (
        places["latitude"].isna() | places["longitude"].isna() | (places[["latitude", "longitude"]] == 0).all(axis=1)
    )
    places.loc[nowhere, ["latitude", "longitude"]] = float("nan")
    places = _one_row_each(table, places)
    places["cuisines"] = pd.Series([_cuisines(cell) for cell in places["cuisines"].fillna("")], places.index, object)
    return places.reset_index(drop=True), table.summary


def _known(cells: pd.Series) -> pd.Series:
    return read_labels(cells).where(is_filled(cells))


def _cuisines(cell: str) -> list[str]:
    names = (name.strip(" []'\"\t\r").lower() for name in re.split(r"[,;|\n]", cell))
    return list(dict.fromkeys(name for name in names if name not in NO_VALUE))


def _costs(table: Table, cells: pd.Series) -> pd.Series:
    costs = read_numbers(cells, lambda values: parse_amounts(values.str.extract(_ONE_AMOUNT)[0].fillna(values)))
    costs = costs.where(costs > 0)
    table.note(costs.isna() & is_filled(cells), "a cost that is not one amount, read as unknown")
    return costs


def _degrees(table: Table, cells: pd.Series, most: int) -> pd.Series:
    degrees = read_numbers(cells)
    degrees = degrees.where(degrees.abs() <= most)
    table.note(degrees.isna() & is_filled(cells), f"a {cells.name} that is not in degrees, read as unknown")
    return degrees


def _is_closed(table: Table, raw: pd.DataFrame) -> pd.Series:
    shut = convert(column(raw, "status"), lambda values: values.str.lower().str.contains(_SHUT).astype(float))
    closed = read_flags(table, column(raw, "closed"), yes="closed x", no="open")
    running = read_flags(table, column(raw, "open"), yes="open active", no="closed inactive")
    return (shut == 1) | (closed == 1) | (running == 0)


def _one_row_each(table: Table, places: pd.DataFrame) -> pd.DataFrame:
    """Of several rows for one id, keep the fullest. It is closed if any of them says so."""
    places = table.leave_out(places, places.duplicated(), "a repeat of another row")
    if places["restaurant"].is_unique:
        return places
    places = places.assign(closed=places.groupby("restaurant")["closed"].transform("any"))
    ranked = places.assign(gaps=places.isna().sum(axis=1)).sort_values(["gaps", *places.columns])
    other = ranked["restaurant"].duplicated().sort_index()
    return table.leave_out(places, other, "another row for the same restaurant; give branches their own ids")
