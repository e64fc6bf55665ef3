"""The given labels, dealt into folds. Every model is fitted once without each fold, and once on them all."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Ints, Mask
from ...base.problems import Cancel
from ...geometry.spaces import Rows
from ...validation.folds import FOLDS, NEVER_HIDDEN, label_folds, units_per_class
from ..contract import Task


@dataclass(frozen=True, eq=False)
class Splits:
    """Each array has one value per given row. Split s hides fold s, and the last split, `final`, hides nothing.

    Only `trusted` labels are learned from.
    """

    rows: Rows
    labels: Ints
    fold: Ints
    trusted: Mask
    n_classes: int
    cancel: Cancel

    @classmethod
    def of(cls, task: Task) -> "Splits":
        labels = task.given[task.labeled]
        units = None if task.units is None else task.units[task.labeled]
        # A fold that took a label from some classes and not from others would bias its fit against them.
        fold = label_folds(labels, min(FOLDS, units_per_class(labels, units).max()), task.settings.seed, units)
        rows = Rows.of(task.geometry, task.labeled)
        return cls(rows, labels, fold, np.ones(len(labels), dtype=bool), task.n_classes, task.cancel)

    @property
    def n_folds(self) -> int:
        return int(self.fold.max()) + 1

    @property
    def final(self) -> int:
        return self.n_folds

    @property
    def all(self) -> range:
        return range(self.n_folds + 1)

    def training(self, split: int) -> Mask:
        """The labels that a split learns from."""
        return self.trusted & (self.fold != split)

    def validation(self, split: int) -> Mask:
        """The labels whose out-of-fold predictions a split may use to make its choices."""
        return (self.fold != NEVER_HIDDEN) & (self.fold != split)
