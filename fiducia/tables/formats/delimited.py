"""CSV, TSV and their kin."""

import csv
import io
from collections.abc import Iterator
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
BLOCK_CHARACTERS = 4_000_000


def read_delimited(file: File, request: Request) -> Iterator[Block]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    with file.open_text(request.encoding) as stream:
        text = _next_text(stream, file.label)
        if "\0" in text[:100]:
            raise FiduciaError(f"{file.label} is not {request.encoding} text. Check its ending, or give --encoding.")
        separator, header, row, text = _split_off_header(text, request)
        wanted = request.wanted(header)
        while True:
            cells = _parse_regular(text, separator, len(header), wanted)
            if cells is None:
                rows = _parse_irregular(text, stream, separator, len(header), file.label, row)
                cells = pd.DataFrame({at: pd.array([cells[at] for cells in rows], dtype="str") for at in wanted})
            yield Block(header, cells.set_axis(pd.RangeIndex(row, row + len(cells))))
            row += len(cells)
            if not (text := _next_text(stream, file.label)):
                return


def _next_text(stream: IO[str], label: str) -> str:
    """Whole lines, which most likely end outside quotes."""
    lines = [stream.read(BLOCK_CHARACTERS) + read_line(stream, label)]
    quotes = lines[0].count('"')
    while quotes % 2 and len(lines) < 100:
        lines.append(read_line(stream, label))
        quotes += lines[-1].count('"')
    return "".join(lines)


def _split_off_header(text: str, request: Request) -> tuple[str, list[str], int, str]:
    """The separator, the header, the number of the row below it, and the text from there on."""
    lines = list(islice(io.StringIO(text, newline=""), 20 * HEADER_ROWS))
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
    return separator, header, at + 1, text[sum(map(len, lines[:end])) :]


def _parse_regular(text: str, separator: str, width: int, wanted: list[int]) -> pd.DataFrame | None:
    """Arrow's quick parse, for text whose quotes are sound and whose rows are all as wide as the header."""
    data = text.encode()
    if '"' in text:
        # Arrow would run a stray quote on into the next rows without a word.
        cell = f'(?:"(?:[^"]|"")*"| *[^ "{separator}\r\n][^{separator}\r\n]*| *)'
        if not pc.match_substring_regex(pa.scalar(data), f"^(?:{cell}[{separator}\r\n])*{cell}$").as_py():
            return None
    names = [str(at) for at in range(width)]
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


def _parse_irregular(text: str, rest: IO[str], separator: str, width: int, label: str, first: int) -> list[list[str]]:
    """Pad short rows, finish a last row that runs on into `rest`, and name the row that can't be read."""
    lines = list(io.StringIO(text, newline=""))
    # A space before an opening quote means that separators are written ", ".
    spaced = f'{separator} "' in text and f'{separator}"' not in text
    reader = csv.reader(
        chain(lines, read_lines(rest, label)), delimiter=separator, strict=True, skipinitialspace=spaced
    )
    rows: list[list[str]] = []
    short_separators = 0
    while reader.line_num < len(lines):
        where = f"{label}, row {first + len(rows)}"
        try:
            cells = next(reader)
        except csv.Error:
            raise FiduciaError(
                f'{where}: a quote (") is not closed at the end of its cell. Close it, and double quotes inside a cell.'
            ) from None
        if any(cell.strip() for cell in cells[width:]):
            raise FiduciaError(
                f"{where} has {len(cells)} cells, but the header has {width}. Put quotes around text with {separator!r}."
            )
        short_separators = short_separators + max(len(cells) - 1, 0) if len(cells) < width else 0
        if short_separators == width - 1 > 0:
            raise FiduciaError(
                f"{where} seems to be the rest of the row above. Put quotes around text with line breaks."
            )
        rows.append(cells + [""] * (width - len(cells)))
    return rows
