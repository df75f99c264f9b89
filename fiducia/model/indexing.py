"""Laying the ranker's results out as arrays, so that a query is a few look-ups. `DishIndex` reads them."""

import numpy as np
import orjson
import pandas as pd

from fiducia.dishes.families import course, is_ingredient, root
from fiducia.model.dish_index import ADVICE, CELL
from fiducia.model.packed import Arrays, pack_bytes, pack_lists
from fiducia.ranking.ranker import REAL_EVIDENCE, Ranker

QUOTES = 3
SIDES = 3
BARE_MENU = 3
CONDIMENT_HANDICAP = 0.2


def index_dishes(ranker: Ranker, verdicts: pd.DataFrame, restaurants: pd.Index) -> Arrays:
    evidence, cells = ranker.evidence, ranker.cells()
    names = evidence.names
    cells["name"] = evidence.cells["name"]
    cells["restaurant"] = restaurants.get_indexer(cells["restaurant"])
    cells["advice"] = _advice(cells)
    votes = evidence.votes.assign(dish=names.get_indexer(verdicts["dish"])[evidence.votes["verdict"]])
    members = votes.groupby(["cell", "dish"], as_index=False).size().sort_values("size", ascending=False, kind="stable")
    ranked = cells.sort_values(["thin", "score", "praise"], ascending=[True, False, False], kind="stable")
    menus = _menu_order(cells, members)
    sides = evidence.sides[evidence.sides["appeal"] > 0]
    kinds = pd.factorize(names.map(root))[0][sides["side"]]
    sides = sides.assign(kind=kinds).drop_duplicates(["cell", "kind"]).groupby("cell").head(SIDES)
    return {
        "cells": np.rec.fromarrays([cells[field].to_numpy() for field in CELL.names or ()], CELL),
        "name_votes": np.bincount(cells["name"], cells["praise"] + cells["mixed"] + cells["complaints"]).astype(int),
        **pack_bytes("names", map(str.encode, names.tolist())),
        **pack_lists("rankings", ranked["name"].to_numpy(), ranked.index.to_numpy(), len(names)),
        **pack_lists("menus", menus["restaurant"].to_numpy(), menus.index.to_numpy(), len(restaurants)),
        **pack_lists("members", members["cell"].to_numpy(), members["dish"].to_numpy(), len(cells)),
        **pack_lists("sides", sides["cell"].to_numpy(), sides["side"].to_numpy(), len(cells)),
        **_quotes(votes, verdicts, len(cells)),
        **_tastes(ranker, restaurants),
    }


def _advice(cells: pd.DataFrame) -> np.ndarray:
    """Skipping can hurt a business, so it takes three users' complaints, outnumbering the praise."""
    praise, complaints = cells["praise"], cells["complaints"]
    rules = {
        "skip": (cells["trusted_complaints"] >= REAL_EVIDENCE) & (complaints > praise),
        "order": ~cells["thin"] & (praise >= 2 * complaints) & (praise > cells["mixed"] + complaints),
        "maybe": cells["thin"] & (praise > complaints),
        "divided": praise + cells["mixed"] + complaints >= REAL_EVIDENCE,
    }
    return np.select(list(rules.values()), [ADVICE.index(advice) for advice in rules], -1)


def _menu_order(cells: pd.DataFrame, members: pd.DataFrame) -> pd.DataFrame:
    """The cells worth a line on a menu, best first; of those to skip, worst first."""
    own = members[members["dish"].to_numpy() == cells["name"].to_numpy()[members["cell"]]].set_index("cell")["size"]
    sizes = members.groupby("cell")["size"]
    named, largest, total = own.reindex(cells.index, fill_value=0), sizes.max(), sizes.sum()
    # A family earns a line if reviewers use its name, or if it says more than its members' own lines do.
    adds = (named >= 0.25 * total) | ((largest < REAL_EVIDENCE) & ~cells["thin"])
    lines = cells[(cells["advice"] >= 0) & adds & ~cells["dish"].map(is_ingredient).astype(bool)]
    # One person's word earns a line only on a menu that would otherwise be bare.
    alone = lines["praise"] + lines["mixed"] + lines["complaints"] == 1
    lines = lines[~alone | ((~alone).groupby(lines["restaurant"]).transform("sum") < BARE_MENU)]
    sure = np.where(lines["advice"] == ADVICE.index("skip"), -lines["score"], lines["score"]) - lines["margin"]
    # Nobody goes out for the chutney.
    sure -= CONDIMENT_HANDICAP * (lines["dish"].map(course) == "condiment")
    return lines.assign(sure=sure).sort_values(["advice", "sure"], ascending=[True, False], kind="stable")


