"""Set a saved figure's size, font and titles, beside a preview of it."""

from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QFont, QPixmap
from PySide6.QtWidgets import QDialog, QFontComboBox, QFormLayout, QLabel, QLineEdit, QPushButton, QSpinBox

from ..widgets.layout import column, make_primary, row
from ..widgets.qt import make
from . import saving
from .style import MILLIMETERS_PER_INCH, PrintStyle, Titles, remember, remembered_style

PREVIEW_WIDTH, PREVIEW_HEIGHT = 640, 470
SETTLE_MILLISECONDS = 150


class StyleDialog(QDialog):
    """`axis_names` are the figure's own. What is set here holds for its later copies and saves too."""

    def __init__(self, figure: saving.Printable, axis_names: tuple[str, str]) -> None:
        super().__init__(figure.window())
        self.setWindowTitle(f"Size, font and titles: {figure.title.text()}")
        self._figure, self._axis_names = figure, axis_names
        style, titles = remembered_style(figure.titles), figure.titles
        self.title = make(QLineEdit, titles.title, placeholderText="None")
        self.x_name = QLineEdit(axis_names[0] if titles.x_name is None else titles.x_name)
        self.y_name = QLineEdit(axis_names[1] if titles.y_name is None else titles.y_name)
        self.width_mm = QSpinBox(minimum=50, maximum=400, value=style.width_mm, suffix=" mm")
        self.height_mm = QSpinBox(minimum=40, maximum=400, value=style.height_mm, suffix=" mm")
        self.family = make(QFontComboBox, maximumWidth=200)
        self.family.setCurrentFont(QFont(style.font) if style.font else self.font())
        self.points = QSpinBox(minimum=5, maximum=24, value=style.points, suffix=" pt")
        self.dpi = QSpinBox(minimum=72, maximum=600, value=style.dpi, suffix=" dpi")
        form = QFormLayout()
        for name, field in {
            "&Title": self.title,
            "&Across": self.x_name,
            "&Up": self.y_name,
            "&Width": self.width_mm,
            "&Height": self.height_mm,
            "&Font": self.family,
            "Font si&ze": self.points,
            "&Resolution": self.dpi,
        }.items():
            form.addRow(name, field)

        self.preview = make(QLabel, alignment=Qt.AlignmentFlag.AlignCenter, accessibleName="Preview")
        self.preview.setFixedSize(PREVIEW_WIDTH, PREVIEW_HEIGHT)
        self.copy_button, self.save_button, close = QPushButton("Copy"), QPushButton("Save…"), QPushButton("Close")
        make_primary(self.save_button)
        self.save_button.setDefault(True)
        self.copy_button.clicked.connect(lambda: saving.copy_picture(figure))
        self.save_button.clicked.connect(lambda: saving.ask_and_save_picture(figure))
        close.clicked.connect(self.accept)
        controls = column(form, None, row(close, self.copy_button, self.save_button), spacing=8)
        self.setLayout(row(self.preview, controls, spacing=12, margin=10))

        self._settled = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._settled.timeout.connect(self._show_preview)
        for line in (self.title, self.x_name, self.y_name):
            line.textChanged.connect(self._adopt)
        for box in (self.width_mm, self.height_mm, self.points, self.dpi):
            box.valueChanged.connect(self._adopt)
        self.family.currentFontChanged.connect(self._adopt)
        self._show_preview()

    def _adopt(self) -> None:
        # A name that was left alone goes on following the figure, as when the map's axes change.
        typed = (self.x_name.text(), self.y_name.text())
        names = [None if text == own else text for text, own in zip(typed, self._axis_names, strict=True)]
        self._figure.titles = Titles(self.title.text(), *names)
        size = self.width_mm.value(), self.height_mm.value(), self.dpi.value()
        remember(PrintStyle(*size, self.family.currentFont().family(), self.points.value()))
        self._settled.start()

    def _show_preview(self) -> None:
        style, ratio = remembered_style(self._figure.titles), self.devicePixelRatioF()
        dpi = ratio * MILLIMETERS_PER_INCH * min(PREVIEW_WIDTH / style.width_mm, PREVIEW_HEIGHT / style.height_mm)
        picture = QPixmap.fromImage(saving.to_image(self._figure, replace(style, dpi=int(dpi))))
        picture.setDevicePixelRatio(ratio)
        self.preview.setPixmap(picture)
