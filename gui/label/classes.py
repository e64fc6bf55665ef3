"""The classes, each with its color, its key and the number of the user's labels. Clicking one gives it."""

import numpy as np
from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QIcon, QKeyEvent, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QTableWidget, QTableWidgetItem, QToolButton, QWidget

from ...engine.base.classes import NONE_RGB
from ..editing import offered_classes
from ..session import Session
from ..widgets.cards import heading, note
from ..widgets.layout import column, flat, row
from ..widgets.qt import make
from ..widgets.theme import class_color, plain_tip

KEY_SIDE = 18
NAME, COUNT = range(2)


class ClassList(QWidget):
    chosen = Signal(str)  # a class's name

    def __init__(self, session: Session, menu: QMenu) -> None:
        super().__init__()
        self._session, self._menu = session, menu
        self.view = view = _ClassTable()
        self.menu_button = make(QToolButton, text="Edit", autoRaise=True, accessibleName="Edit the classes")
        self.menu_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.menu_button.setMenu(menu)
        self.hint = note()
        self.setLayout(column(row((heading("Classes"), 1), self.menu_button), self.hint, view, spacing=2))
        view.cellClicked.connect(self._choose)
        view.entered_on.connect(self._choose)
        view.customContextMenuRequested.connect(self._show_menu)
        session.changed.connect(lambda: session.soon(self._show))

    def current_class(self) -> int:
        """The class last pointed at in the list, or else the first."""
        code = offered_classes(self._session.labeling)[max(0, self.view.currentRow())][0]
        return self._session.labeling.listed[0] if code is None else code

    def _choose(self, place: int) -> None:
        self.chosen.emit(offered_classes(self._session.labeling)[place][1])

    def _show(self) -> None:
        labeling, status, view = self._session.labeling, self._session.status, self.view
        own = self._session.label_counts
        inferred = np.bincount((status.label + 1) * status.inferred, minlength=len(own) + 1)[1:]
        classes = offered_classes(labeling)
        view.setRowCount(len(classes))
        for place, (code, name, key) in enumerate(classes):
            yours, others = (0, 0) if code is None else (own[code], inferred[code])
            color = QColor(*NONE_RGB) if code is None else class_color(code)
            title = QTableWidgetItem(_key_icon(color, key, self.font()), name)
            count = QTableWidgetItem(f"{yours:,}")
            count.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            tip = f"{name}\n{yours:,} labeled by you, {others:,} by Fewlabel" + f"\nKey: {key}" * bool(key)
            for side, item in ((NAME, title), (COUNT, count)):
                item.setToolTip(plain_tip(tip))
                view.setItem(place, side, item)
        self.hint.setText("Click one, or press its number." if labeling.listed else "None yet. Type a name to add one.")
        view.fit()

    def _show_menu(self, position: QPoint) -> None:
        self._menu.popup(self.view.viewport().mapToGlobal(position))


class _ClassTable(QTableWidget):
    """As tall as its lines, on which long names wrap. It scrolls only where the window has no room for them."""

    entered_on = Signal(int)

    def __init__(self) -> None:
        super().__init__(0, 2)
        self.setAccessibleName("Classes, with the number of your labels")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setIconSize(QSize(KEY_SIDE, KEY_SIDE))
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.hide()
            header.setMinimumSectionSize(KEY_SIDE + 4)
        self.horizontalHeader().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        flat(self)

    def fit(self) -> None:
        self.resizeColumnToContents(COUNT)
        self.resizeRowsToContents()
        self.setMaximumHeight(self.sizeHint().height())
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(1, self.verticalHeader().length() + 2)

    def minimumSizeHint(self) -> QSize:
        return QSize(1, KEY_SIDE)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.currentRow() >= 0:
            self.entered_on.emit(self.currentRow())
        else:
            super().keyPressEvent(event)


def _key_icon(color: QColor, key: str, font: QFont) -> QIcon:
    picture = QPixmap(2 * KEY_SIDE, 2 * KEY_SIDE)
    picture.fill(Qt.GlobalColor.transparent)
    font.setPixelSize(KEY_SIDE + 5)
    font.setBold(True)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(color)
        painter.drawRoundedRect(picture.rect(), 8, 8)
        brightness = 0.3 * color.redF() + 0.59 * color.greenF() + 0.11 * color.blueF()
        painter.setPen(QColor("black" if brightness > 0.55 else "white"))
        painter.setFont(font)
        painter.drawText(picture.rect(), Qt.AlignmentFlag.AlignCenter, key)
    return QIcon(picture)
