"""A view that reports straight lines drawn with the mouse."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal

from ...plots.lasso import is_adding


class StrokeView(pg.ViewBox):
    """The left button draws, and any other pans."""

    stroked = Signal(object, object, bool)  # the line's ends, and whether it adds to the selection

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self._line = pg.PlotCurveItem(pen=pg.mkPen("#888888", width=2, dash=[3, 2]))
        self._line.setZValue(100)
        self.addItem(self._line, ignoreBounds=True)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        now = self.mapToView(event.pos())
        if event.button() != Qt.MouseButton.LeftButton or axis is not None:
            self.translateBy(x=self.mapToView(event.lastPos()).x() - now.x())
            return
        start = self.mapToView(event.buttonDownPos())
        self._line.setData([start.x(), now.x()], [start.y(), now.y()])
        if event.isFinish():
            self._line.clear()
            self.stroked.emit(start.toTuple(), now.toTuple(), is_adding(event))
