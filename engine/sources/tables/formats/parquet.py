"""Parquet."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..limits import check_shape, check_size
from ..table import TableOrigin
from ..text.cells import Cells, spelled, texts
from .grid import Grid, RawFile, refusing_damage


def recognizes(source: RawFile) -> bool:
    # The mark is followed by binary data, unlike a header such as "PAR1,PAR2".
    return source.content.startswith(b"PAR1\x15")


def read(source: RawFile) -> Grid:
    with refusing_damage("Parquet file"):
        file = pq.ParquetFile(pa.BufferReader(source.content))
        facts = file.metadata
        check_shape(facts.num_rows, facts.num_columns)
        check_size(sum(facts.row_group(group).total_byte_size for group in range(facts.num_row_groups)))
        table = file.read(use_threads=False)
        columns = source.meter.in_parallel(lambda column: _cells(column.combine_chunks()), table.columns)
    return Grid(columns, TableOrigin("parquet"), tuple(table.column_names))


def _cells(values: pa.Array) -> Cells:
    if pa.types.is_timestamp(values.type) and values.type.tz is None:
        return pc.replace_substring_regex(spelled(values), r"( 00:00:00)?\.0+$", "")
    try:
        return spelled(values)
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        # Lists, records and raw bytes have no cast to text.
        return texts(["" if value is None else str(value) for value in values.to_pylist()])
