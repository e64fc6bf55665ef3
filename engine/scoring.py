"""Three honest ways to measure a run's accuracy as it goes, behind one interface."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from . import folds
from .arrays import UNLABELED, Ints, no_rows
from .catalog import METHODS
from .events import VOTE, Interval
from .methods.contract import Fit, HeldOut, Step, Task
from .problems import counted
from .review import Review
from .review.estimate import compare_paired, share_interval
from .trust import Estimate

Accuracies = Mapping[str, Interval]

# Curves are scored on a sample of this many true classes; the final figure uses them all.
CURVE_ROWS = 2_000
TOO_FEW = "Too few labels to measure accuracy"


class Scorer(Protocol):
    measured_on: str

    def score(self, step: Step, wanted: bool) -> Accuracies:
        """Called for every step in turn; it measures only those that are `wanted`."""

    def score_final(self, fit: Fit) -> Accuracies: ...

    def held_out(self, fit: Fit) -> HeldOut | None: ...

    def estimate(self, fit: Fit, review: Review) -> Estimate | None: ...


def choose_scorer(task: Task, truth: Ints | None) -> Scorer:
    """`truth` is in the task's codes; a true class that has no given label has a code past them."""
    if truth is not None and (truth[task.unlabeled] != UNLABELED).any():
        return AgainstTruth(task, truth)
    return LeaveOneOut(task) if METHODS[task.settings.method].self_assessing else CrossValidation(task)


def _accuracies(predictions: Mapping[str, Ints], actual: Ints) -> Accuracies:
    return {name: share_interval(int((labels == actual).sum()), len(actual)) for name, labels in predictions.items()}


class AgainstTruth:
    """Scores the unlabeled rows whose true class is known. Those classes go nowhere else, not even to calibration."""

    def __init__(self, task: Task, truth: Ints) -> None:
        self._task, self._truth = task, truth
        self._rows = task.unlabeled[truth[task.unlabeled] != UNLABELED]
        self._sample = np.random.default_rng(task.settings.seed).permutation(self._rows)[:CURVE_ROWS]
        self._baseline = no_rows()
        self.measured_on = f"Measured on {counted(len(self._rows), 'row')} with a hidden true class"

    def score(self, step: Step, wanted: bool) -> Accuracies:
        if not len(self._baseline):
            predictions = step.predict(self._rows)
            self._baseline = predictions[VOTE]
            return _accuracies(predictions, self._truth[self._rows]) if wanted else {}
        return _accuracies(step.predict(self._sample), self._truth[self._sample]) if wanted else {}

    def score_final(self, fit: Fit) -> Accuracies:
        return _accuracies(folds.final_predictions(fit, self._rows), self._truth[self._rows])

    def held_out(self, fit: Fit) -> HeldOut | None:
        return folds.held_out(self._task, fit)

    def estimate(self, fit: Fit, review: Review) -> Estimate:
        actual, predicted = self._truth[self._rows], fit.labels[self._rows]
        right, baseline_right = predicted == actual, self._baseline == actual
        accuracy = share_interval(int(right.sum()), len(right))
        helped = compare_paired(right, baseline_right)
        return Estimate(accuracy, float(baseline_right.mean()), helped, self._rows, actual, predicted)


class LeaveOneOut:
    """For a method that predicts each given label without using it."""

    def __init__(self, task: Task) -> None:
        self._actual = task.given[task.labeled]
        self.measured_on = (
            f"Measured on {counted(len(task.labeled), 'given label')}, each hidden in turn"
            if folds.split(task)
            else TOO_FEW
        )

    def score(self, step: Step, wanted: bool) -> Accuracies:
        measurable = step.held_out is not None and self.measured_on != TOO_FEW
        return _accuracies(step.held_out or {}, self._actual) if wanted and measurable else {}

    def score_final(self, fit: Fit) -> Accuracies:
        return {}

    def held_out(self, fit: Fit) -> HeldOut | None:
        return fit.held_out

    def estimate(self, fit: Fit, review: Review) -> Estimate | None:
        return None if self.measured_on == TOO_FEW else review.estimate


class CrossValidation:
    """Runs the method again with some labels hidden, each fold in step with the real run."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._hidden = folds.split(task)
        self._folds: list[folds.Fold] = []
        checked = counted(sum(map(len, self._hidden)), "given label")
        self.measured_on = f"Cross-validated on {checked}, hidden in turn" if self._hidden else TOO_FEW

    def score(self, step: Step, wanted: bool) -> Accuracies:
        for fold in self._folds:
            fold.advance()
        self._folds = self._folds or [folds.Fold(self._task, rows) for rows in self._hidden]
        return self._pooled() if wanted else {}

    def score_final(self, fit: Fit) -> Accuracies:
        for fold in self._folds:
            fold.finish()
        return self._pooled()

    def held_out(self, fit: Fit) -> HeldOut | None:
        return folds.pool(self._folds)

    def estimate(self, fit: Fit, review: Review) -> Estimate | None:
        return review.estimate

    def _pooled(self) -> Accuracies:
        if not self._folds:
            return {}
        each = [fold.predictions() for fold in self._folds]
        pooled = {name: np.concatenate([one[name] for one in each]) for name in each[0] if all(name in e for e in each)}
        return _accuracies(pooled, self._task.given[np.concatenate(self._hidden)])
