import gc
import sys
import threading

import pytest
from PySide6.QtCore import QPointF, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QTabWidget

from fewlabel.engine.methods import contract
from fewlabel.gui.app import make_window
from fewlabel.gui.background import autosave
from fewlabel.gui.background.jobs import Job, workers_ended
from fewlabel.gui.commands import following
from fewlabel.gui.pages import STEPS

PATIENCE = 60_000


class User:
    """Drives a window with real clicks and keys, and counts them. Only the system's file dialog is stood in for."""

    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self._monkeypatch = qtbot, monkeypatch
        self.steps = 0
        self.windows = []
        self.start()

    def start(self):
        self.windows.append(window := make_window())
        window.resize(1366, 705)
        self.turn_to(window)

    def activate(self):
        with self.qtbot.waitActive(self.window):
            self.window.activateWindow()
        QApplication.processEvents()

    def go(self, page):
        steps = self.window.header.steps
        self.click(steps, steps.tabRect(page).center())
        QApplication.processEvents()

    def reach(self, widget):
        """Click the step and the tabs that hide `widget`."""
        for page in STEPS:
            holder = vars(self.window).get(page.name.lower())
            if holder and holder.isAncestorOf(widget) and not holder.isVisible():
                self.go(page)
        for tabs in self.window.findChildren(QTabWidget) if not widget.isVisible() else ():
            for place in range(tabs.count()):
                if tabs.widget(place).isAncestorOf(widget) and place != tabs.currentIndex():
                    self.click(tabs.tabBar(), tabs.tabBar().tabRect(place).center())
        return widget

    def focus_table(self):
        """Where the labeling keys act on the selection, which stays as it is."""
        self.reach(self.window.label.table.view).setFocus()

    def click(self, widget, position=None):
        self.reach(widget)
        self.steps += 1
        assert widget.isVisible()
        assert widget.isEnabled()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, **({"pos": position} if position else {}))

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.steps += 1
        self.qtbot.keyClick(QApplication.focusWidget() or self.window, key, modifier)

    def control(self, letter):
        self.press(letter, Qt.KeyboardModifier.ControlModifier)

    def type(self, text):
        for letter in text:
            self.press(letter)

    def pick(self, box, text):
        """Choose an entry of a combo box from its list."""
        self.reach(box).showPopup()
        box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
        self.qtbot.keyClick(box.view(), Qt.Key.Key_Return)
        self.activate()

    def will_pick_file(self, path, *more):
        self.steps += 1
        for dialog in ("getOpenFileName", "getSaveFileName"):
            self._monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(path), ""))
        self._monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(one) for one in (path, *more)], ""))
        self._monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))

    def will_meet_dialog(self, deal):
        def meet():
            if (dialog := QApplication.activeModalWidget()) and dialog.isActiveWindow():
                deal(dialog)
            else:
                QTimer.singleShot(10, self.window, meet)

        QTimer.singleShot(0, self.window, meet)

    def will_answer(self, name):
        self.will_meet_dialog(lambda box: self.click(box.button(QMessageBox.StandardButton[name])))

    def wait(self):
        """Until every job of the window has ended."""
        self.qtbot.waitUntil(self._is_idle, timeout=PATIENCE)

    def _is_idle(self):
        session = self.session
        return not (session.updating or session.turns or any(job.running for job in self.window.findChildren(Job)))

    def turn_to(self, window):
        self.window, self.session = window, window.session
        self.activate()

    def open(self, path):
        self.will_pick_file(path)
        self.control("o")
        self.wait()

    def run(self):
        self.activate()
        self.press(Qt.Key.Key_F5)
        self.wait()

    def export(self, path):
        self.will_pick_file(path)
        self.activate()
        self.control("e")
        self.wait()
        return path

    def save(self, path):
        self.will_pick_file(path)
        self.control("s")
        self.wait()

    def place_on_map(self, x, y):
        plot = self.window.label.map
        self.reach(plot.view)
        return plot.view.mapFromScene(plot.lasso_view.mapViewToScene(QPointF(x, y)))

    @property
    def message(self):
        return self.window.banner.text.text() if self.window.banner.isVisible() else ""


@pytest.fixture
def user(qtbot, monkeypatch, tmp_path):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    monkeypatch.setattr(autosave, "recovery_root", lambda: tmp_path / "recovery")
    # Most tests look at the window between an edit and the next run.
    monkeypatch.setattr(following, "LIVE_BY_DEFAULT", False)
    user = User(qtbot, monkeypatch)
    yield user
    for window in user.windows:
        window.documents.may_discard = lambda: True
        window.close()
    assert workers_ended(PATIENCE / 1000), "a worker thread leaked"
    for window in user.windows:
        window.deleteLater()
    gc.enable()


@pytest.fixture
def opened(user, clumps, write_table):
    """A user with 150 rows open, in three far-apart classes with five labels each."""
    X, user.truth, user.given = clumps()
    user.path = write_table(X, user.given)
    user.open(user.path)
    return user


@pytest.fixture
def gate(monkeypatch, user):
    """Lets a run make one round for each `release()`, and no more: a fit that cannot be interrupted."""
    rounds = threading.Semaphore(0)

    def gated(task):
        steps = contract.start(task)
        while rounds.acquire():
            try:
                yield next(steps)
            except StopIteration as end:
                return end.value
        return None

    monkeypatch.setattr("fewlabel.engine.model.fitted.start", gated)
    yield rounds
    rounds.release(1000)


@pytest.fixture
def python_command(tmp_path):
    """A command that runs `code` with its settings and autosaves under `tmp_path`. Windows ignores a changed HOME."""
    setup = f"""
from pathlib import Path
from PySide6.QtCore import QSettings
from fewlabel.gui.background import autosave
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, {str(tmp_path / "other-settings")!r})
autosave.recovery_root = lambda: Path({str(tmp_path / "recovery")!r})
"""
    return lambda code, *arguments: [sys.executable, "-c", setup + code, *arguments]
