"""Tell a table's header from titles above it and from data, and which way the table runs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....base.arrays import Floats, Ints, Mask
from ....import_options import NO_HEADER, ImportOptions
from ..text import names
from ..text.cells import Cells, is_blank, matches, row_major
from ..text.numbers import ANY_NUMBER, is_missing, read_numbers

# The header is looked for in this corner of the sheet.
HEAD_ROWS = 200
HEAD_COLUMNS = 100


@dataclass(frozen=True, eq=False)
class Head:
    """The first filled rows, as arrays of rows by columns."""

    rows: Ints
    text: np.ndarray
    filled: Mask
    number: Mask
    word: Mask

    @classmethod
    def of(cls, columns: Sequence[Cells], rows: Ints) -> "Head":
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


def _names_labels(text: str, label_column: str | None) -> bool:
    return names.key(text) == names.key(label_column) if label_column else names.class_likeness(text) == 3


def _names_label_column(head: Head, row: int, label_column: str | None) -> bool:
    return any(_names_labels(text, label_column) for text in head.text[row, head.word[row]])


def runs_sideways(columns: Sequence[Cells], rows: Ints, options: ImportOptions) -> bool:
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
    head = Head.of(columns, rows)
    top = first_full_row(head)
    if not found or any(_names_labels(text, options.label_column) for text in head.text[: top + 2, 1:].ravel()):
        return False
    if found[0] < head.rows[top]:
        return False
    # In the corner, the name may head its column as well as its row. Classes repeat, and headers do not.
    beside = head.text[top, 1:]
    return bool(found[0] > head.rows[top] or (len(set(beside)) <= len(beside) / 2 and head.word[top + 1 :, 0].all()))


def first_full_row(head: Head) -> int:
    """Titles fill few cells."""
    filled = head.filled.sum(axis=1)
    usual = np.median(filled[head.lower])
    return int(np.argmax(filled >= min(usual, max(2, 0.6 * usual))))


def first_sample(head: Head) -> int:
    """Where a table without a header starts. A row that is short for its gaps is no title."""
    full = first_full_row(head)
    measured = head.number[:full, head.numeric].any(axis=1) & ~head.word[:full, head.numeric].any(axis=1)
    return int(np.argmax(measured)) if measured.any() else full


def guess_header_row(head: Head, label_column: str | None) -> int:
    lower, numeric = head.lower, head.numeric
    top = first_full_row(head)
    if not numeric.any():
        top = _best_header(head, range(top, min(top + 10, len(head.rows))), label_column, named=True)
        recurring = (head.text[top + 1 :] == head.text[top]).any(axis=0) & head.filled[top]
        is_header = recurring.mean() <= 0.5 or _has_known_name(head, top, label_column)
        return int(head.rows[top]) + 1 if is_header else NO_HEADER

    numbers, words = head.number[:, numeric].sum(axis=1), head.word[:, numeric].sum(axis=1)
    is_data = (numbers > words) & (numbers >= np.median(numbers[lower]) / 2)
    # A line of settings above the header may hold numbers too, so the data starts after the last header-like row.
    enough = np.where(numbers == 0, 1, max(1, numeric.sum() / 2))
    wordy = [row for row in range(top, lower.start + 1) if words[row] >= enough[row]]
    named = [row for row in wordy if _has_known_name(head, row, label_column)]
    start = named[0] if named else top
    first_data = start + int(np.argmax(is_data[start:])) if is_data[start:].any() else len(head.rows)
    candidates = [row for row in wordy if row < first_data]
    # A header may be blank but for the label column's name.
    candidates = candidates or [row for row in range(first_data) if _names_label_column(head, row, label_column)][-1:]
    if first_data < len(head.rows) - 1 and _is_header_of_numbers(head, first_data, numeric, label_column):
        candidates.append(first_data)
    return int(head.rows[_best_header(head, candidates, label_column)]) + 1 if candidates else NO_HEADER


def _best_header(head: Head, candidates: Sequence[int], label_column: str | None, named: bool = False) -> int:
    """The row that names the labels, else (unless `named`) the one with the most different names, else the first."""

    def merit(row: int) -> tuple[bool, int, int]:
        variety = len(set(head.text[row][head.filled[row]]))
        full = variety >= head.filled.sum(axis=1).max() / 2
        return full and _names_label_column(head, row, label_column), variety * (not named), -row

    return max(candidates, key=merit)


def _has_known_name(head: Head, row: int, label_column: str | None) -> bool:
    """Whether a cell such as "class" or "ID" stands here, and nowhere below."""
    return any(
        (_names_labels(text, label_column) or names.class_likeness(text) == 1 or names.says_id(text))
        and len(text) > 1
        and head.word[row, column]
        and names.key(text) not in ("no", "n")
        and text not in head.text[row + 1 :, column]
        for column, text in enumerate(head.text[row])
    )


def _is_header_of_numbers(head: Head, row: int, numeric: Mask, label_column: str | None) -> bool:
    """Wavelengths or time points: they rise or fall steadily, and are nothing like the values beneath them."""
    if _names_label_column(head, row, label_column) and not _recurs(head, row):
        return True
    columns = numeric & head.number[row]
    cells = pa.array(head.text[row:, columns].ravel(), pa.string())
    values = read_numbers(cells, ".").values.reshape(len(head.rows) - row, -1)
    first, below = values[0], values[1:]
    steps = np.diff(first)
    steady = (steps > 0).all() or (steps < 0).all()
    outside = ~((below <= first).any(axis=0) & (below >= first).any(axis=0))
    named = _holds_a_name(head, row)
    if len(steps) < 2 or not steady:
        far = len(first) > 1 and len(below) >= 10 and _is_far(first, below)
        return named and (far or _has_known_name(head, row, label_column))
    even = np.isclose(steps, np.median(steps), rtol=0.02 if len(steps) >= 5 else 1e-4).mean() > 0.9
    alone = not (np.sign(np.diff(below, axis=1)) == np.sign(steps)).all(axis=1).any()
    signs = (even, alone and len(steps) >= 5, named, outside.mean() > 0.9 and len(below) >= 10)
    return sum(map(bool, signs)) >= 2 or _has_known_name(head, row, label_column)


def _is_far(first: Floats, below: Floats) -> bool:
    """Whether every value of a row lies farther from its column than that column is wide."""
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    return bool(((first < 2 * low - high) | (first > 2 * high - low)).all())


def _holds_a_name(head: Head, row: int) -> bool:
    """Whether a word of this row is unlike what is beneath it. In a column of IDs, every word is a new one."""
    beneath = head.text[row + 1 :, head.word[row]].T
    repeating = any(len(set(cells)) < len(cells) for cells in beneath)
    return (repeating or bool(head.word[row, head.numeric].any())) and not _recurs(head, row)


def _recurs(head: Head, row: int) -> bool:
    """Whether a word of this row is met again below, as a value would be."""
    words = head.word[row]
    return bool((head.text[row + 1 :, words] == head.text[row, words]).any())
