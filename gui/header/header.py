"""The header's layout and wiring."""

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QProgressBar, QPushButton, QWidget

from ..background.activity import Activity
from ..commands.actions import Actions
from ..pages import STEPS, Page
from ..session import Session
from ..widgets.cards import GAP, OneLine
from ..widgets.layout import action_button, column, make_primary, row
from ..widgets.qt import make
from ..widgets.theme import ink_of, restyle_font
from .next_action import NextAction, Situation, next_action
from .standing import standing_of
from .step_bar import StepBar

# Wide enough for every text, so that the button never moves.
BUTTON_LETTERS, BUTTON_HEIGHT = 23, 34
PROGRESS_HEIGHT = 3
BADGE_TIPS = {
    True: "Measured on a random draw, or on known classes, that the predictions had no part in.",
    False: "Your own labels may be easier than the rest. The Check step measures the accuracy fairly.",
}


class Header(QWidget):
    label_asked = Signal()  # the blue button leads to the Label step, and the user is there already

    def __init__(self, session: Session, activity: Activity, commands: Actions) -> None:
        super().__init__()
        self._session, self._activity, self._commands = session, activity, commands
        self._page = Page.DATA
        self._next = NextAction("")
        self.steps = StepBar()
        self.headline, self.detail = OneLine(bold=True, scale=1.2), OneLine(muted=True, scale=0.92)
        self.badge = _Badge()
        self.export_button = action_button(commands.export, "Export…")
        self.button = make(QPushButton, accessibleDescription="The next thing to do")
        self.button.setMinimumWidth(BUTTON_LETTERS * self.fontMetrics().horizontalAdvance("n"))
        for button in (self.export_button, self.button):
            button.setFixedHeight(BUTTON_HEIGHT)
        self.progress = make(QProgressBar, textVisible=False, accessibleName="Progress", maximumHeight=PROGRESS_HEIGHT)
        # Or its animation would repaint the whole header, and slow the work that it reports on.
        self.progress.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        keeps_room = self.progress.sizePolicy()
        keeps_room.setRetainSizeWhenHidden(True)
        self.progress.setSizePolicy(keeps_room)
        words = column(None, row(self.headline, self.badge, None, spacing=GAP), self.detail, None, spacing=0)
        words.setContentsMargins(3 * GAP, 0, 0, 0)
        line = row(self.steps, (words, 1), self.export_button, self.button, spacing=GAP)
        line.setContentsMargins(GAP, 0, GAP, 1)
        self.setLayout(column(self.progress, line, spacing=0))

        self.button.clicked.connect(self._act)
        for signal in (self.steps.currentChanged, self.steps.tabBarClicked):
            signal.connect(self._turn)
        for change in (session.changed, session.settings_changed, activity.changed):
            change.connect(lambda: session.soon(self._show))
        self._show()

    def set_page(self, page: Page) -> None:
        self._page = page
        self.steps.blockSignals(True)
        self.steps.setCurrentIndex(page if page in STEPS else Page.RUN)
        self.steps.blockSignals(False)
        self._show()
        # Or the page's first box would get the focus, and a stray key would change it.
        if page in (Page.DATA, Page.RUN, Page.RESULTS) and not self.steps.hasFocus():
            self.button.setFocus()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            painter.fillRect(0, self.height() - 1, self.width(), 1, QColor(ink_of(self).line))

    def _turn(self, index: int) -> None:
        if index >= 0:
            self._commands.show[Page(index)].trigger()

    def _act(self) -> None:
        chosen, was_on = self._next, self._page
        if chosen.page is not None:
            self._commands.show[chosen.page].trigger()
        if chosen.command:
            chosen.command.trigger()
        elif chosen.page is was_on is Page.LABEL:
            self.label_asked.emit()

    def _show(self) -> None:
        session, commands, busy = self._session, self._commands, self._activity.busy
        standing, progress = standing_of(session), self._activity.progress
        self.steps.setEnabled(session.is_open or self._page is Page.COMPARE)
        self.headline.setText(standing.headline)
        self.badge.show_checked(standing.checked)
        self.detail.setText(f"{progress.text}…" if busy else self._why_outdated() or standing.detail)

        now = Situation(session, commands, self._page, standing)
        self._next = NextAction("Stop", command=commands.stop) if busy else next_action(now)
        self.button.setText(self._next.text)
        self.button.setVisible(session.is_open or busy)
        # Compare has a blue button of its own.
        make_primary(self.button, not busy and self._page is not Page.COMPARE)
        self.export_button.setVisible(session.result is not None and self._next.command is not commands.export)

        self.progress.setVisible(busy or session.updating)
        self.progress.setRange(0, 100 if busy and progress.fraction >= 0 else 0)
        self.progress.setValue(round(100 * progress.fraction) if busy else 0)

    def _why_outdated(self) -> str:
        session = self._session
        if session.updating:
            return "Learning from your latest labels…"
        return f"The {session.stale_because} have changed since this run." if session.stale_because else ""


class _Badge(QLabel):
    def __init__(self) -> None:
        super().__init__()
        self._checked = False
        restyle_font(self, bold=True, scale=0.85)

    def show_checked(self, checked: bool | None) -> None:
        self._checked = bool(checked)
        self.setText("Checked" if checked else "Not checked")
        self.setToolTip(BADGE_TIPS[self._checked])
        self.setFixedSize(self.fontMetrics().size(0, self.text()) + QSize(16, 4))
        self.setVisible(checked is not None)

    def paintEvent(self, event: QPaintEvent) -> None:
        ink = ink_of(self)
        text, ground = (ink.good, ink.good_background) if self._checked else (ink.caution, ink.caution_background)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(ground))
            painter.drawRoundedRect(QRectF(self.rect()), self.height() / 2, self.height() / 2)
            painter.setPen(QColor(text))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.text())
