"""Joining the restaurants file to the restaurants that reviews and orders name."""

from typing import Any

import pandas as pd

from fiducia.errors import FiduciaError
from fiducia.model.catalogue import FIELDS, plain


def _named(*seen: pd.DataFrame) -> pd.DataFrame:
    parts = (
        table.filter(["restaurant", "name"]).drop_duplicates().reindex(columns=["restaurant", "name"]) for table in seen
    )
    return pd.concat(part.astype("str") for part in parts).sort_values(["name", "restaurant"])


def match_listed(listed: pd.DataFrame, *seen: pd.DataFrame) -> pd.DataFrame:
    """The restaurants file under the ids that reviews and orders use. Where it shares none, names that are clear do."""
    known = _named(*seen)
    if listed["restaurant"].isin(known["restaurant"]).any():
        return listed
    known = known.assign(key=known["name"].fillna(known["restaurant"]).map(plain)).drop_duplicates("restaurant")
    keys = listed["name"].fillna(listed["restaurant"]).map(plain)
    matched = keys.isin(known["key"])
    if (
        not matched.any()
        or keys[matched].duplicated().any()
        or known["key"][known["key"].isin(keys)].duplicated().any()
    ):
        example = known["restaurant"].iloc[0]
        raise FiduciaError(
            f"The restaurants file doesn't have the ids of the reviews or orders, such as {example!r}, "
            "and the names don't settle it. Add those ids, or name their column: --column restaurants.restaurant=NAME."
        )
    ids = keys.map(known[known["key"].isin(keys)].set_index("key")["restaurant"])
    return listed.assign(restaurant=ids.fillna(listed["restaurant"]))


def catalogue_columns(listed: pd.DataFrame | None, *seen: pd.DataFrame) -> dict[str, list[Any]]:
    """The restaurants file, with any further restaurants that reviews or orders name, as JSON columns."""
    parts = [*([] if listed is None else [listed]), _named(*seen)]
    table = pd.concat(parts).reindex(columns=FIELDS).groupby("restaurant", as_index=False).first()
    table["name"] = table["name"].astype("str").fillna(table["restaurant"])
    table["closed"] = table["closed"].eq(True)
    columns = table.astype(object).where(table.notna(), None).to_dict("list")
    return columns | {"cuisines": [[] if each is None else list(each) for each in columns["cuisines"]]}
