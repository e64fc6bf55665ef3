"""The Check step: layout and wiring, and the edits that a check makes."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QProgressBar, QPushButton, QStackedWidget, QWidget

from ...engine.answers.drawing import declare_random, draw_check
from ...engine.base.arrays import UNLABELED
from ...engine.base.problems import Refusal
from ...engine.checking.check import FEWEST_ANSWERS
from ...engine.labeling.checks import CheckDraw, answer_edit
from ...engine.labeling.edits import Edit
from ...engine.labeling.trust import AccuracyFigure, figure_of
from ...engine.reporting.verdict import basis_of, percent, span
from ..background.jobs import Job
from ..session import Session
from ..widgets.cards import GAP, Card
from ..widgets.layout import column, divider, row
from ..widgets.qt import make
from ..widgets.questions import Button, ask
from ..widgets.theme import plain_label
from . import bench
from .interval_bar import IntervalBar
from .planner import Planner
from .question import CheckQuestion

SIDE_WIDTH = 300
DECLARATION = (
    "Count your labels as a check only if every row had the same chance to be picked, as by a random number "
    "generator, and you labeled all that were picked.\n\nRows that you chose by eye, a set number of each class, and "
    "rows that Fewlabel suggested are not a random draw."
)


class CheckPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        # The place that Back has led to, or 0 for the first that has no answer.
        self._revisited = 0
        self.planner, self.question = Planner(session), CheckQuestion(session)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.planner)
        self._stack.addWidget(self.question)
        self.progress = make(QProgressBar, textVisible=False, maximumHeight=8, accessibleName="Answered")
        self.figure, self.bar, self.basis = plain_label(bold=True, scale=1.15), IntervalBar(), plain_label(muted=True)
        self.save_button = make(QPushButton, "Save the list…", toolTip="As a sheet to fill in, or a PDF to print")
        self.take_button = QPushButton("Take in a filled list…")
        self.redraw_button = make(QPushButton, "End this draw", toolTip="Keep the answers so far, and plan another")
        at_bench = plain_label("Need the bench for an answer? Save the list, and bring it back on any day.", muted=True)
        self._side = Card(
            column(
                *(self.progress, self.figure, self.bar, self.basis, divider(), plain_label("Bench list", bold=True)),
                *(at_bench, self.save_button, self.take_button, None, self.redraw_button),
                spacing=8,
            )
        )
        self._side.setFixedWidth(SIDE_WIDTH)
        self.setLayout(row((Card(self._stack), 1), self._side, spacing=GAP, margin=GAP))
        self._ended: int | None = None
        self.planner.start.connect(self._draw)
        self.planner.declare.connect(self._declare)
        self.question.answered.connect(self._answer)
        self.question.back.connect(self._go_back)
        self.save_button.clicked.connect(lambda: self._trying(lambda: bench.save_list(self, session)))
        self.take_button.clicked.connect(lambda: self._trying(lambda: bench.take_in(self, session)))
        self.redraw_button.clicked.connect(self._end_draw)
        session.opened.connect(self._start_over)
        session.changed.connect(lambda: session.soon(self._show))

    def begin(self) -> None:
        """Go on with the draw that is under way, or make one as planned."""
        self._show()
        if (
            self._stack.currentWidget() is self.planner
            and self.planner.start_button.isVisible()
            and self.planner.isEnabled()
        ):
            self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    @property
    def _draw_in_hand(self) -> CheckDraw | None:
        draw = next(reversed(self._session.status.check.draws), None)
        return draw if isinstance(draw, CheckDraw) and not draw.declared and draw.key != self._ended else None

    @property
    def _asked_row(self) -> int | None:
        draw, pending = self._draw_in_hand, self._session.status.check.pending
        if draw is None:
            return None
        rows = draw.rows[draw.place[draw.rows] == self._revisited] if self._revisited else pending
        return int(rows[0]) if len(rows) else None

    def _start_over(self) -> None:
        self._revisited, self._ended = 0, None
        self.question.forget()

    def _show(self) -> None:
        session = self._session
        if not self.isVisible() or not session.is_open:
            return
        result, check, draw, asked = session.result, session.status.check, self._draw_in_hand, self._asked_row
        figure = figure_of(result, session.status) if result else AccuracyFigure(None)
        if draw is not None and asked is not None:
            self.question.ask(asked, int(draw.place[asked]), draw.size)
            if self._stack.currentWidget() is not self.question or not self.question.box.hasFocus():
                self._stack.setCurrentWidget(self.question)
                self.question.setFocus()
        else:
            self._show_planner(figure)
        self._side.setVisible(bool(check.draws))
        self.progress.setVisible(draw is not None)
        if draw is not None:
            self.progress.setRange(0, draw.size)
            self.progress.setValue(draw.size - len(check.pending))
        stated = figure.range if figure.checked else None
        self.bar.show_interval(stated)
        self.figure.setText(f"About {percent(stated.value)} right ({span(stated)})" if stated else "No figure yet")
        first = f"The first comes after {FEWEST_ANSWERS} answers, and each further one narrows it."
        basis = result and stated and f"{basis_of(result, session.status, figure, session.dataset.nouns)}."
        self.basis.setText(basis or ("" if (check.known != UNLABELED).all() else first))
        self.save_button.setEnabled(bool(len(check.pending)))
        self.redraw_button.setVisible(asked is not None)

    def _show_planner(self, figure: AccuracyFigure) -> None:
        session, result = self._session, self._session.result
        if (session.status.check.known != UNLABELED).all():
            text = f"Every {session.dataset.nouns.row} has a label of yours, so the counts are exact."
            self.planner.show_obstacle("Nothing is left to check", text)
        elif result is None or result.predictions is None:
            text = "A check measures a result. Label a few of each class, and let a run finish."
            self.planner.show_obstacle("Nothing to check yet", text)
        elif result.request.trial:
            text = "A trial is scored on the labels that it hides. To check a result, run without a trial."
            self.planner.show_obstacle("A trial needs no check", text)
        else:
            self.planner.show_plan(figure)
        self._stack.setCurrentWidget(self.planner)

    def _draw(self) -> None:
        self._start_over()
        session = self._session
        project, draw = session.project, partial(draw_check, count=self.planner.count.value(), by=self.planner.by)
        if not session.is_large:
            self._edit(lambda: [draw(project)])
            return

        def record(edit: Edit) -> None:
            if (session.dataset, session.project.edits) == (project.dataset, project.edits):
                session.edit([edit])

        self.planner.setEnabled(False)
        job = Job(self, lambda *_: draw(project)).start()
        job.finished.connect(record)
        job.failed.connect(lambda problem: session.tell(problem, warning=True))
        job.ended.connect(lambda: self.planner.setEnabled(True))

    def _declare(self) -> None:
        titles = {Button.Yes: "They were a random draw"}
        if ask(self, DECLARATION, Button.Yes | Button.Cancel, Button.Cancel, titles) == Button.Yes:
            self._edit(lambda: [declare_random(self._session.project)])

    def _answer(self, name: str | None) -> None:
        draw, asked = self._draw_in_hand, self._asked_row
        if draw is not None and asked is not None:
            pending = self._session.status.check.pending
            caught_up = not len(pending) or self._revisited + 1 >= draw.place[pending[0]]
            self._revisited = self._revisited + 1 if self._revisited and not caught_up else 0
            self._session.edit([answer_edit(self._session.labeling, draw, draw.rows[draw.rows == asked], name)])
            self.question.setFocus()

    def _go_back(self) -> None:
        draw, asked = self._draw_in_hand, self._asked_row
        if draw is not None and asked is not None:
            places = draw.place[draw.rows]
            self._revisited = int(places[places < draw.place[asked]].max(initial=0)) or self._revisited
            self._show()
            self.question.setFocus()

    def _end_draw(self) -> None:
        self._ended = draw.key if (draw := self._draw_in_hand) else None
        self._show()

    def _edit(self, make_edits: Callable[[], Sequence[Edit]]) -> None:
        self._trying(lambda: self._session.edit(make_edits()))

    def _trying(self, act: Callable[[], None]) -> None:
        try:
            act()
        except Refusal as refusal:
            self._session.tell(str(refusal), warning=True)
