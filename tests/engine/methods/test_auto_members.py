"""Auto's closed forms, against refitting by brute force."""

from dataclasses import replace

import numpy as np
import pytest

from fewlabel.engine.base.problems import Cancel
from fewlabel.engine.base.threads import even_pieces
from fewlabel.engine.geometry import spaces
from fewlabel.engine.geometry.algebra import inverse
from fewlabel.engine.methods.auto.members import Member, classifier_member, own_members, ridge
from fewlabel.engine.methods.auto.mixture import prior_shift_weight
from fewlabel.engine.methods.auto.splits import Splits
from fewlabel.engine.methods.auto.stacking import Stacking
from fewlabel.engine.methods.contract import Task
from fewlabel.engine.settings import Settings
from fewlabel.engine.validation.folds import NEVER_HIDDEN

from plain import geometry_of

RIDGE = 0.3


@pytest.fixture
def task(clumps, monkeypatch):
    # The ridge is chosen once on all the labels, so it is held still while they are changed.
    monkeypatch.setattr(ridge, "RIDGES", np.array([RIDGE]))
    X, _, given = clumps(labels=8, spread=3)
    return Task(geometry_of(X), given, 3, Settings())


def test_the_inverse_by_halves_is_the_inverse():
    root = np.random.default_rng(0).normal(size=(301, 400))
    assert np.allclose(inverse(root @ root.T, Cancel()), np.linalg.inv(root @ root.T))


@pytest.mark.parametrize("ignored", [[], [2, 11]])
def test_one_inverse_equals_a_refit_per_fold_and_per_row(task, ignored):
    rows = np.arange(len(task.labeled))
    splits = replace(Splits.of(task), trusted=~np.isin(rows, ignored))
    points = splits.rows.points.astype(float)
    kernel = np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / 4)
    solution = ridge.solve(kernel, splits, rows)
    system, targets = kernel / (1 - kernel.mean()) + 1, np.eye(3)[splits.labels] - 1 / 3

    def refit(training):
        fitted = np.linalg.solve(system[training][:, training] + RIDGE * np.eye(training.sum()), targets[training])
        return system[:, training] @ fitted

    for split in splits.all:
        scores, hidden = refit(splits.training(split)), splits.fold == split
        assert np.allclose(kernel @ solution.weights[:, split] + solution.offsets[split], scores, atol=1e-4)
        assert np.allclose(solution.out_of_fold[hidden], scores[hidden], atol=1e-4)
    assert np.allclose(solution.leave_one_out, [refit(splits.trusted & (rows != row))[row] for row in rows], atol=1e-4)


@pytest.mark.parametrize("ignored", [[], [2, 11]])
def test_a_narrow_factor_gives_the_fit_of_its_whole_kernel(task, ignored):
    rows = np.arange(len(task.labeled))
    splits = replace(Splits.of(task), trusted=~np.isin(rows, ignored))
    factor = splits.rows.points.astype(float)[:, :2]
    whole, narrow = (ridge.solve(factor @ factor.T, splits, rows, 0.003, one) for one in (None, factor))
    for name, values in vars(whole).items():
        assert np.allclose(getattr(narrow, name), values, atol=1e-4)


@pytest.mark.parametrize("sample_rows", [2000, 100])
def test_no_member_sees_the_label_that_it_predicts(task, monkeypatch, sample_rows):
    monkeypatch.setattr(spaces, "SAMPLE_ROWS", sample_rows)
    splits = Splits.of(task)
    hidden = splits.fold == 0
    changed = replace(splits, labels=np.where(hidden, (splits.labels + 1) % 3, splits.labels))

    def members(splits):
        checked = [classifier_member(name, splits, task.settings) for name in task.settings.classifiers]
        return own_members(task, splits) + checked

    for before, after in zip(members(splits), members(changed), strict=True):
        assert np.allclose(before.out_of_fold[hidden], after.out_of_fold[hidden], atol=1e-4)
        assert not np.allclose(before.out_of_fold[~hidden], after.out_of_fold[~hidden], atol=1e-2)


def test_the_weight_goes_to_the_member_that_predicts_and_a_fold_has_no_say_in_its_own(task):
    splits, rng = Splits.of(task), np.random.default_rng(0)
    noise = rng.normal(0, 0.3, (3, len(splits.labels), 3))
    noise[1] += np.eye(3)[splits.labels]
    members = [Member("any", "any", one - one.mean(axis=1, keepdims=True), scores=None) for one in noise]
    stacking, hidden = Stacking(members, splits), splits.fold == 0
    assert (stacking.weights[:, 1] > 0.9).all()
    changed = Stacking(members, replace(splits, labels=np.where(hidden, (splits.labels + 1) % 3, splits.labels)))
    assert np.array_equal(changed.out_of_fold[hidden], stacking.out_of_fold[hidden])
    assert not np.array_equal(changed.out_of_fold[~hidden], stacking.out_of_fold[~hidden])


def test_every_fold_leaves_every_class_a_label():
    given = np.repeat([0, 1, 2, 3], [1, 2, 3, 17])
    splits = Splits.of(Task(geometry_of(np.arange(23.0)[:, None]), given, 4, Settings()))
    assert np.array_equal(splits.fold == NEVER_HIDDEN, given == 0)
    assert all(set(given[splits.training(split)]) == {0, 1, 2, 3} for split in splits.all)


@pytest.mark.parametrize(
    ("labels", "predicted", "trust"), [((10, 10), (900, 100), 1), ((10, 10), (505, 495), 0), ((17, 3), (600, 400), 0)]
)
def test_class_shares_are_estimated_only_for_even_labels_of_uneven_classes(labels, predicted, trust):
    assert prior_shift_weight(np.repeat([0, 1], labels), np.repeat(np.eye(2), predicted, axis=0)) == trust


def test_a_left_out_row_takes_its_whole_unit_with_it(task):
    rows = np.arange(len(task.labeled))
    splits = replace(Splits.of(task), units=rows % 7)
    points = splits.rows.points.astype(float)
    kernel = np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / 4)
    system, targets = kernel / (1 - kernel.mean()) + 1, np.eye(3)[splits.labels] - 1 / 3
    scores = ridge.solve(kernel, splits, rows).leave_one_out
    for unit in range(7):
        rest = splits.units != unit
        fitted = np.linalg.solve(system[rest][:, rest] + RIDGE * np.eye(rest.sum()), targets[rest])
        assert np.allclose(scores[~rest], system[~rest][:, rest] @ fitted, atol=1e-4)


@pytest.mark.parametrize(("count", "most", "pieces"), [(0, 5, 0), (5, 5, 1), (3, 1, 3), (6, 5, 4), (21, 5, 8)])
def test_the_pieces_that_threads_predict_hold_every_row_once(count, most, pieces):
    cut = [range(count)[piece] for piece in even_pieces(count, most)]
    assert [row for piece in cut for row in piece] == list(range(count))
    assert len(cut) == pieces
    assert all(0 < len(piece) <= most for piece in cut)
