"""Background work: the only threading in the window."""

import logging
import queue
import threading
import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from ...engine.base.problems import Cancel, Refusal, Stopped

Report = Callable[[Any], None]
Work = Callable[[Cancel, Report], Any]

THREAD_NAME = "fewlabel-job"
POLL_MILLISECONDS = 20
# Drawing holds Python's lock, which the worker needs, so each redraw is followed by a rest some times as long.
REST_PER_REDRAW = 4
SHORTEST_REST_SECONDS = 0.08


class Job(QObject):
    """Runs `work(cancel, report)` in a thread, and ends with exactly one of `finished`, `failed` or `stopped`.

    What the work reports arrives in batches, so that the window redraws once for many events. Each job has its own
    queue, and nobody reads it after the end: a late event cannot arrive. A job deletes itself when it ends.
    """

    reported = Signal(list)
    finished = Signal(object)
    failed = Signal(str)
    stopped = Signal()
    ended = Signal()

    def __init__(self, parent: QObject, work: Work) -> None:
        super().__init__(parent)
        self.running = False
        self._cancel = Cancel()
        self._mail: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self._thread = threading.Thread(
            target=_perform, args=(work, self._cancel, self._mail), name=THREAD_NAME, daemon=True
        )
        self._resting_until = 0.0
        self._timer = QTimer(self, interval=POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)

    def start(self) -> "Job":
        self.running = True
        self._thread.start()
        self._timer.start()
        return self

    def stop(self) -> None:
        """End at once. The thread is left to notice by itself, since some fits cannot be interrupted."""
        self._drain()
        self._cancel.set()
        self._end("stopped")

    def wait(self) -> None:
        """Block until the work is done and deliver its ending: for a write that must not be cut short."""
        self._thread.join()
        self._drain()

    def _poll(self) -> None:
        began = time.monotonic()
        if began >= self._resting_until or not self._thread.is_alive():
            self._drain()
            ended = time.monotonic()
            self._resting_until = ended + max(SHORTEST_REST_SECONDS, REST_PER_REDRAW * (ended - began))

    def _drain(self) -> None:
        if not self.running:
            return
        mail = [self._mail.get() for _ in range(self._mail.qsize())]
        if events := [value for kind, value in mail if kind == "reported"]:
            self.reported.emit(events)
        if mail and mail[-1][0] != "reported":
            self._end(*mail[-1])

    def _end(self, signal: str, *value: Any) -> None:
        if self.running:
            self.running = False
            self._timer.stop()
            getattr(self, signal).emit(*value)
            self.ended.emit()
            self.deleteLater()


def _perform(work: Work, cancel: Cancel, mail: "queue.SimpleQueue[tuple[str, Any]]") -> None:
    try:
        mail.put(("finished", work(cancel, lambda event: mail.put(("reported", event)))))
    except Stopped:
        pass
    except Exception as error:
        mail.put(("failed", describe_failure(error)))


def describe_failure(error: BaseException) -> str:
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, MemoryError):
        return "This computer ran out of memory. Close other programs, or try fewer rows or columns."
    if isinstance(error, OSError) and error.filename:
        return f"Could not use {error.filename}: {error.strerror}. Check that it is there, and that you may use it."
    logging.getLogger("fewlabel").error("Unexpected failure", exc_info=error)
    return (
        f"Fewlabel met a fault of its own ({type(error).__name__}: {error}). Your data and edits are unharmed. "
        "Save your project, and please report this message."
    )


def workers_ended(seconds: float) -> bool:
    """Wait at most this long for all jobs' threads, abandoned ones included."""
    deadline = time.monotonic() + seconds
    workers = [thread for thread in threading.enumerate() if thread.name == THREAD_NAME]
    for worker in workers:
        worker.join(max(0, deadline - time.monotonic()))
    return not any(worker.is_alive() for worker in workers)
