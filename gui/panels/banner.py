"""Messages in the window, rather than in boxes that must be clicked away."""

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QPushButton, QToolButton, QWidget

from ...engine.base.problems import Notice
from ..session import Session
from ..widgets.layout import row
from ..widgets.qt import make
from ..widgets.theme import ink_of, plain_label

# Good news goes by itself; a warning stays.
NEWS_MILLISECONDS = 15_000


class Banner(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(autoFillBackground=True)
        self.notice: Notice | None = None
        self.text = plain_label()
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.retry_button = QPushButton("Import options…")
        close = make(QToolButton, text="×", autoRaise=True, accessibleName="Dismiss the message")
        close.clicked.connect(self.hide)
        self.setLayout(row((self.text, 1), self.retry_button, close))
        self.setContentsMargins(12, 5, 6, 5)
        self._timer = QTimer(self, singleShot=True, interval=NEWS_MILLISECONDS)
        self._timer.timeout.connect(self.hide)
        self.hide()
        session.told.connect(self._show)

    def _show(self, notice: Notice | None) -> None:
        self.notice = notice
        self._timer.stop()
        self.setVisible(notice is not None)
        self.retry_button.hide()
        if notice:
            self.text.setText(notice.text)
            self._tint()
            if not notice.warning:
                self._timer.start()

    def _tint(self) -> None:
        ink = ink_of(self.window())
        palette = QPalette()
        warning = self.notice is not None and self.notice.warning
        palette.setColor(QPalette.ColorRole.Window, QColor(ink.warning_background if warning else ink.news_background))
        self.setPalette(palette)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ApplicationPaletteChange:
            QTimer.singleShot(0, self, self._tint)
        return super().event(event)
