"""The map of all rows: color is class, shape is source, and flagged rows are ringed."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QTimer
from PySide6.QtGui import QColor, QCursor, QShowEvent
from PySide6.QtWidgets import QToolButton, QToolTip

from ...engine.base.arrays import UNLABELED, Floats, Ints, no_rows
from ...engine.geometry.polygons import rows_inside
from ...engine.labeling.status import Flag, LabelSource
from ..session import Session
from ..widgets.describe import FLAG_NAMES, row_summary
from ..widgets.qt import make
from ..widgets.theme import class_color, plain_tip
from ..widgets.toggles import ToggleButton
from .figure import Figure
from .lasso import LassoView, is_adding
from .legend import Key
from .map_axes import MapAxes
from .map_colors import Coloring
from .map_look import MapLook
from .marks import MarkLayer, Marks
from .thumbnails import Thumbnails

# More points than this only hide each other, and slow the drawing. Zooming in shows the rest.
MOST_POINTS = 6_000
MOST_GIVEN = 2_000
MOST_FLAGGED = 1_000
MOST_OUTLINED = 400
REACH_PIXELS = 9
HOVER_SIDE = 128
SETTLE_MILLISECONDS = 150

SHAPES = {
    LabelSource.NONE: "o",
    LabelSource.PREDICTED: "t1",
    LabelSource.AUGMENTED: "o",
    LabelSource.GIVEN: "d",
    LabelSource.EDITED: "s",
    LabelSource.ACCEPTED: "p",
}
SOURCE_NAMES = {
    LabelSource.GIVEN: "Given",
    LabelSource.EDITED: "Edited",
    LabelSource.ACCEPTED: "Accepted",
    LabelSource.AUGMENTED: "Added",
    LabelSource.PREDICTED: "Predicted",
}
OWNERS = {LabelSource.GIVEN: "Yours", LabelSource.AUGMENTED: "Fewlabel's"}
# With the shapes hidden, every row is drawn as a plain dot.
PLAIN = LabelSource.AUGMENTED
# How many pixels larger the user's own rows are drawn.
OWN_GROWTH = {LabelSource.GIVEN: 4.5, LabelSource.EDITED: 2}
RING_SHAPES = {Flag.RELABELED: "o", Flag.REJECTED: "s", Flag.UNFAMILIAR: "t", Flag.DISAGREES: "d", Flag.SUSPECT: "o"}


class MapPlot(Figure):
    legend_lines = 7

    def __init__(self, session: Session, *, for_labeling: bool = False) -> None:
        """`for_labeling`, it tells only the user's labels from Fewlabel's, and rings only what the user can act on."""
        self._for_labeling = for_labeling
        self.lasso_view = LassoView()
        super().__init__("Map", view_box=self.lasso_view)
        self._session = session
        self.points: Floats = np.empty((0, 2))
        self.drawn = no_rows()
        self._shuffled = no_rows()
        self._in_view: Ints | None = None
        self.hover_text, self._hovered = "", no_rows()
        self._thumbnails = Thumbnails.of(session)
        self.dots, self._selection = MarkLayer(self.lasso_view), MarkLayer(self.lasso_view)
        self.plot.setMouseEnabled(True, True)
        self.plot.disableAutoRange()

        self.axes = MapAxes(session, lazy=for_labeling)
        self.axes.waiting.connect(self._wait)
        self.axes.ready.connect(self._set_points)
        self.body.insertWidget(1, self.axes)
        self.lasso_button = make(ToggleButton, text="Lasso", checkable=True, autoRaise=True)
        self.lasso_button.setToolTip("Drag around rows to select them. Holding Shift does the same.")
        self.lasso_button.toggled.connect(lambda on: setattr(self.lasso_view, "lasso_on", on))
        fit = make(
            QToolButton, text="Fit", autoRaise=True, toolTip="Show all rows. The wheel zooms, and dragging pans."
        )
        fit.clicked.connect(self._fit)
        self.look = MapLook(session)
        self.title.setVisible(not for_labeling)
        self.look.changed.connect(self.redraw)
        for place, control in enumerate((self.axes.kind, self.look, self.lasso_button, fit)):
            self.header.insertWidget(2 + place, control)

        self._settled = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._settled.timeout.connect(self.redraw)
        self.lasso_view.sigRangeChanged.connect(self._on_moved)
        self.view.scene().sigMouseClicked.connect(self._on_click)
        self.lasso_view.lassoed.connect(lambda corners, adding: self._select(rows_inside(self.points, corners), adding))
        self.view.scene().sigMouseMoved.connect(self._on_hover)
        self._thumbnails.arrived.connect(self._name_row)
        session.changed.connect(self._follow)
        session.selected.connect(self._draw_selection)
        session.closing.connect(self._forget_hover)

    def redraw(self) -> None:
        if self.is_empty or not len(self.points):
            return
        self.drawn = drawn = self._rows_to_draw()
        coloring = self.look.coloring() or self._by_class()
        sources = self._sources()[drawn] if self.look.shapes.isChecked() else np.full(len(drawn), PLAIN)
        # The last of the brushes is for no label.
        brushes = [*coloring.colors, self.ink.faint]
        looks = sources.astype(int) * len(brushes) + coloring.codes[drawn] % len(brushes)
        dots = []
        for look in np.unique(looks):
            source, color = divmod(int(look), len(brushes))
            dots.append(self._dots_of(drawn[looks == look], LabelSource(source), QColor(brushes[color])))
        rings, flag_keys = self._rings() if self.look.flags.isChecked() else ([], [])
        # Unlabeled rows lie lowest, and the user's own on top.
        self.dots.set_marks([*sorted(dots, key=lambda marks: marks.outline is not None), *rings])
        self.set_keys([*self._shape_keys(), *flag_keys, *self._color_keys(coloring)])
        self._draw_selection()

    def showEvent(self, event: QShowEvent) -> None:
        self.axes.catch_up()
        self.redraw()

    def _follow(self) -> None:
        if self.isVisible():
            self._session.soon(self.redraw)

    def _sources(self) -> Ints:
        status = self._session.status
        if self._for_labeling:
            return status.own * np.int8(LabelSource.GIVEN) + status.inferred * np.int8(PLAIN)
        return status.source

    def numbers(self) -> Iterable[Sequence[Any]]:
        status, dataset, points = self._session.status, self._session.dataset, self.points
        names = (*status.classes, "")
        rows = (
            (dataset.row_name(row), *points[row], names[label], LabelSource(source).word, Flag(flag).word)
            for row, (label, source, flag) in enumerate(zip(status.label, status.source, status.flag, strict=True))
        )
        return chain([("row", "x", "y", "label", "source", "flag")], rows)

    def _wait(self, text: str) -> None:
        self.points, self.drawn = np.empty((0, 2)), no_rows()
        self.set_placeholder(text)

    def _set_points(self, points: Floats, x_name: str, y_name: str) -> None:
        self.points = points.astype(np.float64)
        placed = np.flatnonzero(np.isfinite(points[:, 0]) & np.isfinite(points[:, 1]))
        self._shuffled, self._in_view = np.random.default_rng(0).permutation(placed), None
        self.set_axis_names(x_name, y_name)
        self.set_placeholder("" if len(placed) else "No row has a value in both of these columns.")
        self._fit()
        self._session.soon(self.redraw)

    def _fit(self) -> None:
        if len(self._shuffled) and not self.is_empty:
            across, up = ((np.nanmin(places), np.nanmax(places)) for places in self.points.T)
            self.plot.setRange(xRange=across, yRange=up, padding=0.05)

    def _on_moved(self) -> None:
        self._in_view = None
        if len(self.points) > MOST_POINTS:
            self._settled.start()

    def _rows_to_draw(self) -> Ints:
        """Every row of a small table. Of a large one, a steady sample of those in view, rich in flags."""
        rows, status = self._shuffled, self._session.status
        if len(rows) <= MOST_POINTS:
            return rows
        if self._in_view is None:
            (left, right), (bottom, top) = self.lasso_view.viewRange()
            x, y = self.points.T
            self._in_view = rows[((x >= left) & (x <= right) & (y >= bottom) & (y <= top))[rows]]
        rows = self._in_view
        own, flags = rows[status.own[rows]], status.flag[rows]
        flagged = [rows[flags == flag][:MOST_FLAGGED] for flag in RING_SHAPES]
        return np.unique(np.concatenate([rows[:MOST_POINTS], own[:MOST_GIVEN], *flagged]))

    @property
    def _dot_size(self) -> float:
        return float(np.clip(10 - 1.5 * np.log10(max(1, len(self.drawn))), 4, 8))

    def _by_class(self) -> Coloring:
        status = self._session.status
        return Coloring(status.label, status.classes, [class_color(code) for code in range(len(status.classes))])

    def _shape_keys(self) -> list[Key]:
        counts = np.bincount(self._sources(), minlength=len(LabelSource)) * self.look.shapes.isChecked()
        names = OWNERS if self._for_labeling else SOURCE_NAMES
        return [Key(name, self.ink.muted, SHAPES[source]) for source, name in names.items() if counts[source]]

    def _color_keys(self, coloring: Coloring) -> list[Key]:
        by_class = coloring.codes is self._session.status.label
        if by_class and self._for_labeling and not self.printing:
            # The list of classes is beside it.
            return []
        codes = self._session.labeling.listed if by_class else range(len(coloring.names))
        keys = [Key(coloring.names[code], coloring.colors[code], "s") for code in codes]
        if (coloring.codes == UNLABELED).any():
            keys.append(Key("No label" if by_class else "Other or none", self.ink.faint, "s"))
        return keys if by_class else [Key(f"{self.look.color.currentText()}:", self.ink.background, "none"), *keys]

    def _dots_of(self, rows: Ints, source: LabelSource, brush: QColor) -> Marks:
        stands_out = source in OWN_GROWTH and self._few_of(source)
        brush.setAlpha(255 if stands_out else 205)
        size = self._dot_size + (SHAPES[source] != "o") + (OWN_GROWTH[source] if stands_out else 0)
        return Marks(self.points[rows], SHAPES[source], size, brush, self.ink.text if stands_out else None, 0.9)

    def _few_of(self, source: LabelSource) -> bool:
        """Outlines pick out a few of the user's own rows; on many they would only hide the colors."""
        count = np.count_nonzero(self._sources()[self.drawn] == source)
        return bool(count <= min(MOST_OUTLINED, len(self.drawn) / 2))

    def _rings(self) -> tuple[list[Marks], list[Key]]:
        flags, rings, keys = self._session.status.flag, [], []
        for flag, shape in RING_SHAPES.items():
            if self._for_labeling and flag in (Flag.RELABELED, Flag.REJECTED):
                continue
            if count := np.count_nonzero(flags == flag):
                color, growth, line = (self.ink.warning, 13, 2) if flag is Flag.SUSPECT else (self.ink.muted, 4, 0.8)
                points = self.points[self.drawn[flags[self.drawn] == flag]]
                rings.append(Marks(points, shape, self._dot_size + growth, None, color, line))
                keys.append(Key(f"{FLAG_NAMES[flag]} ({count:,})", color, shape, hollow=True))
        return rings, keys[::-1]

    def _draw_selection(self) -> None:
        rows = self._session.selection if len(self.points) and not self.printing else no_rows()
        rows = self.drawn[np.isin(self.drawn, rows, kind="table")] if len(rows) > MOST_POINTS else rows
        shape, growth, line = ("s", 21, 2) if len(rows) == 1 else ("o", 5, 1)
        self._selection.set_marks(
            [Marks(self.points[rows], shape, self._dot_size + growth, None, self.ink.accent, line)]
        )

    def _row_near(self, scene_position: QPointF) -> Ints:
        if not len(self.drawn):
            return no_rows()
        at = self.lasso_view.mapSceneToView(scene_position)
        pixels = np.hypot(*((self.points[self.drawn] - at.toTuple()) / self.lasso_view.viewPixelSize()).T)
        return self.drawn[[pixels.argmin()]] if pixels.min() <= REACH_PIXELS else no_rows()

    def _on_click(self, event: Any) -> None:
        if self.lasso_view.sceneBoundingRect().contains(event.scenePos()):
            self._select(self._row_near(event.scenePos()), is_adding(event))

    def _select(self, rows: Ints, adding: bool) -> None:
        self._session.select(np.union1d(self._session.selection, rows) if adding else rows)

    def _on_hover(self, scene_position: QPointF) -> None:
        self._hovered = self._row_near(scene_position)
        self._name_row()

    def _name_row(self) -> None:
        session, tip = self._session, ""
        for row in self._hovered.tolist():
            tip = plain_tip(f"{session.dataset.row_name(row)}\n{row_summary(session.status, row)}")
            if picture := self._thumbnails.html(row, HOVER_SIDE):
                tip = tip.replace("<qt>", f"<qt>{picture}<br>", 1)
        if tip != self.hover_text:
            self.hover_text = tip
            QToolTip.showText(QCursor.pos(), tip, self.view)

    def leaveEvent(self, event: QEvent) -> None:
        self._forget_hover()

    def _forget_hover(self) -> None:
        self._hovered, self.hover_text = no_rows(), ""
