"""The results table: Fewlabel's columns, then the user's cells as typed, filtered and sorted by arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor

from ...engine.base.arrays import UNLABELED, Floats, Ints, Mask, no_rows, stable_order
from ...engine.labeling.queues import Queue
from ...engine.labeling.status import Flag, RowStatus
from ...engine.reporting.verdict import confidence_percent
from ..background.jobs import Job
from ..session import Session
from ..widgets.describe import FLAG_NAMES, role_in_words, whose_label
from ..widgets.layout import class_icon
from ..widgets.theme import plain_tip

Index = QModelIndex | QPersistentModelIndex
ItemRole = Qt.ItemDataRole

OWN_COLUMNS = ("Label", "Whose", "Confidence", "Note", "Looks like", "Round")
LABEL, SOURCE, CONFIDENCE, FLAG, SUGGESTION, ROUND = range(len(OWN_COLUMNS))
SUSPECT_TINT = QColor(220, 60, 50, 45)
OUTDATED_INK = QColor(128, 128, 128, 150)
# Qt asks for seven roles of each cell that it paints.
ANSWERED_ROLES = frozenset(
    (
        ItemRole.DisplayRole,
        ItemRole.BackgroundRole,
        ItemRole.ForegroundRole,
        ItemRole.DecorationRole,
        ItemRole.ToolTipRole,
    )
)
LONGEST_SHOWN, LONGEST_NAME = 300, 40


@dataclass(frozen=True)
class Filter:
    """None lets every row through. `among` is one of the session's queues, kept in its order, or gives a mask."""

    label: int | None = None
    among: Queue | Callable[[RowStatus], Mask] | None = None

    def rows(self, session: Session) -> Ints:
        status = session.status
        if isinstance(self.among, Queue):
            rows = session.queues[self.among]
        else:
            rows = np.flatnonzero(self.among(status)) if self.among else np.arange(len(status.label))
        return rows if self.label is None else rows[status.label[rows] == self.label]


