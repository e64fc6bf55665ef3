"""The ranked lists of rows that deserve a look."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QHeaderView, QPushButton, QStackedWidget, QWidget

from ...engine.base.arrays import UNLABELED, no_rows
from ...engine.import_options import Role
from ...engine.labeling.queues import Queue
from ...engine.validation.specimens import with_replicates
from ..session import Session
from ..table.row_view import RowView
from ..widgets.describe import row_summary
from ..widgets.layout import class_icon, column
from ..widgets.qt import make
from ..widgets.theme import ink_of, plain_label, restyle_font

Index = QModelIndex | QPersistentModelIndex

# Each queue's title, its explanation, and what to say when it is empty after a run.
WORDS = {
    Queue.SUSPECT: ("Suspect", "Your labels that look wrong.", "No label of yours is left that looks wrong."),
    Queue.UNSURE: ("Unsure", "Inferred labels under 90% confidence, lowest first.", "No row is under 90% confidence."),
    Queue.NEXT: ("Label next", "The rows whose labels would teach the most.", "Run again for more rows to label."),
    Queue.UNFAMILIAR: (
        "Unfamiliar",
        "Unlike anything labeled: perhaps a new class.",
        "Every row resembles some labeled ones.",
    ),
    Queue.TESTED: ("Disputed", "Their neighbors or replicates disagree.", "No row is disputed."),
    Queue.CHANGED: ("Changed", "Labeled differently than in the run before.", "Nothing differs from an earlier run."),
}

# In pixels. The rest of the line is for the row's class and confidence.
WIDEST_NAME = 130
QUEUE_BUTTON_STYLE = """
QPushButton { border: 1px solid rgba(128, 128, 128, 110); border-radius: 3px; padding: 3px 2px; outline: none }
QPushButton:hover, QPushButton:focus { background: rgba(128, 128, 128, 45) }
QPushButton:checked { background: rgba(50, 130, 215, 70); border-color: rgb(50, 130, 215) }
"""


class _QueueModel(QAbstractTableModel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rows = no_rows()

    def reload(self) -> None:
        self.beginResetModel()
        self.rows = self._session.queues[self._session.queue]
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return 2

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row, status = int(self.rows[index.row()]), self._session.status
        if role == Qt.ItemDataRole.DisplayRole:
            return row_summary(status, row) if index.column() else self._name(row)
        if role == Qt.ItemDataRole.DecorationRole and index.column() and status.label[row] != UNLABELED:
            return class_icon(status.label[row])
        return None

    def _name(self, row: int) -> str:
        """A specimen stands for all its rows."""
        dataset, count = self._session.dataset, len(with_replicates(np.array([row]), self._session.status.specimens))
        if count == 1:
            return dataset.row_name(row)
        names = [dataset.table.cell(row, index) for index in dataset.with_role(Role.SPECIMEN)]
        return f"{count} × {' '.join(names) or dataset.row_name(row)}"


class QueuePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.buttons: dict[Queue, QPushButton] = {}
        group, grid = QButtonGroup(self), make(QGridLayout, spacing=2)
        for place, (queue, (_, explanation, _)) in enumerate(WORDS.items()):
            self.buttons[queue] = button = make(QPushButton, checkable=True, toolTip=explanation, minimumWidth=60)
            restyle_font(button, scale=0.92)
            button.clicked.connect(lambda _=False, queue=queue: self._choose(queue))
            group.addButton(button)
            grid.addWidget(button, *divmod(place, 3))

        self._style_buttons()
        self._model = _QueueModel(session)
        self.view = RowView(session, self._model, lambda: self._model.rows)
        self.view.setAccessibleName("Rows to review")
        self.view.setShowGrid(False)
        # A long name ends in what tells it from the others.
        self.view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.view.verticalHeader().hide()
        header = self.view.horizontalHeader()
        header.hide()
        header.setResizeContentsPrecision(20)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.empty = plain_label(muted=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = make(QStackedWidget, minimumHeight=66)
        self._pages.addWidget(self.view)
        self._pages.addWidget(self.empty)
        self.explanation = plain_label(muted=True, scale=0.92)
        self.setLayout(column(grid, self.explanation, (self._pages, 1), spacing=3))
        session.changed.connect(self._show)
        session.queue_changed.connect(self._show)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._style_buttons()
        super().changeEvent(event)

    def _style_buttons(self) -> None:
        # A styled widget keeps its old palette when the theme changes.
        for button in self.buttons.values():
            button.setStyleSheet(f"{QUEUE_BUTTON_STYLE} QPushButton {{ color: {ink_of(self).text} }}")

    def _choose(self, queue: Queue) -> None:
        self._session.show_queue(queue)
        self.view.setFocus()

    def _show(self) -> None:
        session = self._session
        for queue, button in self.buttons.items():
            count = len(session.queues[queue])
            button.setText(f"{WORDS[queue][0]} {_short(count)}" if count else WORDS[queue][0])
        self.buttons[session.queue].setChecked(True)
        _, explanation, when_empty = WORDS[session.queue]
        self.explanation.setText(explanation)
        self._model.reload()
        self.view.horizontalHeader().resizeSection(0, min(self.view.sizeHintForColumn(0), WIDEST_NAME))
        finished = session.result is not None and session.result.predictions is not None
        self.empty.setText(when_empty if finished else "Rows to review are listed here after a run.")
        self._pages.setCurrentWidget(self.view if len(self._model.rows) else self.empty)


def _short(count: int) -> str:
    return str(count) if count < 1000 else f"{count / 1000:.0f}k"
