"""Areas, and closed, dried-up and new restaurants."""

import numpy as np
import pandas as pd
import pytest

from orders_knn import METHODS, fit

IDS = [f"{side}{number:02}" for side in "ab" for number in range(15)]
IN_A = np.arange(30) < 15
PLACES = {
    "city": {"city": np.where(IN_A, "Pune", "Delhi")},
    "coordinates": {"latitude": np.where(IN_A, 18.5, 28.6) + np.arange(30) / 1000, "longitude": 75.0},
    "one name, far apart": {"city": "Springfield", "latitude": np.where(IN_A, 39.8, 42.1), "longitude": -80.0},
}


def listed(**columns):
    return pd.DataFrame({"restaurant": IDS, **columns})


def sides(rows):
    return {row["restaurant"][0] for row in rows}


@pytest.mark.parametrize(("method", "places"), [*((m, "city") for m in METHODS), *(("default", p) for p in PLACES)])
def test_lists_keep_to_the_users_area(two_tastes, method, places):
    model = fit(two_tastes, listed(**PLACES[places]), method)
    rows = pd.concat(model.recommend_all(n=30, mode="any"))
    assert (rows["restaurant"].str[0] == np.where(rows["user"].str[4:].astype(int) % 2, "b", "a")).all()
    assert len(rows) == 120 * 15
    assert sides(model.recommend(history={"b03": 1}, n=30)) == {"b"}


def test_a_trip_adds_no_city_but_a_second_home_does(two_tastes):
    model = fit(two_tastes, listed(**PLACES["city"]), "popular")
    assert sides(model.recommend(history={"a00": 5, "a01": 3, "b00": 1}, n=30)) == {"a"}
    assert sides(model.recommend(history={"a00": 5, "b00": 4}, n=30)) == {"a", "b"}


def test_a_city_just_across_the_border_is_in_the_area(two_tastes):
    places = listed(**PLACES["city"], latitude=np.where(IN_A, 18.5, 18.52), longitude=75.0)
    assert sides(fit(two_tastes, places, "popular").recommend("user0", n=30)) == {"a", "b"}


def test_a_restaurant_with_no_place_takes_its_customers(two_tastes):
    places = listed(**PLACES["city"])
    places.loc[[0, 15], "city"] = None
    model = fit(two_tastes, places, "popular")
    assert sides(model.recommend(history={"a00": 1}, n=30)) == sides(model.recommend("user0", n=30)) == {"a"}


@pytest.mark.parametrize("method", METHODS)
def test_a_closed_restaurant_never_appears(two_tastes, method):
    model = fit(two_tastes, listed(closed=[True, False] + [None] * 28), method)
    everyone = pd.concat(model.recommend_all(mode="any"))
    assert "a00" not in {*everyone["restaurant"], *(row["restaurant"] for row in model.recommend(n=30))}
    assert len(everyone) == 1200


@pytest.mark.parametrize("method", ["default", "popular", "history"])
def test_a_restaurant_that_has_dried_up_sinks(two_tastes, method):
    orders = two_tastes[(two_tastes["restaurant"] != "a00") | (two_tastes["time"] < "2024-11")]
    for log, dried_up in ((two_tastes, False), (orders, True)):
        rows = fit(log, method=method).recommend(history={"a01": 1})
        assert ("a00" not in [row["restaurant"] for row in rows]) == dried_up


def test_a_new_restaurant_appears_by_cuisine_and_area(two_tastes):
    known = listed(**PLACES["city"], cuisines=[["thai"]] * 29 + [None])
    new = pd.DataFrame(
        [
            ("far", "Goa", ["thai"], False),
            ("pizza", "Pune", ["pizza"], False),
            ("shut", "Pune", ["thai"], True),
            ("thai", "Pune", ["thai"], False),
        ],
        columns=["restaurant", "city", "cuisines", "closed"],
    )
    model = fit(two_tastes, pd.concat([known, new]))
    last = model.recommend("user0")[-1]
    assert (last["restaurant"], last["source"]) == ("thai", "new") and "thai" in last["reason"]
    assert [row["restaurant"] for row in model.recommend("user0", n=99) if row["source"] == "new"] == ["thai", "pizza"]
    for rows in (model.recommend("user1"), model.recommend("user0", n=3), model.recommend("user0", mode="reorder")):
        assert "new" not in {row["source"] for row in rows}


def test_the_paper_ignores_the_restaurants_file(two_tastes):
    plain, told = (fit(two_tastes, file, "knn", paper=True) for file in (None, listed(closed=True, city=IDS)))
    assert told.recommend("user0") == plain.recommend("user0") != []


def test_a_dried_up_choice_of_the_neighbours_comes_after_their_others():
    days = pd.date_range("2024-01", periods=100)
    rows = [("x", "home", days[-1]), *(("y", name, day) for name in ("home", "open") for day in days)]
    orders = pd.DataFrame([*rows, *(("y", "gone", day) for day in days[:40])], columns=["user", "restaurant", "time"])
    for paper, expected in ((False, ["open", "gone"]), (True, ["gone", "open"])):
        assert [row["restaurant"] for row in fit(orders, method="knn", paper=paper).recommend("x")] == expected
