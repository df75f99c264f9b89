"""Any source as chunks of raw cells, with its columns named as fields."""

import os
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype

from fiducia.errors import FiduciaError
from fiducia.tables.columns import Matcher
from fiducia.tables.files import File, find_files
from fiducia.tables.formats.block import Block, Request
from fiducia.tables.formats.delimited import read_delimited
from fiducia.tables.formats.parquet import read_parquet
from fiducia.tables.formats.records import read_json
from fiducia.tables.formats.workbook import read_workbook
from fiducia.tables.names import squash
from fiducia.tables.options import ReadOptions
from fiducia.tables.privacy import shown
from fiducia.tables.summary import Summary

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame

_READERS = {
    "delimited": read_delimited,
    "text": read_delimited,
    "json": read_json,
    "parquet": read_parquet,
    "xlsx": read_workbook,
}
_TOTALS = [
    spell(word) + end
    for word in ("total", "totals", "subtotal", "grand total")
    for spell in (str.capitalize, str.title, str.upper)
    for end in ("", ":")
]


def read_blocks(file: File, request: Request) -> Iterator[Block]:
    if file.format is None:
        raise FiduciaError(
            f"Can't tell the format of {file.label} from its ending. "
            "Use .csv, .tsv, .json, .jsonl, .parquet or .xlsx, perhaps packed as .gz, .bz2, .xz, .zst or .zip."
        )
    return _READERS[file.format](file, request)


class Table:
    """One input. Frames from it are indexed by row number, which runs on through its parts, for errors and counts."""

    def __init__(
        self,
        source: Source,
        kind: str,
        required: Sequence[str],
        options: ReadOptions | None = None,
        summary: Summary | None = None,
    ) -> None:
        if not isinstance(source, (str, os.PathLike, pd.DataFrame)):
            raise FiduciaError(f"Give the {kind} as a path or a pandas DataFrame, not as {type(source).__name__}.")
        self.source = source if isinstance(source, pd.DataFrame) else Path(source).expanduser()
        self.options = options or ReadOptions()
        self.matcher = Matcher(kind, required, self.options)
        self.label = str(self.source) if isinstance(self.source, Path) else f"the {kind} DataFrame"
        self.summary = summary or Summary()
        self.summary.source = self.source.name if isinstance(self.source, Path) else "a DataFrame"
        self.summary.table = kind
        self.columns: dict[str, str] = {}
        self._parts: list[tuple[int, str]] = []  # The offset of each part's row numbers, and its label.

    def read(self) -> pd.DataFrame:
        return join(list(self.chunks()))

    def chunks(self) -> Iterator[pd.DataFrame]:
        """Yield at least one frame, without empty rows. It may be called again, and counts rows the first time."""
        first_time, offset, last_row, part = not self._parts, 0, 0, None
        seen: dict[str, str] = {}
        for label, keys, block in self._blocks():
            if label != part:
                offset, part, seen = last_row, label, {}
                if first_time:
                    self._parts.append((offset, label))
            frame, constants = self._by_field(label, keys, block, seen)
            frame.index += offset
            last_row = frame.index[-1] if len(frame) else last_row
            filler = _is_filler(frame, seen)
            total = _is_total(frame)
            if first_time:
                self.summary.rows += int((~filler).sum())
                if total.any():
                    self.summary.leave_out("a row of totals", int(total.sum()), self._example(total))
            yield (frame[~(filler | total)] if filler.any() or total.any() else frame).assign(**constants)
        self.summary.columns = self.columns
        for name, column in self.matcher.chosen.items():
            if column and squash(self.columns.get(name, "")) != squash(column):
                self.summary.note(f"it has no column {shown(column)}, so --column {name} was not used here")

    def _by_field(
        self, label: str, keys: dict[str, Any], block: Block, seen: dict[str, str]
    ) -> tuple[pd.DataFrame, dict[str, Any]]:
        """A block's cells from left to right, and the fields that its folders' names give. `seen` is for its part."""
        header = [*block.header, *keys]
        found = self.matcher.match(header, label)
        for name, at in found.items():
            # Later JSON rows may bring a column that the first ones lack.
            if seen.setdefault(name, header[at]) != header[at]:
                raise self.matcher.ambiguity(label, name, seen[name], header[at])
        self.columns = seen | self.columns
        if block.sheet:
            self.summary.note(f"read the sheet {shown(block.sheet)}")
        if block.header_row > 1:
            self.summary.note(f"the header is row {block.header_row}; what is above it was not read")
        own = sorted((at, name) for name, at in found.items() if at < len(block.header))
        frame = pd.DataFrame({name: block.cells[at] for at, name in own}, block.cells.index, copy=False)
        return frame, {name: keys[header[at]] for name, at in found.items() if name not in frame}

    def _blocks(self) -> Iterator[tuple[str, dict[str, Any], Block]]:
        if isinstance(self.source, pd.DataFrame):
            named = [name for name in self.source.index.names if name is not None and name not in self.source.columns]
            frame = self.source.reset_index(named) if named else self.source
            cells = frame.set_axis(range(frame.shape[1]), axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1))
            yield self.label, {}, Block([str(name) for name in frame.columns], cells)
            return
        files = find_files(self.source)
        for file in [file for file in files if file.path.stat().st_size] or files:
            request = Request(self.options.encoding, self.matcher.score, partial(self._wanted, file))
            for block in read_blocks(file, request):
                label = f"{file.label}, sheet {shown(block.sheet)}" if block.sheet else file.label
                yield label, _new_keys(file, block.header), block

    def _wanted(self, file: File, header: Sequence[str]) -> list[int]:
        if not any(name.strip() for name in header):
            raise FiduciaError(f"{file.label} is empty. Give a table with a header and rows.")
        found = self.matcher.match([*header, *_new_keys(file, header)], file.label)
        return sorted({at for at in found.values() if at < len(header)})

    def place(self, row: int) -> str:
        """Such as "reviews.csv, row 12"."""
        offset, label = self._parts[bisect_left(self._parts, row, key=lambda part: part[0]) - 1]
        return f"{label}, row {row - offset}"

    def refuse(self, faulty: pd.Series, cells: pd.Series, problem: str) -> None:
        """Stop at the first faulty row, if there is one. `cells` is the column at fault, named as its field."""
        if faulty.any():
            row = faulty.idxmax()
            column = self.columns.get(cells.name, cells.name)
            raise FiduciaError(f"{self.place(row)}: {shown(cells.loc[row])} in column {shown(column)} {problem}")

    def leave_out(self, frame: pd.DataFrame, unfit: pd.Series, reason: str) -> pd.DataFrame:
        """Count the unfit rows and return the others."""
        if not unfit.any():
            return frame
        self.summary.leave_out(reason, int(unfit.sum()), self._example(unfit))
        if not self.summary.kept:
            reasons = "; ".join(f"{why} ({tally.count:,})" for why, tally in self.summary.left_out.items())
            raise FiduciaError(f"{self.label} has no usable row: {reasons}. Check the file, or choose with --column.")
        return frame[~unfit.to_numpy()]

    def note(self, rows: pd.Series, remark: str) -> None:
        if rows.any():
            self.summary.note(remark, int(rows.sum()), self._example(rows))

    def _example(self, rows: pd.Series) -> str:
        return self.place(rows.idxmax()).removeprefix(self.label).lstrip(",/\\ ")


