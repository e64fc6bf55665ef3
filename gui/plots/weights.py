"""How much each member of `auto` counts in its answer."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtGui import QFontMetrics

from ..session import Session
from .accuracy import member_title
from .figure import Figure

AXIS_MARGIN = 16


class WeightsPlot(Figure):
    def __init__(self, session: Session) -> None:
        super().__init__("Each model's weight in the answer", "Weight (%)")
        self._session = session
        self.plot.invertY()
        session.changed.connect(self.redraw)
        self.redraw()

    def redraw(self) -> None:
        self.plot.clear()
        weights = self._weights()
        self.set_placeholder("" if weights else "Auto weighs its models by how well they predict your labels.")
        if weights:
            places, widths = list(range(len(weights))), [100 * weight for weight in weights.values()]
            bars = pg.BarGraphItem(x0=0, y=places, width=widths, height=0.7, brush=self.ink.accent, pen=pg.mkPen(None))
            self.plot.addItem(bars)
            axis = self.plot.getAxis("left")
            titles = list(map(member_title, weights))
            axis.setTicks([list(enumerate(titles))])
            # An axis finds its own width only once it is shown, and the report draws this plot unseen.
            axis.setWidth(max(map(QFontMetrics(self.small_font).horizontalAdvance, titles)) + AXIS_MARGIN)
            axis.setStyle(hideOverlappingLabels=False, textFillLimits=[(0, 2)])
            self.plot.setRange(xRange=(0, 1.05 * max(widths)), yRange=(-0.6, len(weights) - 0.4), padding=0)

    def numbers(self) -> Iterable[Sequence[Any]]:
        return [("model", "weight"), *self._weights().items()]

    def _weights(self) -> Mapping[str, float]:
        result = self._session.result
        latest = next((one.weights for one in result.rounds[::-1] if one.weights), {}) if result else {}
        return dict(sorted(latest.items(), key=lambda item: -item[1]))