class TableModel(QAbstractTableModel):
    """Searching and sorting the user's cells take a while on large tables, so jobs do both.

    `matching` are the rows that pass the filter, in order. The `rows` shown catch up with them whenever the user acts.
    An update in the background only dims those that no longer pass.
    """

    arranged = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._jobs: dict[str, Job] = {}
        self._icon = cache(lambda code, color: class_icon(code))
        self._start_over()
        session.opened.connect(self._open)
        session.changed.connect(self._follow)

    def set_filter(self, row_filter: Filter) -> None:
        self._filter = row_filter
        self._arrange()

    def find(self, text: str) -> None:
        table = self._session.dataset.table
        self._compute("_found", lambda: table.rows_containing(text) if text else None)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorted_by, self._descending = column, order == Qt.SortOrder.DescendingOrder
        if column >= len(OWN_COLUMNS):
            table = self._session.dataset.table
            self._compute("_cell_key", lambda: _ranks(table.sort_key(column - len(OWN_COLUMNS))))
        elif self._session.is_open:
            self._arrange()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = ItemRole.DisplayRole) -> Any:
        if role == ItemRole.DisplayRole:
            if orientation == Qt.Orientation.Horizontal:
                return self._headers[section]
            return self._session.dataset.row_name(int(self.rows[section]))[:LONGEST_NAME]
        if role == ItemRole.ToolTipRole and orientation == Qt.Orientation.Horizontal and section >= len(OWN_COLUMNS):
            column = self._session.dataset.columns[section - len(OWN_COLUMNS)]
            return plain_tip(f"{column.name}\n{role_in_words(column)}{': ' if column.reason else ''}{column.reason}")
        return None

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> Any:
        if role not in ANSWERED_ROLES:
            return None
        if role == ItemRole.DisplayRole:
            return self._text(int(self.rows[index.row()]), index.column())[:LONGEST_SHOWN]
        status = self._session.status
        if role == ItemRole.BackgroundRole and status.flag[self.rows[index.row()]] == Flag.SUSPECT:
            return SUSPECT_TINT
        if role == ItemRole.ForegroundRole and not self._passing[self.rows[index.row()]]:
            return OUTDATED_INK
        if role == ItemRole.DecorationRole and index.column() == LABEL:
            code = status.label[self.rows[index.row()]]
            return None if code == UNLABELED else self._icon(code, status.colors[code])
        if role == ItemRole.ToolTipRole:
            return plain_tip(index.data())
        return None

    def _text(self, row: int, column: int) -> str:
        status = self._session.status
        if column >= len(OWN_COLUMNS):
            return self._session.dataset.table.cell(row, column - len(OWN_COLUMNS))
        if column in (LABEL, SUGGESTION):
            code = (status.label if column == LABEL else status.suggestion)[row]
            return "" if code == UNLABELED else status.classes[code]
        if column == CONFIDENCE:
            return confidence_percent(status.confidence[row]) if status.confidence[row] >= 0 else ""
        if column == ROUND:
            return str(status.round[row] or "")
        return whose_label(status, row) if column == SOURCE else FLAG_NAMES.get(Flag(status.flag[row]), "")

    def _start_over(self) -> None:
        self.rows = self.matching = no_rows()
        self._passing = np.zeros(0, dtype=bool)
        self._headers: tuple[str, ...] = ()
        self._filter = Filter()
        self._found: Mask | None = None
        self._cell_key: Floats | None = None
        self._sorted_by, self._descending = -1, False

    def _open(self) -> None:
        for job in self._jobs.values():
            if job.running:
                job.stop()
        self.beginResetModel()
        self._start_over()
        self._headers = (*OWN_COLUMNS, *self._session.dataset.table.names)
        self.rows = np.arange(self._session.dataset.n_rows)
        self._passing = np.ones(len(self.rows), dtype=bool)
        self.endResetModel()

    def _compute(self, attribute: str, work: Any) -> None:
        if attribute in self._jobs and self._jobs[attribute].running:
            self._jobs[attribute].stop()

        def done(value: object) -> None:
            setattr(self, attribute, value)
            self._arrange()

        self._jobs[attribute] = job = Job(self, lambda *_: work()).start()
        job.finished.connect(done)
        job.failed.connect(lambda problem: self._session.tell(problem, warning=True))

    def _follow(self) -> None:
        self._session.soon(self._catch_up)

    def _catch_up(self) -> None:
        self._arrange(move=self._session.seen is self._session.status)

    def _arrange(self, move: bool = True) -> None:
        rows = self._filter.rows(self._session)
        rows = rows if self._found is None else rows[self._found[rows]]
        if (key := self._sort_key()) is not None:
            rows = rows[stable_order(-key[rows] if self._descending else key[rows])]
        self.matching, self._passing = rows, np.zeros(len(self._session.status.label), dtype=bool)
        self._passing[rows] = True
        if move and not np.array_equal(rows, self.rows):
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()
        self.arranged.emit()

    def _sort_key(self) -> Floats | None:
        """Blank cells are NaN, which sorts last in both directions."""
        status, column = self._session.status, self._sorted_by
        if column in (LABEL, SUGGESTION):
            ranks = np.append(np.argsort(np.argsort([name.casefold() for name in status.classes])), np.nan)
            return ranks.astype(np.float32)[status.label if column == LABEL else status.suggestion]
        if column in (SOURCE, FLAG, ROUND):
            values = {SOURCE: status.source, FLAG: status.flag, ROUND: status.round}[column]
            return np.where(values == 0, np.nan, values).astype(np.float32)
        return status.confidence if column == CONFIDENCE else None if column < 0 else self._cell_key


def _ranks(key: Floats) -> Floats:
    """In the same order, as float32, which sorts faster."""
    return np.where(np.isnan(key), np.nan, np.unique(key, return_inverse=True)[1]).astype(np.float32)
