"""A new batch, labeled by the open project: its warnings, its rows and Export."""

from PySide6.QtWidgets import QDialog, QProgressBar, QPushButton, QWidget

from ...engine.problems import Cancel
from ...engine.verdict import batch_verdict
from ..activity import Activity
from ..documents import TABLE_FILTER
from ..exporting import export
from ..jobs import Report
from ..panels.banner import Banner
from ..qt import make
from ..results_table import ResultsTable
from ..state import Opened, Session
from ..theme import caution_label, plain_label
from ..widgets import column, holding, make_primary, row, scrolling
from .files import ask_open_path
from .questions import show_once

WIDTH = 1000
TALLEST_NOTICES = 130


def label_batch(window: QWidget, session: Session, activity: Activity) -> None:
    path = ask_open_path(window, "Choose the new batch", TABLE_FILTER)
    if path is None:
        return
    project, geometry = session.project, session.source.geometry

    def work(cancel: Cancel, report: Report) -> Opened:
        from .. import tasks

        return tasks.label_batch(project, geometry, path, cancel, report)

    activity.start(f"Labeling {path.name}", work, lambda batch: show_once(BatchDialog(window, batch), modal=True))


class BatchDialog(QDialog):
    def __init__(self, parent: QWidget, batch: Opened) -> None:
        dataset = batch.project.dataset
        super().__init__(parent)
        self.setWindowTitle(f"New batch: {dataset.table.name}")
        self.session = session = Session(batch.project.settings, self)
        self._activity = activity = Activity(session)
        self.banner = Banner(session)
        self.table = ResultsTable(session)
        session.open(batch)
        session.select([])
        self.table.view.scrollToTop()

        self.verdict = plain_label(batch_verdict(session.outcome), bold=True, scale=1.05)
        self.warnings = caution_label("\n".join(notice.text for notice in dataset.notices if notice.warning))
        notes = plain_label("\n".join(notice.text for notice in dataset.notices if not notice.warning), muted=True)
        told = [label for label in (self.warnings, notes) if label.text()]
        lines = holding(column(*told))
        notices = scrolling(lines)
        notices.setFixedHeight(min(TALLEST_NOTICES, max(0, lines.heightForWidth(WIDTH - 40))))

        busy = make(QProgressBar, maximum=0, textVisible=False, visible=False)
        activity.changed.connect(lambda: busy.setVisible(activity.busy))
        self.export_button, close = QPushButton("Export…", autoDefault=False), QPushButton("Close", autoDefault=False)
        make_primary(self.export_button)
        self.export_button.clicked.connect(self._export)
        close.clicked.connect(self.reject)
        self.finished.connect(activity.settle)
        buttons = row(busy, None, close, self.export_button)
        self.setLayout(column(self.banner, self.verdict, notices, (self.table, 1), buttons, spacing=6, margin=10))
        self.resize(WIDTH, 600)

    def _export(self) -> None:
        export(self, self.session, self._activity)
