"""Small widgets that several parts of the window use."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QIcon, QKeySequence, QPainter, QPixmap
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLayout,
    QPushButton,
    QScrollArea,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from .qt import make
from .theme import LIGHT, class_color

PRIMARY_STYLE = f"""
QPushButton {{ background: {LIGHT.accent}; color: white; font-weight: bold; padding: 3px 12px;
               border: 2px solid transparent; border-radius: 4px; outline: none }}
QPushButton:hover {{ background: #1B76D1 }}
QPushButton:focus {{ border-color: #8FC1F2 }}
QPushButton:disabled {{ background: rgba(128, 128, 128, 60); color: gray }}
"""


def narrow_combo(name: str) -> QComboBox:
    """A box that long entries do not widen."""
    box = make(QComboBox, accessibleName=name, minimumContentsLength=6, maxVisibleItems=20)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box


def action_button(action: QAction, text: str, *, primary: bool = False) -> QPushButton:
    """A button that triggers `action`, and is enabled with it."""
    button = make(QPushButton, text, enabled=action.isEnabled())
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    button.setToolTip(f"{action.toolTip()} ({keys})" if keys else action.toolTip())
    button.clicked.connect(action.trigger)
    action.enabledChanged.connect(button.setEnabled)
    if primary:
        make_primary(button)
    return button


def make_primary(button: QPushButton, primary: bool = True) -> None:
    """Mark the button that is the next step."""
    style = PRIMARY_STYLE if primary else ""
    if button.styleSheet() != style:
        button.setStyleSheet(style)


def class_icon(code: int) -> QIcon:
    swatch = QPixmap(11, 11)
    swatch.fill(class_color(code))
    icon = QIcon(swatch)
    # A white edge keeps a blue class visible on a selected line.
    edged = QPixmap(swatch)
    with QPainter(edged) as painter:
        painter.setPen(Qt.GlobalColor.white)
        painter.drawRect(edged.rect().adjusted(0, 0, -1, -1))
    icon.addPixmap(edged, QIcon.Mode.Selected)
    return icon


def scrolling(content: QWidget) -> QScrollArea:
    area = make(QScrollArea, widgetResizable=True, frameShape=QFrame.Shape.NoFrame, focusPolicy=Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


def split(name: str, direction: Qt.Orientation, sizes: dict[QWidget, int]) -> QSplitter:
    """The window remembers a splitter's position under its name."""
    splitter = make(QSplitter, direction, objectName=name, childrenCollapsible=False, handleWidth=8)
    for widget in sizes:
        splitter.addWidget(widget)
    splitter.setSizes(list(sizes.values()))
    return splitter


def divider() -> QFrame:
    return QFrame(frameShape=QFrame.Shape.HLine, frameShadow=QFrame.Shadow.Sunken)


# A part is a widget, a layout, None for empty space, or one of the first two with its stretch.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def column(*parts: Part, spacing: int = 4, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margin)


def row(*parts: Part, spacing: int = 4, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margin)


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margin: int) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout
