"""Save a figure as PNG, SVG or PDF, and its numbers as CSV."""

import csv
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QLabel, QSpinBox, QWidget

from ...engine.base.files import replacing
from ..background.jobs import Job
from ..widgets.file_dialogs import ask_save_path
from ..widgets.questions import ask, ask_fields
from .strokes import with_plain_strokes

MILLIMETERS_PER_INCH = 25.4
SCREEN_DPI = 96
HEIGHT_PER_WIDTH = 0.72
FULL_PAGE_WIDTH = 170


class Printable(Protocol):
    title: QLabel

    def window(self) -> QWidget: ...

    def print_to(self, painter: QPainter, size: QSizeF) -> None: ...

    def numbers(self) -> Iterable[Sequence[Any]]: ...


def to_image(figure: Printable, width_mm: int = FULL_PAGE_WIDTH, dpi: int = 200) -> QImage:
    image = QImage(_size(width_mm, dpi).toSize(), QImage.Format.Format_RGB32)
    _paint(figure, image, width_mm)
    # Set after painting: fonts would otherwise be scaled twice.
    image.setDotsPerMeterX(round(1000 * dpi / MILLIMETERS_PER_INCH))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def picture_bytes(figure: Printable, extension: str, width_mm: int = FULL_PAGE_WIDTH, dpi: int = 200) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    size = _size(width_mm, SCREEN_DPI).toSize()
    if extension == ".svg":
        svg = QSvgGenerator()
        svg.setOutputDevice(buffer)
        svg.setResolution(SCREEN_DPI)
        svg.setSize(size)
        svg.setViewBox(QRect(0, 0, size.width(), size.height()))
        svg.setTitle(figure.title.text())
        _paint(figure, svg, width_mm)
        return with_plain_strokes(bytes(buffer.data().data()))
    if extension == ".pdf":
        pdf = QPdfWriter(buffer)
        pdf.setResolution(SCREEN_DPI)
        page = QSizeF(width_mm, width_mm * HEIGHT_PER_WIDTH)
        pdf.setPageSize(QPageSize(page, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch))
        pdf.setPageMargins(QMarginsF())
        _paint(figure, pdf, width_mm)
    else:
        to_image(figure, width_mm, dpi).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def ask_and_save_picture(figure: Printable) -> None:
    width = QSpinBox(minimum=60, maximum=400, value=FULL_PAGE_WIDTH, suffix=" mm")
    dpi = QSpinBox(minimum=72, maximum=600, value=300, suffix=" dpi")
    accepted = ask_fields(figure.window(), "Save picture", {"&Width": width, "&Resolution of a PNG": dpi})
    size = width.value(), dpi.value()
    filters = "PNG picture (*.png);;SVG drawing (*.svg);;PDF (*.pdf)"
    if accepted and (path := ask_save_path(figure.window(), "Save picture", "figure.png", filters)):
        picture = picture_bytes(figure, path.suffix.lower(), *size)
        _write(figure, path, lambda temporary: temporary.write_bytes(picture))


def ask_and_save_numbers(figure: Printable) -> None:
    if path := ask_save_path(figure.window(), "Save numbers", "figure.csv", "CSV (*.csv)"):
        rows = figure.numbers()

        def write(temporary: Path) -> None:
            from ...engine.sources.tables.text.formulas import as_text

            with temporary.open("w", newline="", encoding="utf-8-sig") as file:
                csv.writer(file).writerows([as_text(str(cell)) for cell in row] for row in rows)

        _write(figure, path, write)


def _write(figure: Printable, path: Path, write: Callable[[Path], object]) -> None:
    def work(*_: object) -> None:
        with replacing(path) as temporary:
            write(temporary)

    Job(figure.window(), work).start().failed.connect(lambda problem: ask(figure.window(), problem))


def _size(width_mm: int, dpi: int) -> QSizeF:
    return QSizeF(1, HEIGHT_PER_WIDTH) * (width_mm * dpi / MILLIMETERS_PER_INCH)


def _paint(figure: Printable, device: QPaintDevice, width_mm: int) -> None:
    with QPainter(device) as painter:
        figure.print_to(painter, _size(width_mm, SCREEN_DPI))
