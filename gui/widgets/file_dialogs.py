"""File dialogs that start in the folder last used."""

import re
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from .questions import ask


def ask_open_path(parent: QWidget, title: str, filters: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(_last_folder()), filters)
    return _remembered(Path(name)) if name else None


def ask_save_path(parent: QWidget, title: str, suggested: str | Path, filters: str) -> Path | None:
    """A name typed without one of the filters' extensions gets the chosen filter's."""
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(_last_folder() / suggested), filters)
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() not in _extensions(filters):
        path = Path(name + _extensions(chosen or filters)[0])
        # The dialog asked about the name as typed, not about this one.
        if path.exists() and not confirm_replace(parent, f"{path.name} already exists."):
            return None
    return _remembered(path)


def confirm_replace(parent: QWidget, situation: str) -> bool:
    button = QMessageBox.StandardButton
    return ask(parent, f"{situation} Replace it?", button.Yes | button.No, button.No) == button.Yes


def _extensions(filters: str) -> list[str]:
    return re.findall(r"\*(\.\w+)", filters)


def _last_folder() -> Path:
    return Path(str(QSettings().value("folder", str(Path.home()))))


def _remembered(path: Path) -> Path:
    QSettings().setValue("folder", str(path.parent))
    return path
