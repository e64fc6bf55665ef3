"""Open, gate, run, export and save ten made-up FCS files of 100,000 events in the window. Prints a Markdown table.

    QT_QPA_PLATFORM=offscreen python benchmarks/cytometry.py [--events 100000]

Linux only, where it can give the window empty settings of its own.
"""

import argparse
import os
import resource
import tempfile
import time
from array import array
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from flowio import create_fcs
from window import Bench, Line

from fewlabel.engine.base.arrays import Ints
from fewlabel.engine.sources.cytometry.sample import CHANNELS, POPULATIONS, SPILLOVER_TEXT, made_up_events

FILES, LABELS_PER_CLASS = 10, 10
# The two channels on which each population is gated, in this order.
GATED = {
    "CD4 T cells": ("CD3", "CD4"),
    "CD8 T cells": ("CD4", "CD8"),
    "B cells": ("CD3", "CD19"),
    "Monocytes": ("SSC", "CD14"),
    "NK cells": ("CD3", "CD56"),
    "NKT cells": ("CD8", "CD56"),
}
# Further channels, of dim markers that tell nothing, bring the sample's panel to 24.
FURTHER = [f"V{number}-A" for number in range(1, 25 - len(CHANNELS))]


def write_files(folder: Path, events: int) -> Ints:
    """Return each event's true population."""
    rng, truths = np.random.default_rng(0), []
    detectors, markers = [one.detector for one in CHANNELS] + FURTHER, [one.marker for one in CHANNELS] + FURTHER
    for number in range(FILES):
        values, truth = made_up_events(events, rng)
        dim = rng.normal(rng.lognormal(4, 1, (events, len(FURTHER))), 60).astype(np.float32)
        with (folder / f"tube {number}.fcs").open("wb") as file:
            create_fcs(
                file, array("f", np.hstack([values, dim]).tobytes()), detectors, markers, {"spillover": SPILLOVER_TEXT}
            )
        truths.append(truth)
    return np.concatenate(truths)


def gate(bench: Bench, name: str, events: Ints) -> Iterator[Line]:
    """Draw an ellipse around the middle of these events, and name it."""
    from PySide6.QtCore import Qt

    from fewlabel.gui import editing

    view, session, seen = bench.window.label.large.views[0], bench.session, []
    for box, marker in zip((view.across, view.up), GATED[name], strict=True):
        box.setCurrentIndex(box.findText(rf"{marker}\b.*", Qt.MatchFlag.MatchRegularExpression))
    yield bench.line("Choose the axes", lambda: view.up.activated.emit(0))
    points, turns = view.figure.points(events), np.linspace(0, 2 * np.pi, 50)
    corners = np.median(points, axis=0) + 1.4 * points.std(axis=0) * np.column_stack([np.cos(turns), np.sin(turns)])
    yield bench.line("Draw a gate", lambda: view.figure.gate_view.lassoed.emit(corners, False))

    def note_guess() -> None:
        if not seen and view.figure.guess is not None:
            seen.extend([time.perf_counter() - began, view.figure.guess])

    view.figure.picture.sigImageChanged.connect(note_guess)
    began = time.perf_counter()
    title, figures = bench.line(
        f"Name its {len(session.selection):,} events", lambda: editing.label_by_name(session, name)
    )
    view.figure.picture.sigImageChanged.disconnect(note_guess)
    agrees = (seen[1] == session.status.label)[session.status.inferred].mean()
    yield (
        title,
        f"A first guess after {seen[0]:.2f} s, which {agrees:.1%} of the update's labels bear out; all in {figures}",
    )


def measure(folder: Path, truth: Ints) -> Iterator[Line]:
    from PySide6.QtWidgets import QFileDialog

    from fewlabel.gui import editing
    from fewlabel.gui.pages import Page

    bench, rng = Bench(), np.random.default_rng(0)
    bench.timed(lambda: bench.pause(0.2))
    session, window = bench.session, bench.window

    def line(name: str, action: Callable[[], object]) -> Line:
        start = time.process_time()
        figures = bench.line(name, action)[1]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        return name, f"{figures}; {time.process_time() - start:.1f} s of CPU; {peak:.1f} GB at most so far"

    def writing(name: str, action: Callable[[], object]) -> Line:
        QFileDialog.getSaveFileName = lambda *_: (str(folder.with_name(name)), "")
        return line(f"Write {name}", action)

    def right() -> Line:
        return "Right", f"{(np.array(session.status.classes)[session.status.label] == names[truth]).mean():.1%}"

    yield line(f"Open {FILES} files, {len(truth):,} events", lambda: window.documents.open_path(folder))
    names = np.array(list(POPULATIONS))
    for code, name in enumerate(POPULATIONS):
        session.select(rng.choice(np.flatnonzero(truth == code), LABELS_PER_CLASS, replace=False))
        editing.label_by_name(session, name)
    yield line(f"Run on {LABELS_PER_CLASS} labels a class", bench.run)
    yield right()
    yield writing("labeled.csv", window.commands.export.trigger)
    yield writing("labeled.fcs", window.commands.export.trigger)

    for name in GATED:
        yield from gate(bench, name, np.flatnonzero(names[truth] == name))
    yield line("Run again", bench.run)
    yield right()
    for page in (Page.DATA, Page.RESULTS, Page.RUN, Page.LABEL):
        yield line(f"Turn to {page.name.title()}", window.commands.show[page].trigger)
    yield line("Undo the last gate", session.undo_stack.undo)
    for place in reversed(range(window.label.large.count())):
        yield line(f"Show the {window.label.large.tabText(place)}", partial(window.label.large.setCurrentIndex, place))
    yield line("Begin a check", window.commands.check.trigger)
    for _ in range(12):
        answer = partial(window.check.question.answered.emit, str(names[truth[session.status.check.pending[0]]]))
        last = line("Give its twelfth answer", answer)
    yield last
    yield line("Turn to Results", window.commands.show[Page.RESULTS].trigger)
    yield writing("project.fewlabel", window.documents.save)
    yield line("Open the project", lambda: window.documents.open_path(folder.with_name("project.fewlabel")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--events", type=int, default=100_000, help="in each file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_CONFIG_HOME=scratch, XDG_DATA_HOME=scratch)
        (folder := Path(scratch, "tubes")).mkdir()
        for line in measure(folder, write_files(folder, options.events)):
            print("| {} | {} |".format(*line), flush=True)


if __name__ == "__main__":
    main()
