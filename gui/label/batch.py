"""A new batch, labeled by the open project: its warnings, its rows and Export."""

from PySide6.QtWidgets import QDialog, QProgressBar, QPushButton, QWidget

from ...engine.base.problems import Cancel
from ...engine.reporting.verdict import batch_verdict
from ..background.activity import Activity
from ..background.jobs import Report
from ..commands.documents import DATA_FILTER
from ..commands.exporting import export
from ..panels.banner import Banner
from ..session import Opened, Session
from ..table.results_table import ResultsTable
from ..widgets.file_dialogs import ask_open_path
from ..widgets.layout import column, holding, make_primary, row, scrolling
from ..widgets.qt import make
from ..widgets.questions import show_once
from ..widgets.theme import caution_label, plain_label

WIDTH = 1000
TALLEST_NOTICES = 130


def label_batch(window: QWidget, session: Session, activity: Activity) -> None:
    path = ask_open_path(window, "Choose the new batch", DATA_FILTER)
    if path is None:
        return
    project, prepared = session.project, session.source.prepared

    def work(cancel: Cancel, report: Report) -> Opened:
        from ..background import tasks

        return tasks.label_new_batch(project, prepared, path, cancel, report)

    activity.start(f"Labeling {path.name}", work, lambda batch: show_once(BatchDialog(window, batch), modal=True))


class BatchDialog(QDialog):
    def __init__(self, parent: QWidget, batch: Opened) -> None:
        dataset = batch.project.dataset
        super().__init__(parent)
        self.setWindowTitle(f"New batch: {dataset.name}")
        self.session = session = Session(batch.project.settings, self)
        self._activity = activity = Activity(session)
        self.banner = Banner(session)
        self.table = ResultsTable(session)
        session.open(batch)
        session.select([])
        self.table.view.scrollToTop()

        self.verdict = plain_label(batch_verdict(session.status), bold=True, scale=1.05)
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
