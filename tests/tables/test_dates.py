from datetime import date

import pandas as pd
import pytest

from fiducia.errors import FiduciaError
from fiducia.tables.options import ReadOptions
from fiducia.tables.orders import read_orders


def times(values, date_format=None, **others):
    frame = pd.DataFrame({"user": 1, "restaurant": 1, "date": values, **others})
    found = read_orders(frame, ReadOptions(date_format=date_format))[0]["time"]
    assert found.dtype == "datetime64[us]"
    return [str(time).removesuffix(" 00:00:00") for time in found]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["2019-05-25T15:54:00", "2019-06-01", "", "N/A"], ["2019-05-25 15:54:00", "2019-06-01", "NaT", "NaT"]),
        (["5/25/2019 15:54", "6/1/2019 0:05"], ["2019-05-25 15:54:00", "2019-06-01 00:05:00"]),
        (["01/06/2019", "25/05/2019"], ["2019-06-01", "2019-05-25"]),
        (["25.05.19 3:04:05\u202fpm", "01.06.19 12:00 AM"], ["2019-05-25 15:04:05", "2019-06-01"]),
        (["09:30 PM, May 25 2019", "12:10 PM, September 3 2019"], ["2019-05-25 21:30:00", "2019-09-03 12:10:00"]),
        (["Sat, 25th May 2019", "01-Jun-19", "Sept. 3, 2019"], ["2019-05-25", "2019-06-01", "2019-09-03"]),
        (["Sat May 25 15:54:00 +0000 2019", "2019/5/25 15:54 IST"], ["2019-05-25 15:54:00", "2019-05-25 10:24:00"]),
        (["2019-05", "06/2019", "July 2019"], ["2019-05-01", "2019-06-01", "2019-07-01"]),
        ([1558799640, 1558799640500], ["2019-05-25 15:54:00", "2019-05-25 15:54:00.500000"]),
        (["1558799640", "1558799640000", "0"], ["2019-05-25 15:54:00", "2019-05-25 15:54:00", "NaT"]),
        ([1558799640000.0, None], ["2019-05-25 15:54:00", "NaT"]),
        ([20190525, 201906, 20190525155400], ["2019-05-25", "2019-06-01", "2019-05-25 15:54:00"]),
        ([43610.6625], ["2019-05-25 15:54:00"]),
        (["2019-05-25T21:24:00+05:30", "2019-05-25T15:54:00Z"], ["2019-05-25 15:54:00"] * 2),
        (["2019-05-25 10:54:00-0500", "2019-05-25 15:54:00", "2019-05-25 15:54:00 UTC"], ["2019-05-25 15:54:00"] * 3),
        (pd.to_datetime(["2019-05-25 21:24"]).tz_localize("Asia/Kolkata"), ["2019-05-25 15:54:00"]),
        ([date(2019, 5, 25), None], ["2019-05-25", "NaT"]),
        (["03/03/2019", "04/04/2019"], ["2019-03-03", "2019-04-04"]),
    ],
)
def test_spellings_give_the_right_instants(values, expected):
    assert times(values) == expected


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["01/02/2019", "03/04/2019"], "row 1.*both day-first and month-first"),
        (["25/05/2019", "26/05/2019", "05/27/2019"], "row 3.*the other way round"),
        (["2019-01-06", "25/05/2019"], "row 2.*spelled unlike"),
        (["19/05/25", "19/06/01", "20/01/12"], "start or end with its year"),
        (["2019-05-25", "two weeks ago"], "row 2: 'two weeks ago'"),
        (["2019-02-30"], "not a date"),
        (["2019-05-25 25:00"], "not a date"),
        ([5], "not a date"),
    ],
)
def test_doubtful_dates_are_refused(values, message):
    with pytest.raises(FiduciaError, match=f"{message}.*--date-format"):
        times(values)


def test_a_date_format_settles_the_order_and_spares_files_that_need_none():
    assert times(["01/02/2019"], "%d/%m/%Y") == ["2019-02-01"]
    assert times(["01/02/2019", "1/2/2019 9:30"], "%m/%d/%Y") == ["2019-01-02", "2019-01-02 09:30:00"]
    assert times(["19/05/25 9:30"], "%y/%m/%d") == ["2019-05-25 09:30:00"]
    assert times(["May-19"], "%b-%y") == ["2019-05-01"]
    assert times(["2019-01-02"], "%d/%m/%Y") == ["2019-01-02"]
    with pytest.raises(FiduciaError, match=r"row 2.*does not fit"):
        times(["01/02/2019", "01/25/2019"], "%d/%m/%Y")
    with pytest.raises(FiduciaError, match="not a strftime pattern"):
        times(["01/02/2019"], "mixed")


def test_a_date_column_and_a_time_column_make_one_instant():
    assert times(["25/05/2019", "26/05/2019"], time=["9:30 PM", ""]) == ["2019-05-25 21:30:00", "2019-05-26"]
    with pytest.raises(FiduciaError, match=r"'date' and 'time'.*--column"):
        times(["2019-05-25"], time=["2019-06-01 10:00"])
