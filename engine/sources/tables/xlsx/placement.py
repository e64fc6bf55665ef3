"""Choose where the new columns go in the user's sheet: beside the table, and over nothing of theirs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from ....base.arrays import Ints
from ...export_request import PROBABILITY_PREFIX
from ..output import Output
from ..text.names import is_exported, key
from . import ooxml
from .markup import check_fits
from .ooxml import PREFIX, ROW, Area

_MERGE = re.compile(rf'<{PREFIX}mergeCell\b[^>]*\sref="([^"]+)"')
_UNPLACED = re.compile(r"<(?:c|row)(?:>| (?!r=))|<\w+:row\b")
# Excel's limit for the name of a column of a table.
LONGEST_NAME = 250


@dataclass(frozen=True, eq=False)
class Placement:
    """Rows and columns count from 0. `span` is the table as it was read, and `headers` are its columns' headers.

    `targets` has the header of each column to write: first the added ones in their order, of which those in `new`
    did not exist; then any of an earlier export that this one lacks, which are emptied.
    """

    header_row: int
    sample_rows: Ints
    span: range
    headers: dict[int, str]
    targets: dict[int, str]
    new: range
    merges: list[Area]

    @property
    def last(self) -> int:
        return max(self.targets)

    def holds_samples(self, area: Area) -> bool:
        return area.left < self.span.stop and area.right >= self.span.start and _meets(self.sample_rows, area)

    def falls_short(self, area: Area) -> bool:
        """Whether sorting this area would move samples, and leave their labels behind."""
        return self.holds_samples(area) and area.right < self.last


def place_columns(output: Output, pieces: Iterable[str]) -> Placement:
    table, origin = output.table, output.table.origin
    header_row, sample_rows = (origin.header_row or 0) - 1, np.asarray(origin.sheet_rows)
    span = range(origin.first_column, origin.first_column + len(table.headers))
    headers = dict(zip(span, table.headers, strict=True))
    written = np.r_[header_row, sample_rows]
    taken, merges = _taken_beyond(span.stop, written, pieces)

    # An earlier export's columns are overwritten where they now stand.
    earlier = {_identity(header): column for column, header in headers.items() if is_exported(header)}
    names = distinct_names(output.added_headers)
    lacking = sum(_identity(name) not in earlier for name in names)
    start = next(column for column in count(span.stop) if taken.isdisjoint(range(column, column + lacking)))
    new = range(start, start + lacking)
    free = iter(new)
    targets = {earlier[_identity(name)] if _identity(name) in earlier else next(free): name for name in names}
    targets |= {column: headers[column] for column in earlier.values() if column not in targets}
    check_fits(1, max(targets) + 1)
    return Placement(header_row, sample_rows, span, headers, targets, new, merges)


def distinct_names(names: Iterable[str], beside: Iterable[str] = ()) -> list[str]:
    """The columns of an Excel table need names on one line, that differ by more than their case."""
    seen, found = {key(name) for name in beside}, []
    for name in names:
        base = " ".join(name.split())[:LONGEST_NAME]
        found.append(next(one for one in _numbered(base) if key(one) not in seen))
        seen.add(key(found[-1]))
    return found


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} ({number})" for number in count(2))


def _identity(header: str) -> str:
    """Classes may differ by their case alone."""
    return header if header.startswith(PROBABILITY_PREFIX) else key(header)


def _taken_beyond(first: int, rows: Ints, pieces: Iterable[str]) -> tuple[set[int], list[Area]]:
    """The columns from `first` on that hold a formula, a value or a merge in these rows; and the sheet's merges."""
    taken: set[int] = set()
    merges: list[Area] = []
    wanted, index, beyond = set(rows.tolist()), -1, ooxml.reaching(first)
    for piece in pieces:
        # Most sheets end with the table, which one search shows if every cell says where it is.
        if _UNPLACED.search(piece) or beyond.search(piece):
            for row in ROW.finditer(piece):
                index = ooxml.row_index(row, index)
                if row[3] and index in wanted:
                    taken.update(column for column, cell in ooxml.cells_in(row[3]) if column >= first and cell[2])
        if "mergeCell" in piece:
            merges += map(Area.of, _MERGE.findall(piece))
    for merge in merges:
        if merge.right >= first and _meets(rows, merge):
            taken.update(range(merge.left, merge.right + 1))
    return taken, merges


def _meets(sorted_rows: Ints, area: Area) -> bool:
    return bool(np.searchsorted(sorted_rows, area.top) < np.searchsorted(sorted_rows, area.bottom, "right"))
