"""Take the manual's screenshots again, into docs/images: `xvfb-run python scripts/screenshots.py`."""

import csv
import tempfile
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, QStandardPaths, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from fewlabel.engine.base.problems import Cancel
from fewlabel.engine.sources.samples import SAMPLES
from fewlabel.gui.app import make_window
from fewlabel.gui.background.jobs import Job
from fewlabel.gui.label.batch import BatchDialog
from fewlabel.gui.window import COMPARE, MainWindow

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SIZE = 1366, 740
BATCH_ROWS = 80


def do(window: MainWindow, action: Callable[[], object]) -> None:
    """Act, and wait until every job has ended and its result is drawn."""
    action()
    loop, poll = QEventLoop(), QTimer(interval=400)
    poll.timeout.connect(loop.quit)
    poll.start()
    loop.exec()
    while any(job.running for job in window.findChildren(Job)):
        loop.exec()


def save(widget: QWidget, name: str) -> None:
    widget.grab().save(str(IMAGES / f"{name}.png"))


def batch_dialog(window: MainWindow, folder: Path) -> BatchDialog:
    """The sample's first rows as a new batch: no labels, and one column in other units."""
    from fewlabel.gui.background import tasks

    session, path = window.session, folder / "July.csv"
    dataset = session.dataset
    others = dataset.features[1:]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["sample ID", *dataset.feature_names])
        for row in range(BATCH_ROWS):
            cells = [dataset.table.cell(row, feature.column) for feature in others]
            writer.writerow([f"J-{row + 1:03}", f"{dataset.X[row, 0] * 10:g}".replace("nan", ""), *cells])
    return BatchDialog(
        window, tasks.label_batch(session.project, session.source.geometry, path, Cancel(), lambda _: None)
    )


def take(window: MainWindow, folder: Path) -> None:
    commands, documents = window.commands, window.documents
    do(window, lambda: window.resize(*SIZE))
    do(window, lambda: documents.open_sample(SAMPLES["lab-sheet"]))
    save(window, "opened")
    do(window, commands.run.trigger)
    save(window, "labeled")
    for open_dialog, name in (
        (commands.spot_check.trigger, "spot-check"),
        (batch_dialog(window, folder).open, "batch"),
    ):
        do(window, open_dialog)
        dialog = QApplication.activeModalWidget()
        assert isinstance(dialog, QDialog)
        save(dialog, name)
        do(window, dialog.reject)
    do(window, lambda: window.switcher.setCurrentIndex(COMPARE))
    assert window.compare
    do(window, window.compare.run_button.click)
    save(window, "compare")
    window.close()


if __name__ == "__main__":
    application = QApplication([])
    QStandardPaths.setTestModeEnabled(True)
    with tempfile.TemporaryDirectory() as scratch:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        take(make_window(), Path(scratch))
