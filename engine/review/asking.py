"""The rows most worth labeling next: those that stand for many doubtful rows, and not for the same ones."""

import numpy as np

from ..arrays import Floats, Ints, no_rows
from ..geometry import Geometry
from ..geometry.distances import squared_matrix
from ..methods.auto.spaces import TINY, Rows, spaces_of
from ..methods.contract import Task
from ..problems import Cancel

# Rows considered, and labels that are taken to cover them, at most.
POOL_ROWS = 2_000
NOISE = 0.1
WIDTH = 2.0
POWER = 1.0


def first_rows(geometry: Geometry, count: int, seed: int = 0) -> Ints:
    """Representative rows of a table with no labels, best first."""
    pool = _sample(np.arange(len(geometry.points)), count, seed)
    return _choose(geometry, Cancel(), no_rows(), pool, np.ones(len(pool)), count)


def next_rows(task: Task, proba: Floats, count: int) -> Ints:
    pool = _sample(task.unlabeled, count, task.settings.seed)
    second, first = np.sort(proba[pool], axis=1)[:, -2:].T
    labeled = _sample(task.labeled, 0, task.settings.seed)
    return _choose(task.geometry, task.cancel, labeled, pool, (second / first + 1e-6) ** 0.5, count)


def _sample(rows: Ints, count: int, seed: int) -> Ints:
    return np.sort(np.random.default_rng(seed).permutation(rows)[: max(POOL_ROWS, count)])


def _choose(geometry: Geometry, cancel: Cancel, labeled: Ints, pool: Ints, doubt: Floats, count: int) -> Ints:
    """Greedily, the row whose label would most cut the variance of a Gaussian process, weighted by `doubt`."""
    if not len(pool) or not count:
        return no_rows()
    spaces = spaces_of(geometry, cancel)
    coordinates = spaces.compact(Rows(geometry.points[np.concatenate([labeled, pool])]))
    squared = squared_matrix(coordinates, coordinates).astype(np.float32)
    kernel = np.exp(-np.minimum(WIDTH * squared / (squared.mean() + TINY), 30))
    n = len(labeled)
    covariance = kernel[n:, n:] - kernel[n:, :n] @ np.linalg.solve(
        kernel[:n, :n] + NOISE * np.eye(n, dtype=np.float32), kernel[:n, n:]
    )
    doubt, chosen = doubt.astype(np.float32), []
    for _ in range(min(count, len(pool))):
        cancel.check()
        gain = (covariance**2 @ doubt) / (np.diag(covariance) + NOISE) * doubt
        gain[chosen] = -1
        best = int(gain.argmax())
        chosen.append(best)
        covariance -= np.outer(covariance[best], covariance[best] / (covariance[best, best] + NOISE))
    return pool[chosen]
