"""Find the table in a sheet of cells: its header, its edges, and which way it runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Ints, Mask
from ..problems import Notice, Refusal, counted
from . import names
from .cells import Cells, as_mask, filled_rows, is_blank, matches, row_major, transposed
from .limits import check_shape
from .numbers import ANY_NUMBER, is_missing, read_numbers
from .options import NO_HEADER, ImportOptions
from .table import Origin

# The header is looked for in this corner of the sheet.
HEAD_ROWS = 200
HEAD_COLUMNS = 100
LONGEST_FOOTER = 10
_SUMMARY = r"(?i)\s*(?:(?:grand )?totals?|sum|summe|mean|average|median|sd|std\.? ?dev\.?|mittelwert|合计|平均值?):?\s*"


@dataclass(frozen=True, eq=False)
class _Head:
    """The first filled rows, as arrays of rows by columns."""

    rows: Ints
    text: np.ndarray
    filled: Mask
    number: Mask
    word: Mask

    @classmethod
    def of(cls, columns: Sequence[Cells], rows: Ints) -> "_Head":
        if len(columns) > HEAD_COLUMNS:
            columns = [*columns[: HEAD_COLUMNS // 2], *columns[-HEAD_COLUMNS // 2 :]]
        rows = rows[:HEAD_ROWS]
        flat = pc.utf8_trim_whitespace(row_major([column.take(rows) for column in columns]))
        number = matches(flat, rf"[<>]? ?{ANY_NUMBER} ?%?")
        word = ~number & ~is_missing(flat) & ~matches(flat, "<.*")
        parts = (flat.to_numpy(zero_copy_only=False), ~is_blank(flat), number, word)
        return cls(rows, *(part.reshape(len(rows), -1) for part in parts))

    @property
    def lower(self) -> slice:
        """The rows that are surely past any title."""
        return slice(len(self.rows) // 2, None)

    @property
    def numeric(self) -> Mask:
        return self.number[self.lower].sum(axis=0) > self.word[self.lower].sum(axis=0)


def lay_out(
    columns: list[Cells], origin: Origin, options: ImportOptions
) -> tuple[tuple[str, ...], list[Cells], Origin]:
    """The headers and the columns beneath them, without the empty rows and the empty margins."""
    rows = filled_rows(columns) if columns else np.arange(0)
    if not len(rows):
        raise Refusal("The table is empty: it has no rows. Check that it was saved, and that this is the right file.")
    notices = list(origin.notices)
    turned = _runs_sideways(columns, rows, options) if options.transposed is None else options.transposed
    if turned:
        rows = rows[_first_full_row(_Head.of(columns, rows)) :]
        check_shape(len(columns), len(rows))
        columns = transposed([column.take(rows) for column in columns])
        rows = filled_rows(columns)
        if options.transposed is None:
            notices.append(Notice("transposed", "Took each column as a sample, since the labels run along a row."))

    header_row = options.header_row
    if header_row is None:
        header_row = _guess_header_row(_Head.of(columns, rows), options.label_column)
    body = rows[rows >= header_row]
    if header_row == NO_HEADER:
        body = body[_first_full_row(_Head.of(columns, rows)) :]
    if not len(body):
        raise Refusal(f"The table has no rows below its header (row {header_row}). Add some, or choose another header.")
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


def _names_labels(text: str, label_column: str | None) -> bool:
    return names.key(text) == names.key(label_column) if label_column else names.class_likeness(text) == 3


def _runs_sideways(columns: Sequence[Cells], rows: Ints, options: ImportOptions) -> bool:
    """Whether the label's name heads a row, in a first column of names that are all different."""
    ends = np.union1d(rows[:20], rows[-20:])
    first = next((column.take(ends) for column in columns[:5] if not is_blank(column.take(ends)).all()), None)
    if first is None or len(columns) < 4 or len(rows) < 2:
        return False
    row_names = [text for text in first.to_pylist() if text.strip()]
    if len(set(row_names)) < len(row_names):
        return False
    found = [
        row for row, text in zip(ends, first.to_pylist(), strict=True) if _names_labels(text, options.label_column)
    ]
    head = _Head.of(columns, rows)
    top = _first_full_row(head)
    if not found or any(_names_labels(text, options.label_column) for text in head.text[: top + 2, 1:].ravel()):
        return False
    if found[0] < head.rows[top]:
        return False
    # In the corner, the name may head its column as well as its row. Classes repeat, and headers do not.
    beside = head.text[top, 1:]
    return bool(found[0] > head.rows[top] or (len(set(beside)) <= len(beside) / 2 and head.word[top + 1 :, 0].all()))


def _first_full_row(head: _Head) -> int:
    """Titles fill few cells."""
    filled = head.filled.sum(axis=1)
    usual = np.median(filled[head.lower])
    return int(np.argmax(filled >= min(usual, max(2, 0.6 * usual))))


