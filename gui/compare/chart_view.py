"""Draw one of a comparison's charts."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg

from ...engine.compare.report.findings import ACCURACY_AXIS, Chart, Dots, HeatMap, Lines, Ranks
from ..plots.figure import Figure
from ..plots.legend import Key

SYMBOLS = {"o": "o", "s": "s", "^": "t1", "v": "t", "D": "d"}


class ChartView(Figure):
    def __init__(self) -> None:
        super().__init__("Comparison")
        self.chart: Chart | None = None

    def show_chart(self, chart: Chart) -> None:
        if chart != self.chart or self.is_empty:
            self.chart = chart
            self.title.setText(chart.title)
            self.view.setAccessibleName(chart.title)
            self.set_placeholder("")
            self.redraw()

    def numbers(self) -> Iterable[Sequence[Any]]:
        return self.chart.numbers() if self.chart else ()

    def redraw(self) -> None:
        self.plot.clear()
        match self.chart:
            case Lines():
                self._lines(self.chart)
            case Dots():
                self._dots(self.chart)
            case HeatMap():
                self._heat_map(self.chart)
            case Ranks():
                self._ranks(self.chart)

    def _lines(self, chart: Lines) -> None:
        keys = []
        for series in chart.series:
            symbol = SYMBOLS[series.marker]
            self.plot.plot(
                series.x,
                series.y,
                pen=self.pen(series.color, 2, dashed=series.dashed),
                antialias=True,
                symbol=symbol,
                symbolSize=8,
                symbolPen=self.pen(series.color),
                symbolBrush=self.ink.background if series.dashed else series.color,
            )
            keys.append(Key(series.name, series.color, "dashed" if series.dashed else symbol))
        self._label(chart.x_title, ACCURACY_AXIS, [(x, f"{x:g}") for x in chart.ticks], None, keys)
        self._frame(_span(chart.ticks, 0.04), _span([y for series in chart.series for y in series.y], 0.08))

    def _dots(self, chart: Dots) -> None:
        keys = []
        if chart.baseline is not None:
            self.plot.addLine(x=chart.baseline, pen=self.pen(self.ink.muted, 1, dashed=True))
            keys.append(Key("labeled rows only", self.ink.muted, "dashed"))
        for place, dot in enumerate(chart.dots):
            self.plot.plot([dot.mean - dot.sd, dot.mean + dot.sd], [-place] * 2, pen=self.pen(dot.color, 2))
            self.plot.plot([dot.mean], [-place], symbol="o", symbolSize=10, symbolPen=None, symbolBrush=dot.color)
            self._text(f"{dot.mean:.1f}", dot.mean + dot.sd, -place, self.ink.text, (-0.1, 0.5))
        self._label(ACCURACY_AXIS, "", None, _rows([dot.name for dot in chart.dots]), keys)
        ends = [dot.mean + side * dot.sd for dot in chart.dots for side in (-1, 1)]
        self._frame(_span(ends, 0.1), (0.4 - len(chart.dots), 0.6))

    def _heat_map(self, chart: HeatMap) -> None:
        colors, edge = pg.colormap.get("viridis"), self.pen(self.ink.background, 2)
        for (column, row), value in chart.values.items():
            shade = chart.shade(value)
            brush = colors.map(shade, "qcolor")
            self.plot.addItem(pg.BarGraphItem(x=[column], y=[row], width=1, height=1, brush=brush, pen=edge))
            self._text(f"{value:.1f}", column, row, "black" if shade > 0.55 else "white", (0.5, 0.5))
        x_ticks, y_ticks = ([(place, f"{value:g}") for place, value in enumerate(axis)] for axis in (chart.x, chart.y))
        self._label(chart.x_title, chart.y_title, x_ticks, y_ticks, [])
        self._frame((-0.5, len(chart.x) - 0.5), (-0.5, len(chart.y) - 0.5))

    def _ranks(self, chart: Ranks) -> None:
        count, ties = len(chart.names), chart.ties
        floor = -count - len(ties) / 2
        for place, rank in enumerate(chart.ranks):
            self.plot.plot([rank, rank], [-place, floor], pen=self.pen(self.ink.faint, 1))
            self.plot.plot([rank], [-place], symbol="o", symbolSize=9, symbolPen=None, symbolBrush=self.ink.accent)
            self._text(f"{rank:.2f}", rank, -place, self.ink.text, (-0.15, 0.5))
        for place, span in enumerate(ties):
            self.plot.plot(span, [-count - place / 2] * 2, pen=self.pen(self.ink.text, 4))
        key = Key("cannot be told apart", self.ink.text)
        self._label(chart.x_title, "", None, _rows(chart.names), [key] if ties else [])
        self._frame((0.8, count + 0.4), (floor, 0.7))

    def _text(self, text: str, x: float, y: float, color: str, anchor: tuple[float, float]) -> None:
        item = pg.TextItem(text, color, anchor=anchor)
        item.setFont(self.small_font)
        item.setPos(x, y)
        self.plot.addItem(item)

    def _label(self, x_name: str, y_name: str, x_ticks: Any, y_ticks: Any, keys: list[Key]) -> None:
        """Ticks are (position, text) pairs, or None for automatic ones."""
        self.set_axis_names(x_name, y_name)
        for side, ticks in (("bottom", x_ticks), ("left", y_ticks)):
            self.plot.getAxis(side).setTicks(ticks and [ticks])
        # The axis would measure its names only once it has painted them, too late for a saved picture.
        widths = [self.fontMetrics().horizontalAdvance(text) for _, text in y_ticks or [(0, "100.0")]]
        self.plot.getAxis("left").setWidth(max(widths) + (30 if y_name else 10))
        self.set_keys(keys)

    def _frame(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        self.plot.setRange(xRange=x, yRange=y, padding=0)


def _rows(names: Sequence[str]) -> list[tuple[int, str]]:
    return [(-place, name) for place, name in enumerate(names)]


def _span(values: Sequence[float], margin: float) -> tuple[float, float]:
    room = margin * float(np.ptp(values)) or 1
    return min(values) - room, max(values) + room
