"""Leave out stray cells far from a sheet's table.

calamine allocates the whole rectangle that a sheet's cells span, so one slip in the last row would take gigabytes.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from zipfile import ZipFile

import numpy as np

from ....base.arrays import Ints
from ....base.problems import Refusal
from ..limits import MAX_CELLS
from ..text.names import quoted
from . import ooxml
from .ooxml import PREFIX, ROW, attribute, letters

# A cell is stray if this many empty rows or columns, several screens of them, set it off, along with few others.
EMPTY_ROWS, EMPTY_COLUMNS = 1000, 100
FEW_CELLS, FEW_SHARE = 20, 0.01
# A rectangle of this many cells is read in a moment, however empty it is; a larger one must hold this share of cells.
SMALL_AREA, LARGE_AREA, LEAST_FILLED = 20_000, 5_000_000, 0.005
ODS_CONTENT = "content.xml"

_ROW_NUMBER = re.compile(r"""row\s[^>]*?\br=["'](\d+)""")
_ODS_SHEET = re.compile(r"(<table:table\s[^>]*>)(.*?)(?=</table:table>)", re.DOTALL)
_ODS_ROW = re.compile(r"(<table:table-row\b[^>]*?)(?:/>|>(.*?)</table:table-row>)", re.DOTALL)
_ODS_CELL = re.compile(r"<(table:(?:covered-)?table-cell)\b([^>]*?)(?:/>|>.*?</\1>)", re.DOTALL)
_ODS_FAR = re.compile(r'repeated="\d{3,}"')


@dataclass(frozen=True)
class Cut:
    """What lies past `height` rows or `width` columns is stray: `count` cells, the first of them at `example`."""

    height: int
    width: int
    count: int
    example: str


class Extent:
    """How far an xlsx sheet reaches, judged quickly. Its stated dimension is often wrong."""

    def __init__(self) -> None:
        self._height = self._width = self._cells = 0

    def add(self, piece: str) -> None:
        self._cells += piece.count("<c ") or piece.count(":c ")
        self._height = max([self._height, *map(int, _ROW_NUMBER.findall(piece))])
        start = 0
        while wider := ooxml.reaching(self._width).search(piece, start):
            self._width, start = ooxml.column_index(wider[1]) + 1, wider.start()
            # Each pattern must be compiled, so a wide sheet goes by strides.
            self._width += self._width // 4

    def check(self, sheet: str) -> None:
        if self._cells > MAX_CELLS:
            raise _too_large(sheet, self._height, self._width)

    @property
    def is_dense(self) -> bool:
        return self._height * self._width <= SMALL_AREA + 4 * self._cells


def find_cut(sheet: str, places: Iterable[tuple[int, int]]) -> Cut | None:
    """Of the filled cells' rows and columns. A sheet that is nearly all gaps even without strays is refused."""
    rows, columns = np.fromiter(places, np.dtype((np.int64, 2))).T
    if not len(rows):
        return None
    height, width = _end(rows, EMPTY_ROWS), _end(columns, EMPTY_COLUMNS)
    stray = (rows >= height) | (columns >= width)
    if height * width > min(MAX_CELLS, max(LARGE_AREA, len(rows) / LEAST_FILLED)):
        raise _too_large(sheet, height, width)
    if not stray.any():
        return None
    return Cut(height, width, int(stray.sum()), f"{letters(int(columns[stray][0]))}{rows[stray][0] + 1}")


def _end(places: Ints, gap: int) -> int:
    used, counts = np.unique(places, return_counts=True)
    beyond = len(places) - np.cumsum(counts)
    few = min(max(FEW_CELLS, FEW_SHARE * len(places)), len(places) / 2)
    return int(used[np.argmax((np.diff(used, append=used[-1] + gap + 1) > gap) & (beyond <= few))]) + 1


def _too_large(sheet: str, height: int, width: int) -> Refusal:
    return Refusal(
        f"The sheet {quoted(sheet)} is too large: it reaches column {letters(width - 1)} and row {height:,}. "
        f"The limit is {MAX_CELLS:,} cells, and fewer if nearly all are empty. Split it, or delete stray cells."
    )


def xls_cut(sheet: str, rows: Iterable[Sequence[object]], first_column: int) -> Cut | None:
    filled = ((index, row) for index, row in enumerate(rows) if row.count("") < len(row))
    return find_cut(
        sheet, ((index, first_column + at) for index, row in filled for at, one in enumerate(row) if one != "")
    )


def xlsx_cut(sheet: str, pieces: Iterable[str]) -> Cut | None:
    return find_cut(sheet, _filled_in_xlsx(pieces))


def _filled_in_xlsx(pieces: Iterable[str]) -> Iterator[tuple[int, int]]:
    index = -1
    for piece in pieces:
        for row in ROW.finditer(piece):
            index = ooxml.row_index(row, index)
            yield from ((index, column) for column, cell in ooxml.cells_in(row[3] or "") if cell[2])


def xlsx_within(pieces: Iterable[str], cut: Cut) -> str:
    index = -1

    def trimmed(row: re.Match[str]) -> str:
        nonlocal index
        index = ooxml.row_index(row, index)
        if index >= cut.height or not row[1]:
            return "" if index >= cut.height else row[0]
        return row[1] + "".join(cell[0] for column, cell in ooxml.cells_in(row[3]) if column < cut.width) + row[4]

    return re.sub(rf"<{PREFIX}dimension\b[^>]*/>", "", "".join(ROW.sub(trimmed, piece) for piece in pieces), count=1)


def ods_without_strays(xml: str) -> tuple[str, dict[int, Cut]]:
    """The content of an ods file, and the cut of each sheet that had strays, by its place."""
    cuts: dict[int, Cut] = {}
    number = -1

    def trimmed(sheet: re.Match[str]) -> str:
        nonlocal number
        number += 1
        if not _ODS_FAR.search(sheet[2]):
            return sheet[0]
        name, runs = attribute(sheet[1], "table:name") or "", list(_filled_in_ods(sheet[2]))
        if sum(len(rows) * len(columns) for rows, columns, _ in runs) > MAX_CELLS:
            raise _too_large(name, runs[-1][0].stop, max(columns.stop for _, columns, _ in runs))
        places = ((row, column) for rows, columns, _ in runs for row in rows for column in columns)
        if not (cut := find_cut(name, places)):
            return sheet[0]
        cuts[number] = cut
        # No value of the table follows a stray in its row, so the strays can simply go.
        strays = (span for rows, columns, span in runs if rows.start >= cut.height or columns.start >= cut.width)
        edges = [0, *(edge for span in strays for edge in span), len(sheet[2])]
        return sheet[1] + "<table:table-cell/>".join(
            sheet[2][a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)
        )

    return _ODS_SHEET.sub(trimmed, xml), cuts


def _filled_in_ods(xml: str) -> Iterator[tuple[range, range, tuple[int, int]]]:
    """The rows and columns over which each filled cell is repeated, and where it stands in the text."""
    rows = range(0)
    for row in _ODS_ROW.finditer(xml):
        rows = range(rows.stop, rows.stop + int(attribute(row[1], "table:number-rows-repeated") or 1))
        columns = range(0)
        for cell in _ODS_CELL.finditer(xml, *row.span()):
            columns = range(columns.stop, columns.stop + int(attribute(cell[2], "table:number-columns-repeated") or 1))
            if "value-type=" in cell[2]:
                yield rows, columns, cell.span()


def repacked(archive: ZipFile, changed: Mapping[str, str]) -> bytes:
    content = BytesIO()
    with ZipFile(content, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, changed.get(name) or archive.read(name))
    return content.getvalue()
