"""Real exports load with no flags."""

from fiducia.tables.mentions import read_labelled
from fiducia.tables.orders import read_baskets, read_orders
from fiducia.tables.restaurants import read_restaurants
from fiducia.tables.reviews import read_reviews


def test_zomato(public_data):
    reviews, summary = read_reviews(public_data / "reviews/zomato_reviews.csv")
    places, _ = read_restaurants(public_data / "reviews/zomato_restaurants.csv")
    assert (summary.rows, len(reviews), len(places)) == (10_000, 9_962, 105)
    assert set(reviews["restaurant"]) <= set(places["restaurant"])
    assert f"{reviews['time'].max():%Y-%m-%d}" == "2019-05-25"
    assert places["cost"].notna().all()


def test_chicago(public_data):
    reviews, summary = read_reviews(public_data / "reviews/chicago_reviews.csv.gz")
    places, _ = read_restaurants(public_data / "reviews/chicago_restaurants.csv")
    assert (summary.rows, len(reviews), reviews["user"].nunique()) == (113_131, 112_686, 51_312)
    assert reviews["review_id"].is_unique
    assert set(reviews["restaurant"]) >= set(places["restaurant"])


def test_orders(public_data):
    assert read_orders(public_data / "orders/torus_187.csv")[0]["orders"].sum() == 14_188
    orders, _, _ = read_orders(public_data / "orders/akeed.csv")
    assert (len(orders), orders["user"].nunique()) == (19_445, 7_458)
    assert read_baskets(public_data / "benchmarks/takeaway_baskets.csv.gz")[0]["order"].nunique() == 13_397


def test_dish_opinions(public_data):
    labelled = [read_labelled(path) for path in (public_data / "dish_opinions").glob("*.jsonl")]
    assert [sum(map(len, frames)) for frames in zip(*labelled, strict=True)] == [5_850, 15_945]
