"""What a writer is given."""

from dataclasses import dataclass

from ...arrays import Ints, Mask
from ...outcome import COLUMNS
from ..cells import Cells, is_blank
from ..meter import Meter
from ..table import Table

FLAG_COLUMN = COLUMNS.index("fewlabel_flag")


@dataclass(frozen=True, eq=False)
class Output:
    """The table's columns `kept`, then the added ones, for its `rows` (None for all)."""

    table: Table
    headers: list[str]
    columns: list[Cells]
    kept: list[int]
    rows: Ints | None
    verbatim: bool
    meter: Meter

    @property
    def added(self) -> list[Cells]:
        return self.columns[len(self.kept) :]

    @property
    def flagged(self) -> Mask:
        return ~is_blank(self.added[FLAG_COLUMN])
