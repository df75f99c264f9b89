"""Dates to naive UTC instants. Whether the day or the month comes first is settled once for the whole column."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_datetime64_any_dtype, is_integer_dtype

from fiducia.errors import FiduciaError
from fiducia.tables.cells import NO_VALUE, convert, distinct, is_filled, parse_decimals
from fiducia.tables.names import squash
from fiducia.tables.table import Table

INSTANT = "datetime64[us]"
DAY_ZERO = pd.Timestamp("2000-01-01")  # For exports that number their days and name no date.

_EXCEL_DAY_ZERO = pd.Timestamp("1899-12-30")
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:size]: str(at) for at, name in enumerate(_MONTHS.split(), 1) for size in (3, 4, 9)}
_ZONE_HOURS: dict[str, float] = {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6}
_ZONE_HOURS |= {"pst": -8, "pdt": -7, "bst": 1, "cet": 1, "cest": 2, "ist": 5.5}
_ZONE_HOURS |= {"sgt": 8, "jst": 9, "aest": 10, "aedt": 11}
_CLOCK = (
    r"(?:^|[ ,t_])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))? ?(?:(?P<half>[ap])\.?m\.?)? ?"
    rf"(?:z|utc|gmt|(?P<zone>{'|'.join(_ZONE_HOURS)}))? ?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?\b)?"
    r"(?: \([a-z ]+\)| utc)?"
)
_FILLER = r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|at|of|on)\b"
_SHAPES = (
    r"^(?P<year>\d{4}) (?P<month>\d\d?|[a-z]+)(?: (?P<day>\d\d?))?$",
    r"^(?P<year>(?:19|20)\d\d)(?:(?P<month>\d\d)(?P<day>\d\d)?)?$",
    r"^(?P<day>\d\d?) ?(?P<month>[a-z]+) ?(?P<year>\d{4}|\d\d)$",
    r"^(?P<month>[a-z]+) (?P<day>\d\d?) (?P<year>\d{4}|\d\d)$",
    r"^(?P<month>\d\d?|[a-z]+) (?P<year>\d{4})(?P<day>)$",
)
_EITHER_WAY = r"^(?P<day>\d\d?) (?P<month>\d\d?) (?P<year>\d{4}|\d\d)$"
_ORDER = re.compile(r"%([dmy])\W%[dm]\W")
_REMEDY = "Mend it, give its spelling with --date-format, or leave the column unread with --column time="


class _UnreadableError(Exception):
    """Which of the distinct values are at fault, and why."""


def read_times(table: Table, frame: pd.DataFrame) -> pd.Series:
    """The instant of each row, from the fields `time` and `clock`; NaT where there is none."""
    if "time" not in frame:
        return pd.Series(pd.NaT, frame.index, INSTANT)
    cells = frame["time"]
    if is_datetime64_any_dtype(cells.dtype):
        times = pd.to_datetime(cells, utc=True, cache=False).dt.tz_localize(None).astype(INSTANT)
    elif is_integer_dtype(cells.dtype) and len(cells) and not cells.hasnans and _are_epochs(cells).all():
        times = _from_epochs(cells)
    else:
        codes, values = distinct(cells)
        try:
            times = pd.Series(_parse(table, values).array.take(codes, allow_fill=True), cells.index)
        except _UnreadableError as error:
            faulty, problem = error.args
            table.refuse(pd.Series(np.isin(codes, faulty.index[faulty]), cells.index), cells, problem)
            raise
    return _with_clock(table, times, frame["clock"]) if "clock" in frame else times


def _require(sound: pd.Series, problem: str) -> None:
    if not sound.all():
        raise _UnreadableError(~sound, problem)


def _parse(table: Table, values: pd.Series) -> pd.Series:
    given = values[~values.str.lower().isin((*NO_VALUE, "0000-00-00", "0000-00-00 00:00:00"))]
    spelling = table.options.date_format
    times = _by_format(given, spelling) if spelling else None
    # One --date-format serves all the files of a build. Where it doesn't fit, it still tells day from month.
    if times is not None and (times.notna().all() or (times.notna().any() and not _ORDER.match(spelling or ""))):
        _require(times.notna(), f"does not fit --date-format {spelling!r}, as other rows do. Mend it.")
    elif (times := _by_iso(given)) is None:
        numbers = parse_decimals(given.str.replace(r" days?$", "", regex=True))
        if squash(table.columns["time"]) in ("orderday", "day") and numbers.between(0, 19_999).all():
            table.summary.note(f"days are numbered, not dated; day 0 was taken as {DAY_ZERO:%Y-%m-%d}")
            times = DAY_ZERO + pd.to_timedelta(numbers, "D")
        else:
            given = given[numbers != 0]
            times = _by_number(numbers[numbers != 0])
            times = times.fillna(_by_parts(table, given[times.isna()], alone=bool(times.isna().all())))
            _require(times.notna(), f"is not a date that can be read. {_REMEDY}")
    return times.astype(INSTANT).reindex(values.index)


def _by_format(values: pd.Series, spelling: str) -> pd.Series:
    try:
        if "%" in spelling:
            return pd.to_datetime(values, format=spelling, errors="coerce", utc=True).dt.tz_localize(None)
    except (ValueError, re.error):
        pass
    raise FiduciaError(f"--date-format {spelling!r} is not a strftime pattern. Write it as in '%d/%m/%Y %H:%M'.")


def _by_iso(values: pd.Series) -> pd.Series | None:
    """The quick way, for a column that is all ISO 8601."""
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        try:
            pa.array(values.iloc[:10]).cast(kind)  # A cast that fails is slow, so try a few first.
            return pd.Series(pa.array(values).cast(kind).to_numpy(zero_copy_only=False), values.index)
        except pa.ArrowInvalid:
            continue
    return None


def _are_epochs(numbers: pd.Series) -> pd.Series:
    """From 1990 to 2100, in seconds, milliseconds, microseconds or nanoseconds."""
    seconds = numbers / _epoch_units(numbers)
    return seconds.between(631e6, 4102e6)


def _epoch_units(numbers: pd.Series) -> np.ndarray:
    return np.array([1, 10**3, 10**6, 10**9])[np.searchsorted([1e11, 1e14, 1e17], numbers.to_numpy(float))]


def _from_epochs(numbers: pd.Series) -> pd.Series:
    microseconds = np.rint(numbers.to_numpy(float) * (1e6 / _epoch_units(numbers)))
    return pd.Series(microseconds.astype(np.int64).view(INSTANT), numbers.index)


def _by_number(numbers: pd.Series) -> pd.Series:
    """Epoch times, Excel's count of days (from 1990 to 2100), and digits as in 20190525155400."""
    days = numbers[numbers.between(32_874, 73_050)]
    digits = numbers[numbers.between(1990e10, 2100e10)].astype("int64").astype("str")
    kinds = (
        _from_epochs(numbers[_are_epochs(numbers)]),
        _EXCEL_DAY_ZERO + pd.to_timedelta(days, "D").dt.round("s"),
        pd.to_datetime(digits, format="%Y%m%d%H%M%S", errors="coerce"),
    )
    return pd.concat([kind.astype(INSTANT) for kind in kinds]).reindex(numbers.index)


