import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit

from fewlabel.engine.geometry.polygons import rows_inside
from fewlabel.engine.labeling.queues import Queue
from fewlabel.engine.labeling.status import Flag, LabelSource
from fewlabel.gui.pages import Page
from fewlabel.gui.table.model import CONFIDENCE, OWN_COLUMNS

Key = Qt.Key
NAMES = np.array(["ash", "birch", "cedar", "elm"])


@pytest.fixture
def mislabeled(user, clumps, write_table):
    """A finished run in which one given label is wrong."""
    X, user.truth, given = clumps(labels=8)
    user.wrong = np.flatnonzero(given == 0)[0]
    given[user.wrong] = 1
    user.open(write_table(X, given))
    user.run()
    user.go(Page.LABEL)
    return user


def write_workbook(path, X, given, headers):
    book, rng = openpyxl.Workbook(), np.random.default_rng(0)
    book.active.append(headers)
    for row, (values, code) in enumerate(zip(X, given, strict=True)):
        cells = [None if rng.random() < 0.01 else round(value, 2) for value in values]
        note = f"checked again on the bench, tray {row}" if row % 17 == 0 else None
        book.active.append([f"S-{row:04}", *cells, note, None if code < 0 else NAMES[code]])
    book.save(path)
    return path


def test_the_whole_job_takes_at_most_twelve_clicks_or_keys(user, clumps, tmp_path):
    X, truth, given = clumps(rows=2000, classes=4, labels=10, columns=6, spread=7)
    wrong = [np.flatnonzero(given == label)[0] for label in range(4)]
    given[wrong] = (given[wrong] + 1) % 4
    headers = ["Sample ID", *(f"assay {letter}" for letter in "ABCDEF"), "Notes", "Class"]
    user.will_pick_file(write_workbook(tmp_path / "june.xlsx", X, given, headers))
    user.click(user.window.welcome.open_button)
    user.wait()
    user.run()
    assert sorted(user.session.queues[Queue.SUSPECT]) == sorted(wrong)
    user.click(user.window.header.button)
    for _ in wrong:
        user.press(Key.Key_Return)
    assert "labels have changed" in user.window.header.detail.text()
    user.press(Key.Key_F5)
    user.wait()
    sheet = openpyxl.load_workbook(user.export(tmp_path / "done.xlsx")).active
    assert user.steps <= 12
    rows = list(sheet.values)[1:]
    assert [rows[row][10:12] for row in wrong] == [(NAMES[truth[row]], "edited") for row in wrong]
    assert np.mean([row[10] for row in rows] == NAMES[truth]) > 0.98

    user.save(tmp_path / "june.fewlabel")
    assert "contains your data" in user.message
    before = user.session.status
    (tmp_path / "june.xlsx").unlink()
    user.window.close()
    user.start()
    user.open(tmp_path / "june.fewlabel")
    assert np.array_equal(user.session.status.confidence, before.confidence, equal_nan=True)
    assert (len(user.session.history), user.session.undo_stack.count(), user.session.unsaved) == (2, 4, False)

    X, truth, _ = clumps(rows=200, classes=4, columns=6, spread=7, seed=1)
    july = ["Sample ID", *(header.upper() for header in headers[6:0:-1]), "Notes", "Class"]
    user.will_pick_file(write_workbook(tmp_path / "july.xlsx", X[:, ::-1], np.full(200, -1), july))
    user.control("b")
    user.wait()
    user.will_pick_file(tmp_path / "july-done.xlsx")
    user.click(user.window.data.batches.export_button)
    user.wait()
    rows = list(openpyxl.load_workbook(tmp_path / "july-done.xlsx").active.values)[1:]
    assert np.mean([row[10] for row in rows] == NAMES[truth]) > 0.97


def test_a_dismissed_flag_stays_dismissed_until_undone(mislabeled):
    user = mislabeled
    assert user.session.selection.tolist() == [user.wrong]
    assert "looks like ash" in user.window.label.explanation.caution.text()
    assert "of your ash" in user.window.label.explanation.reasons.text()
    user.press(Key.Key_Space)
    user.run()
    assert user.session.status.flag[user.wrong] == Flag.NONE
    assert user.session.status.label[user.wrong] == 1
    user.control("z")
    assert user.session.status.flag[user.wrong] == Flag.SUSPECT


