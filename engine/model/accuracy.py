"""The accuracy to expect on the unlabeled rows, from the hidden labels. docs/trust-details.md has the reasoning."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ints
from ..validation.assessment import Estimate, Interval, Suspects
from ..validation.intervals import accuracy_interval, compare_paired, share_interval
from .review import Review

# Folds learn from fewer labels than the final fit, which may therefore avoid this share of their errors.
FOLD_LOSS = 0.1


@dataclass(frozen=True, eq=False)
class Unlabeled:
    """The rows whose accuracy is wanted, each specimen once.

    `proba` is rows × classes, calibrated. `unseen` is each row's chance of being in no labeled class, which `proba`
    allows for. `uncovered` is the share of them that the labels keep away from.
    """

    proba: Floats
    unseen: Floats
    units: Ints | None
    uncovered: float


def estimate_accuracy(review: Review, unlabeled: Unlabeled | None, suspects: Suspects, asked: Ints) -> Estimate:
    """The accuracy on the unlabeled rows or, if there are none, the agreement with the given labels."""
    held_out, right = review.held_out, review.right
    baseline_right = held_out.baseline == review.actual
    accuracy = (
        _on_unlabeled(review, unlabeled, suspects, asked) if unlabeled else accuracy_interval(right, review.units)
    )
    baseline = float(np.clip(accuracy.value + baseline_right.mean() - right.mean(), 0, 1))
    helped = compare_paired(right, baseline_right, review.units)
    return Estimate(accuracy, baseline, helped, held_out.rows, review.actual, held_out.proba.argmax(axis=1))


def _on_unlabeled(review: Review, unlabeled: Unlabeled, suspects: Suspects, asked: Ints) -> Interval:
    """The checked rows need not resemble the unlabeled ones, in their mix of classes or in how hard they are."""
    actual, right = review.actual, review.right
    shares = unlabeled.proba.mean(axis=0)
    checked = np.bincount(actual, minlength=len(shares))
    expected, confidence = unlabeled.proba.max(axis=1).mean(), review.calibration.confidence(review.held_out.proba)
    n_unlabeled = len(unlabeled.proba) if unlabeled.units is None else len(np.unique(unlabeled.units))

    def weighted(weights: Floats) -> Interval:
        weights = weights / weights.sum()
        value = np.clip(weights @ right + expected - weights @ confidence, 0, 1)
        # Uneven weights count as fewer rows, and a few unlabeled rows add luck of their own.
        count = 1 / (weights @ weights * len(right) / review.worth + 1 / n_unlabeled)
        return share_interval(value * count, count)

    # The shares are themselves estimated, so the interval spans both mixes of classes.
    as_given, as_predicted = weighted(np.ones(len(actual))), weighted(shares[actual] / checked[actual])
    low, high = min(as_given.low, as_predicted.low), max(as_given.high, as_predicted.high)
    # Nothing has checked a class with one label: its rows may all be right, or half of them wrong.
    unchecked = float(shares[checked == 0].sum())
    # Where the label is wrong, a miss is no error. That is never certain, so it moves only the upper end.
    missed = review.held_out.rows[~right]
    excused = float(suspects.score[missed] @ suspects.flagged[missed]) / max(1, len(missed))
    high += (1 - high) * max(unchecked, excused, FOLD_LOSS)
    # Nor has anything checked the parts of the table that the labels keep away from.
    low *= (1 - unchecked / 2) * (1 - unlabeled.uncovered)
    return Interval(float(low), (as_given.value + as_predicted.value) / 2, float(high))
