"""A view that reports lassos drawn with the mouse."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal

from ...engine.base.arrays import Floats, Ints

MOST_CORNERS = 60


class LassoView(pg.ViewBox):
    """Dragging pans, unless `lasso_on` is set or Shift is held."""

    lassoed = Signal(object, bool)  # the corners, and whether they add to the selection

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.lasso_on = False
        self._corners: list[tuple[float, float]] = []
        self._outline = pg.PlotCurveItem(pen=pg.mkPen("#888888", width=1.5, dash=[3, 2]))
        self._outline.setZValue(100)
        self.addItem(self._outline, ignoreBounds=True)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.isStart() and (self.lasso_on or event.modifiers() & Qt.KeyboardModifier.ShiftModifier):
            self._corners = [self.mapToView(event.buttonDownPos()).toTuple()]
        if not self._corners:
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        self._corners.append(self.mapToView(event.pos()).toTuple())
        corners = np.array(self._corners)
        self._outline.setData(*np.vstack([corners, corners[:1]]).T)
        if event.isFinish():
            self._corners = []
            self._outline.clear()
            self.lassoed.emit(corners, is_adding(event))


def rows_inside(points: Floats, corners: Floats) -> Ints:
    """The points within a polygon, by counting the edges that a ray from each crosses."""
    corners = corners[:: -(-len(corners) // MOST_CORNERS)]
    rows = np.flatnonzero(((points >= corners.min(axis=0)) & (points <= corners.max(axis=0))).all(axis=1))
    x, y = points[rows].T
    inside = np.zeros(len(rows), dtype=bool)
    for (x1, y1), (x2, y2) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        if y1 != y2:
            inside ^= ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * ((x2 - x1) / (y2 - y1)))
    return rows[inside]


def is_adding(event: Any) -> bool:
    return bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
