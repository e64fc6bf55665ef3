"""A short list of things to check."""

from collections.abc import Container
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QMouseEvent, QPalette
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from ..widgets.theme import plain_label, plain_tip

KEY = Qt.ItemDataRole.UserRole


class CheckList(QListWidget):
    """Each line has a text `key`. A click anywhere on a line toggles it. Place `heading` above the list."""

    def __init__(self, name: str, rows: int) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self._rows = rows
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # The style outlines a box in a darker window color, which would vanish on a dark list.
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.Window, QColor("#C4C9D0"))
        self.setPalette(palette)
        self.heading = plain_label(name, bold=True)
        self.itemChanged.connect(self._count)

    def add(self, text: str, key: str, tip: str, checked: bool = False, first: bool = False) -> None:
        item = QListWidgetItem(text)
        item.setData(KEY, key)
        item.setToolTip(plain_tip(tip))
        item.setCheckState(_state(checked))
        self.insertItem(0 if first else self.count(), item)
        self.setFixedHeight(self._rows * self.sizeHintForRow(0) + 2 * self.frameWidth())
        self.scrollToItem(item if checked else self.item(0))
        self.itemChanged.emit(item)

    def remove(self, key: str) -> None:
        for item in self._items():
            if item.data(KEY) == key:
                self.takeItem(self.row(item))
        self._count()

    def checked(self) -> list[Any]:
        return [item.data(KEY) for item in self._items() if item.checkState() == Qt.CheckState.Checked]

    def set_checked(self, keys: Container[str]) -> None:
        for item in self._items():
            item.setCheckState(_state(item.data(KEY) in keys))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        item = self.itemAt(event.position().toPoint())
        if item and item is self.currentItem() and event.button() == Qt.MouseButton.LeftButton:
            item.setCheckState(_state(item.checkState() != Qt.CheckState.Checked))

    def _count(self) -> None:
        self.heading.setText(f"{self.accessibleName()} ({len(self.checked())} of {self.count()})")

    def _items(self) -> list[QListWidgetItem]:
        return [self.item(row) for row in range(self.count())]


def _state(checked: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if checked else Qt.CheckState.Unchecked
