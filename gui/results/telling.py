"""The tab for what tells the classes apart: the ranked columns, and the chosen one by class."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from ...engine.base.problems import Cancel
from ..session import Session
from ..widgets.layout import class_icon, column, holding, narrow_combo, split
from ..widgets.theme import plain_label
from .figures.telling import AxisFigure, BoxFigure
from .listing_view import ListingView
from .section import Section, Work

if TYPE_CHECKING:
    from ...engine.answers.columns.telling import Telling


class TellingSection(Section):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._telling: Telling | None = None
        self.which = narrow_combo("Classes to tell apart")
        self.which.setMinimumWidth(240)
        self.which.activated.connect(self._show_ranking)
        self.table = ListingView(session, self.which, "columns")
        self.table.view.selectionModel().currentRowChanged.connect(self._show_column)
        self.finding, self.caption = plain_label(bold=True), plain_label(muted=True, scale=0.92)
        self.boxes, self.along = BoxFigure(), AxisFigure()
        self.inferred = QCheckBox("With &inferred rows")
        self.inferred.setToolTip("Their classes were made from these columns, so a gap between them proves nothing.")
        self.inferred.toggled.connect(self._show_column)
        self.boxes.header.insertWidget(2, self.inferred)
        figures = holding(column((self.along, 1), (self.boxes, 1), spacing=8))
        side = holding(column(self.finding, (self.table, 1), self.caption, spacing=6))
        self.set_content(column(split("telling", Qt.Orientation.Horizontal, {figures: 740, side: 600}), margin=8))

    def question(self) -> object:
        return super().question(), self.session.source.prepared.recipe

    def work(self) -> Work:
        project, prepared = self.session.project, self.session.source.prepared

        def rank(cancel: Cancel) -> "Telling":
            from ...engine.answers.columns.telling import telling_columns

            return telling_columns(project, prepared, cancel)

        return rank

    def fill(self, found: "Telling") -> None:
        self._telling, chosen = found, self.which.currentText()
        self.which.clear()
        self.which.addItem("All classes")
        for code, name in zip(found.codes, found.classes, strict=True):
            self.which.addItem(class_icon(code), f"{name} against the rest")
        self.which.setCurrentIndex(max(0, self.which.findText(chosen)))
        self.inferred.setVisible(bool(len(found.inferred.classes)))
        self.along.setVisible(found.axis is not None)
        self.caption.setText(found.caption)
        self._show_ranking()

    def _show_ranking(self) -> None:
        if telling := self._telling:
            self.finding.setText(telling.finding(self.which.currentIndex()))
            self.table.show_listing(telling.listing(self.which.currentIndex()))
            self.table.view.selectRow(0)

    def _show_column(self) -> None:
        if telling := self._telling:
            line = self.which.currentIndex()
            chosen = int(telling.rankings[line].columns[max(0, self.table.view.currentIndex().row())])
            self.boxes.show_column(telling, chosen, self.inferred.isChecked() and bool(len(telling.inferred.classes)))
            self.along.show_line(telling, line, chosen)
