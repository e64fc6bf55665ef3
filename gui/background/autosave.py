"""Keep a copy of unsaved work, and find the copies that a crash left behind.

Each window has a folder of its own, and holds its lock. Nobody writes to a folder, or deletes it, without the lock.
"""

import secrets
import shutil
import time
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer, Signal

from ...engine.base.problems import Refusal
from ...engine.project.project import Project
from ...engine.project.recovery import Leftover, find_leftover, holds_work, write_journal, write_snapshot
from ..session import Session
from .jobs import Job

DELAY_MILLISECONDS = 1000
# Each edit may bring a new run, and a copy of large data takes seconds. So runs wait some times as long; edits never.
REST_PER_SNAPSHOT = 20


def recovery_root() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)) / "recovery"


def _lock(folder: Path) -> QLockFile:
    lock = QLockFile(f"{folder}.lock")
    # Stale only once its process is gone, however long a window stays open.
    lock.setStaleLockTime(0)
    return lock


def leftovers() -> list[Leftover]:
    """Unsaved work whose window no longer runs, newest first."""
    found = []
    for folder in recovery_root().glob("*/"):
        lock = _lock(folder)
        if lock.tryLock(0):
            if not holds_work(folder):
                _delete(folder)
            elif leftover := find_leftover(folder):
                found.append(leftover)
            lock.unlock()
    return sorted(found, key=lambda leftover: leftover.time, reverse=True)


def claim(leftover: Leftover) -> QLockFile | None:
    """Its lock; or None if another window has taken the work, or has changed it, since it was offered."""
    lock = _lock(leftover.folder)
    if lock.tryLock(0) and find_leftover(leftover.folder) == leftover:
        return lock
    lock.unlock()
    return None


def _make_folder(folder: Path, lock: QLockFile) -> None:
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        if not lock.isLocked() and not lock.tryLock(0):
            raise PermissionError(0, "no file can be made in it")
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise Refusal(f"Its folder {folder.parent} cannot be written to: {error.strerror}.") from error


def _delete(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


class Autosave(QObject):
    """`base` is the fingerprint that the session's project file had when this window last read or wrote it."""

    leftovers_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.base: str | None = None
        self._session = session
        self._job: Job | None = None
        self._written: Project | None = None
        self._written_for: tuple[Path | None, str | None] = None, None
        self._resting_until = 0.0
        self._warned = False
        self._timer = QTimer(self, interval=DELAY_MILLISECONDS, singleShot=True)
        self._timer.timeout.connect(self.write)
        self._use_new_folder()
        session.changed.connect(self._schedule)

    def adopt(self, leftover: Leftover, lock: QLockFile) -> None:
        """Go on in the folder that was just recovered, so that the work is never without a copy."""
        self.clear()
        self._folder, self._lock = leftover.folder, lock
        self._schedule()

    def discard(self, leftover: Leftover) -> None:
        if lock := claim(leftover):
            _delete(leftover.folder)
            lock.unlock()
        self.leftovers_changed.emit()

    def clear(self) -> None:
        """Delete the copy. One that is being written goes when it is done, so that the window need not wait."""
        self._timer.stop()
        folder, lock = self._folder, self._lock

        def remove() -> None:
            _delete(folder)
            lock.unlock()

        if self._job and self._job.running:
            self._job.ended.connect(remove)
        else:
            remove()
        self._use_new_folder()

    def close(self) -> None:
        self.clear()
        if self._job and self._job.running:
            self._job.wait()

    def write(self) -> None:
        """Bring the copy up to date, or delete it if nothing is unsaved."""
        if not self._session.unsaved:
            self.clear()
        elif self._job and self._job.running:
            self._schedule()
        else:
            self._write_changes(self._session.project, self._written)

    def _use_new_folder(self) -> None:
        self._folder = recovery_root() / secrets.token_hex(8)
        self._lock = _lock(self._folder)
        self._written = None

    def _schedule(self) -> None:
        # Not restarted by each edit: steady typing must not put the copy off.
        if not self._timer.isActive():
            self._timer.start()

    def _write_changes(self, project: Project, written: Project | None) -> None:
        folder, lock, home, base = self._folder, self._lock, self._session.home, self.base
        new_data = written is not None and written.dataset is not project.dataset
        if written and not new_data and written.history != project.history and time.monotonic() < self._resting_until:
            project = replace(project, history=written.history)
            self._schedule()
        with_snapshot = written is None or new_data or written.history != project.history
        if written and not with_snapshot and written.edits == project.edits and self._written_for == (home, base):
            return

        def work(*_: object) -> None:
            _make_folder(folder, lock)
            if not new_data:
                write_journal(folder, project, home, base)
            if with_snapshot:
                began = time.monotonic()
                write_snapshot(folder, project)
                write_journal(folder, project, home, base)
                self._resting_until = time.monotonic() + REST_PER_SNAPSHOT * (time.monotonic() - began)

        self._written, self._written_for = project, (home, base)
        self._job = Job(self, work).start()
        self._job.failed.connect(self._warn)

    def _warn(self, problem: str) -> None:
        self._written = None
        if not self._warned:
            self._warned = True
            self._session.tell(f"Autosave is not working, so save your project yourself. {problem}", warning=True)
