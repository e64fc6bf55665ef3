"""Spread the redrawing of large data over several turns of the event loop, so that clicks and keys get in between."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

# Long enough for waiting input, timers and painting to go first.
REST_MILLISECONDS = 10


class Turns(QObject):
    """Calls one waiting function in each turn. One that is asked for again while it waits is called once."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: dict[Callable[[], object], None] = {}
        self._timer = QTimer(self, singleShot=True, interval=REST_MILLISECONDS)
        self._timer.timeout.connect(self._take)

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def ask(self, function: Callable[[], object]) -> None:
        self._waiting[function] = None
        if not self._timer.isActive():
            self._timer.start()

    def clear(self) -> None:
        self._waiting = {}

    def _take(self) -> None:
        if self._waiting:
            function = next(iter(self._waiting))
            del self._waiting[function]
            try:
                function()
            finally:
                self._timer.start()
