"""The given labels, dealt into folds. Every model is fitted once without each fold, and once on them all."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...base.arrays import Floats, Ints, Mask
from ...base.problems import Cancel
from ...geometry.spaces import Rows
from ...validation.folds import FOLDS, NEVER_HIDDEN, label_folds, units_per_class
from ..contract import Task


@dataclass(frozen=True, eq=False)
class Splits:
    """Each array has one value per given row. Split s hides fold s, and the last split, `final`, hides nothing.

    Only `trusted` labels are learned from. `units` are the specimens or groups that are left out whole, if any.
    """

    rows: Rows
    labels: Ints
    fold: Ints
    trusted: Mask
    n_classes: int
    cancel: Cancel
    units: Ints | None = None

    @classmethod
    def of(cls, task: Task) -> "Splits":
        labels = task.given[task.labeled]
        units = None if task.units is None else task.units[task.labeled]
        # A fold that took a label from some classes and not from others would bias its fit against them.
        fold = label_folds(labels, min(FOLDS, units_per_class(labels, units).max()), task.settings.seed, units)
        rows = Rows.of(task.geometry, task.labeled)
        return cls(rows, labels, fold, np.ones(len(labels), dtype=bool), task.n_classes, task.cancel, units)

    @property
    def n_folds(self) -> int:
        return int(self.fold.max()) + 1

    @property
    def final(self) -> int:
        return self.n_folds

    @property
    def all(self) -> range:
        return range(self.n_folds + 1)

    @cached_property
    def cases(self) -> Ints:
        """A code for each independent piece of evidence: the labels of one class in one unit are one."""
        if self.units is None:
            return np.arange(len(self.labels))
        return np.unique(self.units * np.int64(self.n_classes) + self.labels, return_inverse=True)[1]

    @cached_property
    def case_labels(self) -> Ints:
        return self.labels[np.unique(self.cases, return_index=True)[1]]

    @cached_property
    def shares(self) -> Floats:
        """Each class's share of the labels."""
        return (np.bincount(self.labels, minlength=self.n_classes) / len(self.labels)).astype(np.float32)

    def training(self, split: int) -> Mask:
        """The labels that a split learns from."""
        return self.trusted & (self.fold != split)

    def validation(self, split: int) -> Mask:
        """The labels whose out-of-fold predictions a split may use to make its choices."""
        return (self.fold != NEVER_HIDDEN) & (self.fold != split)
