"""The accuracy to expect on the unlabeled rows, from the hidden labels. docs/trust-details.md has the reasoning."""

import math
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ints
from ..validation.assessment import Estimate, Interval, Suspects
from ..validation.intervals import accuracy_interval, compare_paired, share_interval
from .review import Review

# These were set on the development tables of docs/quality.md, for the narrowest intervals that hold.
# The weight of the unlabeled rows' own mean confidence, which is steadier than a count of a few labels, and the number
# of labels that it is worth.
CONFIDENCE_WEIGHT = 0.4
CONFIDENCE_WORTH = 2
# Folds learn from fewer labels than the final fit, which may therefore avoid this share of their errors, times the
# accuracy: more labels do little for classes that overlap.
FOLD_LOSS = 0.3
# The share of the misses on rows that were asked for that may say nothing of the other rows.
ASKED_MISSES = 0.8
# The share of a cluster without labels that the lower end counts as wrong.
UNSEEN_LOSS = 0.7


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
    actual, right, rows = review.actual, review.right, review.held_out.rows
    shares = unlabeled.proba.mean(axis=0)
    checked = np.bincount(actual, minlength=len(shares))
    # First as if every class had labels.
    expected = float(np.minimum(unlabeled.proba.max(axis=1) / (1 - unlabeled.unseen), 1).mean())
    confidence = review.calibration.confidence(review.held_out.proba)
    n_rows = len(unlabeled.proba)
    n_units = n_rows if unlabeled.units is None else len(np.unique(unlabeled.units))

    def weighted(weights: Floats) -> Interval:
        weights = weights / weights.sum()
        counted = _shifted(float(weights @ right), float(weights @ confidence), expected)
        value = (1 - CONFIDENCE_WEIGHT) * counted + CONFIDENCE_WEIGHT * expected
        # Uneven weights count as fewer rows, and a few unlabeled rows add luck of their own.
        count = 1 / (weights @ weights * len(right) / review.worth + 1 / n_units) + CONFIDENCE_WORTH
        return share_interval(value * count, count)

    # The shares are themselves estimated, so the interval spans both mixes of classes.
    as_given, as_predicted = weighted(np.ones(len(actual))), weighted(shares[actual] / checked[actual])
    low, high = min(as_given.low, as_predicted.low), max(as_given.high, as_predicted.high)
    value = (as_given.value + as_predicted.value) / 2
    # Nothing has checked a class with one label: its rows may all be right, or half of them wrong.
    unchecked = float(shares[checked == 0].sum())
    # A miss may be no error, as the label is wrong, or the row was asked for because it is hard. That is never
    # certain, so it moves only the upper end.
    missed = rows[~right]
    excuses = np.maximum(suspects.score[missed] * suspects.flagged[missed], ASKED_MISSES * np.isin(missed, asked))
    high += (1 - high) * max(unchecked, excuses.mean() if len(missed) else 1, FOLD_LOSS * value)
    # Nor has anything checked the parts of the table that the labels keep away from.
    low *= (1 - unchecked / 2) * (1 - max(unlabeled.uncovered, UNSEEN_LOSS * (unlabeled.unseen > 0).mean()))
    value *= 1 - unlabeled.unseen.mean()
    # Only a whole number of rows can be right.
    return Interval(math.floor(min(low, value) * n_rows) / n_rows, float(value), math.ceil(high * n_rows) / n_rows)


def _shifted(accuracy: float, confidence: float, expected: float) -> float:
    """The accuracy of rows with a mean `confidence`, carried over to rows with the `expected` one.

    Harder rows lose the difference of confidences (Guillory et al. 2021). Easier rows keep a proportion of the errors.
    """
    if expected > confidence:
        return 1 - (1 - accuracy) * (1 - expected) / (1 - confidence)
    return max(0.0, accuracy + expected - confidence)
