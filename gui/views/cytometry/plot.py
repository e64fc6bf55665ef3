"""The density of events on two axes. The outlines of gates lie over it."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QColor, QShowEvent

from ....engine.base.arrays import UNLABELED, Floats, Ints, no_rows
from ...plots.figure import Figure
from ...plots.lasso import is_adding
from ...plots.legend import Key
from ...plots.marks import MarkLayer, Marks
from ...session import Session
from ...widgets.theme import class_color
from .axes import ChannelAxis
from .density import Density
from .outlines import GateOutline, GateView

# More of the user's own labels, or of selected events, would hide the density if each had a mark.
MOST_MARKED, MOST_RINGED = 300, 30
# A square's side in pixels, for up to so many events.
SQUARES = ((3_000, 4), (30_000, 3), (np.inf, 2))
# Paper shows so many times finer squares.
PRINTED_GRAIN = 2.5
REACH_PIXELS = 9
SETTLE_MILLISECONDS = 100


class GatePlot(Figure):
    """`rows` are the events that are shown. No other can be selected here. A `guess` stands in for the labels."""

    def __init__(self, session: Session) -> None:
        self.gate_view = GateView()
        super().__init__("Gates", view_box=self.gate_view)
        self._session = session
        self.axes: Sequence[ChannelAxis] = ()
        self.rows = no_rows()
        self.outlines: Sequence[GateOutline] = ()
        self.colored_by_class = True
        self.guess: Ints | None = None
        self._density: Density | None = None
        self.picture = pg.ImageItem(axisOrder="col-major")
        self.gate_view.addItem(self.picture, ignoreBounds=True)
        self.marks = MarkLayer(self.gate_view)
        self.plot.setMouseEnabled(True, True)
        self.plot.disableAutoRange()

        self._settled = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._settled.timeout.connect(self.redraw)
        self.gate_view.sigRangeChanged.connect(self._on_moved)
        self.gate_view.sigResized.connect(self._on_moved)
        self.view.scene().sigMouseClicked.connect(self._on_click)
        session.selected.connect(self._redraw_soon)

    def set_axes(self, axes: Sequence[ChannelAxis]) -> None:
        self.axes, self.outlines = axes, ()
        self.set_axis_names(*(axis.title for axis in axes))
        self.fit()

    def set_rows(self, rows: Ints, outlines: Sequence[GateOutline]) -> None:
        self.outlines = outlines
        if not np.array_equal(rows, self.rows):
            self.rows, self._density = rows, None
        self._redraw_soon()

    def fit(self) -> None:
        across, up = ((axis.scale.low, axis.scale.high) for axis in self.axes)
        self.plot.setRange(xRange=across, yRange=up, padding=0.04)
        self._on_moved()
        self.redraw()

    def redraw(self) -> None:
        if not self.axes or not self.isVisible():
            return
        self._settled.stop()
        status, selection = self._session.status, no_rows() if self.printing else self._session.selection
        density = self._density = self._density or self._counted()
        if self.colored_by_class:
            plain = QColor(self.ink.muted).getRgb()[:3]  # type: ignore[index]  # the stubs say object
            labels = status.label if self.guess is None or self.printing else self.guess
            picture = density.by_class(labels, np.array([*status.colors, plain]))
        else:
            picture = density.in_pseudocolor()
        selected = np.zeros(len(status.label), dtype=bool)
        selected[selection] = True
        if len(selection) > MOST_RINGED:
            picture = density.faded(picture, selected)
        (left, right), (bottom, top) = self.gate_view.viewRange()
        self.picture.setImage(picture, levels=None, autoLevels=False)
        self.picture.setRect(QRectF(left, bottom, right - left, top - bottom))
        marks, keys = self._own_marks() if self.colored_by_class else ([], [])
        if 0 < len(selection) <= MOST_RINGED:
            marks.append(Marks(self.points(self.rows[selected[self.rows]]), "s", 19, None, self.ink.accent, 2))
        self.marks.set_marks(marks)
        self.gate_view.set_outlines(self.outlines, self)
        self.set_keys(keys)

    def numbers(self) -> Iterable[Sequence[Any]]:
        dataset, status = self._session.dataset, self._session.status
        names = (*status.classes, "")
        titles = (
            f"arcsinh({one.title} / {one.scale.cofactor:g})" if one.scale.cofactor else one.title for one in self.axes
        )
        placed = zip(self.rows, self.points(self.rows), strict=True)
        return chain(
            [("row", *titles, "label")], ((dataset.row_name(row), *at, names[status.label[row]]) for row, at in placed)
        )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.redraw()

    def _redraw_soon(self) -> None:
        self._session.soon(self.redraw)

    def _counted(self) -> Density:
        side = next(side for most, side in SQUARES if len(self.rows) <= most) / (PRINTED_GRAIN if self.printing else 1)
        shape = max(8, int(self.gate_view.width() / side)), max(8, int(self.gate_view.height() / side))
        return Density.of(self.axes[0].places, self.axes[1].places, self.rows, self.gate_view.viewRange(), shape)

    def _own_marks(self) -> tuple[list[Marks], list[Key]]:
        """A class that was gated has too many labels to mark, and the others' marks stay."""
        status, listed = self._session.status, self._session.labeling.listed
        own = no_rows() if status.own.all() else self.rows[status.own[self.rows]]
        counts, labels = np.bincount(status.label[own], minlength=len(status.classes)), status.label[own]
        marks = [
            Marks(self.points(own[labels == code]), "d", 11, class_color(code), self.ink.text, 0.9)
            for code in listed
            if 0 < counts[code] <= MOST_MARKED / len(listed)
        ]
        keys = [Key("Your label", self.ink.muted, "d")] * bool(marks)
        keys += [Key(status.classes[code], class_color(code), "s") for code in listed]
        return marks, keys + [Key("No label", self.ink.muted, "s")] * bool((status.label == UNLABELED).any())

    def points(self, rows: Ints) -> Floats:
        return np.column_stack([axis.places[rows] for axis in self.axes])

    def _on_moved(self) -> None:
        self._density = None
        for side, axis, view in zip(("bottom", "left"), self.axes, self.gate_view.viewRange(), strict=False):
            self.plot.getAxis(side).setTicks(axis.ticks(*view))
        self._settled.start()

    def _on_click(self, event: Any) -> None:
        if self.axes and self.gate_view.sceneBoundingRect().contains(event.scenePos()):
            at = self.gate_view.mapSceneToView(event.scenePos()).toTuple()
            pixels = np.hypot(*((self.points(self.rows) - at) / self.gate_view.viewPixelSize()).T)
            near = np.flatnonzero(pixels <= REACH_PIXELS)
            self._select(self.rows[near[np.argsort(pixels[near])[:1]]], is_adding(event))

    def _select(self, rows: Ints, adding: bool) -> None:
        selected = np.zeros(self._session.dataset.n_rows, dtype=bool)
        selected[self._session.selection] = adding
        selected[rows] = True
        self._session.select(np.flatnonzero(selected), move_on=lambda: self._session.select(no_rows()))
