"""The empty window: a drop zone, recent files, unsaved work and the samples."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QPalette, QPen
from PySide6.QtWidgets import QGridLayout, QListWidget, QListWidgetItem, QPushButton, QWidget

from ...engine.project.recovery import Leftover
from ...engine.sources.samples import SAMPLES, Sample
from ..widgets.layout import action_button, column, holding, row
from ..widgets.qt import make
from ..widgets.recovery_text import describe_leftover
from ..widgets.theme import plain_label, plain_tip

WIDTH = 980
SAMPLE_COLUMNS = 2
KINDS = "Tables (Excel, CSV), spectra, cytometry (FCS, h5ad), scenes (ENVI, TIFF) and folders of pictures."


class _DropZone(QWidget):
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self.palette().color(QPalette.ColorRole.PlaceholderText), 1, Qt.PenStyle.DashLine))
            painter.setBrush(self.palette().base())
            painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 10, 10)


class Welcome(QWidget):
    sample_chosen = Signal(object)
    file_chosen = Signal(object)
    recovery_chosen = Signal(object)
    recovery_refused = Signal(object)

    def __init__(self, open_action: QAction, paste_action: QAction, folder_action: QAction) -> None:
        super().__init__()
        self.open_button = action_button(open_action, "Open files…", primary=True)
        self.folder_button = action_button(folder_action, "Open a folder…")
        lines = (
            plain_label("Drop your files or a folder here", bold=True, scale=1.7),
            plain_label("Give a few rows a class, before or after you open them. Fewlabel labels the rest.", scale=1.1),
            plain_label(f"{KINDS}\nNothing leaves this computer.", muted=True),
        )
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        paste_button = action_button(paste_action, "Paste cells")
        buttons = row(None, self.open_button, self.folder_button, paste_button, None, spacing=8)
        zone = _DropZone()
        zone.setLayout(column(*lines[:2], buttons, lines[2], spacing=12, margin=24))

        samples = QGridLayout()
        self.sample_buttons = {name: self._sample_button(sample) for name, sample in SAMPLES.items()}
        for place, (name, button) in enumerate(self.sample_buttons.items()):
            level, side = divmod(place, SAMPLE_COLUMNS)
            samples.addWidget(button, level, 2 * side)
            samples.addWidget(plain_label(SAMPLES[name].summary, muted=True), level, 2 * side + 1)
            samples.setColumnStretch(2 * side + 1, 1)
        samples.setHorizontalSpacing(12)

        self.recent = make(QListWidget, accessibleName="Recent files", maximumHeight=120)
        self.recent.itemClicked.connect(self._choose_recent)
        self.recent.itemActivated.connect(self._choose_recent)
        self._recent_box = holding(column(plain_label("Recent files", bold=True), self.recent))

        self._leftover: Leftover | None = None
        self.recovery_text = plain_label(bold=True)
        self.recover_button = self._recovery_button("Recover", self.recovery_chosen.emit)
        self.discard_button = self._recovery_button("Discard", self.recovery_refused.emit)
        self._recovery_box = holding(row((self.recovery_text, 1), self.recover_button, self.discard_button))

        samples_box = column(plain_label("Or try a sample", bold=True), samples, spacing=6)
        page = holding(column(None, self._recovery_box, zone, samples_box, self._recent_box, None, spacing=18))
        page.setMaximumWidth(WIDTH)
        self.setLayout(row(None, (page, 20), None, margin=12))

    def show_recent(self, paths: Sequence[Path]) -> None:
        self.recent.clear()
        for path in paths:
            item = QListWidgetItem(f"{path.name}   in {path.parent}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(path))
            item.setToolTip(plain_tip(str(path)))
        self._recent_box.setVisible(bool(paths))

    def show_leftover(self, leftover: Leftover | None) -> None:
        self._leftover = leftover
        self._recovery_box.setVisible(leftover is not None)
        if leftover:
            self.recovery_text.setText(describe_leftover(leftover))

    def _choose_recent(self, item: QListWidgetItem) -> None:
        self.file_chosen.emit(Path(item.data(Qt.ItemDataRole.UserRole)))

    def _sample_button(self, sample: Sample) -> QPushButton:
        button = make(QPushButton, sample.title, minimumWidth=120)
        button.clicked.connect(lambda: self.sample_chosen.emit(sample))
        return button

    def _recovery_button(self, text: str, tell: Callable[[object], None]) -> QPushButton:
        button = QPushButton(text)
        button.clicked.connect(lambda: tell(self._leftover))
        return button
