"""Every row with its label, with a search box and filters."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QLineEdit, QToolButton, QWidget

from ...engine.base.arrays import UNLABELED, Mask
from ...engine.labeling.queues import SURE, Queue
from ...engine.labeling.status import Flag, LabelSource, RowStatus
from ..session import Session
from ..widgets.cards import OneLine
from ..widgets.describe import QUEUE_NAMES
from ..widgets.layout import column, flat, narrow_combo, row
from ..widgets.qt import make
from .model import CONFIDENCE, FLAG, LABEL, OWN_COLUMNS, ROUND, SOURCE, SUGGESTION, Filter, TableModel
from .row_view import RowView

# In groups, with a line between them.
AMONG: tuple[dict[str, Queue | Callable[[RowStatus], Mask] | None], ...] = (
    {"All": None},
    {name: queue for queue, name in QUEUE_NAMES.items()},
    {
        "Yours": lambda status: status.own,
        "Yours, from the file": lambda status: status.source == LabelSource.GIVEN,
        "Yours, set here": lambda status: status.source == LabelSource.EDITED,
        "Yours, accepted": lambda status: status.accepted,
        "Fewlabel's": lambda status: status.inferred,
        "Fewlabel's, added in a round": lambda status: status.source == LabelSource.AUGMENTED,
    },
    {
        "Under 50% sure": lambda status: status.confidence < 0.5,
        "Under 70% sure": lambda status: status.confidence < 0.7,
        f"{SURE:.0%} sure or more": lambda status: status.confidence >= SURE,
        "With a note": lambda status: status.flag != Flag.NONE,
        "Without a note": lambda status: status.flag == Flag.NONE,
    },
)
CHOICES = {title: among for group in AMONG for title, among in group.items()}
# In average characters. Measuring the cells themselves would be slow on wide tables.
OWN_WIDTHS = {SOURCE: 11, CONFIDENCE: 12, FLAG: 19, ROUND: 8}
LONGEST_CLASS, ICON_ROOM = 260, 34


class ResultsTable(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._classes: list[tuple[str, int | None]] = []
        self.model = TableModel(session)
        self.view = RowView(session, self.model, lambda: self.model.rows)
        self.view.setAccessibleName("Table of labels")
        self.view.enable_sorting()
        flat(self.view)

        self.search = make(QLineEdit, placeholderText="Find a name or text", clearButtonEnabled=True)
        self.search.setAccessibleName("Find")
        self.search.textChanged.connect(lambda text: self.model.find(text.strip()))
        self.search.returnPressed.connect(self._select_found)
        self.class_filter, self.among = narrow_combo("Filter by class"), narrow_combo("Which to show")
        for group in AMONG:
            if self.among.count():
                self.among.insertSeparator(self.among.count())
            self.among.addItems(list(group))
        self.among.setMaxVisibleItems(self.among.count())
        for box in (self.class_filter, self.among):
            box.activated.connect(self._apply_filter)
        self.count = OneLine(muted=True)
        self.refresh_button = make(QToolButton, text="Refresh", autoRaise=True, visible=False)
        self.refresh_button.setToolTip("Filter and sort by the latest labels. Dimmed lines no longer match.")
        self.refresh_button.clicked.connect(self._apply_filter)
        status = row((self.count, 1), self.refresh_button)
        filters = row((self.among, 6), (self.class_filter, 5), (self.search, 5), (status, 5), spacing=6)
        self.setLayout(column(filters, (self.view, 1), margin=4))
        session.opened.connect(self._start_over)
        session.changed.connect(self._list_classes)
        session.changed.connect(self._hide_empty_columns)
        self.model.arranged.connect(self._show_count)

    @property
    def is_filtered(self) -> bool:
        return len(self.model.matching) < len(self._session.status.label)

    def show_queue(self, queue: Queue) -> None:
        self.search.clear()
        self.class_filter.setCurrentIndex(0)
        self.among.setCurrentText(next(title for title, among in CHOICES.items() if among is queue))
        self._apply_filter()
        self.view.choose(self.model.rows[:1])

    def _apply_filter(self) -> None:
        among = CHOICES[self.among.currentText()]
        self.view.moves_on = isinstance(among, Queue)
        self.model.set_filter(Filter(self.class_filter.currentData(), among))

    def _select_found(self) -> None:
        self._session.select(self.model.rows)
        self.view.setFocus()

    def _start_over(self) -> None:
        self.search.clear()
        self.view.moves_on = False
        for box in (self.class_filter, self.among):
            box.setCurrentIndex(0)
        self._session.soon(self._arrange_columns)

    def _arrange_columns(self) -> None:
        self.view.arrange_columns(len(OWN_COLUMNS), last=[ROUND])
        for place, width in OWN_WIDTHS.items():
            self.view.setColumnWidth(place, width * self.fontMetrics().horizontalAdvance("n"))

    def _hide_empty_columns(self) -> None:
        status = self._session.status
        if self._session.seen is status:
            for place, filled in (
                (SOURCE, status.inferred),
                (CONFIDENCE, status.confidence >= 0),
                (FLAG, status.flag),
                (SUGGESTION, status.suggestion != UNLABELED),
                (ROUND, status.round),
            ):
                self.view.setColumnHidden(place, not filled.any())

    def _list_classes(self) -> None:
        labeling = self._session.labeling
        named = [(labeling.names[code], code) for code in labeling.listed]
        classes = [("Any class", None), *named, ("No label", UNLABELED)]
        if classes != self._classes:
            self._classes, chosen = classes, self.class_filter.currentData()
            self.class_filter.clear()
            for name, code in classes:
                self.class_filter.addItem(name, code)
            self.class_filter.setCurrentIndex(max(0, self.class_filter.findData(chosen)))
            self._apply_filter()
            widest = max(self.fontMetrics().horizontalAdvance(name) for name, _ in classes)
            for place in (LABEL, SUGGESTION):
                self.view.setColumnWidth(place, min(LONGEST_CLASS, widest + ICON_ROOM))

    def _show_count(self) -> None:
        model = self.model
        self.count.setText(f"{len(model.matching):,} found" if self.is_filtered else "")
        self.refresh_button.setVisible(not np.array_equal(model.rows, model.matching))
