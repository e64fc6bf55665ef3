"""Many marks of a few looks. pyqtgraph's scatter looks up a style for every point, which takes ten times as long."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from typing import Any

import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QTransform

from ...engine.base.arrays import Floats


@dataclass(frozen=True, eq=False)
class Marks:
    """`points` is rows × 2, in the data's units. `symbol` is one of pyqtgraph's; `size` and `line` are in pixels."""

    points: Floats
    symbol: str
    size: float
    fill: QColor | None = None
    outline: str | None = None
    line: float = 1

    def draw(self, painter: QPainter, centers: list[list[float]]) -> None:
        shape = QTransform.fromScale(self.size, self.size).map(Symbols[self.symbol])
        painter.setPen(QPen(QColor(self.outline), self.line) if self.outline else Qt.PenStyle.NoPen)
        painter.setBrush(self.fill or Qt.BrushStyle.NoBrush)
        for x, y in centers:
            painter.drawPath(shape.translated(x, y))

    def stamp(self, ratio: float) -> QPixmap:
        side = ceil(ratio * (self.size + self.line + 2))
        stamp = QPixmap(side, side)
        stamp.setDevicePixelRatio(ratio)
        stamp.fill(Qt.GlobalColor.transparent)
        with QPainter(stamp) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter, [[side / ratio / 2] * 2])
        return stamp


class MarkLayer(pg.GraphicsObject):
    """Covers a view box. It stamps pictures on screen, and draws shapes when a figure is saved."""

    def __init__(self, view: pg.ViewBox) -> None:
        super().__init__(view)
        self._view = view
        self.marks: list[Marks] = []
        self.setExportMode(False)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        view.sigTransformChanged.connect(self._follow_view)

    def set_marks(self, marks: list[Marks]) -> None:
        """Later ones are drawn over earlier ones."""
        self.marks = marks
        self.update()

    def setExportMode(self, export: bool, opts: Mapping[str, Any] | None = None) -> None:
        self._printing = export
        # Kept as a picture, so that moving the selection above it repaints no mark.
        self.setCacheMode(self.CacheMode.NoCache if export else self.CacheMode.DeviceCoordinateCache)

    def boundingRect(self) -> QRectF:
        return self._view.rect()

    def paint(self, painter: QPainter, *_: Any) -> None:
        to_pixels, ratio = self._view.childGroup.transform(), painter.device().devicePixelRatioF()
        corner = self.boundingRect().width(), self.boundingRect().height()
        for marks in self.marks:
            centers = marks.points * (to_pixels.m11(), to_pixels.m22()) + (to_pixels.dx(), to_pixels.dy())
            # An SVG would show those out of view on top of the axes.
            centers = centers[((centers >= 0) & (centers <= corner)).all(axis=1)]
            if self._printing:
                marks.draw(painter, centers.tolist())
            elif len(centers):
                _stamp_at(painter, marks.stamp(ratio), centers)

    def _follow_view(self) -> None:
        self.prepareGeometryChange()
        self.update()


def _stamp_at(painter: QPainter, stamp: QPixmap, centers: Floats) -> None:
    """In one call: each of many would have to win Python's lock back from a run."""
    fragments, shrink = PrimitiveArray(QPainter.PixmapFragment, 10), 1 / stamp.devicePixelRatio()
    fragments.resize(len(centers))
    fragments.ndarray()[:, :2] = centers
    # The part of the stamp to take, its two scales, its rotation and its opacity.
    fragments.ndarray()[:, 2:] = 0, 0, stamp.width(), stamp.height(), shrink, shrink, 0, 1
    painter.drawPixmapFragments(*fragments.drawargs(), stamp)  # type: ignore[call-arg]
