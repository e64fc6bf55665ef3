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
from ..engine.base.arrays import Ints
from ..engine.import_options import Role
from ..engine.labeling.batches import Batch
from ..engine.labeling.queues import Queue
from ..engine.settings import Settings
from ..engine.sources.samples import SAMPLES
from . import editing, preferences
from .background import autosave
from .background.activity import Activity
from .background.jobs import Job
from .commands import exporting, merging
from .commands.actions import Actions
from .commands.batches import add_batch
from .commands.documents import DATA_FILTER, Documents
from .commands.following import LivePreparation, LiveUpdate
from .commands.running import start_run
from .data.page import DataPage
from .dialogs import classes
from .dialogs.exclusion import exclude_selection
from .dialogs.help import HelpDialog
from .header.header import Header
from .label.page import LabelPage
from .pages import Page
from .panels.banner import Banner
from .panels.welcome import Welcome
from .run.page import RunPage
from .session import Session
from .widgets.file_dialogs import ask_folder, ask_open_paths
from .widgets.layout import column, holding
from .widgets.questions import show_once
from .widgets.theme import apply_theme, use_class_colors

if TYPE_CHECKING:
    from .check.page import CheckPage
    from .compare.workspace import CompareWorkspace
    from .results.page import ResultsPage


class MainWindow(QMainWindow):
    painted = Signal()  # once, after the first paint

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._painted = False
        # Collecting in a worker could delete a widget from the wrong thread, so only this thread collects.
        self._collector = GarbageCollector(interval=1.0)
        self._collector.timer.setParent(self)
        self.session = session = Session(Settings(), self)
        session.rater = preferences.rater()
        # Before anything that draws a class hears of the change.
        for signal in (session.opened, session.changed):
            signal.connect(lambda: use_class_colors(session.status.colors))
        self.activity = Activity(session)
        self.documents = Documents(self, session, self.activity)
        self.commands = commands = Actions(self, session)
        commands.fill(self.menuBar())
        self.live = LiveUpdate(session, self.activity, commands.live, commands.curves)
        LivePreparation(session)

        self.page = Page.DATA
        self.header = Header(session, self.activity, commands)
        self.welcome = Welcome(commands.open, commands.paste, commands.open_folder)
        self.data = DataPage(session, commands)
        self.label = LabelPage(session, self.activity, commands)
        self.run = RunPage(session, self.activity, commands)
        self.compare: CompareWorkspace | None = None
        self._lay_out()
        self._connect_commands()
        self._connect_panels()
        self._restore_layout()
        self._show_leftover()
        self._show_recent()
        self._update()

    @cached_property
    def results(self) -> "ResultsPage":
        """Made on first use, so that the window paints no later for it."""
        from .results.page import ResultsPage

        page = ResultsPage(self.session, self.commands.report)
        page.show_rows.connect(self.commands.show[Page.LABEL].trigger)
        page.leave_out.connect(self._leave_out)
        self._pages.addWidget(page)
        return page

    @cached_property
    def check(self) -> "CheckPage":
        from .check.page import CheckPage

        page = CheckPage(self.session)
        self._pages.addWidget(page)
        return page

    def turn_to(self, page: Page) -> None:
        self.page = page
        self._pages.setCurrentWidget(self._widget_of(page))
        self.header.set_page(page)
        self._update()
        if page is Page.LABEL and self.session.is_open:
            self.label.resume()

    def _widget_of(self, page: Page) -> QWidget:
        if page is Page.COMPARE:
            return self._compare_page()
        return getattr(self, page.name.lower()) if self.session.is_open else self.welcome

    def _lay_out(self) -> None:
        self._pages = QStackedWidget()
        for page in (self.welcome, self.data, self.label, self.run):
            self._pages.addWidget(page)
        central = holding(column(self.header, (self._pages, 1), spacing=0))
        self.setCentralWidget(central)
        self.banner = Banner(self.session, central)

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
            commands.export_filtered: lambda: export(self.label.table.model.matching),
            commands.export_specimens: lambda: export(by_specimen=True),
            commands.report: self._save_report,
            commands.export_each: lambda: export(each=True),
            commands.export_corrected: lambda: export(each=commands.export_each.isVisible(), correct=True),
            commands.batch: lambda: self.add_batch(ask_open_paths(self, "Choose the new batch", DATA_FILTER)),
            commands.batch_folder: lambda: self.add_batch([*filter(None, [ask_folder(self, "Choose the new batch")])]),
            commands.note: lambda: merging.write_note(self, session),
            commands.settle: lambda: merging.settle(self, session),
            commands.rater: lambda: merging.ask_rater(self, session),
            commands.last_settings: self._take_last_settings,
            commands.quit: self.close,
            commands.copy: lambda: exporting.copy_rows(session),
            commands.search: self._search,
            commands.accept: lambda: editing.accept(session),
            commands.confirm: lambda: editing.confirm(session),
            commands.clear: lambda: editing.clear(session),
            commands.exclude: lambda: exclude_selection(self, session),
            **{action: partial(editing.label_by_key, session, key) for key, action in commands.label.items()},
            commands.add_class: lambda: classes.add_class(self, session),
            commands.rename_class: lambda: classes.rename_class(self, session, self.label.classes.current_class()),
            commands.color_class: lambda: classes.color_class(self, session, self.label.classes.current_class()),
            commands.merge_classes: lambda: classes.merge_classes(self, session, self.label.classes.current_class()),
            commands.run: self._start_run,
            commands.stop: activity.stop,
            commands.check: self._begin_check,
            **{action: partial(self.turn_to, page) for page, action in commands.show.items()},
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
        self.data.summary.label_column_chosen.connect(documents.set_label_column)
        self.data.preparation.kind_chosen.connect(documents.set_kind)
        self.banner.retry_button.clicked.connect(documents.retry_refused)
        self.header.label_asked.connect(self.label.ask_for_class)
        session.queue_asked.connect(self._show_queue)
        session.told.connect(lambda notice: self.banner.offer_retry(documents.can_retry(notice)))
        session.opened.connect(self._show_opened)
        self.data.batches.export_asked.connect(self._export_batch)
        self.data.batches.rows_asked.connect(self._show_rows)
        # The labeling keys must work at once.
        for signal in (session.selected, self.activity.changed):
            signal.connect(self._update)
        for signal in (session.changed, self.label.table.model.arranged):
            signal.connect(lambda: session.soon(self._update))

    def _update(self) -> None:
        session = self.session
        self.commands.enable(self.activity.busy, self.label.table.is_filtered, self.page)
        name = session.home.name if session.home else session.dataset.name if session.is_open else ""
        self.setWindowTitle(f"{name}[*] – Fewlabel" if name else "Fewlabel[*]")
        self.setWindowModified(session.unsaved)

    def _show_opened(self) -> None:
        """Data that has labels opens on Run, and other data on Label. A change of the data turns no page."""
        if self.session.is_new:
            # Only once every panel has heard of the new data.
            self.session.review_started.connect(self._turn_to_start, Qt.ConnectionType.SingleShotConnection)

    def _turn_to_start(self) -> None:
        self.turn_to(Page.RUN if self.session.has_two_classes else Page.LABEL)

    def _show_queue(self, queue: Queue) -> None:
        self.turn_to(Page.LABEL)
        self.label.show_queue(queue)

    def _begin_check(self) -> None:
        self.turn_to(Page.CHECK)
        self.check.begin()

    def _search(self) -> None:
        self.turn_to(Page.LABEL)
        self.label.start_search()

    def _leave_out(self, columns: list[int]) -> None:
        options = self.session.dataset.options
        roles = dict(options.roles)
        roles.update((column, Role.IGNORED) for column in columns)
        job = self.documents.reopen_with(replace(options, roles=roles))
        job.finished.connect(self.commands.show[Page.RESULTS].trigger)
        job.finished.connect(lambda _: QTimer.singleShot(0, self, self.commands.run.trigger))

    def _save_report(self) -> None:
        from .results.report import save_report

        save_report(self, self.session, self.activity, self.run.figures)

    def _start_run(self) -> Job:
        return start_run(self.session, self.activity, self.commands.curves.isChecked())

    def _take_last_settings(self) -> None:
        self._adopt_settings(replace(preferences.load_settings(), prepare=self.session.settings.prepare))

    def add_batch(self, paths: Sequence[Path]) -> None:
        add_batch(self.session, self.activity, paths, self._start_run)

    def _export_batch(self, batch: Batch) -> None:
        self.live.when_done(lambda: exporting.export(self, self.session, self.activity, batch.rows, name=batch.name))

    def _show_rows(self, rows: Ints) -> None:
        self.turn_to(Page.LABEL)
        self.session.select(rows)

    def _compare_page(self) -> QWidget:
        from ..engine.compare.tables import known_classes

        if self.compare is None:
            from .compare.workspace import CompareWorkspace

            self.compare = CompareWorkspace(self)
            self.compare.settings_chosen.connect(self._adopt_settings)
            self._pages.addWidget(self.compare)
        session = self.session
        if session.is_open:
            self.compare.set_current(session.dataset, session.settings, known_classes(session.project))
        else:
            self.compare.set_current(None, session.settings)
        return self.compare

    def _adopt_settings(self, settings: Settings) -> None:
        self.session.set_settings(settings, self.session.trial)
        self.turn_to(Page.RUN)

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
        if not self.documents.may_discard():
            event.ignore()
            return
        self.live.close()
        self.activity.settle()
        if self.compare:
            self.compare.stop()
        self.documents.autosave.close()
        self._remember_layout()

    def _remember_layout(self) -> None:
        preferences.set_layout("window", self.saveGeometry())
        for splitter in self.findChildren(QSplitter):
            if splitter.objectName():
                preferences.set_layout(splitter.objectName(), splitter.saveState())
        QSettings().sync()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        # Later, since a question asked during the drop would hold up the program that the file came from.
        QTimer.singleShot(0, self, lambda: self.documents.open_paths(paths))
