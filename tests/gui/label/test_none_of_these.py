""" "None of these" and drifted batches, as the window shows them."""

import numpy as np
import pytest

from fewlabel.engine.base.classes import NONE_OF_THESE
from fewlabel.engine.cli import main
from fewlabel.engine.labeling.edits import Edit, EditKind
from fewlabel.engine.project.storage import load_project
from fewlabel.gui.background import tasks
from fewlabel.gui.pages import Page


def names_of(status):
    return np.array(status.classes)[status.label]


@pytest.fixture
def with_a_cloud(user, clumps, write_table):
    """Nobody labeled the third class."""
    X, user.truth, given = clumps(rows=300, labels=25, spread=10)
    user.open(write_table(X, np.where(given == 2, -1, given)))
    return user


@pytest.mark.parametrize(("names", "key"), [(("ash", "birch", "cedar"), "0"), (("0", "1", "2"), ".")])
def test_it_has_a_key_before_it_has_a_row(user, clumps, write_table, tmp_path, names, key):
    X, _, given = clumps()
    user.open(write_table(X, given, names=names))
    classes = user.window.label.classes.view
    assert classes.item(3, 0).text() == NONE_OF_THESE
    user.session.select([149])
    user.focus_table()
    user.press(key)
    user.run()
    assert (names_of(user.session.status)[149], classes.rowCount(), classes.item(3, 1).text()) == (
        NONE_OF_THESE,
        4,
        "1",
    )
    user.save(tmp_path / "p.fewlabel")
    assert names_of(load_project(tmp_path / "p.fewlabel").status())[149] == NONE_OF_THESE


def test_a_cloud_gets_it_in_the_window_the_export_and_the_counts(with_a_cloud, tmp_path, read_export):
    user = with_a_cloud
    user.run()
    cloud = user.truth == 2
    assert ((names_of(user.session.status) == NONE_OF_THESE) == cloud).all()
    assert "100 rows are unlike every class" in user.window.run.findings.lines.text()
    # This edit uses the class without adding it.
    row = int(np.argmax(cloud))
    user.session.select([row])
    user.focus_table()
    user.press("0")
    user.save(tmp_path / "p.fewlabel")
    assert not main(["export", str(tmp_path / "p.fewlabel"), "-o", str(tmp_path / "out.csv")], None)
    rows = read_export(tmp_path / "out.csv")
    assert [one["fewlabel_label"] == NONE_OF_THESE for one in rows] == cloud.tolist()
    assert rows[row]["fewlabel_source"] == "edited"
    assert not main(["counts", str(tmp_path / "p.fewlabel"), "-o", str(tmp_path / "counts.csv")], None)
    assert [line["class"] for line in read_export(tmp_path / "counts.csv")] == ["ash", "birch", NONE_OF_THESE]
    user.control("z")
    assert ((names_of(user.session.status) == NONE_OF_THESE) == cloud).all()


def test_a_class_that_is_added_during_a_run_does_not_take_the_cloud(with_a_cloud):
    session = with_a_cloud.session
    result = tasks.run(session.source.prepared, session.project.request(session.labeling))
    session.edit([Edit(EditKind.ADD_CLASS, code=2, name="oak")])
    session.keep(result)
    for status in (session.status, session.project.status()):
        assert set(names_of(status)[with_a_cloud.truth == 2]) == {NONE_OF_THESE}
        assert [status.classes[code] for code in status.listed] == ["ash", "birch", "oak", NONE_OF_THESE]


def test_a_drifted_batch_is_the_next_thing_to_label(user, clumps, write_table):
    X, _, given = clumps(labels=10)
    user.open(write_table(X, given))
    user.run()
    later, truth, _ = clumps(rows=90, seed=1)
    user.window.add_batch([write_table(later + np.array([0, 0, 5, 9]), np.full(90, -1), "July.csv")])
    user.wait()
    header, session = user.window.header, user.session
    assert (session.status.label[150:] == truth).mean() > 0.95
    assert header.button.text() == "Label these 20 from July" and "%" not in header.headline.text()
    user.go(Page.RESULTS)
    tabs = user.window.results.tabs.tabBar()
    user.click(
        tabs, next(tabs.tabRect(place) for place in range(tabs.count()) if tabs.tabText(place) == "Drift").center()
    )
    user.wait()
    drift = user.window.results.sections["drift"]
    assert drift.finding.text().startswith("“July” has drifted from “table”, most in m3, m2")
    user.click(header.button)
    assert user.window.page is Page.LABEL
    for _ in range(20):
        [row] = session.selection
        user.press(str(truth[row - 150] + 1))
    assert session.status.own[150:].sum() == 20
    user.run()
    assert "July" not in header.button.text()
    assert (session.status.confidence[150:] >= 0.9).mean() > 0.5
