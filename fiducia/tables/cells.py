"""Raw cells to text, ids, numbers and flags. Work is done once for each distinct value."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_bool_dtype, is_integer_dtype, is_numeric_dtype

from fiducia.tables.lists import as_id, plain_id
from fiducia.tables.privacy import PSEUDONYM, pseudonym
from fiducia.tables.table import Table

# What databases and spreadsheets write for no value. An id may be "NA", so ids have the shorter list.
NO_ID = ("", "NULL", "null", r"\N", "#N/A")
NO_VALUE = ("", "null", r"\n", "#n/a", "n/a", "na", "nan", "nat", "none", "<na>", "-", "--", "–", "—", "?")

_SHARED_NAMES = (
    r"anon|anonymous(?: (?:user|customer|reviewer|diner))?|guest(?: (?:user|customer|checkout))?|unknown(?: user)?"
    r"|(?:an? )?(?:google|zomato|swiggy|yelp|facebook|tripadvisor|qype) (?:user|member|customer|reviewer)"
    r"|\[?deleted\]?(?: (?:user|account))?|walk[ -]?in(?: customer)?|customer|user|n/a|-+"
)
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_PHONE_COLUMN = re.compile(r"phone|mobile|msisdn|whatsapp|\btel\b", re.IGNORECASE)
_NESTED = {list, dict, tuple, np.ndarray}
_FLAGS = {
    **dict.fromkeys(("1", "1.0", "true", "t", "yes", "y"), 1.0),
    **dict.fromkeys(("0", "0.0", "false", "f", "no", "n"), 0.0),
}


def as_text(cells: pd.Series) -> pd.Series:
    """Cells as they would be typed; missing ones stay missing."""
    if isinstance(cells.dtype, pd.StringDtype):
        return cells.astype("str")
    if is_integer_dtype(cells.dtype):
        return pd.Series(pa.array(cells).cast(pa.large_string()), cells.index, "str", cells.name)
    values = cells.to_numpy(object, copy=True)
    missing = pd.isna(values)
    texts = [
        None if gap else value if type(value) is str else _typed(value)
        for value, gap in zip(values, missing, strict=True)
    ]
    try:
        return pd.Series(texts, cells.index, "str", cells.name)
    except UnicodeEncodeError:
        # Scrapers cut emoji in half, and JSON lets the half through.
        return pd.Series(
            [text and _HALF_CHARACTER.sub("\ufffd", text) for text in texts], cells.index, "str", cells.name
        )


def _typed(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value)) if abs(value) < 1e15 else f"{value:.16e}"  # Spreadsheets keep 15 digits.
    return str(value)


def distinct(cells: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Codes, and the distinct values that they point to, as stripped text. A missing cell has the code -1."""
    if cells.dtype in (np.int32, np.int64) and len(cells) and int(cells.max()) - int(cells.min()) < len(cells):
        # Numbers this close together can index a table, which is several times quicker than hashing them.
        offsets = cells.to_numpy() - cells.min()
        present = np.bincount(offsets) > 0
        codes, values = (present.cumsum(dtype=np.int32) - 1)[offsets], np.flatnonzero(present) + cells.min()
    else:
        codes, values = pd.factorize(as_text(cells) if cells.dtype == object else cells)
    return codes, as_text(pd.Series(values)).str.strip()


