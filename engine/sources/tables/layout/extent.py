"""Find the table in a sheet of cells: its header, its edges, and which way it runs."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....base.arrays import Ints
from ....base.problems import Notice, Refusal, counted
from ....import_options import NO_HEADER, ImportOptions
from ..limits import check_shape
from ..table import Origin, UnusableTable
from ..text import names
from ..text.cells import Cells, as_mask, filled_rows, is_blank, matches, transposed
from .header import Head, first_full_row, first_sample, guess_header_row, runs_sideways

LONGEST_FOOTER = 10
_SUMMARY = r"(?i)\s*(?:(?:grand )?totals?|sum|summe|mean|average|median|sd|std\.? ?dev\.?|mittelwert|合计|平均值?):?\s*"


def lay_out(
    columns: list[Cells], origin: Origin, options: ImportOptions
) -> tuple[tuple[str, ...], list[Cells], Origin]:
    """The headers and the columns beneath them, without the empty rows and the empty margins."""
    rows = filled_rows(columns) if columns else np.arange(0)
    if not len(rows):
        raise Refusal("The table is empty: it has no rows. Check that it was saved, and that this is the right file.")
    notices = list(origin.notices)
    turned = runs_sideways(columns, rows, options) if options.transposed is None else options.transposed
    if turned:
        rows = rows[first_full_row(Head.of(columns, rows)) :]
        check_shape(len(columns), len(rows))
        columns = transposed([column.take(rows) for column in columns])
        rows = filled_rows(columns)
        if options.transposed is None:
            notices.append(Notice("transposed", "Took each column as a sample, since the labels run along a row."))

    header_row = options.header_row
    if header_row is None:
        header_row = guess_header_row(Head.of(columns, rows), options.label_column)
    body = rows[rows >= header_row]
    if header_row == NO_HEADER:
        body = body[first_sample(Head.of(columns, rows)) :]
    if not len(body):
        raise UnusableTable(f"The table has no rows below its header (row {header_row}). Add some, or choose another.")
    notices += _header_notices(header_row, skipped=len(rows) - len(body) - (header_row - 1 in rows))
    if header_row != NO_HEADER:
        body = _without_more_headers(columns, header_row - 1, body, notices)
    body = _without_footer(columns, body, notices)

    headers = ["" if header_row == NO_HEADER else column[header_row - 1].as_py() for column in columns]
    whole = len(body) == body[-1] - body[0] + 1
    columns = [column.slice(body[0], len(body)) if whole else column.take(body) for column in columns]
    used = [index for index, header in enumerate(headers) if header.strip() or not is_blank(columns[index]).all()]
    headers, columns = headers[used[0] : used[-1] + 1], columns[used[0] : used[-1] + 1]
    if header_row == NO_HEADER:
        headers = [names.shown("", index) for index in range(len(columns))]
    origin = replace(
        origin,
        header_row=header_row,
        transposed=turned,
        notices=tuple(notices),
        sheet_rows=body if origin.sheet else None,
        first_column=used[0],
    )
    return tuple(headers), columns, origin


def _header_notices(header_row: int, skipped: int) -> list[Notice]:
    notices = []
    if header_row == NO_HEADER:
        notices.append(Notice("no-header", "The table has no header, so its columns are numbered."))
    if skipped:
        start = "the table" if header_row == NO_HEADER else f"the header in row {header_row}"
        notices.append(Notice("title-rows", f"Skipped {counted(skipped, 'row')} above {start}."))
    return notices


def _without_more_headers(columns: Sequence[Cells], header: int, body: Ints, notices: list[Notice]) -> Ints:
    """Neither a row of units below the header nor a repeat of the header, as in joined files, is a sample."""
    head = Head.of(columns, body)
    if len(body) < 4 or head.numeric.sum() < 2:
        return body
    repeats = body
    for column in columns:
        if len(repeats):
            repeats = repeats[as_mask(pc.equal(column.take(repeats), column[header]))]
    if 0 < len(repeats) < len(body) / 2 and Head.of(columns, repeats[:1]).word.any():
        notices.append(Notice("repeated-header", f"Skipped {counted(len(repeats), 'repeat')} of the header."))
        body = np.setdiff1d(body, repeats)
    if body[0] == head.rows[0] and not head.number[0].any() and head.word[0, head.numeric].mean() >= 0.5:
        units = names.listed(list(dict.fromkeys(head.text[0, head.word[0]])), 3)
        notices.append(Notice("units-row", f"Skipped the row of units below the header ({units})."))
        body = body[1:]
    elif body[0] == head.rows[0] and all(re.fullmatch("[-–—:=]*", text) for text in head.text[0]):
        notices.append(Notice("units-row", "Skipped the row of dashes below the header."))
        body = body[1:]
    return body


def _without_footer(columns: Sequence[Cells], body: Ints, notices: list[Notice]) -> Ints:
    """Remarks under the table are no samples. Totals might be, so they only get a warning."""
    tail = Head.of(columns, body[-LONGEST_FOOTER - 1 :])
    first_cells = pa.array(tail.text[np.arange(len(tail.rows)), tail.filled.argmax(axis=1)], pa.string())
    alone = (tail.filled.sum(axis=1) == 1) & tail.word[:, : 1 + tail.filled[0].argmax()].any(axis=1)
    for row in range(1, len(tail.rows)):
        # A lone name may be a sample that was never measured, unless it is set off, or stands among numbers.
        set_off = tail.rows[row] > tail.rows[row - 1] + 1 or tail.number[:row, tail.filled[row]].all()
        if alone[row:].all() and tail.filled[row - 1].sum() > 2 and (set_off or matches(first_cells, "[#`].*")[row]):
            count = len(tail.rows) - row
            notices.append(Notice("footer", f"Skipped {counted(count, 'row')} of remarks below the table."))
            return body[:-count]
    summaries = first_cells.filter(matches(first_cells, _SUMMARY)).to_pylist()
    if summaries and len(summaries) == len(set(summaries)):
        text = f"The table ends with {names.listed(summaries)}. Every row counts as a sample, so delete rows of totals."
        notices.append(Notice("summary-rows", text, warning=True))
    return body
