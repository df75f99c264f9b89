"""The review half of a build: read, store what was dear to find, and lay out the answers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from fiducia.aspects.extraction import MENTION_COLUMNS
from fiducia.dishes.aliases import Aliases
from fiducia.dishes.spelling import spell
from fiducia.errors import FiduciaError
from fiducia.model.indexing import index_dishes
from fiducia.model.quotes import add_quotes
from fiducia.model.storing import Draft
from fiducia.ranking.ranker import Ranker
from fiducia.ranking.verdicts import find_verdicts
from fiducia.tables.privacy import mask_contacts

Chunks = Iterable[tuple[pd.DataFrame, pd.DataFrame]]
VERDICT_COLUMNS = ["review_id", "user", "restaurant", "dish", "verdict", "polarity", "stars", "time"]
REVIEWS = pa.schema(
    {"review_id": pa.string(), "restaurant": pa.string(), "user": pa.string(), "stars": pa.float64()}
    | {"time": pa.timestamp("us"), "text": pa.string(), "translation": pa.string()}
)


def with_given_mentions(
    chunks: Iterable[pd.DataFrame] | None, mentions: pd.DataFrame, aliases: Aliases
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Pair reviews with mentions that were extracted earlier. Without reviews there are no stars, dates or quotes."""
    mentions = mentions.assign(dish=aliases.rename_all(mentions["dish"], spell))
    translations = (
        mentions.reindex(columns=["review_id", "translation"]).astype("str").dropna().drop_duplicates("review_id")
    )
    if chunks is None:
        reviews = mentions.groupby("review_id", as_index=False)[["restaurant", "user"]].first()
        if reviews["restaurant"].isna().any():
            raise FiduciaError("Some mentions have no restaurant. Fill that column in, or give --reviews too.")
        chunks = [reviews.assign(name=None, text="", stars=np.nan, time=np.datetime64("NaT", "us"))]
    waiting = mentions[MENTION_COLUMNS]
    for chunk in chunks:
        own = waiting["review_id"].isin(chunk["review_id"])
        yield chunk.merge(translations, on="review_id", how="left"), _of_these_reviews(waiting[own], chunk)
        waiting = waiting[~own]
    if len(waiting) == len(mentions) > 0:
        raise FiduciaError(
            f"No mention's review_id, such as {waiting['review_id'].iloc[0]!r}, is among the reviews. "
            "Give the reviews that the mentions were extracted from."
        )


def _of_these_reviews(mentions: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    joined = mentions.merge(reviews[["review_id", "restaurant", "user"]], on="review_id", suffixes=("_given", ""))
    for field in ("restaurant", "user"):
        both = joined.dropna(subset=[field, f"{field}_given"])
        if len(clashes := both[both[field] != both[f"{field}_given"]]):
            review, given, found = clashes[["review_id", f"{field}_given", field]].iloc[0]
            raise FiduciaError(
                f"A mention of review {review!r} has the {field} {given!r}, but the review has {found!r}. "
                "Make them agree, or extract again from these reviews."
            )
    return joined[MENTION_COLUMNS]


def store_texts(chunks: Chunks, draft: Draft) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Write the texts, with contacts masked, as they stream by. Return the reviews without them, and the mentions."""
    reviews, mentions = [], []
    with pq.ParquetWriter(draft.folder / "reviews.parquet", REVIEWS, compression="zstd") as writer:
        for chunk, found in chunks:
            masked = chunk.assign(
                **{
                    part: chunk[part].map(mask_contacts, na_action="ignore").astype("str")
                    for part in ("text", "translation")
                }
            )
            writer.write_table(pa.Table.from_pandas(masked, REVIEWS, preserve_index=False))
            by_id = masked.set_index("review_id")
            found = add_quotes(found, by_id["translation"].fillna(by_id["text"]))
            mentions.append(found.assign(translated=found["review_id"].map(by_id["translation"]).notna()))
            reviews.append(chunk.drop(columns=["text", "translation"]))
    return pd.concat(reviews, ignore_index=True), pd.concat(mentions, ignore_index=True)


def store_answers(
    reviews: pd.DataFrame, mentions: pd.DataFrame, pairs: pd.DataFrame, restaurants: pd.Index, draft: Draft
) -> str:
    """Rank, store, and return a line for the build's report."""
    draft.add_table("mentions", mentions[MENTION_COLUMNS])
    # Of one review's mentions of a dish the last stands: one added by hand, with no span, or else the most telling.
    ordered = mentions.assign(added=mentions["end"] == 0).sort_values(["added", "telling", "start"], kind="stable")
    verdicts = find_verdicts(ordered, reviews)
    draft.add_table("verdicts", verdicts[VERDICT_COLUMNS])
    draft.add_arrays("dishes", index_dishes(Ranker().fit(verdicts, reviews, pairs), verdicts, restaurants))
    dishes, places = verdicts[["dish", "restaurant"]].nunique()
    return f"{len(verdicts):,} verdicts on {dishes:,} dishes at {places:,} restaurants"
