"""From input files to a stored model."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fiducia.aspects.extraction import Extractor, make_aliases
from fiducia.aspects.memory import Memory
from fiducia.aspects.options import Reading
from fiducia.errors import FiduciaError
from fiducia.model.building_reviews import store_answers, store_texts, with_given_mentions
from fiducia.model.catalogue import Catalogue
from fiducia.model.cataloguing import catalogue_columns, match_listed
from fiducia.model.extracting import make_extractor, open_reviews
from fiducia.model.indexing import index_pairs, index_sellers
from fiducia.model.recommending import fit_orders
from fiducia.model.storing import Draft, check_destination, replacing
from fiducia.sides.pairing import Pairing, basket_groups, mention_groups
from fiducia.tables.mentions import read_mentions
from fiducia.tables.options import ReadOptions
from fiducia.tables.orders import read_orders
from fiducia.tables.restaurants import read_restaurants
from fiducia.tables.summary import Summary


@dataclass(frozen=True)
class Inputs:
    """Paths or DataFrames."""

    reviews: Any = None
    mentions: Any = None
    orders: Any = None
    restaurants: Any = None


def build_into(folder: Path, inputs: Inputs, options: ReadOptions, reading: Reading, progress: bool = True) -> None:
    """Make a model from the inputs alone, and put it in place of any that is in `folder`."""
    if inputs.reviews is None and inputs.mentions is None and inputs.orders is None:
        raise FiduciaError("There is nothing to learn from. Give --reviews, --mentions or --orders.")
    check_destination(folder)
    summaries: list[Summary] = []
    aliases = make_aliases(reading, options)
    listed = orders = baskets = given = chunks = extractor = None
    if inputs.restaurants is not None:
        listed, summary = read_restaurants(inputs.restaurants, options)
        summaries.append(summary)
    if inputs.orders is not None:
        orders, baskets, summary = read_orders(inputs.orders, options)
        summaries.append(summary)
    if inputs.mentions is not None:
        reading.check_unused()
        given, summary = read_mentions(inputs.mentions, options)
        summaries.append(summary)
    if inputs.reviews is not None:
        summaries.append(Summary())
        chunks = open_reviews(inputs.reviews, options, summaries[-1], need_restaurant=True)
        extractor = make_extractor(inputs.reviews, options, reading) if given is None else None

    with replacing(folder) as draft:
        reviews = mentions = None
        notes = []
        if given is not None:
            reviews, mentions = store_texts(with_given_mentions(chunks, given, aliases), draft)
            if lost := len(given) - len(mentions):
                notes.append(f"{lost:,} mentions left out: their review_id is not among the reviews")
        elif extractor and chunks:
            reviews, mentions = _read_new_texts(extractor, chunks, draft, progress)
            notes += extractor.notes()
        if reviews is not None and reviews.empty:
            raise FiduciaError("The reviews or mentions have no rows, so no model was written. Check the export.")
        seen = [table for table in (reviews, orders) if table is not None]
        listed = None if listed is None else match_listed(listed, *seen)
        catalogue = Catalogue(catalogue_columns(listed, *seen))
        restaurants = pd.Index(catalogue.ids)
        sold = None if baskets is None else basket_groups(baskets, aliases).join(baskets["restaurant"])
        pairs = Pairing().fit(_groups(mentions, sold)).pairs
        draft.add_document("restaurants", catalogue.columns)
        draft.add_document("aliases", aliases.given)
        draft.add_arrays("pairs", index_pairs(pairs) | index_sellers(sold, restaurants))
        if reviews is not None and mentions is not None:
            notes.append(store_answers(reviews, mentions, pairs, restaurants, draft))
        if orders is not None and baskets is not None:
            notes.append(_store_orders(orders, baskets, listed, catalogue, draft))
        if listed is not None and (unlisted := len(restaurants) - len(listed)):
            notes.append(f"{unlisted:,} restaurants are not in the restaurants file: filters on its columns skip them")
        if len(seen) > 1 and not seen[0]["restaurant"].isin(seen[1]["restaurant"].unique()).any():
            notes.append("The reviews and the orders share no restaurant id, so recommendations name no dishes")
        lines = [line for summary in summaries for line in summary.lines()]
        draft.built = {"version": version("fiducia"), "report": lines + notes}


def _read_new_texts(
    extractor: Extractor, chunks: Any, draft: Draft, progress: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Read only what neither the model being replaced nor a killed build has read."""
    earlier = None
    if draft.previous and draft.previous.has("readings"):
        with suppress(FiduciaError):
            earlier = draft.previous.table("readings")
    extractor.memory = Memory(earlier, draft.journal)
    if not extractor.reading.translation_cache:
        extractor.reading = replace(extractor.reading, translation_cache=draft.journal / "translations.sqlite")
    stored = store_texts(extractor.run(chunks, progress), draft)
    draft.add_table("readings", extractor.memory.used())
    return stored


def _groups(mentions: pd.DataFrame | None, sold: pd.DataFrame | None) -> pd.DataFrame:
    """Reviews and baskets alike, as numbered groups of dishes."""
    parts = [pd.DataFrame({"group": np.empty(0, int), "dish": pd.array([], "str")})]
    if mentions is not None:
        parts.append(mention_groups(mentions))
    if sold is not None:
        parts.append(sold[["group", "dish"]])
    return pd.concat(parts)


def _store_orders(
    orders: pd.DataFrame, baskets: pd.DataFrame, listed: pd.DataFrame | None, catalogue: Catalogue, draft: Draft
) -> str:
    ordered = orders["restaurant"].unique().tolist()
    offered = {
        catalogue.positions[each] for each in ordered + ([] if listed is None else listed["restaurant"].tolist())
    }
    arrays, settings = fit_orders(orders, catalogue, sorted(offered)).state()
    draft.add_arrays("orders", arrays)
    draft.add_document("orders", settings)
    draft.add_table("orders", orders[["user", "restaurant", "time", "orders"]])
    draft.add_table("baskets", baskets)
    return f"{orders['orders'].sum():,} orders by {orders['user'].nunique():,} users at {len(ordered):,} restaurants"
