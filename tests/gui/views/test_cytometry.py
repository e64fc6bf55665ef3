import numpy as np
import pytest
from made_up_cytometry import few_labels, made_up_counts, write_h5ad, write_tube
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QListWidget

from fewlabel.engine.labeling.parents import parents_of
from fewlabel.engine.model.training import LabelOrigin
from fewlabel.engine.sources.cytometry.sample import SPILLOVER
from fewlabel.gui.plots.saving import to_image
from fewlabel.gui.plots.style import PrintStyle

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
CD3, CD4, CD8 = "CD3 (FITC-A)", "CD4 (PE-A)", "CD8 (PerCP-A)"


def view_of(user):
    return user.reach(user.window.label.large).views[0]


def show(user, across, up):
    user.pick(view_of(user).across, across)
    user.pick(view_of(user).up, up)


def drag(user, *intensities):
    plot = view_of(user).figure
    QApplication.processEvents()
    places = (plot.gate_view.mapViewToScene(QPointF(*point)) for point in np.arcsinh(np.array(intensities) / 150))
    first, *rest = map(plot.view.mapFromScene, places)
    QTest.mousePress(plot.view.viewport(), LEFT, PLAIN, first)
    for place in rest:
        QTest.qWait(15)  # pyqtgraph drops moves that come faster
        QTest.mouseMove(plot.view.viewport(), place)
    QTest.mouseRelease(plot.view.viewport(), LEFT, PLAIN, rest[-1])


def gate_upper_right(user, across, up):
    """From those intensities to the plot's corner."""
    right, top = (150 * np.sinh(axis.scale.high + 0.1) for axis in view_of(user).figure.axes)
    drag(user, (across, up), (right, up), (right, top), (across, top))


def choose_gate(user, name):
    tree = view_of(user).gates.list
    (item,) = tree.findItems(name, Qt.MatchFlag.MatchRecursive | Qt.MatchFlag.MatchExactly)
    user.click(tree.viewport(), tree.visualItemRect(item).center())


def labeled(user, name):
    return set(np.flatnonzero(user.session.labeling.codes == user.session.labeling.code_of(name)))


def classes(user):
    return [user.session.labeling.names[code] for code in user.session.labeling.listed]


def assert_gated(rows, *ratios):
    """`ratios` are of the events' intensities to the gate's edges, which a click hits to within a pixel."""
    least = np.min(ratios, axis=0)
    assert set() < set(np.flatnonzero(least > 1.1)) <= set(rows) <= set(np.flatnonzero(least > 0.9))


def name_class(user, name):
    user.type(name)
    user.press(Qt.Key.Key_Return)


@pytest.fixture
def tube(user, tmp_path):
    """A user with one file open and no label. Gives the compensated dyes, and the true classes."""
    values, truth = write_tube(tmp_path / "tube.fcs", **{"$OP": "Operator 7"})
    user.open(tmp_path / "tube.fcs")
    return values[:, 2:8] @ np.linalg.inv(SPILLOVER), truth


def test_from_gates_to_an_export_and_a_reopened_project(user, tube, tmp_path, read_export):
    dyes, truth = tube
    assert view_of(user).coloring.currentText() == "Density"
    for marker, name in ((CD4, "CD4 T cells"), (CD8, "CD8 T cells")):
        show(user, CD3, marker)
        gate_upper_right(user, 6_000, 8_000)
        assert_gated(user.session.selection, dyes[:, 0] / 6_000, dyes[:, 1 if marker == CD4 else 2] / 8_000)
        name_class(user, name)
    assert view_of(user).coloring.currentText() == "Classes"

    user.run()
    labels = np.array([row["fewlabel_label"] for row in read_export(user.export(tmp_path / "out.csv"))])
    assert (labels == truth)[np.isin(truth, ["CD4 T cells", "CD8 T cells"])].mean() > 0.98
    assert b"Operator 7" not in user.export(tmp_path / "out.fcs").read_bytes()
    user.window.commands.all_keywords.trigger()
    assert b"|$OP|Operator 7|" in user.export(tmp_path / "all.fcs").read_bytes()
    user.save(tmp_path / "p.fewlabel")
    (tmp_path / "tube.fcs").unlink()
    user.start()
    user.open(tmp_path / "p.fewlabel")
    status = user.session.status
    assert np.array_equal(np.array(status.classes)[status.label], labels)
    assert not to_image(view_of(user).figure, PrintStyle(dpi=96)).isNull()