def test_keys_label_and_clear_and_the_queue_moves_on(mislabeled):
    user, session = mislabeled, mislabeled.session
    user.session.show_queue(Queue.NEXT)
    first, second, third = session.queues[Queue.NEXT][:3]
    user.press("3")
    assert (session.status.label[first], session.status.source[first]) == (2, LabelSource.EDITED)
    assert session.selection.tolist() == [second]
    assert session.labeling.log == [f"Label S{first:04} as “cedar”"]
    user.type("oak")
    user.press(Key.Key_Return)
    assert session.status.classes[session.status.label[second]] == "oak"
    assert session.selection.tolist() == [third]
    user.type("bi")
    user.press(Key.Key_Return)
    assert session.status.label[third] == 1
    user.control("z")
    user.control("z")
    assert len(session.labeling.listed) == 3
    user.control("y")
    session.select([second])
    user.press(Key.Key_Delete)
    assert session.status.inferred[second]


def test_a_class_named_by_a_digit_has_that_key(user, clumps, write_table):
    X, _, given = clumps()
    user.open(write_table(X, given, names=("0", "1", "5")))
    user.session.select([149])
    user.focus_table()
    for digit in "510":
        user.press(digit)
        assert user.session.status.classes[user.session.status.label[149]] == digit


def test_numbers_of_several_digits_are_typed_whole(user, clumps, write_table):
    X, _, given = clumps()
    user.open(write_table(X, given, names=("1", "2", "12")))
    user.session.select([149])
    user.focus_table()
    for name in ("12", "1"):
        user.type(name)
        user.press(Key.Key_Return)
        assert user.session.status.classes[user.session.status.label[149]] == name
    assert user.session.undo_stack.count() == 2


def test_one_selection_spans_the_map_the_table_and_the_confusion_matrix(mislabeled):
    user, workspace = mislabeled, mislabeled.window.label
    points, table = workspace.map.points, workspace.table.view
    row = int(points[:, 0].argmax())
    user.click(workspace.map.view.viewport(), user.place_on_map(*points[row]))
    assert [index.row() for index in table.selectionModel().selectedRows()] == [row]

    user.click(user.reach(table).viewport(), table.visualRect(table.indexAt(table.viewport().rect().center())).center())
    assert user.session.selection.tolist() == [table.currentIndex().row()]

    matrix = user.reach(user.window.run.confusion.view)
    user.click(matrix.viewport(), matrix.visualRect(matrix.model().index(1, 2)).center())
    assert user.session.selection.tolist() == [user.wrong]


def test_a_lasso_selects_the_rows_inside_it(opened):
    user, plot = opened, opened.reach(opened.window.label.map)
    opened.wait()
    clump = plot.points[user.truth == 0]
    center = clump.mean(axis=0)
    radius = 1.15 * np.linalg.norm(clump - center, axis=1).max()
    # From the side that faces the middle of the map, so that the drag starts on it.
    angles = np.arctan2(-center[1], -center[0]) + np.linspace(0, 2 * np.pi, 16)
    path = [user.place_on_map(*(center + radius * np.array([np.cos(a), np.sin(a)]))) for a in angles]
    user.click(plot.lasso_button)
    user.qtbot.mousePress(plot.view.viewport(), Qt.MouseButton.LeftButton, pos=path[0])
    for point in path[1:]:
        user.qtbot.wait(15)
        user.qtbot.mouseMove(plot.view.viewport(), point)
    user.qtbot.mouseRelease(plot.view.viewport(), Qt.MouseButton.LeftButton, pos=path[-1])
    assert user.session.selection.tolist() == np.flatnonzero(user.truth == 0).tolist()


def test_a_lasso_need_not_be_convex():
    horseshoe = np.array([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], dtype=float)
    points = np.array([(0.5, 2), (1.5, 2), (2.5, 2), (1.5, 0.5), (4, 1), (np.nan, 1)])
    assert rows_inside(points, horseshoe).tolist() == [0, 2, 3]


