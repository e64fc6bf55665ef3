"""Three honest ways to measure a run's accuracy as it goes, behind one interface."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from ..base.arrays import UNLABELED, Ints, no_rows
from ..catalog import METHODS
from ..methods.contract import VOTE, Fit, Step, Task
from ..model.cross_validation import final_predictions
from ..model.fitted import FittedModel, Fitting
from ..validation.assessment import Estimate, Interval
from ..validation.intervals import compare_paired, share_interval
from .result import Basis, MeasuredOn

Accuracies = Mapping[str, Interval]

# Curves are scored on a sample of this many true classes; the final figure uses them all.
CURVE_ROWS = 2_000


class Scorer(Protocol):
    measured_on: MeasuredOn

    def score(self, step: Step, wanted: bool) -> Accuracies:
        """Called for every step in turn; it measures only those that are `wanted`."""

    def score_final(self, fit: Fit) -> Accuracies: ...

    def estimate(self, model: FittedModel) -> Estimate | None: ...


def choose_scorer(fitting: Fitting, truth: Ints | None) -> Scorer:
    task = fitting.task
    if truth is not None and (truth[task.unlabeled] != UNLABELED).any():
        return AgainstTruth(task, fitting.task_codes(truth))
    return OwnFolds(fitting) if METHODS[task.settings.method].self_assessing else RefittedFolds(fitting)


def _accuracies(predictions: Mapping[str, Ints], actual: Ints) -> Accuracies:
    return {name: share_interval(int((labels == actual).sum()), len(actual)) for name, labels in predictions.items()}


class AgainstTruth:
    """Scores the unlabeled rows whose true class is known. Those classes go nowhere else, not even to calibration."""

    def __init__(self, task: Task, truth: Ints) -> None:
        self._task, self._truth = task, truth
        self._rows = task.unlabeled[truth[task.unlabeled] != UNLABELED]
        self._sample = np.random.default_rng(task.settings.seed).permutation(self._rows)[:CURVE_ROWS]
        self._baseline = no_rows()
        self.measured_on = MeasuredOn(Basis.TRUE_CLASSES, len(self._rows))

    def score(self, step: Step, wanted: bool) -> Accuracies:
        if not len(self._baseline):
            predictions = step.predict(self._rows)
            self._baseline = predictions[VOTE]
            return _accuracies(predictions, self._truth[self._rows]) if wanted else {}
        return _accuracies(step.predict(self._sample), self._truth[self._sample]) if wanted else {}

    def score_final(self, fit: Fit) -> Accuracies:
        return _accuracies(final_predictions(fit, self._rows), self._truth[self._rows])

    def estimate(self, model: FittedModel) -> Estimate:
        actual, predicted = model.codes[self._truth[self._rows]], model.labels[self._rows]
        right, baseline_right = predicted == actual, model.codes[self._baseline] == actual
        accuracy = share_interval(int(right.sum()), len(right))
        helped = compare_paired(right, baseline_right)
        return Estimate(accuracy, float(baseline_right.mean()), helped, self._rows, actual, predicted)


class OwnFolds:
    """For a method that cross-validates itself as it goes."""

    def __init__(self, fitting: Fitting) -> None:
        self._actual = fitting.task.given[fitting.task.labeled]
        self._measurable = bool(fitting.cross_validation.hidden)
        self.measured_on = _on_labels(len(self._actual) * self._measurable)

    def score(self, step: Step, wanted: bool) -> Accuracies:
        return _accuracies(step.held_out or {}, self._actual) if wanted and self._measurable else {}

    def score_final(self, fit: Fit) -> Accuracies:
        return {}

    def estimate(self, model: FittedModel) -> Estimate | None:
        return model.estimate if self._measurable else None


class RefittedFolds:
    """Runs the method again with some labels hidden, each fold in step with the real run."""

    def __init__(self, fitting: Fitting) -> None:
        self._given, self._validation = fitting.task.given, fitting.cross_validation
        self._started = False
        self.measured_on = _on_labels(sum(map(len, self._validation.hidden)))

    def score(self, step: Step, wanted: bool) -> Accuracies:
        for fold in self._validation.folds if self._started else ():
            fold.advance()
        self._started = True
        return self._pooled() if wanted else {}

    def score_final(self, fit: Fit) -> Accuracies:
        for fold in self._validation.folds:
            fold.finish()
        return self._pooled()

    def estimate(self, model: FittedModel) -> Estimate | None:
        return model.estimate

    def _pooled(self) -> Accuracies:
        if not self._validation.hidden:
            return {}
        each = [fold.predictions() for fold in self._validation.folds]
        pooled = {name: np.concatenate([one[name] for one in each]) for name in each[0] if all(name in e for e in each)}
        return _accuracies(pooled, self._given[np.concatenate(self._validation.hidden)])


def _on_labels(count: int) -> MeasuredOn:
    return MeasuredOn(Basis.HIDDEN_LABELS, count) if count else MeasuredOn()
