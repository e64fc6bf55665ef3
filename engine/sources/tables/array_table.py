"""The shown table of a source that has no cells of text, such as a file's name beside its channels."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...base.arrays import Floats, Ints, Mask, present_codes
from .table import Table, TableOrigin
from .text.cells import Cells
from .text.spelling import natural_order


@dataclass(frozen=True, eq=False)
class TextColumn:
    """Each row's index into a few distinct `texts`."""

    texts: Sequence[str]
    codes: Ints

    @classmethod
    def of(cls, values: Sequence[str]) -> "TextColumn":
        encoded = pa.array(values, pa.string()).dictionary_encode()
        return cls(encoded.dictionary.to_pylist(), encoded.indices.to_numpy())


@dataclass(frozen=True, eq=False)
class ArrayTable:
    """A `ShownTable` whose numbers stay numbers, and may be views of the dataset's own matrix. NaN is a blank."""

    names: tuple[str, ...]
    columns: tuple[TextColumn | Floats | Ints, ...] = field(repr=False)

    def cell(self, row: int, column: int) -> str:
        values = self.columns[column]
        if isinstance(values, TextColumn):
            return values.texts[values.codes[row]]
        if values.dtype.kind in "iu":
            return str(values[row])
        return "" if np.isnan(values[row]) else pa.scalar(values[row]).cast(pa.string()).as_py()

    def levels(self, column: int) -> tuple[list[str], Ints]:
        values = self.columns[column]
        if isinstance(values, TextColumn):
            used = [values.texts[code] for code in present_codes(values.codes)]
            places = {text: place for place, text in enumerate(natural_order(set(used)))}
            return list(places), np.array([places.get(text, 0) for text in values.texts])[values.codes]
        codes, distinct = pd.factorize(values, sort=True, use_na_sentinel=False)
        return _spelled(distinct).to_pylist(), codes

    def sort_key(self, column: int) -> Floats:
        values = self.columns[column]
        return (self.levels(column)[1] if isinstance(values, TextColumn) else values).astype(float)

    def rows_containing(self, text: str) -> Mask:
        """Among the texts alone: spelling out millions of measurements would take long, and find nothing of use."""
        first = self.columns[0]
        found = np.zeros(len(first.codes if isinstance(first, TextColumn) else first), dtype=bool)
        for values in self.columns:
            if isinstance(values, TextColumn):
                found |= np.array([text.casefold() in one.casefold() for one in values.texts])[values.codes]
        return found

    def as_text(self, name: str, rows: Ints | None = None) -> Table:
        """For the table writers. With `rows`, the numbers of all other rows are left blank, which saves the time."""
        columns = tuple(
            pa.array(values.texts, pa.string()).take(values.codes)
            if isinstance(values, TextColumn)
            else _spelled(values, rows)
            for values in self.columns
        )
        return Table(name, None, self.names, columns, TableOrigin("arrays"))


def _spelled(numbers: np.ndarray, rows: Ints | None = None) -> Cells:
    blank = np.isnan(numbers)
    if rows is not None:
        blank |= np.bincount(rows, minlength=len(numbers)) == 0
    return pc.fill_null(pa.array(np.ascontiguousarray(numbers), mask=blank).cast(pa.string()), "")
