"""Buttons for the labeling keys, and a box in which to type a class."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QWidget

from ...engine.base.arrays import present_codes
from .. import editing
from ..session import Session
from ..widgets.cards import note
from ..widgets.class_box import ClassBox
from ..widgets.layout import action_button, column, row


class LabelBar(QWidget):
    typed = Signal()

    def __init__(self, session: Session, accept: QAction, confirm: QAction, clear: QAction) -> None:
        super().__init__()
        self._session = session
        self.accept_button = action_button(accept, "Accept")
        self.accept_button.setMinimumWidth(1)
        self.confirm_button = action_button(confirm, "Keep mine")
        keeps_room = self.confirm_button.sizePolicy()
        keeps_room.setRetainSizeWhenHidden(True)
        self.confirm_button.setSizePolicy(keeps_room)
        self.confirm_button.hide()
        confirm.enabledChanged.connect(self.confirm_button.setVisible)
        self.clear_button = action_button(clear, "Clear")
        self.box = ClassBox(session, "Pick or type a class")
        self.box.chosen.connect(self._label)
        keys = note("Enter accepts. Space keeps your label.")
        buttons = row((self.clear_button, 1), (self.confirm_button, 1))
        self.setLayout(column(self.box, self.accept_button, buttons, keys))
        session.selected.connect(self._show)
        session.changed.connect(self._show)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show()

    def _label(self, name: str) -> None:
        editing.label_by_name(self._session, name)
        self.typed.emit()

    def _show(self) -> None:
        # At once, or the first letters of a class could be lost.
        self.box.setEnabled(bool(len(self._session.selection)))
        self._session.soon(self._name_suggestion)

    def _name_suggestion(self) -> None:
        status, rows = self._session.seen, self._session.selection
        codes = present_codes(editing.suggestions(status, rows))
        what = f" “{status.classes[codes[0]]}”" if len(codes) == 1 else " suggestions" if len(codes) else ""
        text = self.fontMetrics().elidedText(f"Accept{what}", Qt.TextElideMode.ElideRight, self.width() - 24)
        self.accept_button.setText(text.replace("&", "&&"))