def test_hovering_names_a_row(opened):
    plot = opened.reach(opened.window.label.map)
    opened.wait()
    row = int(plot.points[:, 1].argmax())
    opened.qtbot.mouseMove(plot.view.viewport(), opened.place_on_map(*plot.points[row]))
    opened.qtbot.waitUntil(lambda: f"S{row:04}" in plot.hover_text)


def test_the_table_finds_filters_sorts_copies_and_exports(mislabeled, tmp_path, read_export):
    user, table, status = mislabeled, mislabeled.window.label.table, mislabeled.session.status
    user.pick(table.class_filter, "cedar")
    user.pick(table.among, "Yours, from the file")
    assert table.model.rows.tolist() == np.flatnonzero((status.label == 2) & status.own).tolist()
    user.will_pick_file(tmp_path / "some.csv")
    user.window.commands.export_filtered.trigger()
    user.wait()
    assert [row["class"] for row in read_export(tmp_path / "some.csv")] == ["cedar"] * 8

    user.pick(table.among, "All")
    table.view.sortByColumn(CONFIDENCE, Qt.SortOrder.DescendingOrder)
    assert (np.diff(status.confidence[table.model.rows[:-8]]) <= 0).all()
    table.view.sortByColumn(len(OWN_COLUMNS) + 1, Qt.SortOrder.AscendingOrder)
    user.wait()
    assert (np.diff(user.session.dataset.X[table.model.rows, 0]) >= 0).all()

    user.pick(table.class_filter, "Any class")
    user.control("f")
    user.type("s0042")
    user.wait()
    user.press(Key.Key_Return)
    user.control("c")
    user.wait()
    assert QApplication.clipboard().text().splitlines()[1].startswith("S0042\t")


def test_classes_are_renamed_and_merged_in_the_export(mislabeled, tmp_path, read_export):
    user = mislabeled

    def type_name(dialog):
        user.qtbot.keyClicks(dialog.findChild(QLineEdit), "<i>Ash</i>")
        user.qtbot.keyClick(dialog, Key.Key_Return)

    user.will_meet_dialog(lambda dialog: user.qtbot.keyClick(dialog, Key.Key_Return))
    user.window.commands.merge_classes.trigger()
    user.will_meet_dialog(type_name)
    user.window.commands.rename_class.trigger()
    assert not len(user.session.queues[Queue.SUSPECT])
    user.session.select([user.wrong])
    assert "&lt;i&gt;Ash" in user.window.label.explanation.standing.text()
    labels = [row["fewlabel_label"] for row in read_export(user.export(tmp_path / "out.csv"))]
    assert labels == np.array(["<i>Ash</i>", "<i>Ash</i>", "cedar"])[user.truth].tolist()


def test_a_rerun_shows_what_changed_and_an_earlier_run_is_restored(opened):
    user, session = opened, opened.session
    user.run()
    session.select(np.flatnonzero(user.given == 2))
    user.focus_table()
    user.press("1")
    user.press(Key.Key_F5)
    user.wait()
    assert sorted(session.queues[Queue.CHANGED]) == np.flatnonzero((user.truth == 2) & (user.given < 0)).tolist()
    assert "45 labels of Fewlabel's changed since run 1" in user.window.run.findings.detail.text()

    history = user.window.run.history
    user.reach(history)
    user.click(history.runs.viewport(), history.runs.visualItemRect(history.runs.item(1)).center())
    user.click(history.restore_button)
    assert (session.status.label == 2).sum() == 45
    assert session.stale_because == "labels"


def test_a_table_without_labels_offers_rows_to_start_with(user, clumps, write_table):
    X, truth, _ = clumps()
    user.open(write_table(X, np.full(150, -1)))
    user.run()
    assert "No row has a label" in user.message
    user.session.show_queue(Queue.NEXT)
    for _ in range(5):
        user.type(NAMES[truth[user.session.selection[0]]])
        user.press(Key.Key_Return)
    user.run()
    assert np.array(user.session.status.classes)[user.session.status.label].tolist() == NAMES[truth].tolist()
