"""`st-fcm`, after Gan et al.: fuzzy c-means proposes rows, and the classifier admits those it is confident of."""

import numpy as np

from ..arrays import Floats, Ints
from ..geometry.distances import Targets
from ..problems import Cancel
from .contract import Steps, Task
from .growth import Batch, Batches, Pool, grow

MAX_ROUNDS = 30
MAX_ITERATIONS = 50
# Clustering ends once no membership moves by more than this.
TOLERANCE = 1e-3


def fit(task: Task) -> Steps:
    pool = Pool(task)
    return grow(pool, _batches(pool))


def _batches(pool: Pool) -> Batches:
    task = pool.task
    points, threshold = task.geometry.points, max(task.settings.membership, 1 / task.n_classes)
    for _ in range(MAX_ROUNDS):
        size, free = len(pool.rows), pool.unlabeled
        if len(free):
            shares = memberships(points[pool.rows], pool.labels[pool.rows], points[free], task.cancel)
            rows = free[shares.max(axis=1) > threshold]
            ballot = pool.judge(rows)
            confident = ballot.confidence >= task.settings.confidence
            yield Batch(rows[confident], ballot[confident], pool.progress)
        if not pool.grew_since(size):
            return "The classifier was confident of too few of the remaining rows."
    return f"Rows were still being added after {MAX_ROUNDS} rounds, which is the limit."


def memberships(labeled: Floats, labels: Ints, free: Floats, cancel: Cancel) -> Floats:
    """Fuzzy c-means with fuzzifier 2, where a labeled row belongs wholly to its class. Rows of `free` × classes."""
    sizes = np.bincount(labels)[:, None]
    sums = np.array([labeled[labels == label].sum(axis=0, dtype=np.float64) for label in range(len(sizes))])
    centers, targets = sums / sizes, Targets(free)
    shares = np.zeros((len(sizes), len(free)), dtype=np.float32)
    for _ in range(MAX_ITERATIONS):
        cancel.check()
        squared = np.concatenate([block for _, block in targets.squared(centers)])
        np.maximum(squared, 1e-30, out=squared)
        closeness = squared.min(axis=0) / squared
        shares, previous = closeness / closeness.sum(axis=0), shares
        if np.abs(shares - previous).max() < TOLERANCE:
            break
        weights = shares**2
        centers = (sums + weights @ free) / (sizes + weights.sum(axis=1, keepdims=True))
    return shares.T
