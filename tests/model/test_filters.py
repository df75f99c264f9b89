import math

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fiducia
from fiducia import sample
from fiducia.model.filters import Filters

PLACES = pd.read_csv(sample.RESTAURANTS).set_index("restaurant_id")
ids = st.none() | st.lists(st.sampled_from([*PLACES.index, "nowhere"]))


def passes(place, filters):
    km = 111.2 * math.hypot(place.latitude - 17.43, (place.longitude - 78.41) * math.cos(math.radians(17.43)))
    return (
        not place.closed
        and (not filters.city or place.city.lower() == filters.city.lower())
        and (not filters.cuisine or filters.cuisine in place.cuisines.lower())
        and (filters.min_cost or 0) <= place.cost <= (filters.max_cost or math.inf)
        and (not filters.near or km <= 5)
        and (filters.allow is None or place.Index in filters.allow)
        and place.Index not in (filters.deny or [])
    )


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.builds(
        Filters,
        city=st.sampled_from([None, "pune", "HYDERABAD"]),
        cuisine=st.sampled_from([None, None, "biryani"]),
        min_cost=st.none() | st.integers(1, 700),
        max_cost=st.none() | st.integers(300, 1500),
        near=st.sampled_from([None, (17.43, 78.41)]),
        allow=ids,
        deny=ids,
    )
)
def test_every_query_keeps_to_the_restaurants_that_pass(sample_model, filters):
    expected = {place.Index for place in PLACES.itertuples() if passes(place, filters)}
    catalogue = sample_model.answers.catalogue
    assert {catalogue.ids[at] for at in filters.mask(catalogue).nonzero()[0]} == expected
    assert set(sample_model.where("biryani", **vars(filters))["restaurant"]) <= expected
    assert set(sample_model.recommend("u003", **vars(filters))["restaurant"]) <= expected
    assert set(sample_model.recommend("stranger", n=50, **vars(filters))["restaurant"]) == expected
    assert sample_model.menu("seventh-minar", **vars(filters)).empty != ("seventh-minar" in expected)


def test_a_closed_restaurant_never_appears(sample_model):
    assert "musi-lantern" in set(sample_model.verdicts()["restaurant"])
    assert "musi-lantern" not in set(sample_model.where("biryani", n=50)["restaurant"])
    assert "musi-lantern" not in set(sample_model.recommend(all=True, mode="any")["restaurant"])
    with pytest.raises(fiducia.FiduciaError, match="closed"):
        sample_model.sides("biryani", "musi-lantern")


def test_filters_that_cannot_be_met_say_why(sample_model, town):
    with pytest.raises(fiducia.NotFoundError, match="hyderabad"):
        sample_model.where("biryani", city="Hydrabad")
    with pytest.raises(fiducia.FiduciaError, match="latitude"):
        sample_model.where("biryani", within_km=3)
    with pytest.raises(fiducia.FiduciaError, match="--restaurants"):
        town.add("a", "dosa+").build().where("dosa", max_cost=5)
