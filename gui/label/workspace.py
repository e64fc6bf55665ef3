"""The open table: plots and tables in the middle, the verdict and the review on the right."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QTabWidget, QWidget

from ..background.activity import Activity
from ..commands.actions import Actions
from ..panels.confusion import ConfusionPanel
from ..panels.edit_log import EditLog
from ..panels.history import HistoryPanel
from ..panels.label_bar import LabelBar
from ..panels.queues import QueuePanel
from ..panels.row import RowPanel
from ..panels.verdict import VerdictPanel
from ..plots.accuracy import AccuracyPlot
from ..plots.counts import CountsPlot
from ..plots.map import MapPlot
from ..plots.weights import WeightsPlot
from ..session import Session
from ..table.results_table import ResultsTable
from ..widgets.layout import column, divider, holding, scrolling, split
from .large_view import LargeView

ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
NARROW_CURVES = 240


class Workspace(QWidget):
    def __init__(self, session: Session, activity: Activity, actions: Actions) -> None:
        super().__init__()
        self._session, self._actions = session, actions
        self.map, self.accuracy = MapPlot(session), AccuracyPlot(session)
        self.counts, self.weights = CountsPlot(session), WeightsPlot(session)
        self.figures = (self.map, self.accuracy, self.counts, self.weights)
        self.table, self.confusion = ResultsTable(session), ConfusionPanel(session)
        self.history, self.edit_log = HistoryPanel(session, activity), EditLog(session)
        self.tabs = QTabWidget(documentMode=True)
        for title, page in (
            ("Table", self.table),
            ("Accuracy by class", self.confusion),
            ("Model weights", self.weights),
            ("Runs", self.history),
            ("Edits", self.edit_log),
        ):
            self.tabs.addTab(page, title)
        self.large = LargeView(session, activity, self.map)
        self.curves = split("curves", DOWN, {self.accuracy: 255, self.counts: 185})
        self._plots = plots = split("plots", ACROSS, {self.large: 410, self.curves: 330})
        middle = split("middle", DOWN, {plots: 450, self.tabs: 220})

        self.verdict = VerdictPanel(session, actions.export, actions.spot_check, actions.run, actions.import_options)
        self.queues, self.row = QueuePanel(session), RowPanel(session)
        self.label_bar = LabelBar(session, actions.accept, actions.confirm, actions.clear)
        reviewing = holding(column((self.queues, 1), self.label_bar))
        review = split("review", DOWN, {reviewing: 260, scrolling(self.row): 260})
        right = holding(column(self.verdict, divider(), (review, 1)))
        right.setMinimumWidth(300)
        whole = split("workspace", ACROSS, {middle: 740, right: 320})
        whole.setStretchFactor(0, 1)
        self.setLayout(column(whole))

        self._row_views = (self.map.view, self.table.view, self.queues.view, self.confusion.view)
        self._last_view: QWidget = self.queues.view
        self._take_labeling_keys(self._row_views)
        self.large.enlarge.toggled.connect(self._enlarge)
        self.large.views_changed.connect(self._adopt_views)
        self.label_bar.typed.connect(lambda: self._last_view.setFocus())
        session.queue_changed.connect(self._focus_queue)

    def start_search(self) -> None:
        self.large.enlarge.setChecked(False)
        self.tabs.setCurrentWidget(self.table)
        self.table.search.setFocus()
        self.table.search.selectAll()

    def hide_fitting(self) -> None:
        """For a new batch, on which nothing is fitted: the curves, weights and runs are in its project's window."""
        self.curves.hide()
        for page in (self.weights, self.history):
            self.tabs.setTabVisible(self.tabs.indexOf(page), False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A letter typed where rows are shown starts a class name."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and isinstance(watched, QWidget):
            plain = not event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
            if plain and event.text().strip() and event.text().isprintable() and self.label_bar.box.isEnabled():
                self._last_view = watched
                self.label_bar.box.setFocus()
                QApplication.sendEvent(self.label_bar.box, event)
                return True
        return False

    def _enlarge(self, on: bool) -> None:
        """The live plots stay in view, only narrower."""
        self.tabs.setHidden(on)
        if on:
            self._usual_sizes = self._plots.sizes()
        self._plots.setSizes([sum(self._usual_sizes) - NARROW_CURVES, NARROW_CURVES] if on else self._usual_sizes)

    def _take_labeling_keys(self, views: Sequence[QWidget]) -> None:
        self._actions.give_labeling_keys(views)
        for view in views:
            view.installEventFilter(self)

    def _adopt_views(self) -> None:
        self._last_view = self.queues.view
        self._take_labeling_keys([view.key_target for view in self.large.views])

    def _focus_queue(self) -> None:
        # Not while the user is at work in another list, or typing a setting.
        focus = QApplication.focusWidget()
        lists = (*self._row_views, *(view.key_target for view in self.large.views))
        if focus not in lists and not isinstance(focus, QLineEdit | QAbstractSpinBox):
            self._last_view = self.queues.view
            self.queues.view.setFocus()
