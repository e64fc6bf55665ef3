"""One column by class as box plots, and how telling each channel of a spectrum is."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pyqtgraph as pg

from ....engine.base.arrays import Floats
from ....engine.reporting.run_report import BOXES, SPECTRUM
from ...plots.figure import Figure
from ...plots.legend import Key
from ...widgets.theme import class_color
from .categories import CategoryFigure, faded, scattered

if TYPE_CHECKING:
    from ....engine.answers.columns.telling import Telling

# Tukey's whiskers reach the farthest value within this many box lengths of the box.
WHISKER = 1.5
BOX_WIDTH = 0.56
MOST_DOTS_A_CLASS = 150


class BoxFigure(CategoryFigure):
    """With `inferred`, the boxes also hold a sample of the inferred rows. The dots are always the user's labels."""

    def __init__(self) -> None:
        super().__init__(BOXES)
        self._telling: Telling | None = None
        self._column, self._inferred = 0, False

    def show_column(self, telling: "Telling", column: int, inferred: bool = False) -> None:
        self._telling, self._column, self._inferred = telling, column, inferred
        self.redraw()

    def redraw(self) -> None:
        self.plot.clear()
        if (telling := self._telling) is None:
            return
        self.set_axis_names("", telling.names[self._column])
        self.set_categories(telling.classes)
        low, first, middle, third, high = (boxes := self._boxes(telling)).T[1:]
        x = np.flatnonzero(boxes[:, 0]).astype(float)
        low, first, middle, third, high = (values[boxes[:, 0] > 0] for values in (low, first, middle, third, high))
        if not len(x):
            return
        brushes = [faded(class_color(telling.codes[int(place)]), 0.35) for place in x]
        pen = self.pen(self.ink.text)
        self.plot.addItem(pg.BarGraphItem(x=x, y0=first, y1=third, width=BOX_WIDTH, brushes=brushes, pen=pen))
        self.add_lines([x, x, x, x, *[x - 0.1, x + 0.1] * 2], [low, first, third, high, low, low, high, high])
        self.add_lines([x - BOX_WIDTH / 2, x + BOX_WIDTH / 2], [middle, middle], 2)
        seen = [low, high]
        for place, code in enumerate(telling.codes):
            values = self._values(telling, place, False)[:MOST_DOTS_A_CLASS]
            self.add_dots(place + 0.8 * BOX_WIDTH * scattered(len(values)), values, 5, class_color(code), edge=False)
            seen.append(values)
        self.plot.setYRange(np.concatenate(seen).min(), np.concatenate(seen).max(), padding=0.05)
        boxed = "Yours and inferred: no test" if self._inferred else "Median and quartiles"
        self.set_keys([Key("Your labels", self.ink.muted, "o"), Key(boxed, self.ink.text, "s", hollow=True)])

    def numbers(self) -> Iterable[Sequence[Any]]:
        yield "class", "rows", "lower whisker", "first quartile", "median", "third quartile", "upper whisker"
        if telling := self._telling:
            for name, (count, *box) in zip(telling.classes, self._boxes(telling), strict=True):
                yield name, int(count), *(f"{value:.6g}" if count else "" for value in box)

    def _values(self, telling: "Telling", place: int, inferred: bool) -> Floats:
        sources = (telling.own, telling.inferred) if inferred else (telling.own,)
        values = np.concatenate([rows.values[self._column][rows.classes == place] for rows in sources])
        return values[np.isfinite(values)].astype(np.float64)

    def _boxes(self, telling: "Telling") -> Floats:
        """Per class: the number of rows, then the whiskers and quartiles from the bottom up."""
        boxes = np.zeros((len(telling.classes), 6))
        for place in range(len(boxes)):
            if len(values := self._values(telling, place, self._inferred)):
                first, middle, third = np.quantile(values, [0.25, 0.5, 0.75])
                reach = WHISKER * (third - first)
                inside = values[(values >= first - reach) & (values <= third + reach)]
                boxes[place] = len(values), inside.min(initial=first), first, middle, third, inside.max(initial=third)
        return boxes


class AxisFigure(Figure):
    def __init__(self) -> None:
        super().__init__(SPECTRUM)
        self._telling: Telling | None = None
        self._line, self._marked = 0, -1

    def show_line(self, telling: "Telling", line: int, marked: int = -1) -> None:
        """`line` is one of the rankings, and `marked` the column that is chosen in it."""
        self._telling, self._line, self._marked = telling, line, marked
        self.redraw()

    def redraw(self) -> None:
        self.plot.clear()
        telling = self._telling
        if telling is None or (axis := telling.axis) is None:
            return
        found, line = telling.separation, self._line
        scores = 100 * np.maximum(found.scores[line, axis.span], 0, dtype=float)
        chance = 100 * float(found.chance[line])
        color = class_color(telling.codes[line - 1]) if line else pg.mkColor(self.ink.accent)
        self.plot.addItem(pg.PlotCurveItem(axis.positions, scores, pen=self.pen(color, 1.2)))
        ends = np.array([axis.positions.min(), axis.positions.max()])
        self.plot.addItem(pg.PlotCurveItem(ends, np.full(2, chance), pen=self.pen(self.ink.muted, dashed=True)))
        if not self.printing and 0 <= (channel := self._marked - axis.start) < len(scores):
            self.plot.addItem(pg.ScatterPlotItem([axis.positions[channel]], [scores[channel]], brush=self.ink.text))
        self.plot.invertX(axis.descending)
        self.plot.setRange(xRange=tuple(ends), yRange=(0, min(104, 1.1 * max(scores.max(), chance, 1))), padding=0)
        self.set_axis_names(axis.title, "Explained (%)")
        name = f"{telling.classes[line - 1]} against the rest" if line else "All classes"
        self.set_keys([Key(name, color), Key("What chance reaches", self.ink.muted, "dashed")])

    def numbers(self) -> Iterable[Sequence[Any]]:
        if (telling := self._telling) and (axis := telling.axis):
            yield axis.title, "explained"
            yield from zip(axis.positions, telling.separation.scores[self._line, axis.span].round(4), strict=True)
