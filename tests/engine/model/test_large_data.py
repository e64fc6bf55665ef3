"""Large data is fitted on a sample, and the other rows are labeled through a compact model."""

import re

import numpy as np
import pytest

from fewlabel.engine.base.problems import Cancel
from fewlabel.engine.geometry.spaces import spaces_of
from fewlabel.engine.labeling.edits import Labeling
from fewlabel.engine.labeling.first_guess import first_guess
from fewlabel.engine.labeling.status import row_status
from fewlabel.engine.model import compact, sampling
from fewlabel.engine.model.dataset_model import fit_model
from fewlabel.engine.model.training import LabelOrigin, Training
from fewlabel.engine.reporting.verdict import verdict
from fewlabel.engine.runs.result import RunRequest
from fewlabel.engine.runs.run import run
from fewlabel.engine.settings import Settings

from plain import geometry_of, prepared_of

CLASSES = ("a", "unused", "b", "c")


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    limits = {"WHOLE_ROWS": 1000, "DRAWN_ROWS": 700, "FEWER_DRAWN_ROWS": 600, "THINNED_LABELS": 150, "TESTED_FROM": 400}
    for name, value in limits.items():
        monkeypatch.setattr(sampling, name, value)
    monkeypatch.setattr(compact, "DIRECT_ROWS", 100)


def clouds(count=6000):
    rng = np.random.default_rng(0)
    truth = rng.choice([0, 2, 3], count, p=[0.6, 0.38, 0.02])
    return 4 * np.eye(4)[truth] + rng.normal(size=(count, 4)), truth


def test_a_run_on_a_sample_speaks_of_the_rows_of_the_data():
    X, truth = clouds()
    X[10] = 40
    given = np.where(np.arange(len(X)) >= 4000, truth, -1)
    wrong = 4000 + np.flatnonzero(truth[4000:] == 0)[:10]
    given[wrong] = 2
    result = run(prepared_of(X), RunRequest(Settings(), CLASSES, given, curves=False))
    found = result.predictions
    assert (found.labels[4000:] == given[4000:]).all()
    assert (found.labels[:4000] == truth[:4000]).mean() > 0.98
    assert (found.probabilities.argmax(axis=1) == found.labels).all() and not found.probabilities[:, 1].any()
    assert found.suspects.flagged[wrong].sum() >= 8 and found.suspects.flagged.sum() < 30
    assert np.flatnonzero(found.set_aside).tolist() == [10]
    assert len(found.out_of_fold.rows) < 300 and (given[found.out_of_fold.rows] == found.out_of_fold.actual).all()
    assert (given[found.next_rows] == -1).all()
    assert all((given[one.rows] == -1).all() for one in result.rounds)


@pytest.mark.parametrize(("labels", "said"), [(100, r"of your 100 labels"), (2000, r"\d of \d{3} labels")])
def test_the_verdict_does_not_take_a_sample_of_the_labels_for_all(labels, said):
    X, truth = clouds()
    given = np.where(np.arange(len(X)) < labels, np.minimum(truth, 2), -1)
    result = run(prepared_of(X), RunRequest(Settings(), CLASSES, given, curves=False))
    assert re.search(f"{said} were recognized", verdict(result, row_status(Labeling(CLASSES, given), result)))


@pytest.mark.parametrize("method", ["auto", "knn-vote"])
def test_the_compact_model_agrees_with_the_fit(method):
    X, truth = clouds()
    prepared = prepared_of(X)
    model = fit_model(prepared, Training(CLASSES, np.where(np.arange(6000) < 200, truth, -1)), Settings(method=method))
    others = np.setdiff1d(np.arange(6000), model.sample.rows)
    assert len(others) > 5000
    assert (model.labels[others] == model.fitted.predict(prepared.geometry.take(others)).labels).mean() > 0.99


def test_other_labels_reuse_what_was_learned_from_the_rows():
    X, truth = clouds()
    geometry = geometry_of(X)
    first, second = (
        sampling.draw_sample(geometry, Training(CLASSES, np.where(np.arange(6000) < n, truth, -1)), Settings(), None)
        for n in (50, 90)
    )
    assert spaces_of(first.geometry, Cancel()) is spaces_of(second.geometry, Cancel())
    assert np.array_equal(second.geometry.points, geometry.points[second.rows])


def test_labels_that_draw_a_fine_pattern_are_not_thinned():
    X = np.random.default_rng(0).random((6000, 2))
    board = (np.floor(14 * X).sum(axis=1) % 2).astype(int)
    board[:2000] = -1
    assert not sampling.draw_sample(geometry_of(X), Training(("a", "b"), board), Settings(), None).spare.any()


def test_thinning_keeps_some_of_every_stroke():
    X, _ = clouds()
    strokes = np.repeat(np.arange(4), [4000, 1000, 975, 25])
    sample = sampling.draw_sample(geometry_of(X), Training(("a", "b"), strokes % 2), Settings(), strokes)
    kept = np.bincount(strokes[~sample.spare])
    assert len(kept) == 4 and kept.min() >= 2 and kept.sum() < 200


def test_one_large_gate_does_not_swallow_the_classes_with_few_labels():
    rng = np.random.default_rng(0)
    truth = rng.choice([0, 2, 3], 6000)
    X = 9 * np.eye(4)[truth] + rng.normal(size=(6000, 4))
    given = np.where((truth == 0) & (rng.random(6000) < 0.6), 0, -1)
    for code in (2, 3):
        given[np.flatnonzero(truth == code)[:5]] = code
    model = fit_model(prepared_of(X), Training(CLASSES, given), Settings())
    assert model.sample.spare.any()
    assert (model.labels == truth).mean() > 0.99 and not model.set_aside.any()


def test_predictions_that_were_confirmed_in_one_sweep_are_thinned():
    X, truth = clouds()
    rows = np.arange(6000)
    origins = np.where(rows < 30, LabelOrigin.CHOSEN, LabelOrigin.CONFIRMED)
    training = Training(CLASSES, np.where(rows < 3000, truth, -1), origins=origins)
    sample = sampling.draw_sample(geometry_of(X), training, Settings(), None)
    taught = sample.rows[sample.training.given != -1]
    assert len(taught) < 300 and set(range(30)) < set(taught)
    assert sample.spare.sum() == 3000 - len(taught)


def test_a_first_guess_spreads_a_new_gate_and_leaves_the_rest():
    X, truth = clouds()
    X[:900] += 9 * np.eye(4)[1] - 4 * np.eye(4)[truth[:900]]
    truth[:900] = 1
    earlier = np.where((np.arange(6000) > 5900) & (truth != 1), truth, -1)
    prepared = prepared_of(X)
    result = run(prepared, RunRequest(Settings(), CLASSES, earlier, curves=False))
    gated = np.where(np.arange(6000) < 400, 1, earlier)
    status = row_status(Labeling(result.request.classes, gated), result)
    guess = first_guess(prepared.geometry.points, status, result.labels, Cancel())
    assert (result.labels[400:900] != 1).all() and (guess[400:900] == 1).mean() > 0.98
    assert (guess[900:] == result.labels[900:]).mean() > 0.97
    assert (guess[gated != -1] == gated[gated != -1]).all()
