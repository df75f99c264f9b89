"""Which column holds which field, and look-alikes of known exports. All rows are made up."""

import json

import pandas as pd
import pytest

from fiducia.errors import FiduciaError
from fiducia.tables.options import ReadOptions
from fiducia.tables.orders import read_orders
from fiducia.tables.restaurants import read_restaurants
from fiducia.tables.reviews import read_reviews

WHEN = pd.Timestamp("2019-05-04 15:54")


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


REVIEW_EXPORTS = {
    "zomato.csv": (
        "Restaurant,Reviewer,Review,Rating,Metadata,Time,Pictures\n"
        'p1,u1,Rich dal,4,"1 Review , 2 Followers",5/4/2019 15:54,0\np1,u2,Dry,2,,5/25/2019 9:00,0\n',
        None,
    ),
    "yelp.json": (
        lines(
            *(
                {
                    "review_id": key,
                    "user_id": "u1",
                    "business_id": "p1",
                    "stars": 4.0,
                    "text": "Rich dal",
                    "date": f"2019-05-0{day} 15:54:00",
                }
                for key, day in (("a", 4), ("b", 5))
            )
        ),
        None,
    ),
    "google_local.json": (
        lines(
            {
                "user_id": "u1",
                "name": "Asha",
                "time": 1556985240000,
                "rating": 4,
                "text": "Rich dal",
                "pics": None,
                "resp": {"time": 1, "text": "Thanks"},
                "gmap_id": "p1",
            }
        ),
        None,
    ),
    "outscraper.csv": (
        "google_id,place_id,name,rating,reviews,author_id,"
        "review_text,review_rating,review_timestamp,review_datetime_utc\n"
        "p1,x,Rumi,3.2,80,u1,Rich dal,4,1556985240,05/04/2019 15:54:00\n",
        "Rumi",
    ),
    "apify.json": (
        json.dumps(
            [
                {
                    "placeId": "p1",
                    "title": "Rumi",
                    "name": "Asha",
                    "reviewerId": "u1",
                    "text": "Rich dal",
                    "stars": 4,
                    "rating": None,
                    "publishedAtDate": "2019-05-04T15:54:00.000Z",
                }
            ]
        ),
        "Rumi",
    ),
}


@pytest.mark.parametrize("export", REVIEW_EXPORTS)
def test_review_exports_load_with_no_flags(save, export):
    content, name = REVIEW_EXPORTS[export]
    review = read_reviews(save(content, export))[0].iloc[0]
    assert review[["restaurant", "user", "text", "stars", "time"]].tolist() == ["p1", "u1", "Rich dal", 4, WHEN]
    assert review["name"] == name if name else pd.isna(review["name"])


def test_zomato_restaurants(save):
    place = read_restaurants(save('Name,Links,Cost,Cuisines\nRumi,x,"1,300","North Indian, Cafe"\n'))[0].iloc[0]
    assert place[["restaurant", "name", "cost", "cuisines"]].tolist() == [
        "Rumi",
        "Rumi",
        1300,
        ["north indian", "cafe"],
    ]


def test_yelp_businesses(save):
    shared = {"name": "Rumi", "city": "Tampa", "state": "FL", "latitude": 27.9, "longitude": -82.4}
    content = lines(
        {"business_id": "a", **shared, "is_open": 1, "categories": "Thai, Bars", "attributes": {"WiFi": "free"}},
        {"business_id": "b", **shared, "is_open": 0, "categories": None, "attributes": None},
    )
    places, _ = read_restaurants(save(content, "business.json"))
    assert places[["restaurant", "cuisines", "closed"]].to_numpy().tolist() == [
        ["a", ["thai", "bars"], False],
        ["b", [], True],
    ]
    assert places.loc[0, ["name", "city", "latitude", "longitude"]].tolist() == ["Rumi", "Tampa", 27.9, -82.4]


def test_zomato_order_history_leaves_the_phone_column_unread(save):
    orders, baskets, summary = read_orders(
        save(
            "Restaurant ID,Restaurant name,Order ID,Order Placed At,Order Status,Items in order,"
            "Customer ID,Customer Phone\n"
            '20,Rumi,1,"03:54 PM, May 4 2019",Delivered,"2 x Butter Naan, 1 x Dal",c1,9876543210\n'
            '20,Rumi,2,"12:10 AM, May 5 2019",Rejected,1 x Lassi,c2,9876543211\n'
        )
    )
    assert orders.to_dict("records") == [{"user": "c1", "restaurant": "20", "time": WHEN, "orders": 1, "name": "Rumi"}]
    assert baskets["item"].tolist() == ["Butter Naan", "Dal"]
    assert "Customer Phone" not in summary.columns.values()


