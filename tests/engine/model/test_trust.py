"""What is said about a fit: flags, confidence, the estimate, the rows to label next, and unfamiliar rows."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.datasets import make_classification

from fewlabel.engine.data.dataset import Measurements
from fewlabel.engine.model import next_rows
from fewlabel.engine.model.next_rows import first_rows
from fewlabel.engine.validation.assessment import Doubt, Helped
from fewlabel.engine.validation.calibration import Calibration, with_confidence
from fewlabel.engine.validation.intervals import compare_paired, share_interval

from plain import fitted, geometry_of


@pytest.mark.parametrize(("method", "labels"), [("auto", 10), ("auto", 100), ("knn-vote", 10)])
def test_the_flags_hold_the_wrong_labels_and_few_others(clumps, method, labels):
    found = planted = false_alarms = 0
    for seed in range(4):
        X, truth, given = clumps(rows=300, labels=labels, spread=6, seed=seed)
        wrong = np.random.default_rng(seed).choice(np.flatnonzero(given >= 0), 3 * labels // 10, replace=False)
        given[wrong] = (given[wrong] + 1) % 3
        suspects = fitted(X, given, method=method).suspects
        planted += len(wrong)
        found += (suspects.flagged & (suspects.suggestion == truth))[wrong].sum()
        false_alarms += (suspects.flagged & (given == truth)).sum()
        assert np.array_equal(np.isnan(suspects.score), given == -1)
    assert found >= 0.9 * planted
    assert false_alarms <= 0.1 * planted


def test_right_labels_are_seldom_flagged(clumps):
    tables = [clumps(labels=15, spread=5, seed=seed) for seed in range(5)]
    assert sum(fitted(X, given).suspects.flagged.sum() for X, _, given in tables) <= 0.01 * 5 * 45


def test_the_only_label_of_a_class_is_never_flagged(clumps):
    X, truth, given = clumps(labels=10)
    lone = np.flatnonzero((truth == 0) & (given == -1))[0]
    given[lone] = 3
    assert not fitted(X, given).suspects.flagged[lone]


@pytest.mark.parametrize("boldness", [0.4, 3])
def test_calibration_recovers_the_true_chances(boldness):
    rng = np.random.default_rng(0)
    odds = rng.uniform(-4, 4, 20_000)
    given = (rng.random(len(odds)) < expit(odds)).astype(int)
    stated = expit(boldness * np.column_stack([-odds, odds]))
    calibration = Calibration.fit(stated, stated.argmax(axis=1) == given)
    assert np.abs(with_confidence(stated, calibration.confidence(stated))[:, 1] - expit(odds)).max() < 0.04


def test_calibration_never_changes_a_label():
    proba = np.random.default_rng(0).dirichlet(np.ones(5), 500)
    calibrated = with_confidence(proba, Calibration.fit(proba, np.zeros(500, dtype=bool)).confidence(proba))
    assert calibrated.min() >= 0
    assert np.array_equal(calibrated.argmax(axis=1), proba.argmax(axis=1))
    assert np.allclose(calibrated.sum(axis=1), 1)
    assert calibrated.max() < 0.3


@pytest.mark.parametrize(("right", "total"), [(1, 7), (8, 10), (29, 30), (412, 1000)])
def test_the_interval_leaves_equal_tails_of_jeffreys_posterior(right, total):
    # Jeffreys' prior is flat in the angle whose squared sine is the share.
    shares = np.sin(np.linspace(0, np.pi / 2, 200_001)) ** 2
    mass = np.cumsum(shares**right * (1 - shares) ** (total - right))
    low, high = np.interp([0.025, 0.975], mass / mass[-1], shares)
    assert share_interval(right, total) == pytest.approx((low, right / total, high), abs=1e-4)


def test_the_interval_reaches_a_share_of_none_or_all():
    assert share_interval(0, 7).low == 0
    assert share_interval(30, 30).high == 1


@pytest.mark.parametrize(
    ("gained", "lost", "verdict"), [(6, 0, Helped.YES), (5, 0, Helped.UNCLEAR), (1, 8, Helped.HURT), (0, 0, "unclear")]
)
def test_only_a_significant_difference_counts(gained, lost, verdict):
    ours, theirs = np.repeat([[True, False, True], [False, True, True]], [gained, lost, 50], axis=1)
    assert compare_paired(ours, theirs) == verdict


def at_random(rng, truth, doubt):
    return rng.choice(len(truth), 60, replace=False)


def evenly(rng, truth, doubt):
    return np.concatenate([rng.choice(np.flatnonzero(truth == label), 15, replace=False) for label in range(3)])


def the_hard_cases(rng, truth, doubt):
    return np.concatenate([rng.permutation(np.argsort(-doubt * (truth == label))[:25])[:15] for label in range(3)])


def the_clear_cases(rng, truth, doubt):
    orders = (rows[np.argsort(doubt[rows])] for rows in (np.flatnonzero(truth == label) for label in range(3)))
    return np.concatenate([rng.permutation(rows[: len(rows) // 2])[:15] for rows in orders])


@pytest.mark.parametrize(
    ("pick", "stated"), [(at_random, (7, 8)), (evenly, (7, 8)), (the_hard_cases, (0, 1)), (the_clear_cases, (0, 1))]
)
def test_trust_is_not_overstated_however_the_labels_were_picked(pick, stated):
    """The common class overlaps a rare one, and the other rare class is easy."""
    centers, results, sure_right = np.array([[0, 0, 0], [2, 0, 0], [0, 6, 0]]), [], []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        truth = rng.choice(3, 400, p=(0.7, 0.2, 0.1))
        X = centers[truth] + rng.normal(size=(400, 3))
        nearest, second = np.sort(np.linalg.norm(X[:, None] - centers, axis=2))[:, :2].T
        given, rows = np.full(400, -1), pick(rng, truth, nearest / second)
        given[rows] = truth[rows]
        model = fitted(X, given)
        right = (model.labels == truth)[given == -1]
        if not (estimate := model.estimate).doubt:
            results.append(estimate.accuracy.low <= right.mean() <= estimate.accuracy.high)
            sure_right.extend(right[model.answers.proba[given == -1].max(axis=1) >= 0.9])
        assert estimate.accuracy.value == np.mean(estimate.actual == estimate.predicted)
    assert len(results) in stated
    assert results.count(False) <= 1
    assert sum(sure_right) >= 0.9 * len(sure_right)


@pytest.mark.parametrize("seed", range(4))
def test_many_random_labels_are_not_taken_for_hard_cases(seed):
    X, given = make_classification(1500, 12, n_informative=8, n_classes=4, class_sep=3, flip_y=0, random_state=seed)
    given[300:] = -1
    assert fitted(X, given).estimate.doubt is not Doubt.HARD_CASES


def test_labels_from_one_corner_of_the_table_widen_the_interval(clumps):
    X, truth, scattered = clumps(rows=400, classes=2, labels=25, spread=8)
    huddled = np.full(len(truth), -1)
    for label in range(2):
        rows = np.flatnonzero(truth == label)
        huddled[rows[np.argsort(X[rows, 3])[:25]]] = label
    assert fitted(X, scattered).estimate.accuracy.low > fitted(X, huddled).estimate.accuracy.low + 0.05


def test_wrong_labels_do_not_push_the_interval_below_the_truth(clumps):
    X, truth, given = clumps(rows=600, labels=30, spread=6)
    wrong = np.flatnonzero(given >= 0)[:9]
    given[wrong] = (given[wrong] + 1) % 3
    model = fitted(X, given)
    assert model.estimate.accuracy.high > np.mean((model.labels == truth)[given == -1]) - 0.01


def test_one_label_per_class_gives_no_estimate(clumps):
    X, _, given = clumps(labels=1)
    assert fitted(X, given).estimate is None


@pytest.fixture(params=[2000, 100], ids=["every row", "a pool of the rows"])
def pool(request, monkeypatch):
    monkeypatch.setattr(next_rows, "POOL_ROWS", request.param)
    monkeypatch.setattr(next_rows, "COVERING_ROWS", request.param // 2)


def test_suggestions_visit_each_group_that_has_no_label(clumps, pool):
    X, truth, given = clumps(rows=300, classes=5, columns=5, spread=10)
    given[given >= 2] = -1
    model = fitted(X, given)
    assert set(truth[model.suggest(4)]) >= {2, 3, 4}
    assert sorted(model.suggest(1000)) == np.flatnonzero(given == -1).tolist()


def test_the_first_rows_come_one_from_each_group(clumps, pool):
    X, truth, _ = clumps(rows=300, classes=6, columns=6)
    assert sorted(truth[first_rows(geometry_of(X), 6)]) == list(range(6))


def test_only_rows_far_from_every_label_are_unfamiliar(clumps):
    X, _, given = clumps(labels=10)
    strangers = np.flatnonzero(given == -1)[:3]
    X[strangers] -= 25
    assert np.flatnonzero(fitted(X, given).answers.unfamiliarity > 1).tolist() == strangers.tolist()


@pytest.mark.parametrize("method", ["auto", "knn-vote"])
def test_an_unfamiliar_row_is_never_sure(clumps, method):
    """Far out on one class's side, where a classifier is at its surest."""
    X, truth, given = clumps(rows=300, classes=2, labels=40)
    strangers = np.flatnonzero((given == -1) & (truth == 0))[:3]
    X[strangers, 0] += [15, 30, 100]
    model = fitted(X, given, method=method)
    assert np.median(model.answers.proba[given == -1].max(axis=1)) > 0.9
    for proba in (model.answers.proba[strangers], model.predict(Measurements(X[strangers] + 0.01)).proba):
        assert proba.max() < 0.9
        assert np.array_equal(proba.argmax(axis=1), model.labels[strangers])