def convert(cells: pd.Series, parse: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """Apply `parse` to the distinct values, and spread the results back over the rows."""
    codes, values = distinct(cells)
    return pd.Series(parse(values).array.take(codes, allow_fill=True), cells.index, name=cells.name, copy=False)


def normalised(values: pd.Series, form: str) -> pd.Series:
    return values if values.str.isascii().all() else values.str.normalize(form)


def is_filled(cells: pd.Series) -> pd.Series:
    return convert(cells, lambda values: values.mask(values.str.lower().isin(NO_VALUE))).notna()


def read_labels(cells: pd.Series) -> pd.Series:
    """Names for display, missing where blank."""
    return convert(cells, lambda values: normalised(values.mask(values.isin(NO_ID)), "NFC"))


def as_categories(codes: np.ndarray, values: pd.Series, index: pd.Index) -> pd.Series:
    """A categorical of `values[codes]` with sorted categories. The values may repeat or be missing."""
    ranked = values.dropna().sort_values()
    first = (ranked != ranked.shift()).to_numpy(bool)
    merged = np.full(len(values) + 1, -1, np.int32)
    merged[ranked.index] = first.cumsum() - 1
    return pd.Series(pd.Categorical.from_codes(merged[codes], pd.Index(ranked[first]).rename(None)), index, copy=False)


def coded_ids(table: Table, cells: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """As `distinct`, with the values spelled as in `read_ids`. Two of them may thereby become the same."""
    refuse_nested(table, cells)
    codes, values = distinct(cells)

    def rows(chosen: pd.Series) -> pd.Series:
        return pd.Series(np.append(chosen.to_numpy(bool), False)[codes], cells.index)

    if not is_integer_dtype(cells.dtype):
        if (rounded := values.str.fullmatch(r"\d[.,]\d+[eE]\+\d\d")).any():
            problem = "is an id that was rounded as a number. Export it again with that column as text."
            table.refuse(rows(rounded), cells, problem)
        absent = values.isin(NO_ID)
        if cells.name == "user":
            absent |= values.str.fullmatch(_SHARED_NAMES, case=False)
        # Most ids are plain, and would come back as they are.
        odd = values.str.contains(r"[^ -~]|@|^[=+]|^[-(0-9][-(). 0-9]*[-(). ][0-9]+$")
        if odd.any():
            values[odd] = list(map(plain_id if cells.name in ("review_id", "order") else as_id, values[odd]))
            if (odd & values.str.startswith(PSEUDONYM)).any():
                table.summary.note(f"{cells.name} ids that are e-mail addresses or phone numbers became pseudonyms")
        values = values.mask(absent)
    if cells.name == "user" and _PHONE_COLUMN.search(table.columns.get("user", "")):
        values = values.map(_phone_pseudonym, na_action="ignore").astype("str")
        table.summary.note("the users are phone numbers and became pseudonyms; to ask for one, put + before it")
    return codes, values


def read_ids(table: Table, cells: pd.Series) -> pd.Series:
    """Ids as `as_id` spells them. Blanks are missing, and so are users' shared placeholder names."""
    codes, values = coded_ids(table, cells)
    return pd.Series(values.array.take(codes, allow_fill=True), cells.index, name=cells.name)


def _phone_pseudonym(number: str) -> str:
    return number if number.startswith(PSEUDONYM) else pseudonym("+" + re.sub(r"\D", "", number).zfill(8)[-15:])


def refuse_nested(table: Table, cells: pd.Series) -> None:
    if cells.dtype == object and not _NESTED.isdisjoint(map(type, cells.to_numpy())):
        problem = "is a list or an object, not one value. Flatten it, or choose another column with --column."
        table.refuse(cells.map(type).isin(_NESTED), cells, problem)


def parse_decimals(values: pd.Series) -> pd.Series:
    """Numbers with a decimal point or comma and no thousands separator; NaN for anything else."""
    plain = normalised(values, "NFKC").str.replace(",", ".").str.replace("−", "-")
    return plain.where(plain.str.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")).astype(float)


def parse_amounts(values: pd.Series) -> pd.Series:
    """Counts and prices, which never have three decimals, so that `1,300` and `1.300` are both 1300.

    >>> parse_amounts(pd.Series(["1,300", "1.300,50", "1,20,000", "12,5", "1 300"])).tolist()
    [1300.0, 1300.5, 120000.0, 12.5, 1300.0]
    """
    gap = "[,.'’ \u00a0\u202f]"
    parts = values.str.extract(f"^(-?[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{2,3}})*{gap}[0-9]{{3}})([.,][0-9]{{1,2}})?$")
    return parse_decimals((parts[0].str.replace(gap, "", regex=True) + parts[1].fillna("")).fillna(values))


def read_numbers(cells: pd.Series, parse: Callable[[pd.Series], pd.Series] = parse_decimals) -> pd.Series:
    """Floats; NaN where a cell is blank or is no number."""
    if is_numeric_dtype(cells.dtype) and not is_bool_dtype(cells.dtype):
        numbers = pd.Series(cells.to_numpy(float, na_value=np.nan), cells.index, name=cells.name)
        return numbers.where(np.isfinite(numbers))
    return convert(cells, parse).astype(float)


def read_flags(table: Table, cells: pd.Series, yes: str = "", no: str = "") -> pd.Series:
    """1 for yes, 0 for no and NaN for blank. `yes` and `no` are further words for them."""
    words = _FLAGS | dict.fromkeys(yes.split(), 1.0) | dict.fromkeys(no.split(), 0.0)
    flags = convert(cells, lambda values: values.str.lower().map(words).astype(float))
    table.refuse(flags.isna() & is_filled(cells), cells, f"is neither yes nor no. {remedy(cells)}")
    return flags


def remedy(cells: pd.Series) -> str:
    return f"Mend it, or leave the column unread with --column {cells.name}="
