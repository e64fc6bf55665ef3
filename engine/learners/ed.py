"""A random-subspace ensemble of linear discriminants, with shrinkage."""

import numpy as np

from ..base.arrays import Floats, Ints
from .base import Learner, softmax

# Keeps the covariance invertible when columns repeat or are constant within every class.
MIN_SHRINKAGE = 1e-3
MIN_VARIANCE = 1e-3


class SubspaceDiscriminant(Learner):
    costly = True
    max_rows = 50_000

    def _fit(self, points: Floats, codes: Ints) -> None:
        sizes = np.bincount(codes)
        self._center = points.mean(axis=0)
        spread = points.std(axis=0, dtype=np.float64)
        # Shrinkage treats all columns alike, so they need one scale, whatever the user chose.
        self._factor = np.divide(1, spread, out=np.zeros_like(spread), where=np.ptp(points, axis=0) > 0)
        scaled = (points - self._center) * self._factor
        means = np.array([scaled[codes == code].mean(axis=0) for code in range(len(sizes))])
        residuals = (scaled - means[codes]).T.copy()
        freedom = max(1, len(codes) - len(sizes))
        scatter = residuals @ residuals.T if points.shape[1] <= len(points) else None
        self._learners = []
        for columns in self._subspaces(points.shape[1]):
            self.cancel.check()
            centers = means[:, columns].T
            if scatter is None:
                weights = _solve_wide(residuals[columns], centers, freedom)
            else:
                weights = _solve(scatter[np.ix_(columns, columns)], centers, freedom)
            offsets = np.log(sizes / len(codes)) - (weights * centers).sum(axis=0) / 2
            self._learners.append((columns, weights.T.astype(np.float32), offsets[:, None].astype(np.float32)))

    def _proba(self, points: Floats) -> Floats:
        scaled = np.ascontiguousarray(((points - self._center) * self._factor).T, dtype=np.float32)
        total = np.zeros((len(self.classes), len(points)), dtype=np.float32)
        for columns, weights, offsets in self._learners:
            total += softmax(weights @ scaled[columns] + offsets, axis=0)
        return total.T / len(self._learners)


def _shrunk(product: Floats, width: int, freedom: int) -> tuple[float, float]:
    """(a, b) such that the covariance is a · scatter + b · I, by oracle approximating shrinkage.

    `product` is R Rᵀ or Rᵀ R of the residuals: both have the same traces.
    """
    variance = np.trace(product) / freedom / width
    mean_square = np.vdot(product, product) / (freedom * width) ** 2
    excess = (freedom + 1) * (mean_square - variance**2 / width)
    shrinkage = np.clip((mean_square + variance**2) / excess, MIN_SHRINKAGE, 1) if excess > 0 else 1
    return (1 - shrinkage) / freedom, shrinkage * max(variance, MIN_VARIANCE)


def _solve(scatter: Floats, centers: Floats, freedom: int) -> Floats:
    share, ridge = _shrunk(scatter, len(scatter), freedom)
    return np.linalg.solve(share * scatter + ridge * np.eye(len(scatter)), centers)


def _solve_wide(residuals: Floats, centers: Floats, freedom: int) -> Floats:
    """The same by Woodbury's identity, which needs rows × rows rather than columns × columns."""
    gram = residuals.T @ residuals
    share, ridge = _shrunk(gram, len(residuals), freedom)
    inner = np.linalg.solve(share * gram + ridge * np.eye(len(gram)), share * (residuals.T @ centers))
    return (centers - residuals @ inner) / ridge