def _extract(values: pd.Series, pattern: str) -> pd.DataFrame:
    """The named groups, for the values that match. In Arrow, since `Series.str.extract` loops in Python."""
    groups = pc.extract_regex(pa.array(values, pa.large_string()), pattern)
    parts = pa.table({"": groups}).flatten().to_pandas().set_axis(values.index)
    return parts.rename(columns=lambda name: name[1:]).dropna()


def _lowered(values: pd.Series) -> pd.Series:
    return values.str.lower().str.replace("[\\s\u00a0\u202f]+", " ", regex=True)


def _since_midnight(values: pd.Series) -> pd.Series:
    """Seconds from midnight UTC, for the values that hold a time of day; NaN for an impossible one."""
    parts = _extract(values, _CLOCK)
    hour, minute, second, hours, minutes = (
        parts[name].str.replace(",", ".").replace("", "0").astype(float)
        for name in ("hour", "minute", "second", "hours", "minutes")
    )
    possible = (hour <= np.where(parts["half"] == "", 24, 12)) & (minute < 60) & (second < 61) & (hours < 15)
    hour = hour.where(parts["half"] == "", hour % 12 + 12 * (parts["half"] == "p"))
    ahead = (hours + minutes / 60) * np.where(parts["sign"] == "-", -1, 1)
    ahead += parts["zone"].map(_ZONE_HOURS).astype(float).fillna(0)
    return ((hour - ahead) * 3600 + minute * 60 + second).where(possible)


