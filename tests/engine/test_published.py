"""Figures from the literature, on the public tables beside the checkout."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold

from fewlabel.engine import make_labeler
from fewlabel.engine.budget import Budget


@pytest.mark.parametrize(("method", "published"), [("supervised", 0.9876), ("st-dp", 0.9935)])
def test_banknote_is_within_a_point_of_wu_et_al(shared, method, published):
    frame = pd.read_csv(shared / "data" / "banknote.csv.gz")
    X, truth, rng = frame.iloc[:, :-1].to_numpy(), pd.factorize(frame.iloc[:, -1])[0], np.random.default_rng(0)
    model = make_labeler(method, classifiers="knn", knn_weighted=False, scale="none")
    scores = [
        model.fit(X[train], Budget.parse("10%").hide(truth[train], rng)).score(X[test], truth[test])
        for train, test in StratifiedKFold(10, shuffle=True, random_state=0).split(X, truth)
    ]
    assert np.mean(scores) == pytest.approx(published, abs=0.01)