def _quotes(votes: pd.DataFrame, verdicts: pd.DataFrame, cell_count: int) -> Arrays:
    """Each cell's most telling and recent quotes, from different reviews, with a complaint where there is one."""
    about = verdicts[["review_id", "quote", "polarity", "telling", "verdict"]].iloc[votes["verdict"]]
    offers = pd.DataFrame(
        {
            "cell": votes["cell"].to_numpy(),
            "row": votes["verdict"].to_numpy(),
            "review": pd.factorize(about["review_id"])[0],
            "complaint": (about["polarity"] == "negative").to_numpy(),
            "merit": (about["telling"] + 0.4 * about["verdict"].abs()).to_numpy() + 0.3 * votes["weight"].to_numpy(),
        }
    )[(about["quote"] != "").to_numpy()]
    offers = offers.sort_values("merit", ascending=False, kind="stable").drop_duplicates(
        ["cell", "review", "complaint"]
    )
    kinds = offers.groupby(["cell", "complaint"])
    # The best of each kind first; then the rest go to the side with more voices.
    offers = offers.assign(later=kinds.cumcount() > 0, voices=-kinds["row"].transform("size"))
    chosen = offers.sort_values(["later", "voices"], kind="stable").groupby("cell").head(QUOTES)
    chosen = chosen.sort_values("complaint", kind="stable")
    rows, numbers = np.unique(chosen["row"].to_numpy(), return_inverse=True)
    quoted = verdicts.iloc[rows]
    dates = np.datetime_as_string(quoted["time"].to_numpy(), "D").tolist()
    fields = (quoted[column].tolist() for column in ("quote", "quote_start", "quote_end", "polarity", "translated"))
    records = (
        {
            "text": text,
            "start": start,
            "end": end,
            "polarity": polarity,
            "date": None if date == "NaT" else date,
            "translated": translated,
        }
        for date, text, start, end, polarity, translated in zip(dates, *fields, strict=True)
    )
    # orjson leaves spare room in each result, which a copy drops.
    packed = pack_bytes("quotes", (bytes(memoryview(orjson.dumps(record))) for record in records))
    return packed | pack_lists("cell_quotes", chosen["cell"].to_numpy(), numbers, cell_count)


def _tastes(ranker: Ranker, restaurants: pd.Index) -> Arrays:
    generosity, affinity = ranker.personal_shifts()
    users = generosity.index.get_indexer(affinity.index.get_level_values("user"))
    places = restaurants.get_indexer(affinity.index.get_level_values("restaurant"))
    return {
        "generosity": generosity.to_numpy(float),
        "affinity": affinity.to_numpy(float),
        **pack_bytes("users", map(str.encode, generosity.index.tolist())),
        **pack_lists("visits", users, places, len(generosity)),
    }


def index_pairs(pairs: pd.DataFrame) -> Arrays:
    """Each dish's sides as one JSON record. Baskets name dishes that no review does, so these have their own names."""
    sides: dict[str, list[tuple[str, float, int]]] = {}
    for dish, *side in zip(*(pairs[column].tolist() for column in pairs.columns), strict=True):
        sides.setdefault(dish, []).append(tuple(side))
    return pack_bytes("names", map(str.encode, sides)) | pack_bytes("sides", map(orjson.dumps, sides.values()))


def index_sellers(sold: pd.DataFrame | None, restaurants: pd.Index) -> Arrays:
    """Where each dish in the baskets (`dish`, `restaurant`) was ordered."""
    sold = pd.DataFrame({"dish": [], "restaurant": []}) if sold is None else sold
    sold = sold[["dish", "restaurant"]].drop_duplicates().astype("str").sort_values("restaurant")
    sold = sold[sold["restaurant"].isin(restaurants)]
    codes, dishes = pd.factorize(sold["dish"], sort=True)
    sellers = pack_lists("sellers", codes, restaurants.get_indexer(sold["restaurant"]), len(dishes))
    return sellers | pack_bytes("sold", map(str.encode, dishes.tolist()))