def _later_by(times: pd.Series, seconds: pd.Series) -> pd.Series:
    return times + (seconds * 1e6).round().to_numpy().astype("timedelta64[us]")


def _by_parts(table: Table, values: pd.Series, alone: bool) -> pd.Series:
    """Dates in digits or with English month names, with a time of day before, after or inside them."""
    values = _lowered(values)
    seconds = _since_midnight(values).reindex(values.index, fill_value=0)
    codes, texts = pd.factorize(values.str.replace(_CLOCK, " ", n=1, regex=True))
    dates = (
        pd.Series(texts).str.replace(_FILLER, " ", regex=True).str.replace(r"(\d)(?:st|nd|rd|th)\b", r"\1", regex=True)
    )
    dates = dates.str.replace(r"[ ,./'-]+", " ", regex=True).str.strip()
    days = pd.Series(pd.NaT, dates.index, INSTANT)
    for shape in _SHAPES:
        days = days.fillna(_days(_extract(dates, shape)))
    if len(either := _extract(dates, _EITHER_WAY)):
        try:
            days = days.fillna(_settle_order(table, either, alone and bool(days.isna().all())))
        except _UnreadableError as error:
            faulty, problem = error.args
            raise _UnreadableError(pd.Series(np.isin(codes, faulty.index[faulty]), values.index), problem) from None
    return _later_by(pd.Series(days.to_numpy()[codes], values.index), seconds)


def _days(parts: pd.DataFrame) -> pd.Series:
    year = parts["year"].astype(int)
    year = year.where(parts["year"].str.len() == 4, year + np.where(year < 70, 2000, 1900))
    month = parts["month"].map(_MONTH_NUMBERS).fillna(parts["month"]).astype("str").replace("", "1")
    spelled = year.astype("str") + "-" + month + "-" + parts["day"].replace("", "1")
    return pd.to_datetime(spelled, format="%Y-%m-%d", errors="coerce").astype(INSTANT)


def _settle_order(table: Table, parts: pd.DataFrame, alone: bool) -> pd.Series:
    """Read dates such as 03/08/2019 by the one order that fits them all."""
    day_first, month_first = _days(parts), _days(parts.rename(columns={"day": "month", "month": "day"}))
    year_first = _days(parts.rename(columns={"day": "year", "year": "day"}))
    spelling = table.options.date_format or ""
    if order := _ORDER.match(spelling):
        days = {"d": day_first, "m": month_first, "y": year_first}[order[1]]
        _require(days.notna(), f"does not fit --date-format {spelling!r}. Mend one or the other.")
        return days
    # A spreadsheet set to the other order turns the dates that it can into its own, swapped, and leaves the rest.
    _require(
        pd.Series(alone, parts.index), "is spelled unlike other dates there. Spell all one way, or give --date-format."
    )
    _require(day_first.notna() | month_first.notna(), f"is not a date that can be read. {_REMEDY}")
    ask = "Say which with --date-format, as in '%d/%m/%Y' for the day first or '%m/%d/%Y' for the month first."
    days = day_first if day_first.count() > month_first.count() else month_first
    _require(days.notna(), "has its day and month the other way round from other rows. No --date-format fits all.")
    if day_first.notna().all() and not (table.matcher.export and table.matcher.export.month_first):
        _require(day_first == days, f"fits both day-first and month-first, as do all the dates there. {ask}")
    if year_first.notna().all() and year_first.max() - year_first.min() < days.max() - days.min():
        _require(year_first == days, "may start or end with its year. Say which with --date-format, as in '%y/%m/%d'.")
    return days


def _with_clock(table: Table, days: pd.Series, cells: pd.Series) -> pd.Series:
    def parse(values: pd.Series) -> pd.Series:
        values = (
            _lowered(values).str.replace(r"^(\d\d?)$", r"\1:00", regex=True).str.replace("^0 days ", "", regex=True)
        )
        return _since_midnight(values[values.str.replace(_CLOCK, "", n=1, regex=True) == ""]).reindex(values.index)

    seconds = convert(cells, parse)
    if (seconds.isna() & is_filled(cells)).any():
        raise table.matcher.ambiguity(table.label, "time", table.columns["time"], table.columns["clock"])
    return _later_by(days.where(seconds.isna(), days.dt.normalize()), seconds.fillna(0))
