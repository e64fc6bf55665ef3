"""The main window: layout and wiring only."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QMessageBox, QSplitter, QStackedWidget, QWidget

from ..engine import __version__
from ..engine.import_options import Role
from ..engine.settings import Settings
from ..engine.sources.samples import SAMPLES
from . import editing, preferences
from .background import autosave
from .background.activity import Activity
from .commands import exporting
from .commands.actions import Actions
from .commands.batches import Batch, join_batch, label_batch
from .commands.documents import DATA_FILTER, Documents
from .commands.following import LivePreparation, LiveUpdate
from .commands.running import start_run
from .dialogs import classes
from .dialogs.help import HelpDialog
from .dialogs.spot_check import SpotCheck
from .label.workspace import Workspace
from .panels.banner import Banner
from .panels.batch_bar import BatchBar
from .panels.data import DataPanel
from .panels.preparation import PreparationPanel
from .panels.run_bar import RunBar
from .panels.settings import SettingsPanel
from .panels.welcome import Welcome
from .session import Session
from .widgets.file_dialogs import ask_open_paths
from .widgets.layout import column, divider, holding, scrolling, split
from .widgets.qt import make
from .widgets.questions import show_once
from .widgets.theme import apply_theme
from .widgets.toggles import PageTabs

if TYPE_CHECKING:
    from .compare.workspace import CompareWorkspace
    from .results.page import ResultsPage

LABEL, RESULTS, COMPARE = range(3)
# A batch's window leaves the edge of its project's in sight.
BATCH_OFFSET = 24


class MainWindow(QMainWindow):
    """With a `batch`, it holds that batch as its project's run labeled it, and opens nothing else."""

    closed = Signal()
    joined = Signal()  # a batch, to its project
    painted = Signal()  # once, after the first paint

    def __init__(self, batch: Batch | None = None) -> None:
        super().__init__()
        self.setAcceptDrops(batch is None)
        self.batch_windows: list[MainWindow] = []
        self._batch = batch
        self._painted = False
        # Collecting in a worker could delete a widget from the wrong thread, so only this thread collects.
        self._collector = GarbageCollector(interval=1.0)
        self._collector.timer.setParent(self)
        self.session = session = Session(preferences.load_settings(), self)
        self.activity = Activity(session)
        self.documents = Documents(self, session, self.activity)
        self.commands = commands = Actions(self, session)
        commands.fill(self.menuBar())
        commands.suit_batch(batch is not None)
        self.live = LiveUpdate(session, self.activity, commands.live, commands.curves)
        LivePreparation(session)

        self.data = DataPanel(session, commands.import_options, commands.class_menu)
        self.preparation = PreparationPanel(session, editable=batch is None)
        self.settings = SettingsPanel(session)
        self.run_bar = RunBar(session, self.activity, commands.run, commands.stop, commands.live)
        self.batch_bar = BatchBar(session, self.activity, commands.join) if batch else None
        self.welcome = Welcome(commands.open, commands.paste, commands.open_folder)
        self.workspace = Workspace(session, self.activity, commands)
        self.compare: CompareWorkspace | None = None
        self._lay_out()
        self._connect_commands()
        self._connect_panels()
        self._restore_layout()
        if batch:
            self._show_batch(batch)
        else:
            self._show_leftover()
            self._show_recent()
        self._update()

    @cached_property
    def results(self) -> "ResultsPage":
        """Made on first use, so that the window paints no later for it."""
        from .results.page import ResultsPage

        page = ResultsPage(self.session, self.commands.spot_check, self.commands.report)
        page.show_rows.connect(self.commands.show_label.trigger)
        page.leave_out.connect(self._leave_out)
        page.run.connect(self.commands.run.trigger)
        self._pages.addWidget(page)
        return page

    def _lay_out(self) -> None:
        upper_left = _stack(scrolling(self.data), self.settings.more)
        self.settings.more_button.toggled.connect(upper_left.setCurrentIndex)
        left = holding(
            column((upper_left, 1), self.preparation, divider(), self.settings, self.batch_bar or self.run_bar)
        )
        self._main = _stack(self.welcome, self.workspace)
        labeling = split("main", Qt.Orientation.Horizontal, {left: 280, self._main: 1060})
        labeling.setStretchFactor(1, 1)
        self._label_page = holding(column(labeling, margin=6))
        self._pages = _stack(self._label_page)
        self.setCentralWidget(central := holding(column(self._pages)))
        self.banner = Banner(self.session, central)
        self.switcher = make(PageTabs, self, drawBase=False, accessibleName="Workspace")
        for title in ("Label", "Results", "Compare methods"):
            self.switcher.addTab(title)
        self.menuBar().setCornerWidget(self.switcher)

    def _connect_commands(self) -> None:
        commands, session, documents, activity = self.commands, self.session, self.documents, self.activity
        export = partial(exporting.export, self, session, activity)
        performed: dict[QAction, Callable[[], object]] = {
            commands.open: documents.choose_file,
            commands.open_folder: documents.choose_folder,
            commands.labels_file: documents.choose_labels_file,
            commands.paste: documents.paste,
            commands.import_options: documents.edit_import,
            commands.save: documents.save,
            commands.save_as: documents.save_as,
            commands.export: export,
            commands.export_filtered: lambda: export(self.workspace.table.model.rows),
            commands.export_specimens: lambda: export(by_specimen=True),
            commands.report: self._save_report,
            commands.batch: lambda: self.label_batch(ask_open_paths(self, "Choose the new batch", DATA_FILTER)),
            commands.join: self._join_batch,
            commands.quit: self.close,
            commands.copy: lambda: exporting.copy_rows(session),
            commands.search: self.workspace.start_search,
            commands.accept: lambda: editing.accept(session),
            commands.confirm: lambda: editing.confirm(session),
            commands.clear: lambda: editing.clear(session),
            **{action: partial(editing.label_by_key, session, key) for key, action in commands.label.items()},
            commands.add_class: lambda: classes.add_class(self, session),
            commands.rename_class: lambda: classes.rename_class(self, session, self.data.chosen_class()),
            commands.merge_classes: lambda: classes.merge_classes(self, session, self.data.chosen_class()),
            commands.run: lambda: start_run(session, activity, commands.curves.isChecked()),
            commands.stop: activity.stop,
            commands.spot_check: lambda: show_once(SpotCheck(self.workspace, session), modal=True),
            commands.show_label: lambda: self.switcher.setCurrentIndex(LABEL),
            commands.show_results: lambda: self.switcher.setCurrentIndex(RESULTS),
            commands.show_compare: lambda: self.switcher.setCurrentIndex(COMPARE),
            commands.help: lambda: show_once(HelpDialog(self), modal=False),
            commands.about: self._show_about,
        }
        for action, perform in performed.items():
            act = partial(self.live.when_done, perform) if action in commands.giving_results else perform
            action.triggered.connect(lambda _=False, act=act: act())
        commands.themes.triggered.connect(self._set_theme)
        commands.recent_menu.aboutToShow.connect(self._show_recent)
        for sample in SAMPLES.values():
            commands.sample_menu.addAction(sample.title, partial(documents.open_sample, sample))

    def _connect_panels(self) -> None:
        session, documents = self.session, self.documents
        self.welcome.sample_chosen.connect(documents.open_sample)
        self.welcome.file_chosen.connect(documents.open_path)
        self.welcome.recovery_chosen.connect(documents.recover)
        self.welcome.recovery_refused.connect(documents.autosave.discard)
        documents.autosave.leftovers_changed.connect(self._show_leftover)
        self.data.label_column_chosen.connect(documents.set_label_column)
        self.preparation.kind_chosen.connect(documents.set_kind)
        self.banner.retry_button.clicked.connect(documents.retry_refused)
        self.switcher.currentChanged.connect(self._switch)
        session.told.connect(lambda notice: self.banner.offer_retry(documents.can_retry(notice)))
        session.opened.connect(self._show_workspace)
        if not self._batch:
            session.settings_changed.connect(lambda: preferences.save_settings(session.settings_for_other_data))
        for signal in (session.changed, session.selected, self.activity.changed, self.workspace.table.model.modelReset):
            signal.connect(self._update)

    def _update(self) -> None:
        session = self.session
        page = self.switcher.currentIndex()
        self.commands.enable(self.activity.busy, self.workspace.table.is_filtered, page != COMPARE, page == LABEL)
        name = session.home.name if session.home else session.dataset.name if session.is_open else ""
        name = f"New batch: {name}" if self._batch else name
        self.setWindowTitle(f"{name}[*] – Fewlabel" if name else "Fewlabel[*]")
        self.setWindowModified(session.unsaved)

    def _show_workspace(self) -> None:
        self._main.setCurrentWidget(self.workspace)
        self.switcher.setCurrentIndex(LABEL)

    def _leave_out(self, columns: list[int]) -> None:
        options = self.session.dataset.options
        roles = dict(options.roles)
        roles.update((column, Role.IGNORED) for column in columns)
        job = self.documents.reopen_with(replace(options, roles=roles))
        job.finished.connect(self.commands.show_results.trigger)
        job.finished.connect(lambda _: QTimer.singleShot(0, self, self.commands.run.trigger))

    def _save_report(self) -> None:
        from .results.report import save_report

        save_report(self, self.session, self.activity, self.workspace.figures, self.results.counts.choice)

    def label_batch(self, paths: Sequence[Path]) -> None:
        def show(batch: Batch) -> None:
            self.batch_windows.append(window := MainWindow(batch))
            window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            window.closed.connect(lambda: self.batch_windows.remove(window))
            window.joined.connect(self._run_joined)
            window.setGeometry(self.geometry().adjusted(BATCH_OFFSET, BATCH_OFFSET, 0, 0))
            window.show()

        label_batch(self.session, self.activity, paths, show)

    def _show_batch(self, batch: Batch) -> None:
        self.session.open(batch.labeled)
        self.settings.setEnabled(False)
        self.switcher.setTabVisible(COMPARE, False)
        self.workspace.hide_fitting()

    def _join_batch(self) -> None:
        assert self._batch is not None
        join_batch(self._batch, self.session, self.activity, lambda: QTimer.singleShot(0, self, self._leave_joined))

    def _leave_joined(self) -> None:
        self.joined.emit()
        self.close()

    def _run_joined(self) -> None:
        self.activateWindow()
        self.commands.run.trigger()
        self.session.tell("The batch and your labels of it are now in this project. Earlier runs did not cover it.")

    def _switch(self, page: int) -> None:
        if page == COMPARE:
            if self.compare is None:
                from .compare.workspace import CompareWorkspace

                self.compare = CompareWorkspace(self)
                self.compare.settings_chosen.connect(self._adopt_settings)
                self._pages.addWidget(self.compare)
            self.compare.set_current(self.session.dataset if self.session.is_open else None, self.session.settings)
        self._pages.setCurrentWidget(
            self.results if page == RESULTS else self.compare if page == COMPARE and self.compare else self._label_page
        )
        self._update()

    def _adopt_settings(self, settings: Settings) -> None:
        self.session.set_settings(settings, self.session.trial)
        self.switcher.setCurrentIndex(LABEL)

    def _show_recent(self) -> None:
        paths, menu = preferences.recent_files(), self.commands.recent_menu
        self.welcome.show_recent(paths)
        menu.clear()
        for path in paths:
            menu.addAction(str(path).replace("&", "&&"), partial(self.documents.open_path, path))
        if not paths:
            menu.addAction("None yet").setEnabled(False)

    def _show_leftover(self) -> None:
        self.welcome.show_leftover(next(iter(autosave.leftovers()), None))

    def _set_theme(self, action: QAction) -> None:
        preferences.set_theme(action.data())
        apply_theme(action.data())

    def _show_about(self) -> None:
        text = f"Fewlabel {__version__}\nLabels a whole table from a few labeled rows, on this computer alone."
        QMessageBox.about(self, "About Fewlabel", text)

    def _restore_layout(self) -> None:
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)) - QSize(0, 30))
        self.restoreGeometry(preferences.layout("window"))
        for splitter in self.findChildren(QSplitter):
            splitter.restoreState(preferences.layout(splitter.objectName()))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._painted:
            self._painted = True
            QTimer.singleShot(0, self, self.painted.emit)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not all(window.close() for window in list(self.batch_windows)) or not self.documents.may_discard():
            event.ignore()
            return
        self.live.close()
        self.activity.settle()
        if self.compare:
            self.compare.stop()
        self.documents.autosave.clear()
        if not self._batch:
            self._remember_layout()
        self.closed.emit()

    def _remember_layout(self) -> None:
        self.workspace.large.enlarge.setChecked(False)
        preferences.set_layout("window", self.saveGeometry())
        for splitter in self.findChildren(QSplitter):
            # One that was never shown has no real sizes yet.
            if splitter.objectName() and splitter.isVisible():
                preferences.set_layout(splitter.objectName(), splitter.saveState())
        QSettings().sync()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        # Later, since a question asked during the drop would hold up the program that the file came from.
        QTimer.singleShot(0, self, lambda: self.documents.open_paths(paths))


def _stack(*pages: QWidget) -> QStackedWidget:
    stack = QStackedWidget()
    for page in pages:
        stack.addWidget(page)
    return stack
