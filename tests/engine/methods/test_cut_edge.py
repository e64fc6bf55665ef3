from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from fewlabel.engine.geometry.neighborhood import Edges
from fewlabel.engine.methods.contract import Task
from fewlabel.engine.methods.cut_edge import cut_edge_test, edge_weights
from fewlabel.engine.settings import Settings

from plain import geometry_of


def run_test(X, known, proposed, **settings):
    known = np.array(known)
    task = Task(geometry_of(np.array(X, dtype=float), "none"), known, known.max() + 1, Settings(**settings))
    return cut_edge_test(task, known, np.flatnonzero(known < 0), np.array(proposed))


def test_the_weights_of_the_worked_example():
    edges = Edges(np.zeros(3, dtype=int), np.arange(3), np.array([1.0, 2.0, 4.0]))
    np.testing.assert_allclose(edge_weights(edges, 1), [0.9692, 0.8825, 0.6065], atol=5e-5)


@pytest.mark.parametrize(("neighbors", "u"), [([0, 0, 0], -2.948), ([0, 0, 1], -1.978), ([1, 1, 1], 0.983)])
def test_the_worked_example(neighbors, u):
    # The row's neighbors are at 1, 2 and 4. Twelve rows behind the last bring its class's share to a quarter.
    X = [[0, 0], [1, 0], [-2, 0], [0, 4], *([0, 10 + far] for far in range(12))]
    behind = [0] * sum(neighbors) + [1] * (12 - sum(neighbors))
    assert run_test(X, [-1, *neighbors, *behind], [0]).u[0] == pytest.approx(u, abs=5e-4)


def test_a_row_with_no_cut_edge_passes_unless_the_rules_are_literal():
    X, known = [[0], [1], [2], [3], [10], [11], [12], [13]], [0, -1, -1, 0, 1, 1, 1, 1]
    assert run_test(X, known, [0, 0]).accepted.all()
    assert not run_test(X, known, [0, 0], literal=True).accepted.any()


def test_a_row_among_settled_neighbors_takes_their_label():
    result = run_test([[0], [1], [2], [9]], [0, -1, 0, 1], [1])
    assert (result.labels[0], result.accepted[0], result.relabeled[0]) == (0, True, True)


@pytest.mark.parametrize("proposed", [0, 1])
def test_neighbors_split_evenly_leave_the_proposed_label(proposed):
    result = run_test([[0], [1], [3]], [0, -1, 1], [proposed])
    assert (result.labels[0], result.accepted[0], result.relabeled[0]) == (proposed, True, False)


@given(st.integers(0, 10_000), st.sampled_from([0.05, 0.1, 0.6]), st.booleans())
def test_a_batch_is_judged_as_the_definition_says(seed, alpha, literal):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 7, (30, 2))
    labels = np.where(rng.random(30) < 0.8, X[:, 0] // 3, rng.integers(0, 3, 30))
    result = run_test(X, [-1] * 12 + list(labels[12:]), labels[:12], alpha=alpha, literal=literal)

    apart, around, passed = cdist(X, X), {}, np.ones(30, dtype=bool)
    for i in range(12):
        around[i] = [j for j in range(30) if j != i and not (np.maximum(apart[i], apart[j]) < apart[i, j]).any()]
        lengths = apart[i, around[i]]
        w, p = np.exp(-((lengths / lengths.max()) ** 2) / 2), np.mean(labels == labels[i])
        cut = w[labels[around[i]] != labels[i]].sum()
        u = (cut - (1 - p) * w.sum()) / np.sqrt(p * (1 - p) * (w**2).sum())
        assert result.u[i] == pytest.approx(u, abs=1e-5)
        passed[i] = u < NormalDist().inv_cdf(alpha / 2) or (cut == 0 and not literal)
    for i in range(12):
        outvoted = not passed[i] and passed[around[i]].all()
        counts = np.bincount(labels[around[i]], minlength=3)
        assert result.accepted[i] == (passed[i] or outvoted)
        assert counts[result.labels[i]] == counts.max() if outvoted else result.labels[i] == labels[i]
        assert result.relabeled[i] == (result.labels[i] != labels[i])
