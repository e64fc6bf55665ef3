"""Open exports in a LibreOffice of its own, and sort them as a user would. `check.py` starts this."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.table import TableSortField

START_SECONDS = 120
Cells = tuple[tuple[Any, ...], ...]


def connect(pipe: str) -> Any:
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    for _ in range(START_SECONDS):
        try:
            return resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext").ServiceManager
        except NoConnectException:
            time.sleep(1)
    sys.exit("LibreOffice did not start.")


def cells_of(sheet: Any) -> Cells:
    cursor = sheet.createCursor()
    cursor.gotoEndOfUsedArea(False)
    return sheet.getCellRangeByPosition(0, 0, cursor.RangeAddress.EndColumn, cursor.RangeAddress.EndRow).DataArray


def hidden(sheet: Any, row: int, column: int) -> bool:
    """In a hidden column, under a merged cell, or behind a chart."""
    cell = sheet.getCellByPosition(column, row)
    cursor = sheet.createCursorByRange(cell)
    cursor.collapseToMergedArea()
    x, y = cell.Position.X + cell.Size.Width // 2, cell.Position.Y + cell.Size.Height // 2
    behind = any(
        0 < x - shape.Position.X < shape.Size.Width and 0 < y - shape.Position.Y < shape.Size.Height
        for shape in sheet.DrawPage
        if not shape.supportsService("com.sun.star.drawing.CaptionShape")
    )
    return behind or not cell.Columns[0].IsVisible or not cell.Size.Width or cursor.RangeAddress.StartColumn != column


def sort_without_formats(sheet: Any, cell: Any) -> None:
    """The only way in which LibreOffice sorts merged cells."""
    region = sheet.createCursorByRange(cell)
    region.collapseToCurrentRegion()
    sort_area(region, cell.CellAddress.Column - region.RangeAddress.StartColumn)


def filtered_areas(document: Any, sheet: Any) -> list[Any]:
    """What a filter's buttons sort: the sheet's own filter, and its tables."""
    place, unnamed = sheet.RangeAddress.Sheet, document.getPropertyValue("UnnamedDatabaseRanges")
    ranges = [*document.DatabaseRanges, *([unnamed.getByTable(place)] if unnamed.hasByTable(place) else [])]
    return [one.ReferredCells for one in ranges if one.AutoFilter and one.DataArea.Sheet == place]


def sort_area(area: Any, column: int) -> None:
    key = TableSortField()
    key.Field = column
    keys = uno.Any("[]com.sun.star.table.TableSortField", (key,))
    options = {"SortFields": keys, "ContainsHeader": True, "BindFormatsToContent": False}
    area.sort([PropertyValue(Name=name, Value=value) for name, value in options.items()])


def faults(document: Any, dispatcher: Any) -> Iterator[str]:
    if not document.Sheets.hasByName("Fewlabel summary"):
        yield "no summary sheet"
    sheet, header, label = next(
        (sheet, number, row.index("fewlabel_label"))
        for sheet in document.Sheets
        for number, row in enumerate(cells_of(sheet))
        if "fewlabel_label" in row
    )
    first = next(column for column, value in enumerate(cells_of(sheet)[header]) if value != "")

    def labels() -> list[tuple[Any, Any]]:
        return [(row[first], row[label]) for row in cells_of(sheet)[header + 1 :] if row[label] != ""]

    before = labels()
    if any(hidden(sheet, row, label) for row in range(header, header + len(before))):
        yield "labels are hidden"
    for area in filtered_areas(document, sheet):
        sort_area(area, first + 2 - area.RangeAddress.StartColumn)
    filtered, view = labels(), document.CurrentController
    view.ActiveSheet = sheet
    view.select(cell := sheet.getCellByPosition(first + 1, header + 2))
    dispatcher.executeDispatch(view.Frame, ".uno:SortDescending", "", 0, ())
    if labels() == filtered:
        sort_without_formats(sheet, cell)
    after = labels()
    if after == filtered:
        yield "it could not be sorted"
    if moved := set(after) - set(before):
        yield f"{len(moved)} of {len(before)} labels are on other rows after sorting"


def check(paths: list[Path], services: Any) -> bool:
    desktop = services.createInstance("com.sun.star.frame.Desktop")
    dispatcher, passed = services.createInstance("com.sun.star.frame.DispatchHelper"), True
    for path in paths:
        document = desktop.loadComponentFromURL(path.resolve().as_uri(), "_blank", 0, ())
        found = list(faults(document, dispatcher))
        print(f"{path.name}: {'; '.join(found) or 'ok'}")
        passed &= not found
        document.close(True)
    return passed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as profile:
        name = f"fewlabel-{os.getpid()}"
        arguments = [f"-env:UserInstallation={Path(profile).as_uri()}", f"--accept=pipe,name={name};urp;"]
        with subprocess.Popen(["soffice", "--headless", "--norestore", *arguments]):
            office = connect(name)
            try:
                all_passed = check(list(map(Path, sys.argv[1:])), office)
            finally:
                office.createInstance("com.sun.star.frame.Desktop").terminate()
    sys.exit(not all_passed)
