"""Colors, light and dark, and labels that show users' text as text."""

import html
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from ...engine.base.colors import class_rgb

THEMES = ("system", "light", "dark")


@dataclass(frozen=True)
class Ink:
    window: str
    background: str
    text: str
    muted: str
    faint: str
    accent: str
    warning: str
    warning_background: str
    news_background: str


LIGHT = Ink("#F3F4F6", "#FFFFFF", "#1B1F24", "#59616B", "#C4C9D0", "#1766B5", "#B3261E", "#FDECEA", "#E1EEFB")
DARK = Ink("#2A2D32", "#1D1F23", "#E8EAED", "#A5ACB6", "#555B64", "#3F8AD8", "#FF8A80", "#4A2726", "#22384F")


def ink_of(widget: QWidget) -> Ink:
    return DARK if widget.palette().window().color().lightness() < 128 else LIGHT


def class_color(code: int) -> QColor:
    return QColor(*class_rgb(code))


def apply_theme(theme: str) -> None:
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    ink = DARK if theme == "dark" or (theme == "system" and system_is_dark) else LIGHT
    role = QPalette.ColorRole
    palette = QPalette(QColor(ink.window).lighter(125 if ink is DARK else 100), QColor(ink.window))
    for color, roles in (
        (ink.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (ink.background, (role.Base, role.ToolTipBase)),
        (ink.window, (role.AlternateBase,)),
        (ink.muted, (role.PlaceholderText,)),
        (ink.accent, (role.Highlight, role.Accent, role.Link)),
        ("#FFFFFF", (role.HighlightedText,)),
    ):
        for one in roles:
            palette.setColor(one, QColor(color))
    for one in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor("#8A9099"))
    QApplication.setStyle("Fusion")
    QApplication.setPalette(palette)
    if ink is DARK:
        # Fusion outlines a check box in a shade of the window's color, which on dark gray cannot be seen.
        palette.setColor(role.Base, QColor(ink.faint))
    QApplication.setPalette(palette, "QCheckBox")  # type: ignore[arg-type]  # the stubs ask for bytes


def plain_label(text: str = "", *, muted: bool = False, bold: bool = False, scale: float = 1) -> QLabel:
    """A wrapping label that never reads its text as HTML."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    if muted:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    restyle_font(label, bold=bold, scale=scale)
    return label


def caution_label(text: str = "") -> QLabel:
    label = plain_label(text)
    label.setStyleSheet("background: #FFF1C2; color: #4D3B00; padding: 3px 6px; border-radius: 3px")
    return label


def restyle_font(widget: QWidget, *, bold: bool = False, scale: float = 1) -> None:
    font = QFont(widget.font())
    font.setBold(bold)
    font.setPointSizeF(font.pointSizeF() * scale)
    widget.setFont(font)


def plain_tip(text: str) -> str:
    """Tooltips guess whether they hold HTML, so users' text goes in escaped."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""
