"""How a column's cells are spelled in CSV, JSON and spreadsheets. Whole columns are spelled at once, in Arrow."""

from collections.abc import Callable
from typing import Any

import numpy as np
import orjson
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_float_dtype, is_integer_dtype

TEXT = pa.large_string()

# A spreadsheet runs these as formulas. A sign before only letters, digits, `_` and `-` can call nothing: ids look so.
_FORMULA = r"^'*(?:[\t\r]|\s*[=+@-])"
_HARMLESS = r"^(?:-[A-Za-z0-9_-]*|[+-][0-9]*\.?[0-9]+)$"


def guard(texts: pa.Array) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would run."""
    risky = pc.and_not(pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _HARMLESS))
    return pc.if_else(risky, concatenate("'", texts), texts) if pc.any(risky).as_py() else texts


def unguard(texts: pd.Series) -> pd.Series:
    """Undo `guard`."""
    return texts.mask(texts.str.startswith("'") & texts.str.contains(_FORMULA), texts.str[1:])


def concatenate(*pieces: str | pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*(pa.scalar(p, TEXT) if isinstance(p, str) else p for p in (*pieces, "")))


def readable(value: Any, inner: bool = False) -> str:
    """A cell as text for people.

    >>> readable([{"dish": "dal", "quotes": ["Rich", "Smoky"]}, {"dish": "naan", "quotes": []}])
    'dish: dal, quotes: (Rich; Smoky); dish: naan'
    """
    if isinstance(value, dict):
        return ", ".join(f"{key}: {text}" for key, item in value.items() if (text := readable(item, inner=True)))
    if isinstance(value, (list, tuple, np.ndarray)):
        text = "; ".join(map(readable, value))
        return f"({text})" if inner and len(value) > 1 else text
    return "" if pd.isna(value) else str(value)


def _plain(value: Any) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    return None if pd.isna(value) is True else value.isoformat() if hasattr(value, "isoformat") else str(value)


def as_json(value: Any) -> str:
    return orjson.dumps(value, _plain, orjson.OPT_NON_STR_KEYS).decode()


def _numbers(cells: pd.Series) -> pa.Array | None:
    if is_integer_dtype(cells.dtype):
        return pa.array(cells).cast(TEXT)
    if not is_float_dtype(cells.dtype):
        return None
    numbers = pa.array(cells.where(np.isfinite(cells)))
    texts = numbers.cast(TEXT)
    # Arrow writes 4.0 as 4, and a column of those would come back as integers.
    return pc.if_else(pc.ascii_is_decimal(pc.ascii_ltrim(texts, "-")), concatenate(texts, ".0"), texts)


def _by_value(cells: pd.Series, spell: Callable[[pd.Series], pa.Array]) -> pa.Array:
    """Spell each distinct value once. Objects may be lists, which can't be compared that way."""
    if cells.dtype == object:
        return spell(cells)
    if isinstance(cells.dtype, pd.ArrowDtype) and pa.types.is_dictionary(cells.dtype.pyarrow_dtype):
        coded = pa.array(cells)
        return spell(pd.Series(coded.dictionary.to_pylist(), dtype=object)).take(coded.indices)
    codes, values = pd.factorize(cells)
    values = values.astype(cells.cat.categories.dtype) if isinstance(cells.dtype, pd.CategoricalDtype) else values
    return spell(pd.Series(values)).take(pa.array(codes, mask=codes < 0))


def as_csv(texts: pa.Array, separator: str) -> pa.Array:
    texts = guard(texts)
    # Semicolons and tabs too, since a spreadsheet may split on them and start a formula in the middle of a cell.
    special = pc.match_substring_regex(texts, f'[{separator};\t"\r\n]')
    if not pc.any(special).as_py():
        return texts
    return pc.if_else(special, concatenate('"', pc.replace_substring(texts, '"', '""'), '"'), texts)


def csv_cells(cells: pd.Series, separator: str) -> pa.Array:
    def spell(values: pd.Series) -> pa.Array:
        if isinstance(values.dtype, pd.StringDtype):
            return as_csv(pa.array(values, TEXT), separator)
        if is_datetime64_any_dtype(values.dtype) or is_bool_dtype(values.dtype):
            return pa.array(values.astype("str"), TEXT)
        return as_csv(pa.array([readable(value) for value in values], TEXT), separator)

    numbers = _numbers(cells)
    return (_by_value(cells, spell) if numbers is None else numbers).fill_null("")


def json_cells(cells: pd.Series) -> pa.Array:
    def spell(values: pd.Series) -> pa.Array:
        return pa.array([as_json(value) for value in values.tolist()], TEXT)

    numbers = _numbers(cells)
    return (_by_value(cells, spell) if numbers is None else numbers).fill_null("null")
