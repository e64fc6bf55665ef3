"""Keep a copy of unsaved work, and find the copies that a crash left behind."""

import secrets
import shutil
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from ...engine.project.project import Project
from ...engine.project.recovery import Leftover, find_leftover, write_recovery
from ..session import Session
from .jobs import Job

DELAY_MILLISECONDS = 1000


def recovery_root() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)) / "recovery"


def _lock(folder: Path) -> QLockFile:
    lock = QLockFile(f"{folder}.lock")
    # Stale only once its process is gone, however long a window stays open.
    lock.setStaleLockTime(0)
    return lock


def leftovers() -> list[Leftover]:
    """Unsaved work whose window no longer runs, newest first."""
    folders = sorted(recovery_root().glob("*/"), key=lambda folder: -folder.stat().st_mtime)
    found = []
    for folder in folders:
        lock = _lock(folder)
        if lock.tryLock(0):
            if leftover := find_leftover(folder):
                found.append(leftover)
            else:
                discard(folder)
            lock.unlock()
    return found


def discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


class Autosave(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._folder = recovery_root() / secrets.token_hex(8)
        self._lock = _lock(self._folder)
        self._job: Job | None = None
        self._written: Project | None = None
        self._warned = False
        self._timer = QTimer(self, interval=DELAY_MILLISECONDS, singleShot=True)
        self._timer.timeout.connect(self._write)
        session.changed.connect(self._schedule)

    def adopt(self, leftover: Leftover) -> None:
        """Go on in the folder that was just recovered, so that the work is never without a copy."""
        self.clear()
        self._folder, self._lock = leftover.folder, _lock(leftover.folder)
        self._lock.tryLock(0)
        self._schedule()

    def clear(self) -> None:
        self._timer.stop()
        if self._job and self._job.running:
            self._job.wait()
        discard(self._folder)
        self._lock.unlock()
        self._written = None

    def _schedule(self) -> None:
        # Not restarted by each edit: steady typing must not put the copy off.
        if not self._timer.isActive():
            self._timer.start()

    def _write(self) -> None:
        if self._job and self._job.running:
            self._schedule()
        elif not self._session.unsaved:
            self.clear()
        else:
            self._write_changes(self._session.project, self._written)

    def _write_changes(self, project: Project, written: Project | None) -> None:
        new_table = written is None or written.dataset is not project.dataset
        with_snapshot = written is None or new_table or written.history != project.history
        if written and not with_snapshot and written.edits == project.edits:
            return
        folder, home, lock = self._folder, self._session.home, self._lock

        def work(*_: object) -> None:
            folder.parent.mkdir(parents=True, exist_ok=True)
            lock.tryLock(0)
            folder.mkdir(exist_ok=True)
            write_recovery(folder, project, home, with_snapshot)

        self._written = project
        self._job = Job(self, work).start()
        self._job.failed.connect(self._warn)

    def _warn(self, problem: str) -> None:
        self._written = None
        if not self._warned:
            self._warned = True
            self._session.tell(f"Autosave is not working, so save your project yourself. {problem}", warning=True)
