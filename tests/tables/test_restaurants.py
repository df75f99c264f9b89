import numpy as np
import pandas as pd
import pytest

from fiducia.errors import FiduciaError
from fiducia.tables.restaurants import read_restaurants


def read(**columns):
    return read_restaurants(pd.DataFrame(columns))[0]


def test_branches_with_one_name_are_two_restaurants():
    places = read(id=[1, 2], name="Rumi")
    assert places[["restaurant", "name"]].to_numpy().tolist() == [["1", "Rumi"], ["2", "Rumi"]]
    assert places["chain"].isna().all()
    assert read(id=[1], brand="Rumi")["chain"].tolist() == ["Rumi"]


def test_costs():
    given = ["Rs. 1,300", "1.300,50 €", "12.5", "₹800 for two", "$$", "200-400", "0", ""]
    np.testing.assert_array_equal(read(id=range(8), cost=given)["cost"], [1300, 1300.5, 12.5, 800, *[np.nan] * 4])


def test_a_position_is_whole_and_on_the_globe_or_unknown():
    places = read(id=range(4), lat=["-23,551", "0", "123", "18.5"], lng=["46,633", "0", "10", ""])
    np.testing.assert_array_equal(places[["latitude", "longitude"]], [[-23.551, 46.633], *[[np.nan] * 2] * 3])


def test_cuisines_may_be_lists():
    places = read(id=range(3), cuisines=[["Thai", "Café"], "Thai|thai| Cafe", None])
    assert places["cuisines"].tolist() == [["thai", "café"], ["thai", "cafe"], []]


@pytest.mark.parametrize(
    "columns",
    [{"closed": ["Yes", "no", ""]}, {"is_open": [False, True, None]}, {"status": ["CLOSED_PERMANENTLY", "Open", ""]}],
)
def test_closed(columns):
    assert read(id=range(3), **columns)["closed"].tolist() == [True, False, False]


def test_a_doubtful_flag_is_refused():
    with pytest.raises(FiduciaError, match="'Mondays' in column 'closed'"):
        read(id=[1], closed="Mondays")


@pytest.mark.parametrize("step", [1, -1])
def test_of_several_rows_the_fullest_stays_and_closed_wins(step):
    places = read(id=1, city=[None, "Pune"][::step], closed=[True, False][::step])
    assert places[["city", "closed"]].to_numpy().tolist() == [["Pune", True]]
