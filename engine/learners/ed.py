"""A random-subspace ensemble of linear discriminants, with shrinkage."""

import numpy as np

from ..base.arrays import Floats, Ints
from ..geometry.distances import blocks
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
        subspaces = np.array(self._subspaces(points.shape[1]))
        self._learners: list[tuple[Ints, Floats, Floats]] = []
        # Small learners are solved together, as one call each would be most of the time.
        for block in blocks(len(subspaces), subspaces.shape[1] ** 2):
            self.cancel.check()
            columns = subspaces[block]
            centers = means.T[columns]
            if scatter is None:
                weights = np.array([_solve_wide(residuals[one], means.T[one], freedom) for one in columns])
            else:
                weights = _solve(scatter[columns[:, :, None], columns[:, None]], centers, freedom)
            offsets = np.log(sizes / len(codes)) - (weights * centers).sum(axis=1) / 2
            self._learners += zip(
                columns, weights.mT.astype(np.float32), offsets[..., None].astype(np.float32), strict=True
            )

    def _proba(self, points: Floats) -> Floats:
        scaled = np.ascontiguousarray(((points - self._center) * self._factor).T, dtype=np.float32)
        total = np.zeros((len(self.classes), len(points)), dtype=np.float32)
        for columns, weights, offsets in self._learners:
            total += softmax(weights @ scaled[columns] + offsets, axis=0)
        return total.T / len(self._learners)


def _shrunk(product: Floats, width: int, freedom: int) -> tuple[Floats, Floats]:
    """(a, b) such that the covariance is a · scatter + b · I, by oracle approximating shrinkage (Chen et al. 2010).

    `product` is R Rᵀ or Rᵀ R of the residuals, or a stack of them: both have the same traces.
    """
    variance = np.trace(product, axis1=-2, axis2=-1)[..., None, None] / freedom / width
    mean_square = (product**2).sum(axis=(-2, -1), keepdims=True) / (freedom * width) ** 2
    excess = (freedom + 1) * (mean_square - variance**2 / width)
    shrinkage = np.divide(mean_square + variance**2, excess, out=np.ones_like(excess), where=excess > 0)
    shrinkage = np.clip(shrinkage, MIN_SHRINKAGE, 1)
    return (1 - shrinkage) / freedom, shrinkage * np.maximum(variance, MIN_VARIANCE)


def _solve(scatter: Floats, centers: Floats, freedom: int) -> Floats:
    """Learners × columns × classes, from `scatter`, which is learners × columns × columns."""
    share, ridge = _shrunk(scatter, scatter.shape[-1], freedom)
    return np.linalg.solve(share * scatter + ridge * np.eye(scatter.shape[-1]), centers)


def _solve_wide(residuals: Floats, centers: Floats, freedom: int) -> Floats:
    """The same by Woodbury's identity, which needs rows × rows rather than columns × columns."""
    gram = residuals.T @ residuals
    share, ridge = _shrunk(gram, len(residuals), freedom)
    inner = np.linalg.solve(share * gram + ridge * np.eye(len(gram)), share * (residuals.T @ centers))
    return (centers - residuals @ inner) / ridge
