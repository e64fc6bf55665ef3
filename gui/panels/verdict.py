"""The verdict in a sentence, and what to do next."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from ...engine.base.problems import counted
from ...engine.labeling.queues import Queue
from ...engine.reporting.verdict import spot_check, verdict
from ...engine.reporting.wording import measured_on
from ..session import Session
from ..widgets.layout import action_button, column, make_primary, row
from ..widgets.theme import caution_label, plain_label


class VerdictPanel(QWidget):
    def __init__(self, session: Session, export: QAction, check: QAction) -> None:
        super().__init__()
        self._session = session
        self.sentence = plain_label(bold=True, scale=1.05)
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.detail = plain_label(muted=True, scale=0.92)
        self.stale = caution_label()
        self.export_button = action_button(export, "Export…")
        self.check_button = action_button(check, "Spot check…")
        buttons = row((self.export_button, 1), (self.check_button, 1))
        self.setLayout(column(self.sentence, self.detail, self.stale, buttons))
        session.changed.connect(self._show)
        session.settings_changed.connect(self._show)

    def _show(self) -> None:
        session = self._session
        if not session.is_open:
            return
        sentence, detail = self._words()
        self.sentence.setText(sentence)
        self.detail.setText(detail)
        self.detail.setVisible(bool(detail))
        stale = session.stale_because
        self.stale.setText(f"The {stale} have changed. Press F5 to run again." if stale else "")
        self.stale.setVisible(bool(stale))
        make_primary(self.export_button, session.up_to_date)

    def _words(self) -> tuple[str, str]:
        session, result = self._session, self._session.result
        if session.live:
            added = counted(int(session.status.inferred.sum()), "row")
            return f"Working: {added} added so far.", "Stop keeps the last finished round."
        if result is None:
            if session.has_two_classes:
                return "Ready. Press Run.", "The verdict will say how far to trust the result, and what to check."
            return "Start by labeling a few rows.", "Type a class for each row below. Two classes are enough to run."
        details = [f"{measured_on(result)}."] if result.predictions else ["Rows that were not reached have no label."]
        if session.earlier:
            changed = counted(len(session.queues[Queue.CHANGED]), "inferred label")
            details.append(f"{changed} changed since run {session.earlier.number}.")
        sentence = f"{verdict(result, session.status)} {spot_check(session.labeling, result)}"
        return sentence.strip(), " ".join(details)
