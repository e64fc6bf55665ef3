"""What a run found, in a few lines, each with a link to what to do about it."""

from dataclasses import replace
from html import escape

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from ...engine.base.problems import counted
from ...engine.labeling.queues import Queue
from ...engine.reporting.verdict import Remedy, VerdictLine
from ...engine.validation.specimens import once_each
from ..commands.actions import Actions
from ..pages import Page
from ..session import Session
from ..widgets.cards import note
from ..widgets.layout import column
from ..widgets.qt import make

QUEUES = {
    Remedy.LABEL_MORE: Queue.NEXT,
    Remedy.LABEL_UNSEEN: Queue.UNFAMILIAR,
    Remedy.CHECK_SUSPECTS: Queue.SUSPECT,
    Remedy.CHECK_UNSURE: Queue.UNSURE,
    Remedy.CHECK_UNFAMILIAR: Queue.UNFAMILIAR,
    Remedy.CHECK_REPLICATES: Queue.TESTED,
}


class FindingsPanel(QWidget):
    def __init__(self, session: Session, commands: Actions) -> None:
        super().__init__()
        self._session, self._commands, self._lines = session, commands, list[VerdictLine]()
        self._remedies = {
            Remedy.CHECK: commands.show[Page.CHECK],
            Remedy.BALANCE: commands.run,
            Remedy.NAME_SPECIMENS: commands.import_options,
        }
        self.lines = make(QLabel, textFormat=Qt.TextFormat.RichText, wordWrap=True, accessibleName="Findings")
        self.lines.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.lines.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.lines.linkActivated.connect(self._follow)
        self.detail = note()
        self.setLayout(column(self.lines, self.detail, None, spacing=6, margin=6))
        session.changed.connect(lambda: session.soon(self._show))

    def _show(self) -> None:
        session, result = self._session, self._session.result
        self._lines, details = [], ["A run says here what it found, and what to do about it"]
        if result and not session.live and (verdict := session.verdict):
            self._lines, details = list(verdict.lines), [verdict.done]
            if result.predictions is None:
                details.append("What it did not reach has no label")
            elif verdict.helped and VerdictLine(verdict.helped) not in verdict.lines:
                details.append(verdict.helped.removesuffix("."))
            if session.earlier:
                changed = counted(len(session.queues[Queue.CHANGED]), "label")
                details.append(f"{changed} of Fewlabel's changed since run {session.earlier.number}")
        cells = (
            f"<tr><td>•&nbsp;</td><td>{escape(line.text)}{_link(place, line)}</td></tr>"
            for place, line in enumerate(self._lines)
        )
        self.lines.setText(f'<table cellspacing="0" cellpadding="2">{"".join(cells)}</table>')
        self.lines.setVisible(bool(self._lines))
        self.detail.setText(". ".join(details) + ".")

    def _follow(self, link: str) -> None:
        session, line = self._session, self._lines[int(link)]
        if line.remedy in QUEUES:
            session.show_queue(QUEUES[line.remedy])
        elif line.remedy is Remedy.LABEL_CLASS:
            self._offer_row_of(line.code)
            self._commands.show[Page.LABEL].trigger()
        elif line.remedy:
            if line.remedy is Remedy.BALANCE:
                session.set_settings(replace(session.settings, balanced=True), session.trial)
            self._remedies[line.remedy].trigger()

    def _offer_row_of(self, code: int) -> None:
        """Select the row likeliest to be a missed one of this class, and after each label the next."""
        status = self._session.status
        rows = once_each(np.flatnonzero(status.inferred), status.specimens)
        if len(rows):
            nearest = rows[np.abs(status.probabilities[rows, code] - 0.5).argmin()]
            self._session.select([nearest], lambda: self._offer_row_of(code), asked=True)


def _link(place: int, line: VerdictLine) -> str:
    return f' <a href="{place}">{line.remedy.value.replace(" ", "&nbsp;")}</a>' if line.remedy else ""
