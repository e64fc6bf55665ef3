"""On large data the panels are redrawn in turns, and a check is drawn by a job. The window must end up the same."""

from PySide6.QtCore import Qt

from fewlabel.gui.pages import Page
from fewlabel.gui.table.model import CONFIDENCE


def from_opening_to_results(user, path, truth):
    window, seen = user.window, []

    def look():
        user.wait()
        header, label = window.header, window.label
        titles = [item.title for item in label.review.items]
        seen.append(
            (window.page, header.headline.text(), header.button.text(), titles, user.session.selection.tolist())
        )

    user.open(path)
    look()
    user.run()
    look()
    user.go(Page.LABEL)
    look()
    user.focus_table()
    window.label.table.view.sortByColumn(CONFIDENCE, Qt.SortOrder.DescendingOrder)
    user.press(str(truth[user.session.selection[0]] + 1))
    look()
    seen.append(window.label.table.model.rows.tolist())
    user.run()
    window.commands.check.trigger()
    for _ in range(12):
        user.wait()
        user.press(str(truth[user.session.status.check.pending[0]] + 1))
    look()
    seen.append(window.check.figure.text())
    user.go(Page.RESULTS)
    look()
    return [*seen, window.results.sections["counts"].finding.text()]


def test_the_window_shows_the_same_as_on_small_data(user, clumps, write_table, monkeypatch):
    X, truth, given = clumps()
    path = write_table(X, given)
    at_once = from_opening_to_results(user, path, truth)
    assert at_once[-3].startswith("About") and at_once[-1]
    monkeypatch.setattr("fewlabel.gui.session.LARGE_ROWS", 0)
    user.start()
    assert from_opening_to_results(user, path, truth) == at_once
