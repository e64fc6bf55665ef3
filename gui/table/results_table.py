"""The results table with its search box and filters."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from ...engine.base.arrays import UNLABELED
from ...engine.labeling.queues import SURE
from ...engine.labeling.status import Flag, LabelSource
from ..session import Session
from ..widgets.layout import column, narrow_combo, row
from ..widgets.qt import make
from ..widgets.theme import plain_label
from .model import CONFIDENCE, FLAG, OWN_COLUMNS, ROUND, SUGGESTION, Filter, TableModel
from .row_view import RowView

SOURCES = {"Any source": None} | {source.word.capitalize(): source for source in LabelSource if source}
FLAGS: dict[str, tuple[Flag, ...] | None] = {
    "Any flag or none": None,
    "Flagged": tuple(flag for flag in Flag if flag),
    **{flag.word.capitalize(): (flag,) for flag in Flag if flag},
    "Not flagged": (Flag.NONE,),
}
CONFIDENCES = {
    "Any confidence": None,
    "Under 50%": (0, 0.5),
    "Under 70%": (0, 0.7),
    f"Under {SURE:.0%}": (0, SURE),
    f"{SURE:.0%} or more": (SURE, 2),
}
# In average characters. Measuring the cells themselves would be slow on wide tables.
OWN_WIDTHS = (15, 12, 12, 11, 13, 8)
MOST_FITTED_COLUMNS = 100


class ResultsTable(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._classes: list[tuple[str, int | None]] = []
        self.model = TableModel(session)
        self.view = RowView(session, self.model, lambda: self.model.rows)
        self.view.setAccessibleName("Results table")
        self.view.horizontalHeader().setSortIndicatorClearable(True)
        self.view.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.view.setSortingEnabled(True)

        self.search = make(
            QLineEdit, placeholderText="Find an ID or text", clearButtonEnabled=True, accessibleName="Find"
        )
        self.search.textChanged.connect(lambda text: self.model.find(text.strip()))
        self.search.returnPressed.connect(self._select_found)
        self.class_filter = self._filter_box("Filter by class", {})
        self.source_filter = self._filter_box("Filter by source", SOURCES)
        self.flag_filter = self._filter_box("Filter by flag", FLAGS)
        self.confidence_filter = self._filter_box("Filter by confidence", CONFIDENCES)
        self._filters = (self.class_filter, self.source_filter, self.flag_filter, self.confidence_filter)
        self.count = plain_label(muted=True)
        self.count.setWordWrap(False)
        filters = row((self.search, 6), *((box, 5) for box in self._filters), self.count)
        self.setLayout(column(filters, (self.view, 1), spacing=3, margin=3))
        session.opened.connect(self._start_over)
        session.changed.connect(self._list_classes)
        session.changed.connect(self._hide_empty_columns)
        self.model.modelReset.connect(self._show_count)

    @property
    def is_filtered(self) -> bool:
        return len(self.model.rows) < len(self._session.status.label)

    def _filter_box(self, name: str, choices: Mapping[str, object]) -> QComboBox:
        box = narrow_combo(name)
        box.addItems(list(choices))
        box.activated.connect(self._apply_filter)
        return box

    def _apply_filter(self) -> None:
        self.model.set_filter(
            Filter(
                self.class_filter.currentData(),
                SOURCES[self.source_filter.currentText()],
                FLAGS[self.flag_filter.currentText()],
                CONFIDENCES[self.confidence_filter.currentText()],
            )
        )

    def _select_found(self) -> None:
        self._session.select(self.model.rows)
        self.view.setFocus()

    def _start_over(self) -> None:
        self.search.clear()
        for box in self._filters:
            box.setCurrentIndex(0)
        header, metrics = self.view.horizontalHeader(), self.fontMetrics()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        for place, width in enumerate(OWN_WIDTHS):
            header.resizeSection(place, width * metrics.horizontalAdvance("n"))
        for place, name in enumerate(self._session.dataset.table.names[:MOST_FITTED_COLUMNS], len(OWN_COLUMNS)):
            header.resizeSection(place, min(220, max(80, metrics.horizontalAdvance(name) + 26)))

    def _hide_empty_columns(self) -> None:
        """Before a run, the room goes to the user's own columns."""
        for place in (CONFIDENCE, FLAG, SUGGESTION, ROUND):
            self.view.setColumnHidden(place, self._session.result is None)

    def _list_classes(self) -> None:
        labeling = self._session.labeling
        classes = [
            ("Any class", None),
            *((labeling.names[code], code) for code in labeling.listed),
            ("No label", UNLABELED),
        ]
        if classes != self._classes:
            self._classes, chosen = classes, self.class_filter.currentData()
            self.class_filter.clear()
            for name, code in classes:
                self.class_filter.addItem(name, code)
            self.class_filter.setCurrentIndex(max(0, self.class_filter.findData(chosen)))
            self._apply_filter()

    def _show_count(self) -> None:
        self.count.setText(f"{len(self.model.rows):,} shown" if self.is_filtered else "")
