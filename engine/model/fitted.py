"""The one way to fit: the window, the command line, a new batch and the estimator all come through here."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import UNLABELED, Floats, Ints, recoded
from ..base.problems import Cancel, Refusal
from ..catalog import METHODS
from ..dataset import Measurements
from ..methods.auto import find_suspects
from ..methods.contract import Fit, Step, Task, start
from ..prepare.prepared import Prepared
from ..settings import Settings
from ..validation.assessment import Estimate, HeldOut, OutOfFold, Suspects
from ..validation.calibration import Calibration
from .accuracy import estimate_accuracy
from .copies import NO_COPY, copies_in
from .cross_validation import CrossValidation
from .familiarity import Familiarity
from .memory import check_job
from .next_rows import next_rows
from .training import Training


@dataclass(frozen=True, eq=False)
class Answers:
    """Per row: its class, calibrated probabilities (rows × classes) that are largest there, and its unfamiliarity.

    An unfamiliarity above 1 is unlike anything labeled.
    """

    labels: Ints
    proba: Floats
    unfamiliarity: Floats


class Fitting:
    """A fit under way. Its task numbers only the classes with a label; `codes` has the caller's code for each."""

    def __init__(
        self, prepared: Prepared, training: Training, settings: Settings, cancel: Cancel | None = None
    ) -> None:
        counts = np.bincount(training.given[training.given != UNLABELED], minlength=len(training.classes))
        present = np.flatnonzero(counts)
        if not len(present):
            raise Refusal("No row has a label yet. Give at least one row of each class its label, then run again.")
        if len(present) == 1:
            raise Refusal(
                f"Only one class, “{training.classes[present[0]]}”, has labels. "
                "Label at least one row of a second class, then run again."
            )
        n_rows, n_columns = prepared.geometry.points.shape
        check_job(n_rows, n_columns, len(present), settings, int(counts.sum()))
        self.prepared, self.codes = prepared, np.concatenate([present, np.flatnonzero(counts == 0)])
        given = self.task_codes(training.given)
        self.task = Task(prepared.geometry, given, len(present), settings, cancel or Cancel(), training.grouping)
        self.cross_validation = CrossValidation(self.task)
        self._steps = start(self.task)
        self._fit: Fit | None = None

    def task_codes(self, labels: Ints) -> Ints:
        return recoded(labels, np.argsort(self.codes))

    def steps(self) -> Iterator[Step]:
        while self._fit is None:
            self.task.cancel.check()
            try:
                yield next(self._steps)
            except StopIteration as end:
                self._fit = end.value

    def finish(self) -> "FittedModel":
        """Run the remaining rounds unobserved."""
        for _ in self.steps():
            pass
        assert self._fit is not None
        return FittedModel(self.prepared, self.task, self._fit, self.codes, self.cross_validation)


class FittedModel:
    """A preparation, a fit and its review together, in the caller's class codes. Each part is computed on first use."""

    def __init__(self, prepared: Prepared, task: Task, fit: Fit, codes: Ints, folds: CrossValidation) -> None:
        self.prepared, self.task, self.fit, self.codes, self._folds = prepared, task, fit, codes, folds

    @cached_property
    def labels(self) -> Ints:
        return recoded(self.fit.labels, self.codes)

    @cached_property
    def answers(self) -> Answers:
        """For the rows that were fitted. A given row is certain of its label."""
        unfamiliarity = self._familiarity.strangeness(self.task.geometry.points)
        proba = self._calibration.apply(self.fit.proba, unfamiliarity)
        proba[self.task.labeled] = self.fit.proba[self.task.labeled]
        return Answers(self.labels, self._by_code(proba), unfamiliarity)

    def predict(self, batch: Measurements, specimens: Ints | None = None) -> Answers:
        """For any rows. A fitted row gets the answer that it got then, which drew on its place among the rest."""
        rows = self.prepared.apply(batch)
        raw, unfamiliarity = self.fit.predict_proba(rows), self._familiarity.strangeness(rows.points)
        labels = recoded(raw.argmax(axis=1), self.codes)
        proba = self._by_code(self._calibration.apply(raw, unfamiliarity))
        copies = copies_in(self.prepared.measurements, self.task.given != UNLABELED, batch)
        if (seen := copies != NO_COPY).any():
            own, places = self.answers, copies[seen]
            labels[seen], proba[seen] = own.labels[places], own.proba[places]
            unfamiliarity[seen] = own.unfamiliarity[places]
        return Answers(labels, proba, unfamiliarity)

    @cached_property
    def estimate(self) -> Estimate | None:
        """None if the labels are too few."""
        found = estimate_accuracy(
            self.task, self.fit, self.held_out, self._calibration, self._suspects, self._familiarity
        )
        return found and replace(found, actual=self.codes[found.actual], predicted=self.codes[found.predicted])

    @cached_property
    def suspects(self) -> Suspects:
        return replace(self._suspects, suggestion=recoded(self._suspects.suggestion, self.codes))

    def suggest(self, count: int) -> Ints:
        """The unlabeled rows most worth labeling next, best first."""
        return next_rows(self.task, self.fit.proba, count)

    @cached_property
    def held_out(self) -> HeldOut | None:
        """Out-of-fold predictions for the given rows, in the task's codes: the method's own, or by cross-validation."""
        return self.fit.held_out if METHODS[self.task.settings.method].self_assessing else self._folds.held_out()

    @cached_property
    def out_of_fold(self) -> OutOfFold | None:
        if (found := self.held_out) is None:
            return None
        proba, units = self._by_code(self._calibration.apply(found.proba)), self.task.units
        actual = self.codes[self.task.given[found.rows]]
        return OutOfFold(found.rows, actual, proba, None if units is None else units[found.rows])

    @cached_property
    def _suspects(self) -> Suspects:
        return find_suspects(self.task, self.fit)

    @cached_property
    def _calibration(self) -> Calibration:
        return Calibration.fit(self.held_out, self.task.given)

    @cached_property
    def _familiarity(self) -> Familiarity:
        return Familiarity(self.task)

    def _by_code(self, proba: Floats) -> Floats:
        if self.task.n_classes == len(self.codes):
            return proba
        wide = np.zeros((len(proba), len(self.codes)), dtype=np.float32)
        wide[:, self.codes[: self.task.n_classes]] = proba
        return wide


def fit_model(prepared: Prepared, training: Training, settings: Settings, cancel: Cancel | None = None) -> FittedModel:
    return Fitting(prepared, training, settings, cancel).finish()