def _new_keys(file: File, header: Sequence[str]) -> dict[str, str | None]:
    return {key: value for key, value in file.keys.items() if key not in header}


def join(chunks: list[pd.DataFrame]) -> pd.DataFrame:
    """Chunks as one frame. Where they differ in a column's type, a plain `concat` could round long ids to floats."""
    for name in {name for chunk in chunks for name in chunk}:
        if len({str(chunk[name].dtype) if name in chunk else None for chunk in chunks}) > 1:
            chunks = [chunk.astype({name: object}) if name in chunk else chunk for chunk in chunks]
    return pd.concat(chunks)


def _is_filler(frame: pd.DataFrame, columns: dict[str, str]) -> np.ndarray:
    """Empty rows, and the header again where files were joined end to end."""
    empty, header = np.ones(len(frame), bool), np.full(len(frame), frame.shape[1] > 1)
    for name, cells in frame.items():
        if not (empty.any() or header.any()):
            break
        if cells.dtype == object:
            words = np.array([cell if isinstance(cell, str) else None for cell in cells], dtype=object)
            empty &= cells.isna().to_numpy() | (words == "")
            header &= (words == columns[name]) | (words == "\ufeff" + columns[name])
        elif isinstance(cells.dtype, pd.StringDtype):
            empty &= (cells.isna() | (cells == "") | cells.str.isspace()).to_numpy(bool, na_value=True)
            header &= cells.isin([columns[name], "\ufeff" + columns[name]]).to_numpy()
        else:
            empty &= cells.isna().to_numpy()
            header[:] = False
    return empty | header


def _is_total(frame: pd.DataFrame) -> pd.Series:
    """Rows that start with the word "Total" and have a gap, as a sum of the rows above does."""
    total = pd.Series(False, frame.index)
    if frame.shape[1] > 1 and is_string_dtype(frame.dtypes.iloc[0]) and frame.columns[0] != "text":
        rows = frame[frame.iloc[:, 0].isin(_TOTALS)].astype(object)
        total[rows.index] = (rows.isna() | rows.isin([""])).any(axis=1)
    return total


def column(frame: pd.DataFrame, name: str) -> pd.Series:
    """A field's cells, all missing when the input lacks it."""
    return frame[name] if name in frame else pd.Series(index=frame.index, dtype="str", name=name)
