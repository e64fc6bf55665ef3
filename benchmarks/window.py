"""Measure how the window feels: its start, its longest pause, Stop, updates and leaks. Prints a Markdown table.

    QT_QPA_PLATFORM=offscreen python benchmarks/window.py start|large|methods|update|curves|leaks [--table FILE]

Linux only, where it can give the window empty settings of its own.
"""

import argparse
import os
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

Line = tuple[str, str]
STARTED = time.perf_counter()
SLOW_LIBRARIES = ("pandas", "sklearn", "scipy", "pyarrow")


class Bench:
    """A shown window, and a 5 ms heartbeat whose longest gap is the longest that the user would wait."""

    def __init__(self) -> None:
        from PySide6.QtCore import QTimer
        from PySide6.QtWidgets import QApplication

        from fewlabel.gui.app import make_window

        self.app = QApplication([])
        self.window = make_window()
        self.window.resize(1366, 705)
        self.window.documents.may_discard = lambda: True
        self.session = self.window.session
        self._last, self._gap = time.perf_counter(), 0.0
        self._heart = QTimer(interval=5)
        self._heart.timeout.connect(self._beat)
        self._heart.start()

    def _beat(self) -> None:
        now = time.perf_counter()
        self._gap, self._last = max(self._gap, now - self._last), now

    def until(self, done: Callable[[], object]) -> None:
        from PySide6.QtCore import QEventLoop, QTimer

        loop, poll = QEventLoop(), QTimer(interval=5)
        poll.timeout.connect(lambda: done() and loop.quit())
        poll.start()
        loop.exec()
        poll.stop()

    def pause(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def timed(self, action: Callable[[], object]) -> tuple[float, float]:
        """Seconds until the jobs that `action` starts have ended, and the longest gap until it is all drawn."""
        from fewlabel.gui.background.jobs import Job

        self._gap, self._last = 0.0, (start := time.perf_counter())
        action()
        # Searching for jobs at every poll would take a tenth of a core from the run that is being timed.
        self.until(lambda: not self.window.activity.busy)
        self.until(lambda: not self.session.updating)
        self.until(lambda: not (self.session.turns or any(job.running for job in self.window.findChildren(Job))))
        seconds = time.perf_counter() - start
        self.pause(0.3)
        if self.window.banner.notice and self.window.banner.notice.warning:
            sys.exit(self.window.banner.notice.text)
        return seconds, self._gap

    def line(self, name: str, action: Callable[[], object]) -> Line:
        seconds, gap = self.timed(action)
        return name, f"{seconds:.1f} s; longest pause {1000 * gap:.0f} ms"

    def frames(self, name: str, step: Callable[[int], object], count: int = 40) -> Line:
        start = time.perf_counter()
        for frame in range(count):
            step(frame)
            self.app.processEvents()
            self.app.processEvents()
        return name, f"{1000 * (time.perf_counter() - start) / count:.0f} ms a frame"

    def open(self, path: Path) -> None:
        self.pause(0.2)
        self.timed(lambda: None)
        self.timed(lambda: self.window.documents.open_path(path))

    def use(self, method: str) -> None:
        self.session.set_settings(replace(self.session.settings, method=method), self.session.trial)

    def run(self) -> None:
        self.window.commands.run.trigger()


def write_table(path: Path, rows: int, labels_per_class: int) -> None:
    import numpy as np
    from sklearn.datasets import make_classification

    from fewlabel.engine.validation.budget import Budget

    X, truth = make_classification(rows, 30, n_informative=12, n_classes=8, class_sep=2, random_state=0)
    given = Budget(labels_per_class, percent=False).hide(truth, np.random.default_rng(0))
    with path.open("w") as file:
        print("ID", *(f"assay {chr(97 + i % 26)}{i}" for i in range(30)), "class", sep=",", file=file)
        for row, (values, code) in enumerate(zip(X.round(4).tolist(), given, strict=True)):
            print(f"S{row:07}", *values, "" if code < 0 else f"type {code}", sep=",", file=file)


def start(_: Path) -> Iterator[Line]:
    from PySide6.QtCore import QEvent, QObject

    class FirstPaint(QObject):
        seen: tuple[float, list[str]] | None = None

        def eventFilter(self, watched: QObject, event: QEvent) -> bool:
            if event.type() == QEvent.Type.Paint and not self.seen:
                self.seen = time.perf_counter() - STARTED, [name for name in SLOW_LIBRARIES if name in sys.modules]
            return False

    bench, paint = Bench(), FirstPaint()
    bench.window.installEventFilter(paint)
    bench.until(lambda: paint.seen)
    seconds, loaded = paint.seen
    yield "First paint", f"{seconds:.1f} s; slow libraries loaded by then: {', '.join(loaded) or 'none'}"
    yield bench.line("Loading the engine behind the window", lambda: bench.pause(0.05))


def large(path: Path) -> Iterator[Line]:
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QFileDialog

    from fewlabel.gui import editing
    from fewlabel.gui.background.jobs import workers_ended

    bench = Bench()
    bench.timed(lambda: bench.pause(0.2))
    table, view = bench.window.label.table, bench.window.label.map.lasso_view
    yield bench.line("Open a million rows of 30 columns", lambda: bench.window.documents.open_path(path))
    yield bench.line("Run `auto`", bench.run)
    for extension in ("csv", "xlsx"):
        QFileDialog.getSaveFileName = lambda *_, extension=extension: (str(path.with_name(f"out.{extension}")), "")
        yield bench.line(f"Export as {extension}", bench.window.commands.export.trigger)
    bench.timed(bench.window.commands.search.trigger)
    yield bench.line("Sort by a measurement", lambda: table.view.sortByColumn(9, Qt.SortOrder.AscendingOrder))
    yield bench.line("Label a row", lambda: editing.label_by_key(bench.session, "1"))
    yield bench.line("Undo", bench.session.undo_stack.undo)
    yield bench.line("Select all rows", table.view.selectAll)
    yield bench.line("Accept them all", lambda: editing.accept(bench.session))
    yield bench.line("Undo that", bench.session.undo_stack.undo)
    bench.session.select([])
    yield bench.frames("Scroll the table", lambda frame: table.view.verticalScrollBar().setValue(frame * 4_000))
    bench.timed(lambda: bench.window.label.large.setCurrentWidget(bench.window.label.map))
    yield bench.frames("Pan the map", lambda frame: view.translateBy(x=0.03 if frame < 20 else -0.03))
    bench.use("st-dp-cew")
    bench.run()
    bench.pause(3)
    pressed = time.perf_counter()
    bench.window.run.bar.button.click()
    bench.until(lambda: not bench.window.activity.busy)
    yield "Stop", f"{1000 * (time.perf_counter() - pressed):.0f} ms until the window is free"
    workers_ended(600)
    yield "Stop, the worker", f"{time.perf_counter() - pressed:.1f} s until its thread has ended"


def methods(path: Path) -> Iterator[Line]:
    """The papers' methods, which the window fits again for each fold of the estimate."""
    from fewlabel.engine import make_labeler

    bench = Bench()
    for method in ("knn-vote", "combined"):
        bench.open(path)
        dataset, began = bench.session.dataset, time.perf_counter()
        make_labeler(method).fit(dataset.X, dataset.given)
        bare = time.perf_counter() - began
        bench.use(method)
        seconds, gap = bench.timed(bench.run)
        share = f"{seconds / bare:.1f}× its bare fit's {bare:.0f} s"
        yield f"Run `{method}`", f"{seconds:.0f} s, {share}; longest pause {1000 * gap:.0f} ms"


def update(path: Path) -> Iterator[Line]:
    """From the key to the new result, with the wait for further keys."""
    from statistics import median

    from fewlabel.gui import editing
    from fewlabel.gui.commands.following import SETTLE_MILLISECONDS

    bench = Bench()
    bench.open(path)
    first = bench.timed(bench.run)[0]
    timings = [bench.timed(lambda: editing.label_by_key(bench.session, "1")) for _ in range(9)]
    again, gap = median(seconds for seconds, _ in timings), max(gap for _, gap in timings)
    yield "First run, 2,000 rows", f"{first:.2f} s"
    yield "Update after one edit", f"{again:.2f} s, {again / first:.0%} of that; longest pause {1000 * gap:.0f} ms"
    yield "Of which waiting for more keys", f"{SETTLE_MILLISECONDS / 1000:.2f} s"


def curves(path: Path) -> Iterator[Line]:
    from fewlabel.engine.validation.budget import Budget

    bench = Bench()
    for method in ("auto", "knn-vote", "combined"):
        seconds = []
        for on in (True, False):
            bench.open(path)
            bench.session.set_settings(
                bench.session.settings, Budget(40, False) if bench.session.fully_labeled else None
            )
            bench.use(method)
            bench.window.commands.curves.setChecked(on)
            seconds.append(bench.timed(bench.run)[0])
        yield f"Live curves, `{method}`", f"{seconds[0]:.1f} s, {seconds[0] / seconds[1]:.1f}× a run without them"


def leaks(path: Path) -> Iterator[Line]:
    import psutil

    bench = Bench()
    bench.open(path)
    process = psutil.Process()
    for first in range(1, 81, 20):
        # Memory rises and falls with the garbage collector, so one reading says little.
        megabytes = []
        for _ in range(20):
            bench.timed(bench.run)
            megabytes.append(process.memory_info().rss / 2**20)
        bench.pause(2)
        threads = f"{threading.active_count()} Python threads, {process.num_threads()} in all"
        yield f"Runs {first} to {first + 19}", f"{min(megabytes):.0f} to {max(megabytes):.0f} MB; {threads}"


# Each part, and the rows and labels per class of its made-up table.
PARTS = {
    "start": (start, None),
    "large": (large, (1_000_000, 40)),
    "methods": (methods, (200_000, 40)),
    "update": (update, (2_000, 5)),
    "curves": (curves, (20_000, 40)),
    "leaks": (leaks, (2_000, 5)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--table", type=Path, help="use this table instead (in a trial, if it is fully labeled)")
    options = parser.parse_args()
    measure, size = PARTS[options.part]
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder)
        path = Path(shutil.copy(options.table, folder)) if options.table else Path(folder, "table.csv")
        if size and not options.table:
            write_table(path, *size)
        for line in measure(path):
            print("| {} | {} |".format(*line), flush=True)


if __name__ == "__main__":
    main()