def _guess_header_row(head: _Head, label_column: str | None) -> int:
    lower, numeric = head.lower, head.numeric
    top = _first_full_row(head)
    if not numeric.any():
        top = _best_header(head, range(top, min(top + 10, len(head.rows))), label_column, named=True)
        recurring = (head.text[top + 1 :] == head.text[top]).any(axis=0) & head.filled[top]
        is_header = recurring.mean() <= 0.5 or _has_known_name(head, top, label_column)
        return int(head.rows[top]) + 1 if is_header else NO_HEADER

    numbers, words = head.number[:, numeric].sum(axis=1), head.word[:, numeric].sum(axis=1)
    is_data = (numbers > words) & (numbers >= np.median(numbers[lower]) / 2)
    # A line of settings above the header may hold numbers too, so the data starts after the last header-like row.
    wordy = [row for row in range(top, lower.start + 1) if words[row] >= max(1, numeric.sum() / 2)]
    named = [row for row in wordy if _has_known_name(head, row, label_column)]
    start = named[0] if named else top
    first_data = start + int(np.argmax(is_data[start:])) if is_data[start:].any() else len(head.rows)
    candidates = [row for row in wordy if row < first_data]
    if first_data < len(head.rows) - 1 and _is_header_of_numbers(head, first_data, numeric, label_column):
        candidates.append(first_data)
    return int(head.rows[_best_header(head, candidates, label_column)]) + 1 if candidates else NO_HEADER


def _best_header(head: _Head, candidates: Sequence[int], label_column: str | None, named: bool = False) -> int:
    """The row that names the labels, else (unless `named`) the one with the most different names, else the first."""

    def merit(row: int) -> tuple[bool, int, int]:
        variety = len(set(head.text[row][head.filled[row]]))
        full = variety >= head.filled.sum(axis=1).max() / 2
        return full and any(_names_labels(text, label_column) for text in head.text[row]), variety * (not named), -row

    return max(candidates, key=merit)


def _has_known_name(head: _Head, row: int, label_column: str | None) -> bool:
    """Whether a cell such as "class" or "ID" stands here, and nowhere below."""
    return any(
        (_names_labels(text, label_column) or names.class_likeness(text) == 1 or names.says_id(text))
        and len(text) > 1
        and head.word[row, column]
        and names.key(text) not in ("no", "n")
        and text not in head.text[row + 1 :, column]
        for column, text in enumerate(head.text[row])
    )


def _is_header_of_numbers(head: _Head, row: int, numeric: Mask, label_column: str | None) -> bool:
    """Wavelengths or time points: they rise or fall steadily, and are nothing like the values beneath them."""
    if any(_names_labels(text, label_column) for text in head.text[row][head.word[row]]):
        return True
    columns = numeric & head.number[row]
    cells = pa.array(head.text[row:, columns].ravel(), pa.string())
    values = read_numbers(cells, ".").values.reshape(-1, columns.sum())
    first, below = values[0], values[1:]
    steps = np.diff(first)
    steady = len(steps) >= 2 and bool((steps > 0).all() or (steps < 0).all())
    outside = ~((below <= first).any(axis=0) & (below >= first).any(axis=0))
    even = len(steps) >= 4 and bool(np.isclose(steps, np.median(steps), rtol=0.02).mean() > 0.9)
    alike_below = (np.sign(np.diff(below, axis=1)) == np.sign(steps)).all(axis=1).any()
    if steady and not alike_below and (even or (outside.mean() > 0.9 and len(below) >= 10)):
        return True
    return _has_known_name(head, row, label_column) and bool(steady or head.word[row, numeric].any())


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
    head = _Head.of(columns, body)
    if len(body) < 4 or head.numeric.sum() < 2:
        return body
    repeats = body
    for column in columns:
        if len(repeats):
            repeats = repeats[as_mask(pc.equal(column.take(repeats), column[header]))]
    if 0 < len(repeats) < len(body) / 2 and _Head.of(columns, repeats[:1]).word.any():
        notices.append(Notice("repeated-header", f"Skipped {counted(len(repeats), 'repeat')} of the header."))
        body = np.setdiff1d(body, repeats)
    if body[0] == head.rows[0] and not head.number[0].any() and head.word[0, head.numeric].mean() >= 0.5:
        units = names.listed(list(dict.fromkeys(head.text[0, head.word[0]])), 3)
        notices.append(Notice("units-row", f"Skipped the row of units below the header ({units})."))
        body = body[1:]
    return body


def _without_footer(columns: Sequence[Cells], body: Ints, notices: list[Notice]) -> Ints:
    """Remarks under the table are no samples. Totals might be, so they only get a warning."""
    tail = _Head.of(columns, body[-LONGEST_FOOTER - 1 :])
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
