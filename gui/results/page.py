"""The Results step: a tab for each result of the engine's registry."""

from typing import cast

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QTabWidget, QWidget

from ...engine.results import RESULTS
from ..session import Session
from ..widgets.cards import GAP, Card
from ..widgets.layout import action_button, column, holding, row
from .accuracy import ByClassSection, LearningSection, TargetSection
from .counts import CountsSection
from .section import Section
from .telling import TellingSection

# The results that have controls of their own. Any other is shown as a plain `Section`.
SECTIONS: dict[str, type[Section]] = {
    "counts": CountsSection,
    "columns": TellingSection,
    "accuracy": ByClassSection,
    "learning": LearningSection,
    "target": TargetSection,
}


class ResultsPage(QWidget):
    """`report` is the window's command, which the page offers as a button."""

    leave_out = Signal(list)  # columns of the table, no longer to be learned from
    show_rows = Signal()  # they are selected, and are to be seen on the Label step

    def __init__(self, session: Session, report: QAction) -> None:
        super().__init__()
        # A tab's sections are made when it is first shown, as each takes a tenth of a second.
        self.sections: dict[str, Section] = {}
        self.tabs = QTabWidget(documentMode=True)
        for title in dict.fromkeys(result.title for result in RESULTS):
            self.tabs.addTab(holding(row(spacing=0)), title)
        self.tabs.currentChanged.connect(self._fill_tab)
        self.report_button = action_button(report, "Save report…")
        self.tabs.setCornerWidget(self.report_button)
        self.setLayout(column(Card(self.tabs, 4), margin=GAP))
        self._session = session
        session.opened.connect(self._offer_tabs)
        self._offer_tabs()

    def showEvent(self, event: QShowEvent) -> None:
        self._session.soon(self._fill_tab)

    def _fill_tab(self) -> None:
        for result in RESULTS:
            if result.title == self.tabs.tabText(self.tabs.currentIndex()) and result.name not in self.sections:
                section = self.sections[result.name] = SECTIONS.get(result.name, Section)(self._session, result)
                section.leave_out.connect(self.leave_out)
                section.show_rows.connect(self.show_rows)
                cast(QBoxLayout, self.tabs.currentWidget().layout()).addWidget(section, 1)
                section.show()

    def _offer_tabs(self) -> None:
        if self._session.is_open:
            suiting = {result.title for result in RESULTS if result.suits(self._session.dataset)}
            for place in range(self.tabs.count()):
                self.tabs.setTabVisible(place, self.tabs.tabText(place) in suiting)
