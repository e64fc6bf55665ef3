"""Open data, samples, projects and recovered work, without dropping the work that is in the window."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtWidgets import QApplication, QWidget

from ...engine.base.files import same_file
from ...engine.base.problems import Cancel, Notice, Refusal, counted
from ...engine.base.progress import Meter
from ...engine.data.dataset import Dataset
from ...engine.import_options import ImportOptions, Misreading
from ...engine.labeling.edits import Edit
from ...engine.project.changes import describe_change
from ...engine.project.fingerprint import fingerprint
from ...engine.project.project import EXTENSION, Project
from ...engine.project.recovery import Leftover, recover
from ...engine.sources.contract import OpeningQuestion
from ...engine.sources.registry import SOURCES, open_source, question_about, reopen_source, with_kind
from ...engine.sources.samples import Sample
from .. import preferences
from ..background.activity import Activity
from ..background.autosave import Autosave, claim, leftovers
from ..background.jobs import Job, Report
from ..dialogs.channels import ask_channels
from ..dialogs.import_dialog import ImportDialog
from ..session import Opened, Session
from ..views import worked_ahead
from ..widgets.file_dialogs import ask_folder, ask_open_path, ask_open_paths
from ..widgets.questions import Button, ask, choose
from ..widgets.recovery_text import describe_leftover
from .merging import take_labels
from .project_file import ProjectFile

if TYPE_CHECKING:
    from ...engine.sources.tables.dataset import TableDataset

Load = Callable[[ImportOptions, Cancel, Report], Dataset]
MakeProject = Callable[[Cancel, Report], Project]

PATTERNS = " ".join(dict.fromkeys(pattern for source in SOURCES.values() for pattern in source.patterns))
_BY_KIND = "".join(f"{source.title} ({' '.join(source.patterns)});;" for source in SOURCES.values())
DATA_FILTER = f"Data ({PATTERNS});;All files (*)"
OPEN_FILTER = f"Data and projects ({PATTERNS} *{EXTENSION});;{_BY_KIND}Projects (*{EXTENSION});;All files (*)"


class Documents:
    def __init__(self, window: QWidget, session: Session, activity: Activity) -> None:
        self._window, self._session, self._activity = window, session, activity
        self.autosave = Autosave(session)
        self._file = ProjectFile(window, session, activity, self.autosave)
        # How to read the table that was last refused, so that the user can try other options on it.
        self._refused: tuple[Load, str] | None = None
        # The edits that the user last agreed to leave. One made since then needs a question of its own.
        self._given_up: list[Edit] | None = None

    def choose_file(self) -> None:
        if paths := ask_open_paths(self._window, "Open data or a project", OPEN_FILTER):
            self.open_paths(paths)

    def choose_folder(self) -> None:
        if folder := ask_folder(self._window, "Open a folder of pictures, spectra or other files of one kind"):
            self.open_path(folder)

    def choose_labels_file(self) -> None:
        if path := ask_open_path(self._window, "Choose a table of labels, an export or a project", OPEN_FILTER):
            take_labels(self._window, self._session, self._activity, path)

    def open_path(self, path: Path) -> None:
        self.open_paths([path])

    def open_paths(self, paths: Sequence[Path]) -> None:
        """A project, a file, several files of one kind, or a folder."""
        first, alone = paths[0], len(paths) == 1
        name = first.name if alone else counted(len(paths), "file")
        is_project = any(path.suffix.lower() == EXTENSION for path in paths)

        def remember(job: Job) -> None:
            if alone:
                job.finished.connect(lambda _: preferences.add_recent(first))

        def look(cancel: Cancel, _: Report) -> OpeningQuestion | None:
            # What is wrong with the files is told when they are read.
            with suppress(Refusal, OSError):
                return question_about(paths, Meter(cancel=cancel))
            return None

        def read(question: OpeningQuestion | None) -> None:
            kind = question and choose(self._window, question.text, question.answers)

            def load(options: ImportOptions, cancel: Cancel, report: Report) -> Dataset:
                meter = Meter(f"Reading {name}", cancel, report)
                return open_source(paths, replace(options, kind=options.kind or kind), meter, finish=False)

            if kind or not question:
                remember(self._open_data(name, load))

        if is_project and not alone:
            self._session.tell("A project opens alone. Choose one project, or only files of data.", warning=True)
        elif self.may_discard() and not (alone and self._recovers_instead(first)):
            if is_project:
                remember(self._open_project(first))
            else:
                self._activity.start(f"Opening {name}", look, read)

    def paste(self) -> None:
        text = QApplication.clipboard().text()

        def load(options: ImportOptions, cancel: Cancel, _: Report) -> Dataset:
            from ...engine.sources.tables.opening import paste_dataset

            return with_kind(paste_dataset(text, options, cancel), options.kind, Meter(cancel=cancel))

        if not text.strip():
            self._session.tell("There is nothing to paste. Copy cells in your spreadsheet first.", warning=True)
        elif self.may_discard():
            self._open_data("the pasted cells", load)

    def open_sample(self, sample: Sample) -> None:
        if self.may_discard():
            settings = self._session.settings_for_other_data
            self._open(
                sample.title,
                lambda *_: Project(sample.load(), settings),
                lambda opened: self._show(replace(opened, is_sample=True)),
            )

    def recover(self, leftover: Leftover) -> None:
        if self.may_discard():
            self._recover(leftover)

    def set_label_column(self, column: int | None) -> None:
        dataset = self._session.dataset
        if column != dataset.label_column:
            self.reopen_with(dataset.options.with_label(column))

    def set_kind(self, kind: str) -> None:
        self.reopen_with(replace(self._session.dataset.options, kind=kind))

    def reopen_with(self, options: ImportOptions) -> Job:
        """Read the open data another way. It is one step of the undo history, and keeps all edits and runs."""
        return self._reopen(partial(_reread(self._session.dataset), options))

    def edit_import(self) -> None:
        current = self._session.dataset
        if current.record.channels:
            if options := ask_channels(self._window, current):
                self.reopen_with(options)
            return
        dataset = self._ask_import(_reread(current), current)
        if dataset and dataset is not current:
            self._reopen(lambda *_: dataset)

    def can_retry(self, notice: Notice | None) -> bool:
        return notice is not None and self._refused is not None and notice.text == self._refused[1]

    def retry_refused(self) -> None:
        if self._refused and (dataset := self._ask_import(self._refused[0], None, self._refused[1])):
            self._open_dataset(dataset)

    def save(self) -> bool:
        return self._file.save()

    def save_as(self) -> bool:
        return self._file.save_as()

    def may_discard(self) -> bool:
        """Ask about unsaved work; False means that the user wants to stay."""
        self._activity.finish_writing()
        if self._session.unsaved:
            question = f"Save your work on {self._session.dataset.name} as a project first?"
            answer = ask(self._window, question, Button.Save | Button.Discard | Button.Cancel, Button.Save)
            if answer == Button.Save and self.save():
                self._activity.settle()
            if answer != Button.Discard and self._session.unsaved:
                return False
        self._given_up = list(self._session.labeling.edits)
        return True

    def _recovers_instead(self, path: Path) -> bool:
        """Offer the unsaved work that a crash left of this file, the newest first."""
        for leftover in (one for one in leftovers() if one.belongs_to(path)):
            leave = "Open as saved" if leftover.home else "Open without it"
            titles = {Button.Yes: "Recover it", Button.Discard: "Discard it", Button.No: leave}
            default = Button.No if leftover.overtaken else Button.Yes
            buttons = Button.Yes | Button.No | Button.Discard
            answer = ask(self._window, describe_leftover(leftover), buttons, default, titles)
            if answer == Button.Yes:
                self._recover(leftover)
                return True
            if answer == Button.Discard:
                self.autosave.discard(leftover)
        return False

    def _recover(self, leftover: Leftover) -> None:
        def show(opened: Opened) -> None:
            lock = claim(leftover)
            if lock is None:
                self._session.tell(taken, warning=True)
            elif self._show(opened, leftover.base):
                self._session.mark_saved(Project(opened.project.dataset), leftover.home)
                self.autosave.adopt(leftover, lock)
                self._session.tell("Your unsaved work is back. Save the project to keep it.")
            else:
                lock.unlock()

        taken = f"Another window has already recovered or discarded the unsaved work on {leftover.name}."
        if leftover in leftovers():
            job = self._open(leftover.name, lambda *_: recover(leftover), show)
            job.ended.connect(self.autosave.leftovers_changed)
        else:
            self._session.tell(taken, warning=True)
            self.autosave.leftovers_changed.emit()

    def _open(self, name: str, make: MakeProject, show: Callable[[Opened], object], home: Path | None = None) -> Job:
        def work(cancel: Cancel, report: Report) -> Opened:
            from ..background import tasks

            return worked_ahead(tasks.make_ready(make(cancel, report), home, cancel))

        self._refused = None
        return self._activity.start(f"Opening {name}", work, show)

    def _open_project(self, path: Path) -> Job:
        def load(*_: object) -> Project:
            from ...engine.project import storage

            return storage.load_project(path)

        # Taken before the reading, so that a save by someone else in between counts as a change.
        base = fingerprint(path)
        return self._open(path.name, load, lambda opened: self._show(opened, base), home=path)

    def _open_data(self, name: str, load: Load) -> Job:
        settings = self._session.settings_for_other_data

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
            chosen = self._ask_import(load, guessed) if guessed.doubtful and guessed.record.from_text else guessed
            if chosen is guessed:
                self._show(opened)
            elif chosen:
                self._open_dataset(chosen)

        return self._open(name, make, show)

    def _open_dataset(self, dataset: Dataset) -> None:
        project = Project(dataset, self._session.settings_for_other_data)
        self._open(dataset.name, lambda *_: project, self._show)

    def _reopen(self, read: Callable[[Cancel, Report], Dataset]) -> Job:
        session = self._session
        before = session.project

        def show(ready: Opened) -> None:
            session.change_data(ready, describe_change(before.dataset, ready.project.dataset))
            if away := sum(
                len(edit.original.keys) - len(edit.rows) for edit in session.labeling.edits if edit.original
            ):
                session.tell(f"Your edits of {counted(away, 'other row')} are kept, and return when those rows do.")

        name = before.dataset.name
        job = self._open(name, lambda cancel, report: Project(read(cancel, report), before.settings), show)
        # The label column's box must not go on showing a choice that did not take.
        job.failed.connect(session.changed)
        job.stopped.connect(session.changed)
        return job

    def _ask_import(self, load: Load, dataset: Dataset | None, problem: str = "") -> Dataset | None:
        def read(options: ImportOptions, cancel: Cancel) -> "TableDataset":
            return cast("TableDataset", load(options, cancel, lambda _: None))

        dialog = ImportDialog(self._window, read, cast("TableDataset | None", dataset), problem)
        chosen = dialog.dataset if dialog.exec() else None
        dialog.deleteLater()
        return chosen

    def _show(self, opened: Opened, base: str | None = None) -> bool:
        """The window stays usable while a file is read, so there may be new edits to ask about."""
        session, base_before = self._session, self.autosave.base
        if session.labeling.edits != self._given_up and not self.may_discard():
            return False
        if opened.home and session.home and same_file(opened.home, session.home) and self.autosave.base != base_before:
            # Those edits have just been saved into the very file that was read, so the window holds the newer state.
            return False
        self.autosave.clear()
        self.autosave.base = base
        session.open(opened)
        self._given_up = None
        return True


def _reread(dataset: Dataset) -> Load:
    def load(options: ImportOptions, cancel: Cancel, report: Report) -> Dataset:
        return reopen_source(dataset, options, Meter(f"Reading {dataset.name}", cancel, report))

    return load
