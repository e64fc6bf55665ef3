"""The rows most worth labeling next: those that stand for many doubtful rows, and not for the same ones.

This is active learning by variance reduction (Cohn, Ghahramani and Jordan 1996) in a Gaussian process.
"""

import numpy as np

from ..base.arrays import Floats, Ints, no_rows
from ..base.problems import Cancel
from ..geometry import Geometry
from ..geometry.algebra import TINY, inverse
from ..geometry.distances import laplacian_kernel, squared_matrix
from ..geometry.graphs import graphs_of
from ..geometry.spaces import Rows, spaces_of
from ..methods.contract import Task

# Time limits: at most this many rows are ranked, and this many labels are counted as covering them.
POOL_ROWS = 2_000
COVERING_ROWS = 1_000
# Tuned on the tables of docs/quality.md: the variance of a label, where that of a row unlike any labeled one is 1.
NOISE = 0.1


def first_rows(geometry: Geometry, count: int, seed: int = 0) -> Ints:
    """Representative rows of a table with no labels, best first."""
    rows = np.random.default_rng(seed).permutation(len(geometry.points))
    return _choose(geometry, Cancel(), no_rows(), rows, np.ones(len(rows)), count)


def next_rows(task: Task, proba: Floats, count: int) -> Ints:
    """Unlabeled rows, best first, from `proba` (rows × classes). A close second class puts a row in doubt."""
    rng = np.random.default_rng(task.settings.seed)
    rows = rng.permutation(task.unlabeled)[: max(POOL_ROWS, count)]
    second, first = np.sort(proba[rows], axis=1)[:, -2:].T
    labeled = rng.permutation(task.labeled)[:COVERING_ROWS]
    return _choose(task.geometry, task.cancel, labeled, rows, np.sqrt(second / first + 1e-6), count)


def _choose(geometry: Geometry, cancel: Cancel, labeled: Ints, rows: Ints, doubt: Floats, count: int) -> Ints:
    """Greedily, the row whose label would most cut the variance of a Gaussian process, weighted by `doubt`."""
    pool, weights = rows[:POOL_ROWS], doubt[:POOL_ROWS].astype(np.float32)
    if not len(pool) or not count:
        return no_rows()
    covariance = _covariance(geometry, cancel, labeled, pool)
    chosen: list[int] = []
    for _ in range(min(count, len(pool))):
        cancel.check()
        gain = (covariance**2 @ weights) / (np.diag(covariance) + NOISE)
        gain[chosen] = -1
        best = int(gain.argmax())
        chosen.append(best)
        covariance -= np.outer(covariance[best], covariance[best] / (covariance[best, best] + NOISE))
    return np.concatenate([pool[chosen], rows[POOL_ROWS:count]])


def _covariance(geometry: Geometry, cancel: Cancel, labeled: Ints, pool: Ints) -> Floats:
    """Pool × pool, once `labeled` are known."""
    rows, known, count = np.concatenate([labeled, pool]), len(labeled), len(geometry.points)
    if count <= POOL_ROWS + COVERING_ROWS:
        whole = geometry.cached("suggestion kernel", lambda: _kernel(geometry, cancel, np.arange(count)))
        kernel = whole.take(rows, axis=0).take(rows, axis=1)
    else:
        kernel = _kernel(geometry, cancel, rows)
    across = kernel[known:, :known]
    precision = inverse(kernel[:known, :known] + NOISE * np.eye(known, dtype=np.float32), cancel)
    return kernel[known:, known:] - across @ precision @ across.T


def _kernel(geometry: Geometry, cancel: Cancel, numbers: Ints) -> Floats:
    """Rows × rows. They are alike half by distance, and half along the neighbor graph."""
    rows = Rows.of(geometry, numbers)
    coordinates = rows.at(spaces_of(geometry, cancel).local)
    squared = squared_matrix(coordinates, coordinates).astype(np.float32)
    kernel = laplacian_kernel(squared / (squared.mean() + TINY)) / 2
    graphs = graphs_of(geometry, cancel)
    for graph in graphs:
        cancel.check()
        ends = graph(rows) @ graph.diffusion
        ends /= np.linalg.norm(ends, axis=1, keepdims=True)
        kernel += ends @ ends.T / (2 * len(graphs))
    return kernel
