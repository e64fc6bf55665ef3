"""Rows among the samples that are none: means and totals, section headings, and remarks below the table."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....base.arrays import Floats, Ints
from ....base.problems import Notice, counted
from ..text import names
from ..text.cells import Cells, as_mask, is_blank, matches
from ..text.numbers import ANY_NUMBER, is_missing, read_numbers
from .header import Head

LONGEST_FOOTER = 10
# The name of a summary row stands in one of these first columns.
NAMING_COLUMNS = 3
# More runs of summary rows or headings than this are values that only look like them.
MOST_RUNS = 1_000
# A mean or a sum is checked in this many columns, and may be off by this share, as it was rounded.
CHECKED_COLUMNS, ROUNDED = 8, 0.005
# A column names rows if this share of its cells differ.
DISTINCT = 0.8

_SURE = (
    r"(?:grand |sub-?)?totals?|sum|summe|gesamt|mean|average|avg|median|geo\.? ?mean|mittelwert|moyenne|promedio|"
    r"st(?:an)?d(?:ard)?\.? ?(?:dev(?:iation)?|err(?:or)?)|stdev|stabw|variance|minimum|maximum|"
    r"合计|总计|平均值?|标准差"
)
# Alone, each of these may be a sample's name: SD is a strain of rat.
_LIKELY = r"s\.?d|s\.?e\.?m?|std|var|min|max|range|n|count|%? ?(?:cv|rsd) ?(?:%|\(%\))?|(?:25|50|75)%|iqr"
_BARE = rf"(?i:\s*(?:{_SURE}|{_LIKELY})\.?:?\s*)"
_QUALIFIED = rf"(?i:\s*(?:.*[ _])?(?:{_SURE}|{_LIKELY})\.?(?:[ _:(].*)?)"
_HAS_SURE_WORD = rf"(?i:\s*(?:.*[ _])?(?:{_SURE})\.?(?:[ _:(].*)?)"


def shape_of(text: str) -> str:
    """ "S01" and "S17" have one shape."""
    return re.sub(r"\d+", "0", names.key(text))


def is_stranger(column: Cells, samples: Ints, row: int) -> bool:
    """Whether a row's cell is a word unlike the names or numbers that the samples have in its column."""
    cell = column[int(row) : int(row) + 1]
    if matches(pc.utf8_trim_whitespace(cell), ANY_NUMBER)[0] or is_missing(cell)[0]:
        return False
    shapes = [shape_of(text) for text in column.take(samples[samples != row]).to_pylist()]
    # Where every name has a shape of its own, as people's have, no name stands out.
    regular = len(set(shapes)) <= len(shapes) / 2
    return regular and shapes.count(shape_of(cell[0].as_py())) <= len(shapes) / 5 * bool(
        re.search(r"\s", cell[0].as_py())
    )


def find_other_rows(columns: Sequence[Cells], headers: Sequence[str], body: Ints) -> tuple[Ints, list[Notice]]:
    other, notices = [], []
    if len(footer := _footer(columns, body)):
        notices.append(Notice("footer", f"Skipped {counted(len(footer), 'row')} of remarks below the table."))
        other.append(footer)
        body = body[: -len(footer)]
    head = Head.of(columns, body)
    numeric = [columns[index] for index in head.columns[head.numeric]]
    for code, noun, rows in (
        ("summary-rows", "summary row", _summaries(columns, headers, numeric, body)),
        ("headings", "heading", _headings(columns, numeric, body)),
    ):
        rows = np.setdiff1d(rows, np.concatenate([body[:0], *other]))
        if 0 < len(rows) < len(body):
            typed = list(dict.fromkeys(_first_word(columns, row) for row in rows[:20]))
            text = f"Took {counted(len(rows), noun)} ({names.listed(typed, 4)}) for no sample, and gave no label."
            notices.append(Notice(code, text))
            other.append(rows)
    return np.concatenate([body[:0], *other]), notices


def _first_word(columns: Sequence[Cells], row: int) -> str:
    cells = (column[int(row)].as_py().strip() for column in columns)
    return next((text for text in cells if text and not text.isdigit()), "")


def _footer(columns: Sequence[Cells], body: Ints) -> Ints:
    tail = Head.of(columns, body[-LONGEST_FOOTER - 1 :])
    first_cells = pa.array(tail.text[np.arange(len(tail.rows)), tail.filled.argmax(axis=1)], pa.string())
    alone = (tail.filled.sum(axis=1) == 1) & tail.word[:, : 1 + tail.filled[0].argmax()].any(axis=1)
    for row in range(1, len(tail.rows)):
        # A lone name may be a sample that was never measured, unless it is set off, or stands among numbers.
        set_off = tail.rows[row] > tail.rows[row - 1] + 1 or tail.number[:row, tail.filled[row]].all()
        if alone[row:].all() and tail.filled[row - 1].sum() > 2 and (set_off or matches(first_cells, "[#`].*")[row]):
            return tail.rows[row:]
    return body[:0]


