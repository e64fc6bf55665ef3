"""Figures from the literature and from stock scikit-learn parts, on the public tables beside the checkout."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold

from fewlabel.engine import make_labeler
from fewlabel.engine.methods.contract import VOTE, Task, start
from fewlabel.engine.settings import Settings
from fewlabel.engine.validation.budget import Budget

from plain import geometry_of


def read(shared, name):
    frame = pd.read_csv(shared / "data" / f"{name}.csv.gz")
    return frame.iloc[:, :-1].to_numpy(), pd.factorize(frame.iloc[:, -1])[0]


def test_knn_vote_on_letter_adds_right_rows_and_lifts_nearest_neighbors(shared):
    X, truth = read(shared, "letter")
    given = Budget.parse("40").hide(truth, np.random.default_rng(0))
    task = Task(geometry_of(X), given, 26, Settings(method="knn-vote", knn_k=1))
    steps = list(start(task))
    right = np.concatenate([step.labels == truth[step.rows] for step in steps])
    assert len(right) == pytest.approx(6_983, rel=0.05) and right.mean() == pytest.approx(0.957, abs=0.02)
    for step, expected in (
        (steps[0], {"knn": 0.784, "svm": 0.840, "eknn": 0.790, "ed": 0.649}),
        (steps[-1], {"knn": 0.838, "svm": 0.862, "eknn": 0.837, "ed": 0.658, VOTE: 0.842}),
    ):
        votes = step.predict(task.unlabeled)
        accuracy = {name: np.mean(votes[name] == truth[task.unlabeled]) for name in expected}
        assert accuracy == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(("method", "published"), [("supervised", 0.9876), ("st-dp", 0.9935)])
def test_banknote_is_within_a_point_of_wu_et_al(shared, method, published):
    (X, truth), rng = read(shared, "banknote"), np.random.default_rng(0)
    model = make_labeler(method, classifiers="knn", knn_weighted=False, scale="none")
    scores = [
        model.fit(X[train], Budget.parse("10%").hide(truth[train], rng)).score(X[test], truth[test])
        for train, test in StratifiedKFold(10, shuffle=True, random_state=0).split(X, truth)
    ]
    assert np.mean(scores) == pytest.approx(published, abs=0.01)
