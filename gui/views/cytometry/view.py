"""The Gates view: its plot, its tree of gates, and the choices of what it shows."""

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QToolButton

from ....engine.base.arrays import Floats, Ints, Mask, no_rows
from ....engine.geometry.polygons import rows_inside
from ....engine.import_options import Role
from ...background.activity import Activity
from ...plots import saving
from ...session import Session
from ...widgets.layout import class_icon, column, narrow_combo, row
from ...widgets.qt import make
from ...widgets.theme import plain_label
from ..contract import DataView
from .axes import axis_names, telling_axes
from .gating import Gating
from .guessing import Guessing
from .outlines import UNNAMED, GateOutline
from .plot import GatePlot
from .strategy import Strategy
from .tree import GateList

CLASSES, DENSITY = "Classes", "Density"
ALL, OPEN, CLASS, GROUP = "all", "open", "class", "group"
MOST_GROUPS = 400


class GatesView(DataView):
    def __init__(self, session: Session, activity: Activity) -> None:
        super().__init__(session, activity)
        dataset = session.dataset
        self._noun = dataset.nouns.rows
        self._listed: object = None
        self._showing = f"{ALL} 0"
        self._stage: tuple[bool, bool] | None = None
        # The outlines that await a name, and the selection that they made.
        self._drawn: list[Floats] = []
        self._drawn_rows = no_rows()
        groups = dataset.with_role(Role.GROUP)
        self._groups, self._group_codes = dataset.table.levels(groups[0]) if groups else ([], no_rows())
        self.gating, self.guessing = Gating(session), Guessing(self, session)
        self.figure, self.gates = figure, _ = GatePlot(session), GateList(self.gating, self._noun)
        self.key_target = figure.view

        self.across, self.up, self.shown = map(narrow_combo, ("Axis across", "Axis up", f"Which {self._noun} to show"))
        self.shown.setToolTip("A gate holds for all files. Among the labels of one class, a line only selects.")
        self.coloring = make(QComboBox, accessibleName="Color by", toolTip="Color by")
        self.coloring.addItems([CLASSES, DENSITY])
        fit = make(QToolButton, text="Fit", autoRaise=True)
        fit.setToolTip("Show the whole plot. The wheel zooms, and dragging with the right button pans.")
        self.caption = plain_label(muted=True, scale=0.92)
        self.caption.setWordWrap(False)
        self.caption.setMinimumWidth(1)
        # Its tab already names it.
        figure.title.hide()
        for place, control in enumerate((self.shown, self.coloring, fit)):
            figure.header.insertWidget(place, control, 10 * (control is self.shown))
        figure.body.insertLayout(1, row((self.across, 1), plain_label("×"), (self.up, 1)))
        self.setLayout(column((row(self.gates, (figure, 1)), 1), self.caption, spacing=2))
        menu = figure.save_button.menu()
        menu.addSeparator()
        self.save_gates = menu.addAction("Save all gates as one picture…", self._save_gates)
        self.save_counts = menu.addAction("Save the gates' counts as CSV…", self._save_counts)

        for box in (self.across, self.up):
            box.activated.connect(self._set_axes)
        self.shown.activated.connect(self._choose_shown)
        self.gates.chosen.connect(self._enter_gate)
        self.coloring.currentIndexChanged.connect(self._color)
        fit.clicked.connect(figure.fit)
        figure.gate_view.lassoed.connect(self._draw)
        figure.gate_view.moved.connect(self._move)
        session.geometry_changed.connect(self._list_axes)
        session.changed.connect(self._show)
        session.selected.connect(self._on_selected)
        self.guessing.arrived.connect(self._show)
        self._list_axes()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show()

    def _list_axes(self) -> None:
        names = axis_names(self.session.dataset, self.session.source.prepared)
        for box, first in zip((self.across, self.up), self.gating.placing.opening_axes(self.gating.tree), strict=True):
            chosen = box.currentText()
            box.clear()
            box.addItems(names)
            box.setCurrentText(chosen if chosen in names else first)
        self._set_axes()

    def _set_axes(self) -> None:
        self._forget_drawn()
        self.figure.set_axes([self.gating.placing.axis(box.currentText()) for box in (self.across, self.up)])
        self._show()

    def _color(self) -> None:
        self.figure.colored_by_class = self.coloring.currentText() == CLASSES
        self.figure.redraw()

    def _enter_gate(self) -> None:
        """On the axes of the first gate within it, if there is one."""
        for gate in self.gating.tree.children(self.gates.number)[:1]:
            for box, axis in zip((self.across, self.up), gate.axes, strict=True):
                box.setCurrentText(axis.name)
        self._set_axes()

    def _choose_shown(self) -> None:
        self._showing = self.shown.currentData()
        self._forget_drawn()
        self._show()

    def _draw(self, corners: Floats, adding: bool) -> None:
        corners, rows = self.figure.gate_view.thinned(corners), self.figure.rows
        inside = rows[rows_inside(self.figure.points(rows), corners)]
        # A line around a class's rows is a correction, which no gate could repeat.
        is_gate = self._showing.split()[0] in (ALL, GROUP) and len(inside) > 0
        self._drawn = [*self._drawn * adding, corners] if is_gate else self._drawn * adding
        self._drawn_rows = np.union1d(inside, self.session.selection) if adding else inside
        self.session.select(self._drawn_rows, self._deselect, labeler=self._name if self._drawn else None)
        self._show()

    def _name(self, name: str) -> None:
        drawn = self._drawn
        self._deselect()
        self.gating.add(name, self.gates.number, self.figure.axes, drawn)

    def _move(self, number: int, corners: Floats) -> None:
        self.gating.move(number, self.figure.axes, corners)

    def _deselect(self) -> None:
        """A gate leads to no row of a review list: the next step is the next gate."""
        self.session.select(no_rows())

    def _forget_drawn(self) -> None:
        if self._drawn:
            self._deselect()

    def _on_selected(self) -> None:
        if self._drawn and not np.array_equal(self.session.selection, self._drawn_rows):
            self._drawn = []
            self._show()
        if self.session.asked and len(self.session.selection) > 1 and not self.figure.view.hasFocus():
            self._show_cluster(self.session.selection)
        self._describe()

    def _show_cluster(self, rows: Ints) -> None:
        """One that was put forward for review is shown on the axes that set it apart from its class."""
        label = self.session.status.label
        names = telling_axes(self.session.source.prepared, rows, np.flatnonzero(label == label[rows[0]]))
        for box, name in zip((self.across, self.up), names, strict=False):
            box.setCurrentText(name)
        self._set_axes()

    def _show(self) -> None:
        self.session.soon(self._fill)

    def _fill(self) -> None:
        if not self.isVisible():
            return
        # The first label, and the first of a run, would not show in the density's colors.
        stage = bool(self.session.labeling.listed), self.session.result is not None
        if stage != self._stage:
            self._stage = stage
            self.coloring.setCurrentText(CLASSES if any(stage) else DENSITY)
        self._list_shown()
        among = self._in_file()
        self.gates.show_gates(among)
        outlines = self.gating.outlines(self.gates.number, self.figure.axes, among)
        self.figure.guess = self.guessing.labels
        self.figure.set_rows(
            self._rows(among), [*outlines, *(GateOutline(UNNAMED, corners) for corners in self._drawn)]
        )
        for action in (self.save_gates, self.save_counts):
            action.setEnabled(bool(self.gating.tree.gates))
        self._describe()

    def _list_shown(self) -> None:
        labeling, box = self.session.labeling, self.shown
        listed = [(labeling.names[code], code) for code in labeling.listed]
        if (listed, self.session.status.colors) == self._listed:
            return
        self._listed = listed, self.session.status.colors
        box.clear()
        box.addItem("All files and classes" if self._groups else "All classes", f"{ALL} 0")
        box.addItem("Not labeled by you", f"{OPEN} 0")
        for name, code in listed:
            box.addItem(class_icon(code), name, f"{CLASS} {code}")
        for code, name in enumerate(self._groups[:MOST_GROUPS]):
            box.addItem(name, f"{GROUP} {code}")
        box.setCurrentIndex(max(0, box.findData(self._showing)))
        self._showing = box.currentData()

    def _in_file(self) -> Mask:
        """The rows of the file that is shown, or of all."""
        kind, code = self._showing.split()
        return self._group_codes == int(code) if kind == GROUP else np.ones(self.session.dataset.n_rows, dtype=bool)

    def _rows(self, in_file: Mask) -> Ints:
        status, (kind, code) = self.session.status, self._showing.split()
        shown = status.label == int(code) if kind == CLASS else ~status.own if kind == OPEN else in_file
        rows = self.gating.members()[self.gates.number]
        return rows[shown[rows]]

    def _describe(self) -> None:
        rows, selection = self.figure.rows, self.session.selection
        selected = np.zeros(self.session.dataset.n_rows, dtype=bool)
        selected[selection] = True
        count = np.count_nonzero(selected[rows]) if len(selection) > 1 else 0
        if count:
            next_step = "Type a name to keep this gate." if self._drawn else "Type a class to label them."
            text = f"{count:,} of {len(rows):,} selected ({count / len(rows):.1%}). {next_step}"
        elif self.figure.guess is not None:
            text = "A first guess, while the labels update."
        elif self.figure.outlines:
            text = (
                f"{len(rows):,} {self._noun}. Drag a gate or a corner, or choose a gate in the list to gate within it."
            )
        else:
            text = f"{len(rows):,} {self._noun}. Draw around a population to gate it."
        self.caption.setText(text)

    def _strategy(self) -> Strategy:
        return Strategy(self, self.session, self.gating, self._in_file(), self._groups, self._group_codes)

    def _save_gates(self) -> None:
        strategy = self._strategy()
        saving.ask_and_save_picture(strategy, strategy.style)

    def _save_counts(self) -> None:
        saving.ask_and_save_numbers(self._strategy())
