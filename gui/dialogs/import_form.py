"""The import dialog's settings. Each shows the value in use, whether it was guessed or chosen."""

import codecs
from collections.abc import Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QListView, QSpinBox, QWidget

from ...engine.import_options import ENCODINGS, NO_HEADER, NO_LABEL_COLUMN, SEPARATORS, ImportOptions
from ..widgets.qt import make

if TYPE_CHECKING:
    from ...engine.sources.tables.table import Table

_SEPARATORS = {sign: f"{name.capitalize()}   {sign.strip()}".strip() for name, sign in SEPARATORS.items()}
_DECIMAL_MARKS = {".": "Point   1.5", ",": "Comma   1,5"}
_GUESS = "Guess"


class ImportForm(QWidget):
    """`changed` gives a field of ImportOptions and its new value; `label_chosen`, a column's index or None."""

    changed = Signal(str, object)
    label_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)

        self.label_column = self._choice("&Label column", "The column that holds the classes of the labeled rows.")
        self.label_column.setPlaceholderText(_GUESS)
        self.label_column.activated.connect(self._choose_label)
        self.unlabeled = QLineEdit(placeholderText="only blanks and ?")
        self.unlabeled.setToolTip("A word or number, such as NA or -1, that stands for no label.")
        self.unlabeled.textEdited.connect(lambda text: self.changed.emit("unlabeled", text.strip()))
        self._form.addRow("&Unlabeled marker", self.unlabeled)

        self.sheet = self._choice("&Sheet", "Where in the file the table is.", "sheet")
        self.header_row = make(QSpinBox, minimum=NO_HEADER, maximum=9_999, specialValueText="No header")
        self.header_row.setToolTip("The row that holds the columns' names. Rows above it are skipped.")
        self.header_row.valueChanged.connect(lambda row: self.changed.emit("header_row", row))
        self._form.addRow("&Header row", self.header_row)
        self.separator = self._choice("Se&parator", "What stands between the cells of a row.", "separator")
        self.other_separator = QLineEdit(placeholderText="or type another character", maxLength=1)
        self.other_separator.setAccessibleName("Another separator")
        self.other_separator.textEdited.connect(lambda sign: self.changed.emit("separator", sign or None))
        self._form.addRow(self.other_separator)
        self.decimal = self._choice("&Decimal mark", "Decides how to read numbers such as 1,234.", "decimal")
        self.encoding = self._choice("&Encoding", "Change it if letters look garbled in the preview.", "encoding")
        self.transposed = QCheckBox("Samples are in &columns")
        self.transposed.setToolTip("Each column is a sample, and each row a measurement.")
        self.transposed.clicked.connect(lambda checked: self.changed.emit("transposed", checked))
        self._form.addRow(self.transposed)

    def _choice(self, label: str, tip: str, field: str = "") -> QComboBox:
        box = make(QComboBox, toolTip=tip, maxVisibleItems=20, minimumContentsLength=16)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setView(QListView(uniformItemSizes=True))
        if field:
            box.activated.connect(lambda _: self.changed.emit(field, box.currentData()))
        self._form.addRow(label, box)
        return box

    def _choose_label(self, index: int) -> None:
        self.label_chosen.emit(index - 1 if index else None)

    def show_options(self, options: ImportOptions, table: "Table | None", label: int | None) -> None:
        """Without a table, nothing is known of the file, so every setting is on offer."""
        origin = table.origin if table else None
        self.label_column.clear()
        self.label_column.addItems(["None: label from scratch", *(table.names if table else ())])
        # After a refusal, no label column is known, which is not the same as choosing none.
        unknown = 0 if options.label_column == NO_LABEL_COLUMN else -1
        self.label_column.setCurrentIndex(unknown if label is None else label + 1)
        self.label_column.setEnabled(table is not None)
        self.unlabeled.setEnabled(label is not None)
        if self.unlabeled.text().strip() != (options.unlabeled or ""):
            self.unlabeled.setText(options.unlabeled or "")
        if origin:
            _fill(self.sheet, {name: name for name in origin.sheets}, options.sheet)
        with QSignalBlocker(self.header_row):
            self.header_row.setValue(1 if options.header_row is None else options.header_row)
        _fill(self.separator, _SEPARATORS, options.separator)
        self.other_separator.setText("" if options.separator in _SEPARATORS else options.separator or "")
        _fill(self.decimal, _DECIMAL_MARKS, options.decimal)
        _fill(self.encoding, ENCODINGS, options.encoding and _usual_name(options.encoding))
        self.transposed.setChecked(bool(options.transposed))
        self._form.setRowVisible(self.sheet, self.sheet.count() > 1)
        for field in ("header_row", "separator", "encoding", "transposed"):
            self._form.setRowVisible(getattr(self, field), origin is None or getattr(origin, field) is not None)
        self._form.setRowVisible(self.other_separator, self._form.isRowVisible(self.separator))


def _fill(box: QComboBox, choices: Mapping[str, str], value: str | None) -> None:
    box.clear()
    if value not in choices:
        box.addItem(value or _GUESS, value)
    for choice, text in choices.items():
        box.addItem(text, choice)
    box.setCurrentIndex(max(0, box.findData(value)))


def _usual_name(encoding: str) -> str:
    name = codecs.lookup(encoding).name
    return "utf-8" if name in ("ascii", "utf-8-sig") else name
