"""Parquet."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from fiducia.errors import FiduciaError
from fiducia.tables.files import File, check_unpacked
from fiducia.tables.formats.block import Block, Request

BLOCK_BYTES = 8_000_000


def read_parquet(file: File, request: Request) -> Iterator[Block]:
    with file.open_seekable() as stream:
        try:
            parquet = pq.ParquetFile(stream, buffer_size=1 << 20)
            rows = parquet.metadata.num_rows
            size = sum(parquet.metadata.row_group(at).total_byte_size for at in range(parquet.num_row_groups))
            # Runs of one value take no room in the file, but every row takes some in memory.
            check_unpacked(file.label, max(size, 4 * rows), file.path.stat().st_size)
            empty = parquet.schema_arrow.empty_table()
            header = _flat(empty).column_names
            wanted = {at: header[at] for at in request.wanted(header)}
            outer = [
                name
                for name in empty.column_names
                if set(_flat(empty.select([name])).column_names) & {*wanted.values()}
            ]
            batch_rows = max(BLOCK_BYTES // max(size // max(rows, 1), 32), 1)
            batches = parquet.iter_batches(batch_rows, columns=outer, use_threads=False)
            row = 1
            for table in map(pa.table, batches) if rows else [empty]:
                cells = pd.DataFrame({at: _to_series(_flat(table)[name]) for at, name in wanted.items()}, copy=False)
                yield Block(header, cells.set_axis(pd.RangeIndex(row, row + len(cells))))
                row += len(cells)
        except (pa.ArrowException, KeyError, UnicodeError):
            raise FiduciaError(f"{file.label} is damaged, cut short or not Parquet. Export it again.") from None


def _flat(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def _to_series(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_binary(column.type):
        column = column.cast(pa.string())
    # Whole numbers with a gap would otherwise turn into floats, and long ids would lose digits.
    exact = pa.types.is_integer(column.type) and column.null_count
    return column.to_pandas(types_mapper=pd.ArrowDtype if exact else None, date_as_object=False)
