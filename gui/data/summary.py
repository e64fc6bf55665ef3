"""What was opened: its size, its label column, and every guess made in reading it."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from ...engine.base.arrays import UNLABELED
from ...engine.base.problems import counted
from ...engine.labeling.raters import agreement_in_words
from ..session import Session
from ..widgets.cards import OneLine, heading, note
from ..widgets.layout import action_button, column, holding, narrow_combo, row
from ..widgets.theme import caution_label, plain_label


class DataSummary(QWidget):
    label_column_chosen = Signal(object)

    def __init__(
        self, session: Session, import_action: QAction, labels_action: QAction, settle_action: QAction
    ) -> None:
        super().__init__()
        self._session = session
        self.name, self.size_line = OneLine(bold=True, scale=1.15), plain_label(muted=True)
        self.label_column = narrow_combo("Label column")
        self.label_column.activated.connect(lambda place: self.label_column_chosen.emit(place - 1 if place else None))
        self._label_choice = holding(row(plain_label("Labels in"), (self.label_column, 1), spacing=6))
        self.columns_button = action_button(import_action, "Columns…")
        self.labels_button = action_button(labels_action, "Take labels from a file…")
        buttons = row(self.columns_button, self.labels_button, None, spacing=6)
        raters = self.agreement, self.settle_button = note(), action_button(settle_action, "")
        self.setLayout(column(self.name, self.size_line, self._label_choice, buttons, *raters, spacing=6))
        session.opened.connect(self._show_table)
        session.changed.connect(self._show_size)
        session.changed.connect(self._show_raters)

    def _show_table(self) -> None:
        dataset = self._session.dataset
        self.name.setText(dataset.name)
        has_columns = dataset.record.from_text or bool(dataset.record.channels)
        self._label_choice.setVisible(has_columns or dataset.label_column is not None)
        self.columns_button.setVisible(has_columns)
        self.label_column.clear()
        self.label_column.addItems(["No column", *dataset.table.names])

    def _show_size(self) -> None:
        dataset, own = self._session.dataset, np.count_nonzero(self._session.labeling.codes != UNLABELED)
        self.label_column.setCurrentIndex(0 if dataset.label_column is None else dataset.label_column + 1)
        used = len(set(dataset.feature_columns)) or len(dataset.feature_names)
        features = counted(used, dataset.nouns.features.removesuffix("s"))
        self.size_line.setText(f"{dataset.nouns.counted(dataset.n_rows)}, {own:,} labeled, {features}")

    def _show_raters(self) -> None:
        text, count = agreement_in_words(self._session.labeling), len(self._session.disagreements)
        self.agreement.setText(text)
        self.agreement.setVisible(bool(text))
        self.settle_button.setText(f"Settle {counted(count, 'disagreement')}…")
        self.settle_button.setVisible(count > 0)


class ReadingNotes(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.notices, self.warnings = note(), caution_label()
        self.warnings.setMinimumWidth(1)
        self.setLayout(column(heading("How it was read"), self.warnings, self.notices, spacing=6))
        session.opened.connect(self._show)

    def _show(self) -> None:
        notices = self._session.dataset.notices
        for label, warning in ((self.warnings, True), (self.notices, False)):
            label.setText("\n".join(f"• {notice.text}" for notice in notices if notice.warning == warning))
        if not notices:
            self.notices.setText("Nothing had to be guessed.")
        for label in (self.warnings, self.notices):
            label.setVisible(bool(label.text()))
