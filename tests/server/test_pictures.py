"""What the page draws: opinion over time, and the map."""

import numpy as np
import pandas as pd
import pytest

from fiducia.model.trends import MOST_PERIODS, Trends
from fiducia.sides.communities import Communities
from fiducia.sides.islands import DOT_AND_LABEL, LETTER_WIDTH


def trend(signs, months_apart=1, **columns):
    verdicts = pd.DataFrame({"polarity": [{"+": "positive", "-": "negative"}[sign] for sign in signs]})
    times = pd.date_range("1999-11-01", periods=len(signs), freq=f"{months_apart}MS")
    verdicts = verdicts.assign(review_id=verdicts.index, user=verdicts.index, restaurant="r", dish="dal", time=times)
    return Trends(verdicts.assign(**columns)).of("r", ["dal", "dal fry"])


@pytest.mark.parametrize(
    ("signs", "direction"),
    [
        ("++++++------", "down"),
        ("------++++++", "up"),
        ("+++-+-+-+--+", "steady"),
        ("+" * 12, "steady"),
        ("++--", None),
    ],
)
def test_a_direction_needs_more_than_chance(signs, direction):
    assert trend(signs).direction == direction


@pytest.mark.parametrize(("count", "months_apart"), [(1, 1), (8, 1), (9, 1), (30, 1), (30, 7), (2, 900)])
def test_a_few_periods_hold_every_vote(count, months_apart):
    periods = trend("+" * count, months_apart).periods
    assert len(periods) <= MOST_PERIODS
    assert sum(period.praise for period in periods) == count


def test_a_user_has_one_vote_on_a_family_and_undated_verdicts_none():
    (period,) = trend("+-", user="one", dish=["dal", "dal fry"]).periods
    assert (str(period.first), period.praise, period.mixed, period.complaints) == ("1999-12", 0, 1, 0)
    assert trend("+-", time=pd.NaT).periods == []


def test_no_labels_overlap_on_a_crowded_map():
    draw = np.random.default_rng(0)
    groups = draw.integers(0, 600, 3000)
    dishes = [f"{'x' * (number % 17)}{number}" for number in groups % 5 * 20 + draw.integers(0, 22, len(groups))]
    placed, links = Communities().fit(pd.DataFrame({"group": groups, "dish": dishes})).layout()
    assert placed[["x", "y"]].stack().between(0, 1).all()
    assert {end for link in links for end in link} == set(placed.index)
    x, y = (placed[["x", "y"]].to_numpy() * placed.attrs["size"]).T
    half = placed["dish"].str.len().to_numpy() * LETTER_WIDTH / 2
    clashes = (abs(x - x[:, None]) < half + half[:, None]) & (abs(y - y[:, None]) < DOT_AND_LABEL - 1e-6)
    assert clashes.sum() == len(placed) > 90


def test_a_map_of_nothing():
    placed, links = Communities().fit(pd.DataFrame({"group": [1], "dish": ["dal"]})).layout()
    assert placed.empty
    assert links == []
