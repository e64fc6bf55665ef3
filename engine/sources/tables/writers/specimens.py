"""Make one row of each specimen's rows."""

from dataclasses import dataclass, replace

import numpy as np

from ....base.arrays import UNLABELED, Ints
from ....labeling.status import RowStatus
from ..table import Table
from ..text.cells import Cells, is_blank


@dataclass(frozen=True, eq=False)
class Specimens:
    """In the order of their first rows. `places` has each row's specimen, and `speakers` a row for each specimen."""

    places: Ints
    speakers: Ints

    @classmethod
    def of(cls, codes: Ints, status: RowStatus) -> "Specimens":
        """A specimen's class is the commonest among the user's own labels, or else among the inferred ones."""
        _, firsts, places = np.unique(codes, return_index=True, return_inverse=True)
        places = np.argsort(np.argsort(firsts))[places]
        standing = status.own.astype(np.intp) + (status.label != UNLABELED)
        votes = (places * (len(status.classes) + 1) + status.label + 1) * 3 + standing
        _, alike, counts = np.unique(votes, return_inverse=True, return_counts=True)
        order = np.lexsort((-counts[alike], -standing, places))
        return cls(places, order[np.unique(places[order], return_index=True)[1]])

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.places)

    def with_flags(self, status: RowStatus) -> RowStatus:
        """A flag on any row is the specimen's, and a suspect label comes before any other flag."""
        flagged = np.flatnonzero(status.flag)
        flagged = flagged[np.argsort(status.flag[flagged], kind="stable")]
        specimens, firsts = np.unique(self.places[flagged], return_index=True)
        speakers, rows = self.speakers[specimens], flagged[firsts]
        flag, suggestion = status.flag.copy(), status.suggestion.copy()
        flag[speakers] = status.flag[rows]
        suggestion[speakers] = np.where(suggestion[rows] == status.label[speakers], UNLABELED, suggestion[rows])
        return replace(status, flag=flag, suggestion=suggestion)

    def table(self, table: Table) -> Table:
        """The columns that describe a specimen as a whole: those in which its rows agree, blanks aside."""
        shared = {index: self._shared(cells) for index, cells in enumerate(table.columns)}
        kept = {table_column: cells for table_column, cells in shared.items() if cells is not None}
        origin = replace(table.origin, format="specimens", content=None, sheet=None, sheet_rows=None)
        return Table(table.name, table.path, tuple(table.headers[index] for index in kept), (*kept.values(),), origin)

    def _shared(self, cells: Cells) -> Cells | None:
        filled, values = np.flatnonzero(~is_blank(cells)), cells.dictionary_encode().indices.to_numpy()
        rows = self.speakers.copy()
        rows[self.places[filled]] = filled
        return cells.take(rows) if np.array_equal(values[filled], values[rows[self.places[filled]]]) else None
