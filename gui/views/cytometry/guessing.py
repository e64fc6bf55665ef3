"""What a gate on many events will change, shown until the update that follows it has ended."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from ....engine.base.arrays import Ints
from ....engine.labeling.first_guess import first_guess
from ....engine.labeling.status import RowStatus
from ...background.jobs import Job
from ...session import Session

# Fewer new labels than this move few others, and a guess would only flicker.
FEWEST_CHANGED = 100


class Guessing(QObject):
    arrived = Signal()

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._asked_for: RowStatus | None = None
        self._guess: Ints | None = None
        self._job: Job | None = None
        session.changed.connect(self._follow)
        session.settings_changed.connect(self._follow)

    @property
    def labels(self) -> Ints | None:
        return self._guess if self._session.updating and self._asked_for is self._session.status else None

    def _follow(self) -> None:
        session, status, result = self._session, self._session.status, self._session.result
        if session.updating and status is self._asked_for:
            return
        if self._job and self._job.running:
            self._job.stop()
        had_one, self._guess, self._asked_for = self._guess is not None, None, status if session.updating else None
        if had_one:
            self.arrived.emit()
        if not (session.updating and session.is_large and result):
            return
        labeling, points = session.labeling, session.geometry.points
        if np.count_nonzero(labeling.codes != result.request.known) >= FEWEST_CHANGED:
            earlier = labeling.current(result.labels)
            self._job = Job(self, lambda cancel, _: first_guess(points, status, earlier, cancel)).start()
            self._job.finished.connect(self._take)

    def _take(self, guess: Ints) -> None:
        self._guess = guess
        self.arrived.emit()
