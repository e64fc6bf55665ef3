"""Draw one picture, with its class beneath it."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from ....engine.base.arrays import UNLABELED
from ....engine.labeling.status import Flag, LabelSource, RowStatus
from ....engine.reporting.verdict import confidence_percent
from ...widgets.theme import Ink, class_color

MARGIN = 3
# A narrower caption has room for the class alone.
NARROWEST_WITH_CONFIDENCE = 88


def draw_tile(
    painter: QPainter, cell: QRect, image: QImage | None, status: RowStatus, row: int, ink: Ink, selected: bool
) -> None:
    """The caption is solid for the user's own label, and pale for a prediction."""
    if selected:
        painter.fillRect(cell, QColor(ink.accent))
    inner, line = cell.adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN), painter.fontMetrics().height()
    painter.fillRect(inner, QColor(ink.window))
    _draw_picture(painter, inner.adjusted(0, 0, 0, -line), image, ink)
    if status.label[row] != UNLABELED:
        _draw_caption(painter, inner.adjusted(0, inner.height() - line, 0, 0), status, row, ink)
    if selected:
        painter.setPen(QPen(QColor(ink.background), 1))
        painter.drawRect(inner.adjusted(0, 0, -1, -1))


def _draw_picture(painter: QPainter, frame: QRect, image: QImage | None, ink: Ink) -> None:
    if image is None:
        return
    if image.isNull():
        painter.setPen(QColor(ink.muted))
        painter.drawText(frame, Qt.AlignmentFlag.AlignCenter, "not found")
        return
    target = QRect(frame.topLeft(), image.size().scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio))
    target.moveCenter(frame.center())
    painter.drawImage(target, image)


def _draw_caption(painter: QPainter, box: QRect, status: RowStatus, row: int, ink: Ink) -> None:
    color, confidence = class_color(status.label[row]), status.confidence[row]
    if confidence >= 0:
        note = confidence_percent(confidence) if box.width() >= NARROWEST_WITH_CONFIDENCE else ""
    else:
        note = "?" if status.flag[row] == Flag.SUSPECT else "✓"
    if _is_inferred(status, row):
        painter.fillRect(box.adjusted(0, 0, 4 - box.width(), 0), color)
        color.setAlpha(60)
        painter.setPen(QColor(ink.text))
        note = note if confidence >= 0 else ""
    else:
        is_light = 0.3 * color.red() + 0.59 * color.green() + 0.11 * color.blue() > 135
        painter.setPen(QColor("black" if is_light else "white"))
    painter.fillRect(box, color)
    text, metrics = box.adjusted(6, 0, -2, 0), painter.fontMetrics()
    room = text.width() - metrics.horizontalAdvance(note) - 2
    name = metrics.elidedText(status.classes[status.label[row]], Qt.TextElideMode.ElideRight, room)
    painter.drawText(text, Qt.AlignmentFlag.AlignLeft, name)
    painter.drawText(text, Qt.AlignmentFlag.AlignRight, note)


def _is_inferred(status: RowStatus, row: int) -> bool:
    """`status.inferred` would go through every row for each tile."""
    return status.source[row] in (LabelSource.AUGMENTED, LabelSource.PREDICTED)