def test_a_gate_on_many_events_shows_a_first_guess_until_the_update_ends(user, tube, monkeypatch, gate):
    _, truth = tube

    for marker, name in ((CD4, "CD4 T cells"), (CD8, "CD8 T cells")):
        show(user, CD3, marker)
        gate_upper_right(user, 6_000, 8_000)
        name_class(user, name)
    gate.release(100)
    user.run()
    while gate.acquire(blocking=False):
        pass
    user.window.commands.live.trigger()
    monkeypatch.setattr("fewlabel.gui.session.LARGE_ROWS", 0)
    monkeypatch.setattr("fewlabel.gui.views.cytometry.guessing.FEWEST_CHANGED", 10)
    view = view_of(user)
    user.wait()
    show(user, CD3, "CD19 (PE-Cy7-A)")
    left, top = (150 * np.sinh(view.figure.axes[0].scale.low - 0.1), 150 * np.sinh(view.figure.axes[1].scale.high))
    drag(user, (left, 5_000), (1_000, 5_000), (1_000, top), (left, top))
    name_class(user, "B cells")
    user.qtbot.waitUntil(lambda: view.caption.text().startswith("A first guess"))
    code, others = user.session.labeling.code_of("B cells"), (truth == "B cells") & ~user.session.status.own
    assert others.sum() > 20 and (view.figure.guess[others] == code).mean() > 0.9
    assert (user.session.status.label[others] != code).all()
    gate.release(1000)
    user.wait()
    assert view.figure.guess is None and "guess" not in view.caption.text()
    assert (user.session.status.label[others] == code).mean() > 0.9


def test_a_gate_around_predictions_is_no_review_of_them(user, tube):
    for marker, name in ((CD4, "CD4 T cells"), (CD8, "CD8 T cells")):
        show(user, CD3, marker)
        gate_upper_right(user, 9_000, 12_000)
        name_class(user, name)
    user.run()
    show(user, CD3, CD4)
    gate_upper_right(user, 6_000, 8_000)
    before, selected = len(labeled(user, "CD4 T cells")), user.session.selection
    assert (user.session.status.label[selected] == user.session.labeling.code_of("CD4 T cells")).all()
    name_class(user, "CD4 T cells")
    assert len(labeled(user, "CD4 T cells")) > before
    assert (user.session.labeling.origins == LabelOrigin.CHOSEN).all()


@pytest.fixture
def t_cells(user, tube):
    """The tube with a gate of T cells, and two within it."""
    show(user, CD3, "SSC-A")
    plot = view_of(user).figure
    plot.gate_view.lassoed.emit(np.array([[np.arcsinh(20), 0], [20, 0], [20, 1e6], [np.arcsinh(20), 1e6]]), False)
    plot.view.setFocus()
    name_class(user, "T cells")
    choose_gate(user, "T cells")
    for marker, name in ((CD8, "CD8"), (CD4, "CD4")):
        show(user, CD3, marker)
        gate_upper_right(user, 4_000, 3_000)
        name_class(user, name)
    return tube[0]


def test_gates_form_a_tree_that_gives_the_classes_their_parent(user, t_cells):
    assert_gated(labeled(user, "CD4"), t_cells[:, 0] / 4_000, t_cells[:, 1] / 3_000)
    assert classes(user) == ["CD8", "CD4"]
    assert parents_of(user.session.labeling) == {"T cells": user.session.labeling.listed}
    assert_gated(shown := view_of(user).figure.rows, t_cells[:, 0] / 3_000)
    assert [one.caption for one in view_of(user).figure.outlines] == [
        f"CD4 {len(labeled(user, 'CD4')) / len(shown):.1%}"
    ]
    choose_gate(user, "All events")
    assert [box.currentText() for box in (view_of(user).across, view_of(user).up)] == [CD3, "SSC-A"]


def test_a_gate_is_moved_and_reshaped_and_its_labels_follow(user, tube):
    dyes = tube[0]
    show(user, CD3, CD4)
    drag(user, (3_000, 3_000), (12_000, 3_000), (12_000, 12_000), (3_000, 12_000))
    name_class(user, "CD4")
    before = labeled(user, "CD4")
    assert_gated(before, *(dyes[:, :2] / 3_000).T, *(12_000 / np.abs(dyes[:, :2])).T)
    user.session.select([singly := int(np.argmin(np.abs(dyes[:, :2] - (3_600, 6_000)).sum(axis=1)))])
    name_class(user, "odd")

    drag(user, (3_000, 6_000), (4_000, 6_000), (6_000, 6_000))
    moved = labeled(user, "CD4")
    assert_gated(moved, dyes[:, 0] / 6_000, dyes[:, 1] / 3_000, *((24_000, 12_000) / np.abs(dyes[:, :2])).T)
    assert labeled(user, "odd") == {singly}
    drag(user, (6_000, 3_000), (4_000, 2_000), (3_000, 1_000))
    assert moved < labeled(user, "CD4")
    user.control("z")
    assert labeled(user, "CD4") == moved
    user.control("z")
    assert labeled(user, "CD4") == before - {singly}


def test_deleting_a_gate_takes_its_labels_and_its_class_and_undo_brings_them_back(user, t_cells):
    before = user.session.labeling.codes
    choose_gate(user, "CD4")
    user.click(view_of(user).gates.delete)
    assert classes(user) == ["CD8"]
    user.click(view_of(user).gates.delete)
    assert (classes(user), user.session.status.own.any(), view_of(user).gates.isVisible()) == ([], False, False)
    user.control("z")
    user.control("z")
    assert np.array_equal(user.session.labeling.codes, before)
    assert len(view_of(user).gates.items) == 4


def test_gates_are_saved_and_label_a_new_file_by_its_own_matrix(user, t_cells, tmp_path):
    listed = user.session.labeling.listed
    for old, new in (("T cells", "CD3+"), ("CD8", "CD8+")):
        choose_gate(user, old)
        user.will_meet_dialog(lambda _, new=new: name_class(user, new))
        user.click(view_of(user).gates.rename)
        user.activate()
    assert user.session.labeling.listed == listed
    user.save(tmp_path / "p.fewlabel")
    user.start()
    user.open(tmp_path / "p.fewlabel")
    assert [gate.name for gate in view_of(user).gating.tree.gates] == ["CD3+", "CD8+", "CD4"]

    values, _ = write_tube(tmp_path / "new.fcs", seed=5, SPILL="2,FITC-A,PE-A,1,0.5,0,1")
    before = user.session.labeling.codes
    user.will_pick_file(tmp_path / "new.fcs")
    user.control("b")
    user.wait()
    labeling = user.session.labeling
    assert np.array_equal(labeling.codes[:600], before)
    rows = np.flatnonzero(labeling.codes[600:] == labeling.code_of("CD4"))
    assert_gated(rows, values[:, 2] / 4_000, (values[:, 3] - 0.5 * values[:, 2]) / 3_000)
    assert len(view_of(user).gating.members()[3]) == len(labeled(user, "CD4"))
    user.control("z")
    user.wait()
    assert np.array_equal(user.session.labeling.codes, before)


def test_a_line_among_one_class_corrects_labels_and_is_no_gate(user, t_cells):
    user.pick(view_of(user).shown, "CD4")
    gate_upper_right(user, 10_000, 10_000)
    name_class(user, "bright")
    assert_gated(labeled(user, "bright"), *(t_cells[:, :2] / 10_000).T)
    assert len(view_of(user).gating.tree.gates) == 3


