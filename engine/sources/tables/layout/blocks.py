"""Exports that were pasted one below the other, each with its own header and perhaps its own order of columns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....base.arrays import Ints
from ....base.problems import Notice, counted
from ..limits import check_shape
from ..text import names
from ..text.cells import Cells, as_mask, blanks, texts
from .header import Head, row_texts
from .other_rows import is_stranger, shape_of

# A row repeats the header if this share of its cells are the header's names.
SAME_NAMES = 0.6
# A repeated header is looked for in these first columns.
SEARCHED_COLUMNS = 3
MOST_TITLE_ROWS = 3


@dataclass(frozen=True, eq=False)
class Blocks:
    """`columns` have every block's cells under the first header. `repeats` and `titles` are rows that are no sample."""

    columns: list[Cells]
    repeats: Ints
    titles: Ints
    notices: tuple[Notice, ...] = ()


def match_by_name(wanted: Sequence[str], found: Sequence[str]) -> dict[int, int]:
    """The place in `found` of each wanted name that it has. Names spelled alike go first; repeats go in order."""
    places: dict[int, int] = {}
    for spelling in (str, names.key):
        taken, free = set(places.values()), defaultdict(list)
        for index, header in enumerate(found):
            if index not in taken:
                free[spelling(header)].append(index)
        for index, header in enumerate(wanted):
            if index not in places and free[spelling(header)]:
                places[index] = free[spelling(header)].pop(0)
    return places


def align_blocks(columns: list[Cells], header: int, above: Ints, below: Ints, body: Ints) -> Blocks:
    """`above` are the title rows, `below` the header's further rows, and `body` the filled rows after those."""
    repeats = _repeats(columns, header, body)
    if not len(repeats):
        return Blocks(columns, repeats, repeats)
    head = Head.of(columns, body)
    first_titles = {shape_of(next(filter(None, row_texts(columns, row)))) for row in above}
    titles = [_titles(columns, head, body[body < row], first_titles, len(above)) for row in repeats]
    further = {frozenset(row_texts(columns, row)) for row in below}
    echoes = [
        row
        for repeat in repeats
        for row in body[body > repeat][: len(below)]
        if frozenset(row_texts(columns, row)) in further
    ]
    starts = [min([repeat, *rows]) for repeat, rows in zip(repeats, titles, strict=True)]
    aligned = _aligned(columns, header, repeats, [*starts[1:], len(columns[0])])
    text = f"Skipped {counted(len(repeats), 'repeat')} of the header"
    text += "." if aligned is columns else ", and matched the columns below by their names."
    skipped = np.union1d(repeats, echoes).astype(np.intp)
    title_rows = np.array([row for rows in titles for row in rows], dtype=np.intp)
    return Blocks(aligned, skipped, np.setdiff1d(title_rows, skipped), (Notice("repeated-header", text),))


def _repeats(columns: Sequence[Cells], header: int, body: Ints) -> Ints:
    top = Head.of(columns, np.array([header]))
    if len(body) < 4 or not top.word.any() or not Head.of(columns, body).numeric.any():
        return body[:0]
    known = {names.key(text) for text in row_texts(columns, header)} - {""}
    filled = [column for column in columns if column[header].as_py().strip()][:SEARCHED_COLUMNS]
    lowered = texts(sorted({text.lower() for text in row_texts(columns, header)} - {""}))
    hits = sum(as_mask(pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(column)), lowered)) * 1 for column in filled)
    candidates = body[np.asarray(hits)[body] >= max(1, len(filled) - 1)]
    if len(candidates) >= len(body) / 2:
        return body[:0]

    def repeats(row: int) -> bool:
        cells = [names.key(text) for text in row_texts(columns, row) if text]
        shared = len(known.intersection(cells))
        return shared >= max(2, SAME_NAMES * len(cells)) and bool(Head.of(columns, np.array([row])).word.any())

    return np.array([row for row in candidates if repeats(row)], dtype=np.intp)


def _titles(columns: Sequence[Cells], head: Head, before: Ints, first_titles: set[str], most: int) -> list[int]:
    """The rows just above a repeated header that are like the first block's titles, or short and unlike any sample."""
    usual, found = np.median(head.filled.sum(axis=1)), []
    for row in before[::-1][: max(most, MOST_TITLE_ROWS)]:
        cells = row_texts(columns, row)
        first = next(index for index, text in enumerate(cells) if text)
        short = Head.of(columns, np.array([row])).filled.sum() < SAME_NAMES * usual
        if not (short or shape_of(cells[first]) in first_titles) or not is_stranger(columns[first], head.rows, row):
            break
        found.append(int(row))
    return found


def _aligned(columns: list[Cells], header: int, repeats: Ints, ends: Sequence[int]) -> list[Cells]:
    headers, height = row_texts(columns, header), len(columns[0])
    moves = []
    for start, end in zip(repeats, ends, strict=True):
        own = row_texts(columns, start)
        # Names that were typed into the first header alone, such as the label column's, hold for the blocks below.
        own = [name or (first if first not in own else "") for name, first in zip(own, headers, strict=False)]
        places = match_by_name(headers, own)
        for index in sorted(set(range(len(own))) - set(places.values())):
            if own[index]:
                places[len(headers)] = index
                headers.append(own[index])
        if any(places.get(index) != index for index in range(len(headers))):
            moves.append((int(start), end, places))
    if not moves:
        return columns
    check_shape(height, len(headers))
    aligned = []
    for index, name in enumerate(headers):
        new = [blanks(header), texts([name]), blanks(height - header - 1)]
        column = columns[index] if index < len(columns) else pa.concat_arrays(new)
        pieces, done = [], 0
        for start, end, places in moves:
            pieces += [
                column[done:start],
                columns[places[index]][start:end] if index in places else blanks(end - start),
            ]
            done = end
        aligned.append(pa.concat_arrays([*pieces, column[done:]]))
    return aligned
