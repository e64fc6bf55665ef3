"""Choose and compute the map's two axes."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from ...engine.base.arrays import Floats
from ..background.jobs import Job
from ..session import Session
from ..widgets.layout import narrow_combo
from ..widgets.qt import make

OVERVIEW, CLUSTERS, COLUMNS = "Overview", "Clusters", "Two columns"
AXIS_NAMES = {OVERVIEW: ("Principal component 1", "Principal component 2"), CLUSTERS: ("t-SNE 1", "t-SNE 2")}
# t-SNE takes about a minute at this size.
MOST_CLUSTER_ROWS = 10_000


class MapAxes(QWidget):
    """The widget itself holds the two column boxes; `kind` goes in the figure's header."""

    waiting = Signal(str)
    ready = Signal(object, str, str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._job: Job | None = None
        self.kind = make(QComboBox, accessibleName="Kind of map")
        self.kind.setToolTip("Overview keeps large distances. Clusters (t-SNE) keeps similar rows together.")
        self.across, self.up = narrow_combo("Column across"), narrow_combo("Column up")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for box in (self.across, self.up):
            layout.addWidget(box, 1)
        for box in (self.kind, self.across, self.up):
            box.activated.connect(self._compute)
        session.opened.connect(self._reset)
        session.geometry_changed.connect(self._compute)

    def _reset(self) -> None:
        dataset = self._session.dataset
        self.kind.clear()
        self.kind.addItems([OVERVIEW, *([CLUSTERS] if len(dataset.X) <= MOST_CLUSTER_ROWS else []), COLUMNS])
        for place, box in enumerate((self.across, self.up)):
            box.clear()
            box.addItems(list(dataset.feature_names))
            box.setCurrentIndex(min(place, box.count() - 1))
        self._compute()

    def _compute(self) -> None:
        if self._job and self._job.running:
            self._job.stop()
        kind, geometry = self.kind.currentText(), self._session.geometry
        self.setVisible(kind == COLUMNS)
        if kind == COLUMNS:
            points = self._session.dataset.X[:, [self.across.currentIndex(), self.up.currentIndex()]]
            self.ready.emit(points, self.across.currentText(), self.up.currentText())
            return

        def work(*_: object) -> Floats:
            from ...engine.geometry import projection

            return projection.clusters(geometry) if kind == CLUSTERS else projection.overview(geometry)

        self.waiting.emit("Finding clusters. This can take a minute." if kind == CLUSTERS else "Drawing the map")
        self._job = Job(self, work).start()
        self._job.finished.connect(lambda points: self.ready.emit(points, *AXIS_NAMES[kind]))
        self._job.failed.connect(self.waiting)
