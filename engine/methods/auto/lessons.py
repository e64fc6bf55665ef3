"""The given labels, dealt into folds. Every model is fitted once without each fold, and once on them all."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Ints, Mask
from ...base.problems import Cancel
from ...geometry.spaces import Rows
from ...validation.folds import FOLDS, NEVER_HIDDEN, label_folds, units_per_class
from ..contract import Task


@dataclass(frozen=True, eq=False)
class Lessons:
    """One value per given row. View v hides fold v, and the last view hides nothing. Only `trusted` labels teach."""

    rows: Rows
    labels: Ints
    fold: Ints
    trusted: Mask
    n_classes: int
    cancel: Cancel

    @classmethod
    def of(cls, task: Task) -> "Lessons":
        labels = task.given[task.labeled]
        units = None if task.units is None else task.units[task.labeled]
        # A fold that took a label from some classes and not from others would tilt its fit against them.
        fold = label_folds(labels, min(FOLDS, units_per_class(labels, units).max()), task.settings.seed, units)
        rows = Rows.of(task.geometry.points, task.labeled)
        return cls(rows, labels, fold, np.ones(len(labels), dtype=bool), task.n_classes, task.cancel)

    @property
    def folds(self) -> int:
        return int(self.fold.max()) + 1

    @property
    def views(self) -> range:
        return range(self.folds + 1)

    def taught(self, view: int) -> Mask:
        """The labels that a view learns from."""
        return self.trusted & (self.fold != view)

    def judged(self, view: int) -> Mask:
        """The labels whose out-of-fold predictions a view may use to make its choices."""
        return (self.fold != NEVER_HIDDEN) & (self.fold != view)
