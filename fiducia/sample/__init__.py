"""The sample that `fiducia demo` runs on. Every restaurant, user, review and order in it is made up."""

from pathlib import Path

_FOLDER = Path(__file__).parent

REVIEWS = _FOLDER / "reviews.csv"
ORDERS = _FOLDER / "orders.csv"
RESTAURANTS = _FOLDER / "restaurants.csv"
