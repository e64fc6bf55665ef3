"""Columns that are set apart by runs of spaces."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from ....base.arrays import Ints
from ..limits import check_shape
from .grid import lines_of

# The columns' places are taken from this many lines.
HEAD_LINES = 300
_WORD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')


def records(text: str) -> Iterator[list[str]]:
    """The rows. Where the columns line up, a gap in one of them is a blank cell."""
    head = [line.removeprefix("#") for line in islice(lines_of(text), HEAD_LINES)]
    lengths = Counter(len(_words(line)) for line in head if line.strip())
    width = max((length for length, count in lengths.items() if count > 1), default=0)
    check_shape(text.count("\n") or text.count("\r"), width)
    spans = _spans([line for line in head if len(_words(line)) == width]) if width else None
    for line in lines_of(text):
        words = _words(line)
        if len(words) == width + 1 and words[0] == "#":
            # A header written as a comment, as numpy writes it.
            words = words[1:]
        yield _placed(line, words, spans) if spans is not None and 0 < len(words) < width else words


def _words(line: str) -> list[str]:
    if '"' not in line:
        return line.split()
    return [bare or quoted.replace('""', '"') for quoted, bare in _WORD.findall(line)]


def _spans(full_lines: Sequence[str]) -> Ints | None:
    """Where each column starts and ends, or None if they do not line up."""
    places = np.array([[word.span() for word in _WORD.finditer(line)] for line in full_lines])
    starts, ends = places[:, :, 0].min(axis=0), places[:, :, 1].max(axis=0)
    return np.array([starts, ends]) if (ends[:-1] < starts[1:]).all() else None


def _placed(line: str, words: list[str], spans: Ints) -> list[str]:
    """Each word in the one column that it stands in. A line that does not fit, such as a title, stays as it is."""
    starts, ends = np.array([word.span() for word in _WORD.finditer(line)]).T
    first: Ints = np.asarray(np.searchsorted(spans[1], starts, "right"))
    last = np.searchsorted(spans[0], ends) - 1
    if (first != last).any() or (np.diff(first) == 0).any():
        return words
    cells = dict(zip(first.tolist(), words, strict=True))
    return [cells.get(column, "") for column in range(spans.shape[1])]
