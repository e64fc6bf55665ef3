"""LIBSVM and SVMlight: a class, then index:value for each value that is not 0."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....base.problems import Refusal
from ....import_options import Role
from ..limits import check_shape
from ..table import TableOrigin
from ..text.cells import Cells, batched, matches, texts
from ..text.names import quoted
from .grid import Grid, RawFile

ABSENT = "0"
_PAIR = r"[0-9]{1,9}:[^\s:,;]+"
_LINE = re.compile(rf"""(?:[0-9,]*|[^\s,;|"]*)(?: {_PAIR})+""")
_QUERY = re.compile(r"\sqid:\S*")


def recognizes(source: RawFile) -> bool:
    if source.options.separator:
        return False
    rows = [words for _, words in islice(_rows(source), 20)]
    fitting = [bool(_LINE.fullmatch(" ".join(words))) for words in rows if len(words) > 1]
    # One pair to a line could as well be a time of day.
    telling = any(len(words) > 2 for words in rows) or source.suffix in (".libsvm", ".svm")
    return telling and bool(fitting) and fitting[0] and sum(fitting) > len(fitting) / 2


def read(source: RawFile) -> Grid:
    labels, values, indices, lengths = [], [], [], []
    height = 0
    for block in batched(words for _, words in _rows(source)):
        source.meter.at(height / source.n_lines)
        pairs = texts([word for words in block for word in words[1:]])
        if not matches(pairs, _PAIR).all():
            raise _first_fault(source)
        halves = pc.split_pattern(pairs, ":").flatten()
        labels.append(texts([words[0] for words in block]))
        indices.append(halves[::2].cast(pa.int32()).to_numpy())
        values.append(halves[1::2])
        lengths += [len(words) - 1 for words in block]
        height += len(block)
        check_shape(height, int(indices[-1].max(initial=0)))
    index = np.concatenate(indices)
    first, last = min(1, int(index.min())), int(index.max())
    check_shape(height, last)
    places = np.full((last + 1, height), len(index), dtype=np.int32)
    places[index, np.repeat(np.arange(height), lengths)] = np.arange(len(index))
    pool = pa.concat_arrays([*values, texts([ABSENT])])
    columns: list[Cells] = [pa.concat_arrays(labels), *(pool.take(rows) for rows in places[first:])]
    declared = {0: Role.LABEL} | dict.fromkeys(range(1, len(columns)), Role.NUMBER)
    headers = ("class", *(f"feature {number}" for number in range(first, last + 1)))
    return Grid(columns, TableOrigin("libsvm", encoding=source.encoding, declared=declared), headers)


def _rows(source: RawFile) -> Iterator[tuple[int, list[str]]]:
    """Each line's number, and its class (blank if it has none) followed by its pairs."""
    for number, line in enumerate(source.lines(), 1):
        if words := _QUERY.sub("", line.partition("#")[0]).split():
            yield number, ["", *words] if ":" in words[0] else words


def _first_fault(source: RawFile) -> Refusal:
    number, word = next(
        (number, word) for number, words in _rows(source) for word in words[1:] if not re.fullmatch(_PAIR, word)
    )
    return Refusal(f"Line {number:,} of the LIBSVM file has {quoted(word)} in place of index:value. Correct that line.")
