"""Why the selected row has its label."""

from collections import defaultdict
from html import escape

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from ...engine.base.arrays import UNLABELED, Floats
from ...engine.base.problems import counted
from ...engine.labeling import explain
from ...engine.labeling.status import Flag, LabelSource
from ...engine.runs.result import Predictions
from ...engine.sources.pictures.album import LearnFrom, has_pictures, learns_from
from ..plots.accuracy import member_title
from ..plots.portrait import PortraitPlot
from ..plots.thumbnails import Thumbnails
from ..session import Session
from ..widgets.describe import FLAG_MEANINGS, row_summary
from ..widgets.layout import column
from ..widgets.theme import class_color, plain_label

MOST_VALUES = 12
LONGEST_NAME = 18
PICTURE_HEIGHT, NEIGHBOR_SIDE = 96, 56


class RowPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.heading = plain_label(bold=True)
        self.portrait = PortraitPlot(session, PICTURE_HEIGHT)
        # The one label of rich text: every piece of the user's goes through `escape`.
        self.reasons = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.reasons.linkActivated.connect(lambda row: session.select([int(row)]))
        for label in (self.heading, self.reasons):
            label.setMinimumWidth(1)
        self.setLayout(column(self.heading, self.portrait, self.reasons, None))
        self._thumbnails, self._is_waiting = Thumbnails.of(session), False
        self._thumbnails.arrived.connect(self._show_arrivals)
        session.selected.connect(self._show)
        session.changed.connect(self._show)

    def _show(self) -> None:
        session, self._is_waiting = self._session, False
        if len(session.selection) != 1:
            self.portrait.show_row(None)
            self.heading.setText(f"{counted(len(session.selection), 'row')} selected" if len(session.selection) else "")
            self.reasons.setText(self._tally() or "Select a row, on the map or in a list, to see why it has its label.")
            return
        row, status = int(session.selection[0]), session.status
        code = status.label[row]
        classmates = np.flatnonzero((status.label == code) & (code != UNLABELED))
        classmates = classmates[classmates != row]
        is_only_picture = has_pictures(session.dataset) and learns_from(session.dataset) == LearnFrom.PICTURES
        typical = (
            explain.typical_range(session.dataset.X, classmates) if len(classmates) and not is_only_picture else None
        )
        self.heading.setText(f"{session.dataset.row_name(row)}: {row_summary(status, row)}")
        self.portrait.show_row(row, typical, class_color(code))
        found = session.result.predictions if session.result else None
        parts = [self._origin(row), self._neighbors(row)]
        if found and status.inferred[row]:
            parts += [self._votes(row, found), self._cut_edge(row, found)]
        lines = "".join(f'<p style="margin: 0 0 4px 0">{part}</p>' for part in parts if part)
        self.reasons.setText(lines + self._values(row, typical))

    def _class(self, code: int) -> str:
        name = escape(self._session.status.classes[code])
        return f'<span style="color: {class_color(code).name()}">■</span>&nbsp;{name}'

    def _tally(self) -> str:
        counts = np.bincount(self._session.status.label[self._session.selection] + 1, minlength=1)
        lines = [f"{self._class(code)}: {counts[code + 1]:,}" for code in np.flatnonzero(counts[1:]).tolist()]
        return "<br>".join([*lines, f"No label: {counts[0]:,}"] if counts[0] else lines)

    def _origin(self, row: int) -> str:
        status = self._session.status
        origin = {
            LabelSource.AUGMENTED: f"Added to the labeled set in round {status.round[row]}.",
            LabelSource.PREDICTED: "Predicted by the final vote.",
            LabelSource.EDITED: "You set this label.",
            LabelSource.ACCEPTED: "You accepted this prediction.",
        }.get(LabelSource(status.source[row]), "")
        return f"{origin} {FLAG_MEANINGS.get(Flag(status.flag[row]), '')}".strip()

    def _neighbors(self, row: int) -> str:
        session = self._session
        nearest = explain.nearest_labeled(session.geometry.points, np.flatnonzero(session.status.own), row)
        name, label = session.dataset.row_name, session.status.label
        if len(nearest) and self._thumbnails.available:
            return f"<b>Nearest labeled pictures</b>{self._pictures(nearest.tolist())}"
        links = (f'<a href="{other}">{escape(name(other))}</a> {self._class(label[other])}' for other in nearest)
        return f"<b>Nearest labeled rows</b><br>{'<br>'.join(links)}" if len(nearest) else ""

    def _pictures(self, rows: list[int]) -> str:
        pictures = [self._thumbnails.html(row, NEIGHBOR_SIDE) for row in rows]
        self._is_waiting = any(self._thumbnails.image(row, NEIGHBOR_SIDE) is None for row in rows)
        cells = (
            f'<td width="{NEIGHBOR_SIDE + 36}"><a href="{row}">{picture or "not shown"}</a><br>'
            f"<small>{self._class(self._session.status.label[row])}</small></td>"
            for row, picture in zip(rows, pictures, strict=True)
        )
        return f"<table cellspacing=0><tr>{''.join(cells)}</tr></table>"

    def _show_arrivals(self) -> None:
        if self._is_waiting:
            self._show()

    def _votes(self, row: int, found: Predictions) -> str:
        voters = defaultdict(list)
        for name, labels in found.votes.items():
            if labels[row] != UNLABELED:
                voters[int(self._session.labeling.current(labels[row]))].append(escape(member_title(name)))
        ranked = sorted(voters.items(), key=lambda item: -len(item[1]))
        lines = [f"{self._class(code)}: {', '.join(names)}" for code, names in ranked]
        return f"<b>Votes</b><br>{'<br>'.join(lines)}" if lines else ""

    def _cut_edge(self, row: int, found: Predictions) -> str:
        if found.cut_edge is None or np.isnan(found.cut_edge[row]):
            return ""
        flag = Flag(self._session.status.flag[row])
        ruling = flag.word if flag in (Flag.RELABELED, Flag.REJECTED) else "passed"
        return f"<b>Neighbor test:</b> {ruling} (cut-edge u = {found.cut_edge[row]:.1f}; lower is safer)"

    def _values(self, row: int, typical: Floats | None) -> str:
        dataset = self._session.dataset
        # The features of a picture come last, and mean nothing one by one.
        unnamed = has_pictures(dataset) and learns_from(dataset) != LearnFrom.COLUMNS
        named = dataset.X.shape[1] - (dataset.details.features.shape[1] if unnamed else 0)
        if not named:
            return ""
        values = dataset.X[row, :named]
        if typical is None:
            lines = [_line(dataset.feature_names[i], _number(value)) for i, value in enumerate(values[:MOST_VALUES])]
            return f"<b>Values</b><table cellspacing=0>{''.join(lines)}</table>"
        lines = []
        factors = self._session.source.prepared.scaler.factor[:named]
        for i in explain.most_unusual(values, typical[:, :named], factors)[:MOST_VALUES]:
            low, _, high = typical[:, i]
            arrow = " ▲" if values[i] > high else " ▼" if values[i] < low else ""
            lines.append(
                _line(dataset.feature_names[i], _number(values[i]) + arrow, f"{_number(low)} to {_number(high)}")
            )
        head = "".join(f"<th align=left>{title}&nbsp;&nbsp;</th>" for title in ("Values", "This row", "Its class"))
        return f"<table cellspacing=0><tr>{head}</tr>{''.join(lines)}</table>"


def _number(value: float) -> str:
    if np.isnan(value):
        return "missing"
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e7 else f"{value:.{3 if abs(value) < 1 else 4}g}"


def _line(name: str, *cells: str) -> str:
    name = name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"
    return "<tr>" + "".join(f"<td>{escape(cell)}&nbsp;&nbsp;</td>" for cell in (name, *cells)) + "</tr>"
