import random
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QImage

from fewlabel.engine.project.recovery import recover
from fewlabel.engine.project.storage import load_project
from fewlabel.gui import preferences
from fewlabel.gui.background import autosave
from fewlabel.gui.plots import saving
from fewlabel.gui.plots.strokes import with_plain_strokes
from fewlabel.gui.table.model import FLAG, LABEL, SOURCE
from fewlabel.gui.widgets.describe import FLAG_NAMES
from fewlabel.gui.widgets.theme import class_color

Key = Qt.Key


def label_row(user, row, key):
    user.session.select([row])
    user.focus_table()
    user.press(key)


def test_closing_with_unsaved_work_asks(opened, tmp_path):
    user = opened
    label_row(user, 149, "2")
    user.will_answer("Cancel")
    assert not user.window.close()
    user.will_pick_file(tmp_path / "no such folder" / "p.fewlabel")
    user.will_answer("Save")
    assert not user.window.close()
    assert "Could not write" in user.message
    user.will_pick_file(tmp_path / "p")
    user.will_answer("Save")
    assert user.window.close()
    assert load_project(tmp_path / "p.fewlabel").labeling().codes[149] == 1
    assert not autosave.leftovers()


def saved_rows(path):
    return sorted(int(row) for edit in load_project(path).edits for row in edit.rows)


def crash(user):
    """End the window as a killed process would, once its autosave is written, and start another."""
    keeper = user.window.documents.autosave
    keeper.write()
    user.wait()
    keeper._timer.stop()
    keeper._lock.unlock()
    keeper._use_new_folder()
    user.window.hide()
    user.start()


def will_read_and_press(user, name, texts):
    def deal(box):
        texts.append(box.text())
        user.click(box.button(box.StandardButton[name]))

    user.will_meet_dialog(deal)


def test_a_second_window_does_not_replace_the_first_ones_work_unasked(opened, tmp_path):
    user, path, first = opened, tmp_path / "p.fewlabel", opened.window
    user.save(path)
    user.start()
    user.open(path)
    label_row(user, 140, "1")
    user.save(path)
    user.turn_to(first)
    label_row(user, 141, "1")
    user.will_answer("Save")
    user.save(tmp_path / "copy")
    assert (saved_rows(path), saved_rows(tmp_path / "copy.fewlabel")) == ([140], [141])

    # A file that was only touched, or saved by this window, needs no question.
    user.activate()
    user.session.home.touch()
    label_row(user, 142, "1")
    user.save(path)
    assert saved_rows(tmp_path / "copy.fewlabel") == [141, 142]


def test_a_recovery_copy_is_offered_with_its_date_and_does_not_replace_later_work(opened, tmp_path):
    user, path, asked = opened, tmp_path / "p.fewlabel", []
    user.save(path)
    label_row(user, 149, "1")
    crash(user)
    [leftover] = autosave.leftovers()
    will_read_and_press(user, "No", asked)
    user.open(path)
    assert f"{leftover.time:%B %Y at %H:%M}" in asked[0]
    user.activate()
    for row in (130, 131):
        label_row(user, row, "2")
    user.save(path)

    user.start()
    assert "saved again since" in user.window.welcome.recovery_text.text()
    user.click(user.window.welcome.recover_button)
    user.wait()
    will_read_and_press(user, "Cancel", asked)
    user.save(path)
    assert "would lose that work" in asked[1]
    assert (saved_rows(path), user.session.unsaved) == ([130, 131], True)


def test_unsaved_work_is_offered_when_its_table_opens_and_belongs_to_the_window_that_took_it(opened):
    user = opened
    label_row(user, 149, "1")
    crash(user)
    bystander = user.window
    user.start()
    user.will_answer("Yes")
    user.open(user.path)
    assert user.session.labeling.codes[149] == 0
    bystander.welcome.discard_button.click()
    assert not bystander.welcome.recover_button.isVisible()
    user.activate()
    label_row(user, 148, "1")
    crash(user)
    [leftover] = autosave.leftovers()
    assert len(recover(leftover).edits) == 2


