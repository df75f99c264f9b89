"""Orders, and the baskets of items in them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype

from fiducia.tables.cells import (
    as_categories,
    coded_ids,
    convert,
    distinct,
    parse_amounts,
    read_flags,
    read_labels,
    read_numbers,
)
from fiducia.tables.dates import read_times
from fiducia.tables.items import read_items
from fiducia.tables.options import ReadOptions
from fiducia.tables.privacy import shown
from fiducia.tables.summary import Summary
from fiducia.tables.table import Source, Table, column

_UNDONE = (
    r"cancel|reject|refund|fail|declin|void|return|abandon|abort|expired|timed?[ _-]?out|(?:un|not[ _-]?)delivered"
)
_STILL_STANDS = (
    r"partial|partly|(?:not?|non)[ _-]?(?:cancel|refund|return)|(?:return|refund)[ _-](?:cancel|reject|declin)"
)
_DONE = r"deliver|complet|fulfil|success|served"


def read_orders(source: Source, options: ReadOptions | None = None) -> tuple[pd.DataFrame, pd.DataFrame, Summary]:
    """Orders (`user, restaurant, time, orders`, and `name` if given) and baskets (`order, restaurant, time, item`).

    >>> lines = {"order_id": [1, 1], "client": [7, 7], "restaurant": ["Rumi", "Rumi"], "item": ["Dal", "Naan"]}
    >>> orders, baskets, _ = read_orders(pd.DataFrame(lines))
    >>> len(orders), baskets["item"].tolist()
    (1, ['Dal', 'Naan'])
    """
    table = Table(source, "orders", ("user", "restaurant"), options)
    lines = _read_lines(table, ("restaurant",))
    baskets = _baskets(lines)
    lines = lines.drop(columns=["item", "items"], errors="ignore")
    lines = table.leave_out(lines, lines["user"].isna(), "no user, or a shared name such as Guest")
    if "order" in lines and np.bincount(lines["order"]).max(initial=0) > 1:
        further = lines["order"].duplicated()
        table.note(further, "a further line of an order, which counts once")
        for name, pick in (("time", "min"), ("orders", "max")):
            lines[name] = lines.groupby("order", sort=False)[name].transform(pick)
        lines = lines[~further]
    if "time" in table.columns:
        table.note(lines["time"].isna(), "no date")
    orders = lines.filter(["user", "restaurant", "time", "orders", "name"]).reset_index(drop=True)
    for name in orders.select_dtypes("category"):
        orders[name] = _without_unused(orders[name])
    return orders, baskets, table.summary


def read_baskets(source: Source, options: ReadOptions | None = None) -> tuple[pd.DataFrame, Summary]:
    """The baskets of `read_orders`, from a file that need not name users or restaurants."""
    table = Table(source, "orders", ("item|items", "order|items|time"), options)
    return _baskets(_read_lines(table, ())), table.summary


def _read_lines(table: Table, needed: Sequence[str]) -> pd.DataFrame:
    """The rows that stand, typed. Where an order may span rows, `order` is a code that they share."""
    lines = table.read()
    for name in ("user", "restaurant"):
        lines[name] = as_categories(*coded_ids(table, column(lines, name)), lines.index)
    if "name" in lines:
        codes, names = distinct(lines["name"])
        lines["name"] = as_categories(codes, read_labels(names), lines.index)
    if "order" in lines:
        if "orders" in lines and "orders" not in table.matcher.chosen:
            # Beside an order id, a count is of something else: portions, or the customer's orders so far.
            table.summary.note(f"each order id counts once, whatever column {shown(table.columns['orders'])} says")
            del lines["orders"]
        lines["order"] = _id_codes(table, lines["order"])
        _fill_from_first_lines(lines)
    for name in needed:
        lines = table.leave_out(lines, lines[name].isna(), f"no {name}")
    lines["time"] = read_times(table, lines)
    if "order" in lines or "item" in lines:
        lines["order"] = _order_codes(lines)
    lines = table.leave_out(lines, _is_undone(table, lines), "cancelled, rejected, refunded or failed")
    if "orders" not in lines:
        return lines.assign(orders=np.int32(1))
    lines["orders"] = counts = read_numbers(lines["orders"], parse_amounts)
    unfit = ~(counts.between(1, np.iinfo(np.int32).max) & (counts % 1 == 0))
    return table.leave_out(lines, unfit, "a count of orders that is not 1 or more").astype({"orders": np.int32})


def _id_codes(table: Table, ids: pd.Series) -> np.ndarray:
    """A code from 0 for each order id, and -1 for a blank."""
    if is_integer_dtype(ids.dtype):
        rising = not ids.hasnans and (np.diff(ids.to_numpy(np.int64)) > 0).all()
        return np.arange(len(ids)) if rising else pd.factorize(ids)[0]
    codes, values = coded_ids(table, ids)
    return np.append(pd.factorize(values)[0], -1)[codes]


def _fill_from_first_lines(lines: pd.DataFrame) -> None:
    """Some exports give the user, the place and the date on only one line of an order."""
    for name in lines.columns.intersection(["user", "restaurant", "name"]):
        codes = lines[name].cat.codes
        if (blank := (codes < 0) & (lines["order"] >= 0)).any() and (codes >= 0).any():
            known = codes[codes >= 0].groupby(lines["order"]).agg(["min", "max"])
            agreed = known["min"][known["min"] == known["max"]]
            codes = codes.mask(blank, agreed.reindex(lines["order"], fill_value=-1).to_numpy())
            lines[name] = pd.Categorical.from_codes(codes, dtype=lines[name].dtype)


def _order_codes(lines: pd.DataFrame) -> np.ndarray:
    """Number the orders. An id may recur at another restaurant or for another user."""
    if "order" in lines:
        key = lines["order"].to_numpy()
    else:
        # Item lines with no order id belong together when they share the very minute; a date alone proves nothing.
        timed = lines["time"].where(lines["time"] != lines["time"].dt.normalize())
        key = pd.factorize(timed)[0]
    alone = key < 0
    key = np.where(alone, key.max(initial=0) + alone.cumsum(), key)
    for name in ("restaurant", "user"):
        codes = lines[name].cat.codes.to_numpy()
        one_of = np.zeros(key.max(initial=0) + 1, codes.dtype)
        one_of[key] = codes
        if (one_of[key] != codes).any():
            key = pd.factorize(key * (int(codes.max()) + 2) + codes + 1)[0]
    return key


def _is_undone(table: Table, lines: pd.DataFrame) -> pd.Series:
    def outcome(values: pd.Series) -> pd.Series:
        values = values.str.lower()
        undone = values.str.contains(_UNDONE) & ~values.str.contains(_STILL_STANDS)
        return values.str.contains(_DONE).astype(float).mask(undone, -1)

    undone = done = pd.Series(False, lines.index)
    if "status" in lines:
        outcomes = convert(lines["status"], outcome)
        undone, done = outcomes == -1, outcomes == 1
        if len(lines) and distinct(lines["status"])[1].str.fullmatch(r"\d+").all() and lines["status"].nunique() > 1:
            table.summary.note("the statuses are codes, so no order was taken as cancelled")
    if "cancelled" in lines:
        undone = undone | (read_flags(table, lines["cancelled"]) == 1)
    if "order" in lines and undone.any():
        # One cancelled line cancels its order, unless another line was delivered.
        undone = undone | (lines["order"].isin(lines["order"][undone]) & ~lines["order"].isin(lines["order"][done]))
    return undone


def _baskets(lines: pd.DataFrame) -> pd.DataFrame:
    name = "item" if "item" in lines else "items"
    lines = lines if name in lines else lines.iloc[:0]
    rows, items = read_items(column(lines, name), is_list=name == "items")
    baskets = lines[["restaurant", "time"]].iloc[rows].reset_index(drop=True)
    baskets.insert(0, "order", pd.factorize(lines["order"].to_numpy()[rows] if "order" in lines else rows)[0])
    if baskets["time"].hasnans:
        baskets["time"] = baskets.groupby("order")["time"].transform("min")
    baskets = baskets.assign(item=items).drop_duplicates(["order", "item"], ignore_index=True)
    return baskets.assign(restaurant=_without_unused(baskets["restaurant"])).astype({"item": "str"})


def _without_unused(values: pd.Series) -> pd.Categorical:
    """As `remove_unused_categories`, which sorts all the rows to find them."""
    codes = values.cat.codes.to_numpy()
    used = np.zeros(len(values.cat.categories) + 1, bool)
    used[codes] = True
    if used[:-1].all():
        return values.array
    renumbered = np.append(used[:-1].cumsum() - 1, -1).astype(codes.dtype)
    return pd.Categorical.from_codes(renumbered[codes], values.cat.categories[used[:-1]], validate=False)