def _summaries(columns: Sequence[Cells], headers: Sequence[str], numeric: Sequence[Cells], body: Ints) -> Ints:
    """Runs of rows named Mean, SD and the like, where no sample could have that name or the arithmetic bears it out."""
    found = [body[:0]]
    first = next((index for index, column in enumerate(columns) if not is_blank(column.take(body[-200:])).all()), 0)
    for column, header in list(zip(columns, headers, strict=True))[first : first + NAMING_COLUMNS]:
        cells = column.take(body)
        named = matches(cells, _QUALIFIED)
        if named.any():
            # A word that stands twice in a row is a value, such as N for north.
            twice = as_mask(pc.equal(cells[1:], cells[:-1]))
            named &= ~as_mask(pc.is_in(cells, cells[1:].filter(twice & named[1:])))
        places = np.flatnonzero(named)
        runs = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
        if not numeric or not len(places) or named.all() or len(runs) > MOST_RUNS:
            continue
        values = np.column_stack([read_numbers(one.take(body), ".").values for one in numeric[-CHECKED_COLUMNS:]])
        free = names.class_likeness(header) == 0 and _names_rows(cells.filter(~named))
        start = 0
        for run in runs:
            words = cells.take(run)
            bare = matches(words, _BARE)
            sure = matches(words, _HAS_SURE_WORD)
            telling = (sure & bare).any() or len(words.filter(bare).unique()) > 1
            closing = len(runs) == 1 and run[-1] == len(body) - 1 and len(words.unique()) == len(run)
            blocks = (values[start : run[0]], values[: run[0]][~named[: run[0]]], values[~named])
            if any(_sums_up(values[row], block) for row in run[sure][:LONGEST_FOOTER] for block in blocks):
                found.append(body[run])
            elif telling and (free or (closing and (len(run) > 1 or names.class_likeness(header) < 2))):
                found.append(body[run[bare | sure]])
            start = run[-1] + 1
    return np.concatenate(found)


def _names_rows(cells: Cells) -> bool:
    """Whether a word would be out of place in this column: it is empty, or holds numbers or a name for each row."""
    sample = cells[:: 1 + len(cells) // 1_000]
    filled = sample.filter(~is_blank(sample))
    if len(filled) < len(sample) / 2:
        return not len(filled)
    return len(filled.unique()) >= DISTINCT * len(filled) or bool(matches(filled, ANY_NUMBER).all())


def _sums_up(row: Floats, block: Floats) -> bool:
    """Whether a row is the mean, the median or the sum of a block, in each of its columns that vary."""
    samples = np.ma.masked_invalid(block)
    if len(block) < 2 or (checked := ~np.isnan(row) & (samples.std(axis=0) > 0).filled(False)).sum() < 2:
        return False
    samples = samples[:, checked]
    slack = np.minimum(ROUNDED * np.abs(row[checked]) + ROUNDED, samples.std(axis=0) / 10)
    summaries = (samples.mean(axis=0), np.ma.median(samples, axis=0), samples.sum(axis=0))
    return any((np.abs(summary - row[checked]) <= slack).all() for summary in summaries)


def _headings(columns: Sequence[Cells], numeric: Sequence[Cells], body: Ints) -> Ints:
    """Rows with one cell, a word unlike the samples' names. A name alone is a sample that was never measured."""
    rows, filled = body, np.zeros(len(body), dtype=int)
    if len(numeric) < 2:
        return body[:0]
    for column in (*columns[len(columns) // 2 :], *columns[: len(columns) // 2]):
        filled = filled + ~is_blank(column.take(rows))
        rows, filled = rows[filled < 2], filled[filled < 2]
        if not len(rows):
            return rows
    samples = np.setdiff1d(body, rows)
    samples = samples[:: 1 + len(samples) // 200]
    if len(rows) > MOST_RUNS or len(samples) < 4:
        return body[:0]
    first = next(index for index, column in enumerate(columns) if not is_blank(column.take(samples)).all())
    found = [
        row
        for column in columns[: first + 1]
        for row in rows[~is_blank(column.take(rows))]
        if is_stranger(column, samples, row) or (row - 1 not in body and row > body[0])
    ]
    return np.array(sorted(found), dtype=np.intp)
