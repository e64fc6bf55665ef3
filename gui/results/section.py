"""One tab of the Results page. It computes in a job, and only while it is in view."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLayout, QStackedLayout, QWidget

from ...engine.base.problems import Cancel
from ..background.jobs import Job
from ..session import Session
from ..widgets.layout import holding
from ..widgets.theme import plain_label

Work = Callable[[Cancel], Any]
WORKING = "Working…"
# What is shown may stay this long while its successor is computed, so that a quick update does not flicker.
PATIENCE_MILLISECONDS = 400


class Section(QWidget):
    """Subclasses give their `work`, which runs in a thread, and `fill` their content with what it returns.

    A refusal of the work is shown in place of the content: it says what is missing.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.message = plain_label(muted=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(24)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self.message)
        self._job: Job | None = None
        self._asked: object = None
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MILLISECONDS)
        self._patience.timeout.connect(self._say_working)
        session.changed.connect(self.refresh)

    def set_content(self, layout: QLayout) -> None:
        self._stack.addWidget(holding(layout))

    def work(self) -> Work:
        raise NotImplementedError

    def fill(self, found: Any) -> None:
        raise NotImplementedError

    def question(self) -> object:
        """All that the work depends on. It is done again only when this changes."""
        project = self.session.project
        return project.dataset, project.result, project.edits

    def refresh(self) -> None:
        if not self.isVisible():
            return
        if not self.session.is_open:
            self.say("Open your data on the Label page, and run. The results then appear here.")
        elif (question := self.question()) != self._asked:
            self._stop()
            self._asked, work = question, self.work()
            self._job = Job(self, lambda cancel, _: work(cancel)).start()
            self._job.finished.connect(self._finish)
            self._job.failed.connect(self.say)
            self._patience.start()

    def say(self, text: str) -> None:
        self._patience.stop()
        self.message.setText(text)
        self._stack.setCurrentIndex(0)

    def showEvent(self, event: QShowEvent) -> None:
        # What was found before a change elsewhere must not pass for the present.
        if self.session.is_open and self.question() != self._asked:
            self._say_working()
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()

    def _finish(self, found: Any) -> None:
        self._patience.stop()
        self._stack.setCurrentIndex(1)
        self.fill(found)

    def _say_working(self) -> None:
        self.say(WORKING)

    def _stop(self) -> None:
        if self._job and self._job.running:
            self._job.stop()
            self._asked = None