def test_an_edit_made_while_a_file_opens_is_asked_about(opened, clumps, write_table):
    user = opened
    user.will_pick_file(write_table(*clumps(rows=60)[::2], "other.csv"))
    user.focus_table()
    user.control("o")
    label_row(user, 149, "1")
    user.will_answer("Cancel")
    user.wait()
    assert (user.session.dataset.name, user.session.labeling.codes[149]) == ("table.csv", 0)


def test_an_autosave_folder_that_cannot_be_made_is_named(user, clumps, write_table, tmp_path):
    (tmp_path / "recovery").write_text("a file in the way")
    user.open(write_table(*clumps()[::2]))
    label_row(user, 149, "1")
    user.qtbot.waitUntil(lambda: "Autosave is not working" in user.message)
    assert str(tmp_path / "recovery") in user.message
    assert "fault" not in user.message


@pytest.mark.parametrize("closing", [False, True])
def test_saving_does_not_wait_for_a_slow_autosave_and_leaves_no_copy(opened, tmp_path, monkeypatch, closing):
    user, path, write = opened, tmp_path / "p.fewlabel", autosave.write_snapshot
    begun, released, written = threading.Event(), threading.Event(), threading.Event()

    def write_slowly(*arguments):
        begun.set()
        released.wait(20)
        write(*arguments)
        written.set()

    monkeypatch.setattr(autosave, "write_snapshot", write_slowly)
    label_row(user, 149, "1")
    user.qtbot.waitUntil(begun.is_set)
    user.will_pick_file(path)
    user.window.commands.save.trigger()
    user.qtbot.waitUntil(lambda: not user.session.unsaved)
    assert saved_rows(path) == [149] and not written.is_set()
    released.set()
    if closing:
        assert user.window.close()
    else:
        user.wait()
    assert written.is_set() and not list(autosave.recovery_root().iterdir())


def test_exporting_over_the_source_asks(opened):
    before = opened.path.read_bytes()
    opened.will_answer("No")
    opened.export(opened.path)
    assert opened.path.read_bytes() == before


EDIT_THEN_HANG_IN_A_SAVE = """
import os, sys, time
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from fewlabel.gui import editing
from fewlabel.gui.background import autosave
from fewlabel.gui.app import make_window

def hang(_):
    print("saving", flush=True)
    time.sleep(600)

def edit():
    window.session.select([148, 149])
    editing.label_by_name(window.session, "oak")
    timer.start(100)

def save_once_autosaved():
    if any(autosave.recovery_root().glob("*/snapshot.fewlabel")):
        timer.stop()
        os.fsync = hang
        window.documents.save()

app = QApplication([])
window, timer = make_window(), QTimer()
timer.timeout.connect(save_once_autosaved)
window.session.opened.connect(lambda: QTimer.singleShot(0, edit))
window.documents.open_path(Path(sys.argv[1]))
QTimer.singleShot(100_000, lambda: os._exit(1))
app.exec()
"""


