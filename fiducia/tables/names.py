"""The column names that Fiducia knows, and the exports that use them in their own way."""

import re
from dataclasses import dataclass


def squash(name: object) -> str:
    """A column name without its case, spaces and punctuation.

    >>> squash("USER ID") == squash("userId") == squash("user_id")
    True
    """
    return re.sub(r"[\W_]+", "", str(name)).casefold()


def _each(stems: str, ending: str) -> str:
    return " ".join(stem + ending for stem in stems.split())


def _ranks(*ranks: str) -> tuple[frozenset[str], ...]:
    """Names by preference: an id beats a display name. Two columns of one rank are ambiguous."""
    return tuple(frozenset(map(squash, rank.split())) for rank in ranks)


_PLACES = "restaurant business vendor place store merchant venue outlet shop"
_PLACE_IDS = _each(f"{_PLACES} branch gmap google res", "_id")
_PLACE_NAMES = _each(_PLACES, "_name")
_PEOPLE = "user customer client reviewer author buyer consumer diner"
_TIMES = "time date datetime timestamp created created_at created_on created_date created_time"

_RESTAURANT = _ranks(_PLACE_IDS, _PLACES, _PLACE_NAMES)
_NAME = _ranks(_PLACE_NAMES, _PLACES)
_USER = _ranks(_each(f"{_PEOPLE} cust", "_id"), _PEOPLE, _each(_PEOPLE, "_name"))

# In each table, a column goes to the first field that fits it.
FIELDS: dict[str, dict[str, tuple[frozenset[str], ...]]] = {
    "reviews": {
        "review_id": _ranks("review_id", "id"),
        "restaurant": _RESTAURANT,
        "name": _NAME,
        "user": _USER,
        "text": _ranks(
            "text review review_text review_body review_content review_comment comment comments body content feedback",
            "reviews",
        ),
        "stars": _ranks("stars star rating ratings star_rating review_rating review_stars user_rating", "score"),
        "time": _ranks(
            f"{_TIMES} review_date review_time review_datetime review_timestamp reviewed_at published_at "
            "published_date posted_at posted_on date_posted create_time",
            "month",
        ),
        "clock": (),
    },
    "orders": {
        "order": _ranks(
            "order_id akeed_order_id",
            "order_no order_number order_num order_ref order_code",
            _each("invoice bill receipt transaction basket", "_id") + " invoice invoice_no invoice_number bill_no",
            "order",
        ),
        "restaurant": _RESTAURANT,
        "name": _NAME,
        "user": _USER,
        "time": _ranks(
            f"{_TIMES} order_date order_time order_datetime order_timestamp ordered_at ordered_on placed_at "
            "order_placed_at order_created_at invoice_date",
            "order_day day",
            "month order_month",
        ),
        "clock": (),
        "orders": _ranks("orders order_count orders_count n_orders num_orders number_of_orders", "count"),
        "status": _ranks("order_status order_state", "status", "delivery_status"),
        "cancelled": _ranks("cancelled canceled is_cancelled is_canceled"),
        "item": _ranks(
            "item_name product_name dish_name", "item dish product menu_item food_item", "description item_description"
        ),
        "items": _ranks("items items_in_order order_items ordered_items items_ordered item_names dishes products"),
    },
    "restaurants": {
        "restaurant": _ranks(_PLACE_IDS, "id", _PLACES, _PLACE_NAMES, "name", "title"),
        "name": _ranks(_PLACE_NAMES, "name", _PLACES, "title"),
        "city": _ranks("city city_name", "town"),
        "cuisines": _ranks("cuisines cuisine cuisine_type primary_cuisine", "categories category", "vendor_tag_name"),
        "cost": _ranks("cost cost_for_two average_cost average_cost_for_two avg_cost approx_cost", "price"),
        "latitude": _ranks("latitude lat location_lat coordinates_latitude"),
        "longitude": _ranks("longitude lon lng long location_lng location_lon coordinates_longitude"),
        "closed": _ranks("closed is_closed permanently_closed"),
        "open": _ranks("is_open is_active", "active"),
        "status": _ranks("business_status", "status"),
        "chain": _ranks("chain_id brand_id", "chain brand", "chain_name brand_name"),
    },
    "mentions": {
        "review_id": _ranks("review_id"),
        "restaurant": _RESTAURANT,
        "user": _USER,
        **{name: _ranks(name) for name in ("start", "end", "dish", "polarity", "score", "translation")},
    },
    "labelled": {
        **{name: _ranks(name) for name in ("review_id", "restaurant", "user", "text", "mentions")},
        "stars": _ranks("stars rating"),
    },
    "aliases": {"alias": _ranks("alias"), "dish": _ranks("dish")},
}


@dataclass(frozen=True)
class Export:
    """A known layout: a header with all of `marks` is read by `columns`, and by the usual names for other fields."""

    name: str
    table: str
    marks: str
    columns: dict[str, str]
    month_first: bool = False


EXPORTS = (
    Export(
        "Outscraper",
        "reviews",
        "google_id review_text review_rating",
        {
            "restaurant": "google_id",
            "name": "name",
            "text": "review_text",
            "stars": "review_rating",
            "time": "review_datetime_utc",
        },
        month_first=True,
    ),
    Export(
        "Apify",
        "reviews",
        "placeId stars publishedAtDate",
        {"restaurant": "placeId", "name": "title", "stars": "stars", "time": "publishedAtDate"},
    ),
    Export("Delivery Hero", "orders", "vendor_id order_day order_time", {"time": "order_day", "clock": "order_time"}),
    Export("Google Local", "restaurants", "gmap_id avg_rating state", {"status": "state"}),
    Export("Outscraper", "restaurants", "google_id place_id", {"restaurant": "google_id"}),
)
