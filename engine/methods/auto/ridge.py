"""Kernel ridge regression on one-hot labels. One inverse gives the fit of every fold."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ints
from ...geometry.algebra import TINY, centered, inverse, one_hot
from ...geometry.distances import Targets, blocks
from ...geometry.spaces import Rows, Space
from .lessons import Lessons

RIDGES = np.array([0.003, 0.01, 0.03, 0.1, 0.3, 1, 3])
# The ridge is chosen on at most this many labels.
RIDGE_ROWS = 300
# More labels than this are split into cells of nearby rows, ever smaller so that the work stays level.
WHOLE_ROWS = 2_500
SMALLEST_CELL = 500


@dataclass(frozen=True, eq=False)
class Solution:
    """Scores are `similarities @ weights[:, view] + offsets[view]`. `alone` leaves out each row by itself."""

    weights: Floats
    offsets: Floats
    held: Floats
    alone: Floats


def solve(kernel: Floats, lessons: Lessons, rows: Ints) -> Solution:
    """Fit the lessons numbered `rows`, whose similarities to each other are `kernel`."""
    fold, trusted = lessons.fold[rows], lessons.trusted[rows]
    targets = centered(one_hot(lessons.labels[rows], lessons.n_classes)).astype(np.float64)
    scale = max(np.diag(kernel).mean() - kernel.mean(), 1e-3 * np.diag(kernel).mean(), TINY)
    # The added constant is an intercept.
    system = kernel.astype(np.float64) / scale + 1
    some = np.flatnonzero(trusted)[:: len(rows) // RIDGE_ROWS + 1]
    # A label is ignored by declaring it pure noise.
    system[np.diag_indices(len(rows))] += _best_ridge(system[np.ix_(some, some)], targets[some]) + 1e6 * ~trusted
    precision = inverse(system, lessons.cancel)
    whole = precision @ targets
    weights = np.repeat(whole[:, None], len(lessons.views), axis=1)
    held = np.zeros_like(targets)
    for view in range(lessons.folds):
        lessons.cancel.check()
        hidden = np.flatnonzero(fold == view)
        errors = np.linalg.solve(precision[np.ix_(hidden, hidden)], whole[hidden])
        held[hidden] = targets[hidden] - errors
        weights[:, view] -= precision[:, hidden] @ errors
    alone = targets - whole / np.diag(precision)[:, None]
    return Solution(*(part.astype(np.float32) for part in (weights / scale, weights.sum(axis=0), held, alone)))


def _best_ridge(kernel: Floats, targets: Floats) -> float:
    """By marginal likelihood."""
    if not len(kernel):
        return 1.0
    values, vectors = np.linalg.eigh(kernel)
    variances = np.maximum(values, 0) + RIDGES[:, None]
    misfit = (((vectors.T @ targets) ** 2).sum(axis=1) / variances).sum(axis=1)
    return float(RIDGES[np.argmin(len(kernel) * np.log(misfit) + np.log(variances).sum(axis=1))])


def gaussian(squared: Floats) -> Floats:
    return np.exp(-np.minimum(squared, 50))


def pointed(squared: Floats) -> Floats:
    return np.exp(-np.sqrt(np.clip(squared, 0, 2500)))


# Similarity from squared distance, in units of the mean squared distance. None is the plain inner product.
Profile = Callable[[Floats], Floats] | None


class KernelRidge:
    """`held` and `alone` score each given row without its fold, and without itself."""

    def __init__(self, lessons: Lessons, space: Space, profile: Profile, sample: Rows) -> None:
        self._lessons, self._space, self._profile = lessons, space, profile
        self._unit = np.float32(np.sqrt(2 * sample.at(space).var(axis=0).sum()) + TINY)
        self._known = lessons.rows.at(space) / self._unit
        count = len(self._known)
        self._cell_rows = max(SMALLEST_CELL, int(np.sqrt(WHOLE_ROWS**3 / count)))
        self.held, self.alone = np.zeros((2, count, lessons.n_classes), dtype=np.float32)
        self._root = self._fit(np.arange(count))

    def scores(self, rows: Rows, view: int) -> Floats:
        return self._scores(self._root, rows.at(self._space) / self._unit, view)

    def _fit(self, rows: Ints) -> "_Cell | _Split":
        known = self._known[rows]
        if len(rows) > self._cell_rows:
            direction = _long_axis(known)
            order = np.argsort(known @ direction, kind="stable")
            low, high = np.sort(rows[order[: len(rows) // 2]]), np.sort(rows[order[len(rows) // 2 :]])
            return _Split(direction, float(known[order[len(low)]] @ direction), self._fit(low), self._fit(high))
        precise = known.astype(np.float64)
        solution = solve(self._similarities(precise, precise), self._lessons, rows)
        self.held[rows], self.alone[rows] = solution.held, solution.alone
        return _Cell(rows, solution)

    def _similarities(self, queries: Floats, known: Floats) -> Floats:
        if self._profile is None:
            return queries @ known.T
        return np.vstack([self._profile(squared) for _, squared in Targets(known).squared(queries)])

    def _scores(self, node: "_Cell | _Split", queries: Floats, view: int) -> Floats:
        scores = np.empty((len(queries), self._lessons.n_classes), dtype=np.float32)
        if isinstance(node, _Split):
            low = queries @ node.direction < node.threshold
            scores[low] = self._scores(node.low, queries[low], view)
            scores[~low] = self._scores(node.high, queries[~low], view)
            return scores
        known, weights = self._known[node.rows], node.solution.weights[:, view]
        for block in blocks(len(queries), len(known), at_least=256):
            self._lessons.cancel.check()
            scores[block] = self._similarities(queries[block], known) @ weights
        return scores + node.solution.offsets[view]


@dataclass(frozen=True, eq=False)
class _Cell:
    rows: Ints
    solution: Solution


@dataclass(frozen=True, eq=False)
class _Split:
    direction: Floats
    threshold: float
    low: "_Cell | _Split"
    high: "_Cell | _Split"


def _long_axis(coordinates: Floats) -> Floats:
    """Roughly the direction of most spread."""
    offsets = coordinates - coordinates.mean(axis=0)
    direction = offsets.std(axis=0)
    for _ in range(5):
        direction = offsets.T @ (offsets @ direction)
        direction /= np.linalg.norm(direction) + TINY
    return direction
