"""Section 3 of the paper: what the data looks like. Each view takes orders with a count in `orders`."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import linkage

MOST_MONTHS = 120


def busiest(orders: pd.DataFrame, column: str, count: int) -> pd.Index:
    """The `count` users or restaurants with most orders, ties to the lower id."""
    totals = orders.groupby(column, observed=True)["orders"].sum()
    return totals.rename(index=str).sort_index().sort_values(ascending=False, kind="stable").index[:count].astype("str")


def sales_over_time(orders: pd.DataFrame, count: int = 8) -> pd.DataFrame:
    """Section 3.1: the busiest restaurants' orders by month, or by week in a log of under half a year."""
    dated = orders[orders["restaurant"].isin(top := busiest(orders, "restaurant", count))].dropna(subset="time")
    if dated.empty:
        return pd.DataFrame()
    period = "MS" if dated["time"].max() - dated["time"].min() > pd.Timedelta(days=183) else "W"
    sales = dated.groupby([pd.Grouper(key="time", freq=period), "restaurant"], observed=True)["orders"].sum().unstack()
    return sales.resample(period).sum().reindex(columns=top, fill_value=0).tail(MOST_MONTHS)


def top_users(orders: pd.DataFrame, count: int = 5) -> pd.DataFrame:
    """Section 3.2: the busiest users' `count` favourite restaurants, and their orders from each by year."""
    parts = []
    for user in busiest(orders, "user", count):
        own = orders[orders["user"] == user]
        favourites = busiest(own, "restaurant", count)
        years = own["time"].dt.strftime("%Y").fillna("undated").rename("year")
        by_year = own.groupby(["restaurant", years], observed=True)["orders"].sum().unstack(fill_value=0)
        parts.append(pd.concat({user: by_year.reindex(favourites)}, names=["user", "restaurant"]))
    return pd.concat(parts).fillna(0).astype(int).sort_index(axis=1)


def ward_tree(orders: pd.DataFrame, column: str, count: int = 100) -> tuple[np.ndarray, list[str]]:
    """Section 3.3: Ward's linkage of the busiest users or restaurants by their normalised vectors, and its leaves."""
    other = "restaurant" if column == "user" else "user"
    chosen = orders[orders[column].isin(busiest(orders, column, count))].astype({column: "str", other: "str"})
    pairs = chosen.groupby([column, other])["orders"].sum()
    row, columns = pairs.index.codes
    vectors = sparse.csr_array(((pairs / pairs.groupby(column).transform("sum")).to_numpy(), (row, columns)))
    # From dot products, so that a restaurant's vector over a million users is never dense.
    products = (vectors @ vectors.T).toarray()
    squared = products.diagonal()[:, None] + products.diagonal() - 2 * products
    distances = np.sqrt(squared[np.triu_indices(len(squared), 1)].clip(0))
    return linkage(distances, "ward") if len(distances) else np.zeros((0, 4)), pairs.index.levels[0].tolist()
