"""Make room for the new columns in all that speaks of the sheet's columns.

A filter, a table or a query must take them in, or sorting with it would leave the labels behind.
"""

import re
from collections.abc import Iterable
from xml.sax.saxutils import unescape

from ..text.cells import texts
from .markup import ADDED_WIDTH, escaped
from .ooxml import PREFIX, Area, attribute, letters
from .placement import Placement, distinct_names
from .styles import children, prefix_of, prefixed, with_attribute, with_children

_SORTED = re.compile(rf'(<{PREFIX}(?:autoFilter|sortState|table)\b[^>]*\sref=")([^"]+)')
_DIMENSION = re.compile(r'(dimension ref=")([A-Z]+\d+:[A-Z]+\d+)')
_NAME = re.compile(rf"(<{PREFIX}definedName\b[^>]*>)([^<]*)")
_REFERENCE = re.compile(r"(!)(\$?[A-Z]+(?:\$?\d+)?:\$?[A-Z]+(?:\$?\d+)?)(?=,|$)")
# Where Excel and LibreOffice note a filter's range and the print area, also for a custom view.
_FOLLOWING_NAMES = ("_FilterDatabase", "Print_Area", ".wvu.FilterData", ".wvu.PrintArea")
_ANCHOR = re.compile(rf"<({PREFIX}(?:two|one)CellAnchor)\b.*?</\1>", re.DOTALL)
_ANCHOR_COLUMN = re.compile(rf"(<{PREFIX}col>)(\d+)")


def sorted_areas(xml: str) -> list[Area]:
    """The ranges of a part's table, filters and sort orders."""
    return [Area.of(reference) for _, reference in _SORTED.findall(xml)]


def with_wider_filters(xml: str, placement: Placement) -> str:
    return _SORTED.sub(lambda found: _widened(found, placement), xml)


def with_wider_dimension(xml: str, placement: Placement) -> str:
    return _DIMENSION.sub(lambda found: _widened(found, placement), xml, count=1)


def with_wider_names(workbook: str, sheet_index: int, queries: Iterable[str], placement: Placement) -> str:
    """Names of the user's own stay as they are, since formulas may depend on their size."""
    endings = (*_FOLLOWING_NAMES, *(name.replace(" ", "_") for name in queries))

    def widen(name: re.Match[str]) -> str:
        tag, formula = name.groups()
        if attribute(tag, "localSheetId") == str(sheet_index) and (attribute(tag, "name") or "").endswith(endings):
            return tag + _REFERENCE.sub(lambda found: _widened(found, placement), formula)
        return name[0]

    return _NAME.sub(widen, workbook)


def _widened(found: re.Match[str], placement: Placement) -> str:
    if ":" not in found[2] or not placement.falls_short(Area.of(found[2])):
        return found[0]
    return found[1] + re.sub(r"(:\$?)[A-Z]+", rf"\g<1>{letters(placement.last)}", found[2])


def names_to_add(table: str, placement: Placement) -> dict[int, str]:
    """A name for each column that a table takes in. Excel wants the header cell to hold exactly that text."""
    columns = range(sorted_areas(table)[0].right + 1, placement.last + 1)
    headers = placement.headers | placement.targets
    own = [attribute(one, "name") or "" for one in children(table, "tableColumns", "tableColumn")]
    wanted = (headers.get(column, "").strip() or f"column {letters(column)}" for column in columns)
    return dict(zip(columns, distinct_names(wanted, (unescape(name, {"&quot;": '"'}) for name in own)), strict=True))


def wider_table(table: str, query: str, names: list[str], placement: Placement) -> tuple[str, str]:
    """A table's part, and that of the `query` that fills it, if any. A query keeps columns that are not bound to it."""
    columns, fields = (
        children(table, "tableColumns", "tableColumn"),
        children(query, "queryTableFields", "queryTableField"),
    )
    refresh = re.search(rf"<{PREFIX}queryTableRefresh\b[^>]*>", query)
    column_id = _next_id(columns)
    field_id = max(_next_id(fields), int((refresh and attribute(refresh[0], "nextId")) or 0))
    for name in escaped(texts(names)).to_pylist():
        link = f' uniqueName="{column_id}" queryTableFieldId="{field_id}"' if fields else ""
        column = f'<tableColumn id="{column_id}" name="{name.replace(chr(34), "&quot;")}"{link}/>'
        columns.append(prefixed(column, prefix_of(columns[0])))
        if fields:
            field = f'<queryTableField id="{field_id}" dataBound="0" tableColumnId="{column_id}"/>'
            fields.append(prefixed(field, prefix_of(fields[0])))
        column_id, field_id = column_id + 1, field_id + 1
    if refresh and fields:
        unbound = int(attribute(refresh[0], "unboundColumnsRight") or 0) + len(names)
        tag = with_attribute(with_attribute(refresh[0], "nextId", field_id), "unboundColumnsRight", unbound)
        query = with_children(query.replace(refresh[0], tag), "queryTableFields", fields)
    return with_children(with_wider_filters(table, placement), "tableColumns", columns), query


def _next_id(elements: list[str]) -> int:
    return 1 + max((int(attribute(element, "id") or 0) for element in elements), default=0)


def with_visible_columns(xml: str, new: range) -> str:
    """Make the new columns wide enough for their names, also where the user has hidden all past the table."""
    start = re.search(rf"<({PREFIX})sheetData", xml)
    if not start or not new:
        return xml
    first, last = new.start + 1, new.stop
    columns = {first: prefixed(f'<col min="{first}" max="{last}" width="{ADDED_WIDTH}" customWidth="1"/>', start[1])}
    for column in children(xml, "cols", "col"):
        low, high = (int(attribute(column, end) or 0) for end in ("min", "max"))
        for low_end, high_end in ((low, min(high, first - 1)), (max(low, last + 1), high)):
            if low_end <= high_end:
                columns[low_end] = with_attribute(with_attribute(column, "min", low_end), "max", high_end)
    listing = f"<{start[1]}cols>{''.join(columns[low] for low in sorted(columns))}</{start[1]}cols>"
    before = re.sub(rf"<{PREFIX}cols\b[^>]*?(?:/>|>.*?</{PREFIX}cols>)", "", xml[: start.start()], flags=re.DOTALL)
    return before + listing + xml[start.start() :]


def with_drawings_aside(drawing: str, placement: Placement) -> str:
    """Charts and pictures beside the table move right, just far enough not to cover the new columns."""
    lefts = (_ANCHOR_COLUMN.search(anchor[0]) for anchor in _ANCHOR.finditer(drawing))
    beside = [int(left[2]) for left in lefts if left and int(left[2]) >= placement.span.stop]
    shift = placement.new.stop + 1 - min(beside, default=0)
    if not beside or not placement.new or shift <= 1:
        return drawing

    def move(anchor: re.Match[str]) -> str:
        left = _ANCHOR_COLUMN.search(anchor[0])
        if not left or int(left[2]) < placement.span.stop:
            return anchor[0]
        return _ANCHOR_COLUMN.sub(lambda column: f"{column[1]}{int(column[2]) + shift}", anchor[0])

    return _ANCHOR.sub(move, drawing)
