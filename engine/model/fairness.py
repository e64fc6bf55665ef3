"""Whether the labels are a fair sample of the rows, as far as that can be seen without a check."""

import numpy as np
from scipy.stats import rankdata
from sklearn.utils.extmath import randomized_svd

from ..base.arrays import Floats, Ints, Mask
from ..methods.contract import Fit, Task
from ..validation.assessment import Doubt, Unit
from ..validation.specimens import mixed_specimens, once_each
from .review import Review

# Time limits: the labels and the other rows that are compared, and their principal components.
SAMPLE_ROWS = 2_000
COMPONENTS = 30
# The share of the mean variance that is added in every direction, so that the discriminant always exists.
SHRINKAGE = 0.05
# Standard scores that random labels pass in 1 of 40 draws, and in 1 of 2,000. The second is stricter because hard
# cases make the accuracy look lower than it is, which misleads less.
CLEARER, HARDER = 1.96, -3.29
# From this share of answers to Fewlabel's own questions on, the labels are hard cases whatever a test finds.
MOST_ASKED = 0.2


def doubt_about(task: Task, fit: Fit, review: Review, unit: Unit, asked: Ints) -> Doubt | None:
    """Why the hidden labels cannot stand for the unlabeled rows, or None if nothing shows that."""
    if mixed_specimens(task.given, task.grouping.specimens):
        return Doubt.MIXED_SPECIMENS
    # A few pixels that were picked at random touch by chance.
    if unit is Unit.STROKE and review.units is not None and 2 * len(np.unique(review.units)) <= len(review.units):
        return Doubt.STROKES
    rng, hidden = np.random.default_rng(0), review.held_out
    places = rng.permutation(len(hidden.rows))[:SAMPLE_ROWS]
    others = once_each(rng.permutation(task.unlabeled), task.grouping.specimens)[:SAMPLE_ROWS]
    proba = np.concatenate([hidden.proba[places], fit.proba[others]])
    predicted, is_label = np.unique(proba.argmax(axis=1), return_inverse=True)[1], np.arange(len(proba)) < len(places)
    points = task.geometry.points[np.concatenate([hidden.rows[places], others])]
    # Labels that were hidden together count for less than their number.
    worth = np.sqrt(review.effective_labels / len(hidden.rows))
    clearness = worth * _rank_sum_score(_margins(points, predicted), predicted, is_label)
    if clearness > CLEARER:
        return Doubt.CLEAR_CASES
    if unit is Unit.NEAR_COPIES:
        return Doubt.CLUSTERED
    return Doubt.HARD_CASES if clearness < HARDER or len(asked) >= MOST_ASKED * len(task.labeled) else None


def _margins(points: Floats, predicted: Ints) -> Floats:
    """How clearly each row lies in its predicted class, by a linear discriminant of the predictions themselves.

    Labeled and unlabeled rows enter it alike, so under random labeling their margins are exchangeable. The fit's
    own confidences are not: those of hidden labels come from other fits.
    """
    points = points - points.mean(axis=0, dtype=np.float64)
    if points.shape[1] > COMPONENTS:
        points = points @ randomized_svd(points, COMPONENTS, n_iter=2, random_state=0)[2].T
    members = predicted[:, None] == np.arange(predicted.max() + 1)
    means = members.T @ points / members.sum(axis=0)[:, None]
    within = points - means[predicted]
    covariance = within.T @ within / len(points)
    ridge = SHRINKAGE * np.trace(covariance) / len(covariance) + 1e-12
    slopes = np.linalg.solve(covariance + ridge * np.eye(len(covariance)), means.T)
    scores = points @ slopes - (slopes * means.T).sum(axis=0) / 2
    return scores[members] - np.where(members, -np.inf, scores).max(axis=1)


def _rank_sum_score(values: Floats, strata: Ints, is_label: Mask) -> float:
    """How much higher the labels' values rank than the other rows', in standard errors: van Elteren's (1960) test."""
    excess = variance = 0.0
    for stratum in np.unique(strata):
        own = is_label[strata == stratum]
        excess += (rankdata(values[strata == stratum]) / (len(own) + 1) - 0.5)[own].sum()
        variance += own.sum() * (~own).sum() / (12 * (len(own) + 1))
    return float(excess / np.sqrt(variance)) if variance else 0.0
