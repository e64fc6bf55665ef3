"""The user's own cells, measurements first, each column headed by what it is used for."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ..session import Session
from ..table.model import OWN_COLUMNS, TableModel
from ..table.row_view import RowView
from ..widgets.describe import role_in_words
from ..widgets.layout import column, flat


class _CellModel(TableModel):
    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        title, place = super().headerData(section, orientation, role), section - len(OWN_COLUMNS)
        if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal and place >= 0:
            return f"{title}\n{role_in_words(self._session.dataset.columns[place])}"
        return title

    def _follow(self) -> None:
        """No label or run changes the cells."""


class CellTable(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.model = _CellModel(session)
        self.view = RowView(session, self.model, lambda: self.model.rows)
        self.view.setAccessibleName("Measurements")
        self.view.enable_sorting()
        flat(self.view)
        self.setLayout(column(self.view, margin=3))
        session.opened.connect(lambda: session.soon(self._arrange))

    def _arrange(self) -> None:
        header, labels = self.view.horizontalHeader(), self._session.dataset.label_column
        self.view.arrange_columns(len(OWN_COLUMNS))
        for place in range(len(OWN_COLUMNS)):
            header.hideSection(place)
        if labels is not None:
            header.moveSection(header.visualIndex(len(OWN_COLUMNS) + labels), 0)
