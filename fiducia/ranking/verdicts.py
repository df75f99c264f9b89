"""One vote for each user, restaurant and dish."""

import numpy as np
import pandas as pd

from fiducia.dishes.families import is_vague

SIGNS = {"positive": 1, "mixed": 0, "negative": -1}


def voters(rows: pd.DataFrame) -> np.ndarray:
    """A number for each user. Each review with no user has its own."""
    users, names = pd.factorize(rows["user"], sort=True)
    if (anonymous := users < 0).any():
        users[anonymous] = len(names) + pd.factorize(rows["review_id"][anonymous], sort=True)[0]
    return users


def latest(rows: pd.DataFrame, *subject: str) -> pd.DataFrame:
    """Each user's last word on each subject, in an order that doesn't depend on the input's."""
    rows = rows.sort_values(["time", "review_id", *subject], na_position="first", kind="stable")
    repeated = rows[list(subject)].assign(voter=voters(rows)).duplicated(keep="last")
    return rows[~repeated].reset_index(drop=True)


def find_verdicts(mentions: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    """Verdicts, from mentions (`review_id, dish, polarity, score`) and their reviews.

    The result has `review_id, user, restaurant, dish, verdict, polarity, stars, time`, and any further columns of the
    mentions. A user's later verdict replaces the earlier; within a review, the last mention in `mentions` stands.
    """
    opinions = mentions[mentions["polarity"].isin(SIGNS) & ~mentions["dish"].map(is_vague).astype(bool)]
    opinions = opinions.drop(columns=["user", "restaurant"], errors="ignore").rename(columns={"score": "verdict"})
    signs = opinions["polarity"].map(SIGNS).astype(float)
    # The polarity stands in for a score that is absent, or that it contradicts.
    agrees = np.where(signs == 0, opinions["verdict"].abs() <= 0.75, opinions["verdict"] * signs > 0)
    opinions["verdict"] = opinions["verdict"].where(agrees, signs)
    rows = opinions.merge(reviews[["review_id", "user", "restaurant", "stars", "time"]], on="review_id")
    # "Paradise was great" can pass for a verdict on a dish.
    return latest(rows[rows["dish"] != rows["restaurant"].str.lower()], "restaurant", "dish")
