"""Other tools in the quality benchmark, on standardized features and close to their default settings."""

from collections.abc import Callable
from functools import partial
from typing import Any

import graphlearning
import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from quality_trials import Answer, Tools
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.preprocessing import scale
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.svm import SVC
from sslearn.wrapper import TriTraining

from fewlabel.engine.base.arrays import UNLABELED, Floats, Ints, Mask

LOGISTIC = LogisticRegression(max_iter=300)
GRAPH_NEIGHBORS = 10


def _on_labeled(model: Any, points: Floats, given: Ints) -> Any:
    labeled = given != UNLABELED
    return clone(model).fit(points[labeled], given[labeled])


def _supervised(model: Any, X: Floats, given: Ints, seed: int) -> Answer:
    points = scale(X)
    return Answer(_on_labeled(model, points, given).predict(points))


def _semi_supervised(make: Callable[[], Any], X: Floats, given: Ints, seed: int) -> Answer:
    points = scale(X)
    model = make().fit(points, given)
    return Answer(model.transduction_ if isinstance(model, LabelSpreading) else model.predict(points))


def _on_graph(poisson: bool, X: Floats, given: Ints, seed: int) -> Answer:
    points, labeled = scale(X), np.flatnonzero(given != UNLABELED)
    distances, indices = NearestNeighbors().fit(points).kneighbors(points, GRAPH_NEIGHBORS + 1)
    # Duplicate rows would give a bandwidth of zero.
    graph = graphlearning.weightmatrix.knn(None, GRAPH_NEIGHBORS, knn_data=(indices, distances + 1e-9))
    if poisson:
        # The default solver does not converge on a graph in several pieces.
        shares = np.bincount(given[labeled]) / len(labeled)
        model = graphlearning.ssl.poisson(graph, class_priors=shares, solver="gradient_descent")
    else:
        model = graphlearning.ssl.laplace(graph)
    return Answer(model.fit_predict(labeled, given[labeled]))


def _cleanlab(model: Any, X: Floats, given: Ints, seed: int) -> tuple[Floats, Mask]:
    labeled, suspicion, flagged = given != UNLABELED, np.full(len(given), np.nan), np.zeros(len(given), dtype=bool)
    splitter = StratifiedKFold(shuffle=True, random_state=0)
    proba = cross_val_predict(model, scale(X)[labeled], given[labeled], cv=splitter, method="predict_proba")
    suspicion[labeled] = 1 - get_label_quality_scores(given[labeled], proba)
    flagged[labeled] = find_label_issues(given[labeled], proba, n_jobs=1)
    return suspicion, flagged


def _asker(by_margin: bool, X: Floats, given: Ints, seed: int, count: int) -> tuple[Ints, Ints]:
    points, free = scale(X), np.flatnonzero(given == UNLABELED)
    proba = _on_labeled(LOGISTIC, points, given).predict_proba(points)
    if by_margin:
        queue = free[np.diff(np.sort(proba[free])[:, -2:]).ravel().argsort()]
    else:
        queue = np.random.default_rng([seed, len(free)]).permutation(free)
    return proba.argmax(axis=1), queue[:count]


PEERS = Tools(
    labelers={
        "supervised SVM": partial(_supervised, SVC()),
        "supervised logistic": partial(_supervised, LOGISTIC),
        "supervised forest": partial(_supervised, RandomForestClassifier(random_state=0)),
        "scikit-learn self-training": partial(_semi_supervised, partial(SelfTrainingClassifier, LOGISTIC)),
        "scikit-learn label spreading": partial(_semi_supervised, partial(LabelSpreading, kernel="knn")),
        "graphlearning Poisson": partial(_on_graph, True),
        "graphlearning Laplace": partial(_on_graph, False),
        "sslearn tri-training": partial(_semi_supervised, partial(TriTraining, random_state=0)),
    },
    finders={
        "cleanlab, logistic": partial(_cleanlab, LOGISTIC),
        "cleanlab, 5-NN": partial(_cleanlab, KNeighborsClassifier(weights="distance")),
        "cleanlab, forest": partial(_cleanlab, RandomForestClassifier(50, random_state=0)),
    },
    askers={"logistic, smallest margin": partial(_asker, True), "logistic, random rows": partial(_asker, False)},
)
