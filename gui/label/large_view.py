"""The map or, where the data is of a kind that has one, a view of its own beside it."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from ..background.activity import Activity
from ..background.jobs import Job
from ..session import Session
from ..views import VIEWS
from ..views.contract import DataView
from ..widgets.qt import make
from ..widgets.toggles import ToggleButton


class LargeView(QTabWidget):
    views_changed = Signal()

    def __init__(self, session: Session, activity: Activity, row_map: QWidget) -> None:
        super().__init__(documentMode=True, tabBarAutoHide=True)
        self._session, self._activity = session, activity
        self.views: list[DataView] = []
        self.addTab(row_map, "Map")
        self.enlarge = make(ToggleButton, text="Enlarge", checkable=True, autoRaise=True)
        self.enlarge.setToolTip("Give this view the room of the table below it")
        self.setCornerWidget(self.enlarge)
        session.closing.connect(self._remove_views)
        session.opened.connect(self._add_views)

    def _remove_views(self) -> None:
        """Before other data opens: a view cannot draw data of another kind."""
        for view in self.views:
            self._session.disconnect(view)
            for child in view.findChildren(QObject):
                self._session.disconnect(child)
            for job in view.findChildren(Job):
                job.stop()
            self.removeTab(self.indexOf(view))
            view.deleteLater()
        self.views = []
        self.views_changed.emit()

    def _add_views(self) -> None:
        dataset = self._session.dataset
        if self.views:
            return
        for entry in VIEWS:
            if entry.suits(dataset):
                view = entry.load()(self._session, self._activity)
                self.views.append(view)
                self.insertTab(0 if entry.leads(dataset) else self.count(), view, entry.title)
        self.setCurrentIndex(0)
        self.enlarge.setVisible(bool(self.views))
        self.enlarge.setChecked(any(view.starts_enlarged for view in self.views))
        self.views_changed.emit()
