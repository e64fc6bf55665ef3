"""Earlier runs, side by side, and the way back to one."""

import numpy as np
from PySide6.QtWidgets import QHeaderView, QPushButton, QTreeWidget, QTreeWidgetItem, QWidget

from ...engine.base.arrays import UNLABELED
from ...engine.catalog import METHODS
from ...engine.reporting.run_report import settings_in_words
from ...engine.reporting.verdict import percent, span
from ...engine.runs.result import RunResult
from ..background.activity import Activity
from ..session import KEPT_RUNS, Session
from ..widgets.layout import column, row
from ..widgets.qt import make
from ..widgets.theme import plain_label

HEADERS = ("Run", "Time", "Labels", "Accuracy", "Labeled rows only", "Method", "Settings that differ")


class HistoryPanel(QWidget):
    def __init__(self, session: Session, activity: Activity) -> None:
        super().__init__()
        self._session, self._activity = session, activity
        self._listed: object = None
        self.runs = make(QTreeWidget, accessibleName="Runs", rootIsDecorated=False)
        self.runs.setHeaderLabels(HEADERS)
        self.runs.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.runs.itemActivated.connect(self._restore)
        self.runs.currentItemChanged.connect(self._enable)
        self.restore_button = make(QPushButton, "Restore this run", enabled=False)
        self.restore_button.clicked.connect(self._restore)
        hint = f"The last {KEPT_RUNS} runs. Restoring one brings back its results and settings; your edits stay."
        self.setLayout(
            column(row((plain_label(hint, muted=True, scale=0.92), 1), self.restore_button), self.runs, margin=3)
        )
        session.changed.connect(self._show)
        activity.changed.connect(self._enable)

    def _enable(self) -> None:
        self.restore_button.setEnabled(self.runs.currentItem() is not None and not self._activity.busy)

    def _restore(self) -> None:
        if self.restore_button.isEnabled():
            self._session.restore(self._session.history[-1 - self.runs.currentIndex().row()])

    def _show(self) -> None:
        history, shown = self._session.history, self._session.result
        listed = history, shown if shown in history else None
        if listed == self._listed:
            return
        self._listed = listed
        self.runs.clear()
        words = [settings_in_words(result.request.settings) for result in history]
        for result, own in reversed(list(zip(history, words, strict=True))):
            differing = [
                f"{title} {value}"
                for title, value in list(own.items())[1:]
                if any(other.get(title, value) != value for other in words)
            ]
            QTreeWidgetItem(self.runs, [*_figures(result, result is shown), "; ".join(differing)])


def _figures(result: RunResult, shown: bool) -> list[str]:
    estimate = result.predictions.estimate if result.predictions else None
    unknown = "too few labels" if result.predictions else "partial"
    return [
        f"{result.number}{' (shown)' if shown else ''}",
        result.time[5:16].replace("T", " "),
        f"{np.count_nonzero(result.given != UNLABELED):,}{' (trial)' if result.request.trial else ''}",
        f"{percent(estimate.accuracy.value)} ({span(estimate.accuracy)})" if estimate else unknown,
        percent(estimate.baseline) if estimate else "",
        METHODS[result.request.settings.method].title,
    ]
