"""The spectra with the selected ones over them. A click or a line across curves selects."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QTimer
from PySide6.QtGui import QColor, QCursor
from PySide6.QtWidgets import QToolTip

from ....engine.base.arrays import Ints, no_rows
from ...plots.lasso import is_adding
from ...plots.legend import Key
from ...plots.spectra import Look, SpectraPlot
from ...plots.spectra_curves import Point
from ...session import Session
from ...widgets.describe import row_summary
from ...widgets.theme import plain_tip
from .stroke import StrokeView

# Up to this many selected spectra are drawn in full ink, and always fit the plot.
FEW_SELECTED = 12
REACH_PIXELS = 6
SETTLE_MILLISECONDS = 60
FEWEST_POINTS_IN_VIEW = 4


class SelectingPlot(SpectraPlot):
    def __init__(self, session: Session) -> None:
        self.stroke = StrokeView()
        super().__init__("Spectra", session, Look(), self.stroke)
        self.selected = no_rows()
        self.hover_text = ""
        self._overlay = pg.PlotCurveItem()
        self._labels = no_rows()
        positions = self.curves.positions
        closest = FEWEST_POINTS_IN_VIEW * np.ptp(positions) / len(positions)
        self.stroke.setLimits(xMin=positions[0], xMax=positions[-1], minXRange=closest)
        self.plot.setMouseEnabled(True, False)
        self._settled = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._settled.timeout.connect(self.redraw)
        self.stroke.sigXRangeChanged.connect(lambda: self._settled.start())
        self.stroke.stroked.connect(self._select_crossed)
        self.view.scene().sigMouseClicked.connect(self._on_click)
        self.view.scene().sigMouseMoved.connect(self._name_row)
        session.changed.connect(self._follow_labels)
        session.selected.connect(self._draw_selection)
        self.redraw()

    def fit(self) -> None:
        self.plot.setXRange(*self.curves.positions[[0, -1]], padding=0)
        self.redraw()

    def redraw(self) -> None:
        self._settled.stop()
        super().redraw()
        status = self.session.status
        self._labels, self._names, self._class_keys = status.label, status.classes, self.legend.keys
        self._draw_selection()

    def numbers(self) -> Iterable[Sequence[Any]]:
        rows, names = self.selected, [self.session.dataset.row_name(row) for row in self.selected]
        lines = zip(super().numbers(), [names, *self.curves.values(rows).T], strict=True)
        return [(*classes, *singles) for classes, singles in lines]

    def _follow_labels(self) -> None:
        status = self.session.status
        if status.classes != self._names or not np.array_equal(status.label, self._labels):
            self.redraw()

    def _draw_selection(self) -> None:
        rows = self.session.selection
        self.selected = shown = rows[:: 1 + len(rows) // (self.most_singles + 1)]
        few, color = len(rows) <= FEW_SELECTED, QColor(self.ink.text)
        color.setAlpha(255 if few else 80)
        self.plot.removeItem(self._overlay)
        self._overlay = self.lines(shown, self.pen(color), smooth=few)
        self._overlay.setZValue(10)
        self.plot.addItem(self._overlay, ignoreBounds=True)
        self.fit_height(np.append(self.heights, self.curves.values(shown if few else no_rows(), self.points)))
        name = self.session.dataset.row_name(rows[0]) if len(rows) == 1 else f"{len(rows):,} selected"
        self.set_keys([*self._class_keys, *[Key(name, self.ink.text)] * (len(rows) > 0)])

    def _row_near(self, scene_position: QPointF) -> Ints:
        rows = np.concatenate([self.selected, self.drawn])
        if not len(rows) or not self.stroke.sceneBoundingRect().contains(scene_position):
            return no_rows()
        at, (wide, high) = self.stroke.mapSceneToView(scene_position), self.stroke.viewPixelSize()
        left, middle, right = (self.curves.at(at.x() + side * wide, rows) / high for side in (-1, 0, 1))
        # At a right angle to the curve, so that a steep one is as easy to hit as a flat one.
        pixels = np.nan_to_num(np.abs(middle - at.y() / high) / np.hypot(1, (right - left) / 2), nan=np.inf)
        return rows[[pixels.argmin()]] if pixels.min() <= REACH_PIXELS else no_rows()

    def _on_click(self, event: Any) -> None:
        if self.stroke.sceneBoundingRect().contains(event.scenePos()):
            self._select(self._row_near(event.scenePos()), is_adding(event))

    def _select_crossed(self, start: Point, end: Point, adding: bool) -> None:
        self._select(self.curves.crossing(start, end), adding)

    def _select(self, rows: Ints, adding: bool) -> None:
        self.session.select(np.union1d(self.session.selection, rows) if adding else rows)

    def _name_row(self, scene_position: QPointF) -> None:
        dataset, status = self.session.dataset, self.session.status
        tip = "".join(f"{dataset.row_name(row)}\n{row_summary(status, row)}" for row in self._row_near(scene_position))
        if tip != self.hover_text:
            self.hover_text = tip
            QToolTip.showText(QCursor.pos(), plain_tip(tip), self.view)
