"""Accuracy by class, against the number of labels, and against the number of rows taken on trust."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pyqtgraph as pg

from ...plots.figure import Figure
from ...plots.legend import Key
from ...widgets.theme import class_color
from .categories import CategoryFigure, faded

if TYPE_CHECKING:
    from ....engine.answers.by_class import ByClass
    from ....engine.answers.stopping.learning_curve import LearningCurve
    from ....engine.answers.stopping.target import Reach

CURVE_POINTS = 400


class ByClassFigure(CategoryFigure):
    def __init__(self) -> None:
        super().__init__("Accuracy by class", "Hidden labels found (%)")
        self._found: ByClass | None = None

    def show_classes(self, found: "ByClass") -> None:
        self._found = found
        self.redraw()

    def redraw(self) -> None:
        self.plot.clear()
        if found := self._found:
            x, (low, value, high) = np.arange(len(found.codes), dtype=float), 100 * found.recall.T
            self.add_bars(x, np.nan_to_num(value), 0.66, [class_color(code) for code in found.codes])
            self.add_intervals(x, low, high, 0.25)
            self.set_categories(found.classes)
            self.set_percent_range(100)
            self.set_keys([Key("95% interval", self.ink.text)])

    def numbers(self) -> Iterable[Sequence[Any]]:
        return self._found.listing().numbers() if self._found else ()


class LearningFigure(Figure):
    def __init__(self) -> None:
        super().__init__("Accuracy against the number of labels")
        self._curve: LearningCurve | None = None

    def show_curve(self, curve: "LearningCurve") -> None:
        self._curve = curve
        self.redraw()

    def redraw(self) -> None:
        self.plot.clear()
        if (curve := self._curve) is None:
            return
        x, (low, value, high) = np.array(curve.labels, dtype=float), 100 * np.array(curve.accuracy).T
        accent = pg.mkColor(self.ink.accent)
        edges = (pg.PlotCurveItem(x, edge) for edge in (low, high))
        self.plot.addItem(pg.FillBetweenItem(*edges, brush=faded(accent, 0.18)))
        self.plot.addItem(pg.PlotCurveItem(x, value, pen=self.pen(accent, 2)))
        self.plot.addItem(pg.ScatterPlotItem(x, value, size=7, brush=accent, pen=None))
        ahead = np.array([x[-1], curve.ahead]), np.array([value[-1], min(100, value[-1] + 100 * curve.gain.value)])
        self.plot.addItem(pg.PlotCurveItem(*ahead, pen=self.pen(accent, 2, dashed=True)))
        self.plot.setRange(xRange=(0, 1.04 * curve.ahead), yRange=(max(0, low.min() - 5), 100.5), padding=0)
        self.set_axis_names(f"{curve.unit.capitalize()}s", "Hidden labels right (%)")
        self.set_keys([Key("Measured (95% band)", accent), Key("Forecast", accent, "dashed")])

    def numbers(self) -> Iterable[Sequence[Any]]:
        return self._curve.listing().numbers() if self._curve else ()


class ReachFigure(Figure):
    def __init__(self) -> None:
        super().__init__("Rows that reach your target")
        self._reach: Reach | None = None
        self._target = 0.0

    def show_reach(self, reach: "Reach", target: float) -> None:
        self._reach, self._target = reach, target
        self.redraw()

    def redraw(self) -> None:
        self.plot.clear()
        if (reach := self._reach) is None:
            return
        count, reaching, target = len(reach.rows), reach.reaching(self._target), 100 * self._target
        accent, places = pg.mkColor(self.ink.accent), self._places(reach)
        bottom = max(0, min(100 * reach.accuracy[-1], target) - 3)
        shade = faded(pg.mkColor(self.ink.warning), 0.14)
        keys = [Key("Expected", accent), Key("Target", self.ink.text, "dashed")]
        if reaching < count:
            self.plot.addItem(pg.BarGraphItem(x0=[reaching], x1=[count], y0=0, y1=101, brush=shade, pen=pg.mkPen(None)))
            keys.append(Key("Left to check", faded(shade, 0.4), "s"))
        self.plot.addItem(pg.PlotCurveItem(places + 1, 100 * reach.accuracy[places], pen=self.pen(accent, 2)))
        self.plot.addItem(pg.PlotCurveItem([0, count], [target] * 2, pen=self.pen(self.ink.text, dashed=True)))
        self.plot.setRange(xRange=(0, 1.02 * count), yRange=(bottom, 100.3), padding=0)
        self.set_axis_names(f"Inferred {reach.unit}s, the surest first", "Right among them (%)")
        self.set_keys(keys)

    def numbers(self) -> Iterable[Sequence[Any]]:
        if reach := self._reach:
            yield f"surest {reach.unit}s", "expected accuracy"
            yield from ((place + 1, round(float(reach.accuracy[place]), 4)) for place in self._places(reach))

    def _places(self, reach: "Reach") -> np.ndarray:
        return np.unique(np.linspace(0, len(reach.rows) - 1, CURVE_POINTS).astype(int))
