"""The accuracy to expect on the unlabeled rows, from the hidden labels."""

import numpy as np

from ..base.arrays import Floats
from ..methods.contract import Fit, Task
from ..validation.assessment import Estimate, HeldOut, Interval, Suspects
from ..validation.calibration import Calibration
from ..validation.folds import FEWEST_CHECKED
from ..validation.intervals import compare_paired, share_interval
from .familiarity import Familiarity

# Unlabeled rows that are enough to tell their mean confidence.
SAMPLE_ROWS = 20_000
# Folds learn from fewer labels than the final fit, which may therefore avoid this share of their errors.
FOLD_LOSS = 0.1


def estimate_accuracy(
    task: Task, fit: Fit, held_out: HeldOut | None, calibration: Calibration, suspects: Suspects, familiar: Familiarity
) -> Estimate | None:
    """The accuracy on the unlabeled rows or, if there are none, the agreement with the given labels."""
    if held_out is None or len(held_out.rows) < FEWEST_CHECKED:
        return None
    actual, predicted = task.given[held_out.rows], held_out.proba.argmax(axis=1)
    right, baseline_right = predicted == actual, held_out.baseline == actual
    accuracy = (
        _on_unlabeled(task, fit, held_out, calibration, suspects, familiar)
        if len(task.unlabeled)
        else share_interval(right.sum(), len(right))
    )
    baseline = float(np.clip(accuracy.value + baseline_right.mean() - right.mean(), 0, 1))
    return Estimate(accuracy, baseline, compare_paired(right, baseline_right), held_out.rows, actual, predicted)


def _on_unlabeled(
    task: Task, fit: Fit, held_out: HeldOut, calibration: Calibration, suspects: Suspects, familiar: Familiarity
) -> Interval:
    """The checked rows need not resemble the unlabeled ones, in their mix of classes or in how hard they are."""
    actual = task.given[held_out.rows]
    right = held_out.proba.argmax(axis=1) == actual
    sample = task.unlabeled[:: len(task.unlabeled) // SAMPLE_ROWS + 1]
    proba, strangeness = fit.proba[sample], familiar.strangeness(task.geometry.points[sample])
    shares, checked = calibration.apply(proba).mean(axis=0), np.bincount(actual, minlength=task.n_classes)
    expected, confidence = calibration.confidence(proba, strangeness).mean(), calibration.confidence(held_out.proba)

    def weighted(weights: Floats) -> Interval:
        weights = weights / weights.sum()
        value = np.clip(weights @ right + expected - weights @ confidence, 0, 1)
        # Uneven weights count as fewer rows, and a few unlabeled rows add luck of their own.
        count = 1 / (weights @ weights + 1 / len(task.unlabeled))
        return share_interval(value * count, count)

    # The shares are themselves estimated, so the interval spans both mixes of classes.
    as_given, as_predicted = weighted(np.ones(len(actual))), weighted(shares[actual] / checked[actual])
    low, high = min(as_given.low, as_predicted.low), max(as_given.high, as_predicted.high)
    # Nothing has checked a class with one label: its rows may all be right, or half of them wrong.
    unchecked = float(shares[checked == 0].sum())
    # Where the label is wrong, a miss is no error. That is never certain, so it moves only the upper end.
    missed = held_out.rows[~right]
    excused = float(suspects.score[missed] @ suspects.flagged[missed]) / max(1, len(missed))
    high += (1 - high) * max(unchecked, excused, FOLD_LOSS)
    # Nor has anything checked the parts of the table that the labels keep away from.
    low *= (1 - unchecked / 2) * (1 - familiar.uncovered)
    return Interval(low, (as_given.value + as_predicted.value) / 2, high)