def test_all_gates_are_saved_as_one_figure_and_as_counts(user, t_cells, tmp_path, read_export):
    for action, name in ((view_of(user).save_gates, "gates.svg"), (view_of(user).save_counts, "gates.csv")):
        user.will_pick_file(tmp_path / name)
        action.trigger()
        user.wait()
    counts = {row["gate"]: row for row in read_export(tmp_path / "gates.csv")}
    assert (counts["CD4"]["parent"], int(counts["CD4"]["events"])) == ("T cells", len(labeled(user, "CD4")))
    drawing = (tmp_path / "gates.svg").read_text(encoding="utf-8")
    assert all(f"{name} {float(row['percent of parent']):.1f}%" in drawing for name, row in counts.items())


def test_axes_are_in_the_instruments_units_and_follow_the_preparation(user, tube):
    show(user, CD3, "Time")
    across, up = view_of(user).figure.axes
    named = {text: place for place, text in across.ticks(across.scale.low, across.scale.high)[0]}
    assert named["10⁴"] == pytest.approx(np.arcsinh(1e4 / 150))
    assert up.scale.cofactor is None
    user.click(user.window.data.preparation.button)
    user.click(user.window.data.preparation.dialog.steps["arcsinh"].box, QPointF(8, 8).toPoint())
    user.qtbot.waitUntil(lambda: view_of(user).figure.axes[0].scale.cofactor is None)
    assert view_of(user).figure.axes[0].scale.high > 1e4


def test_leaving_out_a_channel_keeps_the_gates(user, tube):
    show(user, CD3, CD4)
    gate_upper_right(user, 3_000, 3_000)
    name_class(user, "gated")
    labels = user.session.labeling.codes.copy()

    def uncheck(dialog):
        dialog.findChild(QListWidget).setCurrentRow(2)
        user.press(Qt.Key.Key_Space)
        user.press(Qt.Key.Key_Return)

    user.will_meet_dialog(uncheck)
    user.control("i")
    user.wait()
    assert CD3 not in user.session.dataset.feature_names
    assert (labels >= 0).any()
    assert np.array_equal(user.session.labeling.codes, labels)


def test_single_cells_show_their_components_and_genes(user, tmp_path):
    counts, truth = made_up_counts()
    user.open(write_h5ad(tmp_path / "cells.h5ad", counts, obs={"cell_type": few_labels(truth)}))
    assert [axis.title for axis in view_of(user).figure.axes] == ["PC 1", "PC 2"]
    view_of(user).figure.gate_view.lassoed.emit(np.array([[0, -99], [99, -99], [99, 99], [0, 99]]), False)
    user.focus_table()
    name_class(user, "right")
    unlabeled = user.session.dataset.given < 0
    assert labeled(user, "right") == set(np.flatnonzero((view_of(user).figure.axes[0].places > 0) & unlabeled))
    user.pick(view_of(user).across, "G7")
    wanted = np.log1p(1e4 * counts[:, 7] / counts.sum(axis=1))
    assert np.allclose(view_of(user).figure.axes[0].places, wanted, atol=1e-4)


def test_the_sample_shows_one_donor_at_a_time(user):
    user.click(user.window.welcome.sample_buttons["blood"])
    user.wait()
    user.pick(view_of(user).shown, "donor 2.fcs")
    assert np.array_equal(view_of(user).figure.rows, np.arange(4_000, 8_000))
    assert user.session.has_two_classes


def test_a_cluster_that_gates_cover_in_part_is_listed_as_such(user, tube):
    for marker, name in ((CD4, "CD4 T cells"), (CD8, "CD8 T cells")):
        show(user, CD3, marker)
        gate_upper_right(user, 6_000, 8_000)
        name_class(user, name)
    user.run()
    review = user.reach(user.window.label.review)
    rows = review.items[0].rows
    for some, name, words in ((rows[:2], "B", "Partly yours: B"), (rows[2:], "NK", "Yours: 2 classes")):
        user.session.select(some)
        view_of(user).key_target.setFocus()
        name_class(user, name)
        assert review.view.small_print(0) == words
