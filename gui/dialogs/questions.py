"""Message boxes whose text stays text."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

Button = QMessageBox.StandardButton


def ask(parent: QWidget, question: str, buttons: Button = Button.Ok, default: Button = Button.Ok) -> Button:
    box = QMessageBox(QMessageBox.Icon.Warning, "Fewlabel", question, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(default)
    answer = Button(box.exec())
    box.deleteLater()
    return answer