def test_a_process_killed_while_saving_loses_neither_the_project_nor_its_edits(opened, tmp_path, python_command):
    user, path = opened, tmp_path / "p.fewlabel"
    user.save(path)
    saved = path.read_bytes()
    with subprocess.Popen(python_command(EDIT_THEN_HANG_IN_A_SAVE, path), stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "saving\n"
            assert not autosave.leftovers(), "a window that still runs keeps its own autosave"
        finally:
            process.kill()
    assert path.read_bytes() == saved

    user.start()
    user.click(user.window.welcome.recover_button)
    user.wait()
    status = user.session.status
    assert [status.classes[code] for code in status.label[148:]] == ["oak", "oak"]
    assert (user.session.unsaved, user.session.home) == (True, path)


@pytest.mark.parametrize("seed", range(3))
def test_table_map_and_export_agree_after_any_sequence(opened, tmp_path, read_export, seed):
    user, session, rng = opened, opened.session, random.Random(seed)
    project = tmp_path / "p.fewlabel"

    def edit():
        session.select(rng.sample(range(150), rng.choice([1, 1, 12])))
        user.focus_table()
        user.press(rng.choice(["1", "2", "3", Key.Key_Delete, Key.Key_Return, Key.Key_Space]))

    def new_class():
        label_row(user, rng.randrange(150), "n")
        user.type(f"ew{rng.randrange(3)}")
        user.press(Key.Key_Return)

    def run_and_stop():
        user.press(Key.Key_F5)
        user.qtbot.wait(rng.choice([0, 100, 200]))
        user.press(Key.Key_Escape)

    def save_and_open():
        before = shown_in_table()
        user.save(project)
        user.open(project)
        assert shown_in_table() == before

    def shown_in_table():
        model = user.window.label.table.model
        return [tuple(model.index(row, column).data() for column in (LABEL, SOURCE, FLAG)) for row in range(150)]

    undo, redo = (lambda: user.control("z")), (lambda: user.control("y"))
    moves = [edit, edit, edit, edit, new_class, undo, undo, redo, user.run, run_and_stop, save_and_open] * 2
    rng.shuffle(moves)
    for move in moves:
        move()
        user.wait()
        table = shown_in_table()
        exported = read_export(user.export(tmp_path / "out.csv"))
        whose = {"": "", "augmented": "Fewlabel's", "predicted": "Fewlabel's"}
        notes = {flag.word: name for flag, name in FLAG_NAMES.items()}
        assert table == [
            (row["fewlabel_label"], whose.get(row["fewlabel_source"], "yours"), notes.get(row["fewlabel_flag"], ""))
            for row in exported
        ]
        assert colors_on_map(user) == [
            class_color(session.status.classes.index(label)).name() if label else None for label, _, _ in table
        ]


def colors_on_map(user):
    """Each row's color, read back from the drawn points."""
    plot, drawn = user.reach(user.window.run.map), {}
    classes = {class_color(code).name() for code in range(len(user.session.status.classes))}
    for marks in plot.dots.marks:
        if marks.fill is not None:
            color = QColor(marks.fill).name()
            drawn |= dict.fromkeys(map(tuple, marks.points), color if color in classes else None)
    return [drawn[tuple(point)] for point in plot.points]


def test_every_plot_saves_at_the_chosen_size_with_its_numbers(opened, tmp_path, read_export):
    user = opened
    user.run()
    for figure in user.window.run.figures:
        image = QImage.fromData(saving.picture_bytes(figure, ".png", 127, 100))
        assert (image.width(), round(image.dotsPerMeterX() * 0.0254)) == (500, 100)
        assert len(np.unique(np.frombuffer(image.constBits(), np.uint32))) > 20
        svg = saving.picture_bytes(figure, ".svg")
        assert b"<text" in svg
        assert b"non-scaling-stroke" not in svg
        assert saving.picture_bytes(figure, ".pdf").startswith(b"%PDF")
    user.will_pick_file(tmp_path / "map.csv")
    saving.ask_and_save_numbers(user.window.run.map)
    user.wait()
    assert [float(row["x"]) for row in read_export(tmp_path / "map.csv")] == user.window.run.map.points[:, 0].tolist()


def test_the_report_holds_the_verdict_and_the_figures(opened, tmp_path):
    user = opened
    user.run()
    user.will_pick_file(tmp_path / "report.html")
    user.window.commands.report.trigger()
    user.wait()
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert user.window.run.findings.detail.text().split(".")[0] in page
    assert page.count("data:image/png") >= sum(not figure.is_empty for figure in user.window.run.figures) >= 3


def test_version_1_preferences_are_read(user):
    stored = Path(__file__).parents[2] / "stored" / "version-1.ini"
    target = Path(QSettings().fileName())
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(stored.read_bytes())
    QSettings().sync()
    settings = preferences.load_settings()
    assert (settings.method, settings.k, settings.classifiers) == ("knn-vote", 7, ("svm", "forest"))
    assert (preferences.theme(), preferences.recent_files()) == ("dark", [Path("june.xlsx")])
    assert not preferences.is_on("run/curves", default=True)


def test_thin_lines_of_an_svg_move_to_page_coordinates():
    group = '<g transform="matrix(10,0,0,-2,5,100)"><path vector-effect="non-scaling-stroke" d="M0,0 L1,2e+01"/></g>'
    plain = with_plain_strokes(f'<svg xmlns="http://www.w3.org/2000/svg">{group}</svg>'.encode())
    assert b'<g><path d="M5.00,100.00 L15.00,60.00" /></g>' in plain
