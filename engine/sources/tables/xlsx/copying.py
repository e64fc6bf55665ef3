"""Add the columns to a copy of the source workbook.

Only the table's rows and the styles are rewritten. Every other part is copied as it is, so formulas keep their values,
and charts, pictures and other sheets survive, which they do not when a library loads and saves the workbook.
"""

import re
import shutil
from collections.abc import Iterator
from io import BytesIO
from zipfile import ZipFile

import numpy as np

from ....base.progress import Meter
from ....labeling.status import EXPORT_COLUMNS
from ..output import Output
from ..text.cells import Cells, row_blocks, texts
from ..text.names import key
from . import ooxml
from .markup import ADDED_WIDTH, cells_xml, check_fits, is_huge, numbers_among
from .ooxml import CELL, PREFIX, attribute, letters
from .styles import Styles, children, prefixed, with_attribute, with_children

_ROW = re.compile(rf"(<({PREFIX})row\b[^>]*(?<!/)>)(.*?)(</{PREFIX}row>)|<{PREFIX}row\b[^>]*/>", re.DOTALL)
_RANGE = re.compile(rf'(<{PREFIX}(?:autoFilter|table)\b[^>]*\sref="[A-Z]+(\d+):)([A-Z]+)(\d+")')
_DIMENSION = re.compile(r'(dimension ref="[A-Z]+\d+:)([A-Z]+)')


def is_possible(output: Output) -> bool:
    """Rows are never moved, since formulas point at them. So there must be a header, and every row must stay."""
    origin = output.table.origin
    if origin.format != "xlsx" or not origin.header_row or origin.transposed or output.rows is not None:
        return False
    source = ZipFile(BytesIO(origin.content or b""))
    styles = ooxml.related(source, ooxml.workbook_part(source) or "", "styles")
    return any(Styles(source.read(part).decode()).usable for part in styles.values())


def write(output: Output, archive: ZipFile) -> None:
    origin = output.table.origin
    source = ZipFile(BytesIO(origin.content or b""))
    workbook = ooxml.workbook_part(source) or ""
    sheet_part = ooxml.sheet_parts(source, workbook)[origin.sheet or ""]
    styles_part = next(iter(ooxml.related(source, workbook, "styles").values()))
    sheet = _Sheet(output, Styles(source.read(styles_part).decode()))
    tables = ooxml.related(source, sheet_part, "table").values()
    for name in dict.fromkeys(source.namelist()):
        if name == styles_part or "vbaProject" in name:
            continue
        with archive.open(name, "w", force_zip64=name == sheet_part and is_huge(output)) as part:
            if name == sheet_part:
                part.writelines(sheet.patched(piece).encode() for piece in ooxml.pieces(source, name, output.meter))
            elif name in tables:
                part.write(sheet.widened_table(source.read(name).decode()).encode())
            elif name == "[Content_Types].xml" or name.endswith("book.xml.rels"):
                part.write(_without_macros(source.read(name).decode()).encode())
            else:
                shutil.copyfileobj(source.open(name), part)
    archive.writestr(styles_part, sheet.styles.xml())


def _without_macros(xml: str) -> str:
    """Excel refuses an xlsx file that still says it is an xlsm file or a template."""
    plain = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
    return re.sub(r'application/[^"]*\.main\+xml', plain, re.sub(r"<[^<>]*vbaProject[^<>]*/>", "", xml))


