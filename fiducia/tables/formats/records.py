"""JSON and JSON Lines, told apart by their content, since many exports name both `.json`."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

import pandas as pd

from fiducia.errors import FiduciaError
from fiducia.tables import limits
from fiducia.tables.files import File, read_lines
from fiducia.tables.formats.block import Block, Request, as_column

BLOCK_ROWS = 20_000

# Unlike quicker parsers, this one keeps every digit of a 21-digit id, and takes the NaN that Python writes.
_decode = json.JSONDecoder(strict=False).decode


def read_json(file: File, request: Request) -> Iterator[Block]:
    with file.open_text(request.encoding) as stream:
        numbered = _records(stream, file.label, request)
        names: dict[str, None] = {}
        batch = dict(islice(numbered, BLOCK_ROWS))
        while True:
            for row, record in batch.items():
                if not isinstance(record, dict):
                    raise FiduciaError(f'{file.label}, row {row} is no JSON object. Write rows as {{"column": value}}.')
            records = [_flat(record) if dict in map(type, record.values()) else record for record in batch.values()]
            names.update(dict.fromkeys(chain.from_iterable(records)))
            header, rows = list(names), pd.Index(list(batch), dtype="int64")
            cells = {
                at: as_column([record.get(header[at]) for record in records], rows) for at in request.wanted(header)
            }
            yield Block(header, pd.DataFrame(cells))
            if not (batch := dict(islice(numbered, BLOCK_ROWS))):
                return


def _records(stream: IO[str], label: str, request: Request) -> Iterator[tuple[int, Any]]:
    most = limits.JSON_DOCUMENT_CHARACTERS
    head: list[str] = []
    filled: list[str] = []  # The first and last character of each line that has any.
    size = 0
    while len(filled) < 2 and size <= most and (line := stream.readline(most + 1 - size)):
        head.append(line)
        size += len(line)
        if not line.isspace():
            filled.append(line.lstrip()[0] + line.rstrip()[-1])
    if len(filled) == 2 and filled[0] == "{}" and filled[1].startswith("{"):
        lines = enumerate(chain(head, read_lines(stream, label)), 1)
        return ((row, parse_json(line.rstrip(), label, row)) for row, line in lines if not line.isspace())
    text = "".join(head) + stream.read(most + 1 - size)
    if len(text) > most:
        raise FiduciaError(
            f"{label} is one JSON document of over {most:,} characters, which is the limit. Save it as JSON Lines."
        )
    return enumerate(_rows_of(parse_json(text, label, 1), request) if filled else [], 1)


def parse_json(text: str, label: str, line: int) -> Any:
    try:
        value = _decode(text)
        if text.count("{") + text.count("[") <= limits.JSON_DEPTH or _depth(value) <= limits.JSON_DEPTH:
            return value
    except RecursionError:
        pass
    except ValueError as error:
        line += getattr(error, "lineno", 1) - 1
        cause = getattr(error, "msg", "a number is too long").removesuffix(" at")
        raise FiduciaError(f"{label}, line {line} is not valid JSON ({cause}). Mend it, or export it again.") from None
    raise FiduciaError(
        f"{label}, line {line}: JSON is nested deeper than the limit of {limits.JSON_DEPTH}. Flatten it."
    )


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [node for node in level if isinstance(node, (dict, list))]:
        depth += 1
        level = list(chain.from_iterable(node.values() if isinstance(node, dict) else node for node in level))
    return depth


def _rows_of(document: Any, request: Request) -> list[Any]:
    """The rows of an array, of an array inside an envelope, or of a table that pandas wrote by columns."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(rows := document.get("data"), list):
        return [dict(zip(map(str, document["columns"]), r, strict=False)) if isinstance(r, list) else r for r in rows]
    if request.score(document) and all(isinstance(column, dict) for column in values):
        keys = dict.fromkeys(chain.from_iterable(values))
        if all(key.isdigit() for key in keys):
            return [{name: column.get(key) for name, column in document.items()} for key in keys]
    arrays = [
        rows for rows in _flat(document).values() if isinstance(rows, list) and rows and isinstance(rows[0], dict)
    ]
    if not arrays and all(isinstance(column, list) and len(column) == len(values[0]) for column in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    plain = {name: value for name, value in document.items() if not any(value is rows for rows in arrays)}
    best = max(arrays, key=lambda rows: request.score(_flat(rows[0])), default=None)
    if best is None or request.score(_flat(best[0])) < max(request.score(plain), 1):
        return [document]
    # What the envelope says, such as the restaurant, holds for every row, but only a name can say whose field it is.
    shared = {
        name: value for name, value in _flat(plain).items() if name.lower().startswith(("restaurant", "business"))
    }
    return [shared | row if isinstance(row, dict) else row for row in best]


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """`{"user": {"id": 7}}` has the column `user.id`."""
    flat = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat.update(_flat(value, f"{prefix}{name}."))
        else:
            flat[prefix + name] = value
    return flat
