"""Scoring mentions against labelled ones."""

import pandas as pd

LEAST_OVERLAP = 0.5


def match(labelled: pd.DataFrame, predicted: pd.DataFrame) -> pd.DataFrame:
    """Pair spans one to one, best first, where they share half of the longer one."""
    pairs = labelled.reset_index(names="row").merge(
        predicted.reset_index(names="row"), on="review_id", suffixes=("", "_read")
    )
    shared = pairs[["end", "end_read"]].min(axis=1) - pairs[["start", "start_read"]].max(axis=1)
    longer = (pairs["end"] - pairs["start"]).clip(lower=pairs["end_read"] - pairs["start_read"])
    pairs = pairs.assign(overlap=shared / longer).query("overlap >= @LEAST_OVERLAP")
    return (
        pairs.sort_values("overlap", ascending=False, kind="stable").drop_duplicates("row").drop_duplicates("row_read")
    )


def score_mentions(labelled: pd.DataFrame, predicted: pd.DataFrame) -> dict[str, float]:
    """F1 of spans, of spans with the right verdict and of the grouping by name; and how many verdicts are reversed."""
    pairs = match(labelled, predicted)
    right = ((pairs["polarity"] == pairs["polarity_read"]) & (pairs["polarity"] != "none")).sum()
    wanted, given = ((table["polarity"] != "none").sum() for table in (labelled, predicted))
    opposite = pairs["polarity"].map({"positive": "negative", "negative": "positive"})
    both = pairs.groupby(["dish", "dish_read"])["row"].transform("size")
    recall, precision = ((both / pairs.groupby(name)["row"].transform("size")).mean() for name in ("dish", "dish_read"))
    return {
        "mention_f1": 2 * len(pairs) / max(len(labelled) + len(predicted), 1),
        "verdict_f1": 2 * right / max(wanted + given, 1),
        "verdict_recall": right / max(wanted, 1),
        "flipped": (pairs["polarity_read"] == opposite).sum() / max(opposite.count(), 1),
        "name_f1": 2 * recall * precision / (recall + precision),
    }
