"""The gating strategy as one figure, with a panel for each step, and its counts as a table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLabel, QWidget

from ....engine.base.arrays import Ints, Mask
from ....engine.labeling.gates import ROOT
from ...plots.saving import SCREEN_DPI
from ...plots.style import PrintStyle, Titles, remembered_style
from ...session import Session
from .axes import axis_names
from .gating import Gating
from .plot import GatePlot

MOST_ACROSS = 3


class Strategy:
    """Of the rows `among`. `groups` name the files, and `group_codes` gives each row's."""

    def __init__(
        self, parent: QWidget, session: Session, gating: Gating, among: Mask, groups: Sequence[str], group_codes: Ints
    ) -> None:
        self.title, self.titles = QLabel("Gates"), Titles()
        self._parent, self._session, self._gating, self._among = parent, session, gating, among
        self._groups, self._group_codes = groups, group_codes
        known = set(axis_names(session.dataset, session.source.prepared))
        steps: dict[tuple[int, frozenset[str]], list[str]] = {}
        for gate in gating.tree.below(ROOT):
            if known.issuperset(names := [axis.name for axis in gate.axes]):
                steps.setdefault((gate.parent, frozenset(names)), names)
        self.panels = [(parent, names) for (parent, _), names in steps.items()]
        self._across = int(np.clip(len(self.panels), 2, MOST_ACROSS)) if len(self.panels) != 4 else 2

    @property
    def style(self) -> PrintStyle:
        """As wide as the other figures, and as high as its square panels need."""
        style, lines = remembered_style(self.titles), max(1, -(-len(self.panels) // self._across))
        return replace(style, height_mm=round(style.width_mm / self._across * lines))

    def window(self) -> QWidget:
        return self._parent.window()

    def print_to(self, painter: QPainter, style: PrintStyle) -> None:
        dataset, device = self._session.dataset, painter.device()
        side, side_mm = device.width() / self._across, round(style.width_mm / self._across)
        painter.fillRect(QRectF(0, 0, device.width(), device.height()), Qt.GlobalColor.white)
        plot = GatePlot(self._session)
        plot.colored_by_class = False
        plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        plot.resize(replace(style, width_mm=side_mm, height_mm=side_mm).pixels(SCREEN_DPI).toSize())
        plot.show()
        for place, (parent, names) in enumerate(self.panels):
            rows = self._gating.members()[parent]
            plot.set_axes([self._gating.placing.axis(name) for name in names])
            plot.set_rows(rows[self._among[rows]], self._gating.outlines(parent, plot.axes, self._among))
            title = f"All {dataset.nouns.rows}" if parent == ROOT else self._gating.tree[parent].name
            panel = replace(style, width_mm=side_mm, height_mm=side_mm, titles=Titles(title))
            line, column = divmod(place, self._across)
            plot.print_to(painter, panel, QRectF(column * side, line * side, side, side))
        plot.close()
        plot.deleteLater()

    def numbers(self) -> Iterator[Sequence[Any]]:
        """What lies inside each gate, by file. Results has the shares of the classes, which cover every row."""
        tree, dataset, members = self._gating.tree, self._session.dataset, self._gating.members()
        groups = self._groups or [dataset.name]
        codes = self._group_codes if self._groups else np.zeros(dataset.n_rows, dtype=int)
        counts = {number: np.bincount(codes[rows], minlength=len(groups)) for number, rows in members.items()}
        lines: list[Sequence[Any]] = [("sample", "gate", "parent", dataset.nouns.rows, "percent of parent")]
        for code, group in enumerate(groups):
            for gate in tree.below(ROOT):
                inside, whole = counts[gate.number][code], counts[gate.parent][code]
                parent = "" if gate.parent == ROOT else tree[gate.parent].name
                lines.append((group, gate.name, parent, inside, f"{100 * inside / whole:.3f}" if whole else ""))
        return iter(lines)
