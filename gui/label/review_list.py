"""The one list of what to look at next.

Its items keep their places, and are ticked off. It is drawn anew only by something that the user does: a run, an
answer to its last item, or coming back to the step. An update in the background never moves it.
"""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QToolButton, QWidget

from ...engine.base.arrays import UNLABELED, Ints, no_rows, present_codes
from ...engine.labeling.queues import Queue
from ...engine.labeling.status import Flag
from ..session import Session
from ..widgets.cards import heading, note
from ..widgets.layout import column, row
from ..widgets.qt import make
from ..widgets.two_line_list import TwoLineList
from .review import ReviewItem, is_reviewed_in_groups, review_items


class ReviewList(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.items: list[ReviewItem] = []
        self._passed = no_rows()
        self._drawn_from: object = None
        # Each item's labels when it was listed, and now.
        self._before: list[Ints] = []
        self._now: list[Ints] = []
        self.view = TwoLineList("What to look at next")
        self.more_button = make(QToolButton, text="Others", autoRaise=True, accessibleName="Show other suggestions")
        self.more_button.setToolTip("Pass over these, and list the next ones")
        self.empty = note()
        self.empty.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._pages = QStackedWidget()
        for page in (self.view, self.empty):
            self._pages.addWidget(page)
        self.setLayout(column(row((heading("Look at next"), 1), self.more_button), (self._pages, 1), spacing=2))

        self.view.chosen.connect(self._select)
        self.view.clicked.connect(lambda index: self._select(index.row()))
        self.more_button.clicked.connect(self._draw_others)
        session.closing.connect(self._clear)
        session.opened.connect(self._clear)
        session.review_started.connect(lambda: session.soon(self._begin))
        session.changed.connect(lambda: session.soon(self._follow))
        session.selected.connect(self._mark_selected)

    def start(self, queue: Queue | None = None) -> bool:
        """List anew and select the first item, of `queue` if one is given. False if there is none."""
        self._passed = no_rows()
        self._draw()
        place = next((place for place, item in enumerate(self.items) if queue in (None, item.queue)), None)
        if place is not None:
            self._select(place)
        return place is not None

    def resume(self) -> None:
        """Select the first single row that has no answer."""
        if not is_reviewed_in_groups(self._session):
            self._move_on(-1)

    def _begin(self) -> None:
        """A region or cluster waits to be chosen: selected, it would tint the view, and one key would label it all."""
        self._passed = no_rows()
        self._draw()
        if self.items and not is_reviewed_in_groups(self._session):
            self._select(0)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous() and self._session.is_open and self._drawn_from is not self._session.result:
            self._session.soon(self._draw)

    def _clear(self) -> None:
        self.items, self._before, self._passed = [], [], no_rows()
        with QSignalBlocker(self.view):
            self.view.clear()

    def _draw(self) -> None:
        session, passed = self._session, self._passed
        self._clear()
        self.items, self._passed, self._drawn_from = review_items(session, passed), passed, session.result
        self._before = self._answers()
        self._show()
        self._mark_selected()

    def _draw_others(self) -> None:
        self._passed = np.concatenate([self._passed, *(item.rows for item in self.items)])
        self._draw()
        if self.items:
            self._select(0)
        elif not self.start():
            self._session.select(no_rows())

    def _follow(self) -> None:
        if self.items:
            self._show()
        elif self._session.is_open and not self._session.live:
            self._draw()

    def _answers(self) -> list[Ints]:
        labeling = self._session.labeling
        codes = labeling.codes
        return [np.stack([codes[item.rows], labeling.confirmed[item.rows]]) for item in self.items]

    def _is_answered(self, place: int) -> bool:
        return not np.array_equal(self._now[place], self._before[place])

    def _is_open(self, place: int) -> bool:
        """Later labels may have cleared a suspect."""
        item = self.items[place]
        cleared = item.queue is Queue.SUSPECT and not (self._session.status.flag[item.rows] == Flag.SUSPECT).any()
        return not (cleared or self._is_answered(place))

    def _show(self) -> None:
        session, self._now = self._session, self._answers()
        for place, item in enumerate(self.items):
            if self._is_answered(place):
                self.view.show_entry(place, item.title, self._answer_in_words(self._now[place][0]), "✓", "good")
            elif self._is_open(place):
                self.view.show_entry(
                    place, item.title, item.why, *(("!", "warning") if item.urgent else ("○", "muted"))
                )
            else:
                self.view.show_entry(place, item.title, "No longer looks wrong", "✓")
        self.empty.setText("Nothing needs a look." if session.up_to_date else "A run finds what needs a look.")
        self._pages.setCurrentWidget(self.view if self.items else self.empty)
        self.more_button.setEnabled(bool(self.items))

    def _answer_in_words(self, codes: Ints) -> str:
        """A gate or a stroke may cover only a part of an item."""
        given = present_codes(codes)
        if not len(given):
            return "Label cleared"
        what = self._session.labeling.names[given[0]] if len(given) == 1 else f"{len(given)} classes"
        return f"{'Partly yours' if (codes == UNLABELED).any() else 'Yours'}: {what}"

    def _select(self, place: int) -> None:
        if place >= 0:
            item = self.items[place]
            asked = item.queue is not Queue.SUSPECT and self._session.result is not None
            self._session.select(item.rows, lambda: self._move_on(place), asked=asked)

    def _move_on(self, place: int) -> None:
        later = [other for other in range(place + 1, len(self.items)) if self._is_open(other)]
        if later:
            self._select(later[0])
        else:
            self._draw_others()

    def _mark_selected(self) -> None:
        selection = self._session.selection
        place = next((place for place, item in enumerate(self.items) if np.array_equal(item.rows, selection)), -1)
        with QSignalBlocker(self.view):
            self.view.setCurrentRow(place)
