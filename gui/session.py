"""What the window shows, with no widgets: the open project, the run in view and the one selection."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from ..engine.base.arrays import UNLABELED, Ints, no_rows
from ..engine.base.problems import Notice
from ..engine.data.keys import ABSENT, places_of
from ..engine.geometry.geometry import Geometry
from ..engine.labeling.batches import Batch, batches_of
from ..engine.labeling.edits import Edit, EditKind, Labeling
from ..engine.labeling.facts import DataChange, Fact
from ..engine.labeling.queues import Queue, changed_rows, queues_of
from ..engine.labeling.raters import disagreements
from ..engine.labeling.reviewing import as_reviewed
from ..engine.labeling.status import row_status
from ..engine.prepare.prepared import Prepared
from ..engine.project.changes import data_change, moved, stale_because
from ..engine.project.project import Project
from ..engine.reporting.verdict import Verdict, tell_verdict
from ..engine.runs.none_of_these import with_none_of_these
from ..engine.runs.result import RunResult
from ..engine.settings import Settings
from ..engine.sources.carrying import as_same_rows
from ..engine.validation.budget import Budget
from .turns import Turns

if TYPE_CHECKING:
    from ..engine.data.dataset import Dataset

# With more rows, redrawing all panels at once would be felt as a pause.
LARGE_ROWS = 100_000


@dataclass(frozen=True, eq=False)
class Opened:
    """A project made ready by a worker. `starters` are the rows to label first; `home` is its file, if it has one."""

    project: Project
    prepared: Prepared
    starters: Ints = field(default_factory=no_rows)
    home: Path | None = None
    is_sample: bool = False
    # What the data's own view has had computed ahead. See `ViewEntry.ahead`.
    for_view: object = None


class Session(QObject):
    closing = Signal()  # other data is about to open
    opened = Signal()
    changed = Signal()  # the outcome, and all that follows from it
    settings_changed = Signal()
    selected = Signal()
    review_started = Signal()  # what to look at next is to be listed anew
    queue_asked = Signal(object)  # the user wants to see the rows of this Queue
    geometry_changed = Signal()
    told = Signal(object)  # a Notice, or None to withdraw the last

    def __init__(self, settings: Settings, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.settings = settings
        self.trial: Budget | None = None
        self.undo_stack = QUndoStack(self)
        self.selection: Ints = no_rows()
        self.history: tuple[RunResult, ...] = ()
        self.live: RunResult | None = None
        self._source: Opened | None = None
        self._shown: int | None = None
        self._saved: Project | None = None
        self.home: Path | None = None
        self.updating = False
        self.move_on: Callable[[], None] | None = None
        self.labeler: Callable[[str], None] | None = None
        self.asked = False
        self.rater = ""
        # While `closing` and `opened` are heard: whether another project opens, or the open one's data changes.
        self.is_new = True
        self._set_aside: tuple[RunResult, ...] = ()
        self._last_update: int | None = None
        self.turns = Turns(self)
        self.labeling, self._replaying = Labeling((), no_rows()), False
        self._derive()
        self._look()

    @property
    def is_open(self) -> bool:
        return self._source is not None

    @property
    def source(self) -> Opened:
        assert self._source is not None
        return self._source

    @property
    def dataset(self) -> "Dataset":
        return self.source.project.dataset

    @property
    def geometry(self) -> Geometry:
        return self.source.prepared.geometry

    @property
    def result(self) -> RunResult | None:
        return self.live or next((result for result in self.history if result.number == self._shown), None)

    @property
    def project(self) -> Project:
        edits = tuple(self.labeling.edits)
        return Project(self.dataset, self.settings, self.trial, edits, self.history, self._shown, self._set_aside)

    @property
    def batches(self) -> list[Batch]:
        return batches_of(self.dataset, self.labeling)

    @property
    def settings_for_other_data(self) -> Settings:
        """What suited one dataset says nothing of the next. Settings chosen before any was open are meant for it."""
        return Settings() if self.is_open else self.settings

    @property
    def fully_labeled(self) -> bool:
        return self.is_open and bool((self.dataset.given != UNLABELED).all())

    @property
    def is_large(self) -> bool:
        return len(self.status.label) > LARGE_ROWS

    @cached_property
    def label_counts(self) -> Ints:
        """The user's labels, by class code."""
        return np.bincount(self.labeling.codes + 1, minlength=len(self.labeling.names) + 1)[1:]

    @property
    def has_two_classes(self) -> bool:
        """A run needs labels of at least two."""
        return bool(np.count_nonzero(self.label_counts) > 1)

    @cached_property
    def verdict(self) -> Verdict | None:
        return tell_verdict(self.result, self.status, self.dataset.nouns) if self.result else None

    @property
    def unsaved(self) -> bool:
        """Edits, runs or column roles that no project file holds. Runs on a sample are not worth a question."""
        if self._saved is None:
            return False
        now, saved = self.project, self._saved
        new_runs = now.history != saved.history and not self.source.is_sample
        if self.home is None:
            # Nor is another way to read a file, as long as no work rests on it.
            now, saved = (replace(one, edits=tuple(filter(_is_work, one.edits))) for one in (now, saved))
        return now.edits != saved.edits or new_runs or (self.home is not None and now.dataset is not saved.dataset)

    @cached_property
    def stale_because(self) -> str:
        """What has changed since the run in view, if anything."""
        return "" if self.live or self.result is None else stale_because(self.project, self.labeling)

    @property
    def up_to_date(self) -> bool:
        return self.result is not None and self.result.predictions is not None and not self.stale_because

    def open(self, source: Opened) -> None:
        """Undo goes back as far as the last change of the data, since a project file holds only the present data."""
        self.is_new = True
        self.closing.emit()
        project, self._saved, self.home = source.project, source.project, source.home
        self.settings, self.trial = project.settings, project.trial
        self.undo_stack.clear()
        changes = [place for place, edit in enumerate(project.edits, 1) if isinstance(edit.fact, DataChange)]
        settled = max(changes, default=0)
        self._take_over(source, replace(project, edits=project.edits[:settled]))
        self._replaying = True
        for edit in project.edits[settled:]:
            self._push_edits([edit], "")
        self._replaying = False
        self._announce(no_rows())

    def change_data(self, ready: Opened, title: str, edits: Sequence[Edit] = ()) -> None:
        """Go on with the data of `ready`, and apply `edits` to its rows, as one step of the undo history."""
        dataset = as_same_rows(self.dataset, ready.project.dataset)
        change = data_change(self.project, self.labeling, dataset, title)
        self.push_change(replace(ready, project=Project(dataset)), [change, *edits])

    def push_change(self, ready: Opened, edits: Sequence[Edit]) -> None:
        """The first of `edits` is the `data_change` to the data of `ready`."""
        edits = self._signed(edits)

        def swap(drop: int, add: Sequence[Edit]) -> None:
            nonlocal ready
            ready = self._move_to(ready, drop, add)

        title = self.labeling.describe(edits[0])
        self.undo_stack.push(_Step(title, lambda: swap(0, edits), lambda: swap(len(edits), ())))

    def replace_data(self, ready: Opened) -> None:
        """The same rows and labels, measured anew or with more rows after them. There is nothing to undo."""
        self._move_to(replace(ready, project=Project(as_same_rows(self.dataset, ready.project.dataset))), 0, ())

    def mark_saved(self, project: Project, home: Path | None) -> None:
        self._saved, self.home = project, home
        self.changed.emit()

    def set_settings(self, settings: Settings, trial: Budget | None) -> None:
        if (settings, trial) != (self.settings, self.trial):
            self.settings, self.trial = settings, trial
            self._forget_derived()
            self.settings_changed.emit()

    def set_prepared(self, prepared: Prepared) -> None:
        self._source = replace(self.source, prepared=prepared, for_view=None)
        self.geometry_changed.emit()

    def show_live(self, result: RunResult | None) -> None:
        self.live = result
        self.refresh()

    def keep(self, result: RunResult) -> None:
        self._last_update = None
        self._add_run(result)
        self.refresh()

    def keep_update(self, result: RunResult) -> None:
        """A run that followed an edit by itself. It takes the place of the last such run."""
        self.history = tuple(one for one in self.history if one.number != self._last_update)
        self._add_run(result)
        self._last_update = self._shown
        self.refresh(unasked=True)

    def add_curves(self, result: RunResult, drawn: RunResult) -> None:
        """`drawn` is the same run with its curves. They are not worth a question, so saved work stays saved."""

        def with_curves(history: tuple[RunResult, ...]) -> tuple[RunResult, ...]:
            return tuple(whole if one is result else one for one in history)

        whole = replace(result, request=drawn.request, rounds=drawn.rounds)
        self.history = with_curves(self.history)
        if self._saved:
            self._saved = replace(self._saved, history=with_curves(self._saved.history))
        self.refresh(unasked=True)

    def set_updating(self, updating: bool) -> None:
        if updating != self.updating:
            self.updating = updating
            self.settings_changed.emit()

    def restore(self, result: RunResult) -> None:
        self._shown = result.number
        self.set_settings(result.request.settings, result.request.trial)
        self.refresh()

    def edit(self, edits: Sequence[Edit], title: str = "") -> None:
        """Apply `edits` as one step of the undo history. Without a `title`, it is named after the first."""
        # A stroke covers what it crosses, right or wrong, so it is no review.
        if self.result and self.dataset.layout is None:
            edits = [as_reviewed(edit, self.seen, self.geometry.points) for edit in edits]
        self._push_edits(self._signed(edits), title)

    def record(self, fact: Fact, rows: Ints | None = None) -> None:
        """Store a fact, about `rows` if any, as one step of the undo history."""
        self.edit([Edit(EditKind.FACT, no_rows() if rows is None else rows, fact=fact)])

    def select(
        self,
        rows: Ints | Sequence[int],
        move_on: Callable[[], None] | None = None,
        *,
        asked: bool = False,
        labeler: Callable[[str], None] | None = None,
    ) -> None:
        """`move_on` selects what comes next once these rows are labeled. `asked` rows were put forward as hard ones.

        A `labeler` takes the name of the class that the user gives them, and makes the edit itself.
        """
        self.labeler = labeler
        self.selection, self.move_on, self.asked = np.asarray(rows, dtype=np.intp), move_on, asked
        self._look()
        self.selected.emit()

    def show_queue(self, queue: Queue) -> None:
        self.queue_asked.emit(queue)

    def start_review(self) -> None:
        self.review_started.emit()

    def tell(self, text: str, *, warning: bool = False) -> None:
        self.told.emit(Notice("window", text, warning) if text else None)

    def soon(self, redraw: Callable[[], object]) -> None:
        """At once, or if the data is large, in a later turn of the event loop."""
        if self.is_large:
            self.turns.ask(redraw)
        else:
            redraw()

    def refresh(self, *, unasked: bool = False) -> None:
        """An update that comes `unasked` leaves `seen` as it is, until the user next selects or edits."""
        if not self._replaying:
            self._derive()
            if not unasked:
                self._look()
            self.changed.emit()

    def _add_run(self, result: RunResult) -> None:
        # The user may have added a class while the run was under way.
        result = with_none_of_these(result, self.labeling.names)
        self.labeling.reserve(result.request.classes)
        project = self.project.with_run(result)
        self.history, self._shown, self.live = project.history, project.shown, None

    def _signed(self, edits: Sequence[Edit]) -> list[Edit]:
        return [replace(edit, by=self.rater) if self.rater and not edit.by else edit for edit in edits]

    def _push_edits(self, edits: Sequence[Edit], title: str) -> None:
        def redo() -> None:
            for edit in edits:
                self.labeling.apply(edit)
            self.refresh()

        def undo() -> None:
            for _ in edits:
                self.labeling.undo()
            self.refresh()
            if len(edits[0].rows) and edits[0].kind is not EditKind.FACT:
                self.select(np.concatenate([edit.rows for edit in edits]))

        if not title:
            title = self.labeling.describe(edits[0]) if len(edits) == 1 or edits[0].fact else "Accept suggestions"
        self.undo_stack.push(_Step(title, redo, undo))

    def _move_to(self, ready: Opened, drop: int, add: Sequence[Edit]) -> Opened:
        """Without the last `drop` edits, and with those to `add`. Returns the data that it has left."""
        self.is_new = False
        self.closing.emit()
        left, dataset, names = self.source, ready.project.dataset, self.labeling.names
        selected = places_of(self.dataset.keys[self.selection], dataset.keys)
        project = self.project
        project = moved(replace(project, edits=project.edits[: len(project.edits) - drop]), dataset).with_edits(*add)
        self._take_over(replace(ready, home=left.home, is_sample=left.is_sample), project)
        self.labeling.reserve(names)
        self._announce(selected[selected != ABSENT])
        return left

    def _take_over(self, source: Opened, project: Project) -> None:
        self.turns.clear()
        self._source = replace(source, project=Project(project.dataset))
        self.history, self._set_aside, self._shown = project.history, project.set_aside, project.shown
        self.labeling, self.selection = project.labeling(), no_rows()
        self.live = self.move_on = self.labeler = self._last_update = None

    def _announce(self, selection: Ints) -> None:
        self._derive()
        self._look()
        self.opened.emit()
        for signal in (self.settings_changed, self.changed, self.review_started):
            if self.is_new:
                self.soon(signal.emit)
            else:
                signal.emit()
        if len(selection):
            self.select(selection)

    def _look(self) -> None:
        """`seen` is the status that the selection was shown with. The labeling keys act on that one."""
        self.seen, self.seen_result = self.status, self.result

    def _forget_derived(self) -> None:
        for name in ("label_counts", "verdict", "stale_because"):
            vars(self).pop(name, None)

    def _derive(self) -> None:
        self._forget_derived()
        result = self.result
        self.status = row_status(self.labeling, result)
        self.disagreements = disagreements(self.labeling)
        self.earlier = None
        changed = no_rows()
        if result and result.predictions:
            self.earlier = next(
                (one for one in self.history[::-1] if one.number < result.number and one.predictions), None
            )
            changed = changed_rows(self.labeling, self.earlier, result) if self.earlier else changed
        self.queues = queues_of(self.status, result, self.source.starters if self.is_open else no_rows(), changed)


def _is_work(edit: Edit) -> bool:
    return not isinstance(edit.fact, DataChange)


class _Step(QUndoCommand):
    def __init__(self, title: str, redo: Callable[[], None], undo: Callable[[], None]) -> None:
        # Menus read & as a mnemonic.
        super().__init__(title.replace("&", "&&"))
        self._redo, self._undo = redo, undo

    def redo(self) -> None:
        self._redo()

    def undo(self) -> None:
        self._undo()
