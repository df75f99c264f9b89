"""Ids, and the small lists that users hand in. Plain text is read without pandas."""

from __future__ import annotations

import os
import re
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING

from fiducia.errors import FiduciaError
from fiducia.tables.files import File, find_files, read_lines
from fiducia.tables.names import FIELDS, squash
from fiducia.tables.options import ReadOptions
from fiducia.tables.privacy import pseudonym, shown

if TYPE_CHECKING:
    from fiducia.tables.table import Source

_WHOLE_FLOAT = re.compile(r"-?(?:0|[1-9][0-9]*)\.0")
_HEADINGS = frozenset({"dish", "dishes", "restaurants", "users", "ids"}).union(
    *FIELDS["restaurants"]["restaurant"], *FIELDS["orders"]["user"]
)


def as_id(value: object) -> str:
    """The one spelling of an id. An e-mail address or a phone number becomes a pseudonym, the same each time.

    >>> [as_id(value) for value in (7, 7.0, "7", " 7 ", "7.0", "007", "NA")]
    ['7', '7', '7', '7', '7', '007', 'NA']
    """
    text = unicodedata.normalize("NFC", str(value).strip())
    return text[:-2] if _WHOLE_FLOAT.fullmatch(text) else pseudonym(text)


def read_list(source: Source, options: ReadOptions | None = None) -> list[str]:
    """Ids or dishes, each once and in order, from plain text with one to a line or from a table of one column."""
    encoding = (options or ReadOptions()).encoding
    if isinstance(source, (str, os.PathLike)):
        entries = [entry for file in find_files(Path(source).expanduser()) for entry in _entries(file, encoding)]
    else:
        _check_one_column("The DataFrame", list(source.columns))
        entries = list(source.iloc[:, 0].dropna())
    return list(dict.fromkeys(filter(None, map(as_id, entries))))


def _entries(file: File, encoding: str) -> list[object]:
    entries: list[object]
    if file.format == "json":
        entries = _json_entries(file, encoding)
    elif file.format in ("parquet", "xlsx"):
        entries = _table_entries(file, encoding)
    else:
        with file.open_text(encoding) as stream:
            lines = [line.strip() for line in read_lines(stream, file.label) if line.strip(" ,;\t\r\n")]
        heading = re.split("[,;\t|]", lines[0].rstrip(",;")) if lines else []
        if _HEADINGS.intersection(map(squash, heading)) and file.format == "delimited":
            _check_one_column(file.label, heading)
        entries = [line[1:-1].replace('""', '"') if re.fullmatch('".*"', line) else line for line in lines]
    return entries[1:] if entries and squash(entries[0]) in _HEADINGS else entries


def _json_entries(file: File, encoding: str) -> list[object]:
    from fiducia.tables.formats.records import parse_json

    with file.open_text(encoding) as stream:
        text = stream.read()
    if text.lstrip().startswith("["):
        values = parse_json(text, file.label, 1)
        if not any(isinstance(value, (dict, list)) for value in values):
            return [value for value in values if value is not None]
    return _table_entries(file, encoding)


def _table_entries(file: File, encoding: str) -> list[object]:
    from fiducia.tables.formats.block import Request
    from fiducia.tables.table import read_blocks

    def only_column(header: list[str]) -> list[int]:
        _check_one_column(file.label, header)
        return [0]

    entries: list[object] = []
    for block in read_blocks(file, Request(encoding, lambda row: 0, lambda header: only_column(list(header)))):
        # A sheet may have no header, so its first cell may be an entry.
        entries += [*(block.header if file.format == "xlsx" else ()), *block.cells[0].dropna()]
    return entries


def _check_one_column(label: str, header: list[str]) -> None:
    if len(header) != 1:
        raise FiduciaError(f"{label} has {len(header)} columns. Give one column, or one id or dish to a line.")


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
