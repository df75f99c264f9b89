"""CSV, TSV and their kin."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fiducia.errors import FiduciaError
from fiducia.tables import limits
from fiducia.tables.files import File, read_line, read_lines
from fiducia.tables.formats.block import HEADER_ROWS, Block, Request, find_header

SEPARATORS = ",\t;|"
HEAD_CHARACTERS = 1_000_000
BLOCK_CHARACTERS = 4_000_000

_QUOTED = re.compile('"(?:[^"]|"")*+"')
_NO_SEPARATOR = "\x1f"  # In a table of one column, a comma is text.


@dataclass(frozen=True)
class _Layout:
    separator: str
    spaced: bool  # Whether a space follows each separator.
    header: list[str]
    header_row: int


def read_delimited(file: File, request: Request) -> Iterator[Block]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    with file.open_text(request.encoding) as stream:
        text = _whole_lines(stream, file.label, HEAD_CHARACTERS)
        if text.count("\0", 0, 40) > 5:
            raise FiduciaError(f"{file.label} is not {request.encoding} text. Check its ending, or give --encoding.")
        layout, text = _split_off_header(text, request)
        wanted, row = request.wanted(layout.header), layout.header_row + 1
        while True:
            cells = _parse_regular(text, layout, wanted)
            if cells is None:
                rows = list(_parse_irregular(text, stream, layout, file.label, row))
                cells = pd.DataFrame({at: pd.array([each[at] for each in rows], dtype="str") for at in wanted})
            yield Block(layout.header, cells.set_axis(pd.RangeIndex(row, row + len(cells))), layout.header_row)
            row += len(cells)
            if not (text := _whole_lines(stream, file.label, BLOCK_CHARACTERS)):
                return


def _whole_lines(stream: IO[str], label: str, size: int) -> str:
    """About `size` characters, which most likely end outside quotes."""
    lines = [stream.read(size) + read_line(stream, label)]
    quotes = lines[0].count('"')
    while quotes % 2 and len(lines) < 100:
        lines.append(read_line(stream, label))
        quotes += lines[-1].count('"')
    return "".join(lines)


def _split_off_header(text: str, request: Request) -> tuple[_Layout, str]:
    """Find the separator under which some row names the most known columns. Also return the text below that row."""
    lines = list(islice(io.StringIO(text[: limits.LINE_CHARACTERS], newline=""), 20 * HEADER_ROWS))
    candidates = []
    for separator in SEPARATORS:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows, ends = [[""]], [0]
        for cells in islice(reader, HEADER_ROWS):
            rows.append(cells)
            ends.append(reader.line_num)
        score, at = find_header(rows, request)
        candidates.append(((score, len(rows[at])), separator, rows[at], at, ends[at]))
    _, separator, header, at, end = max(candidates, key=lambda candidate: candidate[0])
    if len(header) == 1:
        separator = _NO_SEPARATOR
    bare = [re.sub('"[^"]*"?', " ", line) for line in lines[end - 1 : end + 1]]
    spaced = separator + " " in "".join(lines[end - 1 : end]) and all(
        line.count(separator) == line.count(separator + " ") for line in bare
    )
    return _Layout(separator, spaced, header, at), text[sum(map(len, lines[:end])) :]


def _parse_regular(text: str, layout: _Layout, wanted: list[int]) -> pd.DataFrame | None:
    """Arrow's quick parse, for text whose quotes are sound and whose rows are all as wide as the header."""
    if layout.spaced:
        return None
    data, separator = text.encode(), layout.separator
    if '"' in text:
        # Arrow would run a stray quote on into the next rows without a word.
        cell = f'(?:"(?:[^"]|"")*"|[^"{separator}\r\n][^{separator}\r\n]*|)'
        if not pc.match_substring_regex(pa.scalar(data), f"^(?:{cell}[{separator}\r\n])*{cell}$").as_py():
            return None
    names = [str(at) for at in range(len(layout.header))]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), include_columns=[names[at] for at in wanted]
            ),
        )
    except pa.ArrowInvalid:
        return None
    return table.to_pandas(use_threads=False).rename(columns=int)


def _parse_irregular(text: str, rest: IO[str], layout: _Layout, label: str, row: int) -> Iterator[list[str]]:
    """Pad short rows, finish a last row that runs on into `rest`, and name the row that can't be read."""
    lines, separator, width = list(io.StringIO(text, newline="")), layout.separator, len(layout.header)
    # Databases write TSV with no quoting: every line is a whole row, and a quote is only a quote.
    unquoted = separator == "\t" and all(line.count("\t") == width - 1 for line in lines if line.strip())
    reader = csv.reader(
        chain(lines, read_lines(rest, label)),
        delimiter=separator,
        strict=True,
        skipinitialspace=layout.spaced,
        quoting=csv.QUOTE_NONE if unquoted and _has_stray_quote(lines) else csv.QUOTE_MINIMAL,
    )
    short_separators = 0
    while reader.line_num < len(lines):
        try:
            cells = next(reader)
        except csv.Error:
            raise FiduciaError(
                f'{label}, row {row}: a quote (") is not closed at the end of its cell. '
                "Close it, and double any quote inside a cell."
            ) from None
        if any(cell.strip() for cell in cells[width:]):
            raise FiduciaError(
                f"{label}, row {row} has {len(cells)} cells, but the header has {width}. "
                f"Put quotes around text that holds {separator!r}."
            )
        short_separators = short_separators + max(len(cells) - 1, 0) if len(cells) < width else 0
        if short_separators == width - 1 > 0:
            raise FiduciaError(
                f"{label}, row {row} seems to be the rest of the row above. Put quotes around text with line breaks."
            )
        yield cells + [""] * (width - len(cells))
        row += 1


def _has_stray_quote(lines: list[str]) -> bool:
    cells = (cell for line in lines for cell in line.rstrip("\r\n").split("\t"))
    return any(cell.startswith('"') and not _QUOTED.fullmatch(cell) for cell in cells)
