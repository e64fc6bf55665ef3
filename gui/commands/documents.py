"""Open tables, samples and projects, and save projects."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
from PySide6.QtWidgets import QApplication, QWidget

from ...engine.base.problems import Cancel, Notice, Refusal
from ...engine.base.progress import Meter
from ...engine.import_options import ImportOptions, Misreading
from ...engine.project.project import EXTENSION, Project
from ...engine.project.recovery import Leftover, recover
from ...engine.sources.registry import SOURCES, open_source, reopen_source, with_kind
from ...engine.sources.samples import Sample
from .. import preferences
from ..background.activity import Activity
from ..background.autosave import Autosave
from ..background.jobs import Job, Report
from ..dialogs.import_dialog import ImportDialog
from ..session import Opened, Session
from ..widgets.file_dialogs import ask_open_path, ask_save_path
from ..widgets.questions import Button, ask

if TYPE_CHECKING:
    from ...engine.dataset import Dataset
    from ...engine.sources.tables.dataset import TableDataset

Load = Callable[[ImportOptions, Cancel, Report], "Dataset"]
MakeProject = Callable[[Cancel, Report], Project]

PATTERNS = " ".join(dict.fromkeys(pattern for source in SOURCES.values() for pattern in source.patterns))
DATA_FILTER = f"Data ({PATTERNS});;All files (*)"
OPEN_FILTER = f"Data and projects ({PATTERNS} *{EXTENSION});;All files (*)"


class Documents:
    def __init__(self, window: QWidget, session: Session, activity: Activity) -> None:
        self._window, self._session, self._activity = window, session, activity
        self.autosave = Autosave(session)
        # How to read the table that was last refused, so that the user can try other options on it.
        self._refused: tuple[Load, str] | None = None

    def choose_file(self) -> None:
        if path := ask_open_path(self._window, "Open a table or a project", OPEN_FILTER):
            self.open_path(path)

    def open_path(self, path: Path) -> None:
        def load_table(options: ImportOptions, cancel: Cancel, report: Report) -> "Dataset":
            return open_source([path], options, Meter(f"Reading {path.name}", cancel, report))

        def load_project(*_: object) -> Project:
            from ...engine.project import storage

            return storage.load_project(path)

        if not self.may_discard():
            return
        if path.suffix.lower() == EXTENSION:
            job = self._open(path.name, load_project, self._show, home=path)
        else:
            job = self._open_table(path.name, load_table)
        job.finished.connect(lambda _: preferences.add_recent(path))

    def paste(self) -> None:
        text = QApplication.clipboard().text()

        def load(options: ImportOptions, cancel: Cancel, _: Report) -> "Dataset":
            from ...engine.sources.tables.opening import paste_dataset

            return with_kind(paste_dataset(text, options, cancel), options.kind, Meter(cancel=cancel))

        if not text.strip():
            self._session.tell("There is nothing to paste. Copy cells in your spreadsheet first.", warning=True)
        elif self.may_discard():
            self._open_table("the pasted cells", load)

    def open_sample(self, sample: Sample) -> None:
        if self.may_discard():
            settings = self._session.settings
            self._open(
                sample.title,
                lambda *_: Project(sample.load(), settings),
                lambda opened: self._show(replace(opened, is_sample=True)),
            )

    def recover(self, leftover: Leftover) -> None:
        def show(opened: Opened) -> None:
            self._show(opened)
            self._session.mark_saved(Project(opened.project.dataset), leftover.home)
            self.autosave.adopt(leftover)
            self._session.tell("Your unsaved work is back. Save the project to keep it.")

        if self.may_discard():
            self._open(leftover.name, lambda *_: recover(leftover), show)

    def set_label_column(self, column: int | None) -> None:
        dataset = self._session.dataset
        if column != dataset.label_column and self.may_discard():
            self._reopen(partial(_reread(dataset), dataset.options.with_label(column)))
        else:
            self._session.opened.emit()

    def edit_import(self) -> None:
        current = self._session.dataset
        dataset = self._ask_import(_reread(current), current)
        if dataset and dataset is not current and (_same_labels(current, dataset) or self.may_discard()):
            self._reopen(lambda *_: dataset)

    def can_retry(self, notice: Notice | None) -> bool:
        return notice is not None and self._refused is not None and notice.text == self._refused[1]

    def retry_refused(self) -> None:
        if self._refused and (dataset := self._ask_import(self._refused[0], None, self._refused[1])):
            self._open_dataset(dataset)

    def save(self) -> bool:
        return self._save_to(self._session.home) if self._session.home else self.save_as()

    def save_as(self) -> bool:
        suggested = self._session.home or beside_source(self._session.dataset, EXTENSION)
        path = ask_save_path(self._window, "Save project", suggested, f"Fewlabel project (*{EXTENSION})")
        return path is not None and self._save_to(path)

    def may_discard(self) -> bool:
        """Ask about unsaved work; False means that the user wants to stay."""
        if not self._session.unsaved:
            return True
        question = f"Save your work on {self._session.dataset.name} as a project first?"
        answer = ask(self._window, question, Button.Save | Button.Discard | Button.Cancel, Button.Save)
        if answer == Button.Save and self.save():
            self._activity.settle()
            return not self._session.unsaved
        return answer == Button.Discard

    def _open(self, name: str, make: MakeProject, show: Callable[[Opened], None], home: Path | None = None) -> Job:
        def work(cancel: Cancel, report: Report) -> Opened:
            from ..background import tasks

            return tasks.make_ready(make(cancel, report), home, cancel)

        self._refused = None
        return self._activity.start(f"Opening {name}", work, show)

    def _open_table(self, name: str, load: Load) -> Job:
        settings = self._session.settings

        def make(cancel: Cancel, report: Report) -> Project:
            try:
                return Project(load(ImportOptions(), cancel, report), settings)
            except Refusal as refusal:
                problem = str(refusal) if name in str(refusal) else f"Could not open {name}. {refusal}"
                if isinstance(refusal, Misreading) and not cancel.is_set():
                    self._refused = load, problem
                raise Refusal(problem) from refusal

        def show(opened: Opened) -> None:
            guessed = opened.project.dataset
            chosen = self._ask_import(load, guessed) if guessed.doubtful else guessed
            if chosen is guessed:
                self._show(opened)
            elif chosen:
                self._open_dataset(chosen)

        return self._open(name, make, show)

    def _open_dataset(self, dataset: "Dataset") -> None:
        project = Project(dataset, self._session.settings)
        self._open(dataset.name, lambda *_: project, self._show)

    def _reopen(self, read: Callable[[Cancel, Report], "Dataset"]) -> None:
        session = self._session
        before = session.project

        def show(opened: Opened) -> None:
            dataset = opened.project.dataset
            opened = replace(opened, is_sample=session.source.is_sample)
            if _same_labels(before.dataset, dataset):
                session.reopen(replace(opened, project=replace(session.project, dataset=dataset), home=session.home))
            else:
                self._show(opened)

        name = before.dataset.name
        job = self._open(name, lambda cancel, report: Project(read(cancel, report), before.settings), show)
        # The label column's box must not go on showing a choice that did not take.
        job.failed.connect(session.opened)
        job.stopped.connect(session.opened)

    def _ask_import(self, load: Load, dataset: "Dataset | None", problem: str = "") -> "Dataset | None":
        def read(options: ImportOptions, cancel: Cancel) -> "TableDataset":
            return cast("TableDataset", load(options, cancel, lambda _: None))

        dialog = ImportDialog(self._window, read, cast("TableDataset | None", dataset), problem)
        chosen = dialog.dataset if dialog.exec() else None
        dialog.deleteLater()
        return chosen

    def _show(self, opened: Opened) -> None:
        self.autosave.clear()
        self._session.open(opened)

    def _save_to(self, path: Path) -> bool:
        session = self._session
        self._activity.settle()
        project = session.project

        def work(*_: object) -> None:
            from ...engine.project.storage import save_project

            save_project(project, path)

        def done(_: None) -> None:
            session.mark_saved(project, path)
            preferences.add_recent(path)
            session.tell(f"Saved {path.name}. It contains your data, so share it only as you would the table.")

        self._activity.start(f"Saving {path.name}", work, done, writing=True)
        return True


def beside_source(dataset: "Dataset", ending: str) -> Path:
    """A file name to suggest: the table's own, with another ending."""
    source = Path(dataset.path or dataset.name)
    folder = source.parent if source.parent.is_dir() else Path()
    return folder / (Path(source.name.removesuffix(".gz")).stem + ending)


def _reread(dataset: "Dataset") -> Load:
    def load(options: ImportOptions, cancel: Cancel, report: Report) -> "Dataset":
        return reopen_source(dataset, options, Meter(f"Reading {dataset.name}", cancel, report))

    return load


def _same_labels(one: "Dataset", other: "Dataset") -> bool:
    """Whether edits and runs made on one still fit the other."""
    return one.classes == other.classes and np.array_equal(one.given, other.given)
