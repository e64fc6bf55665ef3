"""Columns of text cells, held as Arrow strings: compact, and worked on without the GIL."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....base.arrays import Ints, Mask
from ....base.progress import Meter
from ..limits import check_shape

# A pyarrow string array without nulls. pyarrow has no type annotations.
Cells = Any

# Work is cut into blocks of this many cells, which take some tens of milliseconds each.
BLOCK_CELLS = 250_000
FEW_CELLS = 100
LETTER = "[A-Za-zÀ-\ud7ff]"


def texts(values: Iterable[str]) -> Cells:
    return pa.array(values, pa.string())


def blanks(count: int) -> Cells:
    return pa.repeat("", count)


def as_mask(flags: Any) -> Mask:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def matches(cells: Cells, pattern: str) -> Mask:
    """Which cells match as a whole. The pattern must mean the same to Python and to Arrow's RE2."""
    # Arrow compiles the pattern at each call, which would dominate on a table of thousands of columns.
    if len(cells) <= FEW_CELLS:
        match = re.compile(pattern, re.ASCII).fullmatch
        return np.array([bool(match(text)) for text in cells.to_pylist()], dtype=bool)
    return as_mask(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def is_blank(cells: Cells) -> Mask:
    return as_mask(pc.equal(pc.utf8_trim_whitespace(cells), ""))


def spelled(numbers: Any) -> Cells:
    """Numbers in their shortest exact spelling: 1, not 1.0. NaN is blank."""
    array = pa.array(numbers) if isinstance(numbers, np.ndarray) else numbers
    if pa.types.is_floating(array.type):
        array = pc.if_else(pc.is_nan(array), pa.scalar(None, array.type), array)
    return array.cast(pa.string()).fill_null("")


def transposed(columns: Sequence[Cells]) -> list[Cells]:
    if not columns or not len(columns[0]):
        return []
    flat, width = row_major(columns), len(columns)
    return [flat.slice(start, width) for start in range(0, len(flat), width)]


def row_major(columns: Sequence[Cells]) -> Cells:
    """Every cell in one array, row after row."""
    order = np.arange(len(columns) * len(columns[0])).reshape(len(columns), -1).T.ravel()
    return pa.concat_arrays(columns).take(order)


def row_blocks(columns: Sequence[Cells], meter: Meter) -> Iterator[tuple[int, Cells]]:
    """Blocks of whole rows: the first row's index, and the cells row after row."""
    step = max(50, BLOCK_CELLS // len(columns))
    for start in meter.over(range(0, len(columns[0]), step)):
        yield start, row_major([column.slice(start, step) for column in columns])


def joined_rows(flat: Cells, width: int, separator: str) -> Cells:
    offsets = np.arange(0, len(flat) + 1, width, dtype=np.int32)
    return pc.binary_join(pa.ListArray.from_arrays(offsets, flat), separator)


def joined_text(pieces: Cells, separator: str = "") -> str:
    return joined_rows(pieces, len(pieces), separator)[0].as_py() if len(pieces) else ""


def columns_of(rows: Iterable[Sequence[str]], meter: Meter, expected: int) -> list[Cells]:
    """Gather about `expected` rows, of any lengths, into columns; short rows end in blanks."""
    blocks: list[tuple[Cells, Ints]] = []
    height = width = 0
    for block in batched(rows):
        meter.at(height / expected)
        lengths = np.fromiter(map(len, block), np.int32, len(block))
        height, width = height + len(block), max(width, int(lengths.max()))
        check_shape(height, width)
        blocks.append((texts(list(chain.from_iterable(block))), lengths))
    if not blocks:
        return []
    flat = pa.concat_arrays([*(cells for cells, _ in blocks), blanks(1)])
    lengths = np.concatenate([lengths for _, lengths in blocks])
    starts = np.cumsum(lengths) - lengths
    return [flat.take(np.where(index < lengths, starts + index, len(flat) - 1)) for index in range(width)]


def batched(rows: Iterable[Sequence[str]]) -> Iterator[list[Sequence[str]]]:
    block: list[Sequence[str]] = []
    size = 0
    for row in rows:
        block.append(row)
        size += len(row) + 1
        if size >= BLOCK_CELLS:
            yield block
            block, size = [], 0
    if block:
        yield block


def filled_rows(columns: Sequence[Cells]) -> Ints:
    """The rows that hold anything."""
    empty = np.arange(len(columns[0]))
    for column in columns:
        if not len(empty):
            break
        empty = empty[is_blank(column.take(empty))]
    return np.delete(np.arange(len(columns[0])), empty)
