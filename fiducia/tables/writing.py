"""Write a table in the format that its ending names. The file appears whole or not at all."""

import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from fiducia.errors import FiduciaError
from fiducia.tables.spelling import TEXT, as_csv, as_json, concatenate, csv_cells, json_cells, readable

SHEET_ROWS = 1_048_575
SHEET_CELL_CHARACTERS = 32_767

_SLICE_ROWS = 250_000


def write_table(chunks: Iterable[pd.DataFrame], path: str | os.PathLike[str], *, inputs: Iterable[Path] = ()) -> None:
    """Stream frames with the same columns to `path`. The path is checked before the first frame is asked for."""
    path = Path(path).expanduser()
    check_output(path, inputs)
    target = path.resolve()
    unfinished = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with unfinished.open("x+b") as file:
                if target.exists():
                    unfinished.chmod(target.stat().st_mode)
                _WRITERS[path.suffix.lower()](_slices([chunks] if isinstance(chunks, pd.DataFrame) else chunks), file)
                file.flush()
                os.fsync(file.fileno())
            unfinished.replace(target)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise FiduciaError(
            f"Can't write {path}: {error.strerror or error}. Choose another place with --out."
        ) from error


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a path that `write_table` can't or mustn't write."""
    if path.suffix.lower() not in _WRITERS:
        raise FiduciaError(f"Can't tell what format to write from the name {path}. End it with {', '.join(_WRITERS)}.")
    if path.exists() and not path.is_file():
        raise FiduciaError(f"{path} is a folder or a device. Name a file with --out.")
    for source in (Path(source).expanduser() for source in inputs):
        if source.exists() and path.exists() and (path.samefile(source) or source.resolve() in path.resolve().parents):
            raise FiduciaError(f"{path} is an input, and writing would destroy it. Name another file with --out.")


def _slices(chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Frames of bounded size with the first one's columns: at least one, and an empty one only if it is alone."""
    empty, columns = pd.DataFrame(), None
    for chunk in chunks:
        if not len(chunk):
            empty = chunk
            continue
        columns = chunk.columns if columns is None else columns
        if set(chunk.columns) != set(columns):
            raise ValueError(f"Chunks differ in their columns: {list(columns)} and {list(chunk.columns)}")
        for start in range(0, len(chunk), _SLICE_ROWS):
            yield chunk.iloc[start : start + _SLICE_ROWS][columns]
    if columns is None:
        yield empty


def _joined(lines: pa.Array | pa.ChunkedArray) -> pa.Buffer:
    lines = lines.combine_chunks() if isinstance(lines, pa.ChunkedArray) else lines
    return pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), pa.scalar("", TEXT))[0].as_buffer()


def _write_delimited(frames: Iterator[pd.DataFrame], file: IO[bytes], separator: str) -> None:
    for at, frame in enumerate(frames):
        if at == 0 and frame.shape[1]:
            header = as_csv(pa.array(map(str, frame.columns), TEXT), separator).to_pylist()
            file.write(f"{separator.join(header)}\n".encode())
        if len(frame):
            columns = [csv_cells(cells, separator) for _, cells in frame.items()]
            if len(columns) == 1:  # Readers skip an empty line.
                columns = [pc.if_else(pc.equal(columns[0], ""), pa.scalar('""', TEXT), columns[0])]
            pieces = list(chain.from_iterable((cells, separator) for cells in columns))
            file.write(_joined(concatenate(*pieces[:-1], "\n")))


def _objects(frame: pd.DataFrame, before: str, after: str) -> pa.Buffer:
    pieces: list[Any] = []
    for name, cells in frame.items():
        pieces += [("," if pieces else before + "{") + as_json(str(name)) + ":", json_cells(cells)]
    return _joined(concatenate(*pieces, "}" + after))


def _write_json_lines(frames: Iterator[pd.DataFrame], file: IO[bytes]) -> None:
    for frame in filter(len, frames):
        file.write(_objects(frame, "", "\n"))


def write_json(frames: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    file.write(b"[")
    for at, frame in enumerate(filter(len, frames)):
        file.write(_objects(frame, ",\n", "")[0 if at else 1 :])
    file.write(b"\n]\n")


def _arrow(frame: pd.DataFrame) -> pa.Table:
    columns = {}
    for name, cells in frame.items():
        array = pa.array(cells, from_pandas=True)
        columns[str(name)] = array.dictionary_decode() if pa.types.is_dictionary(array.type) else array
    return pa.table(columns)


def _write_parquet(frames: Iterator[pd.DataFrame], file: IO[bytes]) -> None:
    tables = map(_arrow, frames)
    table = next(tables)
    writer = pq.ParquetWriter(file, table.schema)
    try:
        for table in chain([table], tables):  # noqa: B020
            schema = pa.unify_schemas([writer.schema, table.schema], promote_options="permissive")
            if schema != writer.schema:
                # Earlier rows held only blanks or empty lists in some column, so its type shows only now.
                writer.close()
                file.seek(0)
                earlier = pq.ParquetFile(pa.BufferReader(file.read()))
                file.seek(0)
                file.truncate()
                writer = pq.ParquetWriter(file, schema)
                for batch in earlier.iter_batches(_SLICE_ROWS):
                    writer.write_batch(batch.cast(schema))
            writer.write_table(table.cast(schema))
    finally:
        writer.close()


def _write_workbook(frames: Iterator[pd.DataFrame], file: IO[bytes]) -> None:
    import xlsxwriter

    held, rows = [], 0
    for frame in frames:
        held.append(frame)
        if (rows := rows + len(frame)) > SHEET_ROWS:
            raise FiduciaError(f"An xlsx sheet holds {SHEET_ROWS:,} rows, and there are more. Write .csv or .parquet.")
    settings = {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss", "remove_timezone": True}
    try:
        with xlsxwriter.Workbook(file, settings) as book:
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            lines = chain([map(str, held[0].columns)], *(frame.itertuples(index=False, name=None) for frame in held))
            for row, values in enumerate(lines):
                for at, value in enumerate(values):
                    _write_cell(sheet, row, at, value)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None


def _write_cell(sheet: Any, row: int, at: int, value: Any) -> None:
    if isinstance(value, (bool, np.bool_)):
        sheet.write_boolean(row, at, bool(value))
    elif isinstance(value, (float, np.floating)) or (pd.api.types.is_integer(value) and abs(value) < 10**15):
        if np.isfinite(value):
            sheet.write_number(row, at, value)
    elif isinstance(value, pd.Timestamp):
        sheet.write_datetime(row, at, value)
    elif text := value if isinstance(value, str) else readable(value):
        if len(text) > SHEET_CELL_CHARACTERS:
            raise FiduciaError(
                f"Row {row + 1} has a cell of over {SHEET_CELL_CHARACTERS:,} characters, which xlsx can't hold. "
                "Write .csv or .parquet."
            )
        if text.startswith("<r>") and text.endswith("</r>"):
            # The library would take this for its own markup, and write it unescaped.
            sheet.write_rich_string(row, at, text[:1], text[1:2], text[2:])
        else:
            sheet.write_string(row, at, text)


_WRITERS: dict[str, Callable[[Iterator[pd.DataFrame], IO[bytes]], None]] = {
    ".csv": partial(_write_delimited, separator=","),
    ".tsv": partial(_write_delimited, separator="\t"),
    ".json": write_json,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
}
