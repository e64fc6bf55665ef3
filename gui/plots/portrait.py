"""A row drawn as what it is: a picture, or a spectrum against its class's."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QToolButton

from ...engine.base.arrays import Floats
from ...engine.labeling.explain import Portrait, portrait_of
from ..session import Session
from ..widgets.qt import make
from .figure import Figure
from .legend import Key


class PortraitPlot(Figure):
    """It hides itself for a table that is neither pixels nor spectra."""

    def __init__(self, session: Session) -> None:
        super().__init__("")
        self._session = session
        self._portrait = Portrait()
        self._values: Floats | None = None
        self._typical: Floats | None = None
        self._color = QColor()
        self._turned = False
        self.view.setFixedHeight(135)
        self.turn_button = make(
            QToolButton, text="Flip", autoRaise=True, toolTip="For pictures stored column by column"
        )
        self.turn_button.clicked.connect(self._turn)
        self.header.insertWidget(2, self.turn_button)
        self.hide()
        session.opened.connect(self.recognize)

    def recognize(self) -> None:
        self._portrait = portrait_of(self._session.dataset, self._session.geometry.points)
        self._values = None
        is_picture = self._portrait.pixels is not None
        self.title.setText("Picture" if is_picture else "Spectrum")
        self.turn_button.setVisible(is_picture)
        channels = self._portrait.channels
        self.set_axis_names("" if is_picture else "Column" if channels is None else "Column header", "")
        self.plot.invertX(channels is not None and channels[0] > channels[-1])
        self.plot.showAxes((not is_picture, False, False, not is_picture))
        self.plot.setAspectLocked(is_picture)
        self.plot.invertY(is_picture)

    def show_row(self, values: Floats | None, typical: Floats | None = None, color: QColor | None = None) -> None:
        drawable = values is not None and (self._portrait.is_spectrum or self._portrait.pixels is not None)
        self._values, self._typical, self._color = values if drawable else None, typical, QColor(color or "gray")
        self.setVisible(drawable)
        self.redraw()

    def redraw(self) -> None:
        self.plot.clear()
        self.set_keys([])
        if self._values is None:
            return
        if self._portrait.pixels is not None:
            self._draw_picture(self._values, 0)
            if self._typical is not None:
                self._draw_picture(self._typical[1], 1.15 * len(self._portrait.pixels))
            self.title.setText("Picture" if self._typical is None else "This row, and its class")
        else:
            self._draw_spectrum(self._values)
        self.plot.autoRange(padding=0.02)

    def numbers(self) -> Iterable[Sequence[Any]]:
        values = () if self._values is None else self._values
        return [("column", "value"), *zip(self._session.dataset.feature_names, values, strict=False)]

    def _turn(self) -> None:
        self._turned = not self._turned
        self.redraw()

    def _draw_picture(self, values: Floats, left: float) -> None:
        picture = self._portrait.picture(values)
        image = pg.ImageItem(picture, axisOrder="col-major" if self._turned else "row-major")
        image.setPos(left, 0)
        self.plot.addItem(image)

    def _draw_spectrum(self, values: Floats) -> None:
        places = np.arange(1, len(values) + 1) if self._portrait.channels is None else self._portrait.channels
        keys = [Key("This row", self.ink.text)]
        if self._typical is not None:
            self._color.setAlpha(110)
            low, high = (pg.PlotCurveItem(places, bound, connect="finite") for bound in self._typical[::2])
            self.plot.addItem(pg.FillBetweenItem(low, high, brush=self._color))
            keys.append(Key("Most of its class", self._color, "s"))
        self.plot.plot(places, values, pen=self.pen(self.ink.text), connect="finite")
        self.set_keys(keys)
