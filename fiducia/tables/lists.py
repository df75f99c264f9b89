"""Ids, and the small lists that users hand in. Plain text is read without pandas."""

from __future__ import annotations

import csv
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fiducia.errors import FiduciaError
from fiducia.tables.files import File, find_files, read_lines
from fiducia.tables.names import FIELDS, squash
from fiducia.tables.options import ReadOptions
from fiducia.tables.privacy import pseudonym, shown

if TYPE_CHECKING:
    from fiducia.tables.table import Source

_WHOLE_FLOAT = re.compile(r"(-?(?:0|[1-9][0-9]*))\.0+")
_EXCEL_TEXT = re.compile('="(.*)"')
_SURE_HEADINGS = {"restaurant", "user", "dish", "id"}.union(
    FIELDS["orders"]["restaurant"][0], FIELDS["orders"]["user"][0]
)
_HEADINGS = _SURE_HEADINGS.union(
    {"dishes", "restaurants", "users", "ids"}, *FIELDS["restaurants"]["restaurant"], *FIELDS["orders"]["user"]
)


def plain_id(value: object) -> str:
    """An id without what files add to it: spaces, `.0`, and the `="007"` that keeps zeros in Excel."""
    text = unicodedata.normalize("NFC", str(value).replace("\u00a0", " ").strip())
    wrapped = _WHOLE_FLOAT.fullmatch(text) or _EXCEL_TEXT.fullmatch(text)
    return wrapped[1] if wrapped else text


def as_id(value: object) -> str:
    """The one spelling of an id. An e-mail address or a phone number becomes a pseudonym, the same each time.

    >>> [as_id(value) for value in (7, 7.0, "7", " 7 ", "7.0", "007", "NA")]
    ['7', '7', '7', '7', '7', '007', 'NA']
    """
    return pseudonym(plain_id(value))


def read_list(source: Source, options: ReadOptions | None = None) -> list[str]:
    """Ids or dishes, each once and in order, from plain text with one to a line or from a column of a table."""
    encoding = (options or ReadOptions()).encoding
    if isinstance(source, (str, os.PathLike)):
        entries = [entry for file in find_files(Path(source).expanduser()) for entry in _entries(file, encoding)]
    else:
        entries = list(source.iloc[:, _column("The DataFrame", list(source.columns))].dropna())
    return list(dict.fromkeys(filter(None, map(as_id, entries))))


def _entries(file: File, encoding: str) -> list[object]:
    if file.format in ("parquet", "xlsx"):
        return _table_entries(file, encoding)
    with file.open_text(encoding) as stream:
        if file.format == "json":
            return _json_entries(file, encoding, stream.read())
        lines = [line for line in read_lines(stream, file.label) if line.strip()]
    if file.format != "delimited":
        return _below_heading(file.label, [[line] for line in lines])
    # Under a heading that stands alone, a comma is part of a name.
    separators = (
        "\x1f"
        if lines and re.fullmatch(r"[\w ]+", lines[0].rstrip("\r\n")) and squash(lines[0]) in _HEADINGS
        else ",;\t"
    )
    try:
        readings = [list(csv.reader(lines, delimiter=separator)) for separator in separators]
    except csv.Error:
        raise FiduciaError(f"{file.label} has a cell too long to be an id. Look for an unclosed quote.") from None
    return _below_heading(file.label, max(readings, key=lambda rows: sum(len(row) > 1 for row in rows)))


def _below_heading(label: str, rows: list[list[str]]) -> list[object]:
    """A list may have a heading or none. Only a word that is surely a heading may have a title above it."""
    for at, row in enumerate(rows[:10]):
        if (_SURE_HEADINGS if at else _HEADINGS).intersection(map(squash, row)):
            chosen = _column(label, row)
            below = rows[at + 1 :]
            if any(cell.strip() for each in below for cell in each[len(row) :]):
                raise FiduciaError(f"{label} has a row wider than its heading. Put quotes around names with commas.")
            return [each[chosen] for each in below if len(each) > chosen]
    return [row[_column(label, row)] for row in rows if "".join(row).strip()]


def _column(label: str, header: Sequence[object]) -> int:
    """The only column that is filled or, of several, the only one named like an id."""
    filled = [at for at, name in enumerate(header) if str(name).strip()]
    named = [at for at in filled if squash(header[at]) in _HEADINGS]
    for fits in (filled, named, [at for at in named if squash(header[at]) in _SURE_HEADINGS]):
        if len(fits) == 1:
            return fits[0]
    raise FiduciaError(f"{label} has {len(filled)} columns. Give one column, or plain text with one entry to a line.")


def _json_entries(file: File, encoding: str, text: str) -> list[object]:
    from fiducia.tables.formats.records import parse_json

    if text.lstrip().startswith("["):
        values = parse_json(text, file.label, 1)
        if not any(isinstance(value, (dict, list)) for value in values):
            return [value for value in values if value is not None]
    return _table_entries(file, encoding)


def _table_entries(file: File, encoding: str) -> list[object]:
    from fiducia.tables.formats.block import Request
    from fiducia.tables.table import read_blocks

    def score(row: Iterable[object]) -> int:
        return len(_SURE_HEADINGS.intersection(map(squash, row)))

    entries: list[object] = []
    for block in read_blocks(file, Request(encoding, score, lambda header: [_column(file.label, header)])):
        heading = block.header[block.cells.columns[0]]
        if file.format == "xlsx" and squash(heading) not in _HEADINGS:
            entries.append(heading)  # The sheet has no heading.
        entries += list(block.cells.iloc[:, 0].dropna())
    return entries


def read_aliases(source: Source, options: ReadOptions | None = None) -> dict[str, str]:
    """What each alias stands for, from a table with the columns `alias` and `dish`."""
    from fiducia.tables.cells import read_labels
    from fiducia.tables.table import Table

    table = Table(source, "aliases", ("alias", "dish"), options)
    frame = table.read()
    names, dishes = read_labels(frame["alias"]), read_labels(frame["dish"])
    table.refuse(names.isna(), frame["dish"], "has no alias. Fill it in, or delete the row.")
    table.refuse(dishes.isna(), frame["alias"], "has no dish. Fill it in, or delete the row.")
    meanings: dict[str, str] = {}
    for row, alias, dish in zip(frame.index, names, dishes, strict=True):
        if (earlier := meanings.setdefault(alias.casefold(), dish)).casefold() != dish.casefold():
            raise FiduciaError(
                f"{table.place(row)}: {shown(alias)} stands for both {shown(earlier)} and {shown(dish)}. Keep one."
            )
    return dict(zip(names, dishes, strict=True))
