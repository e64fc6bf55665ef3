"""Accuracy by round: each member and the final answer, against the supervised baseline."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QShowEvent

from ...engine.catalog import CLASSIFIERS
from ...engine.labeling.trust import figure_of, unchecked_figure
from ...engine.methods.contract import VOTE
from ...engine.reporting.wording import measured_on
from ...engine.runs.result import Round, RunResult
from ..session import Session
from ..widgets.cards import OneLine
from .figure import Figure
from .legend import Key
from .rounds import OTHER_RUN, set_round_axis

# Duller than the class colors, which mean something else.
MEMBER_COLORS = ("#C9826B", "#6BA58F", "#B58BC0", "#B5A55C", "#8A929C", "#C97F9A", "#5FB8B8", "#8F9A6B")
# One of auto's own models is drawn if it has this much of the weight. The checked classifiers always are.
SHOWN_WEIGHT = 0.15


def member_title(name: str) -> str:
    return CLASSIFIERS[name].title if name in CLASSIFIERS else name[:1].upper() + name[1:]


def member_color(place: int) -> str:
    return MEMBER_COLORS[place % len(MEMBER_COLORS)]


def _member_colors(rounds: Sequence[Round], weights: Mapping[str, float]) -> dict[str, str]:
    """The members to draw, the weightiest first. A classifier keeps its color from run to run."""
    names = [name for name in dict.fromkeys(name for one in rounds for name in one.accuracy) if name != VOTE]
    shown = [name for name in names if name in CLASSIFIERS or not weights or weights.get(name, 0) >= SHOWN_WEIGHT]
    places = {name: place for place, name in enumerate(sorted(shown, key=lambda name: name not in CLASSIFIERS))}
    return {name: member_color(places[name]) for name in sorted(shown, key=lambda name: -weights.get(name, 0))}


def _measured(result: RunResult | None) -> list[Round]:
    return [one for one in result.rounds if VOTE in one.accuracy] if result else []


class AccuracyPlot(Figure):
    legend_lines = 6

    def __init__(self, session: Session) -> None:
        super().__init__("Accuracy, round by round", "Round", "% right")
        self._session = session
        self.caption = OneLine(muted=True, scale=0.9)
        self.body.insertWidget(1, self.caption)
        self._drawn: RunResult | None = None
        self._other: RunResult | None = None
        self._difference = ""
        session.changed.connect(self._follow_result)
        self.redraw()

    def overlay(self, other: RunResult | None, difference: str) -> None:
        """Draw the answer of an `other` run too, in place of the members' curves."""
        if (other, difference) != (self._other, self._difference):
            self._other, self._difference = other, difference
            self.redraw()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_result()

    def _follow_result(self) -> None:
        """Edits leave the curves as they are, and updates on another step wait until this one is shown."""
        if self.isVisible() and self._session.result is not self._drawn:
            self._session.soon(self.redraw)

    def redraw(self) -> None:
        self.plot.clear()
        self._drawn = self._session.result
        result, rounds = self._session.result, _measured(self._session.result)
        other = self._other
        compared = f"Run {other.number}: {self._difference}." if other else ""
        self.caption.setText(compared or (measured_on(result) if result and rounds else ""))
        if result is None or not rounds:
            too_few = result is not None and bool(result.rounds)
            self.set_placeholder(
                "Too few labels to measure accuracy. Label a few more rows of each class."
                if too_few
                else "Accuracy is drawn here, round by round, as the run goes."
            )
            return
        self.set_placeholder("")
        figure = figure_of(result, self._session.status)
        checked = figure.range if figure.checked else None
        # The hidden labels give a range only where they stand for the other rows, and no check has replaced them.
        if has_band := bool(figure.range and not checked):
            self._draw_interval(rounds, self.ink.accent)
        weights = rounds[-1].weights
        colors, others = {} if other else _member_colors(rounds, weights), _measured(other)
        if other and others:
            if has_band and unchecked_figure(other).range:
                self._draw_interval(others, OTHER_RUN)
            self._draw_curve(others, VOTE, OTHER_RUN, 2.4)
        for name, color in reversed(colors.items()):
            self._draw_curve(rounds, name, color, 1.4)
        self._draw_curve(rounds, VOTE, self.ink.accent, 2.8)
        baseline = 100 * rounds[0].accuracy[VOTE].value
        self.plot.addLine(y=baseline, pen=self.pen(self.ink.text, 1.2, dashed=True))
        set_round_axis(self.plot, max(one.number for one in (result.rounds[-1], *others)), padding=0.5)
        drawn = [bound for one in (*rounds, *others) for bound in one.accuracy[VOTE]]
        drawn += [one.accuracy[name].value for one in rounds for name in colors if name in one.accuracy]
        if checked:
            self.plot.addLine(y=100 * checked.value, pen=self.pen(self.ink.text, 2.4))
            drawn.append(checked.value)
        answer = "Answer (95% band)" if has_band else "Answer, on your own labels"
        self.plot.setYRange(100 * min(drawn), 100 * max(drawn), padding=0.08)
        self.set_keys(
            [
                Key(f"Run {result.number}" if other else answer, self.ink.accent),
                *([Key(f"Checked: {checked.value:.0%}", self.ink.text)] if checked else []),
                *([Key(f"Run {other.number}", OTHER_RUN)] if other and others else []),
                Key("Labeled rows only", self.ink.text, "dashed"),
                *(Key(member_title(name), color) for name, color in colors.items()),
            ]
        )

    def numbers(self) -> Iterable[Sequence[Any]]:
        rows = [
            (one.number, name, *interval)
            for one in _measured(self._session.result)
            for name, interval in one.accuracy.items()
        ]
        return [("round", "classifier", "low", "accuracy", "high"), *rows]

    def _draw_curve(self, rounds: Sequence[Round], name: str, color: str, width: float) -> None:
        points = np.array([(one.number, 100 * one.accuracy[name].value) for one in rounds if name in one.accuracy])
        dots = {"symbol": "o", "symbolSize": 2 * width + 1, "symbolPen": None, "symbolBrush": color}
        self.plot.plot(points, pen=self.pen(color, width), antialias=True, **(dots if len(points) < 15 else {}))

    def _draw_interval(self, rounds: Sequence[Round], color: str) -> None:
        numbers = [one.number for one in rounds]
        low, _, high = 100 * np.array([one.accuracy[VOTE] for one in rounds]).T
        shade = QColor(color)
        shade.setAlpha(30)
        band = pg.FillBetweenItem(pg.PlotCurveItem(numbers, low), pg.PlotCurveItem(numbers, high), brush=shade)
        self.plot.addItem(band)
