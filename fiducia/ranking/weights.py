"""How much a review counts: less when it is old, and less in a burst from new accounts."""

import numpy as np
import pandas as pd

from fiducia.ranking.verdicts import voters

WEEK = 7.0
# An account whose reviews all fall within this many days has no record to vouch for it.
NEW_ACCOUNT_DAYS = 14.0
# The most new accounts that one established reviewer can account for.
MOST_NEW = 3.0
SHORTEST_RECORD_DAYS = 90.0
CROWD = 20
OLDEST_DAYS = 50 * 365


def present(times: pd.Series) -> pd.Timestamp:
    """When the latest review was written, passing over a stray few that are dated years after the rest."""
    return times[times - times.quantile(0.99, interpolation="lower") <= pd.Timedelta(days=90)].max()


def ages(times: pd.Series, now: pd.Timestamp) -> np.ndarray:
    """Days before `now`. A review with no date, or a stray one, is as old as the middling one."""
    days = pd.Series((now.to_datetime64() - times.to_numpy()) / np.timedelta64(1, "D"))
    days = days.where(days.between(0, OLDEST_DAYS))
    return days.fillna(days.median() if days.notna().any() else 0.0).to_numpy()


def decay(days: np.ndarray, half_life: float) -> np.ndarray:
    return 0.5 ** (days / half_life)


def trust(reviews: pd.DataFrame) -> np.ndarray:
    """1, except for new accounts' reviews in a fortnight when a restaurant had far more than its record explains."""
    weights, dated = np.ones(len(reviews)), reviews["time"].notna().to_numpy()
    if not dated.any():
        return weights
    reviews = reviews[dated]
    days = pd.Series(ages(reviews["time"], present(reviews["time"])))
    restaurant = pd.factorize(reviews["restaurant"])[0]
    new = _spans(days, voters(reviews)) <= NEW_ACCOUNT_DAYS
    moments = restaurant * (days.max() + 3 * WEEK) + days.to_numpy()
    crowd, established = _within_a_week(moments, moments[new]), _within_a_week(moments, moments[~new])
    record = _spans(days, restaurant)
    usual = (np.bincount(restaurant)[restaurant] - crowd - established) / np.maximum(record / (2 * WEEK) - 1, 1)
    has_record = record >= SHORTEST_RECORD_DAYS
    # A place that is simply busy draws established reviewers too.
    allowed = np.maximum(3 * usual * has_record, MOST_NEW * established) + 4
    share = np.minimum(allowed / np.maximum(crowd, 1), 1)
    # With no record, a crowd may be an honest opening. It is only halved, unless established reviewers shun it.
    shunned = (crowd >= CROWD) & (established < (1 - new.mean()) * (crowd + established) / 3)
    judged = np.where(has_record | shunned, share * np.maximum(share, 0.5), np.where(crowd >= CROWD, 0.5, 1))
    weights[dated] = np.where(new, judged, 1)
    return weights


def _spans(days: pd.Series, owners: np.ndarray) -> np.ndarray:
    grouped = days.groupby(owners)
    return (grouped.transform("max") - grouped.transform("min")).to_numpy()


def _within_a_week(moments: np.ndarray, others: np.ndarray) -> np.ndarray:
    others = np.sort(others)
    return np.searchsorted(others, moments + WEEK, "right") - np.searchsorted(others, moments - WEEK)
