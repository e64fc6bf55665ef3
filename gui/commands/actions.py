"""Every command of the window: its text, its keys, its menu and when it is enabled."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from ...engine.base.arrays import UNLABELED
from ...engine.sources.parts import parts_of
from ...engine.sources.registry import export_formats
from .. import editing, preferences
from ..pages import STEPS, Page
from ..session import Session
from ..widgets.theme import THEMES
from .exporting import ALL_KEYWORDS, PROBABILITIES, VERBATIM

CURVES = "run/curves"
Standard = QKeySequence.StandardKey


class Actions(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._session = session
        self.open = self._action("&Open…", Standard.Open)
        self.open_folder = self._action("Open Fol&der…", "Ctrl+Shift+O")
        self.paste = self._action("&Paste Cells as a New Table", Standard.Paste)
        self.import_options = self._action("&Import Options and Columns…", "Ctrl+I")
        self.labels_file = self._action("Take &Labels from a File…")
        self.save = self._action("&Save Project", Standard.Save)
        self.save_as = self._action("Save Project &As…", "Ctrl+Shift+S")
        self.export = self._action("&Export…", "Ctrl+E")
        self.export_filtered = self._action("Export &Filtered Rows…", "Ctrl+Shift+E")
        self.export_specimens = self._action("Export a Row per Speci&men…")
        self.probabilities = self._switch("Export Each &Class's Probability", PROBABILITIES, default=False)
        self.verbatim = self._switch("Export Formula-like Text &Unchanged", VERBATIM, default=False)
        self.all_keywords = self._switch("Export FCS with Patient and Operator &Keywords", ALL_KEYWORDS, default=False)
        self.report = self._action("Save Run Re&port…")
        self.export_each = self._action("Export a File for Each I&nput…")
        self.export_corrected = self._action("Export &with Corrections in the Label Column…")
        self.batch = self._action("Add Files as a &Batch…", "Ctrl+B")
        self.batch_folder = self._action("Add a Folder as a Batc&h…", "Ctrl+Shift+B")
        self.quit = self._action("&Quit", "Ctrl+Q")

        self.undo = session.undo_stack.createUndoAction(self, "&Undo")
        self.undo.setShortcuts(Standard.Undo)
        self.redo = session.undo_stack.createRedoAction(self, "&Redo")
        self.redo.setShortcuts([QKeySequence("Ctrl+Y"), QKeySequence("Ctrl+Shift+Z")])
        self.copy = self._action("&Copy Rows", Standard.Copy)
        self.search = self._action("&Find", Standard.Find)
        self.accept = self._action("&Accept the Suggestion", "Return", "Enter")
        self.confirm = self._action("This &Label Is Right", "Space")
        self.exclude = self._action("E&xclude from the Results…")
        self.clear = self._action("Cl&ear the Label", "Delete", "Backspace")
        self.label = {key: self._action("Label", key) for key in editing.LABELING_KEYS}
        self.note = self._action("&Note on the Selection…", "Ctrl+M")
        self.settle = self._action("Settle &Disagreements…")
        self.rater = self._action("&Your Name…")
        self.add_class = self._action("&Add a Class…")
        self.rename_class = self._action("&Rename a Class…")
        self.color_class = self._action("Change a &Color…")
        self.merge_classes = self._action("&Merge Classes…")

        self.run = self._action("&Run", "F5", "Ctrl+R")
        self.stop = self._action("&Stop", "Escape")
        self.check = self._action("&Check the Result")
        self.curves = self._switch("Draw &Live Accuracy Curves", CURVES, default=True)
        self.live = QAction("&Update as I Label", self, checkable=True)
        self.live.setToolTip("After each edit, run again in the background. It starts out on where that is quick.")
        self.last_settings = self._action("Take the Se&ttings of the Last Run")
        self.show = {page: self._action(f"&{page.title}", f"Ctrl+{page + 1}") for page in Page}
        self.show[Page.COMPARE].setText("Compare &Methods")
        self.themes = QActionGroup(self)
        for theme in THEMES:
            action = self.themes.addAction(f"{theme.capitalize()} Theme")
            action.setData(theme)
            action.setCheckable(True)
            action.setChecked(theme == preferences.theme())
        self.help = self._action("&Help", "F1")
        self.about = self._action("&About Fewlabel")

        self._exports = (
            self.export,
            self.export_filtered,
            self.export_specimens,
            self.export_each,
            self.export_corrected,
        )
        self.giving_results = (
            *self._exports,
            self.save,
            self.save_as,
            self.report,
            self.batch,
            self.batch_folder,
            self.check,
        )
        self.recent_menu, self.sample_menu = QMenu("Open &Recent", window), QMenu("Open Sa&mple", window)
        menus = self.recent_menu.menuAction(), self.sample_menu.menuAction()
        self._opening = [self.open, self.open_folder, *menus, self.import_options]
        self.class_menu = QMenu("Classe&s", window)
        self.class_menu.addActions([self.add_class, self.rename_class, self.color_class, self.merge_classes])
        session.opened.connect(lambda: session.soon(self._suit_data))

    def fill(self, bar: QMenuBar) -> None:
        exporting = [*self._exports, self.probabilities, self.verbatim, self.all_keywords]
        labeling = [self.accept, self.confirm, self.clear, self.exclude, self.class_menu.menuAction()]
        menus = {
            "&File": [
                self._opening,
                [self.batch, self.batch_folder, self.labels_file],
                [self.save, self.save_as],
                [*exporting, self.report],
                [self.quit],
            ],
            "&Edit": [
                [self.undo, self.redo],
                [self.copy, self.paste, self.search],
                labeling,
                [self.note, self.settle, self.rater],
            ],
            "&Run": [[self.run, self.stop, self.last_settings], [self.check], [self.live, self.curves]],
            "&View": [list(self.show.values()), self.themes.actions()],
            "&Help": [[self.help, self.about]],
        }
        for title, groups in menus.items():
            menu = bar.addMenu(title)
            for group in groups:
                menu.addSeparator()
                menu.addActions(group)

    def _suit_data(self) -> None:
        dataset = self._session.dataset
        self.export_each.setVisible(len(parts_of(dataset)) > 1)
        self.all_keywords.setVisible(".fcs" in export_formats(dataset))
        self.export_corrected.setVisible(dataset.record.from_text and dataset.label_column is not None)

    def give_labeling_keys(self, widgets: Iterable[QWidget]) -> None:
        """Plain keys label only where rows are shown, so that they still type and press everywhere else."""
        keyed = [self.accept, self.confirm, self.clear, *self.label.values()]
        for action in keyed:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        for widget in widgets:
            widget.addActions(keyed)

    def enable(self, busy: bool, filtered: bool, page: Page) -> None:
        session, in_view = self._session, page is not Page.COMPARE
        rows_in_view, labeling = page in (Page.DATA, Page.LABEL, Page.RUN), page is Page.LABEL
        status, selection, classes = session.status, session.selection, len(session.labeling.listed)
        selection = selection if rows_in_view else selection[:0]
        keys = [key for _, _, key in editing.offered_classes(session.labeling)]
        idle = session.is_open and not busy
        finished = idle and session.result is not None and session.result.predictions is not None
        self.export_specimens.setVisible(session.is_open and session.dataset.grouping.specimens is not None)
        for actions, enabled in (
            ((self.search, self.add_class), session.is_open),
            ((self.run, self.labels_file, self.save, self.save_as, self.export, self.export_specimens), idle),
            ((self.import_options,), idle and (session.dataset.record.from_text or session.dataset.record.channels)),
            ((self.stop,), busy),
            ((self.batch, self.batch_folder, self.export_each, self.export_corrected, self.last_settings), idle),
            ((self.settle,), idle and session.disagreements),
            ((self.note,), len(selection)),
            ((self.export_filtered,), idle and filtered),
            ((self.report,), finished),
            ((self.check,), finished and (status.inferred | status.accepted).any()),
            ((self.copy, self.exclude), len(selection)),
            # A digit that is no class's key starts a class name instead.
            *(((action,), labeling and len(selection) and digit in keys) for digit, action in self.label.items()),
            ((self.accept,), labeling and (editing.suggestions(session.seen, selection) != UNLABELED).any()),
            ((self.confirm,), labeling and len(editing.confirmable(session))),
            ((self.clear,), labeling and len(editing.clearable(session))),
            ((self.rename_class, self.color_class), classes),
            ((self.merge_classes,), classes > 1),
        ):
            for action in actions:
                action.setEnabled(bool(enabled) and in_view)
        for step in STEPS:
            self.show[step].setEnabled(session.is_open or page is Page.COMPARE)

    def _action(self, text: str, *keys: str | QKeySequence.StandardKey) -> QAction:
        action = QAction(text, self)
        action.setShortcuts([QKeySequence(key) for key in keys])
        return action

    def _switch(self, text: str, preference: str, default: bool) -> QAction:
        action = QAction(text, self, checkable=True, checked=preferences.is_on(preference, default))
        action.toggled.connect(lambda on: preferences.switch(preference, on))
        return action
