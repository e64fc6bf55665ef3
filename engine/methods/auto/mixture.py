"""Self-training: fit each class's center, size and common shape to all rows, each weighted by its present belief."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from ...base.arrays import Floats, Ints
from ...geometry.algebra import TINY, one_hot
from ...learners.base import softmax

# Together, the given labels weigh at least this much against the unlabeled rows.
LABEL_WEIGHT = 0.3
SHRINKAGE = 0.03
# The say of the centers beside the blend.
SAY = 0.4
STEPS_PER_ROUND = 2
# Label counts with less than this share of a random draw's scatter were chosen to be even.
QUOTA_SCATTER = 0.3
# Predicted classes this far from even (in nats) are taken at their word.
CLEARLY_UNEVEN = 0.1
# Estimated class shares are pulled this far back toward the labels' shares, so that no class dies out.
SHARE_FLOOR = 0.2


@dataclass(frozen=True, eq=False)
class Tilt:
    """A linear correction to the blend's logits."""

    slopes: Floats
    offsets: Floats

    def __call__(self, coordinates: Floats) -> Floats:
        return coordinates @ self.slopes + self.offsets


def class_shapes(counts: Floats, sums: Floats, products: Floats) -> tuple[Floats, Floats]:
    """Each class's center, and their common covariance, from the rows' weighted sums and outer products."""
    centers = sums.astype(np.float64) / counts[:, None]
    spread = (products - (centers.T * counts) @ centers) / counts.sum()
    floor = SHRINKAGE * np.trace(spread) + 1e-4 * np.trace(products) / counts.sum() + TINY
    return centers, spread + floor / len(spread) * np.eye(len(spread))


def trust_in_shares(labels: Ints, logits: Floats) -> float:
    """How far, 0 to 1, the classes' shares should come from the unlabeled rows rather than from the labels.

    Labels picked at random already show the shares. Labels picked evenly say nothing about them.
    """
    n_classes = logits.shape[1]
    sizes = np.bincount(labels)
    if n_classes * sizes.var() / sizes.mean() > QUOTA_SCATTER * (n_classes - 1):
        return 0.0
    shares = np.bincount(logits.argmax(axis=1)) / len(logits)
    # A few rows look uneven by chance.
    unevenness = xlogy(shares, n_classes * shares).sum() - (n_classes - 1) / (2 * len(logits))
    return float(np.clip(unevenness / CLEARLY_UNEVEN, 0, 1))


class Mixture:
    """`known` rows have `labels`. `free` rows have `anchor`, the blend's logits, which every belief starts from.

    `say` scales the effect of the centers, and `trust` that of the class shares.
    """

    def __init__(self, known: Floats, labels: Ints, free: Floats, anchor: Floats, say: float, trust: float) -> None:
        self._free, self._anchor, self._say, self._trust = free, anchor, say, trust
        weight = max(1.0, LABEL_WEIGHT * len(free) / len(known))
        self._counts = weight * np.bincount(labels)
        self._sums = weight * one_hot(labels, anchor.shape[1]).T @ known
        self._products = weight * (known.T @ known) + free.T @ free
        self._fixed = np.zeros(len(free), dtype=bool)
        self._beliefs = softmax(anchor)

    def fix(self, rows: Ints, labels: Ints) -> None:
        """From now on these free rows count wholly for their label."""
        self._fixed[rows] = True
        self._beliefs[rows] = one_hot(labels, self._beliefs.shape[1])

    def advance(self) -> Tilt:
        for _ in range(STEPS_PER_ROUND):
            tilt = self._tilt()
            self._beliefs = np.where(self._fixed[:, None], self._beliefs, softmax(self._anchor + tilt(self._free)))
        return tilt

    def _tilt(self) -> Tilt:
        believed = self._beliefs.sum(axis=0)
        sums = self._sums + self._beliefs.T @ self._free
        centers, spread = class_shapes(self._counts + believed, sums, self._products)
        slopes = self._say * np.linalg.solve(spread, centers.T)
        gain = (believed / believed.sum()) / (self._counts / self._counts.sum())
        offsets = self._trust * np.log((1 - SHARE_FLOOR) * gain + SHARE_FLOOR) - (slopes * centers.T).sum(axis=0) / 2
        return Tilt(slopes.astype(np.float32), offsets.astype(np.float32))
