import copy
import inspect
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from fewlabel.engine import make_labeler
from fewlabel.engine.base import limits
from fewlabel.engine.base.problems import Refusal
from fewlabel.engine.model import memory
from fewlabel.engine.model.cross_validation import CrossValidation
from fewlabel.engine.settings import PARAMETERS, Settings

X, TRUTH = load_wine(return_X_y=True)
GIVEN = np.where(np.arange(len(X)) % 6 == 0, TRUTH, -1)


@pytest.mark.parametrize("method", ["auto", "knn-vote", "label-spreading"])
def test_the_whole_interface_with_odd_codes_and_gaps(method):
    codes, gappy, hidden = np.array([40, -7, 0]), np.where(np.eye(*X.shape), np.nan, X), GIVEN < 0
    model = make_labeler(method, classifiers=["knn", "svm"]).fit(gappy, np.where(hidden, -1, codes[GIVEN]))
    assert model.classes_.tolist() == [-7, 0, 40]
    assert (model.transduction_ == codes[TRUTH]).mean() > 0.9 and model.score(X, codes[TRUTH]) > 0.9
    np.testing.assert_array_equal(model.classes_[model.label_distributions_.argmax(axis=1)], model.transduction_)
    np.testing.assert_array_equal(model.classes_[model.predict_proba(X).argmax(axis=1)], model.predict(X))
    np.testing.assert_array_equal(np.isnan(model.suspicion_), hidden)
    low, value, high = model.accuracy_estimate_
    assert 0 <= low < value <= high <= 1
    assert len(set(model.suggest(10))) == 10 and hidden[model.suggest(10)].all()


@parametrize_with_checks(
    [make_labeler("knn-vote", classifiers="knn"), make_labeler(classifiers="knn")],
    expected_failed_checks=lambda _: {"check_classifiers_classes": "y holds codes, and -1 is not a class"},
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_the_parameters_are_the_settings():
    model = make_labeler("knn-vote", k=4, classifiers=["knn"], random_state=3)
    assert set(model.get_params()) == {*PARAMETERS, "random_state", "positions"} - {"seed"}
    assert clone(model).get_params() == model.get_params()
    assert repr(model.set_params(k=10, random_state=0)) == "Labeler(classifiers=['knn'], method='knn-vote')"


def test_pipelines_and_searches():
    pipeline = make_pipeline(StandardScaler(), make_labeler("st-dp", classifiers="knn"))
    assert pipeline.fit(X, GIVEN).score(X, TRUTH) > 0.9
    assert GridSearchCV(pipeline, {"labeler__knn_k": [5, 100], "labeler__knn_weighted": [False]}, cv=2).fit(
        X, TRUTH
    ).best_params_ == {"labeler__knn_k": 5, "labeler__knn_weighted": False}


def test_the_seed_decides_the_result():
    first, again, other = (
        make_labeler("supervised", classifiers="eknn", random_state=seed).fit(X, GIVEN).predict_proba(X)
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_a_second_fit_forgets_the_first():
    model = make_labeler("supervised", classifiers="knn").fit(X, GIVEN)
    assert model.label_distributions_.shape == (178, 3)
    assert model.fit(X[:100], GIVEN[:100]).label_distributions_.shape == (100, 2)


def test_a_copy_predicts_the_same():
    model = make_labeler("combined", classifiers="knn,svm", random_state=None).fit(X, GIVEN)
    np.testing.assert_array_equal(copy.deepcopy(model).predict_proba(X), model.predict_proba(X))


def test_showing_a_model_in_a_notebook_runs_no_cross_validation(monkeypatch):
    monkeypatch.setattr(CrossValidation, "held_out", lambda *_: pytest.fail("cross-validated"))
    model = make_labeler("supervised", classifiers="knn").fit(X, GIVEN)
    assert "transduction_" in dict(inspect.getmembers(model))


def test_positions_guide_the_search_and_are_not_features():
    frame = pd.DataFrame({"well": [0, 100, 99, 1], "level": [0, 10, 1, 9]})
    for positions in (["well"], "well", [0]):
        model = make_labeler("knn-vote", k=1, positions=positions).fit(frame, [0, 1, -1, -1])
        assert model.transduction_.tolist() == model.predict(frame).tolist() == [0, 1, 0, 1]
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[["level", "well"]])


def test_one_label_per_class_gives_no_estimate():
    assert make_labeler("knn-vote").fit([[0], [1], [9], [10]], [0, -1, -1, 1]).accuracy_estimate_ is None


@pytest.mark.parametrize(
    ("settings", "y", "message"),
    [
        ({"method": "magic"}, GIVEN, "Unknown method 'magic'.*knn-vote"),
        ({"tetha": 1}, GIVEN, "Unknown setting 'tetha'.*theta"),
        ({"seed": 1}, GIVEN, "random_state"),
        ({"random_state": -1}, GIVEN, "random_state must be a whole number"),
        ({"k": 0}, GIVEN, "k must be a whole number from 1"),
        ({"theta": float("nan")}, GIVEN, "theta must be a number"),
        ({"classifiers": []}, GIVEN, "at least one"),
        ({"classifiers": None}, GIVEN, "Unknown classifiers None"),
        ({"positions": ["x"]}, GIVEN, "positions must list columns"),
        ({"positions": range(13)}, GIVEN, "every column"),
        ({}, GIVEN[:-1], "178 rows and y has 177"),
        ({}, np.full(178, -1), "no labels"),
        ({}, np.minimum(GIVEN, 0), "only one class"),
        ({}, GIVEN / 2, "whole numbers"),
        ({}, np.where(GIVEN < 0, np.nan, GIVEN), "-1 for unlabeled"),
        ({}, GIVEN.astype(str), "whole numbers"),
    ],
)
def test_bad_input_is_named(settings, y, message):
    with pytest.raises(ValueError, match=message):
        make_labeler(**settings).fit(X, y)


def test_an_unfitted_model_says_so():
    for use in (lambda model: model.predict(X), lambda model: model.suspicion_, lambda model: model.suggest(1)):
        with pytest.raises(NotFittedError):
            use(make_labeler())


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ((limits.MAX_ROWS + 1, 1, 2), "rows, and Fewlabel takes at most"),
        ((10, limits.MAX_COLUMNS + 1, 2), "columns, and Fewlabel takes at most"),
        ((5000, 1, limits.MAX_CLASSES + 1), "classes, and Fewlabel takes at most"),
    ],
)
def test_a_job_past_the_limits_is_refused(shape, message):
    with pytest.raises(Refusal, match=message):
        memory.check_job(*shape, Settings())


def test_a_job_past_the_memory_is_refused(monkeypatch):
    monkeypatch.setattr(memory.psutil, "virtual_memory", lambda: SimpleNamespace(available=4 * 2**30))
    memory.check_job(1_000_000, 30, 8, Settings())
    with pytest.raises(Refusal, match=r"needs about \d+\.\d GB of memory, and 4\.0 GB is free"):
        memory.check_job(1_000_000, 500, 8, Settings())
    memory.check_job(100_000, 30, 500, Settings(), n_labels=1_000)
    with pytest.raises(Refusal, match="memory"):
        memory.check_job(100_000, 30, 500, Settings(), n_labels=100_000)
    monkeypatch.setattr(memory.psutil, "virtual_memory", lambda: SimpleNamespace(available=2**20))
    with pytest.raises(Refusal, match="memory"):
        make_labeler("supervised").fit(X, GIVEN)
