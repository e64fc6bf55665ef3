"""What the user's own labels say about a classifier's errors."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ..base.arrays import Floats, Ints, Mask, no_rows
from ..validation.assessment import OutOfFold

# The presumed correlation between the errors on two labels of one class in one group, for Kish's design effect.
WITHIN_GROUP = 0.3


@dataclass(frozen=True, eq=False)
class Checks:
    """Rows whose `actual` class is known, beside the one `predicted` without it. Each counts as `weights` rows."""

    actual: Ints = field(default_factory=no_rows)
    predicted: Ints = field(default_factory=no_rows)
    weights: Floats | None = None

    @classmethod
    def of(cls, hidden: OutOfFold | None) -> Self:
        if hidden is None or not len(hidden.actual):
            return cls()
        weights = None
        if hidden.units is not None:
            _, place, size = np.unique([hidden.actual, hidden.units], axis=1, return_inverse=True, return_counts=True)
            weights = 1 / (1 + WITHIN_GROUP * (size[place.ravel()] - 1))
        return cls(hidden.actual, hidden.probabilities.argmax(axis=1), weights)

    def __len__(self) -> int:
        return len(self.actual)

    def among(self, classes: Ints) -> "Checks":
        """Those that involve only `classes`, which are sorted, numbered by their place there."""
        kept = self.only(np.isin(self.actual, classes) & np.isin(self.predicted, classes))
        return Checks(np.searchsorted(classes, kept.actual), np.searchsorted(classes, kept.predicted), kept.weights)

    def only(self, kept: Mask) -> "Checks":
        return Checks(self.actual[kept], self.predicted[kept], None if self.weights is None else self.weights[kept])

    def table(self, n_classes: int) -> Floats:
        """Predicted × actual."""
        counts = np.bincount(self.predicted * n_classes + self.actual, self.weights, minlength=n_classes**2)
        return counts.reshape(n_classes, n_classes).astype(np.float64)


@dataclass(frozen=True, eq=False)
class Evidence:
    """`hidden` labels were picked by the user, so they tell how each class is mistaken but not how common it is.

    `random` answers, from spot checks, tell both.
    """

    hidden: Checks = field(default_factory=Checks)
    random: Checks = field(default_factory=Checks)

    def among(self, classes: Ints) -> "Evidence":
        return Evidence(self.hidden.among(classes), self.random.among(classes))