def test_akeed(save):
    content = (
        "akeed_order_id,customer_id,vendor_id,vendor_rating,created_at\n" + "9.0,C1,85,4,2019-05-04 15:54:00\n" * 2
    )
    assert read_orders(save(content))[0].to_numpy().tolist() == [["C1", "85", WHEN, 1]]


@pytest.mark.parametrize("unit", ["", " days"])
def test_delivery_hero_numbers_its_days(save, unit):
    rows = [("a1", 0, 11, "12:30:00"), ("a1", 0, 11, "12:30:00"), ("a1", 1, 85, "09:00:00")]
    content = "customer_id,order_id,vendor_id,product_id,order_day,order_time\n" + "".join(
        f"{user},{order},v1,783e85338f1c,{day}{unit},{time}\n" for user, order, day, time in rows
    )
    orders, baskets, _ = read_orders(save(content))
    assert orders["time"].diff().tolist()[1:] == [pd.Timedelta(days=73, hours=20, minutes=30)]
    assert baskets.empty


def test_a_report_with_no_customer_column_says_so_and_lists_the_columns(save):
    with pytest.raises(FiduciaError, match=r"no user \(customer\) column.*'Store', 'Order ID', 'Customer Phone'"):
        read_orders(save("Store,Order ID,Customer Phone\nRumi,1,9876543210\n"))


@pytest.mark.parametrize(
    ("first", "second", "field"),
    [("Review", "Comment", "text"), ("stars", "rating", "stars"), ("user_id", "customer_id", "user")],
)
def test_two_columns_for_one_field_need_a_choice(first, second, field):
    frame = pd.DataFrame(
        {"restaurant": ["A"], first: ["1"], second: ["2"]} | ({} if field == "text" else {"text": "Dal"})
    )
    with pytest.raises(FiduciaError, match=f"'{first}' and '{second}'.*--column {field}="):
        read_reviews(frame)
    assert int(read_reviews(frame, ReadOptions({field: second.upper()}))[0].loc[0, field]) == 2


def test_an_id_beats_a_display_name():
    frame = pd.DataFrame(
        {"user": "Asha", "user_id": [1, 2], "restaurant": "Rumi", "restaurant_id": [8, 9], "text": "Dal"}
    )
    reviews, _ = read_reviews(frame)
    assert reviews[["user", "restaurant", "name"]].to_numpy().tolist() == [["1", "8", "Rumi"], ["2", "9", "Rumi"]]


def test_one_set_of_options_serves_every_table():
    reviews = pd.DataFrame({"restaurant": ["A"], "Who": ["ann"], "Said": ["Dal"], "date": ["last week"]})
    orders = pd.DataFrame({"restaurant": ["A"], "Who": ["rider"], "Payer": ["bo"], "client": ["cy"]})
    options = ReadOptions({"user": "Who", "orders.user": "Payer", "text": "Said", "reviews.time": ""})
    assert read_reviews(reviews, options)[0].loc[0, ["user", "text"]].tolist() == ["ann", "Dal"]
    assert read_orders(orders, options)[0]["user"].tolist() == ["bo"]
    found, _, summary = read_orders(orders.drop(columns="Who"), ReadOptions({"user": "Who"}))
    assert found["user"].tolist() == ["cy"]
    assert "no column 'Who'" in summary.lines()[-1]


@pytest.mark.parametrize("columns", [{"text": "Coment"}, {"reviews.user": "Coment"}])
def test_a_choice_that_can_only_be_a_slip_is_refused(columns):
    with pytest.raises(FiduciaError, match="no column 'Coment'"):
        read_reviews(pd.DataFrame({"restaurant": ["A"], "text": ["Dal"]}), ReadOptions(columns))


@pytest.mark.parametrize(
    "settings", [{"columns": {"txt": "A"}}, {"columns": {"order.user": "A"}}, {"encoding": "ansii"}]
)
def test_unknown_options_are_refused(settings):
    with pytest.raises(FiduciaError, match=r"--column|--encoding"):
        ReadOptions(**settings)
