"""How many rows have joined the labeled set, by round and class."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg

from ...engine.base.arrays import Ints
from ...engine.reporting.wording import why_it_stopped
from ...engine.runs.result import RunResult
from ..session import Session
from ..widgets.theme import class_color
from .figure import Figure
from .legend import Key
from .rounds import set_round_axis

MOST_BARS = 50


class CountsPlot(Figure):
    legend_lines = 1

    def __init__(self, session: Session) -> None:
        super().__init__("Rows added to the labeled set", "Round", "Rows")
        self._session = session
        session.changed.connect(self.redraw)
        self.redraw()

    def redraw(self) -> None:
        self.plot.clear()
        result = self._session.result
        if result is None or not any(len(one.rows) or len(one.rejected) for one in result.rounds):
            ended = why_it_stopped(result) if result else ""
            self.set_placeholder(ended or "Added rows are counted here, by class.")
            return
        self.set_placeholder("")
        added, relabeled, rejected = self._totals(result)
        numbers = np.arange(len(added))
        step = -(-len(added) // MOST_BARS)
        shown = numbers[::-step]
        tops = added.cumsum(axis=1)
        codes = np.flatnonzero(added[-1]).tolist()
        for code in codes:
            heights, fill = added[shown, code], class_color(code)
            bars = pg.BarGraphItem(x=shown, y1=tops[shown, code], height=heights, width=0.8 * step, brush=fill)
            bars.setOpts(pen=pg.mkPen(None))
            self.plot.addItem(bars)
        keys = []
        for name, counts, color in (("Relabeled", relabeled, self.ink.text), ("Rejected", rejected, self.ink.warning)):
            if counts.any():
                self.plot.plot(numbers, counts, pen=self.pen(color, 2), antialias=True)
                keys.append(Key(name, color))
        set_round_axis(self.plot, int(numbers[-1]), padding=0.5 * step)
        self.plot.setYRange(0, 1.05 * max(tops[-1, -1], rejected.max()), padding=0)
        self.set_keys([*keys, *(Key(self._session.labeling.names[code], class_color(code), "s") for code in codes)])

    def numbers(self) -> Iterable[Sequence[Any]]:
        result, labeling = self._session.result, self._session.labeling
        if result is None:
            return ()
        added, relabeled, rejected = self._totals(result)
        totals = np.column_stack([np.arange(len(added)), added[:, labeling.listed], relabeled, rejected])
        return [("round", *(labeling.names[code] for code in labeling.listed), "relabeled", "rejected"), *totals]

    def _totals(self, result: RunResult) -> tuple[Ints, Ints, Ints]:
        """After each round: rows added per class, rows relabeled, and rows that stand rejected."""
        labeling = self._session.labeling
        added = [np.bincount(labeling.current(one.labels), minlength=len(labeling.names)) for one in result.rounds]
        waiting = np.zeros(len(result.given), dtype=bool)
        rejected = []
        for one in result.rounds:
            waiting[one.rejected], waiting[one.rows] = True, False
            rejected.append(np.count_nonzero(waiting))
        return np.cumsum(added, axis=0), np.cumsum([len(one.relabeled) for one in result.rounds]), np.array(rejected)
