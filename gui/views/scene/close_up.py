"""One pixel in its surroundings, with no label over them: what a spot check asks about."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from ...plots.figure import Figure
from .canvas import SceneCanvas

# The lines of the scene that are in view at first.
SPAN = 48


class CloseUp(Figure):
    """In the colors that the user chose for `canvas`."""

    def __init__(self, canvas: SceneCanvas, height: int) -> None:
        super().__init__("The marked pixel. The wheel zooms.")
        self._canvas, self.marker = canvas, pg.ScatterPlotItem()
        self.plot.addItem(pg.ImageItem(canvas.in_color, axisOrder="row-major", levels=None, autoLevels=False))
        self.plot.addItem(self.marker)
        self.plot.showAxes(False)
        self.plot.setMouseEnabled(True, True)
        self.plot.setAspectLocked()
        self.plot.invertY()
        self.save_button.hide()
        self.view.setFixedHeight(height)

    def show_row(self, row: int) -> None:
        x, y = self._canvas.mark(self.marker, np.array([row]))[0]
        self.plot.setRange(QRectF(x - SPAN / 2, y - SPAN / 2, SPAN, SPAN), padding=0)
