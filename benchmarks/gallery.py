"""Measure the Gallery. Prints a Markdown table.

    QT_QPA_PLATFORM=offscreen python benchmarks/gallery.py scroll
    QT_QPA_PLATFORM=offscreen python benchmarks/gallery.py label FOLDER

`scroll` shows 100,000 rows with made-up features, which take their pictures in turn from the Pollen sample.
`label` takes a folder with a subfolder per class, and opens its pictures with no labels. A scripted user, who is never
wrong, then labels what “Label next” shows, one picture an action. Only the other pictures are scored.
"""

import argparse
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from window import Bench, Line

from fewlabel.engine.data.dataset import Dataset, Grouping
from fewlabel.engine.sources.pictures import folder
from fewlabel.engine.sources.pictures.files.listing import files_in
from fewlabel.engine.sources.pictures.model.places import model_folder
from fewlabel.engine.sources.samples import SAMPLES
from fewlabel.gui.pages import Page

ROWS, ACTIONS, FRAMES = 100_000, 100, 40


def many_pictures() -> Dataset:
    pollen, rng = SAMPLES["pollen"].load(), np.random.default_rng(0)
    rows = np.arange(ROWS) % pollen.n_rows
    album = pollen.images.only(rows)
    album.features[:] += pollen.X.std(axis=0) * rng.standard_normal(album.features.shape, dtype=np.float32) / 2
    given = np.where(np.arange(ROWS) < pollen.n_rows, pollen.given[rows], -1)
    many = folder.assemble("Many", None, album, {folder.FILE: album.files}, pollen.columns[:1], pollen.classes, given)
    # They must not count as copies.
    return replace(many, grouping=Grouping())


def scroll() -> Iterator[Line]:
    bench = Bench()
    bench.pause(0.2)
    bench.timed(lambda: None)
    sample = SimpleNamespace(title="Many", load=many_pictures)
    yield bench.line("Making and opening them", lambda: bench.window.documents.open_sample(sample))
    yield bench.line("Turn to Label", bench.window.commands.show[Page.LABEL].trigger)
    gallery = bench.window.label.large.views[0]
    grid, bar, rng = gallery.grid, gallery.grid.verticalScrollBar(), np.random.default_rng(0)
    assert grid.isVisible()

    def frames(name: str, step: Callable[[int], object]) -> Line:
        began = time.thread_time()
        _, took = bench.frames(name, step, FRAMES)
        busy = 1000 * (time.thread_time() - began) / FRAMES
        bench.timed(lambda: None)
        return name, f"{took}; the window's thread works {busy:.0f} ms of it"

    def sort(frame: int) -> None:
        gallery.order.setCurrentIndex(frame % gallery.order.count())
        gallery.order.activated.emit(gallery.order.currentIndex())

    yield frames("Scrolling a line", bar.setValue)
    yield frames("Dragging the scroll bar", lambda _: bar.setValue(int(rng.integers(bar.maximum()))))
    yield frames("Resizing", lambda frame: gallery.size_slider.setValue(124 - 2 * frame))
    yield frames("Sorting", sort)
    grid.setFocus()
    yield frames("Moving the selection", lambda _: QTest.keyClick(grid, Qt.Key.Key_Right))
    yield frames("Labeling by key", lambda _: QTest.keyClick(grid, "1"))
    yield frames("More like this", lambda _: gallery.alike.trigger())


def label(source: Path, scratch: Path) -> Iterator[Line]:
    files, truth = list(files_in(source)), {}
    scratch.mkdir()
    for number, index in enumerate(np.random.default_rng(0).permutation(len(files))):
        name = f"{number}{files[index].suffix}"
        truth[name] = files[index].parent.name
        shutil.copy(files[index], scratch / name)
    bench = Bench()
    bench.open(scratch)
    session, gallery, actions = bench.session, bench.window.label.large.views[0], 0
    names = np.array([truth[session.dataset.row_name(row)] for row in range(len(files))])
    gallery.among.setCurrentText("Worth labeling")
    gallery.among.activated.emit(gallery.among.currentIndex())
    while actions < ACTIONS:
        for place, row in enumerate(gallery.grid.page[: ACTIONS - actions].tolist()):
            QTest.mouseClick(gallery.grid.viewport(), Qt.MouseButton.LeftButton, pos=gallery.grid.cell(place).center())
            for key in [*names[row], Qt.Key.Key_Return]:
                QTest.keyClick(QApplication.focusWidget(), key)
            actions += 1
        if session.result is None:
            bench.timed(bench.run)
        bench.until(lambda: not session.updating)
        gallery.again.trigger()
        status = session.status
        right = np.array(status.classes)[status.label] == names
        assert right[status.own].all()
        yield f"{actions} actions", f"{right[~status.own].mean():.1%} of the other {(~status.own).sum()} are right"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("scroll", "label"))
    parser.add_argument("folder", nargs="?", type=Path)
    options = parser.parse_args()
    if options.part == "label" and options.folder is None:
        parser.error("Name the folder.")
    with tempfile.TemporaryDirectory() as name:
        os.environ.update(FEWLABEL_MODELS=str(model_folder()), XDG_CONFIG_HOME=name, XDG_DATA_HOME=name)
        for line in scroll() if options.part == "scroll" else label(options.folder, Path(name, "pictures")):
            print("| {} | {} |".format(*line), flush=True)


if __name__ == "__main__":
    main()
