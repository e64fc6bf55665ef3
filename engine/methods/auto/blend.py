"""Weigh the members by their out-of-fold scores, and turn the weighted scores into log-probabilities."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls

from ...base.arrays import Floats, Ints
from ...geometry.algebra import TINY, centered, one_hot
from ...learners.base import softmax
from .lessons import Lessons
from .members import Member

# Labels that count as evidence, at most: more would not change the weights.
EVIDENCE_ROWS = 4_000
# How fast a better record earns more weight.
EAGERNESS = 8
# The ranking grows no bolder past this many labels, and holds the fitted weights this firmly.
RANKING_ROWS = 20
RANKING_PULL = 0.4
# A lighter member is dropped, and so never has to predict.
LIGHTEST = 0.02
# The share of labels presumed wrong, so that one of them cannot flatten every probability.
SLIPS = 0.03
SHARPNESSES = np.geomspace(1, 60, 25, dtype=np.float32)


class Blend:
    """`weights[view]` are chosen without the labels that the view hides, so `held` is honest about that choice."""

    def __init__(self, members: Sequence[Member], lessons: Lessons) -> None:
        self.members = members
        self.weights = np.empty((len(lessons.views), len(members)), dtype=np.float32)
        self.sharpness = np.empty(len(lessons.views), dtype=np.float32)
        self.held = np.zeros_like(members[0].held)
        for view in lessons.views:
            lessons.cancel.check()
            rows = evidence(lessons, view)
            scores, labels = np.array([member.held[rows] for member in members]), lessons.labels[rows]
            self.weights[view] = _weigh(scores, labels, np.array([member.handicap for member in members]))
            self.sharpness[view] = best_sharpness(np.tensordot(self.weights[view], scores, 1), labels)
            hidden = lessons.fold == view
            self.held[hidden] = np.tensordot(self.factors(view), [member.held[hidden] for member in members], 1)

    def factors(self, view: int = -1) -> Floats:
        """What to multiply each member's scores by, to sum them to log-probabilities."""
        return self.sharpness[view] * self.weights[view]


def evidence(lessons: Lessons, view: int) -> Ints:
    rows = np.flatnonzero(lessons.judged(view))
    return rows[:: len(rows) // EVIDENCE_ROWS + 1]


def agreement(scores: Floats, labels: Ints) -> Floats:
    """Each member's correlation with the labels, from members × rows × classes. With no rows, it is zero."""
    targets = centered(one_hot(labels, scores.shape[2]))
    return (scores * targets).sum(axis=(1, 2)) / np.sqrt((scores**2).sum(axis=(1, 2)) * (targets**2).sum() + TINY)


def _weigh(scores: Floats, labels: Ints, handicaps: Floats) -> Floats:
    """Few labels can only rank the members; many can also tell which of them complement each other.

    So this is the non-negative least-squares fit to the labels, pulled toward weights that follow the ranking.
    """
    ranked = softmax(EAGERNESS * np.sqrt(min(len(labels), RANKING_ROWS)) * agreement(scores, labels) - handicaps)
    columns = scores.reshape(len(scores), -1).astype(np.float64)
    targets = centered(one_hot(labels, scores.shape[2])).ravel()
    pull = RANKING_PULL / (ranked + 1e-4)
    root = np.linalg.cholesky(columns @ columns.T + np.diag(pull))
    weights = nnls(root.T, np.linalg.solve(root, columns @ targets + pull * ranked))[0] + 1e-6 * ranked
    weights[weights < LIGHTEST * weights.sum()] = 0
    return weights / weights.sum()


def log_likelihood(logits: Floats, labels: Ints) -> Floats:
    """Of the labels, summed over the rows, for each set of logits along the leading axes."""
    own = softmax(logits)[..., np.arange(len(labels)), labels]
    return np.log((1 - SLIPS) * own + SLIPS / logits.shape[-1]).sum(axis=-1)


def best_sharpness(scores: Floats, labels: Ints) -> float:
    """The likeliest factor from scores to logits. Few labels leave it near a typical value."""
    typical = 5 + 1.5 * np.log(scores.shape[1])
    fits = np.array([log_likelihood(factor * scores, labels) for factor in SHARPNESSES])
    return float(SHARPNESSES[np.argmax(fits - 2 * np.log(SHARPNESSES / typical) ** 2)])
