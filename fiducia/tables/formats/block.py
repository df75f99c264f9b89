"""What the format readers share."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import NoneType

import pandas as pd
import pyarrow as pa

HEADER_ROWS = 50  # How far down a header may be.


@dataclass(frozen=True)
class Request:
    """What a format reader needs to know: `score` rates a row as a header, and `wanted` picks positions in one."""

    encoding: str
    score: Callable[[Iterable[object]], int]
    wanted: Callable[[Sequence[str]], list[int]]


@dataclass(frozen=True)
class Block:
    """Some rows of a table. `cells` has the wanted positions as its columns, and row numbers as its index."""

    header: Sequence[str]
    cells: pd.DataFrame
    header_row: int = 1
    sheet: str = ""


def as_column(values: list[object], rows: pd.Index) -> pd.Series:
    """Cells with a type of their own if they all share one, which is leaner and quicker than as objects."""
    kinds = set(map(type, values))
    with suppress(OverflowError, UnicodeEncodeError):
        if kinds <= {str, NoneType} or kinds == {int}:
            return pd.Series(
                pa.array(values, pa.int64() if int in kinds else pa.large_string()).to_pandas().array, rows
            )
    return pd.Series(values, rows, dtype=object)


def find_header(rows: Sequence[Sequence[object]], request: Request) -> tuple[int, int]:
    """The score and position of the first row that names the most known columns, or else of the first widest row."""
    scores = [request.score(row) for row in rows]
    widths = [sum(cell != "" for cell in row) for row in rows]
    if not any(scores):
        return 0, widths.index(max(widths)) if rows else 0
    best = [at for at, score in enumerate(scores) if score == max(scores)]
    # A title such as "Reviews" names as many columns as the header "key, text" does, but it stands alone.
    return max(scores), next((at for at in best if widths[at] > 1), best[0])
