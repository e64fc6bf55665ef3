"""Shares and differences, on a simulated classifier whose errors are known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax

from fewlabel.engine.base.problems import Refusal
from fewlabel.engine.quantification import correction
from fewlabel.engine.quantification.contrasts import difference, holm
from fewlabel.engine.quantification.evidence import Checks, Evidence
from fewlabel.engine.quantification.shares import LabeledRows, estimate_shares, shares_by

CLASSES = 3


@pytest.fixture(autouse=True)
def few_draws(monkeypatch):
    monkeypatch.setattr(correction, "MOST_DRAWS", correction.FEWEST_DRAWS)


def classify(truth, rng):
    """Right about three times in four, and calibrated for classes that are equally common."""
    return softmax(1.4 * (1.4 * np.eye(CLASSES)[truth] + rng.normal(size=(len(truth), CLASSES))), axis=1)


def experiment(mixes, rng, rows=200, labels=15, spot_checks=0):
    """The estimated shares of a group for each mix, and the true ones."""
    truth = np.concatenate([rng.choice(CLASSES, rows, p=mix) for mix in mixes])
    proba, groups = classify(truth, rng), np.repeat(np.arange(len(mixes)), rows)
    hidden, asked = np.repeat(np.arange(CLASSES), labels), rng.permutation(len(truth))[:spot_checks]
    known = np.isin(np.arange(len(truth)), asked)
    evidence = Evidence(Checks(hidden, classify(hidden, rng).argmax(1)), Checks(truth[asked], proba[asked].argmax(1)))
    labeled = LabeledRows(np.where(known, truth, proba.argmax(1)), known, proba)
    return estimate_shares(labeled, groups, len(mixes), evidence), np.eye(CLASSES)[truth].reshape(-1, rows, 3).mean(1)


def test_corrected_shares_beat_counting_and_their_intervals_hold():
    rng = np.random.default_rng(0)
    trials = [experiment(rng.dirichlet([1, 1, 1], 5), rng) for _ in range(30)]
    corrected = np.mean([abs(found.share - true) for found, true in trials])
    counted = np.mean([abs(found.counted / 200 - true) for found, true in trials])
    assert corrected < 0.7 * counted
    assert np.mean([(found.low <= true) & (true <= found.high) for found, true in trials]) >= 0.92
    assert all(np.allclose(found.share.sum(axis=1), 1) for found, _ in trials)


def test_spot_checks_narrow_the_interval_which_still_holds():
    rng = np.random.default_rng(1)
    widths = []
    for count in (0, 30, 300):
        trials = [experiment([[0.7, 0.2, 0.1]], rng, 3000, 8, count) for _ in range(15)]
        widths.append(np.mean([found.high - found.low for found, _ in trials]))
        assert np.mean([(found.low <= true) & (true <= found.high) for found, true in trials]) >= 0.88
    assert widths[0] > 1.2 * widths[1] > 2.4 * widths[2]


@pytest.mark.parametrize(("samples", "alike"), [(3, 1e6), (3, 15), (6, 15)])
def test_equal_treatments_are_seldom_called_different(samples, alike):
    rng = np.random.default_rng(samples)
    called = []
    for _ in range(150):
        found, _ = experiment(rng.dirichlet(alike * np.array([0.6, 0.3, 0.1]), 2 * samples), rng, rows=100)
        called.append((holm(difference(found, np.arange(samples), samples + np.arange(samples)).p) < 0.05).any())
    assert np.mean(called) <= 0.07


def test_a_real_difference_is_found_and_covered():
    found, _ = experiment([[0.2, 0.4, 0.4]] * 4 + [[0.6, 0.2, 0.2]] * 4, np.random.default_rng(2))
    gap = difference(found, np.arange(4), np.arange(4, 8))
    assert holm(gap.p)[0] < 0.01
    assert gap.low[0] < -0.4 < gap.high[0] < 0


def known_rows(labels, specimens=None):
    return LabeledRows(np.array(labels), np.ones(len(labels), bool), np.eye(2)[labels], specimens)


@pytest.mark.parametrize("paired", [False, True])
def test_with_known_labels_the_difference_is_the_textbook_t(paired):
    counts = np.array([200, 350, 480, 520, 610, 900])
    labels = np.concatenate([np.arange(1000) >= count for count in counts]).astype(int)
    shares = estimate_shares(known_rows(labels), np.repeat(np.arange(6), 1000), 6, Evidence())
    assert np.array_equal(shares.low, shares.high)
    one, other = counts[:3] / 1000, counts[3:] / 1000
    expected = stats.ttest_rel(one, other) if paired else stats.ttest_ind(one, other, equal_var=False)
    found = difference(shares, np.arange(3), np.arange(3, 6), paired)
    assert (found.low[0], found.high[0], found.p[0]) == pytest.approx(
        (*expected.confidence_interval(), expected.pvalue)
    )


def test_three_single_rows_against_three_prove_nothing():
    shares = estimate_shares(known_rows([0, 0, 0, 1, 1, 1]), np.arange(6), 6, Evidence())
    assert difference(shares, np.arange(3), np.arange(3, 6)).p[0] > 0.05


def test_holm_by_hand():
    np.testing.assert_allclose(holm(np.array([0.04, np.nan, 0.01, 0.03])), [0.06, np.nan, 0.03, 0.06])


def test_a_specimen_counts_once():
    rows = known_rows([0, 0, 0, 0, 1], np.array([0, 0, 0, 0, 1]))
    assert estimate_shares(rows, np.zeros(5, int), 1, Evidence()).counted.tolist() == [[1, 1]]


def test_rows_of_an_unseen_class_may_be_missing_from_any_share():
    proba = np.tile([0.99, 0.01], (100, 1))
    rows = LabeledRows(np.zeros(100, int), np.zeros(100, bool), proba, unseen=np.arange(40))
    assert estimate_shares(rows, np.zeros(100, int), 1, Evidence()).low[0, 0] <= 0.6


def test_too_many_groups_are_refused():
    with pytest.raises(Refusal, match="fewer values"):
        estimate_shares(known_rows([0, 1]), np.arange(2), 150_000, Evidence())


def test_pythons_shares_are_of_rows_and_a_specimens_rows_err_as_one():
    proba = np.tile([[0.8, 0.2], [0.2, 0.8]], (10, 1))
    specimens = np.repeat(np.arange(20), np.tile([9, 3], 10))
    rows = LabeledRows(proba.argmax(1)[specimens], np.zeros(120, bool), proba[specimens], specimens)
    evidence = Evidence(Checks(np.repeat([0, 1], 500), np.repeat([0, 1, 1, 0], [400, 100, 400, 100])))
    found, apart = (shares_by(one, None, ["a", "b"], evidence).iloc[0] for one in (rows, replace(rows, specimens=None)))
    assert found["share"] == pytest.approx(0.75 * 0.8 + 0.25 * 0.2, abs=0.03)
    assert found["high"] - found["low"] > apart["high"] - apart["low"]
