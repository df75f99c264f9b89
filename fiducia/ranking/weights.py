"""How much a review counts: less when it is old, and less in a burst from new accounts."""

import numpy as np
import pandas as pd

from fiducia.ranking.verdicts import voters

WEEK = 7.0
# An account whose reviews all fall within this many days has no record to vouch for it.
NEW_ACCOUNT_DAYS = 14.0
# The most new accounts that one established reviewer can account for.
MOST_NEW = 3.0


def ages(times: pd.Series, now: pd.Timestamp) -> np.ndarray:
    """Days before `now`. An undated review is as old as the middling dated one."""
    days = (now - times) / pd.Timedelta(days=1) if pd.notna(now) else pd.Series(0.0, times.index)
    return days.fillna(days.median() if days.notna().any() else 0.0).to_numpy()


def decay(days: np.ndarray, half_life: float) -> np.ndarray:
    return 0.5 ** (days / half_life)


def trust(reviews: pd.DataFrame) -> np.ndarray:
    """1, except for new accounts' reviews in a fortnight when a restaurant had far more of them than it usually has."""
    days = ((reviews["time"] - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy()
    by_voter = pd.Series(days).groupby(voters(reviews))
    new = (by_voter.transform("max") - by_voter.transform("min") <= NEW_ACCOUNT_DAYS).to_numpy() & ~np.isnan(days)
    weights = np.ones(len(reviews))
    if not new.any():
        return weights
    restaurant, days = pd.factorize(reviews["restaurant"])[0], days - np.nanmin(days)
    moments = restaurant * (np.nanmax(days) + 3 * WEEK) + days
    established = ~new & ~np.isnan(days)
    crowd = _within_a_week(moments[new], moments[new])
    # A place that is simply busy draws established reviewers too, in the platform's usual proportion.
    busy = _within_a_week(moments[new], moments[established]) * min(new.sum() / max(established.sum(), 1), MOST_NEW)
    usual = np.maximum(_usual_crowd(restaurant[new], days[new] // (2 * WEEK)), busy)
    allowed = usual + 3 * np.sqrt(usual)
    weights[new] = np.minimum(allowed / crowd, 1) ** 2
    return weights


def _within_a_week(moments: np.ndarray, others: np.ndarray) -> np.ndarray:
    others = np.sort(others)
    return np.searchsorted(others, moments + WEEK, "right") - np.searchsorted(others, moments - WEEK)


def _usual_crowd(restaurant: np.ndarray, fortnight: np.ndarray) -> np.ndarray:
    """A restaurant's median count in the fortnights that have any, or everyone's where its record is too short."""
    counts = pd.DataFrame({"restaurant": restaurant, "fortnight": fortnight}).value_counts()
    own = counts.groupby("restaurant").agg(["median", "size"])
    return own["median"].where(own["size"] >= 5, counts.median()).loc[restaurant].to_numpy()
