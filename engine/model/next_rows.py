"""The rows most worth labeling next: those that stand for many doubtful rows, and not for the same ones.

This is active learning by variance reduction (Cohn, Ghahramani and Jordan 1996) in a Gaussian process.
"""

import numpy as np

from ..base.arrays import Floats, Ints, no_rows
from ..base.problems import Cancel
from ..base.threads import in_parallel, one_blas_thread
from ..geometry.algebra import TINY, inverse_root
from ..geometry.distances import blocks, laplacian_kernel, squared_matrix
from ..geometry.geometry import Geometry
from ..geometry.graphs import DiffusionGraph, graphs_of
from ..geometry.neighbors import nearest
from ..geometry.spaces import Rows, sample_of, spaces_of
from ..methods.contract import Task

# Time limits: at most this many rows are ranked, and this many labels are counted as covering them.
POOL_ROWS = 2_000
COVERING_ROWS = 1_000
# Tuned on the tables of docs/measurements.md: the variance of a label, where that of a row unlike any labeled one is 1.
NOISE = 0.1


def first_rows(geometry: Geometry, count: int, seed: int = 0) -> Ints:
    """Representative rows of a table with no labels, best first."""
    rows = _shuffled(geometry, np.arange(len(geometry.points)), np.random.default_rng(seed))
    return _choose(geometry, Cancel(), no_rows(), rows, np.ones(len(rows)), count)


def next_rows(task: Task, proba: Floats, count: int) -> Ints:
    """Unlabeled rows, best first, from `proba` (rows × classes). A close second class puts a row in doubt."""
    rng = np.random.default_rng(task.settings.seed)
    rows = _shuffled(task.geometry, task.unlabeled, rng)[: max(POOL_ROWS, count)]
    second, first = np.sort(proba[rows], axis=1)[:, -2:].T
    labeled = rng.permutation(task.labeled)[:COVERING_ROWS]
    return _choose(task.geometry, task.cancel, labeled, rows, np.sqrt(second / first + 1e-6), count)


def _shuffled(geometry: Geometry, rows: Ints, rng: np.random.Generator) -> Ints:
    """Those of the geometry's sample come first."""
    rows = rng.permutation(rows)
    return rows[np.argsort(~np.isin(rows, sample_of(geometry).numbers), kind="stable")]


@one_blas_thread()
def _choose(geometry: Geometry, cancel: Cancel, labeled: Ints, rows: Ints, doubt: Floats, count: int) -> Ints:
    """Greedily, the row whose label would most cut the variance of a Gaussian process, weighted by `doubt`."""
    pool = rows[:POOL_ROWS]
    if not len(pool) or not count:
        return no_rows()
    kernel = geometry.base.cached("suggestion kernel", lambda: _kernel(geometry, cancel))
    known, places = np.unique(_places(geometry, cancel, labeled)), _places(geometry, cancel, pool)
    weights = np.bincount(places, doubt[:POOL_ROWS], len(kernel)).astype(np.float32)
    # The covariance is `kernel - factor.T @ factor`, where the factor has a row for each label. It is never held whole.
    noisy = kernel[np.ix_(known, known)] + NOISE * np.eye(len(known), dtype=np.float32)
    factor = inverse_root(noisy, cancel) @ kernel[known]
    variance = np.diag(kernel) - (factor**2).sum(axis=0)

    def explained_in(block: slice) -> Floats:
        return np.square(kernel[block] - factor[:, block].T @ factor) @ weights

    explained = np.concatenate(in_parallel(explained_in, list(blocks(len(kernel), len(kernel))))).astype(np.float64)
    chosen: list[int] = []
    for _ in range(min(count, len(pool))):
        cancel.check()
        gain = (explained / (variance + NOISE))[places]
        gain[chosen] = -np.inf
        chosen.append(int(gain.argmax()))
        best = places[chosen[-1]]
        new = (kernel[best] - factor[:, best] @ factor) / np.sqrt(variance[best] + np.float32(NOISE))
        weighted = weights * new
        explained += new * (new * (weighted @ new) - 2 * (kernel @ weighted - (factor @ weighted) @ factor))
        variance, factor = variance - new**2, np.vstack([factor, new])
    return np.concatenate([pool[chosen], rows[POOL_ROWS:count]])


def _places(geometry: Geometry, cancel: Cancel, rows: Ints) -> Ints:
    """Each row's place in the sample, or that of the nearest row there. So one kernel serves every fit."""
    sample, space = sample_of(geometry), spaces_of(geometry, cancel).local
    places, outside = np.searchsorted(sample.numbers, rows), ~np.isin(rows, sample.numbers)
    if outside.any():
        places[outside] = nearest(Rows.of(geometry, rows[outside]).at(space), sample.at(space), 1, cancel)[1][:, 0]
    return places


def _kernel(geometry: Geometry, cancel: Cancel) -> Floats:
    """Sample × sample. Rows are alike half by distance, and half along the neighbor graph."""
    rows = sample_of(geometry)
    coordinates = rows.at(spaces_of(geometry, cancel).local)
    squared = squared_matrix(coordinates, coordinates).astype(np.float32)
    kernel = laplacian_kernel(squared / (squared.mean() + TINY)) / 2
    graphs = graphs_of(geometry, cancel)

    def along(graph: DiffusionGraph) -> Floats:
        cancel.check()
        ends = rows.at(graph) @ graph.diffusion
        ends /= np.linalg.norm(ends, axis=1, keepdims=True)
        return ends @ ends.T / (2 * len(graphs))

    return sum(in_parallel(along, graphs), kernel)
