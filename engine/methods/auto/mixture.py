"""Self-training: fit each class's center and their common shape to all rows, each weighted by its present belief."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...learners.base import softmax
from .algebra import one_hot
from .spaces import TINY

# Together, the given labels weigh at least this much against the unlabeled rows.
LABEL_WEIGHT = 0.25
SHRINKAGE = 0.1
# The mixture's say beside the blend.
SAY = 0.4
STEPS_PER_ROUND = 2


@dataclass(frozen=True, eq=False)
class Tilt:
    """A linear correction to the blend's logits."""

    slopes: Floats
    offsets: Floats

    def __call__(self, coordinates: Floats) -> Floats:
        return coordinates @ self.slopes + self.offsets


class Mixture:
    """`known` rows have `labels`. `free` rows have `anchor`, the blend's logits, which every belief starts from."""

    def __init__(self, known: Floats, labels: Ints, free: Floats, anchor: Floats) -> None:
        self._free, self._anchor = free, anchor
        n_classes = anchor.shape[1]
        weight = max(1.0, LABEL_WEIGHT * len(free) / len(known))
        self._counts = weight * np.bincount(labels, minlength=n_classes)
        self._sums = weight * one_hot(labels, n_classes).T @ known
        self._products = weight * (known.T @ known) + free.T @ free
        self._fixed = np.zeros(len(free), dtype=bool)
        self._beliefs = softmax(anchor)

    def fix(self, rows: Ints, labels: Ints) -> None:
        """From now on these free rows count wholly for their label."""
        self._fixed[rows] = True
        self._beliefs[rows] = one_hot(labels, self._beliefs.shape[1])

    def advance(self) -> Tilt:
        for _ in range(STEPS_PER_ROUND):
            tilt = self._discriminant()
            self._beliefs = np.where(self._fixed[:, None], self._beliefs, softmax(self._anchor + tilt(self._free)))
        return tilt

    def _discriminant(self) -> Tilt:
        counts = self._counts + self._beliefs.sum(axis=0)
        centers = (self._sums + self._beliefs.T @ self._free).T / counts
        spread = (self._products - (centers * counts) @ centers.T) / counts.sum()
        floor = SHRINKAGE * np.trace(spread) + 1e-4 * np.trace(self._products) / counts.sum() + TINY
        slopes = np.linalg.solve(spread + floor / len(spread) * np.eye(len(spread)), centers)
        offsets = np.log(counts / self._counts) - (slopes * centers).sum(axis=0) / 2
        return Tilt((SAY * slopes).astype(np.float32), (SAY * offsets).astype(np.float32))
