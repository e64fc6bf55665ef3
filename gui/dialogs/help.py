"""The manual, read from the pages that ship with the app."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextCursor, QTextDocument, QTextLength
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from ..qt import make
from ..widgets import row

# `docs/` lies beside `gui/`, in a clone and when installed.
DOCS = Path(__file__).parents[2] / "docs"
PAGES = {
    "guide.md": "User guide",
    "tables.md": "Tables",
    "compare.md": "Comparing methods",
    "methods.md": "Methods",
    "auto.md": "Auto",
    "quality.md": "Accuracy",
    "papers.md": "The papers, repeated",
    "speed.md": "Speed and limits",
    "project-format.md": "Project files",
}


class HelpDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Fewlabel help")
        self.contents = make(QListWidget, accessibleName="Pages", maximumWidth=160)
        self.contents.addItems(list(PAGES.values()))
        self.page = make(QTextBrowser, accessibleName="Page", openLinks=False)
        self.page.anchorClicked.connect(self._follow)
        self.contents.currentRowChanged.connect(lambda place: self._show(DOCS / list(PAGES)[place]))
        self.contents.setCurrentRow(0)
        self.setLayout(row(self.contents, (self.page, 1), margin=8))
        self.resize(980, 640)

    def _follow(self, link: QUrl) -> None:
        if link.isRelative() and link.path().endswith(".md") and (DOCS / link.path()).is_file():
            self._show(DOCS / link.path())

    def _show(self, path: Path) -> None:
        self.page.setSource(QUrl.fromLocalFile(path))
        _fit_pictures(self.page.document())


def _fit_pictures(document: QTextDocument) -> None:
    cursor = QTextCursor(document)
    while not (cursor := document.find("\N{OBJECT REPLACEMENT CHARACTER}", cursor)).isNull():
        picture = cursor.charFormat().toImageFormat()
        picture.setMaximumWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
        cursor.setCharFormat(picture)
