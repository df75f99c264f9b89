import numpy as np
import pandas as pd
import pytest

from fiducia.ranking import ranker
from fiducia.ranking.peers import peer_means
from fiducia.ranking.weights import trust


def made_up(stars_follow_quality, days=1000):
    """Each restaurant has one quality, which its stars reflect or reverse."""
    rng, count = np.random.default_rng(0), 3000
    restaurant = rng.integers(0, 150, count)
    quality = np.linspace(-0.6, 0.6, 150)[restaurant]
    reviews = pd.DataFrame(
        {
            "review_id": np.arange(count).astype(str),
            "user": rng.integers(0, 500, count).astype(str),
            "restaurant": restaurant.astype(str),
            "stars": 3 + 3 * quality * (1 if stars_follow_quality else -1),
            "time": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, days, count), "D"),
        }
    )
    praised = rng.random(count) < (1 + quality) / 2
    verdicts = reviews.assign(dish=rng.choice(["dosa", "idli"], count), verdict=np.where(praised, 1.0, -1.0))
    return verdicts.assign(polarity=np.where(praised, "positive", "negative")), reviews


@pytest.fixture
def tuned_on_little(monkeypatch):
    monkeypatch.setattr(ranker, "FEWEST_VERDICTS", 100)
    monkeypatch.setattr(ranker, "FEWEST_RESTAURANTS", 10)


@pytest.mark.parametrize("stars_follow_quality", [True, False])
def test_tuning_learns_what_the_stars_are_worth(tuned_on_little, stars_follow_quality):
    blend = ranker.Ranker().fit(*made_up(stars_follow_quality)).blend
    assert (blend["stars"] + blend["plain_stars"] > 0) == stars_follow_quality


def test_reviews_of_one_day_leave_nothing_to_tune_on(tuned_on_little):
    assert ranker.Ranker().fit(*made_up(True, days=1)).blend.drop("offset").to_dict() == ranker.BLEND


def test_peers_are_the_others_with_like_traits():
    means = peer_means(np.array([0, 1, 2, 3, 4]), np.array([0, 0, 1, 1, 2]), np.array([1.0, 2, 3, 4, 5]), np.ones(5), 2)
    assert means == pytest.approx([2, 1, 4, 3, 0], abs=0.05)


@pytest.mark.parametrize(("regulars", "doubted"), [(0, True), (15, False)])
def test_a_busy_week_is_no_burst_when_established_reviewers_come_too(regulars, doubted):
    rows = [(f"new{n}", "busy", "2025-06-02") for n in range(30)]
    rows += [(f"old{n}", "busy", "2025-06-03") for n in range(regulars)]
    rows += [(f"old{n}", "quiet", "2024-01-01") for n in range(regulars)]
    rows += [(f"once{n}", "busy", f"2024-{n + 1:02}-01") for n in range(12)]
    reviews = pd.DataFrame(rows, columns=["user", "restaurant", "time"]).astype({"time": "datetime64[us]"})
    weights = trust(reviews.assign(review_id=reviews.index.astype(str)))
    assert (weights[:30].sum() < 5) == doubted
    assert (weights[30:] == 1).all()


def test_a_new_place_that_only_new_accounts_review_is_doubted():
    rows = [(f"new{n}", "opening", "2025-06-02") for n in range(30)]
    rows += [(f"old{n}", place, day) for n in range(15) for place, day in (("a", "2024-01-01"), ("b", "2025-01-01"))]
    reviews = pd.DataFrame(rows, columns=["user", "restaurant", "time"]).astype({"time": "datetime64[us]"})
    reviews["review_id"] = reviews.index.astype(str)
    assert trust(reviews)[:30].sum() < 5
    assert trust(reviews[:30]).sum() == 15
