"""What a writer is given."""

from dataclasses import dataclass

from ...base.arrays import Ints, Mask
from ...base.progress import Meter
from ...labeling.status import EXPORT_COLUMNS
from .table import Table
from .text.cells import Cells, is_blank

FLAG_COLUMN = EXPORT_COLUMNS.index("fewlabel_flag")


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
