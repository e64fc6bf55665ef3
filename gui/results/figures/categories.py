"""A figure with names along its horizontal axis, and the marks that such figures share."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontMetricsF

from ....engine.base.arrays import Floats, Ints
from ...plots.figure import Figure

# The room that the vertical axis takes, and the least that a name is worth showing in, in pixels.
AXIS_WIDTH = 70
NARROWEST_NAME = 44
FEWEST_PLACES = 3
HEADROOM = 1.12
GOLDEN = (5**0.5 - 1) / 2


class CategoryFigure(Figure):
    def __init__(self, title: str, y_name: str = "") -> None:
        super().__init__(title, "", y_name)
        self._names: Sequence[str] = ()
        self._margin = 0.1
        self.view.sigDeviceRangeChanged.connect(self._fit_names)

    def set_categories(self, names: Sequence[str]) -> None:
        """The first is at 0, the next at 1, and so on."""
        self._names = names
        # A lone bar would otherwise fill the plot.
        self._margin = 0.1 + max(0, FEWEST_PLACES - len(names)) / 2
        self.plot.setXRange(-0.5 - self._margin, len(names) - 0.5 + self._margin, padding=0)
        self._fit_names()

    def set_percent_range(self, top: float) -> None:
        self.plot.setYRange(0, min(104, max(1, 1.08 * top)), padding=0)

    def add_headings(self, names: Sequence[str], sizes: Ints, top: float) -> None:
        """Each names the next `sizes` categories, above the value `top`. Lines part them."""
        edges = np.concatenate([[0], np.cumsum(sizes)]) - 0.5
        metrics, room = QFontMetricsF(self.small_font), self._room()
        for name, left, right in zip(names, edges, edges[1:], strict=False):
            shown = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, (right - left) * room)
            heading = pg.TextItem(shown, self.ink.text, anchor=(0.5, 0))
            heading.setFont(self.small_font)
            heading.setPos((left + right) / 2, HEADROOM * top)
            self.plot.addItem(heading)
        for edge in edges[1:-1]:
            self.plot.addItem(pg.PlotCurveItem([edge] * 2, [0, HEADROOM * top], pen=self.pen(self.ink.faint)))
        self.plot.setYRange(0, HEADROOM * top, padding=0)

    def add_bars(self, x: Floats, heights: Floats, width: float, colors: Sequence[QColor]) -> None:
        self.plot.addItem(pg.BarGraphItem(x=x, height=heights, width=width, brushes=list(colors), pen=pg.mkPen(None)))

    def add_intervals(self, x: Floats, low: Floats, high: Floats, cap: float) -> None:
        known = np.isfinite(low) & (high > low)
        x, low, high = x[known], low[known], high[known]
        self.add_lines([x, x, *[x - cap / 2, x + cap / 2] * 2], [low, high, low, low, high, high])

    def add_lines(self, x: Sequence[Floats], y: Sequence[Floats], width: float = 1) -> None:
        """Straight lines, each from a point in one array to its like in the next."""
        ends = (np.column_stack(values).ravel() for values in (x, y))
        self.plot.addItem(pg.PlotCurveItem(*ends, connect="pairs", pen=self.pen(self.ink.text, width)))

    def add_dots(
        self, x: Floats, y: Floats, size: float, fill: Any = None, symbol: str = "o", edge: bool = True
    ) -> None:
        pen = pg.mkPen(self.ink.text, width=0.8) if edge else pg.mkPen(None)
        brush = pg.mkBrush(fill or self.ink.background)
        self.plot.addItem(pg.ScatterPlotItem(x, y, size=size, symbol=symbol, pen=pen, brush=brush))

    def _room(self) -> float:
        """The width of one category, in pixels."""
        return max(1.0, (self.view.ci.geometry().width() - AXIS_WIDTH) / (len(self._names) + 2 * self._margin))

    def _fit_names(self) -> None:
        metrics, room = QFontMetricsF(self.small_font), self._room()
        widest = max(map(metrics.horizontalAdvance, self._names), default=0) + 6
        step = max(1, math.ceil(min(widest, NARROWEST_NAME) / room))
        ticks = [
            (place, metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, step * room - 3))
            for place, name in list(enumerate(self._names))[::step]
        ]
        axis = self.plot.getAxis("bottom")
        axis.setStyle(hideOverlappingLabels=False, textFillLimits=[(0, 2)], tickLength=0)
        axis.setTicks([ticks])


def scattered(count: int) -> Floats:
    """Offsets from -0.5 to 0.5 that keep dots apart, the same every time."""
    return np.linspace(-0.5, 0.5, count + 2)[1:-1] if count < 8 else np.arange(count) * GOLDEN % 1 - 0.5


def faded(color: QColor, opacity: float) -> QColor:
    color = QColor(color)
    color.setAlphaF(opacity)
    return color