class _Sheet:
    def __init__(self, output: Output, styles: Styles) -> None:
        table, origin = output.table, output.table.origin
        self.styles = styles
        self._output = output
        self._header_row = (origin.header_row or 0) - 1
        self._span = range(origin.first_column, origin.first_column + len(table.headers))
        # An earlier export's columns are overwritten where they now stand.
        earlier = {key(header): column for column, header in zip(self._span, table.headers, strict=True)}
        self._new = [name for name in EXPORT_COLUMNS if name not in earlier]
        self._targets = [
            earlier[name] if name in earlier else self._span.stop + self._new.index(name) for name in EXPORT_COLUMNS
        ]
        self._last = self._span.stop + len(self._new) - 1
        self._in_order = self._targets == list(range(self._last + 1 - len(EXPORT_COLUMNS), self._last + 1))
        check_fits(1, self._last + 1)
        self._additions = self._added_rows()
        self._next = next(self._additions, None)
        self._row = -1

    def _added_rows(self) -> Iterator[tuple[int, list[str], bool]]:
        """In the sheet's order: a row's index, its new cells, and whether it is flagged."""
        output, width = self._output, len(EXPORT_COLUMNS)
        sheet_rows, flagged = np.asarray(output.table.origin.sheet_rows), output.flagged
        blocks = ((slice(at, at + len(cells) // width), cells) for at, cells in row_blocks(output.added, Meter()))
        yield self._header_row, self._elements(texts(EXPORT_COLUMNS), np.array([self._header_row])), False
        for rows, cells in blocks:
            elements = self._elements(cells, sheet_rows[rows])
            for index, (row, flag) in enumerate(zip(sheet_rows[rows].tolist(), flagged[rows].tolist(), strict=True)):
                yield row, elements[index * width : (index + 1) * width], flag

    def _elements(self, cells: Cells, rows: np.ndarray) -> list[str]:
        numbers, numeric, decimals = numbers_among(cells, self._output.table.origin.decimal)
        # A class such as 1.10 stays text, as a number would lose its spelling.
        return cells_xml(cells, numbers, numeric & (decimals == 0), 0 * decimals, rows, self._targets).to_pylist()

    def patched(self, piece: str) -> str:
        if self._row < 0:
            piece = self._with_widths(_DIMENSION.sub(self._widened_dimension, piece, count=1))
        if "autoFilter" in piece:
            piece = _RANGE.sub(self._widened_range, piece)
        return _ROW.sub(self._patched_row, piece)

    def _patched_row(self, row: re.Match[str]) -> str:
        opening, prefix, body, closing = row.groups()
        self._row = int(attribute(opening or row[0], "r") or self._row + 2) - 1
        if not opening or self._next is None or self._next[0] != self._row:
            return row[0]
        _, elements, flagged = self._next
        self._next = next(self._additions, None)
        elements = [prefixed(element, prefix) for element in elements]
        kept = None if flagged or self._row == self._header_row else self._before_targets(body, prefix)
        body = self._merged(body, elements, flagged, prefix) if kept is None else kept + "".join(elements)
        return re.sub(r'\sspans="[^"]*"', "", opening) + body + closing

    def _before_targets(self, body: str, prefix: str) -> str | None:
        """The fast path: the row's own cells, if ours simply follow them and no old highlight has to go."""
        end = len(body)
        while self._in_order and (start := body.rfind(f"<{prefix}c ", 0, end)) >= 0:
            tag = body[start : body.index(">", start)]
            reference, style = attribute(tag, "r"), _style_of(tag)
            column = ooxml.place(reference)[1] if reference else self._last + 1
            if column > self._last or self.styles.restyled(style, highlighted=False) != style:
                return None
            if column < self._targets[0]:
                return body[:end]
            end = start
        return None

    def _merged(self, body: str, elements: list[str], flagged: bool, prefix: str) -> str:
        cells, column = {}, -1
        for cell in CELL.finditer(body):
            reference = attribute(cell[1], "r")
            column = ooxml.place(reference)[1] if reference else column + 1
            cells[column] = cell[0] if reference else with_attribute(cell[0], "r", f"{letters(column)}{self._row + 1}")
        if self._row == self._header_row:
            style = _style_of(cells.get(self._span.stop - 1, ""))
            elements = [with_attribute(element, "s", style) for element in elements]
        cells.update(zip(self._targets, elements, strict=True))
        for column in range(self._span.start, self._last + 1):
            style = _style_of(cells.get(column, ""))
            if (wanted := self.styles.restyled(style, flagged)) != style:
                empty = f'<{prefix}c r="{letters(column)}{self._row + 1}"/>'
                cells[column] = with_attribute(cells.get(column) or empty, "s", wanted)
        return "".join(cells[column] for column in sorted(cells))

    def _widened_dimension(self, found: re.Match[str]) -> str:
        return found[1] + letters(max(self._last, ooxml.column_index(found[2])))

    def _widened_range(self, found: re.Match[str]) -> str:
        """A filter must take in the new columns, or sorting with it would leave them behind."""
        ours = int(found[2]) - 1 == self._header_row and ooxml.column_index(found[3]) == self._span.stop - 1
        return found[1] + letters(self._last) + found[4] if ours else found[0]

    def widened_table(self, xml: str) -> str:
        widened = _RANGE.sub(self._widened_range, xml)
        if widened == xml:
            return xml
        columns = children(xml, "tableColumns", "tableColumn")
        prefix = columns[0][1:].partition("tableColumn")[0]
        first = 1 + max(int(attribute(column, "id") or 0) for column in columns)
        added = [f'<{prefix}tableColumn id="{number}" name="{name}"/>' for number, name in enumerate(self._new, first)]
        return with_children(widened, "tableColumns", columns + added)

    def _with_widths(self, xml: str) -> str:
        """Make the new columns wide enough for their names, unless the user has set their width."""
        start = re.search(rf"</({PREFIX})cols>|<({PREFIX})sheetData", xml)
        taken = [int(attribute(column, "max") or 0) for column in children(xml, "cols", "col")]
        if not start or not self._new or max(taken, default=0) > self._span.stop:
            return xml
        widths = f'<col min="{self._span.stop + 1}" max="{self._last + 1}" width="{ADDED_WIDTH}" customWidth="1"/>'
        widths = prefixed(widths if start[1] is not None else f"<cols>{widths}</cols>", start[1] or start[2] or "")
        return xml[: start.start()] + widths + xml[start.start() :]


def _style_of(cell: str) -> int:
    return int(attribute(cell.partition(">")[0], "s") or 0)
